// Limbs from the skeleton's shape: pairs of chains whose lengths are those of arms and legs.

import { vec3 } from 'gl-matrix';
import { maxBy, maxOf, sumBy } from '../../groups.js';
import { distanceToSegment } from '../../math/space.js';
import { unit } from '../../math/turns.js';
import type { JointName } from '../joint-names.js';
import { type Joint, lengthOf, offsetOf, pathTo, subtreeOf, verticesBelow } from './joints.js';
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

interface Kind {
  /** What the name of each joint of the limb may say, if it says which joint of a limb it is. */
  readonly roles: readonly JointName['role'][];
  /** What precedes the limb (a collarbone, a half of the pelvis), as a share of it. */
  readonly startSpread: number;
  /** For arms, which are sought once the legs have shown it. */
  readonly left?: vec3;
}
const LEG: Kind = { roles: ['hip', 'knee', 'ankle'], startSpread: 0.2 };
const ARM: Kind = { roles: ['shoulder', 'elbow', 'wrist'], startSpread: 0.45 };
const LIMB_ROLES = [...ARM.roles, ...LEG.roles, 'clavicle', 'toe', 'twist'];

// A cost is a sum of squared deviations from a human's proportions, each over its spread among stylised characters.
/** Of the logarithm of the upper bone over the lower, which is about 0. */
const RATIO_SPREAD = 0.35;
/** What follows the limb (a hand with its fingers, a foot), as a share of the limb, and the spread of its logarithm. */
const END_SHARE = 0.35;
const END_SPREAD = 0.6;
/** A mesh shows only roughly where a bone ends, so a shorter end than this costs no more. */
const MIN_END_SHARE = 0.15;
/** A shoulder is at least this far from the spine, as a share of the arm. A collarbone starts nearer. */
const SHOULDER_OFFSET = 0.25;
const SHOULDER_SPREAD = 0.08;
/** A joint within a bone is a twist joint, and lies on its line. The spread is a share of the limb. */
const INNER_JOINT_COST = 0.8;
const INNER_JOINT_SPREAD = 0.03;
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

/** `path` runs from the first joint of a branch to the limb's end. */
function costOf(limb: Limb, path: readonly Joint[], { roles, startSpread, left }: Kind): number {
  if (limb.some(({ name }, i) => name.role !== roles[i] && LIMB_ROLES.includes(name.role))) return Infinity;
  const [upper, lower, end] = limb;
  const length = limbLength(limb);
  const inner = path.slice(path.indexOf(upper)).filter((joint) => !limb.includes(joint));
  const offLine = ({ head }: Joint): number =>
    Math.min(distanceToSegment(head, upper.head, lower.head), distanceToSegment(head, lower.head, end.head));
  const fromSpine = left ? Math.abs(vec3.dot(offsetOf(path[0].parent ?? upper, upper), left)) : Infinity;
  const deviations = [
    Math.log(lengthOf(upper, lower) / lengthOf(lower, end)) / RATIO_SPREAD,
    // With no mesh and no end marker, nothing shows how long a last bone is.
    end.reach === 0 ? 0 : Math.log(Math.max(MIN_END_SHARE, end.reach / length) / END_SHARE) / END_SPREAD,
    lengthOf(path[0], upper) / length / startSpread,
    Math.max(0, SHOULDER_OFFSET - fromSpine / length) / SHOULDER_SPREAD,
    ...inner.map((joint) => offLine(joint) / length / INNER_JOINT_SPREAD),
  ];
  return (
    sumBy(deviations, (x) => x * x) + inner.length * INNER_JOINT_COST - (left && hasFingers(end) ? FINGERS_GAIN : 0)
  );
}

/** A hand of no joint of its own is several chains that start in one place. The longest stands for it. */
function hasFingers(hand: Joint): boolean {
  const together = hand.parent?.children.filter((other) => lengthOf(other, hand) < hand.reach / 100) ?? [];
  return [hand.children, maxBy(together, ({ reach }) => reach) === hand ? together : []].some(
    (starts) => starts.filter(({ children }) => children.length > 0).length > 1,
  );
}

/** Each way to take three joints of a branch for such a limb, by their depths in it. */
function fitLimbs(branch: Joint, kind: Kind): Map<string, Fit> {
  const fits = new Map<string, Fit>();
  const top = pathTo(branch).length - 1;
  for (const end of subtreeOf(branch, MAX_LIMB_JOINTS - 1)) {
    const path = pathTo(end).slice(top);
    for (let upper = 0; upper < path.length - 2; upper++) {
      for (let lower = upper + 1; lower < path.length - 1; lower++) {
        const limb: Limb = [path[upper], path[lower], end];
        const [depths, cost] = [`${upper} ${lower} ${path.length}`, costOf(limb, path, kind)];
        if (cost < (fits.get(depths)?.cost ?? MAX_COST)) fits.set(depths, { limb, cost });
      }
    }
  }
  return fits;
}

/** For each two branches of one joint that mirror each other, the limbs that fit both best. */
function findPairs(joints: readonly Joint[], kind: Kind): Pair[] {
  return joints.flatMap(({ children }) => {
    if (children.length < 2) return [];
    const longest = children.toSorted((a, b) => b.reach - a.reach).slice(0, MAX_BRANCHES);
    const fits = longest.map((branch) => fitLimbs(branch, kind));
    const pairOf = (i: number, j: number): Pair | undefined => {
      const options = [...fits[i]].flatMap(([depths, a]): Pair[] => {
        const [b, length] = [fits[j].get(depths), limbLength(a.limb)];
        if (!b || Math.abs(limbLength(b.limb) / length - 1) > MAX_MISMATCH) return [];
        return [{ limbs: [a.limb, b.limb], cost: (a.cost + b.cost) / 2, length, branches: [longest[i], longest[j]] }];
      });
      return maxBy(options, ({ cost }) => -cost);
    };
    return longest.flatMap((_, i) => longest.slice(0, i).flatMap((_, j) => pairOf(i, j) ?? []));
  });
}

/** Each unit of cost makes a pair this much less likely. */
const COST_SCALE = 8;

/** Long chains that fit well and move much of the mesh are limbs; skirts, hair and ears are less of each. */
function likelihoodOf({ limbs, cost, length }: Pair): number {
  const vertices = sumBy(limbs, ([upper]) => verticesBelow(upper));
  return length * Math.exp(-cost / COST_SCALE) * (1 + vertices) ** 0.25;
}

/** In legs: how far above the lowest ankle another may be and still stand on the floor. */
const FLOOR_BAND = 0.3;
/** In legs: hips further apart than this belong to two pairs of legs. */
const OTHER_HIPS = 0.5;
/** From a toy's arms to an ape's, in legs. */
const [MIN_ARM, MAX_ARM] = [0.3, 3];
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
  const across = ({ limbs }: Pair): number => vec3.dot(unit(offsetOf(limbs[1][0], limbs[0][0])), left);
  const possible = findPairs(joints, { ...ARM, left }).filter(
    (pair) =>
      !pair.branches.some((branch) => legs.branches.includes(branch)) &&
      pair.length > MIN_ARM * legs.length &&
      pair.length < MAX_ARM * legs.length &&
      heightOf(pair, 0) - heightOf(legs, 0) > pair.length / 4 &&
      Math.abs(across(pair)) > MIN_SQUARENESS &&
      !pair.limbs.flat().some(({ name }) => /\b(wing|fin|tentacle|hair|ear)s?\b/.test(name.stem)) &&
      isUpright({ arms: pair.limbs, legs: legs.limbs }),
  );
  if (possible.length === 0) return null;
  const arms = maxBy(possible, likelihoodOf);
  const [first, second] = arms.limbs;
  const limbs: Limbs = { legs: legs.limbs, arms: across(arms) > 0 ? [first, second] : [second, first] };
  return sideEvidence(limbs) + FRONT_EVIDENCE * left[0] < 0 ? withSidesSwapped(limbs) : limbs;
}
