// When each foot is planted, how fast the ground goes by under it, and how far it skates.
import { vec2 } from 'gl-matrix';
import { getOrInsert, maxBy, maxOf, mean, median, quantile, rangeOf, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { clamp } from '../../math/clamp.js';
import type { Clip } from '../../rig/clip.js';
import type { Rig } from '../../rig/rig.js';
import { type Foot, type Legs, legsOf } from './feet.js';
import { type FootPath, followFeet, soleAt } from './foot-paths.js';
import { alongFloor, type FloorVector, findGait, type Gait, PAUSED, sumOf } from './gait.js';

/** One foot's time on the ground. */
export interface Contact {
  readonly foot: Foot;
  /** Seconds. One that carries on round the end of a loop runs past the clip's end. */
  readonly times: readonly number[];
  /** At each of those times: how far it has skated over the ground. */
  readonly slips: readonly FloorVector[];
  /** The greatest of those, in metres. */
  readonly slide: number;
  /** The sole where it would lie flattest had it not skated, in world space at the first of the times. */
  readonly print: readonly Point[];
  /** By interval between the times: the height of its lowest point, and the metres a second at which it carries the body. */
  readonly heights: readonly number[];
  readonly speeds: readonly number[];
}

export interface Footing extends Pick<Gait, 'kind' | 'loops' | 'posture'> {
  readonly clip: Clip;
  readonly legs: Legs;
  readonly contacts: readonly Contact[];
  /** Metres a second at which the ground goes by. Zero unless the gait is in place. */
  readonly groundVelocity: FloorVector;
  /** Metres a second: that at which the feet carry the body, and that of its root motion. */
  readonly speed: number;
  readonly travelSpeed: number;
  /** The height at which the feet stand. */
  readonly height: number;
  /** How far the hips go from the clip's start to its end. */
  readonly travel: FloorVector;
}

// Lengths are fractions of the leg's.

/** A foot this near to the height at which it stands is down. */
const DOWN = 0.02;
/** A foot that lifts high is keyed more loosely, so this fraction of its lift is allowed as well. */
const DOWN_OF_LIFT = 0.1;
/** The points of a sole this near to its lowest bear weight. */
const BEARING = 0.01;
/** A foot that stands this far above the others is carried, not stood on. */
const CARRIED = 0.1;
/** A foot that goes back at less than this fraction of its usual speed is still landing, or already lifting. */
const LANDED = 0.5;
/** Of the distance that a foot goes back under the body. A walk covers 1.6 times that, and a run more. */
const MIN_PROGRESS = 0.9;
/** Steps of Gilbert's algorithm. A sole has few points, and it settles in two or three. */
const HULL_STEPS = 6;

/** The shortest vector in the convex hull of these. A foot that pivots has a still point, though no vertex may be there. */
function shortestAmong(vectors: readonly FloorVector[]): FloorVector {
  const best = [...vectors[0]] as FloorVector;
  for (let step = 0; step < HULL_STEPS; step++) {
    const toward = vec2.subtract(
      [0, 0],
      maxBy(vectors, (vector) => -vec2.dot(vector, best)),
      best,
    );
    vec2.scaleAndAdd(best, best, toward, clamp(-vec2.dot(best, toward) / vec2.squaredLength(toward) || 0, 0, 1));
  }
  return best;
}

/** How far each point that bears weight goes in one interval. So a foot that rolls is measured at its heel or toe. */
function bearingMoves(path: FootPath, at: number, length: number): FloorVector[] {
  const [from, to] = [soleAt(path, at), soleAt(path, at + 1)];
  const heights = from.map(([, y], point) => (y + to[point][1]) / 2);
  const highest = Math.min(...heights) + BEARING * length;
  return from.flatMap((start, point) => (heights[point] <= highest ? [alongFloor(start, to[point])] : []));
}

interface Stance {
  readonly path: FootPath;
  /** The intervals between samples, in the order in which they play. */
  readonly intervals: readonly number[];
}

/** A foot is planted while it is down and goes back under the body. */
function stancesOf({ path, forward }: Gait['feet'][number], { kind, loops }: Gait, length: number): Stance[] {
  const all = [...path.heights.keys()].slice(0, -1);
  if (kind === 'stands') return [{ path, intervals: all }];
  const back = forward.map((metres) => -metres);
  const paused = PAUSED * mean(back.map(Math.abs));
  const backward = all.filter((at) => back[at] > paused);
  const heightAt = (at: number): number => Math.max(path.heights[at], path.heights[at + 1]);
  // Not its very lowest, where a heel or a toe digs in.
  const level = quantile(backward.map(heightAt), 0.25);
  const lift = rangeOf(path.heights);
  const down = backward.filter((at) => heightAt(at) < level + DOWN * length + DOWN_OF_LIFT * lift);
  const usual = median(down.map((at) => back[at]));
  const runs: number[][] = [];
  for (const at of down.filter((at) => back[at] > LANDED * usual)) {
    if (runs.at(-1)?.at(-1) === at - 1) runs[runs.length - 1].push(at);
    else runs.push([at]);
  }
  if (loops && runs.length > 1 && runs[0][0] === 0 && runs.at(-1)?.at(-1) === all.length - 1)
    runs[runs.length - 1].push(...runs[0].splice(0));
  const longest = maxOf(runs, (run) => run.length);
  return runs.filter((run) => run.length > 1 && run.length * 3 > longest).map((intervals) => ({ path, intervals }));
}

const medianOf = (vectors: readonly FloorVector[]): FloorVector => [
  median(vectors.map(([x]) => x)),
  median(vectors.map(([, z]) => z)),
];

function findFooting(legs: Legs, clip: Clip): Footing | null {
  const { length } = legs;
  const paths = followFeet(legs, clip);
  const gait = findGait(legs, paths);
  if (!gait) return null;
  const { kind, loops, posture, headings } = gait;
  const { times, hips } = paths;
  const seconds = times[1] - times[0];
  const heightOf = ({ path, intervals }: Stance): number => median(intervals.map((at) => path.heights[at]));
  const found = gait.feet.flatMap((foot) => stancesOf(foot, gait, length));
  const lowest = quantile(found.map(heightOf), 0.25);
  const stances = found.filter((stance) => heightOf(stance) < lowest + CARRIED * length);
  if (new Set(stances.map(({ path }) => path)).size < 2) return null;

  const moves = stances.map(({ path, intervals }) => intervals.map((at) => bearingMoves(path, at, length)));
  const meanOf = (vectors: readonly FloorVector[]) => sumOf(vectors).map((sum) => sum / vectors.length) as FloorVector;
  const ground: FloorVector = kind === 'in-place' ? medianOf(moves.flat().map(meanOf)) : [0, 0];
  const travel = alongFloor(hips[0], hips[hips.length - 1]);
  const paces = headings.map((heading, at) => vec2.dot(alongFloor(hips[at], hips[at + 1]), heading) / seconds);
  const travelSpeed = kind === 'travels' ? mean(paces.filter((_, at) => vec2.length(headings[at]) > 0)) : 0;
  const contacts = stances.map(({ path, intervals }, index): Contact => {
    const steps = moves[index].map((own) => shortestAmong(own.map(([x, z]) => [x - ground[0], z - ground[1]])));
    const slips: FloorVector[] = [[0, 0]];
    for (const step of steps) slips.push(sumOf([slips[slips.length - 1], step]));
    const skids = kind === 'stands' ? [] : steps.map((step, i) => vec2.dot(step, headings[intervals[i]]));
    const flattest = maxBy([...intervals.keys()], (i) => -path.centres[intervals[i]][1]);
    const lap = intervals[flattest] < intervals[0] ? 1 : 0;
    const [dx, dz] = [0, 1].map((axis) => lap * travel[axis] - slips[flattest][axis] - flattest * ground[axis]);
    return {
      foot: path.foot,
      times: slips.map((_, i) => times[intervals[0]] + i * seconds),
      slips,
      slide: maxOf(slips, vec2.length),
      print: soleAt(path, intervals[flattest]).map(([x, y, z]) => [x + dx, y, z + dz]),
      heights: intervals.map((at) => path.heights[at]),
      speeds: skids.map((skid) => travelSpeed + (vec2.length(ground) - skid) / seconds),
    };
  });
  const speed = median(contacts.flatMap(({ speeds }) => speeds)) || 0;
  // A gait covers at least the ground that its feet go back over. Steps to and fro cover none.
  const covered = median(gait.feet.map(({ forward }) => sumBy(forward, Math.abs) / 2));
  if (speed * (clip.end - clip.start) < MIN_PROGRESS * covered) return null;
  return {
    clip,
    legs,
    kind,
    loops,
    posture,
    contacts,
    groundVelocity: [ground[0] / seconds, ground[1] / seconds],
    speed,
    travelSpeed,
    height: median(contacts.flatMap(({ heights }) => heights)),
    travel,
  };
}

const known = new WeakMap<Rig, WeakMap<Clip, Footing | null>>();

/** Null where the rig has no legs, or the clip is no gait and does not stand. */
export function footingOf(rig: Rig, clip: Clip): Footing | null {
  const byClip = getOrInsert(known, rig, () => new WeakMap());
  return getOrInsert(byClip, clip, () => {
    const legs = clip.end > clip.start && clip.tracks.some(({ property }) => property !== 'weights') && legsOf(rig);
    return legs ? findFooting(legs, clip) : null;
  });
}

/** The floor's height: that of the soles at rest, or 0, whichever is nearer. A model may rest with its hips at the origin. */
export const floorOf = ({ height, legs: { floor } }: Footing): number =>
  Math.abs(height - floor) <= Math.abs(height) ? floor : 0;
