import { vec3 } from 'gl-matrix';
import { sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { meanPoint } from '../../math/space.js';
import { crossed, minus, unit } from '../../math/turns.js';
import { type Joint, lengthOf, offsetOf } from './joints.js';

/** The upper and lower arm and the hand, or the upper and lower leg and the foot. */
export type Limb = readonly [upper: Joint, lower: Joint, end: Joint];
/** Left, then right. */
export type LimbPair = readonly [Limb, Limb];

export interface Limbs {
  readonly arms: LimbPair;
  readonly legs: LimbPair;
}

export const limbLength = ([upper, lower, end]: Limb): number => lengthOf(upper, lower) + lengthOf(lower, end);

/** Midway between the two limbs' joints of one kind. */
export const middleOf = (pair: LimbPair, joint: 0 | 1 | 2): Point => meanPoint(pair.map((limb) => limb[joint].head));

/** From between the hips to between the shoulders. */
export const trunkOf = ({ arms, legs }: Limbs): vec3 => minus(middleOf(arms, 0), middleOf(legs, 0));

export const leftOf = ({ legs }: Pick<Limbs, 'legs'>): vec3 => unit(offsetOf(legs[1][0], legs[0][0]));

export const withSidesSwapped = ({ arms, legs }: Limbs): Limbs => ({
  arms: [arms[1], arms[0]],
  legs: [legs[1], legs[0]],
});

/**
 * Positive where the first leg is the left one, up to 1 for each knee and foot. In any pose, knees bend back and feet
 * point forward.
 */
export function sideEvidence(limbs: Limbs): number {
  const left = leftOf(limbs);
  const turn = (from: vec3, to: vec3): number => vec3.dot(crossed(unit(from), unit(to)), left);
  return sumBy(limbs.legs, ([upper, lower, foot]) => {
    const tip = foot.children.length > 0 ? meanPoint(foot.children.map(({ head }) => head)) : foot.tail;
    const shin = offsetOf(lower, foot);
    return turn(offsetOf(upper, lower), shin) - turn(shin, minus(tip, foot.head));
  });
}

/** An ogre stoops by less. The trunk of a quadruped, a bird or a dinosaur lies across its legs. */
const MAX_STOOP_DEGREES = 45;

export function isUpright(limbs: Limbs): boolean {
  const legs = minus(middleOf(limbs.legs, 0), middleOf(limbs.legs, 2));
  return vec3.angle(legs, trunkOf(limbs)) < (MAX_STOOP_DEGREES * Math.PI) / 180;
}
