// From a posture's angles to the turns of bones, in body space and away from the T-pose.

import type { quat, vec3 } from 'gl-matrix';
import { sumBy } from '../../groups.js';
import { UNIT_AXES } from '../../math/transform.js';
import { about, chained, minus, NO_TURN, plus, turned } from '../../math/turns.js';
import { DIGITS, type HumanBone, type PairedBone, SIDES } from '../human-bones.js';
import type { Figure } from '../retarget/figure.js';
import { type Half, limbRadiusOf, type Posture } from './postures.js';

const [x, y, z] = UNIT_AXES.map(
  (axis) =>
    (degrees: number): quat =>
      about(axis, (degrees * Math.PI) / 180),
);
/** The last acts first. */
const all = (...turns: quat[]): quat => turns.reduce(chained);
const mirrored = (turn: quat): quat => [turn[0], -turn[1], -turn[2], turn[3]];

/** Degrees of each joint in a fist, from the wrist outwards. */
const FIST = { finger: [80, 95, 55], thumb: [30, 35, 45] };
/** The head takes this share of the chest's lean, and so goes on looking ahead. */
const HEAD_LEAN = 0.3;

export function turnsOf({ bones }: Figure, [left, right]: Posture): Map<HumanBone, quat> {
  const [hips, chest, turn] = [
    (left.hips + right.hips) / 2,
    (left.chest + right.chest) / 2,
    (left.turn - right.turn) / 2,
  ];
  const trunkAt = (up: number): quat => all(y(turn * (2 * up - 1)), x(hips + (chest - hips) * up));
  const trunk = (['hips', 'spine', 'chest', 'upperChest'] as const).filter((bone) => bones[bone] !== undefined);
  const turns = new Map<HumanBone, quat>(trunk.map((bone, i) => [bone, trunkAt(i / (trunk.length - 1))]));
  turns.set('neck', x((chest * (1 + HEAD_LEAN)) / 2)).set('head', x(chest * HEAD_LEAN));
  for (const [i, side] of SIDES.entries()) {
    const onSide = i === 0 ? (each: quat): quat => each : mirrored;
    const half = [left, right][i];
    for (const [bone, own] of legTurns(half)) turns.set(`${side}${bone}`, onSide(own));
    for (const [bone, own] of armTurns(half)) turns.set(`${side}${bone}`, chained(trunkAt(1), onSide(own)));
  }
  return turns;
}

/** Of a left leg. */
function legTurns({ thigh, splay, knee, foot, toes }: Half): [PairedBone, quat][] {
  const pitched = (degrees: number): quat => all(y(splay), x(degrees));
  return [
    ['UpperLeg', pitched(-thigh)],
    ['LowerLeg', pitched(knee - thigh)],
    ['Foot', pitched(foot)],
    ['Toes', pitched(toes)],
  ];
}

/** Of a left arm, relative to the chest. */
function armTurns({ shrug, reach, out, roll, elbow, palm, grip }: Half): [PairedBone, quat][] {
  const upper = all(x(-reach), z(out - 90), x(roll));
  const lower = all(upper, y(-elbow), x(palm / 2));
  const hand = all(lower, x(palm / 2));
  const digits = DIGITS.flatMap((digit, i) => {
    let turn = hand;
    return digit.map((bone, joint): [PairedBone, quat] => {
      // A thumb first swings under the palm, and then bends towards the fingers.
      const bend = i > 0 ? z(-grip * FIST.finger[joint]) : (joint === 0 ? x : y)(grip * FIST.thumb[joint]);
      turn = chained(turn, bend);
      return [bone, turn];
    });
  });
  return [['Shoulder', z(shrug)], ['UpperArm', upper], ['LowerArm', lower], ['Hand', hand], ...digits];
}

/** Where the pelvis goes so that the planted feet stay, and the lowest heel, ball or knee is on the floor. */
export function pelvisOf(figure: Figure, posture: Posture, turns: ReadonlyMap<HumanBone, quat>): vec3 {
  const { legs, pelvis, tPose } = figure;
  const sides = SIDES.map((side, i) => {
    const leg = legs[i];
    const along = (from: vec3, bone: HumanBone, start: vec3, end: vec3): vec3 =>
      plus(from, turned(turns.get(bone) ?? NO_TURN, minus(end, start)));
    const knee = along(along(pelvis, 'hips', pelvis, leg.hip), `${side}UpperLeg`, leg.hip, leg.knee);
    const ankle = along(knee, `${side}LowerLeg`, leg.knee, leg.ankle);
    const ball = along(ankle, `${side}Foot`, leg.ankle, leg.ball);
    const lift = Math.min(ankle[1] - leg.ankle[1], ball[1] - leg.ball[1], knee[1] - limbRadiusOf(figure));
    return { ...posture[i], lift, ahead: ankle[2] - leg.ankle[2] };
  });
  const drop = Math.min(sides[0].lift, sides[1].lift, ((sides[0].sink + sides[1].sink) / 2) * tPose.legLength);
  const ahead = sumBy(sides, (side) => side.ahead * side.planted) / Math.max(1, sides[0].planted + sides[1].planted);
  return minus(pelvis, [0, drop, ahead]);
}
