// How bulky a humanoid is, so that its arms can be kept clear of its body.

import { maxOf } from '../../groups.js';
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
/** The share of the trunk's vertices that count as inside it. The rest are belts, pouches and stray weights. */
const INSIDE = 0.97;

/** An arm with its hand, over one without. The part of a head that is further off is in no arm's way. */
const WITH_HAND = 1.4;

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
  const reach = WITH_HAND * (places[bones.leftHand as number][0] - shoulder[0]);
  const inHead = withDescendants(rig, [bones.head as number]);
  for (const { skin, geometry } of rig.parts.filter((part) => part.skin >= 0)) {
    const { joints, inverseBinds } = rig.skins[skin];
    const { slots, weights, perVertex } = geometry.influences;
    const step = Math.ceil(geometry.vertexCount / SAMPLES);
    for (let vertex = 0; vertex < geometry.vertexCount; vertex += step) {
      const own = weights.subarray(vertex * perVertex, (vertex + 1) * perVertex);
      const slot = slots[vertex * perVertex + own.indexOf(Math.max(...own))];
      const node = joints[slot];
      if (!(node !== undefined && (trunk.has(node) || inHead[node]))) continue;
      const palette = product(matrixAt(tPose.pose.worlds, node), matrixAt(inverseBinds, slot));
      const [x, y, z] = intoSpace(space, transformed(palette, pointAt(geometry.positions, vertex)));
      if (!Number.isFinite(x + y + z) || y < pelvis[1] * (2 / 3)) continue;
      if (!inHead[node]) widths.push(Math.abs(x));
      else if (y > shoulder[1] && Math.hypot(Math.abs(x) - shoulder[0], y - shoulder[1]) < reach)
        angles.push((Math.atan2(Math.abs(x) - shoulder[0], y - shoulder[1]) * 180) / Math.PI);
      if (!inHead[node] && y > pelvis[1]) depths.push(z - shoulder[2]);
    }
  }
  const [halfWidth, depth] = [widths, depths].map((all) => all.sort((a, b) => a - b)[Math.floor(all.length * INSIDE)]);
  return { halfWidth, depth, pastHead: maxOf(angles, (angle) => angle) };
}
