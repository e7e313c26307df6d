import { rangeOfMotionAt, rangeOfMotionClip } from '../../shared/humanoid/range-of-motion.js';
import { localChannels, worldChannels } from '../../shared/inspect/explain-joint.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';
import { expectNumbers, faceFront, tubeExtent, viewAt } from './expected.js';
import { expect, test } from './fixture.js';

const UNPOSED = [
  [0, 0.5, 0],
  [0, 0, 0],
  [1, 1, 1],
];

test('gizmos move, turn and scale a joint, and each drag is one step to undo', async ({ window, open, page }) => {
  const tube = buildTube();
  await open('tube.glb', tube.toGlb());
  const pixelOf = await faceFront(window, await viewAt(tube, 0));
  const [x, y] = pixelOf([0, 1, 0]);
  const metre = pixelOf([1, 1, 0])[0] - x;
  await window.selectNode('Joint2');
  await window.tab('Selection');
  const take = async (tool) => {
    await window.button(tool).click();
    await window.drawn();
  };

  await take('Move');
  await window.drag([x + 50, y], [0.3 * metre, 25]);
  await expectNumbers(window, 'Local transform', UNPOSED.with(0, [0.3, 0.5, 0]));
  await window.press('Control+z');
  await expectNumbers(window, 'Local transform', UNPOSED);

  await take('Scale');
  await window.drag([x, y - 50], [0, -72]);
  await expectNumbers(window, 'Local transform', UNPOSED.with(2, [1, 2, 1]));
  await window.button('Reset joint').click();
  await expectNumbers(window, 'Local transform', UNPOSED);

  // A quarter of the way round the ring that faces the camera.
  await take('Rotate');
  await window.drag([x + 51, y - 51], [-102, 0]);
  await expectNumbers(window, 'Local transform', UNPOSED.with(1, [0, 0, 90]), 1);
  await window.press('Control+z', 'Control+Shift+z');
  await expectNumbers(window, 'Local transform', UNPOSED.with(1, [0, 0, 90]), 1);

  await test.step('Escape gives up a drag, and the gizmo outlives a saved picture', async () => {
    await Promise.all([page.waitForEvent('download'), window.press('Shift+P')]);
    await page.mouse.move(x + 51, y - 51);
    await page.mouse.down();
    await page.mouse.move(x + 51, y + 51);
    await expectNumbers(window, 'Local transform', UNPOSED, 1);
    await page.keyboard.press('Escape');
    await page.mouse.up();
    await expectNumbers(window, 'Local transform', UNPOSED.with(1, [0, 0, 90]), 1);
  });
});

test('of many morph sliders only those in view exist, and the one in use', async ({ window, open, page }) => {
  const builder = buildTube({ morph: true });
  builder.json.animations = undefined;
  const [mesh] = builder.json.meshes;
  mesh.primitives[0].targets = Array(200).fill(mesh.primitives[0].targets[0]);
  Object.assign(mesh, {
    weights: undefined,
    extras: { targetNames: Array.from({ length: 200 }, (_, at) => `M${at}`) },
  });
  await open('face.glb', builder.toGlb());
  await window.tab('Morphs');
  const slider = (name) => page.getByRole('slider', { name, exact: true });
  await slider('M15').focus();
  for (let step = 0; step < 30; step++) await page.keyboard.press('Tab');
  await expect(slider('M30')).toBeFocused();
  await page.locator('.list:has(.morph)').evaluate((list) => list.scrollTo(0, 0));
  await window.field('M0 weight').fill('0.4');
  await page.locator('.list:has(.morph)').evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(slider('M199')).toBeInViewport();
  await expect(slider('M100')).toHaveCount(0);
  await slider('M199').press('End');
  await page.getByRole('searchbox', { name: 'Search morphs' }).fill('M0');
  await expect(slider('M0')).toHaveValue('0.4');
  await page.locator('.section-heading', { hasText: 'Tube' }).click();
  await expect(slider('M0')).toHaveCount(0);
});

test('typed values and morph sliders pose on top of any frame', async ({ window, open, page }) => {
  const tube = buildTube({ morph: true, rootScale: [0.5, 0.5, 0.5] });
  await open('tube.glb', tube.toGlb());
  await window.selectNode('Joint0');
  await window.tab('Selection');
  await window.type('Position X', 100);
  await window.selectNode('Joint3');
  await window.type('Frame', 12);
  const { translation } = worldChannels((await viewAt(tube, 12)).pose, 3);
  await expectNumbers(window, 'World transform', [translation.with(0, translation[0] + 100), null, null], 3);
  await window.button('Reset pose').click();
  await expectNumbers(window, 'World transform', [translation, null, null], 3);

  await test.step('an angle reads as it was typed, and a doubtful number is refused', async () => {
    await window.type('Frame', 0);
    await window.type('Rotation Y', '120,5');
    await window.field('Rotation Y').press('ArrowUp');
    await expectNumbers(window, 'Local transform', [null, [0, 121.5, 0], null]);
    await window.type('Scale X', '1,000');
    await expect(page.getByRole('alert')).toContainText('“1,000” is not a clear number');
    // A click on a button finishes the typing first.
    await window.field('Scale X').fill('2');
    await window.button('Next frame').click();
    await expect(page.getByRole('alert')).toBeHidden();
    await window.button('Undo typed scale').click();
    await expect(window.field('Scale X')).toHaveValue('1.000');
    await window.button('Reset pose').click();
  });

  await window.tab('Morphs');
  await window.type('Frame', 12);
  await expect(window.field('Bulge weight')).toHaveValue('0.50');
  await window.press('Shift+ArrowLeft', 'Escape', 'a', 'Shift+1');
  const slim = await tubeExtent(window);
  await page.getByRole('slider', { name: 'Bulge' }).press('End');
  expect((await tubeExtent(window)).width / slim.width).toBeCloseTo(0.35 / 0.2, 1);
  await window.button('Undo morph Bulge').click();
  await window.type('Bulge weight', 0.25);
  await expect(page.getByRole('slider', { name: 'Bulge' })).toHaveValue('0.25');
  await window.button('Reset morphs').click();
  expect(await tubeExtent(window)).toEqual(slim);
});

test('a rig with no animation has a range of motion', async ({ window, write, page }) => {
  const tube = buildTube();
  delete tube.json.animations;
  await window.drop(await write('still.glb', tube.toGlb()));
  await expect(window.button('Rest')).toHaveAttribute('aria-pressed', 'true');
  const view = createView(await rigOf(tube));
  const clip = rangeOfMotionClip(view.rig);
  poseView(view, clip, 7 / clip.frameRate);
  const joint = [1, 2, 3].find((node) => localChannels(view.pose, node).degrees.some((angle) => Math.abs(angle) > 1));
  await window.selectClip('Range of motion');
  await window.type('Frame', 7);
  await window.selectNode(`Joint${joint}`);
  await window.tab('Selection');
  await expectNumbers(window, 'Local transform', Object.values(localChannels(view.pose, joint)));
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText(
    rangeOfMotionAt(view.rig, 7 / clip.frameRate).label,
  );
});
