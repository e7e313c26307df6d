import type { FloatArray } from '../math/transform.js';

/** About the parent's axes, first letter first. In Unity's numbering; its default is ZXY. */
export const EULER_ORDERS = ['XYZ', 'XZY', 'YZX', 'YXZ', 'ZXY', 'ZYX'] as const;
export type EulerOrder = (typeof EULER_ORDERS)[number];

const axisOf = (order: EulerOrder, turn: number): number => order.charCodeAt(turn) - 'X'.charCodeAt(0);

/** Writes the quaternion of x, y and z angles in degrees at `out[offset]`. */
export function eulerToQuaternion(degrees: FloatArray, order: EulerOrder, out: FloatArray, offset: number): void {
  out[offset] = out[offset + 1] = out[offset + 2] = 0;
  out[offset + 3] = 1;
  for (let turn = 0; turn < 3; turn++) {
    const axis = axisOf(order, turn);
    const sine = Math.sin((degrees[axis] * Math.PI) / 360);
    const cosine = Math.cos((degrees[axis] * Math.PI) / 360);
    const along = out[offset + axis];
    const next = out[offset + ((axis + 1) % 3)];
    const other = out[offset + ((axis + 2) % 3)];
    const w = out[offset + 3];
    out[offset + axis] = cosine * along + sine * w;
    out[offset + ((axis + 1) % 3)] = cosine * next - sine * other;
    out[offset + ((axis + 2) % 3)] = cosine * other + sine * next;
    out[offset + 3] = cosine * w - sine * along;
  }
}

/** Of all the x, y and z angles in degrees that give this rotation, those closest to `near`. */
export function quaternionToEuler(q: ArrayLike<number>, order: EulerOrder, near: ArrayLike<number>): number[] {
  const [i, j, k] = [0, 1, 2].map((turn) => axisOf(order, turn));
  const sign = (i + 1) % 3 === j ? 1 : -1;
  // Half the sum and half the difference of the outer angles. Gimbal lock leaves one of the two free.
  const [a, b, c, d] = [q[3] - q[j], q[i] + sign * q[k], q[3] + q[j], sign * q[k] - q[i]];
  const [sumWeight, differenceWeight] = [Math.hypot(a, b), Math.hypot(c, d)];
  const radians = Math.PI / 180;
  let [sum, difference] = [Math.atan2(b, a) / radians, Math.atan2(d, c) / radians];
  // The last angle then stays as it was. Keys are float32, so a joint turned by 90° is only this close to the lock.
  if (sumWeight < 1e-6) sum = sign * near[k] - difference;
  if (differenceWeight < 1e-6) difference = sign * near[k] - sum;
  const middle = (2 * Math.atan2(differenceWeight, sumWeight)) / radians - 90;
  const [plain, flipped] = [0, 180].map((flip) => {
    const angles = [0, 0, 0];
    angles[i] = sum - difference + flip;
    angles[j] = flip ? 180 - middle : middle;
    angles[k] = sign * (sum + difference) + flip;
    return angles.map((angle, axis) => angle - 360 * Math.round((angle - near[axis]) / 360));
  });
  const distance = (angles: number[]): number => Math.hypot(...angles.map((angle, axis) => angle - near[axis]));
  return distance(plain) <= distance(flipped) ? plain : flipped;
}
