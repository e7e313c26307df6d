// Vectors and quaternions in typed arrays, for loops over faces and for every frame. gl-matrix has the same, but it meets
// every kind of array, and so is several times slower and allocates.
import type { FloatArray } from './transform.js';

export const vector = (): Float64Array => new Float64Array(3);

export const dotOf = (a: Float64Array, b: Float64Array): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export const lengthOf = (a: Float64Array): number => Math.sqrt(dotOf(a, a));

/** In place. Zero stays zero. */
export function normalize(a: Float64Array): Float64Array {
  const squared = dotOf(a, a);
  const scale = squared > 0 ? 1 / Math.sqrt(squared) : squared;
  for (let axis = 0; axis < 3; axis++) a[axis] *= scale;
  return a;
}

/** `out` may be either of the others. */
export function cross(a: Float64Array, b: Float64Array, out: Float64Array): Float64Array {
  const x = a[1] * b[2] - a[2] * b[1];
  const y = a[2] * b[0] - a[0] * b[2];
  out[2] = a[0] * b[1] - a[1] * b[0];
  out[0] = x;
  out[1] = y;
  return out;
}

/** The product of two quaternions, of which `b` acts first. It and the result lie at `at`, and `out` may be either. */
export function multiplyTurns<Out extends FloatArray>(a: ArrayLike<number>, b: FloatArray, out: Out, at = 0): Out {
  const x = a[0] * b[at + 3] + a[3] * b[at] + a[1] * b[at + 2] - a[2] * b[at + 1];
  const y = a[1] * b[at + 3] + a[3] * b[at + 1] + a[2] * b[at] - a[0] * b[at + 2];
  const z = a[2] * b[at + 3] + a[3] * b[at + 2] + a[0] * b[at + 1] - a[1] * b[at];
  out[at + 3] = a[3] * b[at + 3] - a[0] * b[at] - a[1] * b[at + 1] - a[2] * b[at + 2];
  out[at] = x;
  out[at + 1] = y;
  out[at + 2] = z;
  return out;
}
