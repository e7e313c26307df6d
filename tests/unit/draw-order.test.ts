import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drawOrder } from '../../shared/rig/draw-order.js';

const trianglesOf = (indices: Uint32Array) =>
  Array.from({ length: indices.length / 3 }, (_, at) => indices.subarray(at * 3, at * 3 + 3).join()).sort();

/** How many times a GPU with a first-in, first-out cache of 16 would skin a vertex. */
function skinnings(indices: Uint32Array) {
  const skinned = [];
  for (const vertex of indices) if (!skinned.slice(-16).includes(vertex)) skinned.push(vertex);
  return skinned.length;
}

test('any triangles are all kept, with their winding, even repeated or degenerate ones', () => {
  const corner = fc.nat(29);
  fc.assert(
    fc.property(fc.array(fc.tuple(corner, corner, corner), { maxLength: 80, size: 'max' }), (triangles) => {
      const indices = Uint32Array.from(triangles.flat());
      expect(trianglesOf(drawOrder(indices, 32))).toEqual(trianglesOf(indices));
    }),
  );
});

test('a grid stored row by row is skinned 1.3 times a vertex, not twice', () => {
  const side = 100;
  const quads = Array.from({ length: side * (side - 1) }, (_, at) => at).filter((at) => (at + 1) % side > 0);
  const indices = Uint32Array.from(quads.flatMap((at) => [at, at + side, at + 1, at + 1, at + side, at + side + 1]));
  expect(skinnings(indices) / side ** 2).toBeCloseTo(2, 1);
  expect(skinnings(drawOrder(indices, side ** 2)) / side ** 2).toBeLessThan(1.3);
});
