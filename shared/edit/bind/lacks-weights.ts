import { isNeutralBone } from '../../humanoid/joint-names.js';
import type { Part, Rig } from '../../rig/rig.js';

/** Whether no vertex of the part has a weight. Blender exports such a mesh wholly on its neutral bone. */
export function lacksWeights({ skins, nodes }: Rig, { skin, geometry }: Part): boolean {
  const { slots, weights } = geometry.influences;
  const neutral = skins[skin]?.joints.findIndex((node) => isNeutralBone(nodes.names[node]));
  return weights.every((weight, at) => weight === 0 || slots[at] === neutral);
}
