// A humanoid as retargeting sees it. Body space is the same for all of them: left is +X, up +Y and forward +Z, in
// the humanoid's own metres, from the floor under its hips in the T-pose.

import { type quat, vec3 } from 'gl-matrix';
import { across, minus, plus, turned, undone } from '../../math/turns.js';
import type { Rig } from '../../rig/rig.js';
import { isDirection, weightedCentres } from '../bones.js';
import { type HumanBone, type HumanBones, SIDES } from '../human-bones.js';
import { LIMB_SEGMENTS } from '../poser.js';
import { type TPose, tPoseOf } from '../t-pose.js';

/** In body space, in the T-pose. */
export interface Leg {
  readonly hip: vec3;
  readonly knee: vec3;
  readonly ankle: vec3;
  /** Where the foot rolls over when its heel lifts. */
  readonly ball: vec3;
  /** The front of the sole. */
  readonly tip: vec3;
}

export interface Figure {
  readonly rig: Rig;
  readonly bones: HumanBones;
  readonly tPose: TPose;
  /** By node: its place in body space, in the T-pose. */
  readonly places: readonly vec3[];
  /** Midway between the hip joints. The hips' own joint is wherever the rigger liked it. */
  readonly pelvis: vec3;
  /** Left, then right. */
  readonly legs: readonly Leg[];
  /** Body space, as it lies in the world in the T-pose. */
  readonly space: Space;
  /** By weighted joint: the middle of its skin in the T-pose, in world space. */
  readonly centres: ReadonlyMap<number, vec3>;
}

/** Where body space lies in a world. */
export interface Space {
  readonly frame: quat;
  readonly origin: vec3;
}

/** How far the ball of a foot is in front of its ankle, in leg lengths, where no toe joint says. */
const USUAL_FOOT = 0.14;
/** How far the tip is in front of the ball, at the least. */
const USUAL_TOES = 0.07;

export const intoSpace = ({ frame, origin }: Space, point: vec3): vec3 => turned(undone(frame), minus(point, origin));

/** Null where a limb has no length, and so no direction. */
export function figureOf(rig: Rig, bones: HumanBones): Figure | null {
  const tPose = tPoseOf(rig, bones);
  const { positions, frame, up, floor, legLength } = tPose;
  const [left, right] = SIDES.map((side) => positions[bones[`${side}UpperLeg`] as number]);
  const middle = vec3.lerp([0, 0, 0], left, right, 0.5);
  const space = { frame, origin: plus(across(middle, up), up, floor) };
  const places = positions.map((position) => intoSpace(space, position));
  const at = (bone: HumanBone): vec3 => places[bones[bone] as number];
  if (!LIMB_SEGMENTS.every(([bone, end]) => isDirection(minus(at(end), at(bone))))) return null;
  const centres = weightedCentres(rig, tPose.pose.worlds);
  const legs = SIDES.map((side): Leg => {
    const ankle = at(`${side}Foot`);
    const ball: vec3 = at(`${side}Toes`) ?? [ankle[0], 0, ankle[2] + USUAL_FOOT * legLength];
    // The toes' skin reaches about twice as far as its centre. A foot without toes rolls over its ball.
    const toes = bones[`${side}Toes`];
    const reach = toes === undefined ? 0 : 2 * (intoSpace(space, centres.get(toes) ?? positions[toes])[2] - ball[2]);
    const tip: vec3 = [ball[0], 0, ball[2] + (toes === undefined ? 0 : Math.max(reach, USUAL_TOES * legLength))];
    return { hip: at(`${side}UpperLeg`), knee: at(`${side}LowerLeg`), ankle, ball, tip };
  });
  return { rig, bones, tPose, places, pelvis: intoSpace(space, middle), legs, space, centres };
}
