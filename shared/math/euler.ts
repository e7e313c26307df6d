// Rotations as artists read them: degrees about X, then Y, then Z, which is Maya's and Blender's default order.
import { quat } from 'gl-matrix';
import { eulerToQuaternion, quaternionToEuler } from '../animation/euler.js';
import type { Point } from './bounds.js';

export function quaternionOf(degrees: Readonly<Point>): number[] {
  const rotation = new Float64Array(4);
  eulerToQuaternion(Float64Array.from(degrees), 'XYZ', rotation, 0);
  return [...rotation];
}

/**
 * Many triples give one rotation. Without `near`, Y is within ±90°. With it, the triple is the one closest to `near`,
 * so that an angle reads as it was typed.
 */
export function degreesOf(rotation: Readonly<quat>, near?: Readonly<Point>): Point {
  const [x, y, z] = quaternionToEuler(quat.normalize([0, 0, 0, 1], rotation), 'XYZ', near ?? [0, 0, 0]);
  const opposite = (angle: number): number => angle - 180 * (Math.sign(angle) || -1);
  return near || Math.abs(y) <= 90.001 ? [x, y, z] : [opposite(x), -opposite(y), opposite(z)];
}

/** The angle from one rotation to the other, from 0 to 180. */
export function degreesBetween(a: Readonly<quat>, b: Readonly<quat>): number {
  const [x, y, z, w] = quat.multiply([0, 0, 0, 1], quat.conjugate([0, 0, 0, 1], a), b);
  return 2 * Math.atan2(Math.hypot(x, y, z), Math.abs(w)) * (180 / Math.PI);
}
