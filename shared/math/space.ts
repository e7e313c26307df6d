// Small geometry on flat arrays, in doubles.
import { mat4, vec3 } from 'gl-matrix';
import type { Point } from './bounds.js';
import { clamp } from './clamp.js';
import { determinantAt, IDENTITY_MATRIX, matrixAt } from './transform.js';

export const pointAt = (points: ArrayLike<number>, index: number): Point => [
  points[index * 3],
  points[index * 3 + 1],
  points[index * 3 + 2],
];

/** The translation of matrix number `index`. */
export const originAt = (matrices: ArrayLike<number>, index = 0): Point => [
  matrices[index * 16 + 12],
  matrices[index * 16 + 13],
  matrices[index * 16 + 14],
];

/** The geometric mean of its scales. */
export const scaleAt = (matrices: ArrayLike<number>, index = 0): number =>
  Math.cbrt(Math.abs(determinantAt(matrices, index * 16)));

/** A view of a node's world matrix, or the identity for -1, which is above the roots. */
export const worldAt = (worlds: Float64Array, node: number): Float64Array =>
  node < 0 ? IDENTITY_MATRIX : matrixAt(worlds, node);

export const product = (a: mat4, b: mat4): Float64Array => mat4.multiply(new Float64Array(16), a, b) as Float64Array;

/** Null for a singular matrix. */
export const inverse = (m: mat4): Float64Array | null => mat4.invert(new Float64Array(16), m) as Float64Array | null;

export const inverseOrIdentity = (m: mat4): Float64Array => inverse(m) ?? IDENTITY_MATRIX;

export const transformed = (m: mat4, point: vec3): Point => vec3.transformMat4([0, 0, 0], point, m) as Point;

/** `transformed`, for a whole array of points. */
export function transformAll(m: Float64Array, points: Float32Array, out: Float64Array): void {
  for (let at = 0; at < points.length; at += 3) {
    const x = points[at];
    const y = points[at + 1];
    const z = points[at + 2];
    const w = m[3] * x + m[7] * y + m[11] * z + m[15] || 1;
    for (let row = 0; row < 3; row++) out[at + row] = (m[row] * x + m[row + 4] * y + m[row + 8] * z + m[row + 12]) / w;
  }
}

export function meanPoint(points: readonly Point[]): Point {
  const mean: Point = [0, 0, 0];
  for (const point of points) for (let axis = 0; axis < 3; axis++) mean[axis] += point[axis] * (1 / points.length);
  return mean;
}

/** Between point i of `a` and point j of `b`. */
export function distanceAt(a: ArrayLike<number>, i: number, b: ArrayLike<number>, j: number): number {
  const x = a[i * 3] - b[j * 3];
  const y = a[i * 3 + 1] - b[j * 3 + 1];
  const z = a[i * 3 + 2] - b[j * 3 + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

export function distanceToSegment(point: vec3, from: vec3, to: vec3): number {
  const along = vec3.sub([0, 0, 0], to, from);
  const t = vec3.dot(vec3.sub([0, 0, 0], point, from), along) / vec3.squaredLength(along) || 0;
  return vec3.distance(point, vec3.scaleAndAdd(along, from, along, clamp(t, 0, 1)));
}

export const isFiniteAt = (points: ArrayLike<number>, index: number): boolean =>
  Number.isFinite(points[index * 3] + points[index * 3 + 1] + points[index * 3 + 2]);
