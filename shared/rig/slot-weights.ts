import { getOrInsert } from '../groups.js';
import type { Primitive, Rig } from './rig.js';

const known = new WeakMap<Rig, Float64Array[]>();

/**
 * By skin, four numbers a slot: the sum of its vertices' xyz in mesh space, each times its weight, and then the sum of
 * those weights. None counts for more than 1.
 */
export const slotWeightsOf = (rig: Rig): readonly Float64Array[] =>
  getOrInsert(known, rig, () => {
    const sums = rig.skins.map((skin) => new Float64Array(skin.joints.length * 4));
    for (const { skin, geometry } of rig.parts) if (skin >= 0) addWeights(geometry, sums[skin]);
    return sums;
  });

function addWeights({ vertexCount, positions, influences }: Primitive, sums: Float64Array): void {
  const { slots, weights, perVertex } = influences;
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    for (let i = vertex * perVertex; i < (vertex + 1) * perVertex; i++) {
      const at = slots[i] * 4;
      const weight = Math.min(1, weights[i]);
      if (!(weight > 0) || at >= sums.length) continue;
      for (let axis = 0; axis < 3; axis++) sums[at + axis] += weight * positions[vertex * 3 + axis];
      sums[at + 3] += weight;
    }
  }
}
