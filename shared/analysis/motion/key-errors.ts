// Keys that no engine can play as stored: those that are not numbers, and those out of order.
import type { Curve } from '../../curve/curve.js';
import { maxBy } from '../../groups.js';
import { type Clip, createTrack, type Track } from '../../rig/clip.js';
import { cached, type RigAnalysis } from '../analysis.js';
import type { TrackEvent, TrackSpan } from './track-displacement.js';
import { gapOf } from './track-displacement.js';
import { judgedClipsOf, rawQuaternionAt, sampleAt, wholeCurveOf } from './track-keys.js';

/** A quaternion stored in bytes misses unit length by up to 0.8%. Beyond 2%, an engine visibly scales the skin. */
const LENGTH_SLACK = 0.02;

type Flaw =
  | 'a time that is not a number'
  | 'a value that is not a number'
  | 'a tangent that is not a number'
  | 'a zero quaternion'
  | 'a quaternion that is not of unit length';

interface BrokenKey extends TrackSpan {
  readonly flaw: Flaw;
  readonly time: number;
}

export const brokenKeysOf = cached((analysis): BrokenKey[] =>
  judgedClipsOf(analysis).flatMap((clip) =>
    clip.tracks.flatMap((track) => (isPlainlySound(analysis, track) ? [] : findBrokenKeys(clip, track))),
  ),
);

function findBrokenKeys(clip: Clip, track: Track): BrokenKey[] {
  const found = new Map<number, BrokenKey>();
  for (const curve of track.stored) {
    const { times } = curve;
    let from = clip.start;
    for (let key = 0; key < times.length; key++) {
      const flaw = flawOf(curve, key) ?? quaternionFlawOf(track, curve, times[key]);
      const time = Number.isFinite(times[key]) ? times[key] : from;
      if (flaw) {
        const to = Number.isFinite(times[key + 1]) ? times[key + 1] : clip.end;
        found.set(time, { clip, track, flaw, time, from, to });
      }
      from = time;
    }
  }
  return [...found.values()];
}

/** A quick answer for the usual track, whose straight curve plays its keys as they are stored. */
function isPlainlySound(analysis: RigAnalysis, track: Track): boolean {
  const curve = wholeCurveOf(analysis, track);
  if (!curve || curve !== track.stored[0] || curve.inTangents.length > 0) return false;
  const { times, values, width } = curve;
  for (let key = 0, at = 0; key < times.length; key++) {
    let squared = 0;
    for (const end = at + width; at < end; at++) squared += values[at] ** 2;
    if (!Number.isFinite(times[key] + squared)) return false;
    if (track.property === 'rotation' && Math.abs(Math.sqrt(squared) - 1) > LENGTH_SLACK) return false;
  }
  return true;
}

function flawOf({ times, values, width, inTangents, outTangents, tangentModes }: Curve, key: number): Flaw | null {
  if (!Number.isFinite(times[key])) return 'a time that is not a number';
  for (let at = key * width; at < (key + 1) * width; at++) {
    if (!Number.isFinite(values[at])) return 'a value that is not a number';
    if (inTangents.length === 0) continue;
    // In a Unity curve, an infinite tangent is a step.
    const sound = tangentModes
      ? !Number.isNaN(inTangents[at]) && !Number.isNaN(outTangents[at])
      : Number.isFinite(inTangents[at]) && Number.isFinite(outTangents[at]);
    if (!sound) return 'a tangent that is not a number';
  }
  return null;
}

const quaternion = new Float64Array(4);

function quaternionFlawOf(track: Track, curve: Curve, time: number): Flaw | null {
  if (!rawQuaternionAt(track, time, quaternion)) return null;
  const length = Math.sqrt(quaternion[0] ** 2 + quaternion[1] ** 2 + quaternion[2] ** 2 + quaternion[3] ** 2);
  if (length < 1e-3) return 'a zero quaternion';
  // Unity normalises what its four separate curves give, so only a whole quaternion must be of unit length.
  return curve.width === 4 && Math.abs(length - 1) > LENGTH_SLACK ? 'a quaternion that is not of unit length' : null;
}

interface Disorder extends TrackEvent {
  /** Keys earlier than the one before them. The others counted in `keys` share its time. */
  readonly backwards: number;
  readonly keys: number;
}

export const disordersOf = cached((analysis): Disorder[] =>
  judgedClipsOf(analysis).flatMap((clip) => clip.tracks.flatMap((track) => findDisorder(analysis, clip, track) ?? [])),
);

function findDisorder(analysis: RigAnalysis, clip: Clip, track: Track): Disorder | null {
  const frames: number[] = [];
  let [from, to, backwards] = [Infinity, -Infinity, 0];
  for (const { times, tangentModes } of track.stored) {
    for (let key = 1; key < times.length; key++) {
      // Two keys at one time are a way to write a jump in Unity, and forbidden in glTF.
      const misplaced = tangentModes ? times[key] < times[key - 1] : times[key] <= times[key - 1];
      if (!misplaced || !Number.isFinite(times[key] + times[key - 1])) continue;
      if (times[key] < times[key - 1]) backwards++;
      frames.push(times[key], times[key - 1]);
      for (let near = key - 2; near < key + 2; near++) {
        if (!Number.isFinite(times[near])) continue;
        from = Math.min(from, times[near]);
        to = Math.max(to, times[near]);
      }
    }
  }
  if (frames.length === 0) return null;
  // The track plays with whole keys sorted. Sorting the times alone is the other thing that may have been meant.
  const retimed = track.stored.map((curve) => ({ ...curve, times: curve.times.toSorted() }));
  const other = sampleAt(analysis, { ...track, ...createTrack(track.node, track.property, retimed) }, frames);
  const played = sampleAt(analysis, track, frames);
  const gap = gapOf(analysis, track);
  const worst = maxBy([...frames.keys()], (at) => gap(played, at, other, at));
  const width = other.length / frames.length;
  return {
    ...{ clip, track, from, to, backwards, keys: frames.length / 2 },
    time: frames[worst],
    gap: gap(played, worst, other, worst),
    value: other.subarray(worst * width, (worst + 1) * width),
  };
}
