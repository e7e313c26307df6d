// The first part of the range of motion, which takes each joint of any skeleton in turn to its extremes. A rule that
// judges one joint at a time needs no more.

import { mat3, type mat4, quat, vec3 } from 'gl-matrix';
import { createPose, restValueOf, samplePose, updateWorlds } from '../animation/pose.js';
import { getOrInsert } from '../groups.js';
import { inverseOrIdentity, product, transformed, worldAt } from '../math/space.js';
import { ROTATION, rotationOf, TRANSFORM_SIZE } from '../math/transform.js';
import { type Clip, createClip, straightTrack, type Track } from '../rig/clip.js';
import { frameAt, timeOfFrame } from '../rig/frames.js';
import { withAllParts } from '../rig/levels.js';
import { constrainedNodesOf, nodeName, type Rig } from '../rig/rig.js';
import { counted } from '../text.js';
import { type Bone, findBones, isDirection } from './bones.js';
import { findDetachedFeet } from './detached-feet.js';
import type { Role } from './joint-names.js';
import { findBody, type Swing, swingsOf } from './joint-ranges.js';

/** One movement of the clip, to an extreme and back. Nothing else moves meanwhile. */
export interface MotionStep {
  /** Such as "Elbows: bend". It may hold a joint's name. */
  readonly label: string;
  readonly nodes: readonly number[];
  /** A body can take this pose. False for a joint of unknown purpose, such as an ear, and for a twist joint alone. */
  readonly reachable: boolean;
  /** Seconds. The swing is at its extreme at `peak`. */
  readonly start: number;
  readonly peak: number;
  readonly end: number;
}

const FRAME_RATE = 30;
const STEP_FRAMES = 24;
const KEY_SPACING = 3;
/** Unknown joints move one by one, unless they are in a chain longer than this. */
const MAX_SHORT_CHAIN = 4;
/** Further groups of unknown joints share steps, which holds the clip to about two minutes. */
const MAX_UNKNOWN_GROUPS = 16;

/** In playing order: the group's name, and how many of its joints in a row may each take the whole angle. */
const GROUPS: readonly (readonly [Role, string, number])[] = [
  ['spine', 'Spine', 1],
  ['neck', 'Neck', 1],
  ['head', 'Head', 1],
  ['clavicle', 'Clavicles', 1],
  ['shoulder', 'Shoulders', 1],
  ['elbow', 'Elbows', 1],
  ['wrist', 'Wrists', 1],
  ['palm', 'Palms', 1],
  ['finger', 'Fingers', 3],
  ['thumb', 'Thumbs', 2],
  ['hip', 'Hips', 1],
  ['knee', 'Knees', 1],
  ['ankle', 'Ankles', 1],
  ['toe', 'Toes', 1],
  ['twist', 'Twist joints', 2],
];

interface Group {
  readonly name: string;
  /** Parents first. */
  readonly bones: readonly Bone[];
  readonly wholeAngles: number;
}

interface Motion {
  readonly clip: Clip | null;
  readonly steps: readonly MotionStep[];
}

const motions = new WeakMap<Rig, Motion>();

/** Null when the rig has nothing to bend. One Rig always gives the same Clip object. */
export const jointMotionClip = (rig: Rig): Clip | null => motionOf(rig).clip;

/** The clip's steps in order, end to end. */
export const jointMotionSteps = (rig: Rig): readonly MotionStep[] => motionOf(rig).steps;

/** False from the extreme of a step back to rest, where it goes through the same poses again. */
export const isOnWayOut = (seconds: number): boolean =>
  (frameAt(seconds, FRAME_RATE) - 1) % STEP_FRAMES < STEP_FRAMES / 2;

/** Over all parts, so that the window plays the clip that the checks did. */
const motionOf = (rig: Rig): Motion => getOrInsert(motions, withAllParts(rig), () => planMotion(withAllParts(rig)));

function planMotion(rig: Rig): Motion {
  const { worlds } = createPose(rig);
  const bones = findBones(rig, worlds);
  const body = findBody(bones);
  // A constraint overrides any key.
  const constrained = constrainedNodesOf(rig);
  const free = bones.filter(({ node }) => !constrained.has(node));
  const groups: Group[] = [
    ...GROUPS.map(([role, name, wholeAngles]) => ({ name, wholeAngles, bones: free.filter((b) => b.role === role) })),
    ...groupUnknown(rig, free),
  ];
  const steps: MotionStep[] = [];
  const tracks: Track[] = [];
  for (const group of groups.filter((candidate) => candidate.bones.length > 0)) {
    const all = group.bones.map((bone) => swingsOf(bone, body));
    // An arm that already hangs has no room to be lowered.
    const worthwhile = all[0].map((_, at) => all.some((swings) => Math.abs(swings[at].degrees) >= 5));
    const kept = all.map((swings) => swings.filter((_, at) => worthwhile[at]));
    const times = keyTimes(steps.length, kept[0].length);
    const chains = chainLengths(group.bones);
    for (const [at, { node }] of group.bones.entries()) {
      tracks.push(swingTrack(rig, worlds, node, kept[at], Math.min(1, group.wholeAngles / chains[at]), times));
    }
    const nodes = group.bones.map((bone) => bone.node);
    const reachable = !['unknown', 'twist'].includes(group.bones[0].role);
    for (const { label } of kept[0]) {
      const [start, peak, end] = [0, 0.5, 1].map((s) => timeOfFrame((steps.length + s) * STEP_FRAMES, FRAME_RATE));
      steps.push({ label: `${group.name}: ${label}`, nodes, reachable, start, peak, end });
    }
  }
  if (tracks.length === 0) return { steps, clip: null };
  const clip = createClip('Range of motion', 'generated', tracks, FRAME_RATE);
  return { steps, clip: { ...clip, tracks: keyDetachedFeet(rig, bones, clip, keyTimes(0, steps.length)) } };
}

function keyTimes(firstStep: number, steps: number): Float32Array {
  return Float32Array.from({ length: (steps * STEP_FRAMES) / KEY_SPACING + 1 }, (_, key) =>
    timeOfFrame(firstStep * STEP_FRAMES + key * KEY_SPACING, FRAME_RATE),
  );
}

/** A long chain is one group, a left and right pair is one, and any other joint is its own. */
function groupUnknown(rig: Rig, bones: readonly Bone[]): Group[] {
  const chains = new Map<Bone, Bone[]>();
  for (const bone of bones.filter(({ role }) => role === 'unknown')) {
    const chain = (bone.parent?.children.length === 1 && chains.get(bone.parent)) || [];
    chain.push(bone);
    chains.set(bone, chain);
  }
  const turns = new Map<string | number, number>();
  const members: Bone[][] = [];
  for (const [bone, chain] of chains) {
    const { name, node } = chain.length > MAX_SHORT_CHAIN ? chain[0] : bone;
    const key = name.side === 0 ? node : name.stem;
    const turn = getOrInsert(turns, key, () => turns.size % MAX_UNKNOWN_GROUPS);
    members[turn] ??= [];
    members[turn].push(bone);
  }
  return members.map((group) => {
    const others = group.length === 2 ? nodeName(rig, group[1].node) : counted(group.length - 1, 'more joint');
    const name = nodeName(rig, group[0].node) + (group.length > 1 ? ` and ${others}` : '');
    return { name, bones: group, wholeAngles: 2 };
  });
}

/** For each bone, how many of these bones lie on the longest line of descent through it. Their rotations add up. */
function chainLengths(bones: readonly Bone[]): number[] {
  const open: number[] = [];
  const parents: number[] = [];
  const lengths = bones.map((bone, at) => {
    while (open.length > 0 && bones[open[open.length - 1]].last <= bone.first) open.pop();
    parents.push(open.at(-1) ?? -1);
    return open.push(at);
  });
  for (let at = bones.length - 1; at >= 0; at--) {
    if (parents[at] >= 0) lengths[parents[at]] = Math.max(lengths[parents[at]], lengths[at]);
  }
  return lengths;
}

function swingTrack(
  rig: Rig,
  worlds: Float64Array,
  node: number,
  swings: readonly Swing[],
  fraction: number,
  times: Float32Array,
): Track {
  const stored = restValueOf(rig, { node, property: 'rotation' });
  const rest = quat.length(stored) > 0 ? quat.normalize(stored, stored) : quat.create();
  // An axis of rotation goes to the parent's space by the transpose, and turns round under a mirror.
  const toParent = mat3.fromMat4(new Array(9), worldAt(worlds, rig.nodes.parents[node]));
  const handedness = mat3.determinant(toParent) < 0 ? -1 : 1;
  mat3.transpose(toParent, toParent);
  const axes = swings.map(({ axis }): vec3 => {
    const local = vec3.transformMat3([0, 0, 0], axis, toParent);
    return isDirection(vec3.normalize(local, local)) ? local : [1, 0, 0];
  });

  const values = new Float32Array(times.length * 4);
  const turn: quat = [0, 0, 0, 1];
  for (let key = 0; key < times.length; key++) {
    const progress = (key * KEY_SPACING) / STEP_FRAMES;
    const step = Math.min(Math.floor(progress), swings.length - 1);
    const degrees = swings[step].degrees * fraction * Math.sin(Math.PI * (progress - step)) ** 2;
    quat.setAxisAngle(turn, axes[step], (handedness * degrees * Math.PI) / 180);
    values.set(quat.multiply(turn, turn, rest), key * 4);
  }
  return straightTrack(node, 'rotation', times, values);
}

/** The clip's tracks, with detached feet keyed at `times` to go along with their shins instead of staying behind. */
function keyDetachedFeet(rig: Rig, bones: readonly Bone[], clip: Clip, times: Float32Array): readonly Track[] {
  const pose = createPose(rig);
  const worldOf = (node: number): mat4 => worldAt(pose.worlds, node);
  const inverseOf = (node: number): mat4 => inverseOrIdentity(worldOf(node));
  const feet = [...findDetachedFeet(bones)].map(([{ node }, shin]) => ({
    node,
    shin: shin.node,
    fromRest: inverseOf(shin.node),
    translations: new Float32Array(times.length * 3),
    rotations: new Float32Array(times.length * 4),
  }));
  if (feet.length === 0) return clip.tracks;

  for (const [key, seconds] of times.entries()) {
    samplePose(rig, clip, seconds, pose);
    updateWorlds(rig, pose);
    for (const { node, shin, fromRest, translations, rotations } of feet) {
      const parent = rig.nodes.parents[node];
      // How the shin has moved from rest, as the foot's parent sees it.
      const moved = [inverseOf(parent), worldOf(shin), fromRest, worldOf(parent)].reduce(product);
      const local = pose.locals.subarray(node * TRANSFORM_SIZE);
      translations.set(transformed(moved, local), key * 3);
      rotations.set(quat.multiply([0, 0, 0, 1], rotationOf(moved), local.subarray(ROTATION)), key * 4);
    }
  }
  return [
    ...clip.tracks.filter((track) => !feet.some((foot) => foot.node === track.node)),
    ...feet.flatMap(({ node, translations, rotations }) => [
      straightTrack(node, 'translation', times, translations),
      straightTrack(node, 'rotation', times, rotations),
    ]),
  ];
}
