// How much larger one skeleton is than another whose clips it is to play.
import { vec3 } from 'gl-matrix';
import { sumBy } from '../groups.js';

/** One bone in the rest poses of both files, in world space. */
export interface BonePair {
  /** Its tip and its base, by any one numbering. */
  readonly node: number;
  readonly anchor: number;
  /** From base to tip, in the clip's file and on the character. */
  readonly before: vec3;
  readonly after: vec3;
  /** The clip's bone, with its joint turned as the character's is. */
  readonly standing: vec3;
  /** The tip's height, in the clip's file and on the character. */
  readonly heights: readonly [number, number];
}

/** 1 for a ratio that is not usable. */
export const nearestPowerOfTen = (ratio: number): number =>
  ratio > 0 && Number.isFinite(ratio) ? 10 ** Math.round(Math.log10(ratio)) : 1;

/** The median of the usable ratios, or 1. Rounding error does not count as a difference of units. */
export function medianRatio(ratios: readonly number[]): number {
  const usable = ratios.filter((ratio) => ratio > 0 && Number.isFinite(ratio)).sort((a, b) => a - b);
  const median = usable[usable.length >> 1] ?? 1;
  const round = nearestPowerOfTen(median);
  return Math.abs(median / round - 1) < 1e-4 ? round : median;
}

/** Ratios of length that are this close differ only by rounding. */
export const isSameRatio = (a: number, b: number): boolean => Math.abs(a / b - 1) < 1e-3;

/** Skeletons are one where this much of their length agrees. The rest is posed, in a file that rests on a frame. */
const SAME_SKELETON = 0.75;
/** A bone that goes less steeply than this, as its rise over its length, is level: a hip's width, or a toe. */
const LEVEL = 0.5;
/** A foot stands on the floor if its lowest joint is no higher than this fraction of the leg. */
const MAX_SOLE = 0.05;
/** A bone that points further than this from the character's, in radians, is in other joint axes. */
const OTHER_AXES = Math.PI / 6;

const lengthOf = ({ after }: BonePair): number => vec3.length(after);
const ratioOf = (bone: BonePair): number => lengthOf(bone) / vec3.length(bone.before);
/** How far the clip's bone rises when it stands as the character's does. */
const riseOf = (bone: BonePair): number =>
  vec3.angle(bone.standing, bone.after) < OTHER_AXES ? bone.standing[1] : bone.after[1] / ratioOf(bone);

/**
 * Lengths on the character for one in the clip's file. Where the proportions differ the legs decide, since that keeps
 * the feet on the floor and the stride from sliding. `bones` has parents first.
 */
export function sizeRatioOf(bones: readonly BonePair[]): number {
  const total = sumBy(bones, lengthOf);
  // By length, or forty finger bones would outvote the body.
  let passed = 0;
  const middle = bones
    .toSorted((a, b) => ratioOf(a) - ratioOf(b))
    .find((bone) => {
      passed += lengthOf(bone);
      return passed >= total / 2;
    });
  const typical = middle ? ratioOf(middle) : 1;
  const agreeing = bones.filter((bone) => isSameRatio(ratioOf(bone), typical));
  return medianRatio([sumBy(agreeing, lengthOf) >= total * SAME_SKELETON ? typical : (legRatioOf(bones) ?? typical)]);
}

/** The ratio of the hips' heights when both stand alike. Null for a skeleton that stands on nothing, such as a face. */
function legRatioOf(bones: readonly BonePair[]): number | null {
  // By tip: how far the chain that ends there has come down.
  const drops = new Map<number, { before: number; after: number; tip: BonePair }>();
  let leg = null;
  for (const bone of bones) {
    if (bone.after[1] > lengthOf(bone) * LEVEL) continue;
    const { before = 0, after = 0 } = drops.get(bone.anchor) ?? {};
    const drop = { before: before - riseOf(bone), after: after - bone.after[1], tip: bone };
    drops.set(bone.node, drop);
    if (drop.after > (leg?.after ?? 0)) leg = drop;
  }
  // Hair, or an arm in a clip without legs, hangs far above the floor.
  if (!leg || leg.before <= 0 || leg.tip.heights[1] > leg.after / 4) return null;
  // In a file that rests on a frame of a walk, the other foot may be the one that is down.
  const soleOf = (side: number): number =>
    [...drops.values()].reduce(
      (low, { after, tip }) => (after > leg.after / 2 ? Math.min(low, tip.heights[side]) : low),
      Infinity,
    );
  const [soleBefore, soleAfter] = [0, 1].map(soleOf);
  const onFloor = Math.abs(soleBefore) < leg.before * MAX_SOLE && Math.abs(soleAfter) < leg.after * MAX_SOLE;
  return onFloor ? (leg.after + soleAfter) / (leg.before + soleBefore) : leg.after / leg.before;
}
