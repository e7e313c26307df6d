// The window on a face rig: what a frame of playback and a step of a morph slider cost the page's main thread.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { startBrowserHost } from '../../main/browser/host.js';
import { launchBrowser } from '../../main/headless/launch.js';
import { PATIENCE_MS, Window } from '../fixtures/window.js';
import { figure, report } from './measure.js';
import { buildRig } from './rig.js';

const FACE = { vertices: 100_000, joints: 900, keys: 50, morphs: 700 };
const [ROUNDS, STEPS] = [3, 40];
/** A frame at 60 Hz. */
const FRAME_MS = 1000 / 60;

/** Runs in the page. Triangles are the GPU's work, which in software would hide all else, so none is drawn. */
const WITHOUT_DRAWING = `
  delete Navigator.prototype.gpu;
  for (const name of ['drawElements', 'drawArrays']) WebGL2RenderingContext.prototype[name] = () => {};`;

/** Runs in the page: moves a slider as a drag does, a step a frame. */
async function slide(slider, steps) {
  for (let step = 0; step < steps; step++) {
    slider.valueAsNumber = 0.2 + (step % 2) * 0.3 + step / steps / 4;
    slider.dispatchEvent(new Event('input', { bubbles: true }));
    await new Promise(requestAnimationFrame);
  }
}

/** Milliseconds of the main thread's CPU time. */
async function measureMorphs(browser, file: string) {
  const host = await startBrowserHost({ settingsFolder: null, paths: [file] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  try {
    page.setDefaultTimeout(PATIENCE_MS);
    await page.addInitScript(WITHOUT_DRAWING);
    // The check has a thread of its own, and is kept from starting.
    await page.route('**/check', () => {});
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const spent = async () =>
      (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
    const costOf = async (work, rounds = ROUNDS, steps = STEPS) => {
      const costs = [];
      while (costs.length < rounds) {
        const before = await spent();
        await work();
        costs.push(((await spent()) - before) / steps);
      }
      return Math.min(...costs);
    };
    await page.goto(host.url);
    const window = new Window(page);
    await window.opened(basename(file));
    await window.drawn();
    const tab = await page.getByRole('tab', { name: 'Morphs' }).elementHandle();
    const open = await costOf(() => tab.evaluate((button) => button.click()).then(() => window.frames(3)), 1, 1);
    const slider = page.locator('.morph input[type=range]').first();
    const step = await costOf(() => slider.evaluate(slide, STEPS));
    await window.press('Space');
    return { open, step, frame: await costOf(() => window.frames(STEPS)) };
  } finally {
    await page.close();
    await host.close();
  }
}

export async function benchMorphs(folder: string) {
  const browser = await launchBrowser(true);
  const measure = (morphs: number) => {
    const file = join(folder, 'face.glb');
    writeFileSync(file, buildRig({ ...FACE, morphs }));
    return measureMorphs(browser, file);
  };
  try {
    const [few, many] = [await measure(FACE.morphs / 10), await measure(FACE.morphs)];
    for (const [key, what] of [
      ['open', 'opening the sliders'],
      ['step', 'a step of a slider'],
      ['frame', 'a frame of playback'],
    ]) {
      const detail = `${figure(many[key])} ms against ${figure(few[key])}; ${figure(many[key] / FRAME_MS)} of a 60 Hz frame`;
      report(`Face rig, 700 morphs over 70: ${what}`, many[key] / few[key], { most: 2 }, detail);
    }
  } finally {
    await browser.close();
  }
}
