// Makes docs/pictures/ by driving the built window on the samples. Run `npm run build` first.
// With names as arguments, it makes only those pictures.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { startBrowserHost } from '../main/browser/host.js';
import { PACKAGE_FOLDER, SAMPLES_FOLDER } from '../main/files/locations.js';
import { launchBrowser } from '../main/headless/launch.js';
import { PATIENCE_MS, Window } from '../tests/fixtures/window.js';

const FOLDER = join(PACKAGE_FOLDER, 'docs/pictures');

interface Picture {
  readonly sample: string;
  readonly clip: string;
  readonly frame: number;
  /** Leaves out the panels. */
  readonly viewportOnly?: boolean;
  arrange(window: Window): Promise<void>;
}

const PICTURES: Readonly<Record<string, Picture>> = {
  window: {
    sample: 'figure.glb',
    clip: 'Wave',
    frame: 4,
    async arrange(window) {
      await window.selectNode('LowerArm.L');
      await window.tab('Selection');
      await window.press('x', 'a');
    },
  },
  weights: {
    sample: 'figure.glb',
    clip: 'Wave',
    frame: 4,
    async arrange(window) {
      await window.selectNode('UpperArm.L');
      await window.press('5', 'f');
      await window.drawn();
      await window.page.mouse.click(...(await window.point(0.66, 0.43)));
    },
  },
  'pulled-limb': {
    sample: 'figure-flawed.glb',
    clip: 'Idle',
    frame: 0,
    viewportOnly: true,
    async arrange(window) {
      await window.selectNode('Foot.R');
      await window.tab('Selection');
      await window.type('Position X', -1);
      await window.press('5', 'w', 'a');
    },
  },
  finding: {
    sample: 'figure-flawed.glb',
    clip: 'Idle',
    frame: 0,
    arrange: (window) => window.page.getByRole('button', { name: /^warning Weight on a distant joint/ }).click(),
  },
  repair: {
    sample: 'figure-flawed.glb',
    clip: 'Idle',
    frame: 0,
    viewportOnly: true,
    async arrange(window) {
      await PICTURES.finding.arrange(window);
      await window.button(/^Fix: /).click();
      await window.button('Keep').waitFor();
      await window.press('1');
    },
  },
  methods: {
    sample: 'figure.glb',
    clip: 'Idle',
    frame: 0,
    viewportOnly: true,
    async arrange(window) {
      await window.choose('Skinning method', 'Linear beside dual quaternion');
      await window.selectNode('LowerArm.L');
      await window.tab('Selection');
      await window.press('t');
      await window.type('Rotation Y', 150);
      await window.press('2', 'z', 'Shift+1', 'f', 'Escape');
    },
  },
};

async function take(window: Window, name: string, { clip, frame, viewportOnly, arrange }: Picture): Promise<void> {
  const { page } = window;
  await window.selectClip(clip);
  await window.type('Frame', frame);
  await arrange(window);
  // No hover and no focus ring.
  await page.mouse.move(0, 0);
  await window.viewport.blur();
  await window.drawn();
  // Without alpha and packed hard, the file is much smaller than the browser's own.
  const picture = PNG.sync.read(await (viewportOnly ? window.viewport : page).screenshot());
  writeFileSync(
    join(FOLDER, `${name}.png`),
    PNG.sync.write(picture, { colorType: 2, deflateStrategy: 0, filterType: 0 }),
  );
}

const wanted = process.argv.slice(2);
mkdirSync(FOLDER, { recursive: true });
const browser = await launchBrowser(true);
try {
  for (const [name, picture] of Object.entries(PICTURES)) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    const host = await startBrowserHost({ settingsFolder: null, paths: [join(SAMPLES_FOLDER, picture.sample)] });
    const window = new Window(await browser.newPage({ viewport: { width: 1280, height: 720 } }));
    window.page.setDefaultTimeout(PATIENCE_MS);
    try {
      await window.page.goto(host.url);
      await window.opened(picture.sample);
      await take(window, name, picture);
      console.log(`docs/pictures/${name}.png`);
    } finally {
      await window.page.close();
      await host.close();
    }
  }
} finally {
  await browser.close();
}
