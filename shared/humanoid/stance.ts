// Which of a humanoid's poses shows its build best, and which way it stands in it.
import { type quat, vec3 } from 'gl-matrix';
import { storedBindPose } from '../animation/bind-pose.js';
import { createPose, type Pose, samplePose, updateWorlds } from '../animation/pose.js';
import { maxBy, sampleEvenly, sumBy } from '../groups.js';
import { meanPoint, originAt } from '../math/space.js';
import { UNIT_AXES } from '../math/transform.js';
import { about, across, angleAbout, chained, minus, plus, swing, turned, undone, unit } from '../math/turns.js';
import { frameTimes } from '../rig/frames.js';
import type { Rig } from '../rig/rig.js';
import { type HumanBone, type HumanBones, type PairedBone, SIDES } from './human-bones.js';
import { LIMB_SEGMENTS } from './poser.js';

const [X, Y, Z] = UNIT_AXES;
const DEGREE = Math.PI / 180;

/** Limbs that mirror each other this well, on average, were placed by a rigger and not by a clip. */
const SYMMETRIC = 3 * DEGREE;
/** A body within this angle of an axis stands along it: a posture leans no further. */
const UPRIGHT = 35 * DEGREE;
/** Hips within this angle of an axis face along it. */
const SQUARE = 5 * DEGREE;
/** A bind pose whose limbs differ in length from the rest's by more than this fraction is of another skeleton. */
const SAME_LENGTH = 0.1;
/** A pose must be this much nearer a T-pose than the rest, in radians, to replace it. */
const BETTER = 1 * DEGREE;
/** How many frames of a file's clips are searched where it has no neutral pose. */
const MAX_SAMPLES = 60;

export interface Stance {
  readonly pose: Pose;
  /** Turns +X, +Y and +Z to the body's left, up and forward in that pose. */
  readonly frame: quat;
  /** The same for the character as it rests and plays. It differs where the bind pose lies in another space. */
  readonly restFrame: quat;
  /** Standing and symmetric, as characters are modelled. */
  readonly neutral: boolean;
  /** Where it is not neutral: more poses, from the file's clips. */
  readonly samples: readonly Pose[];
}

/** A required bone's position. */
export const placeOf = ({ worlds }: Pose, bones: HumanBones, bone: HumanBone): vec3 =>
  originAt(worlds, bones[bone] as number);

export function stanceOf(rig: Rig, bones: HumanBones): Stance {
  const rest = createPose(rig);
  const measure = (pose: Pose): Measured => measured(pose, bones);
  const best = (poses: Measured[]): Measured => maxBy(poses, (each) => (each.pose === rest ? BETTER : 0) - each.posed);
  const atRest = measure(rest);
  const binds = rig.skins.length > 0 ? [storedBindPose(rig)].filter((bind) => hasSameLimbs(bind, rest, bones)) : [];
  const stored = [atRest, ...binds.map(measure)];
  const neutrals = stored.filter((each) => each.neutral);
  const samples = neutrals.length > 0 ? [] : samplesOf(rig);
  const chosen = best(neutrals.length > 0 ? neutrals : [...stored, ...samples.map(measure)]);
  // A frame of a clip may lie on the floor of a world that is upright all the same.
  const isFrame = neutrals.length === 0 && samples.length > 0;
  const up = isFrame || (chosen !== atRest && !atRest.neutral) ? Y : nearestAxis(atRest.up, UPRIGHT);
  const facing = isFrame ? measure(samples[0]) : atRest;
  const restFrame = frameOf(facing.left, up, atRest.neutral ? SQUARE : Math.PI);
  const ownUp = isFrame && vec3.angle(chosen.up, Y) < 2 * UPRIGHT ? Y : nearestAxis(chosen.up, UPRIGHT);
  const frame = frameOf(chosen.left, ownUp, chosen.neutral ? SQUARE : 0);
  return { pose: chosen.pose, frame, restFrame, neutral: chosen.neutral, samples };
}

interface Measured {
  readonly pose: Pose;
  readonly left: vec3;
  readonly up: vec3;
  /** How far it is from a T-pose, in radians. */
  readonly posed: number;
  readonly neutral: boolean;
}

function measured(pose: Pose, bones: HumanBones): Measured {
  const at = (bone: HumanBone): vec3 => placeOf(pose, bones, bone);
  const middle = (bone: PairedBone): vec3 => meanPoint(SIDES.map((side) => [...at(`${side}${bone}`)] as [0, 0, 0]));
  const left = unit(minus(at('leftUpperLeg'), at('rightUpperLeg')));
  const [trunk, legs] = [minus(at('head'), middle('UpperLeg')), minus(middle('UpperLeg'), middle('Foot'))];
  const limbs = LIMB_SEGMENTS.map(([from, to]) => unit(minus(at(to), at(from))));
  const mirrored = (limb: vec3): vec3 => plus(limb, left, -2 * vec3.dot(limb, left));
  const asymmetry = sumBy([0, 1, 2, 3], (i) => vec3.angle(mirrored(limbs[i]), limbs[i + 4])) / 4;
  const bends = sumBy([0, 2, 4, 6], (i) => vec3.angle(limbs[i], limbs[i + 1])) / 4;
  const stoop = vec3.angle(trunk, legs);
  const armDrop = vec3.angle(limbs[0], left);
  return {
    pose,
    left,
    up: unit(plus(trunk, legs)),
    // Lowered arms are the easiest to undo, so they count least.
    posed: 2 * asymmetry + bends + stoop + armDrop / 4,
    neutral: asymmetry < SYMMETRIC && stoop < UPRIGHT,
  };
}

function hasSameLimbs(a: Pose, b: Pose, bones: HumanBones): boolean {
  const lengthIn = (pose: Pose, from: HumanBone, to: HumanBone): number =>
    vec3.distance(placeOf(pose, bones, from), placeOf(pose, bones, to));
  return LIMB_SEGMENTS.every((ends) => Math.abs(lengthIn(a, ...ends) / lengthIn(b, ...ends) - 1) < SAME_LENGTH);
}

/** The first is the first frame of the first clip. */
function samplesOf(rig: Rig): Pose[] {
  const frames = rig.clips
    .filter(({ origin }) => origin === 'file')
    .flatMap((clip) => sampleEvenly(frameTimes(clip), MAX_SAMPLES).map((seconds) => ({ clip, seconds })));
  return sampleEvenly(frames, MAX_SAMPLES).map(({ clip, seconds }) => {
    const pose = createPose(rig);
    samplePose(rig, clip, seconds, pose);
    updateWorlds(rig, pose);
    return pose;
  });
}

/** The nearest of the six directions of the axes if it is within the angle, or else the direction itself. */
function nearestAxis(direction: vec3, within: number): vec3 {
  const axes = UNIT_AXES.flatMap((axis): vec3[] => [axis, minus([0, 0, 0], axis)]);
  const nearest = maxBy(axes, (axis) => vec3.dot(axis, direction));
  return vec3.angle(nearest, direction) <= within ? nearest : direction;
}

function frameOf(left: vec3, up: vec3, square: number): quat {
  const tilt = vec3.dot(up, Y) < -0.999 ? about(Z, Math.PI) : swing(Y, up);
  const level = nearestAxis(unit(across(turned(undone(tilt), left), Y)), square);
  return chained(tilt, about(Y, angleAbout(Y, X, level)));
}
