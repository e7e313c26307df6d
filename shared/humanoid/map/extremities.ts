// The bones at the ends of one side's limbs: collarbone, fingers and toes.

import { maxBy, sumBy } from '../../groups.js';
import { DIGITS, onSide, type Side } from '../human-bones.js';
import { isAbove, type Joint, lengthOf, pathTo } from './joints.js';
import { type Limb, limbLength } from './limbs.js';
import type { Mapped } from './trunk.js';

/** `trunk` holds the joints from the root to the head. */
export function mapSide(side: Side, arm: Limb, otherArm: Limb, leg: Limb, trunk: readonly Joint[]): Mapped[] {
  const collar = pathTo(arm[0])
    .slice(0, -1)
    .filter((joint) => !trunk.includes(joint) && !isAbove(joint, otherArm[0]));
  const pair = (bones: Parameters<typeof onSide>[1], joints: readonly (Joint | undefined)[]): Mapped[] =>
    onSide(side, bones).map((bone, i) => [bone, joints[i]]);
  return [
    ...pair(
      ['Shoulder', 'UpperArm', 'LowerArm', 'Hand'],
      [collar.find(({ vertices }) => vertices > 0) ?? collar[0], ...arm],
    ),
    ...pair(['UpperLeg', 'LowerLeg', 'Foot', 'Toes'], [...leg, findToes(leg)]),
    ...findDigits(arm[2]).flatMap((digit, i) => pair(DIGITS[i], digit)),
  ];
}

/** In legs. A joint nearer the ankle than this is a corrective one. */
const MIN_FOOT = 0.05;

function findToes(leg: Limb): Joint | undefined {
  const foot = leg[2];
  const options = foot.children.filter((child) => lengthOf(foot, child) > MIN_FOOT * limbLength(leg));
  const named = options.find(({ name }) => name.role === 'toe');
  return named ?? maxBy(options, (joint) => lengthOf(foot, joint) + joint.reach);
}

/** In the order of `DIGITS`. */
const DIGIT_NAMES = [/thumb/, /index|pointer/, /\bmid(?!dle hand)/, /\bring/, /pink|little/];

/** 3ds Max's Biped numbers them from the thumb's 0. -1 where the names do not say. */
function digitOf(chain: readonly Joint[], numbered: boolean): number {
  if (numbered) return Number(/\bfinger (\d)\b/.exec(chain[0].name.stem)?.[1] ?? -1);
  return DIGIT_NAMES.findIndex((pattern) => chain.some(({ name }) => pattern.test(name.stem)));
}

/** A thumb starts nearer the wrist than this share of the way to the knuckles. */
const THUMB_START = 0.85;

/** In the order of `DIGITS`, each from the wrist outwards. One that the hand lacks is empty. */
function findDigits(hand: Joint): Joint[][] {
  const chains = chainsBelow(hand, 0);
  const numbered = chains.some((chain) => digitOf(chain, true) === 0);
  const named = DIGITS.map(
    (_, digit) =>
      maxBy(
        chains.filter((chain) => digitOf(chain, numbered) === digit),
        (chain) => chain.length,
      ) ?? [],
  );
  if (named.slice(1).some((chain) => chain.length > 0))
    return named.map((chain, i) => (i === 0 ? chain : fromKnuckle(hand, chain)));

  const digits = chains
    .filter((chain) => chain.length > 1)
    .sort((a, b) => b[0].reach - a[0].reach)
    .slice(0, DIGITS.length);
  if (digits.length < 2) return [];
  const thumb = maxBy(digits, (chain) => -lengthOf(hand, fromKnuckle(hand, chain)[0]));
  const fingers = digits.filter((chain) => chain !== thumb).map((chain) => fromKnuckle(hand, chain));
  const knuckles = sumBy(fingers, ([knuckle]) => lengthOf(hand, knuckle)) / fingers.length;
  if (lengthOf(hand, thumb[0]) > THUMB_START * knuckles) return [];
  return [thumb, ...fingers.sort((a, b) => lengthOf(thumb[1], a[0]) - lengthOf(thumb[1], b[0]))];
}

/** Fingers branch from the hand, a palm joint or one of its metacarpals. Later branches are corrective joints. */
const MAX_PALM_DEPTH = 2;

function chainsBelow(joint: Joint, depth: number): Joint[][] {
  return joint.children.flatMap((child) => {
    const inner = depth < MAX_PALM_DEPTH ? chainsBelow(child, depth + 1).filter((chain) => chain.length > 1) : [];
    if (inner.length > 1) return inner;
    const chain = [child];
    for (let last = child; last.children.length > 0; chain.push(last))
      last = maxBy(last.children, (next) => lengthOf(last, next) + next.reach);
    return [chain];
  });
}

/** Less its metacarpal, which starts at the wrist and is the longest bone. */
function fromKnuckle(hand: Joint, chain: Joint[]): Joint[] {
  const [first, second] = chain;
  if (!second) return chain;
  const inPalm =
    first.name.role === 'palm' ||
    first.name.role === 'wrist' ||
    (chain.length > 2 && lengthOf(hand, first) < lengthOf(first, second));
  return inPalm ? fromKnuckle(hand, chain.slice(1)) : chain;
}
