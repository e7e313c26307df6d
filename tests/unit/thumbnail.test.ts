import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rasterise } from '../../shared/inspect/rasterise.js';
import { thumbnailSceneOf } from '../../shared/inspect/thumbnail-scene.js';
import { openFile } from '../../shared/io/open.js';
import { memoryFile } from '../fixtures/load.js';
import { clipFile } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const SIZE = 64;
const square = (z, more) => ({
  points: Float32Array.of(0, 0, z, 1, 0, z, 1, 1, z, 0, 1, z),
  indices: Uint32Array.of(0, 1, 2, 0, 2, 3),
  ...{ winding: 1, colour: [1, 1, 1, 1], cutoff: 0, ...more },
});
const pixelAt = (pixels, x, y) =>
  [...pixels.subarray((y * SIZE + x) * 4, (y * SIZE + x + 1) * 4)].map((byte) => byte > 128);
const covered = (pixels) => pixels.filter((byte, at) => at % 4 === 3 && byte).length / SIZE ** 2;

test('a triangle covers its area, from either side unless it is culled', () => {
  const corner = fc.integer({ min: 0, max: 1000 }).map((number) => number / 1000);
  fc.assert(
    fc.property(fc.array(corner, { minLength: 9, maxLength: 9 }), (xyz) => {
      const area = ((xyz[3] - xyz[0]) * (xyz[7] - xyz[1]) - (xyz[4] - xyz[1]) * (xyz[6] - xyz[0])) / 2;
      for (const winding of [0, 1, -1]) {
        const surface = square(0, { points: Float32Array.from(xyz), indices: Uint32Array.of(0, 1, 2), winding });
        const expected = area * winding < 0 ? 0 : Math.abs(area);
        expect(Math.abs(covered(rasterise([surface], [], SIZE)) - expected)).toBeLessThan(2 / SIZE);
      }
    }),
  );
});

test('the nearer surface shows, the right way up, but not where its texture is clear', () => {
  const image = { width: 1, height: 2, pixels: Uint8Array.of(255, 0, 0, 255, 255, 0, 0, 0) };
  const front = square(1, { cutoff: 0.5, texture: { image: 0, uvs: Float32Array.of(0, 1, 1, 1, 1, 0, 0, 0) } });
  const back = square(0, { colour: [0, 0, 1, 1] });
  for (const surfaces of [
    [front, back],
    [back, front],
  ]) {
    const pixels = rasterise(surfaces, [image], SIZE);
    expect([pixelAt(pixels, 20, 5), pixelAt(pixels, 20, 60)]).toEqual([
      [true, false, false, true],
      [false, false, true, true],
    ]);
  }
});

test('a mesh with fewer triangles than joints gives way to the skeleton', async () => {
  const bytes = buildTube({ joints: 20, edit: ({ indices }) => indices.splice(3) }).toGlb();
  const { surfaces } = thumbnailSceneOf(await openFile(memoryFile('walk.glb', bytes)));
  expect(surfaces.map(({ indices }) => indices.length / 3)).toEqual([19]);
});

test.each([
  ['mesh', buildTube().toGlb()],
  ['skeleton', clipFile()],
])('a %s stands in the middle, within the picture', async (_, bytes) => {
  const { surfaces } = thumbnailSceneOf(await openFile(memoryFile('tube.glb', bytes)));
  const heights = surfaces[0].points.filter((_, at) => at % 3 === 1);
  expect(Math.min(...heights)).toBeCloseTo(0.05, 1);
  expect(Math.max(...heights)).toBeCloseTo(0.95, 1);
  expect(covered(rasterise(surfaces, [], SIZE))).toBeGreaterThan(0.004);
});
