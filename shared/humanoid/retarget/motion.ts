// Reads a clip of a humanoid in body space, as turns away from its T-pose.

import { mat3, quat, vec3 } from 'gl-matrix';
import { createPose, type Pose, samplePose, updateWorlds } from '../../animation/pose.js';
import { sampleEvenly, sumBy } from '../../groups.js';
import { originAt } from '../../math/space.js';
import { chained, minus, NO_TURN, plus, swing, turned, undone } from '../../math/turns.js';
import type { Clip } from '../../rig/clip.js';
import { frameTimes } from '../../rig/frames.js';
import { type HumanBone, onSide, SIDES } from '../human-bones.js';
import { type Figure, intoSpace, type Leg, type Space } from './figure.js';

const UP: vec3 = [0, 1, 0];
/** How many frames are looked at to find which way is up, and where the floor is. */
const SAMPLES = 100;
/** The fraction of frames in which a captured foot may be below the floor, by noise. */
const BELOW_FLOOR = 0.1;

/** Body space in a world whose up is +Y, for a figure that may rest lying down. */
export function uprightSpace({ space, tPose }: Figure): Space {
  if (tPose.up[1] > 0.999) return space;
  return { frame: chained(swing(tPose.up, UP), space.frame), origin: [0, 0, 0] };
}

export interface Foot {
  readonly ankle: vec3;
  readonly ball: vec3;
  /** How far the lower of those is above where it is when the figure stands. */
  readonly lift: number;
  readonly tipHeight: number;
  readonly turn: quat;
  readonly toesTurn: quat;
}

export function footOf(standing: Leg, ankle: vec3, turn: quat, toesTurn: quat): Foot {
  const ball = plus(ankle, turned(turn, minus(standing.ball, standing.ankle)));
  const tip = plus(ball, turned(toesTurn, minus(standing.tip, standing.ball)));
  const lift = Math.min(ankle[1] - standing.ankle[1], ball[1] - standing.ball[1]);
  return { ankle, ball, lift, tipHeight: tip[1], turn, toesTurn };
}

export class Motion {
  /** Where body space lies while this clip plays. */
  space: Space;
  private readonly pose: Pose;
  /** By node: undoes its rotation in the T-pose. */
  private readonly fromTPose: quat[];

  /** `tRotations` replaces the world rotations of some nodes in the figure's T-pose. */
  constructor(
    readonly figure: Figure,
    private readonly clip: Clip,
    tRotations: ReadonlyMap<number, quat>,
  ) {
    const { rig, tPose, places } = figure;
    this.pose = createPose(rig);
    this.fromTPose = places.map((_, node) =>
      chained(undone(tRotations.get(node) ?? rotationAt(tPose.pose.worlds, node)), tPose.frame),
    );
    this.space = figure.space;
    const times = sampleEvenly(frameTimes(clip), SAMPLES);
    // Some exporters leave the rest pose on its back, and stand the character up in each clip.
    const heightIn = (space: Space): number => {
      this.space = space;
      return sumBy(times, (time) => this.seek(time).placeOf('head')[1] - this.pelvis()[1]);
    };
    const upright = uprightSpace(figure);
    if (upright !== figure.space) this.space = heightIn(upright) > heightIn(figure.space) ? upright : figure.space;
    // A capture's skeleton does not say where its floor was. The feet do.
    if (rig.parts.length > 0 || (tPose.floor === 0 && rig.source.format !== 'bvh')) return;
    const lifts = times.map((time) => Math.min(this.seek(time).foot(0).lift, this.foot(1).lift));
    const floor = lifts.sort((a, b) => a - b)[Math.floor(lifts.length * BELOW_FLOOR)];
    this.space = { ...this.space, origin: plus(this.space.origin, turned(this.space.frame, UP), floor) };
  }

  seek(seconds: number): this {
    samplePose(this.figure.rig, this.clip, seconds, this.pose);
    updateWorlds(this.figure.rig, this.pose);
    return this;
  }

  turnOf(node: number): quat {
    return chained(undone(this.space.frame), chained(rotationAt(this.pose.worlds, node), this.fromTPose[node]));
  }

  placeOf(bone: HumanBone): vec3 {
    return intoSpace(this.space, originAt(this.pose.worlds, this.figure.bones[bone] as number));
  }

  /** The turn of a limb's bone, swung to where its end is: an IK foot or a stretched joint may have left the line. */
  limbTurnOf(bone: HumanBone, end: HumanBone): quat {
    const { bones, places } = this.figure;
    const turn = this.turnOf(bones[bone] as number);
    const line = turned(turn, minus(places[bones[end] as number], places[bones[bone] as number]));
    return chained(swing(line, minus(this.placeOf(end), this.placeOf(bone))), turn);
  }

  pelvis(): vec3 {
    return vec3.lerp([0, 0, 0], this.placeOf('leftUpperLeg'), this.placeOf('rightUpperLeg'), 0.5);
  }

  /** Side 0 is the left. */
  foot(side: number): Foot {
    const { bones, legs } = this.figure;
    const [foot, toes] = onSide(SIDES[side], ['Foot', 'Toes']);
    const [turn, toesTurn] = [bones[foot], bones[toes] ?? bones[foot]].map((node) => this.turnOf(node as number));
    return footOf(legs[side], this.placeOf(foot), turn, toesTurn);
  }
}

const axes = new Float64Array(9);

/** A node's world rotation, less any mirroring. It ignores shear, and is several times quicker than `rotationOf`. */
export function rotationAt(worlds: Float64Array, node: number): quat {
  for (let column = 0, at = node * 16; column < 3; column++, at += 4) {
    const length = Math.sqrt(worlds[at] ** 2 + worlds[at + 1] ** 2 + worlds[at + 2] ** 2);
    if (!(length > 0 && length < Infinity)) return NO_TURN;
    for (let row = 0; row < 3; row++) axes[column * 3 + row] = worlds[at + row] / length;
  }
  if (mat3.determinant(axes) < 0) mat3.multiplyScalar(axes, axes, -1);
  const rotation = quat.fromMat3([0, 0, 0, 1], axes);
  return quat.normalize(rotation, rotation);
}
