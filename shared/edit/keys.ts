// Small edits to the keys of any curve: one of glTF's wide ones, or one component's.
import { quat } from 'gl-matrix';
import { type Curve, createCurve } from '../curve/curve.js';
import { evaluateCurve } from '../curve/evaluate.js';
import { quaternionToEuler } from '../math/euler.js';
import type { Track } from '../rig/clip.js';
import type { Rig } from '../rig/rig.js';
import type { RigPatch } from './patch.js';

/** One whose values and tangents may be written. */
export const copyCurve = (curve: Curve): Curve => ({
  ...curve,
  values: curve.values.slice(),
  inTangents: curve.inTangents.slice(),
  outTangents: curve.outTangents.slice(),
});

/** The key's value and, on a cubic curve, its two tangents, as views of the curve's arrays. */
export const partsOf = ({ values, inTangents, outTangents, width }: Curve, key: number): Float32Array[] =>
  [values, inTangents, outTangents].map((all) => all.subarray(key * width, (key + 1) * width));

export const keyValue = (curve: Curve, key: number): Float32Array => partsOf(curve, key)[0];

export function curveAt(curve: Curve, seconds: number): Float32Array {
  const value = new Float32Array(curve.width);
  evaluateCurve(curve, seconds, value, 0);
  return value;
}

export const isQuaternion = ({ property }: Track, { width }: Curve): boolean => property === 'rotation' && width === 4;

/** The quaternion, or its negative if that is nearer the other. */
export const sidedWith = (q: Float32Array, other: Float32Array): Float32Array =>
  quat.dot(q, other) < 0 ? q.map((part) => -part) : q;

/** Aims a cubic key's tangents from its neighbour before to its neighbour after. Steps stay steps. */
export function aimTangents(curve: Curve, key: number): void {
  const { times, width } = curve;
  const [before, after] = [Math.max(0, key - 1), Math.min(times.length - 1, key + 1)];
  const [from, to] = [keyValue(curve, before), keyValue(curve, after)];
  const span = times[after] - times[before];
  for (const tangent of partsOf(curve, key).slice(1)) {
    for (let i = 0; i < width; i++)
      if (Number.isFinite(tangent[i])) tangent[i] = span > 0 ? (to[i] - from[i]) / span : 0;
  }
}

/** Curves of the rotation track's own kind, Euler angles or quaternions, that play these rotations at these times. */
export function rotationCurves(track: Track, times: readonly number[], rotations: readonly number[][]): Curve[] {
  const { curves, eulerOrder, parentTurn = [0, 0, 0, 1] } = track;
  const unturn = quat.conjugate([0, 0, 0, 1], [...parentTurn]);
  let previous = curves.flatMap((curve) => [...curveAt(curve, times[0])]);
  const values = rotations.map((rotation) => {
    const own = [...quat.normalize([0, 0, 0, 1], quat.multiply([0, 0, 0, 1], unturn, rotation))];
    if (eulerOrder) previous = quaternionToEuler(own, eulerOrder, previous);
    else previous = quat.dot(own, previous) < 0 ? own.map((part) => -part) : own;
    return previous;
  });
  return curves.map(({ interpolation, width, preWrap, postWrap }, at) => {
    const own = values.flatMap((value) => value.slice(at, at + width));
    const flat = own.map(() => 0);
    const curve = { ...createCurve(interpolation, width, [times, own, flat, flat]), preWrap, postWrap };
    if (interpolation === 'cubic') for (const key of times.keys()) aimTangents(curve, key);
    return curve;
  });
}

/** Stores other curves in these tracks of the Rig's clips. */
export function setCurves({ clips }: Rig, byTrack: ReadonlyMap<Track, readonly Curve[]>): RigPatch {
  const curves = new Map<number, Map<number, readonly Curve[]>>();
  for (const [clip, { tracks }] of clips.entries()) {
    for (const [at, track] of tracks.entries()) {
      const own = byTrack.get(track);
      if (own) curves.set(clip, (curves.get(clip) ?? new Map()).set(at, own));
    }
  }
  return { curves };
}
