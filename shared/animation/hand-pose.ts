// Manual posing. It is applied on top of whatever frame is showing, so that a pulled limb stays pulled during playback.
import { quat } from 'gl-matrix';
import type { Expression } from '../asset/vrm/expressions.js';
import { NO_TRANSFORM, ROTATION, SCALE, TRANSFORM_SIZE, TRANSLATION, type Trs } from '../math/transform.js';
import type { Rig } from '../rig/rig.js';
import { addExpressions } from './expressions.js';
import type { Pose } from './pose.js';

/** Added to a node's translation, applied in its own axes after its rotation, and multiplied into its scale. */
export type NodeOffset = Trs;

export interface HandPose {
  readonly nodes: ReadonlyMap<number, NodeOffset>;
  /** Morph weights that replace the clip's, by their index in `Pose.morphs`. */
  readonly morphs: ReadonlyMap<number, number>;
  /** The values of a VRM's expressions, by name. They add to the clip's morph weights. */
  readonly expressions: ReadonlyMap<string, number>;
}

export const NO_OFFSET: NodeOffset = NO_TRANSFORM;
export const NO_HAND_POSE: HandPose = { nodes: new Map(), morphs: new Map(), expressions: new Map() };

export const holdsMorphs = (hand: HandPose): boolean => hand.morphs.size + hand.expressions.size > 0;
export const isPosed = (hand: HandPose): boolean => hand.nodes.size > 0 || holdsMorphs(hand);

export function applyHandPose(rig: Rig, hand: HandPose, pose: Pose): void {
  for (const [node, offset] of hand.nodes) {
    const local = pose.locals.subarray(node * TRANSFORM_SIZE);
    for (let axis = 0; axis < 3; axis++) {
      local[TRANSLATION + axis] += offset.translation[axis];
      local[SCALE + axis] *= offset.scale[axis];
    }
    const rotation = local.subarray(ROTATION, ROTATION + 4);
    quat.multiply(rotation, rotation, [...offset.rotation]);
  }
  addExpressions(rig, hand.expressions, pose.morphs);
  for (const [morph, weight] of hand.morphs) pose.morphs[morph] = weight;
}

/** With a null offset, the node goes back to the clip. */
export function withOffset(hand: HandPose, node: number, offset: Partial<NodeOffset> | null): HandPose {
  const nodes = new Map(hand.nodes);
  if (offset) nodes.set(node, { ...(hand.nodes.get(node) ?? NO_OFFSET), ...offset });
  else nodes.delete(node);
  return { ...hand, nodes };
}

export function withMorph(hand: HandPose, morph: number, weight: number): HandPose {
  return { ...hand, morphs: new Map(hand.morphs).set(morph, weight) };
}

/** Lets go of the morphs that the expression moves, which would otherwise not follow it. */
export function withExpression(rig: Rig, hand: HandPose, { name, binds }: Expression, value: number): HandPose {
  const morphs = new Map(hand.morphs);
  for (const { node, morph } of binds) morphs.delete(rig.nodes.morphStarts[node] + morph);
  return { ...hand, morphs, expressions: new Map(hand.expressions).set(name, value) };
}

/** The offset that takes one property of a node from its value in `base`, a pose without offsets, to `value`. */
export function offsetTo(
  base: Pose,
  node: number,
  property: keyof NodeOffset,
  value: readonly number[],
): Partial<NodeOffset> {
  const local = base.locals.subarray(node * TRANSFORM_SIZE);
  if (property === 'translation') return { translation: value.map((to, axis) => to - local[TRANSLATION + axis]) };
  if (property === 'scale')
    return { scale: value.map((to, axis) => (local[SCALE + axis] === 0 ? 1 : to / local[SCALE + axis])) };
  const undone = quat.conjugate([0, 0, 0, 1], quat.normalize([0, 0, 0, 1], local.subarray(ROTATION, ROTATION + 4)));
  return { rotation: [...quat.multiply(undone, undone, [...value])] };
}
