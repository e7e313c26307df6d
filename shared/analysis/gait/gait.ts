// Whether a clip walks, runs or stands, told from how its feet move. Nothing here depends on where the floor is, or on
// whether the travel fits the stride, since those are what is then judged.
import { vec2 } from 'gl-matrix';
import { maxOf, mean, median, rangeOf, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import type { Legs } from './feet.js';
import type { FootPath, FootPaths } from './foot-paths.js';

/** x and z. */
export type FloorVector = [x: number, z: number];

export const alongFloor = (from: Point, to: Point): FloorVector => [to[0] - from[0], to[2] - from[2]];

export const sumOf = (vectors: readonly FloorVector[]): FloorVector => [
  sumBy(vectors, ([x]) => x),
  sumBy(vectors, ([, z]) => z),
];

export interface Gait {
  /** `travels` has root motion. `stands` is an idle, or any clip that never lifts a foot. */
  readonly kind: 'travels' | 'in-place' | 'stands';
  /** It ends in the pose in which it began. */
  readonly loops: boolean;
  /** The hips' height above the feet, as a fraction of that at rest. */
  readonly posture: number;
  /** The feet that step or stand. Each has, by interval, how far it goes forward under the body. */
  readonly feet: readonly { readonly path: FootPath; readonly forward: readonly number[] }[];
  /** By interval between samples: the unit vector along which the body goes. Empty where it stands. */
  readonly headings: readonly FloorVector[];
}

// Lengths are fractions of the leg's.

/** The cosine of the lean beyond which a body swims, crawls or lies. The hips of a crouched walk lean less. */
const UPRIGHT = 0.3;
/** Of the hips' height above the feet at rest. Below it, a body sits or kneels; a crouched walk is above it. */
const LOWEST_HIPS = { stepping: 0.4, standing: 0.75 };
/** The hips of a gallop rise and fall by less. Those of a jump, a climb or a fall go farther. */
const MAX_BOB = 0.45;
/** They end at a height this near to their first. On stairs they do not. */
const MAX_CLIMB = 0.08;
/** A loop's feet end this near to where they began, as seen from the hips, besides what they go in SHORT_SECONDS. */
const LOOP_GAP = 0.15;
/** Many loops leave out their closing frame. */
const SHORT_SECONDS = 1 / 24;
/** A foot that goes less far to and fro under the body shuffles or sways. */
const MIN_STRIDE = 0.2;
/** A tail or a staff covers less than this fraction of the longest stride. */
const MIN_STRIDE_SHARE = 0.4;
/** Hips that end nearer to their start play in place, unless they have been farther than MAX_SURGE. */
const MIN_TRAVEL = 0.25;
const MAX_SURGE = 1.5;
/** Seconds over which the sway of the hips cancels, and a turn does not. */
const HEADING_SECONDS = 1;
/** A body that goes at less than this fraction of its mean speed has stopped. */
const STEADY = 0.35;
/** A clip that stops on its way is a gait only if each foot takes this many strides. A dodge or a lunge has one. */
const MANY_STRIDES = 2.5;
/** The fraction of a clip for which the hips of a limp or a gallop may hang back, and not have stopped. */
const MAX_STOPPED = 0.15;
/** See `steppingOf`. Steps to and fro, as in a dance, and legs that swing like pendulums score about 0. */
const MIN_STEPPING = 0.2;
/** The share of a foot's motion over the floor, in squares, that is along the heading. */
const MIN_STRAIGHT = 0.75;
/** A foot that rises by more than this fraction of its stride pedals, climbs or treads water. */
const MAX_LIFT_RATIO = 0.95;
/** A foot that is all but still under the body for more of the clip than this kicks or stamps. */
const MAX_PAUSE = 0.4;
/** All but still: at less than this fraction of its mean speed. */
export const PAUSED = 0.15;
/** A standing foot rises by less. */
const MAX_LIFT = 0.03;

const differences = (path: readonly Point[]): FloorVector[] => path.slice(1).map((to, at) => alongFloor(path[at], to));

/** By interval: how far the foot moves as seen from the hips. */
function strokesOf({ centres }: FootPath, hips: readonly Point[]): FloorVector[] {
  const carried = differences(hips);
  return differences(centres).map(([x, z], at) => [x - carried[at][0], z - carried[at][1]]);
}

/** By interval: the way that the hips go round it, or nothing where they have stopped. */
function headingsOfTravel({ times, hips }: FootPaths): FloorVector[] {
  const last = hips.length - 1;
  const reach = Math.ceil(HEADING_SECONDS / 2 / (times[1] - times[0]));
  const headings = hips
    .slice(1)
    .map((_, at) => alongFloor(hips[Math.max(0, at - reach)], hips[Math.min(last, at + 1 + reach)]));
  const steps = differences(hips).map((step, at) => vec2.dot(step, vec2.normalize(headings[at], headings[at])));
  const least = (STEADY * sumBy(steps, Math.abs)) / last;
  return headings.map((heading, at) => (steps[at] > least ? heading : [0, 0]));
}

/** The line along which the feet go to and fro: their strokes' principal axis. */
function axisOf(strokes: readonly FloorVector[]): FloorVector {
  const angle =
    Math.atan2(
      sumBy(strokes, ([x, z]) => 2 * x * z),
      sumBy(strokes, ([x, z]) => x * x - z * z),
    ) / 2;
  return [Math.cos(angle), Math.sin(angle)];
}

/**
 * Positive where a foot steps toward the heading, and negative where away from it. A run shows that by lifting the foot
 * while it goes forward, which is a correlation. A walk may barely lift it, but swings it forward faster than it goes
 * back, which is a skewness.
 */
function steppingOf(forward: readonly number[], heights: readonly number[]): number {
  const standardised = (numbers: readonly number[]): number[] => {
    const centre = mean(numbers);
    const deviation = Math.sqrt(mean(numbers.map((number) => (number - centre) ** 2)));
    return numbers.map((number) => (number - centre) / deviation || 0);
  };
  const lifts = standardised(forward.map((_, at) => heights[at] + heights[at + 1]));
  const speeds = standardised(forward);
  const lifting = mean(speeds.map((speed, at) => speed * lifts[at]));
  const swinging = lifting + mean(speeds.map((speed) => speed ** 3)) / 2;
  // A run goes back faster than forward, which must not count against its lift.
  return Math.abs(lifting) > Math.max(MIN_STEPPING, Math.abs(swinging)) ? lifting : swinging;
}

interface Steps {
  readonly path: FootPath;
  readonly forward: readonly number[];
  /** Metres from its hindmost place to its foremost, and those that it goes forward in all. */
  readonly stride: number;
  readonly covered: number;
  /** As MIN_STEPPING, MIN_STRAIGHT and MAX_PAUSE describe. */
  readonly stepping: number;
  readonly straightness: number;
  readonly pause: number;
}

/** `moving` lists the intervals in which the body is under way. */
function measureSteps(
  path: FootPath,
  strokes: readonly FloorVector[],
  headings: readonly FloorVector[],
  moving: readonly number[],
): Steps {
  const forward = strokes.map((stroke, at) => vec2.dot(stroke, headings[at]));
  const places = [0];
  for (const metres of forward) places.push(places[places.length - 1] + metres);
  const speeds = moving.map((at) => Math.abs(forward[at]));
  const paused = PAUSED * mean(speeds);
  return {
    path,
    forward,
    stride: rangeOf(places),
    covered: sumBy(forward, Math.abs) / 2,
    stepping: steppingOf(forward, path.heights),
    straightness: sumBy(speeds, (speed) => speed ** 2) / sumBy(moving, (at) => vec2.squaredLength(strokes[at])),
    pause: mean(speeds.map((speed) => Number(speed < paused))),
  };
}

function findSteps({ length }: Legs, paths: FootPaths, isTravelling: boolean): Pick<Gait, 'feet' | 'headings'> | null {
  const { hips, feet } = paths;
  // In place, hips that sway over planted feet take no steps.
  const strokes = feet.map((path) => (isTravelling ? strokesOf(path, hips) : differences(path.centres)));
  const axis = axisOf(strokes.flat());
  const ahead = isTravelling ? headingsOfTravel(paths) : hips.slice(1).map(() => axis);
  // A take may hold its last pose for a while after the cycle.
  const efforts = ahead.map((heading, at) => sumBy(strokes, (own) => Math.abs(vec2.dot(own[at], heading))));
  const paused = PAUSED * mean(efforts);
  const moving = [...ahead.keys()].filter((at) => efforts[at] > paused);
  const all = feet.map((path, at) => measureSteps(path, strokes[at], ahead, moving));
  const least = Math.max(MIN_STRIDE * length, MIN_STRIDE_SHARE * median(all.map(({ stride }) => stride)));
  const steps = all.filter(({ stride }) => stride > least);
  const usual = (measure: (steps: Steps) => number): number => mean(steps.map(measure));
  const sign = isTravelling ? 1 : Math.sign(usual(({ stepping }) => stepping));
  const stops = ahead.filter((heading) => vec2.length(heading) === 0).length > MAX_STOPPED * ahead.length;
  const isGait =
    steps.length >= 2 &&
    sign * usual(({ stepping }) => stepping) > MIN_STEPPING &&
    steps.filter(({ stepping }) => sign * stepping > 0).length * 2 > steps.length &&
    usual(({ straightness }) => straightness) > MIN_STRAIGHT &&
    usual(({ pause }) => pause) < MAX_PAUSE &&
    usual(({ path, stride }) => rangeOf(path.heights) / stride) < MAX_LIFT_RATIO &&
    (!stops || usual(({ covered, stride }) => covered / stride) > MANY_STRIDES);
  if (!isGait) return null;
  return {
    feet: steps.map(({ path, forward }) => ({ path, forward: forward.map((metres) => sign * metres) })),
    headings: ahead.map(([x, z]) => [sign * x, sign * z]),
  };
}

/** Null for a jump, a flight, a swim, a climb, a seat, a fall, a dance or a slide. */
export function findGait(legs: Legs, paths: FootPaths): Gait | null {
  const { length, visibleLength, hipsHeight } = legs;
  const { times, hips, feet, uprightness } = paths;
  const last = hips.length - 1;
  const hipsHeights = hips.map(([, y]) => y);
  const soleHeights = hips.map((_, at) => Math.min(...feet.map(({ heights }) => heights[at])));
  const posture = median(hipsHeights.map((height, at) => height - soleHeights[at])) / hipsHeight;
  if (!uprightness.every((cosine) => cosine > UPRIGHT) || !(posture > LOWEST_HIPS.stepping)) return null;
  if (!(rangeOf(hipsHeights) < MAX_BOB * visibleLength)) return null;
  const loops = feet.every((path) => {
    const strokes = strokesOf(path, hips);
    const topSpeed = maxOf(strokes, vec2.length) / (times[1] - times[0]);
    const gap = Math.hypot(...sumOf(strokes), path.heights[last] - path.heights[0]);
    return gap < LOOP_GAP * length + Math.min(topSpeed * SHORT_SECONDS, 2 * LOOP_GAP * length);
  });
  const distances = hips.map((place) => vec2.length(alongFloor(hips[0], place)) / length);
  const isTravelling = distances[last] > MIN_TRAVEL || rangeOf(distances) > MAX_SURGE;

  const floor = median(soleHeights);
  const still = feet.filter(({ heights }) => heights.every((height) => Math.abs(height - floor) < MAX_LIFT * length));
  const isLevel = Math.abs(hipsHeights[last] - hipsHeights[0]) < MAX_CLIMB * length;
  const steps = isLevel && (loops || isTravelling) ? findSteps(legs, paths, isTravelling) : null;
  if (steps) return { kind: isTravelling ? 'travels' : 'in-place', loops, posture, ...steps };
  const stands = !isTravelling && posture > LOWEST_HIPS.standing && still.length >= Math.max(2, feet.length / 2);
  return stands
    ? { kind: 'stands', loops, posture, feet: still.map((path) => ({ path, forward: [] })), headings: [] }
    : null;
}
