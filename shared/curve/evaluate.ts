import type { FloatArray } from '../math/transform.js';
import type { Curve } from './curve.js';

/** The last key at or before `seconds`, or 0 before the first. */
export function findKey(times: Float32Array, seconds: number): number {
  let low = 0;
  let high = times.length;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= seconds) low = middle;
    else high = middle;
  }
  return low;
}

/** Writes the curve's value at `out[offset]`, holding the end keys outside it. A curve with no keys gives zeros. */
export function evaluateCurve(curve: Curve, seconds: number, out: FloatArray, offset: number): void {
  const { interpolation, width, times, values } = curve;
  if (times.length === 0) {
    out.fill(0, offset, offset + width);
    return;
  }
  const key = findKey(times, seconds);
  const a = key * width;
  const b = a + width;
  if (interpolation === 'step' || key === times.length - 1 || seconds <= times[key]) {
    for (let i = 0; i < width; i++) out[offset + i] = values[a + i];
    return;
  }
  const span = times[key + 1] - times[key];
  const s = (seconds - times[key]) / span;
  if (interpolation === 'slerp') slerp(values, a, b, s, out, offset);
  else if (interpolation === 'linear') {
    for (let i = 0; i < width; i++) out[offset + i] = values[a + i] * (1 - s) + values[b + i] * s;
  } else {
    // The cubic Hermite basis.
    const toB = s * s * (3 - 2 * s);
    const leaving = s * (1 - s) * (1 - s) * span;
    const arriving = s * s * (s - 1) * span;
    for (let i = 0; i < width; i++) {
      out[offset + i] =
        values[a + i] * (1 - toB) +
        values[b + i] * toB +
        curve.outTangents[a + i] * leaving +
        curve.inTangents[b + i] * arriving;
    }
  }
}

/** The shorter arc between two quaternions, which need not be of unit length. */
function slerp(values: Float32Array, a: number, b: number, s: number, out: FloatArray, offset: number): void {
  let dot = 0;
  let squaredA = 0;
  let squaredB = 0;
  for (let i = 0; i < 4; i++) {
    dot += values[a + i] * values[b + i];
    squaredA += values[a + i] * values[a + i];
    squaredB += values[b + i] * values[b + i];
  }
  const lengthA = Math.sqrt(squaredA) || 1;
  const lengthB = Math.sqrt(squaredB) || 1;
  const cosine = Math.abs(dot) / (lengthA * lengthB);
  let shareA = 1 - s;
  let shareB = s;
  if (cosine < 1 - 1e-9) {
    const angle = Math.acos(cosine);
    const sine = Math.sin(angle);
    shareA = Math.sin(shareA * angle) / sine;
    shareB = Math.sin(shareB * angle) / sine;
  }
  shareA /= lengthA;
  shareB /= dot < 0 ? -lengthB : lengthB;
  for (let i = 0; i < 4; i++) out[offset + i] = values[a + i] * shareA + values[b + i] * shareB;
}
