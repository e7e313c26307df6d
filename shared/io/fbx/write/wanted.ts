// A track on show, as the values that FBX curves have to give.
import { quat } from 'gl-matrix';
import { flattenTrack, RESAMPLING_ERROR, resampleTrack } from '../../../animation/flatten-track.js';
import { restValueOf } from '../../../animation/pose.js';
import { sameData } from '../../../edit/data-writer.js';
import { getOrInsert, maxOf, rangeOf } from '../../../groups.js';
import { type Clip, hasKeys, sampleTrack, type Track } from '../../../rig/clip.js';
import type { Rig } from '../../../rig/rig.js';
import type { Key } from '../../import/clips.js';

/** `lead` is the seconds by which `a` has been moved earlier. */
export const isSameTrack = (a: Track | undefined, b: Track | undefined, lead = 0): boolean =>
  a === b ||
  (a !== undefined &&
    b !== undefined &&
    a.node === b.node &&
    a.property === b.property &&
    a.curves.length === b.curves.length &&
    a.curves.every(({ interpolation, times, values }, at) => {
      const other = b.curves[at];
      // Reading makes no cubic curve, so one has been edited.
      if (interpolation === 'cubic' || interpolation !== other.interpolation) return false;
      return (
        sameData(values, other.values) &&
        sameData(
          times,
          other.times.map((time) => time - lead),
        )
      );
    }));

/** One property of one node over a clip. */
export interface Played {
  /** Between these it goes straight, or holds if it is stepped. */
  readonly times: Float32Array;
  readonly isStepped: boolean;
  at(seconds: number): number[];
}

/** `track` may be missing, and the property then rests. */
export function playedOf(
  rig: Rig,
  clip: Clip,
  target: Pick<Track, 'node' | 'property'>,
  track: Track | undefined,
): Played {
  const rest = restValueOf(rig, target);
  if (!track || !hasKeys(track)) return { times: new Float32Array(), isStepped: false, at: () => rest };
  const { curve } = flattenTrack(track, clip, rest);
  const sample = (seconds: number): number[] => {
    const value = Float64Array.from(rest);
    sampleTrack(track, seconds, value, 0);
    if (track.property === 'rotation') quat.normalize(value, value);
    return [...value];
  };
  // Each of a mesh's sliders asks for all its morphs.
  const samples = new Map<number, number[]>();
  return {
    times: curve.interpolation === 'cubic' ? resampleTrack(track, clip, rest, false).times : curve.times,
    isStepped: curve.interpolation === 'step' && curve.times.length > 1,
    at: (seconds) => getOrInsert(samples, seconds, () => sample(seconds)),
  };
}

/** The value of an FBX property. Of the Euler angles that give one rotation, those closest to `near`. */
export type Solve = (seconds: number, near: readonly number[]) => number[];

/** Where a span between keys is compared with a straight line. */
const PROBES = [0.21, 0.5, 0.77];
/** In frames. Keys this close are baked samples, as on reading, and get nothing between them. */
const ONE_FRAME = 1.02;
/** As a fraction of a value: float32 keys are no surer than this. */
export const ROUNDING = 1e-6;

/** Keys at `times`, and on the frames between them where a straight line would miss. Angles never wrap round. */
export function fitKeys(
  solve: Solve,
  times: readonly number[],
  options: { first: readonly number[]; frameRate: number; isAngle: boolean; isStepped: boolean },
): Key[] {
  const { first, frameRate, isAngle, isStepped } = options;
  const keys: Key[] = [{ time: times[0], value: solve(times[0], first) }];
  const values = isAngle ? [] : times.map((time) => solve(time, first));
  const allowed = isAngle
    ? RESAMPLING_ERROR.degrees
    : maxOf([...keys[0].value.keys()], (axis) => {
        const numbers = values.map((value) => value[axis]);
        return rangeOf(numbers) * RESAMPLING_ERROR.fraction + maxOf(numbers, Math.abs) * ROUNDING;
      });
  const addUpTo = (time: number): void => {
    const from = keys[keys.length - 1];
    const value = solve(time, from.value);
    const misses = (fraction: number): boolean => {
      const line = from.value.map((x, axis) => x + (value[axis] - x) * fraction);
      return solve(from.time + (time - from.time) * fraction, line).some(
        (x, axis) => Math.abs(x - line[axis]) > allowed,
      );
    };
    if (isStepped || (time - from.time) * frameRate <= ONE_FRAME || !PROBES.some(misses)) keys.push({ time, value });
    else {
      addUpTo(Math.fround(Math.round(((from.time + time) / 2) * frameRate) / frameRate));
      addUpTo(time);
    }
  };
  for (const time of times.slice(1)) addUpTo(time);
  return keys;
}
