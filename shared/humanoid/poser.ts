// Poses a humanoid by turning its bones in world space, whatever its joints' axes and whichever node hangs on which.

import { mat3, type quat, vec3 } from 'gl-matrix';
import type { Pose } from '../animation/pose.js';
import { groupBy, maxBy } from '../groups.js';
import { distanceToSegment, inverseOrIdentity, originAt, worldAt } from '../math/space.js';
import { determinantAt, ROTATION, rotationOf, TRANSFORM_SIZE, TRANSLATION } from '../math/transform.js';
import { chained, minus, NO_TURN, plus, turned, undone } from '../math/turns.js';
import { nearestAbove, withAncestors } from '../rig/hierarchy.js';
import type { Rig } from '../rig/rig.js';
import { weightByNode } from '../rig/skeleton.js';
import { entriesOf, type HumanBone, type HumanBones, parentBoneIn, SIDES } from './human-bones.js';
import { isNeutralBone } from './joint-names.js';

/** The four bones of each side that have a length, each with the bone at its end. */
export const LIMB_SEGMENTS: readonly (readonly [HumanBone, HumanBone])[] = SIDES.flatMap((side) => [
  [`${side}UpperArm`, `${side}LowerArm`] as const,
  [`${side}LowerArm`, `${side}Hand`] as const,
  [`${side}UpperLeg`, `${side}LowerLeg`] as const,
  [`${side}LowerLeg`, `${side}Foot`] as const,
]);

/** A node this near a limb's bone, as a fraction of the bone's length, lies on it. */
const ON_BONE = 0.05;
/** A weighted joint this near a bone, as a fraction of the hips' height, is part of the body. A root on the floor is not. */
const IN_BODY = 0.5;

/**
 * By node: the node that it moves with, or -1. That is its parent, unless it is detached from its place in the body:
 * an IK foot on the root, a twist joint in a flat list, a control that lies on a hand.
 */
export function carriersOf(rig: Rig, bones: HumanBones, worlds: Float64Array): Int32Array {
  const { parents, order, meshes } = rig.nodes;
  const mapped = new Set(Object.values(bones));
  const owners = nearestAbove(rig, (node) => mapped.has(node));
  const aboveBones = withAncestors(rig, mapped);
  const carriers = parents.slice();
  const segments = LIMB_SEGMENTS.flatMap(([bone, end]) => {
    const [from, to] = [bones[bone], bones[end]];
    return from === undefined || to === undefined
      ? []
      : { from, to, a: originAt(worlds, from), b: originAt(worlds, to) };
  });
  // Some rigs weight the pelvis to a joint above the hips, or hang a part of the body on the root.
  const weights = weightByNode(rig);
  const { hips = -1, leftFoot = -1 } = bones;
  const distance = (a: number, b: number): number => vec3.distance(originAt(worlds, a), originAt(worlds, b));
  for (const node of order) {
    if (!(weights[node] > 0) || owners[node] >= 0 || mapped.has(node) || isNeutralBone(rig.nodes.names[node])) continue;
    const nearest = aboveBones[node] ? hips : maxBy([...mapped], (bone) => -distance(bone, node));
    if (distance(nearest, node) < IN_BODY * distance(hips, leftFoot)) carriers[node] = nearest;
  }
  for (const node of order) {
    if (aboveBones[node] || meshes[node] >= 0 || parents[node] < 0) continue;
    const place = originAt(worlds, node);
    for (const { from, to, a, b } of segments) {
      const near = vec3.distance(a, b) * ON_BONE;
      if (owners[node] === from || owners[node] === to || !(distanceToSegment(place, a, b) < near)) continue;
      const [atStart, atEnd] = [a, b].map((end) => vec3.distance(place, end) < 2 * near);
      // A helper at a joint, such as a shoulder pad's, was hung on the bone above on purpose.
      if (owners[node] < 0 || !(atStart || atEnd)) carriers[node] = atEnd ? to : from;
    }
  }
  for (const [bone, node] of entriesOf(bones)) {
    const above = bones[parentBoneIn(bones, bone) ?? bone] as number;
    if (owners[node] !== above) carriers[node] = above === node ? -1 : above;
  }
  return carriers;
}

/** Arrays are by node. A turn is a rotation in world space, away from the pose that the Poser was made with. */
export class Poser {
  readonly turns: quat[];
  readonly places: vec3[];
  /** The hips and all that moves with them, carriers first. */
  readonly moved: number[];
  private readonly starts: vec3[];
  /** Of each node's parent: its rotation, less any mirroring, and the inverse of its 3×3 matrix. */
  private readonly parentSpaces: { rotation: quat; inverse: mat3 }[] = [];

  constructor(
    private readonly rig: Rig,
    private readonly base: Pose,
    private readonly carriers: Int32Array,
    hips: number,
  ) {
    this.starts = Array.from(carriers, (_, node) => originAt(base.worlds, node));
    this.places = [...this.starts];
    this.turns = this.starts.map(() => NO_TURN);
    const carried = groupBy(carriers.keys(), (node) => carriers[node]);
    this.moved = [hips];
    for (const node of this.moved) {
      for (const next of carried.get(node) ?? []) if (next !== hips) this.moved.push(next);
      const parent = worldAt(base.worlds, rig.nodes.parents[node]);
      const sign = determinantAt(parent, 0) < 0 ? -1 : 1;
      const rotation = rotationOf(parent.map((entry) => entry * sign));
      this.parentSpaces[node] = { rotation, inverse: mat3.fromMat4([], inverseOrIdentity(parent)) };
    }
  }

  /** Sets `turns` and `places`. A node without a turn of its own takes its carrier's. Bones keep their lengths. */
  pose(turns: ReadonlyMap<number, quat>, hipsPlace: vec3): void {
    const { carriers, starts, places, moved } = this;
    this.turns[moved[0]] = turns.get(moved[0]) ?? NO_TURN;
    places[moved[0]] = hipsPlace;
    for (let i = 1; i < moved.length; i++) {
      const node = moved[i];
      const carrier = carriers[node];
      this.turns[node] = turns.get(node) ?? this.turns[carrier];
      places[node] = plus(places[carrier], turned(this.turns[carrier], minus(starts[node], starts[carrier])));
    }
  }

  /** Of a node in `moved`, relative to its parent. */
  localRotation(node: number): quat {
    const { rotation } = this.parentSpaces[node];
    const turn = chained(undone(this.turns[this.rig.nodes.parents[node]] ?? NO_TURN), this.turns[node]);
    const at = node * TRANSFORM_SIZE + ROTATION;
    return chained(chained(undone(rotation), chained(turn, rotation)), this.base.locals.subarray(at, at + 4));
  }

  localTranslation(node: number): vec3 {
    const parent = this.rig.nodes.parents[node];
    if (parent < 0) return this.places[node];
    const offset = turned(undone(this.turns[parent]), minus(this.places[node], this.places[parent]));
    return vec3.transformMat3(offset, offset, this.parentSpaces[node].inverse);
  }

  /** Writes the moved nodes into a Pose's `locals`. */
  write(locals: Float64Array): void {
    for (const node of this.moved) {
      locals.set(this.localTranslation(node), node * TRANSFORM_SIZE + TRANSLATION);
      locals.set(this.localRotation(node), node * TRANSFORM_SIZE + ROTATION);
    }
  }
}
