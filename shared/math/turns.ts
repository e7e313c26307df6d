// Vectors and rotations as values. These allocate, so they are for work that is done once, not for every drawn frame.
import { quat, vec3 } from 'gl-matrix';

export const NO_TURN: quat = [0, 0, 0, 1];

export const minus = (a: vec3, b: vec3): vec3 => vec3.subtract([0, 0, 0], a, b);
export const plus = (a: vec3, b: vec3, factor = 1): vec3 => vec3.scaleAndAdd([0, 0, 0], a, b, factor);
export const crossed = (a: vec3, b: vec3): vec3 => vec3.cross([0, 0, 0], a, b);
/** Zero stays zero. */
export const unit = (a: vec3): vec3 => vec3.normalize([0, 0, 0], a);
/** The part of a vector that is perpendicular to a unit axis. */
export const across = (a: vec3, axis: vec3): vec3 => plus(a, axis, -vec3.dot(a, axis));

export const turned = (turn: quat, a: vec3): vec3 => vec3.transformQuat([0, 0, 0], a, turn);
/** `b` acts first. */
export const chained = (a: quat, b: quat): quat => quat.multiply([0, 0, 0, 1], a, b);
export const undone = (turn: quat): quat => quat.conjugate([0, 0, 0, 1], turn);
export const blended = (a: quat, b: quat, share: number): quat => quat.slerp([0, 0, 0, 1], a, b, share);
export const about = (axis: vec3, radians: number): quat => quat.setAxisAngle([0, 0, 0, 1], axis, radians);

/** The smallest rotation from one direction to another, and none if either has no length. */
export function swing(from: vec3, to: vec3): quat {
  const [a, b] = [unit(from), unit(to)];
  return vec3.length(a) * vec3.length(b) > 0.5 ? quat.rotationTo([0, 0, 0, 1], a, b) : NO_TURN;
}

/** How far a rotation turns about a unit axis, in radians from −π to π. */
export function twistAbout(turn: quat, axis: vec3): number {
  const along = turn[0] * axis[0] + turn[1] * axis[1] + turn[2] * axis[2];
  return 2 * Math.atan2(turn[3] < 0 ? -along : along, Math.abs(turn[3]));
}

/** The angle about a unit axis from one direction to another, as seen along the axis. */
export function angleAbout(axis: vec3, from: vec3, to: vec3): number {
  const [a, b] = [across(from, axis), across(to, axis)];
  return Math.atan2(vec3.dot(crossed(a, b), axis), vec3.dot(a, b));
}

/** Good for rotations that lie near one another. There must be one. */
export function meanTurn(turns: readonly quat[]): quat {
  const sum: quat = [0, 0, 0, 0];
  for (const turn of turns) quat.add(sum, sum, quat.scale([0, 0, 0, 0], turn, quat.dot(turn, turns[0]) < 0 ? -1 : 1));
  return quat.normalize(sum, sum);
}
