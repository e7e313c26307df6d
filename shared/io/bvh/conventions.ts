// What a BVH does not state, and tools disagree on: its unit, its up axis, its rest pose, and what a position means.
import { quat, vec3 } from 'gl-matrix';
import { maxBy, maxOf, median, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { degreesBetween } from '../../math/euler.js';
import type { Bvh, BvhJoint } from './parse.js';
import { type BvhTransform, positionsOf, transformAt, zeroTransform } from './pose.js';

export interface Conventions {
  readonly unit: (typeof UNITS)[number];
  readonly isZUp: boolean;
  /** By joint: whether its position channels add to its offset. */
  readonly added: readonly boolean[];
  readonly rest: readonly BvhTransform[];
}

/** The two usual ones come first. */
const UNITS = [
  { name: 'metres', metres: 1 },
  { name: 'centimetres', metres: 0.01 },
  { name: 'millimetres', metres: 0.001 },
  { name: 'inches', metres: 0.0254 },
  { name: "the CMU database's units", metres: 0.0254 / 0.45 },
  { name: 'decimetres', metres: 0.1 },
] as const;
/** An actor's height in metres, and the range in which a usual unit is believed. */
const [ACTOR, SHORTEST, TALLEST] = [1.7, 0.9, 4];
/** Enough frames to tell how a body mostly stands. */
const SAMPLES = 15;
/** A body whose lowest joint is within this fraction of its size from zero is on the floor. */
const ON_FLOOR = 0.05;
/** An upright body is at least this many times as tall as it is deep. */
const UPRIGHT = 2;
/** No joint of a body is held this far from its rest, in degrees, for most of a clip. */
const FOLDED_DEGREES = 150;
const [Y, Z] = [1, 2];

const lowest = (points: readonly Point[], axis: number): number => -maxOf(points, (p) => -p[axis], -Infinity);
const extent = (points: readonly Point[], axis: number): number =>
  maxOf(points, (p) => p[axis], -Infinity) - lowest(points, axis);
const slides = ({ channels }: BvhJoint): boolean => channels.some(({ kind }) => kind === 'position');

export function conventionsOf(bvh: Bvh): Conventions {
  const { joints } = bvh;
  const count = Math.min(SAMPLES, bvh.frames);
  const frames = Array.from({ length: count }, (_, i) => Math.floor((i * bvh.frames) / count));
  const hips = hipsOf(bvh);
  const zero = joints.map((_, joint) => zeroTransform(bvh, joint));
  const posesWith = (added: readonly boolean[]): BvhTransform[][] =>
    count > 0 ? frames.map((frame) => joints.map((_, at) => transformAt(bvh, at, frame, added[at]))) : [zero];
  // An empty root stays behind at the origin, and is no part of the body.
  const bodyIn = (pose: readonly BvhTransform[]): Point[] => positionsOf(bvh, pose).slice(hips);

  const bonesAdd = count > 0 && bonesAreRelative(bvh, hips);
  const readings = [false, true].map((hipsAdd) => {
    const added = joints.map((_, joint) => (joint > hips ? bonesAdd : hipsAdd));
    const poses = posesWith(added);
    return { added, poses, bodies: poses.map(bodyIn) };
  });
  const typical = (measure: typeof extent, axis: number, { bodies } = readings[0]): number =>
    median(bodies.map((body) => measure(body, axis)));

  // Some tools leave the joints' own axes out of the offsets, so that without rotations the limbs lie in one line.
  const isFolded = joints.some(
    (_, joint) =>
      joint > hips &&
      joints[joint + 1]?.parent === joint &&
      median(readings[0].poses.map((pose) => degreesBetween(pose[joint].rotation, [0, 0, 0, 1]))) > FOLDED_DEGREES,
  );
  const rest = isFolded ? zero.map((own, joint) => ({ ...own, rotation: readings[0].poses[0][joint].rotation })) : zero;
  const [restY, restZ] = [Y, Z].map((axis) => extent(bodyIn(rest), axis));
  const size = Math.max(restY, restZ) || extent(bodyIn(rest), 0);

  // A creature is long along Z too, and so is an actor who lies down, so it takes two signs of three.
  const isOnFloor = (axis: number): boolean => Math.abs(typical(lowest, axis)) < size * ON_FLOOR;
  const signs = [isOnFloor(Z), !isOnFloor(Y), restZ > restY * UPRIGHT];
  const isZUp = typical(extent, Z) > typical(extent, Y) && signs.filter(Boolean).length >= 2;
  const [up, across] = isZUp ? [Z, Y] : [Y, Z];
  const [replaced, added] = readings.map((reading) => typical(lowest, up, reading));
  const hipsAdd = replaced < -size * ON_FLOOR && Math.abs(added) < size * ON_FLOOR;

  // The offsets may be in other axes than the motion, and mostly leave the hips at the origin. At rest the body stands.
  const liesAtRest = (isZUp ? restY > restZ * UPRIGHT : signs[2]) && typical(extent, up) > typical(extent, across);
  if (liesAtRest) quat.rotateX(rest[hips].rotation, rest[hips].rotation, ((isZUp ? 1 : -1) * Math.PI) / 2);
  if (slides(joints[hips]) && !isFolded) rest[hips].translation[up] -= lowest(bodyIn(rest), up);
  else if (slides(joints[hips]))
    vec3.copy(rest[hips].translation, readings[Number(hipsAdd)].poses[0][hips].translation);

  const usual = UNITS.slice(0, 2).find(({ metres }) => size * metres >= SHORTEST && size * metres <= TALLEST);
  const unit = usual ?? maxBy(UNITS, ({ metres }) => -Math.abs(Math.log((size * metres) / ACTOR)));
  return { unit, isZUp, added: readings[Number(hipsAdd)].added, rest };
}

/** The last joint that slides on the way down to where the tree first branches, or else the root. */
function hipsOf({ joints }: Bvh): number {
  const firstLeaf = joints.findIndex((_, joint) => joints[joint + 1]?.parent !== joint);
  const branches = joints.slice(firstLeaf + 1).filter(({ parent }) => parent >= 0);
  const fork = branches.reduce((first, { parent }) => Math.min(first, parent), firstLeaf);
  return fork === firstLeaf ? 0 : Math.max(0, joints.slice(0, fork + 1).findLastIndex(slides));
}

/** Most tools repeat a bone's offset in its position channels. A few write zeros there. */
function bonesAreRelative(bvh: Bvh, hips: number): boolean {
  const sliding = [...bvh.joints.keys()].filter((joint) => joint > hips && slides(bvh.joints[joint]));
  const strayOf = (added: boolean): number =>
    sumBy(sliding, (joint) => vec3.distance(transformAt(bvh, joint, 0, added).translation, bvh.joints[joint].offset));
  return strayOf(true) < strayOf(false);
}
