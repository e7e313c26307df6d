import type { TakeRange } from '../asset/asset.js';
import { type Curve, NO_TANGENTS, playable } from '../curve/curve.js';
import { evaluateCurve } from '../curve/evaluate.js';
import { enforceLimit } from '../limits.js';
import { type EulerOrder, eulerToQuaternion } from '../math/euler.js';
import type { FloatArray } from '../math/transform.js';
import { multiplyTurns } from '../math/vector.js';
import { type ClipRate, DEFAULT_FRAME_RATE, inferFrameRate, timeOfFrame } from './frames.js';
import { AMBIGUOUS } from './match-names.js';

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
  /** Where the file animates a node's morphs one by one: each curve's channel, or -1. `channel` is one of them. */
  readonly morphChannels?: readonly number[];
  /** On a rotation whose three curves are x, y and z angles in degrees. `sampleTrack` still gives a quaternion. */
  readonly eulerOrder?: EulerOrder;
  /** On a rotation: a quaternion that premultiplies the sampled one, where an importer put a rotation above the node. */
  readonly parentTurn?: readonly number[];
  /** Set once its curves differ from those of its file. */
  readonly edited?: boolean;
}

/** Shows and hides a node, with all that is below it. */
export interface VisibilityTrack {
  readonly node: number;
  /** Steps, at 0 while the node is hidden. It has a key. */
  readonly curve: Curve;
  /** As in a Track. */
  readonly channel: number;
}

/** One curve of a Unity file, under Unity's names and in Unity's space and units. */
export interface NamedCurve {
  /** The animated object, below the clip's root. Empty for the root itself, and for a preset. */
  readonly path: string;
  /** Such as `m_LocalPosition.x` or `blendShape.Smile`. A preset's is its index. */
  readonly property: string;
  /** A preset's own name. */
  readonly label?: string;
  /** What plays. Of width 1. */
  readonly curve: Curve;
  /** The keys as the file has them, where those are out of order or not finite. */
  readonly stored?: Curve;
  /** On an Euler angle. */
  readonly eulerOrder?: EulerOrder;
  /** The keys that Unity's editor shows, where the file keeps them apart from those that play. */
  readonly authored?: Curve;
  /** Where it drives the character: curve `component` of that track is this one times `factor`. */
  readonly binding?: { readonly track: number; readonly component: number; readonly factor: number };
  /** On a muscle, or the body's place: the joint that it drives. It has no binding, since its tracks are baked. */
  readonly joint?: number;
  readonly edited?: boolean;
}

export interface Clip extends ClipRate {
  readonly name: string;
  /** `file` clips come first in a Rig, under the file's own indices. `attached` ones come from another file. */
  readonly origin: 'file' | 'attached' | 'generated';
  readonly tracks: readonly Track[];
  /** Absent where the clip shows and hides nothing. */
  readonly visibility?: readonly VisibilityTrack[];
  /** The first and last key, in seconds on the file's own axis. */
  readonly start: number;
  readonly end: number;
  /** On an attached clip: the joints, morphs and properties that it animates and the character lacks. */
  readonly unbound?: readonly string[];
  /** On a retargeted clip: the 4×4 matrix that stands its own file's figure where the character is, at its size. */
  readonly retargeted?: { readonly placement: readonly number[] };
  /** On a clip from a Unity file: all its curves, bound or not, in the file's order. */
  readonly namedCurves?: readonly NamedCurve[];
  /** On a Unity humanoid clip: its settings. Unless it `keepsStart`, it starts above the origin. */
  readonly muscles?: { readonly isMirrored: boolean; readonly keepsStart: boolean };
  /** Set once the user has given it another name than its file has, or another frame rate. */
  readonly renamed?: boolean;
  readonly rateEdited?: boolean;
  /** The parts of it that Unity plays, where a .meta beside the model names any. */
  readonly ranges?: readonly ClipRange[];
}

/** In seconds on the clip's axis. */
export interface ClipRange extends Pick<TakeRange, 'name' | 'loops' | 'blendsEnds'> {
  readonly start: number;
  readonly end: number;
}

/** A range that lies outside the keys is from an older export, and says nothing about this one. */
export function withRanges(clip: Clip, takeRanges: readonly TakeRange[] = []): Clip {
  const ranges = takeRanges
    .map(({ name, loops, blendsEnds, firstFrame, lastFrame }) => ({
      ...{ name, loops, blendsEnds },
      start: Math.max(clip.start, timeOfFrame(firstFrame, clip.frameRate)),
      end: Math.min(clip.end, timeOfFrame(lastFrame, clip.frameRate)),
    }))
    .filter(({ start, end }) => start <= end);
  return ranges.length > 0 ? { ...clip, ranges } : clip;
}

/** As a fraction of a frame: key times are rounded by less. */
const RANGE_SLACK = 0.01;

/** Whether the engine plays from one time to the other in one go. */
export function isPlayed({ ranges, frameRate }: Clip, from: number, to = from): boolean {
  const slack = RANGE_SLACK / frameRate;
  return ranges?.some(({ start, end }) => from > start - slack && to < end + slack) ?? true;
}

export function createTrack(node: number, property: TrackProperty, stored: readonly Curve[], channel = -1): Track {
  return { node, property, curves: stored.map(playable), stored, channel };
}

/** A track that goes straight from key to key, or by the shorter arc if it is a rotation. */
export function straightTrack(
  node: number,
  property: Exclude<TrackProperty, 'weights'>,
  times: Float32Array,
  values: Float32Array,
): Track {
  const [interpolation, width] = property === 'rotation' ? (['slerp', 4] as const) : (['linear', 3] as const);
  return createTrack(node, property, [
    { interpolation, width, times, values, inTangents: NO_TANGENTS, outTangents: NO_TANGENTS },
  ]);
}

export function createClip(
  name: string,
  origin: Clip['origin'],
  tracks: readonly Track[],
  statedRate: number | null,
  namedCurves?: readonly NamedCurve[],
  visibility: readonly VisibilityTrack[] = [],
): Clip {
  const timeAxes = timeAxesOf({ tracks, namedCurves, visibility });
  const start = timeAxes.reduce((first, times) => Math.min(first, times[0]), timeAxes[0]?.[0] ?? 0);
  const end = timeAxes.reduce((last, times) => Math.max(last, times[times.length - 1]), start);
  enforceLimit('clipSeconds', end - start);
  const rate = statedRate ?? inferFrameRate(timeAxes);
  const frameRateBasis = statedRate !== null ? 'stated' : rate !== null ? 'inferred' : 'assumed';
  return {
    name,
    origin,
    tracks,
    start,
    end,
    frameRate: rate ?? DEFAULT_FRAME_RATE,
    frameRateBasis,
    ...(namedCurves && { namedCurves }),
    ...(visibility.length > 0 && { visibility }),
  };
}

/** The key times of a clip's curves. Those that share theirs count once. */
export function timeAxesOf(clip: Pick<Clip, 'tracks' | 'namedCurves' | 'visibility'>): Float32Array[] {
  const { tracks, namedCurves = [], visibility = [] } = clip;
  const curves = [
    ...tracks.flatMap((track) => track.curves),
    ...[...namedCurves, ...visibility].map(({ curve }) => curve),
  ];
  return [...new Set(curves.map((curve) => curve.times))].filter((times) => times.length > 0);
}

/** The clip with other keys, and so perhaps another span. Its rate stays. */
export function withTracks(clip: Clip, tracks: readonly Track[], namedCurves = clip.namedCurves): Clip {
  const { name, origin, frameRate, frameRateBasis } = clip;
  return { ...clip, ...createClip(name, origin, tracks, frameRate, namedCurves, clip.visibility), frameRateBasis };
}

/** After an edit, the file's other spellings of the curve no longer describe it. */
export function withCurve({ authored: _authored, stored: _stored, ...named }: NamedCurve, curve: Curve): NamedCurve {
  return { ...named, curve, edited: true };
}

const angles = new Float64Array(3);

/** Writes the property's value at `out[offset]`. Components whose curve has no playable key are left alone. */
export function sampleTrack(track: Track, seconds: number, out: FloatArray, offset: number): void {
  if (track.eulerOrder !== undefined) {
    for (let axis = 0; axis < 3; axis++) evaluateCurve(track.curves[axis], seconds, angles, axis);
    eulerToQuaternion(angles, track.eulerOrder, out, offset);
  } else {
    for (let i = 0, at = offset; i < track.curves.length; i++) {
      const curve = track.curves[i];
      if (curve.times.length > 0) evaluateCurve(curve, seconds, out, at);
      at += curve.width;
    }
  }
  if (track.parentTurn !== undefined) multiplyTurns(track.parentTurn, out, out, offset);
}

export const hasKeys = (track: Track): boolean => track.curves.some((curve) => curve.times.length > 0);

/** How something that stayed unbound is listed. */
export const unboundLabel = (name: string, match: number): string =>
  match === AMBIGUOUS ? `${name} (several match)` : name;

/** The property of a named curve that is a component of a transform: the vector's name, then the axis. */
export const TRANSFORM_CURVE = /^(m_LocalPosition|m_LocalRotation|localEulerAnglesRaw|m_LocalScale)\.([xyzw])$/;
