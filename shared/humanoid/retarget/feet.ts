// Legs that point as the source's do put the feet elsewhere when hips, thighs, shins or feet are in other
// proportions. This finds where the feet belong, and bends the legs to reach them. All is in body space.

import { type quat, vec3 } from 'gl-matrix';
import { clamp } from '../../math/clamp.js';
import { degreesBetween } from '../../math/euler.js';
import { smoothStep } from '../../math/smooth-step.js';
import { across, chained, crossed, minus, plus, turned, unit } from '../../math/turns.js';
import { solveTwoBones } from '../../math/two-bone-ik.js';
import { SIDES } from '../human-bones.js';
import type { Figure, Leg } from './figure.js';
import { type Foot, footOf, type Motion } from './motion.js';

const LEFT: vec3 = [1, 0, 0];
const UP: vec3 = [0, 1, 0];

// Lengths are in leg lengths.
/** A foot is held fully up to the first height, and from the second on it only follows its leg. */
const HELD_UP_TO = [0.05, 0.35] as const;
/** How far a foot in the air moves before it has mostly let go of where it was planted. */
const LETS_GO = 0.08;
/** On the floor it takes this many times as far, so that a gait played in place keeps an even speed. */
const FLOOR_GRIP = 5;
/** A foot that turns by a radian counts as having moved this far. */
const PER_RADIAN = 0.3;
/** No foot is held further than this from where its leg points. */
const MAX_HOLD = 0.25;
/** A long foot's tip goes no further into the floor than the source's, nor than this. */
const MAX_DIG = 0.05;
/** A clip loops if its feet end this near where they began, relative to the hips. */
const LOOPS = 0.01;
/** How much of the way to straight a knee may go before the hips come down instead. Near straight, it would snap. */
const STRAIGHTENS = 0.5;
/** In degrees: no thigh or shin leaves the source's direction by more. A foot gives way before the pose is lost. */
const MAX_DEPARTURE = 20;
/** Halvings in the search for how far it must give. */
const SEARCH_STEPS = 10;

type LegTurns = readonly [thigh: quat, shin: quat];

export interface Footing {
  readonly pelvis: vec3;
  /** By side: the turns of thigh and shin. */
  readonly legs: readonly LegTurns[];
}

/** A leg that points as the source's does, in one frame. */
interface Step {
  readonly turns: LegTurns;
  /** From the hip joint to the ankle. */
  readonly reach: vec3;
  /** From where the source's foot is, scaled, to this one: level, and then upwards. */
  readonly gap: vec3;
  readonly rise: number;
  /** From 1 on the floor to 0 high above it. */
  readonly held: number;
  /** How far the source's foot has moved since the frame before, in units of letting go. */
  readonly moved: number;
}

/** By frame. */
export function footingsOf(motion: Motion, to: Figure, times: readonly number[]): Footing[] {
  const from = motion.figure;
  const { legLength } = to.tPose;
  const scale = legLength / from.tPose.legLength;
  const pelvises: vec3[] = [];
  const steps: Step[][] = [[], []];
  const last: Foot[] = [];
  for (const time of times) {
    const pelvis = plus(to.pelvis, minus(motion.seek(time).pelvis(), from.pelvis), scale);
    const hipsTurn = motion.turnOf(from.bones.hips as number);
    pelvises.push(pelvis);
    for (const [i, side] of SIDES.entries()) {
      const [leg, foot] = [to.legs[i], motion.foot(i)];
      const turns = [
        motion.limbTurnOf(`${side}UpperLeg`, `${side}LowerLeg`),
        motion.limbTurnOf(`${side}LowerLeg`, `${side}Foot`),
      ] as const;
      const reach = plus(...bonesOf(leg, turns));
      const ankle = plus(plus(pelvis, turned(hipsTurn, minus(leg.hip, to.pelvis))), reach);
      const { ball, lift, tipHeight } = footOf(
        leg,
        ankle,
        foot.turn,
        to.bones[`${side}Toes`] === undefined ? foot.turn : foot.toesTurn,
      );
      const held = 1 - smoothStep(HELD_UP_TO, foot.lift / from.tPose.legLength);
      const before = last[i] ?? foot;
      const slid = Math.min(vec3.distance(foot.ankle, before.ankle), vec3.distance(foot.ball, before.ball));
      const swung = vec3.distance(turned(foot.turn, LEFT), turned(before.turn, LEFT));
      const moved = (slid / from.tPose.legLength + swung * PER_RADIAN) / (LETS_GO * (1 + (FLOOR_GRIP - 1) * held));
      const dig = clamp(-foot.tipHeight * scale, 0, MAX_DIG * legLength);
      const rise = Math.min(lift - foot.lift * scale, tipHeight + dig);
      steps[i].push({ turns, reach, gap: across(plus(ball, foot.ball, -scale), UP), rise, held, moved });
      last[i] = foot;
    }
  }
  const loops = steps.every((side) => vec3.distance(side[0].reach, side[side.length - 1].reach) < LOOPS * legLength);
  const gaps = steps.map((side) => steadied(side, loops));
  return pelvises.map((pelvis, frame) => {
    const both = steps.map((side) => side[frame]);
    const shifts = both.map(({ gap, rise, held }, i) => {
      const hold = minus(gaps[i][frame], gap);
      return plus(plus([0, 0, 0], hold, Math.min(1, (MAX_HOLD * legLength) / vec3.length(hold))), UP, -rise * held);
    });
    // What both feet need is done by the hips, which bends no knee.
    const weight = Math.max(1, both[0].held + both[1].held);
    const shared = both.reduce((sum, { held }, i) => plus(sum, shifts[i], held / weight), [0, 0, 0] as vec3);
    const own = both.map(({ held }, i) => plus([0, 0, 0], minus(shifts[i], shared), held));
    return reachFor(to.legs, both, plus(pelvis, shared), own);
  });
}

const bonesOf = ({ hip, knee, ankle }: Leg, [thigh, shin]: LegTurns): [vec3, vec3] => [
  turned(thigh, minus(knee, hip)),
  turned(shin, minus(ankle, knee)),
];

/** Moves each ankle by its shift, or by as much of it as keeps the legs near the source's directions. */
function reachFor(legs: readonly Leg[], steps: readonly Step[], pelvis: vec3, shifts: readonly vec3[]): Footing {
  const footingAt = (share: number): Footing => {
    const own = shifts.map((shift) => plus([0, 0, 0], shift, share));
    const drop = Math.max(...steps.map((step, i) => dropFor(step, own[i], legs[i])));
    return {
      pelvis: plus(pelvis, UP, -drop),
      legs: steps.map(({ turns, reach, held }, i) =>
        bendLeg(legs[i], turns, plus(plus(reach, own[i]), UP, drop * held)),
      ),
    };
  };
  const isNear = (footing: Footing): boolean =>
    footing.legs.every((turns, i) =>
      turns.every((turn, k) => degreesBetween(turn, steps[i].turns[k]) <= MAX_DEPARTURE),
    );
  const full = footingAt(1);
  if (isNear(full)) return full;
  let share = 0;
  for (let step = 1; step <= SEARCH_STEPS; step++) if (isNear(footingAt(share + 2 ** -step))) share += 2 ** -step;
  return footingAt(share);
}

/**
 * Each frame's gap, averaged with those of the frames in which the source's foot is nearby along its path. While that
 * foot is planted the average cannot change, so the character's is planted too. No contact has to be detected.
 */
function steadied(steps: readonly Step[], loops: boolean): vec3[] {
  const sums = steps.map(({ gap }) => ({ gap: plus([0, 0, 0], gap, -1), weight: -1 }));
  for (const forwards of [true, false]) {
    const order = forwards ? [...steps.keys()] : [...steps.keys()].reverse();
    let [gap, weight]: [vec3, number] = [[0, 0, 0], 0];
    // A first lap carries the end of a loop over to its start.
    for (let lap = loops ? 0 : 1; lap < 2; lap++) {
      for (const frame of order) {
        const kept = Math.exp(-(steps[forwards ? frame : frame + 1]?.moved ?? 0));
        [gap, weight] = [plus(steps[frame].gap, gap, kept), 1 + weight * kept];
        if (lap === 1) sums[frame] = { gap: plus(sums[frame].gap, gap), weight: sums[frame].weight + weight };
      }
    }
  }
  return sums.map(({ gap, weight }) => plus([0, 0, 0], gap, 1 / weight));
}

/** How far the hips must come down for the leg to reach its shifted ankle. */
function dropFor({ reach }: Step, shift: vec3, leg: Leg): number {
  const [span, wanted] = [vec3.length(reach), plus(reach, shift)];
  const straight = vec3.distance(leg.hip, leg.knee) + vec3.distance(leg.knee, leg.ankle);
  const excess = vec3.length(wanted) - (span + (straight - span) * STRAIGHTENS);
  // Coming down helps only a leg that points down, and less as it nears level.
  const steepness = -unit(wanted)[1];
  return excess > 0 && steepness > 0 ? excess * Math.min(1 / steepness, 4 * steepness) : 0;
}

/** Two-bone IK: the turns of thigh and shin, changed so that the ankle is at `reach` from the hip joint. */
function bendLeg(leg: Leg, [thighTurn, shinTurn]: LegTurns, reach: vec3): LegTurns {
  const [thigh, shin] = bonesOf(leg, [thighTurn, shinTurn]);
  // A nearly straight leg shows no plane of its own, and bends about the knee's hinge.
  const hinge = unit(plus(crossed(unit(thigh), unit(shin)), turned(thighTurn, LEFT), 0.3));
  const { bend, swing: aim } = solveTwoBones([0, 0, 0], thigh, plus(thigh, shin), reach, hinge);
  return [chained(aim, thighTurn), chained(aim, chained(bend, shinTurn))];
}
