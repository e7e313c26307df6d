import { jointColour, rampColour, ZERO_COLOUR } from '../../renderer/viewport/surfaces/colours.js';
import { RAMP_SETS, rgbOf } from '../../shared/curve/ramps.js';
import { vertexPosition } from '../../shared/inspect/explain-vertex.js';
import { buildTube } from '../fixtures/tube.js';
import { coloursAt, expectNumbers, expectPlaying, faceFront, isShadeOf, isTube, viewAt } from './expected.js';
import { expect, test } from './fixture.js';

const { weight, heat, signed } = RAMP_SETS.spectrum;

/** The lowest four rings follow Joint0 alone. The next four also give Joint3 a thousandth. */
const tubeWithTrace = () =>
  buildTube({
    edit({ slots, weights }) {
      for (let vertex = 0; vertex < 16 * 8; vertex++) {
        const trace = vertex < 16 * 4 ? 0 : 0.001;
        slots.splice(vertex * 4, 4, 0, 0, 0, trace && 3);
        weights.splice(vertex * 4, 4, 1 - trace, 0, 0, trace);
      }
    },
  });

for (const backend of ['WebGL2', 'WebGPU']) {
  test(`${backend} can be chosen, and draws every view with its legend`, async ({ window, open }) => {
    await expect(window.button('Renderer: WebGL2')).toBeVisible();
    await window.choose('Renderer', backend);
    await expect(window.button(`Renderer: ${backend}`)).toBeVisible();
    const tube = tubeWithTrace();
    await open('tube.glb', tube.toGlb());
    const pixelOf = await faceFront(window, await viewAt(tube, 0));
    const [none, trace, most] = [0.12, 0.46, 1.9].map((height) => pixelOf([0.03, height, 0.2]));
    const show = async (view, legend) => {
      await window.choose('View', view);
      await expect(window.viewport).toHaveAccessibleDescription(legend);
      return coloursAt(window, none, trace, most);
    };
    const expectShades = (colours, expected) =>
      expect(
        expected.map((rgb, i) => isShadeOf(rgb)(...colours[i])),
        `${colours.join(' / ')}`,
      ).toEqual(expected.map(() => true));

    expect(isTube(...(await coloursAt(window, none))[0])).toBe(true);
    expectShades(await show('Clay', /^Clay/), [[0.8, 0.77, 0.73]]);
    expect((await show('Normals', /\+X, \+Y, \+Z/))[0]).toEqual(
      [147, 128, 253].map((value) => expect.closeTo(value, -1)),
    );
    expectShades(await show('Joints by colour', /Each joint/), [jointColour(0), jointColour(0), jointColour(3)]);
    expectShades(await show('Influence count', /Influences on each vertex/), [
      rampColour(weight, 0),
      rampColour(weight, 0.25),
    ]);
    await show('Wireframe', /^Wireframe/);
    const wires = await window.findPixels((r, g, b) => Math.min(r, g, b) > 100);
    const solid =
      (pixelOf([0.2, 0, 0])[0] - pixelOf([-0.2, 0, 0])[0]) * (pixelOf([0, 0, 0])[1] - pixelOf([0, 2, 0])[1]);
    expect(wires.length / solid).toBeGreaterThan(0.05);
    expect(wires.length / solid).toBeLessThan(0.6);

    await window.selectNode('Joint3');
    expectShades(await show('Weights', /^Weight on Joint3, None, > 0/), [
      rgbOf(ZERO_COLOUR),
      rampColour(weight, 0.001),
      rampColour(weight, 1),
    ]);
    await window.press('Escape');

    const unchanged = rampColour(signed, 0.5);
    expectShades(await show('Stretch', /50%.*100%.*200%/), [unchanged, unchanged, unchanged]);
    await window.type('Frame', 24);
    await window.press('a');
    // The outside of the bend is longer, and the inside shorter.
    const [, middle] = await window.point(0, 0.8);
    for (const tinted of [(r, _, b) => r > b + 25, (r, _, b) => b > r + 25])
      expect((await window.findPixels(tinted)).filter(([, y]) => y < middle).length).toBeGreaterThan(500);

    await show('GPU against CPU', /GPU from CPU/);
    expect((await window.findPixels(isShadeOf(rampColour(heat, 0)))).length).toBeGreaterThan(10_000);
    expect((await window.findPixels((r, _, b) => r > b + 60)).filter(([, y]) => y < middle)).toEqual([]);
  });
}

test('views stay live in playback', async ({ window, open }) => {
  await open('tube.glb', buildTube().toGlb());
  // Without the grid, whose X axis is red too.
  await window.press('a', '8', 'Shift+G');
  const [, low] = await window.point(0, 0.8);
  const stretched = async (settled) =>
    (await window.findPixels((r, _, b) => r > b + 25, settled)).filter(([, y]) => y < low).length;
  expect(await stretched(true)).toBeLessThan(100);
  await window.press('Space');
  await expectPlaying(window);
  await expect.poll(() => stretched(false), { intervals: [70] }).toBeGreaterThan(500);
  await expect(window.button('Pause')).toBeVisible();
});

test('linear stands beside dual quaternion, with one playhead', async ({ window, open, page }) => {
  const tube = buildTube({ joints: 2 });
  await open('tube.glb', tube.toGlb());
  await window.choose('Skinning method', 'Linear beside dual quaternion');
  await expect(window.viewport).toHaveAccessibleDescription('Linear. Dual quaternion');
  await window.type('Frame', 16);
  const views = [await viewAt(tube, 16, 'linear'), await viewAt(tube, 16, 'dual-quaternion')];
  const pixelOf = await faceFront(window, ...views);
  const ref = { part: 0, vertex: 12 * 16 + 5 };
  const [linear, dual] = views.map((view) => vertexPosition(view, ref));
  expect(dual[2] - linear[2]).toBeGreaterThan(0.01);
  for (const [pane, position] of [linear, dual].entries()) {
    await page.mouse.click(...pixelOf(position, pane));
    await expectNumbers(window, 'Vertex position', [null, position], 3);
  }
});
