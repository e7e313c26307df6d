// Limbs from the skeleton's shape: pairs of chains whose lengths are those of arms and legs.

import { vec3 } from 'gl-matrix';
import { maxBy, maxOf, sumBy } from '../../groups.js';
import type { JointName } from '../joint-names.js';
import { type Joint, lengthOf, offsetOf, pathTo, subtreeOf } from './joints.js';
import {
  isUpright,
  type Limb,
  type LimbPair,
  type Limbs,
  leftOf,
  limbLength,
  middleOf,
  sideEvidence,
  withSidesSwapped,
} from './limbs.js';

/** The roles that a name may not have, where it says anything, on each joint of a limb. */
type Kind = { readonly never: readonly (readonly JointName['role'][])[]; readonly hasFingers: boolean };
const ARM_ROLES = ['clavicle', 'shoulder', 'elbow', 'wrist', 'finger', 'thumb'] as const;
const LEG_ROLES = ['hip', 'knee', 'ankle', 'toe'] as const;
const kindOf = (own: readonly JointName['role'][], hasFingers: boolean): Kind => ({
  never: own.map((role) => [...ARM_ROLES, ...LEG_ROLES, 'twist' as const].filter((other) => other !== role)),
  hasFingers,
});
const ARM = kindOf(['shoulder', 'elbow', 'wrist'], true);
const LEG = kindOf(['hip', 'knee', 'ankle'], false);

// A cost is a sum of squared deviations from a human's proportions, each over its spread among stylised characters.
/** Of the logarithm of the upper bone over the lower, which is about 0. */
const RATIO_SPREAD = 0.35;
/** What follows the limb (a hand with its fingers, a foot), as a share of the limb, and the spread of its logarithm. */
const END_SHARE = 0.35;
const END_SPREAD = 0.6;
/** A file need not show where a bone ends, so a shorter end than this costs no more. */
const MIN_END_SHARE = 0.15;
/** What precedes it (a collarbone), as a share of the limb. */
const START_SPREAD = 0.4;
/** For each joint within a bone. Only twist joints are there. */
const INNER_JOINT_COST = 1.2;
/** Several chains from one joint are fingers, and surer than any length. */
const FINGERS_GAIN = 6;
/** Beyond this, a chain is no limb. */
const MAX_COST = 12;
/** A collarbone, and two bones of three segments each. */
const MAX_LIMB_JOINTS = 9;
/** Pairing is quadratic. Limbs are among a joint's longest branches. */
const MAX_BRANCHES = 12;
/** The two limbs of a pair differ in length by less than this share. */
const MAX_MISMATCH = 0.15;

interface Fit {
  readonly limb: Limb;
  readonly cost: number;
}

interface Pair {
  readonly limbs: LimbPair;
  readonly cost: number;
  readonly length: number;
  /** The first joint of each branch. */
  readonly branches: readonly Joint[];
}

/** The three joints of a branch that are most like such a limb. */
function fitLimb(branch: Joint, { never, hasFingers }: Kind): Fit | null {
  let best: Fit | null = null;
  const top = pathTo(branch).length - 1;
  for (const end of subtreeOf(branch, MAX_LIMB_JOINTS - 1)) {
    const path = pathTo(end).slice(top);
    const fingers = hasFingers && end.children.filter((child) => child.children.length > 0).length > 1;
    for (let upper = 0; upper < path.length - 2; upper++) {
      for (let lower = upper + 1; lower < path.length - 1; lower++) {
        const limb: Limb = [path[upper], path[lower], end];
        if (limb.some(({ name }, i) => never[i].includes(name.role))) continue;
        const length = limbLength(limb);
        const deviations = [
          Math.log(lengthOf(limb[0], limb[1]) / lengthOf(limb[1], end)) / RATIO_SPREAD,
          Math.log(Math.max(MIN_END_SHARE, end.reach / length) / END_SHARE) / END_SPREAD,
          lengthOf(branch, limb[0]) / length / START_SPREAD,
        ];
        const inner = path.length - upper - 3;
        const cost = sumBy(deviations, (x) => x * x) + inner * INNER_JOINT_COST - (fingers ? FINGERS_GAIN : 0);
        if (cost < (best?.cost ?? MAX_COST)) best = { limb, cost };
      }
    }
  }
  return best;
}

function findPairs(joints: readonly Joint[], kind: Kind): Pair[] {
  return joints.flatMap(({ children }) => {
    if (children.length < 2) return [];
    const longest = children.toSorted((a, b) => b.reach - a.reach).slice(0, MAX_BRANCHES);
    const fits = longest.flatMap((branch) => {
      const fit = fitLimb(branch, kind);
      return fit ? { ...fit, branch, length: limbLength(fit.limb) } : [];
    });
    return fits.flatMap((a, i) =>
      fits
        .slice(i + 1)
        .filter((b) => Math.abs(a.length / b.length - 1) < MAX_MISMATCH)
        .filter((b) => pathTo(a.limb[2]).length === pathTo(b.limb[2]).length)
        .map(
          (b): Pair => ({
            limbs: [a.limb, b.limb],
            cost: (a.cost + b.cost) / 2,
            length: a.length,
            branches: [a.branch, b.branch],
          }),
        ),
    );
  });
}

/** Each unit of cost makes a pair this much less likely. */
const COST_SCALE = 8;

/** Long chains that fit well and move much of the mesh are limbs; skirts, hair and ears are less of each. */
function likelihoodOf({ limbs, cost, length }: Pair): number {
  const vertices = sumBy(limbs, ([upper]) => sumBy(subtreeOf(upper), (joint) => joint.vertices));
  return length * Math.exp(-cost / COST_SCALE) * (1 + vertices) ** 0.25;
}

/** In legs: how far above the lowest ankle another may be and still stand on the floor. */
const FLOOR_BAND = 0.3;
/** In legs: hips further apart than this belong to two pairs of legs. */
const OTHER_HIPS = 0.5;
/** From a toy's arms to an ape's, in legs. */
const [MIN_ARM, MAX_ARM] = [0.45, 3];
/** The cosine between the line of the shoulders and that of the hips. A body twists by less than 60°. */
const MIN_SQUARENESS = 0.5;
/** Added to `sideEvidence` for a character that then faces glTF's front. It decides only where the legs tell nothing. */
const FRONT_EVIDENCE = 0.1;

/** `up` is a guess, which the legs must bear out. */
export function limbsByShape(joints: readonly Joint[], up: vec3): Limbs | null {
  const heightOf = (pair: Pair, joint: 0 | 1 | 2): number => vec3.dot(middleOf(pair.limbs, joint), up);
  const hanging = findPairs(joints, LEG).filter((pair) => heightOf(pair, 0) - heightOf(pair, 2) > pair.length / 2);
  const floor = -maxOf(hanging, (pair) => -heightOf(pair, 2), -Infinity);
  const standing = hanging.filter((pair) => heightOf(pair, 2) - floor < FLOOR_BAND * pair.length);
  if (standing.length === 0) return null;
  const legs = maxBy(standing, likelihoodOf);
  const apart = (pair: Pair): number => vec3.distance(middleOf(pair.limbs, 2), middleOf(legs.limbs, 2)) / legs.length;
  if (standing.some((pair) => apart(pair) > OTHER_HIPS && likelihoodOf(pair) > likelihoodOf(legs) / 2)) return null;

  const left = leftOf({ legs: legs.limbs });
  const across = ({ limbs }: Pair): number =>
    vec3.dot(vec3.normalize([0, 0, 0], offsetOf(limbs[1][0], limbs[0][0])), left);
  const possible = findPairs(joints, ARM).filter(
    (pair) =>
      !pair.branches.some((branch) => legs.branches.includes(branch)) &&
      pair.length > MIN_ARM * legs.length &&
      pair.length < MAX_ARM * legs.length &&
      heightOf(pair, 0) - heightOf(legs, 0) > pair.length / 4 &&
      Math.abs(across(pair)) > MIN_SQUARENESS &&
      !pair.limbs.flat().some(({ name }) => /\b(wing|hair|ear)s?\b/.test(name.stem)) &&
      isUpright({ arms: pair.limbs, legs: legs.limbs }),
  );
  if (possible.length === 0) return null;
  const arms = maxBy(possible, likelihoodOf);
  const [first, second] = arms.limbs;
  const limbs: Limbs = { legs: legs.limbs, arms: across(arms) > 0 ? [first, second] : [second, first] };
  return sideEvidence(limbs) + FRONT_EVIDENCE * left[0] < 0 ? withSidesSwapped(limbs) : limbs;
}
