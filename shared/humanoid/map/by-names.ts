// Limbs from their joints' names. The hierarchy only settles doubts, since a control rig's need not follow the limb.

import { groupBy, maxBy } from '../../groups.js';
import type { JointName } from '../joint-names.js';
import { isAbove, type Joint, pathTo } from './joints.js';
import { type Limb, type Limbs, sideEvidence, withSidesSwapped } from './limbs.js';

type Roles = readonly JointName['role'][];

/** For each joint of a limb, the roles that its name may have, the plainest first. */
const ARM: readonly Roles[] = [
  ['shoulder', 'arm?', 'shoulder?'],
  ['elbow', 'arm?'],
  ['wrist', 'palm'],
];
const LEG: readonly Roles[] = [['hip', 'leg?', 'hip?'], ['knee', 'leg?'], ['ankle']];

/** Both feet plainly point backwards, so the rigger named the sides as a viewer sees them. */
const SWAPPED_EVIDENCE = -1;

export function limbsByNames(joints: readonly Joint[]): Limbs | null {
  const named = groupBy(joints, ({ name }) => `${name.side} ${name.role}`);
  const limbOf = (side: number, [uppers, lowers, ends]: readonly Roles[]): Limb | null => {
    const pick = (roles: Roles, below?: Joint): Joint | undefined => {
      const options = roles.map((role) => (named.get(`${side} ${role}`) ?? []).filter((joint) => joint !== below));
      const above = options.map((list) => list.filter((joint) => below && isAbove(joint, below)));
      const [first] = [...above, ...options].filter((list) => list.length > 0);
      // Of the segments of one bone the first counts, but "Leg1" and "Leg2" are two bones.
      const nearest = roles === lowers && first?.[0].name.role === roles[1] ? -1 : 1;
      return (
        first && maxBy(first, (joint) => Number(joint.vertices > 0) * joints.length - nearest * pathTo(joint).length)
      );
    };
    const last = pick(ends);
    // A palm is the hand where it comes first.
    const end = last?.parent?.name.role === 'palm' ? last.parent : last;
    const lower = end && pick(lowers, end);
    const upper = lower && pick(uppers, lower);
    return upper && !isAbove(lower, upper) && !isAbove(end, lower) ? [upper, lower, end] : null;
  };
  const [leftArm, rightArm, leftLeg, rightLeg] = [ARM, LEG].flatMap((roles) => [limbOf(1, roles), limbOf(-1, roles)]);
  if (!(leftArm && rightArm && leftLeg && rightLeg)) return null;
  const limbs: Limbs = { arms: [leftArm, rightArm], legs: [leftLeg, rightLeg] };
  return sideEvidence(limbs) < SWAPPED_EVIDENCE ? withSidesSwapped(limbs) : limbs;
}

/** Such as "FrontLeg.L" and "hind_paw_r". */
export const namesMoreLegs = (joints: readonly Joint[]): boolean =>
  joints.some(({ name }) => /\b(front|fore|hind|rear|back) (up |upper |low |lower )?(leg|foot|paw)\b/.test(name.stem));
