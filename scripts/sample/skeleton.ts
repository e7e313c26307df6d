// The figure's joints at rest, in an A pose, in world space.
import { quat } from 'gl-matrix';
import { along, cross, minus, mirrored, type Point, turn, turned, unit, X, Y, Z } from './space.js';

/** The left arm's frame: along the arm, and out of the back of the hand. The thumb points along +Z. */
export const ARM: Point = turned(X, turn(Z, -42));
export const ARM_TOP: Point = cross(Z, ARM);

export const SHOULDER: Point = [0.175, 1.115, -0.01];
export const ELBOW: Point = along(along(SHOULDER, ARM, 0.215), Z, -0.012);
export const WRIST: Point = along(SHOULDER, ARM, 0.41);
/** A point given from the left wrist: along the hand, out of its back, and towards the thumb. */
export const onHand = (out: number, top: number, front: number): Point =>
  along(along(along(WRIST, ARM, out), ARM_TOP, top), Z, front);

export const HIPS: Point = [0, 0.76, 0];
export const HIP: Point = [0.095, 0.7, 0];
export const KNEE: Point = [0.105, 0.405, 0.018];
export const ANKLE: Point = [0.115, 0.11, -0.005];
export const BALL: Point = [0.12, 0.03, 0.105];

export interface Joint {
  readonly name: string;
  readonly parent: string | null;
  readonly head: Point;
  /** Takes +Y along the bone, as Blender has it. */
  readonly orientation: quat;
}

type Row = readonly [name: string, parent: string | null, head: Point, tail: Point];

const LEFT: readonly Row[] = [
  ['Shoulder.L', 'Chest', [0.04, 1.13, -0.01], SHOULDER],
  ['UpperArm.L', 'Shoulder.L', SHOULDER, ELBOW],
  ['LowerArm.L', 'UpperArm.L', ELBOW, WRIST],
  ['Hand.L', 'LowerArm.L', WRIST, onHand(0.09, 0, 0)],
  ['Fingers1.L', 'Hand.L', onHand(0.09, 0, 0), onHand(0.135, -0.008, 0)],
  ['Fingers2.L', 'Fingers1.L', onHand(0.135, -0.008, 0), onHand(0.18, -0.02, 0)],
  ['Thumb.L', 'Hand.L', onHand(0.045, -0.008, 0.04), onHand(0.085, -0.025, 0.095)],
  ['UpperLeg.L', 'Hips', HIP, KNEE],
  ['LowerLeg.L', 'UpperLeg.L', KNEE, ANKLE],
  ['Foot.L', 'LowerLeg.L', ANKLE, BALL],
  ['Toes.L', 'Foot.L', BALL, along(BALL, Z, 0.08)],
];

export const toRight = (name: string): string => name.replace(/\.L$/, '.R');

const ROWS: readonly Row[] = [
  ['Hips', null, HIPS, [0, 0.86, 0]],
  ['Spine', 'Hips', [0, 0.86, 0], [0, 0.99, 0]],
  ['Chest', 'Spine', [0, 0.99, 0], [0, 1.2, -0.01]],
  ['Neck', 'Chest', [0, 1.2, -0.01], [0, 1.28, 0]],
  ['Head', 'Neck', [0, 1.28, 0], [0, 1.6, 0]],
  ...LEFT,
  ...LEFT.map(
    ([name, parent, head, tail]): Row => [toRight(name), toRight(parent ?? ''), mirrored(head), mirrored(tail)],
  ),
  ['Cape1', 'Chest', [0, 1.13, -0.135], [0, 0.94, -0.185]],
  ['Cape2', 'Cape1', [0, 0.94, -0.185], [0, 0.75, -0.225]],
  ['Cape3', 'Cape2', [0, 0.75, -0.225], [0, 0.56, -0.26]],
];

/** Parents first. A joint's place here is its node number. */
export const JOINTS: readonly Joint[] = ROWS.map(([name, parent, head, tail]) => ({
  name,
  parent,
  head,
  orientation: quat.rotationTo([0, 0, 0, 1], Y, unit(minus(tail, head))),
}));

export const nodeOf = (name: string | null): number => JOINTS.findIndex((joint) => joint.name === name);

/** Stands in for the parent of the root. */
const WORLD: Joint = { name: '', parent: null, head: [0, 0, 0], orientation: [0, 0, 0, 1] };
export const parentOf = (joint: Joint): Joint => JOINTS[nodeOf(joint.parent)] ?? WORLD;
