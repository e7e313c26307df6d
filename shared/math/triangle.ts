// One triangle of a mesh. A ray and a nearest point each return a distance, and write the barycentric weights there.

import type { Point } from './bounds.js';

/** Triangles overlap by this fraction, so that rounding lets no ray slip between two that share an edge. */
const ON_EDGE = 1e-9;
/** The squared sine of a corner below which a triangle is a segment. */
const SLIVER = 1e-14;

/** Writes the normal, with twice the triangle's area as its length. */
export function faceNormal(
  positions: Float32Array | Float64Array,
  corners: Uint32Array,
  triangle: number,
  out: Float64Array,
): Float64Array {
  const a = corners[triangle * 3] * 3;
  const b = corners[triangle * 3 + 1] * 3;
  const c = corners[triangle * 3 + 2] * 3;
  const bx = positions[b] - positions[a];
  const by = positions[b + 1] - positions[a + 1];
  const bz = positions[b + 2] - positions[a + 2];
  const cx = positions[c] - positions[a];
  const cy = positions[c + 1] - positions[a + 1];
  const cz = positions[c + 2] - positions[a + 2];
  out[0] = by * cz - bz * cy;
  out[1] = bz * cx - bx * cz;
  out[2] = bx * cy - by * cx;
  return out;
}

/** Möller and Trumbore's test, from either side. Infinity for a miss. `direction` is of unit length. */
export function meetRay(
  origin: ArrayLike<number>,
  direction: ArrayLike<number>,
  positions: ArrayLike<number>,
  corners: ArrayLike<number>,
  triangle: number,
  weights: Point,
): number {
  const a = corners[triangle * 3] * 3;
  const b = corners[triangle * 3 + 1] * 3;
  const c = corners[triangle * 3 + 2] * 3;
  const bx = positions[b] - positions[a];
  const by = positions[b + 1] - positions[a + 1];
  const bz = positions[b + 2] - positions[a + 2];
  const cx = positions[c] - positions[a];
  const cy = positions[c + 1] - positions[a + 1];
  const cz = positions[c + 2] - positions[a + 2];
  const x = origin[0] - positions[a];
  const y = origin[1] - positions[a + 1];
  const z = origin[2] - positions[a + 2];
  const px = direction[1] * cz - direction[2] * cy;
  const py = direction[2] * cx - direction[0] * cz;
  const pz = direction[0] * cy - direction[1] * cx;
  const determinant = bx * px + by * py + bz * pz;
  const u = (x * px + y * py + z * pz) / determinant;
  if (!(u >= -ON_EDGE && u <= 1 + ON_EDGE)) return Infinity;
  const qx = y * bz - z * by;
  const qy = z * bx - x * bz;
  const qz = x * by - y * bx;
  const v = (direction[0] * qx + direction[1] * qy + direction[2] * qz) / determinant;
  const distance = (cx * qx + cy * qy + cz * qz) / determinant;
  // A ray that starts on the triangle may come out a rounding error behind it.
  if (!(v >= -ON_EDGE && u + v <= 1 + ON_EDGE && distance > -Number.EPSILON)) return Infinity;
  weights[0] = Math.max(0, 1 - u - v);
  weights[1] = Math.max(0, u);
  weights[2] = Math.max(0, v);
  return Math.max(0, distance);
}

export function nearestOnTriangle(
  point: Point,
  positions: ArrayLike<number>,
  corners: ArrayLike<number>,
  triangle: number,
  weights: Point,
): number {
  const a = corners[triangle * 3] * 3;
  const b = corners[triangle * 3 + 1] * 3;
  const c = corners[triangle * 3 + 2] * 3;
  // Dot products among the sides from a to b and to c, and the way from a to the point.
  let bb = 0;
  let bc = 0;
  let cc = 0;
  let pb = 0;
  let pc = 0;
  for (let axis = 0; axis < 3; axis++) {
    const toB = positions[b + axis] - positions[a + axis];
    const toC = positions[c + axis] - positions[a + axis];
    const toPoint = point[axis] - positions[a + axis];
    bb += toB * toB;
    bc += toB * toC;
    cc += toC * toC;
    pb += toPoint * toB;
    pc += toPoint * toC;
  }
  const area = bb * cc - bc * bc;
  let u = (pb * cc - pc * bc) / area;
  let v = (pc * bb - pb * bc) / area;
  if (!(u >= 0 && v >= 0 && u + v <= 1 && area > SLIVER * bb * cc)) {
    // The nearest on each side, and its squared distance less that of corner a.
    const ab = onSide(pb / bb);
    const ac = onSide(pc / cc);
    const far = onSide((pc - pb + bb - bc) / (bb + cc - 2 * bc));
    const near = 1 - far;
    const byAb = ab * (ab * bb - 2 * pb);
    const byAc = ac * (ac * cc - 2 * pc);
    const byBc = near * (near * bb + 2 * far * bc - 2 * pb) + far * (far * cc - 2 * pc);
    const least = Math.min(byAb, byAc, byBc);
    u = least === byAb ? ab : least === byAc ? 0 : near;
    v = least === byAb ? 0 : least === byAc ? ac : far;
  }
  weights[0] = Math.max(0, 1 - u - v);
  weights[1] = u;
  weights[2] = v;
  let squared = 0;
  for (let axis = 0; axis < 3; axis++) {
    const away = weights[0] * positions[a + axis] + u * positions[b + axis] + v * positions[c + axis] - point[axis];
    squared += away * away;
  }
  return Math.sqrt(squared);
}

/** A side without length gives NaN, and so its start. */
const onSide = (fraction: number): number => (fraction > 0 ? Math.min(fraction, 1) : 0);
