// Turns any track into one wide curve of the kind that glTF stores.
import { quat } from 'gl-matrix';
import { type Curve, componentOf, createCurve } from '../curve/curve.js';
import { FLAT_KEY, isStep, type Key, keysOf } from '../curve/keys.js';
import { alignKeys, isWeighted } from '../curve/split.js';
import { InputError } from '../errors.js';
import { type Clip, sampleTrack, type Track, type TrackProperty } from '../rig/clip.js';
import { counted } from '../text.js';

/**
 * How far a resampled track may deviate: degrees for a rotation, and otherwise a fraction of the widest range that one
 * of its components covers.
 */
export const RESAMPLING_ERROR = { degrees: 0.01, fraction: 1e-4 } as const;

export interface FlatTrack {
  /** Strictly rising times, finite tangents, no weights and no wrapping. */
  readonly curve: Curve;
  readonly resampled: boolean;
}

/** glTF requires a rotation's keys of unit length. Scaling one to fit would bend the segments beside it. */
const UNIT_TOLERANCE = 1e-3;

/** `rest` stands in for components without keys, and gives the width. The track must have a key. */
export function flattenTrack(track: Track, clip: Clip, rest: readonly number[]): FlatTrack {
  const { curves, property } = track;
  const wraps = curves.some((curve) => wrapsWithin(curve, clip));
  const plain =
    curves.length === 1 && !curves[0].tangentModes && curves[0].times.every((t, i, all) => !(t <= all[i - 1]));
  const exact =
    wraps || track.eulerOrder || track.parentTurn
      ? null
      : plain
        ? curves[0]
        : joinComponents(curves, rest, property !== 'rotation');
  if (exact && (property !== 'rotation' || hasUnitKeys(exact))) return { curve: exact, resampled: false };
  return { curve: resampleTrack(track, clip, rest, wraps), resampled: true };
}

function wrapsWithin({ times, values, preWrap = 'clamp', postWrap = 'clamp' }: Curve, { start, end }: Clip): boolean {
  const last = times.length - 1;
  if (last < 1) return false;
  const jumpsBack = postWrap === 'loop' && values[0] !== values[last];
  return (preWrap !== 'clamp' && start < times[0]) || (postWrap !== 'clamp' && end > times[last]) || jumpsBack;
}

function hasUnitKeys({ values }: Curve): boolean {
  for (let at = 0; at < values.length; at += 4) {
    if (Math.abs(Math.hypot(...values.subarray(at, at + 4)) - 1) > UNIT_TOLERANCE) return false;
  }
  return true;
}

/** The float32 time just before. Near zero, where those are absurdly close, a tenth of a microsecond before. */
export const justBefore = (time: number): number =>
  Math.fround(time - Math.max(Math.abs(time) * 2 ** -24 * 1.01, 1e-7));

/** Whether every segment has Linear tangents, and so is straight. A file's modes may disagree with its tangents. */
const isLinear = (keys: readonly Key[]): boolean =>
  keys.slice(1).every((b, at) => {
    const a = keys[at];
    const rise = b.value - a.value;
    const follows = (tangent: number): boolean =>
      Math.abs(tangent * (b.time - a.time) - rise) <= Math.abs(rise) * RESAMPLING_ERROR.fraction;
    return a.outMode === 'linear' && b.inMode === 'linear' && follows(a.outTangent) && follows(b.inTangent);
  });

/** Null when glTF's cubic cannot express them. `linear` says whether glTF's LINEAR is a straight line for them. */
function joinComponents(curves: readonly Curve[], rest: readonly number[], linear: boolean): Curve | null {
  if (curves.some((curve) => curve.interpolation === 'slerp')) return null;
  const lists = curves.flatMap((curve) => Array.from({ length: curve.width }, (_, i) => keysOf(componentOf(curve, i))));
  const start = lists.find((keys) => keys.length > 0)?.[0].time ?? 0;
  const aligned = alignKeys(
    lists.map((keys, i) => (keys.length > 0 ? keys : [{ ...FLAT_KEY, time: start, value: rest[i] }])),
  );
  const everySegment = (test: (a: Key, b: Key) => boolean): boolean =>
    aligned.every((keys) => keys.every((key, at) => at === 0 || test(keys[at - 1], key)));
  if (!everySegment((a, b) => !isWeighted(a, b))) return null;
  const allSteps = everySegment((a, b) => isStep(a, b) || (a.value === b.value && !a.outTangent && !b.inTangent));

  const times: number[] = [];
  const [values, inTangents, outTangents]: number[][] = [[], [], []];
  const add = (time: number, column: readonly Pick<Key, 'value' | 'inTangent' | 'outTangent'>[]): void => {
    times.push(time);
    for (const { value, inTangent, outTangent } of column) {
      values.push(value);
      inTangents.push(inTangent);
      outTangents.push(outTangent);
    }
  };
  const count = aligned[0].length;
  for (let first = 0, last = 0; first < count; first = ++last) {
    const { time } = aligned[0][first];
    while (aligned[0][last + 1]?.time === time) last++;
    const arriving = aligned.map((keys) => {
      const held = first > 0 && isStep(keys[first - 1], keys[first]);
      const { inTangent } = keys[first];
      return {
        value: keys[held ? first - 1 : first].value,
        inTangent: held || !Number.isFinite(inTangent) ? 0 : inTangent,
        outTangent: 0,
      };
    });
    const leaving = aligned.map((keys, i) => ({
      value: keys[last].value,
      inTangent: arriving[i].inTangent,
      outTangent: last + 1 < count && !isStep(keys[last], keys[last + 1]) ? keys[last].outTangent : 0,
    }));
    // A jump becomes two keys with no float32 time between them.
    const jumps = arriving.some(({ value }, i) => value !== leaving[i].value);
    if (jumps && first === 0) {
      add(time, arriving);
      add(-justBefore(-time), leaving);
      continue;
    }
    if (jumps && !allSteps && justBefore(time) > times[times.length - 1]) add(justBefore(time), arriving);
    if (!(time <= times[times.length - 1])) add(time, leaving);
  }
  const interpolation = allSteps || times.length < 2 ? 'step' : linear && lists.every(isLinear) ? 'linear' : 'cubic';
  return createCurve(interpolation, aligned.length, [times, values, inTangents, outTangents]);
}

/** Where each interval is compared with the original. Uneven, so that no whole number of turns hides between them. */
const PROBES = [0.06, 0.19, 0.35, 0.5, 0.67, 0.82, 0.95];
/** The probes can miss the very peak of the error, so they aim below it. */
const PROBE_MARGIN = 0.7;
/** A tiny loop in a long clip could otherwise ask for keys without end. */
const MAX_ADDED_KEYS = 200_000;

/** Linear keys at the original's times, with each interval halved until it is close enough. */
export function resampleTrack(track: Track, clip: Clip, rest: readonly number[], wraps: boolean): Curve {
  const { property } = track;
  const sample = (seconds: number): Float64Array => {
    const value = Float64Array.from(rest);
    sampleTrack(track, seconds, value, 0);
    if (property !== 'rotation') return value;
    const length = Math.hypot(...value);
    return length > 0 ? value.map((part) => part / length) : Float64Array.of(0, 0, 0, 1);
  };
  const seeds = new Set(track.curves.flatMap((curve) => [...curve.times]));
  if (wraps) {
    const rate = Math.min(clip.frameRate, 120);
    for (let time = clip.start; time < clip.end; time += 1 / rate) seeds.add(Math.fround(time));
    seeds.add(clip.end);
  }
  const keyTimes = [...seeds].sort((a, b) => a - b);
  const allowed = PROBE_MARGIN * (property === 'rotation' ? RESAMPLING_ERROR.degrees : allowedError(keyTimes, sample));

  const times = [keyTimes[0]];
  const values = [sample(keyTimes[0])];
  const addKeysUpTo = (end: number): void => {
    const [start, from, to] = [times[times.length - 1], values[values.length - 1], sample(end)];
    // Neighbouring quaternions stay on one side, for players that do not take the shorter arc themselves.
    if (property === 'rotation' && quat.dot(from, to) < 0) for (let i = 0; i < 4; i++) to[i] = -to[i];
    const lastTime = justBefore(end);
    const exceedsError = (time: number): boolean =>
      interpolationError(property, from, to, (time - start) / (end - start), sample(time)) > allowed;
    const probes = PROBES.map((fraction) => Math.fround(start + (end - start) * fraction));
    if (lastTime > start && [lastTime, ...probes].some((time) => time > start && time < end && exceedsError(time))) {
      const jumps =
        interpolationError(property, to, to, 0, sample(lastTime)) > allowed && end - start > 4 * (end - lastTime);
      const middle = jumps && seeds.delete(end) ? lastTime : Math.fround((start + end) / 2);
      addKeysUpTo(middle > start && middle < end ? middle : lastTime);
      addKeysUpTo(end);
      return;
    }
    if (times.length > keyTimes.length + MAX_ADDED_KEYS) {
      throw new InputError(
        `A ${property} track of ${clip.name} would need over ${counted(MAX_ADDED_KEYS, 'more key')} in glTF.`,
      );
    }
    times.push(end);
    values.push(to);
  };
  for (const mark of keyTimes.slice(1)) addKeysUpTo(mark);
  const numbers = values.flatMap((value) => [...value]);
  return createCurve(property === 'rotation' ? 'slerp' : 'linear', rest.length, [times, numbers]);
}

function allowedError(keyTimes: readonly number[], sample: (seconds: number) => Float64Array): number {
  const [low, high] = [sample(keyTimes[0]), sample(keyTimes[0])];
  for (const [at, mark] of keyTimes.entries()) {
    for (const fraction of [0, ...PROBES]) {
      for (const [i, value] of sample(mark + ((keyTimes[at + 1] ?? mark) - mark) * fraction).entries()) {
        low[i] = Math.min(low[i], value);
        high[i] = Math.max(high[i], value);
      }
    }
  }
  // Never finer than float32 can store.
  return Math.max(
    ...high.map((top, i) => Math.max((top - low[i]) * RESAMPLING_ERROR.fraction, Math.abs(top) * 2 ** -22)),
  );
}

/** How far `actual` is from the point `s` of the way between two keys. Degrees for a rotation. */
function interpolationError(
  property: TrackProperty,
  from: Float64Array,
  to: Float64Array,
  s: number,
  actual: Float64Array,
): number {
  if (property !== 'rotation') {
    return actual.reduce((max, part, i) => Math.max(max, Math.abs(from[i] + (to[i] - from[i]) * s - part)), 0);
  }
  const angle = Math.acos(Math.min(1, quat.dot(from, to)));
  const [a, b] = angle < 1e-6 ? [1 - s, s] : [1 - s, s].map((fraction) => Math.sin(fraction * angle) / Math.sin(angle));
  return (Math.acos(Math.min(1, Math.abs(a * quat.dot(from, actual) + b * quat.dot(to, actual)))) * 360) / Math.PI;
}
