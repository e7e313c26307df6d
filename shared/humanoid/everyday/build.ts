// How bulky a humanoid is, so that its arms can be kept clear of its body.

import { pointAt, product, transformed } from '../../math/space.js';
import { matrixAt } from '../../math/transform.js';
import { withDescendants } from '../../rig/hierarchy.js';
import { SIDES } from '../human-bones.js';
import { type Figure, intoSpace } from '../retarget/figure.js';

/** In body space, in metres. */
export interface Build {
  /** From the middle plane to the side of the trunk and hips. */
  readonly halfWidth: number;
  /** From the plane of the shoulder joints to the front of the trunk. */
  readonly depth: number;
  /** In degrees from straight up: how far out a raised arm must point to pass the head. */
  readonly pastHead: number;
}

/** Enough vertices of a part to show its bulk. */
const SAMPLES = 1500;
/** The share of vertices that count as the body. The rest are belts, pouches, hair and stray weights. */
const INSIDE = 0.97;

export function buildOf({ rig, bones, tPose, places, pelvis, space }: Figure): Build {
  const trunk = new Set([
    bones.hips,
    bones.spine,
    bones.chest,
    bones.upperChest,
    ...SIDES.map((side) => bones[`${side}UpperLeg`]),
  ]);
  const shoulder = places[bones.leftUpperArm as number];
  // With no mesh, the joints are all that there is.
  const [widths, depths, angles] = [[places[bones.leftUpperLeg as number][0]], [shoulder[0] / 2], [0]];
  const inHead = withDescendants(rig, [bones.head as number]);
  for (const { skin, geometry } of rig.parts.filter((part) => part.skin >= 0)) {
    const { joints, inverseBinds } = rig.skins[skin];
    const { slots, weights, perVertex } = geometry.influences;
    for (let i = 0; i < slots.length; i += 1 + perVertex * Math.floor(geometry.vertexCount / SAMPLES)) {
      const node = joints[slots[i]];
      if (!(weights[i] > 0.5) || !(trunk.has(node) || inHead[node])) continue;
      const palette = product(matrixAt(tPose.pose.worlds, node), matrixAt(inverseBinds, slots[i]));
      const [x, y, z] = intoSpace(space, transformed(palette, pointAt(geometry.positions, Math.floor(i / perVertex))));
      if (!Number.isFinite(x + y + z) || y < pelvis[1] * (2 / 3)) continue;
      if (!inHead[node]) widths.push(Math.abs(x));
      else if (y > shoulder[1]) angles.push((Math.atan2(Math.abs(x) - shoulder[0], y - shoulder[1]) * 180) / Math.PI);
      if (!inHead[node] && y > pelvis[1]) depths.push(z - shoulder[2]);
    }
  }
  const [halfWidth, depth, pastHead] = [widths, depths, angles].map(
    (all) => all.sort((a, b) => a - b)[Math.floor(all.length * INSIDE)],
  );
  return { halfWidth, depth, pastHead };
}
