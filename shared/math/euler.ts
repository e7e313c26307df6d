// Rotations as artists read them: degrees about X, then Y, then Z, which is Maya's and Blender's default order.
import { mat3, quat, vec3 } from 'gl-matrix';
import type { Point } from './bounds.js';

const DEGREES = 180 / Math.PI;

export function quaternionOf([x, y, z]: Readonly<Point>): number[] {
  const rotation = [0, 0, 0, 1];
  quat.rotateZ(rotation, rotation, z / DEGREES);
  quat.rotateY(rotation, rotation, y / DEGREES);
  quat.rotateX(rotation, rotation, x / DEGREES);
  return rotation;
}

/**
 * Many triples give one rotation. Without `near`, Y is within ±90°, and at ±90°, where X and Z turn about one axis,
 * Z is 0. With it, the triple is the one closest to `near`, so that an angle reads as it was typed.
 */
export function degreesOf(rotation: Readonly<quat>, near?: Readonly<Point>): Point {
  const m = mat3.fromQuat(new Float64Array(9), quat.normalize([0, 0, 0, 1], rotation));
  const cosY = Math.hypot(m[0], m[1]);
  const lockedZ = (near?.[2] ?? 0) / DEGREES;
  // Keys are float32, so a joint turned by 90° is only that close to the lock.
  const [x, z] =
    cosY > 1e-6
      ? [Math.atan2(m[5], m[8]), Math.atan2(m[1], m[0])]
      : [Math.atan2(-m[7], m[4]) - Math.sign(m[2]) * lockedZ, lockedZ];
  const usual: Point = [x * DEGREES, Math.atan2(-m[2], cosY) * DEGREES, z * DEGREES];
  if (!near) return usual;
  const [one, other] = [usual, [usual[0] + 180, 180 - usual[1], usual[2] + 180]].map(
    (triple) => triple.map((angle, axis) => angle + 360 * Math.round((near[axis] - angle) / 360)) as Point,
  );
  return vec3.distance(one, near) <= vec3.distance(other, near) ? one : other;
}

/** The angle from one rotation to the other, from 0 to 180. */
export function degreesBetween(a: Readonly<quat>, b: Readonly<quat>): number {
  const [x, y, z, w] = quat.multiply([0, 0, 0, 1], quat.conjugate([0, 0, 0, 1], a), b);
  return 2 * Math.atan2(Math.hypot(x, y, z), Math.abs(w)) * DEGREES;
}
