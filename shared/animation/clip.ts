import { type Curve, playable } from '../curve/curve.js';
import { evaluateCurve } from '../curve/evaluate.js';
import { enforceLimit } from '../limits.js';
import type { FloatArray } from '../math/transform.js';
import { inferFrameRate } from './frames.js';

export type TrackProperty = 'translation' | 'rotation' | 'scale' | 'weights';

/** Binds curves to one property of one node. */
export interface Track {
  readonly node: number;
  readonly property: TrackProperty;
  /** What plays. The curves fill the property's components in turn: one wide curve, or one for each component. */
  readonly curves: readonly Curve[];
  /** The same curves with their keys as the file has them, for checks. */
  readonly stored: readonly Curve[];
  /** The track's place among its glTF animation's channels, or -1 when it has none there. */
  readonly channel: number;
}

export interface Clip {
  readonly name: string;
  /** `file` clips come first in a Rig, under the file's own indices. `attached` ones come from another file. */
  readonly origin: 'file' | 'attached' | 'generated';
  readonly tracks: readonly Track[];
  /** The first and last key, in seconds on the file's own axis. */
  readonly start: number;
  readonly end: number;
  /** Frames a second. Frame 0 is at time 0. */
  readonly frameRate: number;
  /** Whether the file states the rate, its key times imply it, or nothing does. */
  readonly frameRateBasis: 'stated' | 'inferred' | 'assumed';
  /** On an attached clip: the joints, morphs and properties that it animates and the character lacks. */
  readonly unbound?: readonly string[];
}

export function createTrack(node: number, property: TrackProperty, stored: readonly Curve[], channel = -1): Track {
  return { node, property, curves: stored.map(playable), stored, channel };
}

export function createClip(
  name: string,
  origin: Clip['origin'],
  tracks: readonly Track[],
  statedRate: number | null,
): Clip {
  const timeAxes = [...new Set(tracks.flatMap((track) => track.curves.map((curve) => curve.times)))].filter(
    (times) => times.length > 0,
  );
  const start = timeAxes.reduce((first, times) => Math.min(first, times[0]), timeAxes[0]?.[0] ?? 0);
  const end = timeAxes.reduce((last, times) => Math.max(last, times[times.length - 1]), start);
  enforceLimit('clipSeconds', end - start);
  const rate = statedRate ?? inferFrameRate(timeAxes);
  const frameRateBasis = statedRate !== null ? 'stated' : rate !== null ? 'inferred' : 'assumed';
  return { name, origin, tracks, start, end, frameRate: rate ?? 30, frameRateBasis };
}

/** Writes the property's value at `out[offset]`. Components whose curve has no playable key are left alone. */
export function sampleTrack(track: Track, seconds: number, out: FloatArray, offset: number): void {
  for (let i = 0, at = offset; i < track.curves.length; i++) {
    const curve = track.curves[i];
    if (curve.times.length > 0) evaluateCurve(curve, seconds, out, at);
    at += curve.width;
  }
}
