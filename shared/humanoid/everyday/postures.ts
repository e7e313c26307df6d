// Everyday postures as angles in degrees, fitted to a figure's proportions where those matter.

import { vec3 } from 'gl-matrix';
import { clamp } from '../../math/clamp.js';
import type { Figure } from '../retarget/figure.js';
import { buildOf } from './build.js';

/** One side of a body that stands at ease. */
const STANDING = {
  /** Forward from hanging, whatever the hips do. */
  thigh: 0,
  /** The thigh and foot, turned outwards. */
  splay: 4,
  knee: 3,
  /** Toes down, from flat on the floor. */
  foot: 0,
  toes: 0,
  shrug: 0,
  /** The upper arm: forward from hanging, out from the body, and rolled inwards. */
  reach: 0,
  out: 8,
  roll: 0,
  elbow: 15,
  /** The hand, rolled inwards. */
  palm: 0,
  /** From 0 for straight fingers to 1 for a fist. */
  grip: 0.2,
  // The trunk takes the mean of both sides for these two, which are forward from upright,
  hips: 0,
  chest: 0,
  /** and their difference for this, by which this side's hip leads and its shoulder trails. */
  turn: 0,
  /** How much this side's foot stays where it stood, from 0 to 1. */
  planted: 1,
  /** In leg lengths: how far below standing the hips are at most. The feet never go under the floor. */
  sink: 1,
};

export type Half = typeof STANDING;
/** Left, then right. */
export type Posture = readonly [Half, Half];

export interface Action {
  readonly label: string;
  /** How many times it repeats. None for a posture that is held. */
  readonly cycles: number;
  /** Of one cycle, or of the hold. */
  readonly frames: number;
  /** `phase` counts cycles. */
  at(phase: number): Posture;
}

/** Values at even steps over a cycle that starts as the heel strikes. */
type Gait = Partial<Record<keyof Half, readonly number[]>>;

const WALK: Gait = {
  thigh: [24, 20, 7, -6, -16, -8, 16, 27],
  knee: [4, 17, 10, 5, 12, 46, 60, 24],
  foot: [-16, 0, 0, 1, 18, 58, 26, -6],
  toes: [-16, 0, 0, 0, 0, 22, 20, -8],
  reach: [-20, -15, -3, 10, 16, 11, -2, -15],
  elbow: [14, 15, 20, 30, 36, 30, 20, 15],
  turn: [5, 3.5, 0, -3.5, -5, -3.5, 0, 3.5],
  hips: [3],
  chest: [3],
  planted: [0],
};

const RUN: Gait = {
  thigh: [30, 18, -10, -20, 0, 34, 52, 44],
  knee: [20, 42, 20, 36, 88, 108, 72, 26],
  foot: [-4, 0, 24, 72, 100, 70, 20, -8],
  toes: [-4, 0, 0, 55, 95, 68, 18, -8],
  reach: [-36, -12, 16, 28, 16, -12, -40, -50],
  elbow: [80, 88, 100, 108, 100, 88, 80, 76],
  turn: [5, 0, -5, -7, -5, 0, 5, 7],
  sink: [0.04, 0.09, 0.03, -0.02, 0.04, 0.09, 0.03, -0.02],
  hips: [8],
  chest: [12],
  roll: [14],
  grip: [0.7],
  planted: [0],
};

/** A Catmull-Rom spline through a cycle's values. */
function cyclic(values: readonly number[], phase: number): number {
  const [index, t] = [Math.floor(phase * values.length), (phase * values.length) % 1];
  const [a, b, c, d] = [-1, 0, 1, 2].map((step) => values.at((index + step) % values.length) as number);
  return b + (t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))) / 2;
}

/** Half a limb's thickness, over the height of the ankle: both grow with how stocky a figure is. */
const LIMB_RADIUS = 0.6;
/** In leg lengths, for an ankle joint that lies on the floor. */
const MIN_LIMB_RADIUS = 0.05;

export const limbRadiusOf = ({ legs, tPose }: Figure): number =>
  Math.max(LIMB_RADIUS * legs[0].ankle[1], MIN_LIMB_RADIUS * tPose.legLength);

/** The foot of a kneeling leg stands on its toes at this angle. */
const KNEELING_FOOT = 85;

const asin = (sine: number): number => (Math.asin(clamp(sine, -1, 1)) * 180) / Math.PI;

export function actionsOf(figure: Figure): { standing: Posture; actions: Action[] } {
  const { bones, places, legs } = figure;
  const [shoulder, elbow, wrist] = [bones.leftUpperArm, bones.leftLowerArm, bones.leftHand].map(
    (node) => places[node as number],
  );
  const [upperArm, arm] = [elbow, wrist].map((joint) => vec3.distance(shoulder, joint));
  const { hip, knee, ankle, ball } = legs[0];
  const [thigh, shin, foot] = [vec3.distance(hip, knee), vec3.distance(knee, ankle), vec3.distance(ankle, ball)];
  const radius = limbRadiusOf(figure);
  const { halfWidth, depth, pastHead } = buildOf(figure);

  const out = clamp(asin((halfWidth + radius - shoulder[0]) / (0.8 * arm)), STANDING.out, 45);
  const half = (angles: Partial<Half>): Half => ({ ...STANDING, out, ...angles });
  const held = (label: string, left: Partial<Half>, right: Partial<Half> = {}): Action => ({
    ...{ label, cycles: 0, frames: 12 },
    at: () => [half(left), half({ ...left, ...right })],
  });
  const gait = (label: string, frames: number, curves: Gait): Action => {
    const at = (phase: number): Half =>
      half(Object.fromEntries(Object.entries(curves).map(([name, values]) => [name, cyclic(values, phase)])));
    return { label, cycles: 2, frames, at: (phase) => [at(phase), at(phase + 0.5)] };
  };
  // With one knee on the floor, the other thigh lies at the angle that puts its foot there too.
  const front = 90 - asin((thigh + radius - shin - ankle[1]) / thigh);
  const back = 90 + asin((foot + ball[1] - radius) / shin);
  // The elbows come forward until the forearms clear the chest.
  const crossing = clamp(asin((depth + radius) / upperArm), 25, 75);
  return {
    standing: [half({}), half({})],
    actions: [
      gait('walk', 32, WALK),
      gait('run', 24, RUN),
      held('squat', { thigh: 95, knee: 122, splay: 18, hips: 22, chest: 40, reach: 115, out: 12, elbow: 20, palm: 70 }),
      held(
        'kneel',
        { thigh: front, knee: front, chest: 6, reach: 8, elbow: 25 },
        { thigh: 0, knee: back, foot: KNEELING_FOOT, planted: 0 },
      ),
      held('sit', { thigh: 88, knee: 88, splay: 7, hips: -10, chest: 3, reach: 18, elbow: 55, roll: 15, palm: 70 }),
      held('reach overhead', {
        reach: 155,
        out: Math.min(pastHead + 14, 85),
        shrug: 18,
        elbow: 10,
        chest: -6,
        palm: 40,
        grip: 0.05,
      }),
      held(
        'arms crossed',
        { reach: crossing + 14, out: 4, roll: 82, elbow: 100, grip: 0.35 },
        { reach: crossing - 2, roll: 88, elbow: 98 },
      ),
      held('fist', { reach: 25, elbow: 105, roll: 10, grip: 1 }),
    ],
  };
}

export function mixed(from: Posture, to: Posture, share: number): Posture {
  const mix = (a: Half, b: Half): Half =>
    Object.fromEntries(
      Object.entries(a).map(([name, value]) => [name, value + (b[name as keyof Half] - value) * share]),
    ) as Half;
  return [mix(from[0], to[0]), mix(from[1], to[1])];
}
