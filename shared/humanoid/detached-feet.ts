import { vec3 } from 'gl-matrix';
import type { Bone } from './bones.js';

/** Pairing is quadratic, and no creature has more legs than this. */
const MAX_LEGS = 64;

/**
 * Many Blender rigs parent each foot to the root, as an IK target, and keep it on its leg only by baked keys. This
 * pairs each leg that ends at its shin with the nearest unattached foot of its side.
 */
export function findDetachedFeet(bones: readonly Bone[]): Map<Bone, Bone> {
  const shins = bones.filter((bone) => bone.role === 'knee' && bone.children.length === 0).slice(0, MAX_LEGS);
  const feet = bones.filter(
    (bone) => !bone.parent && bone.role !== 'hip' && /\b(foot|ankle|leg)\b/.test(bone.name.stem),
  );
  const shinOfFoot = new Map<Bone, Bone>();
  for (const shin of shins) {
    const [foot] = feet
      .filter((bone) => bone.name.side === shin.name.side && (bone.last <= shin.first || bone.first > shin.first))
      .sort((a, b) => vec3.distance(a.head, shin.head) - vec3.distance(b.head, shin.head));
    if (foot) shinOfFoot.set(foot, shin);
  }
  return shinOfFoot;
}
