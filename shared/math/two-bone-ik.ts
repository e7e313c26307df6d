import { quat, vec3 } from 'gl-matrix';
import { clamp } from './clamp.js';

/** Of a limb's full length. At full stretch a knee would snap straight. */
const MAX_REACH = 0.999;

/** Rotations in the space of the points. */
export interface LimbTurns {
  /** About the middle joint, where it is before the swing. */
  readonly bend: quat;
  /** About the top joint. */
  readonly swing: quat;
}

/**
 * Brings the end of a limb of two bones to the target, or as near as it reaches. `hinge` is the axis about which a
 * positive turn bends the limb more. It is asked for because a straight limb does not show it.
 */
export function solveTwoBones(top: vec3, middle: vec3, end: vec3, target: vec3, hinge: vec3): LimbTurns {
  const axis = vec3.normalize([0, 0, 0], hinge);
  const [upper, lower] = [vec3.subtract([0, 0, 0], middle, top), vec3.subtract([0, 0, 0], end, middle)];
  const full = vec3.length(upper) + vec3.length(lower);
  const reach = Math.min(vec3.distance(top, target), Math.max(MAX_REACH * full, vec3.distance(top, end)));
  // The law of cosines, on the parts of the bones that lie across the hinge.
  const [a, b] = [upper, lower].map((bone) => vec3.scaleAndAdd([0, 0, 0], bone, axis, -vec3.dot(bone, axis)));
  const along = vec3.dot(upper, axis) + vec3.dot(lower, axis);
  const cosine =
    (reach ** 2 - along ** 2 - vec3.squaredLength(a) - vec3.squaredLength(b)) / (2 * vec3.length(a) * vec3.length(b));
  const now = Math.atan2(vec3.dot(vec3.cross([0, 0, 0], a, b), axis), vec3.dot(a, b));
  const angle = Math.acos(clamp(cosine, -1, 1)) - now || 0;
  const bend = quat.setAxisAngle([0, 0, 0, 1], axis, angle);
  const bent = vec3.add([0, 0, 0], upper, vec3.transformQuat([0, 0, 0], lower, bend));
  const wanted = vec3.subtract([0, 0, 0], target, top);
  return { bend, swing: quat.rotationTo([0, 0, 0, 1], vec3.normalize(bent, bent), vec3.normalize(wanted, wanted)) };
}
