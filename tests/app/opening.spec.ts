import { join } from 'node:path';
import { PNG } from 'pngjs';
import { buildTube } from '../fixtures/tube.js';
import { expectPlaying, isTube, tubeExtent } from './expected.js';
import { expect, test } from './fixture.js';

/** The tube as a .gltf, with its buffer and a green texture beside it. */
function splitTube() {
  const { json, buffers } = buildTube({ normalMap: new Uint8Array(4) }).toAsset('tube');
  json.buffers[0].uri = 'data%20%EB%AA%B8.bin';
  json.images = [{ uri: 'green.png' }];
  json.materials = [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }];
  const png = PNG.sync.write(Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.of(0, 220, 0, 255) }));
  return { 'tube.GLTF': JSON.stringify(json), 'data 몸.bin': buffers[0], 'green.png': png };
}

const isGreen = (r: number, g: number, b: number) => g > 100 && g > 2 * r && g > 2 * b;

test('a dropped file plays, pauses and scrubs, with no Babylon skeleton', async ({ window, write, page }) => {
  await expect(page.getByRole('heading', { name: 'Drop a character here' })).toBeVisible();
  await window.drop(await write('tube.glb', buildTube({ morph: true }).toGlb()));
  await expect(window.button('File: tube.glb')).toBeVisible();
  await expectPlaying(window);
  await window.button('Pause').click();
  await expect(window.button('Play')).toBeVisible();

  await window.button('First frame').click();
  const straight = await tubeExtent(window);
  const { x, y, width } = await window.playhead.boundingBox();
  await window.drag([x + width / 4, y + 8], [width / 4, 0]);
  await expect(window.field('Frame')).toHaveValue('12');
  expect((await tubeExtent(window)).left).toBeLessThan(straight.left - 50);
  await page.keyboard.press('Space');
  await expectPlaying(window);

  const scene = await page.evaluate(async () => {
    const scripts = performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js'));
    const exported = (await Promise.all(scripts.map(({ name }) => import(name)))).flatMap(Object.values);
    const { meshes, skeletons, animationGroups, morphTargetManagers } = exported.find(
      (value) => value?.LastCreatedScene,
    ).LastCreatedScene;
    const parts = meshes.filter(({ name }) => name === 'part').length;
    return { parts, babylons: skeletons.length + animationGroups.length + morphTargetManagers.length };
  });
  expect(scene).toEqual({ parts: 1, babylons: 0 });
});

test('a file dropped before the window is drawn opens, plays and is checked', async ({ window, write, page }) => {
  const held = [];
  await page.route('**/api/settings', (route) => held.push(route), { times: 1 });
  await page.reload();
  await window.drop(await write('tube.glb', buildTube().toGlb()));
  await expect(page).toHaveTitle('tube.glb – Rigscope');
  await expect(window.viewport).toBeHidden();
  await held[0].continue();
  await expect(window.button('File: tube.glb')).toBeVisible();
  await expectPlaying(window);
  await expect(page.getByText('Not checked', { exact: true })).toBeVisible();
});

test('a .gltf opens with its side files or as a folder, and without its texture', async ({
  window,
  write,
  scratch,
}) => {
  const paths = await Promise.all(Object.entries(splitTube()).map(([name, bytes]) => write(`my rig/${name}`, bytes)));
  for (const dropped of [paths, [join(scratch, 'my rig')]]) {
    await window.drop(...dropped);
    await window.opened('tube.GLTF');
    expect((await window.findPixels(isGreen)).length).toBeGreaterThan(10_000);
    await expect(window.notices).toHaveCount(0);
    await window.choose('File', 'Close');
    await expect(window.button('Try the sample')).toBeVisible();
  }
  await window.drop(paths[0], paths[1]);
  await window.opened('tube.GLTF');
  await expect(window.page.getByRole('status').filter({ hasText: 'green.png' })).toBeVisible();
  expect((await window.findPixels((r, g, b) => Math.min(r, g, b) > 120)).length).toBeGreaterThan(10_000);
});

test('the sample and Open work, and an unreadable file leaves the model on show', async ({ window, write, page }) => {
  await window.button('Try the sample').click();
  await window.opened('figure.glb');
  await expect(page.getByRole('option', { name: 'Wave' })).toBeVisible();

  const glb = buildTube().toGlb();
  const choosing = page.waitForEvent('filechooser');
  await window.choose('File', 'Open…');
  await (await choosing).setFiles(await write('tube.glb', glb));
  await window.opened('tube.glb');
  const before = await tubeExtent(window);

  await window.drop(await write('cut.glb', glb.subarray(0, 500)));
  await expect(page.getByRole('alert')).toContainText(/cut\.glb.*ends at byte 500/);
  await expect(window.button('File: tube.glb')).toBeVisible();
  expect(await tubeExtent(window)).toEqual(before);
});

test('a model fills the viewport at any scale', async ({ window, open }) => {
  const box = await window.viewport.boundingBox();
  for (const scale of [0.001, 1000]) {
    await open(`${scale}.glb`, buildTube({ rootScale: [scale, scale, scale] }).toGlb());
    await window.press('a');
    const { top, left, width, height } = await tubeExtent(window);
    expect(height / box.height).toBeCloseTo(0.82, 1);
    expect(Math.abs(top + height / 2 - (box.y + box.height / 2))).toBeLessThan(4);
    expect(Math.abs(left + width / 2 - (box.x + box.width / 2))).toBeLessThan(4);
  }
});

test('nothing is drawn while nothing changes', async ({ window, open, page }) => {
  await open('tube.glb', buildTube().toGlb());
  const clears = await page.evaluateHandle(() => {
    const counts = { scene: 0, overlay: 0 };
    for (const [name, prototype, method] of [
      ['scene', WebGL2RenderingContext.prototype, 'clear'],
      ['overlay', CanvasRenderingContext2D.prototype, 'reset'],
    ] as const) {
      prototype[method] = new Proxy(prototype[method], {
        apply(...call) {
          counts[name]++;
          return Reflect.apply(...call);
        },
      });
    }
    return counts;
  });
  const drawnDuring = async (act) => {
    await window.drawn();
    await clears.evaluate((counts) => Object.assign(counts, { scene: 0, overlay: 0 }));
    await act();
    await window.drawn();
    const { scene, overlay } = await clears.jsonValue();
    return { scene: scene > 0, overlay: overlay > 0 };
  };
  expect(await drawnDuring(() => window.button('Next frame').click())).toEqual({ scene: true, overlay: false });
  expect(await drawnDuring(() => window.press('x'))).toEqual({ scene: false, overlay: true });
  expect(await drawnDuring(() => window.button('Next frame').click())).toEqual({ scene: true, overlay: true });
  // The findings may still arrive, which is a change. Soon after, there must be a stretch with no drawing at all.
  await expect.poll(() => drawnDuring(() => window.frames(30))).toEqual({ scene: false, overlay: false });
});

test('names with markup stay text', async ({ window, open, page }) => {
  const markup = '<img src=x onerror=alert(1)><b>뼈';
  const tube = buildTube({ morph: true });
  const { nodes, skins, animations, meshes } = tube.json;
  for (const named of [nodes[1], skins[0], animations[0]]) named.name = markup;
  meshes[0].extras = { targetNames: [markup] };
  await open('a&amp;b.glb', tube.toGlb());
  await window.selectNode(markup);
  await window.selectClip(markup);
  await window.tab('Selection');
  await expect(page.getByRole('heading', { name: markup })).toBeVisible();
  await window.tab('Skins');
  await window.tab('Morphs');
  await expect(page.getByRole('slider', { name: markup })).toBeVisible();
  await expect(page.locator('img[src=x], b')).toHaveCount(0);
  expect((await window.findPixels(isTube)).length).toBeGreaterThan(10_000);
});
