import fc from 'fast-check';
import { vec3 } from 'gl-matrix';
import { expect, test } from 'vitest';
import { meetRay, nearestOnTriangle } from '../../shared/math/triangle.js';
import { TriangleBvh } from '../../shared/math/triangle-bvh.js';

const coordinate = fc.integer({ min: -40, max: 40 }).map((value) => value / 8);
const point = fc.tuple(coordinate, coordinate, coordinate);
const triangle = fc.tuple(point, point, point);
const soup = fc.array(triangle, { maxLength: 80, size: 'max' });
function closestOnTriangle(from, triangle) {
  const corners = [0, 0, 0];
  return { distance: nearestOnTriangle(from, triangle.flat(), [0, 1, 2], 0, corners), corners };
}
const placeOf = (corners, weights) =>
  corners.reduce((sum, c, i) => vec3.scaleAndAdd(sum, sum, c, weights[i]), [0, 0, 0]);

test('no point of a triangle is nearer than its closest', () => {
  const weight = fc.integer({ min: 1, max: 50 });
  fc.assert(
    fc.property(triangle, point, fc.tuple(weight, weight, weight), (corners, from, [a, b, c]) => {
      const hit = closestOnTriangle(from, corners);
      expect(vec3.distance(from, placeOf(corners, hit.corners))).toBeCloseTo(hit.distance, 9);
      const other = placeOf(
        corners,
        [a, b, c].map((share) => share / (a + b + c)),
      );
      expect(hit.distance).toBeLessThanOrEqual(vec3.distance(from, other) + 1e-9);
    }),
  );
});

test('the hierarchy finds what trying every triangle finds, after they have moved too', () => {
  fc.assert(
    fc.property(soup, point, point, fc.boolean(), (triangles, from, towards, moved) => {
      const positions = moved ? triangles.flat(2).reverse() : triangles.flat(2);
      const bvh = new TriangleBvh(positions, [...triangles.flat().keys()]);
      if (moved) bvh.moveTo(triangles.flat(2));
      const even = triangles
        .filter((_, at) => at % 2 === 0)
        .map((corners) => closestOnTriangle(from, corners).distance);
      expect(bvh.closest(from, Infinity, (at) => at % 2 === 0)?.distance ?? Infinity).toBeCloseTo(Math.min(...even), 9);
      const direction = vec3.normalize([], vec3.add([], towards, [0.013, 0.007, 0.003]));
      const hits = triangles.map((corners) => meetRay(from, direction, corners.flat(), [0, 1, 2], 0, [0, 0, 0]));
      expect(bvh.raycast(from, direction, Infinity)?.distance ?? Infinity).toBeCloseTo(Math.min(...hits), 9);
      expect(bvh.anyHit(from, direction, 3.3) !== null).toBe(Math.min(...hits) <= 3.3);
    }),
  );
});
