// A node's local transform: translation × rotation × scale × shear, stored as 13 numbers in a row.
// Matrices are 4×4 and column-major, as in glTF. Quaternions are x, y, z, w.
import { quat, vec3 } from 'gl-matrix';

export const TRANSLATION = 0;
export const ROTATION = 3;
export const SCALE = 7;
/** The xy, xz and yz entries of a unit upper-triangular matrix. Only a node stored as a matrix has any. */
export const SHEAR = 10;
export const TRANSFORM_SIZE = 13;

export const IDENTITY_TRANSFORM: readonly number[] = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0];
export const IDENTITY_MATRIX: Float64Array = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);

/** In doubles: gl-matrix's own matrices are float32. */
export const identityMatrix = (): Float64Array => IDENTITY_MATRIX.slice();

/** A transform without shear, as glTF spells it. */
export interface Trs {
  readonly translation: readonly number[];
  readonly rotation: readonly number[];
  readonly scale: readonly number[];
}

export const NO_TRANSFORM: Trs = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };

export type FloatArray = Float32Array | Float64Array;

/** A view of matrix number `index` in a flat array of them. */
export function matrixAt<T extends FloatArray>(matrices: T, index: number): T {
  return matrices.subarray(index * 16, index * 16 + 16) as T;
}

/** Writes the matrix of the transform at `from`. The rotation is normalised; a zero one counts as none. */
export function composeMatrix(transforms: ArrayLike<number>, from: number, out: FloatArray, to: number): void {
  const x = transforms[from + ROTATION];
  const y = transforms[from + ROTATION + 1];
  const z = transforms[from + ROTATION + 2];
  const w = transforms[from + ROTATION + 3];
  const lengthSquared = x * x + y * y + z * z + w * w;
  const k = lengthSquared > 0 ? 2 / lengthSquared : 0;
  const sx = transforms[from + SCALE];
  const sy = transforms[from + SCALE + 1];
  const sz = transforms[from + SCALE + 2];
  out[to] = (1 - k * (y * y + z * z)) * sx;
  out[to + 1] = k * (x * y + z * w) * sx;
  out[to + 2] = k * (x * z - y * w) * sx;
  out[to + 4] = k * (x * y - z * w) * sy;
  out[to + 5] = (1 - k * (x * x + z * z)) * sy;
  out[to + 6] = k * (y * z + x * w) * sy;
  out[to + 8] = k * (x * z + y * w) * sz;
  out[to + 9] = k * (y * z - x * w) * sz;
  out[to + 10] = (1 - k * (x * x + y * y)) * sz;
  for (let row = 0; row < 3; row++) {
    out[to + 8 + row] +=
      out[to + row] * transforms[from + SHEAR + 1] + out[to + 4 + row] * transforms[from + SHEAR + 2];
    out[to + 4 + row] += out[to + row] * transforms[from + SHEAR];
    out[to + 12 + row] = transforms[from + TRANSLATION + row];
    out[to + row * 4 + 3] = 0;
  }
  out[to + 15] = 1;
}

/** out = a × b, for affine matrices at those offsets. `out` may be `b`. */
export function multiplyAffine(
  a: FloatArray,
  atA: number,
  b: FloatArray,
  atB: number,
  out: FloatArray,
  to: number,
): void {
  for (let column = 0; column < 16; column += 4) {
    const x = b[atB + column];
    const y = b[atB + column + 1];
    const z = b[atB + column + 2];
    const w = column === 12 ? 1 : 0;
    out[to + column] = a[atA] * x + a[atA + 4] * y + a[atA + 8] * z + a[atA + 12] * w;
    out[to + column + 1] = a[atA + 1] * x + a[atA + 5] * y + a[atA + 9] * z + a[atA + 13] * w;
    out[to + column + 2] = a[atA + 2] * x + a[atA + 6] * y + a[atA + 10] * z + a[atA + 14] * w;
    out[to + column + 3] = w;
  }
}

/** Of the upper 3×3. Negative when the matrix mirrors. */
export function determinantAt(m: ArrayLike<number>, at: number): number {
  return (
    m[at] * (m[at + 5] * m[at + 10] - m[at + 6] * m[at + 9]) +
    m[at + 1] * (m[at + 6] * m[at + 8] - m[at + 4] * m[at + 10]) +
    m[at + 2] * (m[at + 4] * m[at + 9] - m[at + 5] * m[at + 8])
  );
}

/** The transform of an affine matrix, by Gram-Schmidt. A mirror becomes a negative X scale. */
export function decomposeMatrix(m: ArrayLike<number>): number[] {
  const columns = [0, 4, 8].map((at): vec3 => [m[at], m[at + 1], m[at + 2]]);
  const negligible = 1e-12 * Math.max(...columns.map(vec3.length));
  const found: (vec3 | null)[] = [];
  for (const column of columns) {
    const remainder = withoutComponentsAlong(column, found);
    found.push(vec3.length(remainder) > negligible ? vec3.normalize(remainder, remainder) : null);
  }
  // A zero scale leaves its axis free: any direction that completes the frame will do.
  const axes = found.map((axis, i): vec3 => {
    const free = (): vec3[] => UNIT_AXES.map((unit) => withoutComponentsAlong(unit, found));
    const chosen = axis ?? vec3.normalize([0, 0, 0], free().sort((a, b) => vec3.length(b) - vec3.length(a))[0]);
    found[i] = chosen;
    return chosen;
  });
  if (vec3.dot(axes[0], vec3.cross([0, 0, 0], axes[1], axes[2])) < 0) vec3.negate(axes[0], axes[0]);
  const scale = axes.map((axis, i) => vec3.dot(axis, columns[i]));
  const shear = (row: number, column: number): number =>
    Math.abs(scale[row]) > negligible ? vec3.dot(axes[row], columns[column]) / scale[row] : 0;
  const rotation = quat.fromMat3(
    [0, 0, 0, 1],
    axes.flatMap((axis) => [...axis]),
  );
  return [m[12], m[13], m[14], ...rotation, ...scale, shear(0, 1), shear(0, 2), shear(1, 2)];
}

/** Any shear is lost. */
export function trsOf(matrix: ArrayLike<number>): Record<keyof Trs, number[]> {
  const parts = decomposeMatrix(matrix);
  return {
    translation: parts.slice(TRANSLATION, ROTATION),
    rotation: parts.slice(ROTATION, SCALE),
    scale: parts.slice(SCALE, SHEAR),
  };
}

/** Less shear than this is rounding in the file's decimals. */
const MIN_SHEAR = 1e-4;

export const isSheared = (matrix: ArrayLike<number>): boolean =>
  decomposeMatrix(matrix)
    .slice(SHEAR)
    .some((shear) => Math.abs(shear) > MIN_SHEAR);

export const rotationOf = (matrix: ArrayLike<number>): number[] => trsOf(matrix).rotation;

export const UNIT_AXES: readonly [number, number, number][] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

function withoutComponentsAlong(vector: vec3, axes: readonly (vec3 | null)[]): vec3 {
  const remainder = vec3.copy([0, 0, 0], vector);
  for (const axis of axes) if (axis) vec3.scaleAndAdd(remainder, remainder, axis, -vec3.dot(axis, remainder));
  return remainder;
}

export const Z_UP_TO_Y_UP: readonly number[] = [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1];
