// The bones between the limbs, from the hips to the face.

import { vec3 } from 'gl-matrix';
import { maxBy, maxOf } from '../../groups.js';
import { minus } from '../../math/turns.js';
import type { HumanBone } from '../human-bones.js';
import { isAbove, type Joint, lengthOf, pathTo, subtreeOf, verticesBelow } from './joints.js';
import { type Limbs, leftOf, middleOf, trunkOf } from './limbs.js';

export type Mapped = [HumanBone, Joint | undefined];

// Lengths here are in trunks: from between the hips to between the shoulders.
/** A joint further than this from between the hips is a root on the floor. */
const NEAR_HIPS = 0.6;
/** Joints nearer each other than this are in one place. */
const SAME_PLACE = 0.1;
/** A neck starts no further below the shoulders. */
const NECK_DROP = 0.15;
/** A joint of the trunk is nearer than this to the body's middle plane, even when it leans. */
const OFF_CENTRE = 0.2;

/** Null where the limbs have no trunk and head between them. */
export function mapTrunk(joints: readonly Joint[], limbs: Limbs): Mapped[] | null {
  const [base, trunk] = [middleOf(limbs.legs, 0), trunkOf(limbs)];
  const fromBase = ({ head }: Joint): vec3 => vec3.scale([0, 0, 0], minus(head, base), 1 / vec3.length(trunk));
  const heightOf = (joint: Joint): number => vec3.dot(fromBase(joint), trunk) / vec3.length(trunk);
  const uppers = [...limbs.arms, ...limbs.legs].map(([upper]) => upper);
  const inLimbs = new Set(uppers.flatMap((upper) => subtreeOf(upper)));
  const high = joints.filter((joint) => !inLimbs.has(joint) && heightOf(joint) > 1 - NECK_DROP);
  const carriesArm = (joint: Joint): boolean => limbs.arms.some(([upper]) => isAbove(joint, upper));
  const isCentral = (joint: Joint): boolean => Math.abs(vec3.dot(fromBase(joint), leftOf(limbs))) < OFF_CENTRE;
  const head =
    high.find(({ name, vertices }) => name.role === 'head' && name.side === 0 && vertices > 0) ??
    high.find(({ name }) => name.role === 'head' && name.side === 0) ??
    headByShape(
      high.filter((joint) => !carriesArm(joint) && isCentral(joint)),
      vec3.length(trunk),
    );
  if (!head) return null;

  const above = pathTo(head).slice(0, -1);
  // Rigify hangs the head on controls, and keeps the spine that bends the skin as a chain apart.
  const apart = above.some((joint) => joint.vertices > 0 && heightOf(joint) < 1 - NECK_DROP)
    ? []
    : joints.filter(
        (joint) => joint.vertices > 0 && joint.name.role === 'spine' && joint.name.side === 0 && !above.includes(joint),
      );
  const path = apart.length > 0 ? [...apart, ...above.filter(({ vertices }) => vertices > 0)] : above;
  const near = path.filter((joint) => vec3.length(fromBase(joint)) < NEAR_HIPS);
  const carriers = near.filter((joint) => limbs.legs.every(([upper]) => isAbove(joint, upper))).reverse();
  // Not always the legs' parent: 3ds Max's Biped hangs them on the first joint of the spine.
  const hips =
    maxBy(carriers, (joint) => -Math.round(vec3.length(fromBase(joint)) / SAME_PLACE)) ??
    near.find(({ vertices }) => vertices > 0) ??
    near[0];
  if (!hips) return null;
  const between = path.slice(path.indexOf(hips) + 1);
  const isNeck = (joint: Joint): boolean => heightOf(joint) > 1 + (carriesArm(joint) ? NECK_DROP / 2 : -NECK_DROP);
  const neck = between.find(({ name }) => name.role === 'neck') ?? between.slice(1).find(isNeck);
  const below = between.slice(0, neck && between.indexOf(neck));
  // A second pelvis under the one that carries the legs bends nothing.
  const bending = below.filter((joint) => joint.name.role !== 'pelvis' && heightOf(joint) > -NECK_DROP / 2);
  const spine = bending.length > 0 ? bending : below;
  return [
    ['hips', hips],
    ['spine', spine[0]],
    ['chest', spine.length > 1 ? spine[spine.length >> 1] : undefined],
    ['upperChest', spine.length > 2 ? spine.at(-1) : undefined],
    ['neck', neck],
    ['head', head],
    ...mapFace(head, limbs),
  ];
}

/** No neck is longer, in trunks. */
const MAX_NECK = 0.75;
/** The first joint above the shoulders is a neck, unless it carries this many times the vertices of any after it. */
const NECKLESS = 6;

/** `joints` are the central ones above the shoulders, and `trunk` is in metres. */
function headByShape(joints: readonly Joint[], trunk: number): Joint | undefined {
  const high = new Set(joints);
  const largest = (options: readonly Joint[]): Joint | undefined =>
    maxBy(options, (top) => verticesBelow(top) + subtreeOf(top).length);
  const chain: Joint[] = [];
  for (let next = largest(joints.filter(({ parent }) => !parent || !high.has(parent))); next; ) {
    chain.push(next);
    // The face and the hair branch from the head.
    if (next.children.length > 2) return next;
    next = largest(next.children.filter((child) => high.has(child) && lengthOf(chain[0], child) < MAX_NECK * trunk));
  }
  if (maxOf(chain, ({ vertices }) => vertices) > 0)
    return maxBy(chain, (joint) => joint.vertices / (joint === chain[0] ? NECKLESS : 1));
  // With no mesh to tell by, a last joint that follows a neck and a head marks the crown.
  return chain.at(chain.length > 2 && chain[chain.length - 1].children.length === 0 ? -2 : -1);
}

/** Nothing but their names tells these from the rest of a face rig. */
function mapFace(head: Joint, limbs: Limbs): Mapped[] {
  const named = (word: string): Joint[] =>
    subtreeOf(head, 2).filter(({ name }) => new RegExp(`\\b${word}( \\d+)?$`).test(name.stem));
  const eyes = [1, -1].flatMap((side) => named('eye').find(({ name }) => name.side === side) ?? []);
  const [left, right] = eyes.length < 2 ? [] : eyes.sort((a, b) => vec3.dot(minus(b.head, a.head), leftOf(limbs)));
  return [
    ['jaw', named('jaw')[0]],
    ['leftEye', left],
    ['rightEye', right],
  ];
}
