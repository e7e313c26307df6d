// Dual quaternions carry only rotation and translation. So each palette matrix is split as rigid × stretch:
// stretches (scale, shear and mirroring) blend linearly and apply first, then the blended rigid motion.
import { mat3, quat } from 'gl-matrix';
import { composeMatrix, IDENTITY_TRANSFORM, ROTATION, TRANSLATION } from '../math/transform.js';
import type { Influences } from '../rig/rig.js';

/** A slot's numbers: the real quaternion, the dual quaternion, and the stretch's three columns, each padded to four. */
export const DUAL_SIZE = 20;
const DUAL = 4;
const STRETCH = 8;

const rotation = new Float64Array(9);
const cofactors = new Float64Array(9);
const real = new Float64Array(4);

/** Splits the 4×4 matrix in `slot` of `matrices` into the same slot of `duals`. */
export function splitMatrix(matrices: Float32Array, slot: number, duals: Float32Array): void {
  const from = slot * 16;
  const to = slot * DUAL_SIZE;
  findNearestRotation(matrices, from);
  quat.normalize(real, quat.fromMat3(real, rotation));
  const x = matrices[from + 12] / 2;
  const y = matrices[from + 13] / 2;
  const z = matrices[from + 14] / 2;
  for (let i = 0; i < 4; i++) duals[to + i] = real[i];
  duals[to + DUAL] = x * real[3] + y * real[2] - z * real[1];
  duals[to + DUAL + 1] = y * real[3] + z * real[0] - x * real[2];
  duals[to + DUAL + 2] = z * real[3] + x * real[1] - y * real[0];
  duals[to + DUAL + 3] = -x * real[0] - y * real[1] - z * real[2];
  // stretch = rotation⁻¹ × matrix, so that the two always multiply back to the matrix.
  mat3.fromQuat(rotation, real);
  for (let column = 0; column < 12; column += 4) {
    for (let row = 0; row < 3; row++) {
      let sum = 0;
      for (let k = 0; k < 3; k++) sum += rotation[row * 3 + k] * matrices[from + column + k];
      duals[to + STRETCH + column + row] = sum;
    }
  }
}

/** Polar decomposition by Newton's iteration, into `rotation`. A singular matrix has no rotation of its own. */
function findNearestRotation(matrices: Float32Array, from: number): void {
  for (let column = 0; column < 3; column++) {
    for (let row = 0; row < 3; row++) rotation[column * 3 + row] = matrices[from + column * 4 + row];
  }
  for (let step = 0; step < 30; step++) {
    // The inverse transpose times the determinant: each column is the cross product of the other two.
    for (let at = 0, a = 3, b = 6; at < 9; a = b, b = at, at += 3) {
      cofactors[at] = rotation[a + 1] * rotation[b + 2] - rotation[a + 2] * rotation[b + 1];
      cofactors[at + 1] = rotation[a + 2] * rotation[b] - rotation[a] * rotation[b + 2];
      cofactors[at + 2] = rotation[a] * rotation[b + 1] - rotation[a + 1] * rotation[b];
    }
    const determinant = rotation[0] * cofactors[0] + rotation[1] * cofactors[1] + rotation[2] * cofactors[2];
    if (!(Math.abs(determinant) > 0)) {
      mat3.identity(rotation);
      return;
    }
    // This negates a mirroring matrix, which leaves a proper rotation, and the same for every joint of a mirrored rig.
    const toUnit = 1 / Math.cbrt(determinant);
    let change = 0;
    for (let i = 0; i < 9; i++) {
      const next = ((rotation[i] + cofactors[i] * toUnit) * toUnit) / 2;
      change += Math.abs(next - rotation[i]);
      rotation[i] = next;
    }
    if (change < 1e-6) return;
  }
}

const sum = new Float64Array(DUAL_SIZE);
const rigid = Float64Array.from(IDENTITY_TRANSFORM);
const rigidMatrix = new Float64Array(16);

/** Writes the 4×4 matrix that dual quaternion blending gives a vertex with at least one influence. */
export function blendDuals(duals: Float32Array, influences: Influences, vertex: number, out: Float64Array): void {
  const { perVertex, slots, weights } = influences;
  const start = vertex * perVertex;
  const heaviest = slots[start] * DUAL_SIZE;
  sum.fill(0);
  for (let i = start; i < start + perVertex && weights[i] !== 0; i++) {
    const at = slots[i] * DUAL_SIZE;
    // q and −q are one rotation; taking the one nearer the heaviest influence keeps the blend on the short arc.
    let dot = 0;
    for (let k = 0; k < 4; k++) dot += duals[at + k] * duals[heaviest + k];
    for (let k = 0; k < STRETCH; k++) sum[k] += duals[at + k] * (dot < 0 ? -weights[i] : weights[i]);
    for (let k = STRETCH; k < DUAL_SIZE; k++) sum[k] += duals[at + k] * weights[i];
  }
  // translation = 2 × dual × conjugate(real) ÷ |real|²
  const k = 2 / (sum[0] ** 2 + sum[1] ** 2 + sum[2] ** 2 + sum[3] ** 2);
  for (let axis = 0; axis < 3; axis++) {
    const next = (axis + 1) % 3;
    const last = (axis + 2) % 3;
    rigid[TRANSLATION + axis] =
      k *
      (sum[3] * sum[DUAL + axis] -
        sum[DUAL + 3] * sum[axis] +
        sum[next] * sum[DUAL + last] -
        sum[last] * sum[DUAL + next]);
  }
  for (let i = 0; i < 4; i++) rigid[ROTATION + i] = sum[i];
  composeMatrix(rigid, 0, rigidMatrix, 0);
  out.set(rigidMatrix);
  for (let column = 0; column < 12; column += 4) {
    const at = STRETCH + column;
    for (let row = 0; row < 3; row++) {
      out[column + row] =
        rigidMatrix[row] * sum[at] + rigidMatrix[4 + row] * sum[at + 1] + rigidMatrix[8 + row] * sum[at + 2];
    }
  }
}
