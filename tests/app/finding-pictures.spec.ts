import { Doll } from '../fixtures/doll.js';
import { FLAWS } from '../fixtures/flaws.js';
import { expect, test } from './fixture.js';

const isMagenta = (r, g, b) => r > 230 && g < 90 && b > 220;
const isBefore = (r, g, b) => b > r + 40 && g > r + 20 && b > g + 15;
const isAfter = (r, g, b) => g > b + 40 && r > b + 20 && g > r + 10;
const isRed = (r, g, b) => r > 130 && g < r * 0.35 && b < r * 0.35;

function glbOf(...flaws) {
  const doll = new Doll();
  for (const flaw of flaws) flaw(doll);
  return doll.toBuilder().toGlb();
}

const card = (page, title) => page.getByRole('button', { name: new RegExp(`^(error|warning|info) ${title}`) });

/** Above the legend and the axes, which have every colour. */
async function pixels(window, passes) {
  const [, bottom] = await window.point(0, 0.82);
  return (await window.findPixels(passes)).filter(([, y]) => y < bottom);
}

test('ghosts and motion trails are overlays, which go with the clip', async ({ open, window }) => {
  await open(
    'doll.glb',
    glbOf((doll) => doll.turn('Arm.L', [0, 0, 1], (frame) => 5 * frame - 75)),
  );
  await window.type('Frame', 15);
  await window.press('2', 'Shift+G');
  const counts = async () => [(await pixels(window, isBefore)).length, (await pixels(window, isAfter)).length];
  expect(await counts()).toEqual([0, 0]);
  await window.choose('Overlays', 'Ghosts');
  expect(Math.min(...(await counts()))).toBeGreaterThan(1000);
  await expect(window.viewport).toHaveAttribute('aria-description', /3 frames before, 3 frames after/);
  await window.press('o', 'm');
  const trails = await counts();
  expect(Math.min(...trails)).toBeGreaterThan(100);
  // One joint's trail, in place of those of all the limbs.
  await window.selectNode('Elbow.L');
  const [one] = await counts();
  expect(one).toBeGreaterThan(20);
  expect(one).toBeLessThan(trails[0]);
  await window.press('o', 't');
  expect(await counts()).toEqual([0, 0]);
});

test('a pop opens with a ghost and its key marked, and loops slowly on one key', async ({ open, window, page }) => {
  await open('doll.glb', glbOf(FLAWS.pop));
  await window.press('Shift+G');
  await card(page, 'Pop').click();
  await expect(window.field('Frame')).toHaveValue('20');
  expect((await pixels(window, isBefore)).length).toBeGreaterThan(3000);
  expect((await pixels(window, isMagenta)).length).toBeGreaterThan(40);
  await expect(window.viewport).toHaveAttribute('aria-description', /Previous key/);
  const still = await window.picture();

  const loop = window.button('Slow loop (L)');
  await window.press('l');
  await expect(loop).toHaveAttribute('aria-pressed', 'true');
  await expect(window.field('Frame')).not.toHaveValue('20');
  await window.press('l');
  await expect(window.field('Frame')).toHaveValue('20');
  expect((await window.picture()).data.equals(still.data)).toBe(true);

  await loop.click();
  await window.press('Space');
  await expect(loop).toHaveAttribute('aria-pressed', 'false');
  await window.press('Escape');
  expect(await pixels(window, isBefore)).toEqual([]);
  await expect(loop).toBeHidden();
});

test('the slow loop of a loop that does not close runs from its end into its start', async ({ open, window, page }) => {
  await open('doll.glb', glbOf(FLAWS['loop-gap']));
  await window.press('Shift+G');
  await card(page, 'Loop does not close').click();
  expect((await pixels(window, isAfter)).length).toBeGreaterThan(3000);
  await window.press('l');
  // The page notes each frame itself, so none is missed on a slow machine.
  const frames = await window.field('Frame').evaluate(async (field: HTMLInputElement) => {
    const seen = [];
    const hasComeRound = () => seen.some((frame) => frame < 15) && seen.at(-1) > 15;
    while (!hasComeRound()) {
      await new Promise(requestAnimationFrame);
      seen.push(Number(field.value));
    }
    return seen;
  });
  expect(frames.filter((frame) => frame > 8 && frame < 22)).toEqual([]);
});

test('info starts folded, and a seam under a robe is shown through it', async ({ open, window, page }) => {
  const seam = (doll) => {
    for (const vertex of doll.detach('Thigh.L', 1.5, 'Boot')) doll.weigh(vertex, { 'Thigh.L': 1 });
  };
  const robe = (doll) => {
    const torso = doll.patch('Hips', 0, 3);
    const first = doll.vertices.length;
    const faces = doll.triangles.filter((corners) => corners.every((corner) => corner < torso.length));
    for (const { position } of torso) {
      const vertex = { position: [position[0] * 5, (position[1] - 0.8) * 3 - 0.9, position[2] * 5], mesh: 'Robe' };
      doll.weigh(vertex, { Hips: 1 });
      doll.vertices.push(vertex);
    }
    // Both ways round, so that it hides the legs from any side.
    for (const corners of faces)
      doll.triangles.push(...[corners, corners.toReversed()].map((each) => each.map((corner) => corner + first)));
  };
  await open('doll.glb', glbOf(seam, robe, FLAWS['unused-joint']));
  const harmless = page.getByRole('button', { name: /^Harmless/ });
  await expect(harmless).toHaveAttribute('aria-expanded', 'false');
  await window.press('Shift+J');
  await expect(harmless).toHaveAttribute('aria-expanded', 'true');

  await expect(card(page, 'Seam opens')).toContainText(/The skin opens near (Thigh|Knee)\.L\.$/);
  await card(page, 'Seam opens').click();
  await expect(page.getByText(/^A seam between Body and Boot opens by/)).toBeVisible();
  expect((await pixels(window, isMagenta)).length).toBeGreaterThan(50);
  expect((await pixels(window, isRed)).length).toBeGreaterThan(1000);
  // Another pose ends the finding's view, and the robe is solid again.
  await window.press('t');
  await window.press('a');
  expect(await pixels(window, isRed)).toEqual([]);
});

test('weights that do not sum to 1 are drawn as stored, though no target is chosen', async ({ open, window, page }) => {
  await open('doll.glb', glbOf(FLAWS['weight-sum']));
  await card(page, 'Weights do not sum').click();
  const [middle] = await window.point();
  expect((await pixels(window, isRed)).filter(([x]) => x > middle).length).toBeGreaterThan(50);
  await expect(window.viewport).toHaveAttribute('aria-description', /^As authored. Weights as stored. Distance/);
  await expect(window.button('Target: As authored')).toBeVisible();
  await window.press('Escape');
  await expect(window.viewport).toHaveAttribute('aria-description', '');
});

test('a broken key is drawn as stored, and a wrong bind with a ghost that plays along', async ({
  open,
  window,
  page,
}) => {
  const brokenKey = (doll) => doll.track('Arm.L').values.splice(12, 1, [Number.NaN, 0, 0, 1]);
  await open('doll.glb', glbOf(brokenKey, FLAWS['joint-order']));
  await card(page, 'Broken keys').click();
  await expect(window.viewport).toHaveAttribute('aria-description', /^As authored. Keys as stored/);
  await card(page, 'Joint list out of order').click();
  expect((await pixels(window, isAfter)).length).toBeGreaterThan(1000);
  await window.press('l');
  await expect(window.button('Slow loop (L)')).toHaveAttribute('aria-pressed', 'true');
  await expect(window.viewport).toHaveAttribute('aria-description', /Bound correctly/);
});
