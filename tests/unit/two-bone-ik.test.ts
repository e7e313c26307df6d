import fc from 'fast-check';
import { vec3 } from 'gl-matrix';
import { expect, test } from 'vitest';
import { solveTwoBones } from '../../shared/math/two-bone-ik.js';

const between = (min, max) => fc.integer({ min: min * 100, max: max * 100 }).map((hundredths) => hundredths / 100);

test('a limb, bent or straight, reaches its target, or points at one that is too far, and bends the right way', () => {
  const limb = fc.tuple(between(0.8, 1.2), between(0, 2.5), between(0.5, 3), between(-1, 1), between(-1, 1));
  fc.assert(
    fc.property(limb, ([shin, fold, distance, x, z]) => {
      const [top, middle] = [
        [0, 0, 0],
        [0, -1, 0],
      ];
      const lower = [0, -shin * Math.cos(fold), -shin * Math.sin(fold)];
      const way = vec3.normalize([], [x, -1, z]);
      const target = vec3.scale([], way, distance);
      const { bend, swing } = solveTwoBones(top, middle, vec3.add([], middle, lower), target, [1, 0, 0]);
      const bent = vec3.transformQuat([], lower, bend);
      const end = vec3.transformQuat([], vec3.add([], middle, bent), swing);
      expect(vec3.distance(end, vec3.scale([], way, Math.min(distance, 1 + shin)))).toBeLessThan(0.005);
      expect(bent[2]).toBeLessThan(1e-6);
    }),
  );
});
