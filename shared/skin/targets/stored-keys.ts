// Plays keys as they are stored, as an engine does that neither sorts nor mends them.
import { type Pose, PROPERTY_OFFSETS } from '../../animation/pose.js';
import { type Curve, EMPTY_CURVE, pickKeys } from '../../curve/curve.js';
import { evaluateCurve, valueAt } from '../../curve/evaluate.js';
import { getOrInsert } from '../../groups.js';
import {
  composeMatrix,
  decomposeMatrix,
  identityMatrix,
  ROTATION,
  SCALE,
  TRANSFORM_SIZE,
} from '../../math/transform.js';
import { type Clip, sampleTrack, type Track } from '../../rig/clip.js';
import type { Rig } from '../../rig/rig.js';

/** A quaternion that misses unit length by less distorts nothing that could be seen. */
const UNIT_SLACK = 1e-3;

interface FlawedTrack {
  readonly track: Track;
  /** Of its quaternions, where any is not 1. */
  readonly lengths: Curve | null;
}

const flawedByClip = new WeakMap<Clip, FlawedTrack[]>();

function findFlawedTracks({ tracks }: Clip): FlawedTrack[] {
  return tracks.flatMap((track) => {
    const curves = track.stored.map((stored, at) => (stored === track.curves[at] ? stored : playedForwards(stored)));
    const lengths = track.property === 'rotation' && curves[0].width === 4 ? lengthsOf(curves[0]) : null;
    const isSound = !lengths && curves.every((curve, at) => curve === track.curves[at]);
    return isSound ? [] : { track: { ...track, curves }, lengths };
  });
}

/**
 * A player steps to the next key once that key's time has come. So it reaches a key that is out of order late, and
 * joins its segment part of the way along. A time or tangent that is not a number makes the value none.
 */
function playedForwards(stored: Curve): Curve {
  const { width, inTangents, outTangents } = stored;
  const [times, values] = [stored.times.slice(), stored.values.slice()];
  let reached = times.find(Number.isFinite) ?? 0;
  for (const [key, time] of stored.times.entries()) {
    const [from, to] = [key * width, (key + 1) * width];
    const next = stored.times[key + 1];
    if (Number.isFinite(time) && time > reached) reached = time;
    times[key] = reached;
    if (time < reached && next > reached)
      evaluateCurve(pickKeys(stored, [key, key + 1], [time, next]), reached, values, from);
    const hasBrokenTangent = [inTangents, outTangents].some((each) => each.subarray(from, to).includes(Number.NaN));
    if (!Number.isFinite(time) || hasBrokenTangent) values.fill(Number.NaN, from, to);
  }
  return { ...stored, times, values };
}

function lengthsOf({ times, values, interpolation }: Curve): Curve | null {
  const lengths = times.map((_, key) => Math.hypot(...values.subarray(key * 4, key * 4 + 4)));
  if (!lengths.some((length) => Math.abs(length - 1) > UNIT_SLACK)) return null;
  return { ...EMPTY_CURVE, interpolation: interpolation === 'step' ? 'step' : 'linear', times, values: lengths };
}

/** Changes a pose that has just been sampled from the clip at that time. */
export function playStoredKeys({ nodes }: Rig, clip: Clip, seconds: number, { locals, morphs }: Pose): void {
  for (const { track, lengths } of getOrInsert(flawedByClip, clip, () => findFlawedTracks(clip))) {
    const { node, property } = track;
    if (property === 'weights') sampleTrack(track, seconds, morphs, nodes.morphStarts[node]);
    else sampleTrack(track, seconds, locals, node * TRANSFORM_SIZE + PROPERTY_OFFSETS[property]);
    const length = lengths ? valueAt(lengths, seconds) : 1;
    if (Math.abs(length - 1) > UNIT_SLACK) distort(locals, node * TRANSFORM_SIZE, length);
  }
}

const [turned, unturned] = [identityMatrix(), identityMatrix()];

/** The usual formula takes a quaternion to be of unit length. For any other it gives I + length² × (R − I). */
function distort(locals: Float64Array, at: number, length: number): void {
  composeMatrix(locals, at, turned, 0);
  composeMatrix(locals.fill(0, at + ROTATION, at + SCALE), at, unturned, 0);
  for (let i = 0; i < 16; i++) turned[i] = unturned[i] + length * length * (turned[i] - unturned[i]);
  locals.set(decomposeMatrix(turned), at);
}
