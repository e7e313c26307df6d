// Which joints of the source turn each joint of the character.
import { type quat, vec3 } from 'gl-matrix';
import { blended } from '../../math/turns.js';
import { DIGITS, entriesOf, type HumanBone, onSide, parentBoneIn, SIDES } from '../human-bones.js';
import { LIMB_SEGMENTS } from '../poser.js';
import type { Figure } from './figure.js';
import type { Motion } from './motion.js';

/** A joint's turn in body space, in the frame that the Motion is at. */
export type Driver = (motion: Motion) => quat;

/** By node of `to`. A joint without one follows its parent. */
export function driversOf(from: Figure, to: Figure): Map<number, Driver> {
  const drivers = new Map<number, Driver>();
  const follow = (node: number, leader: number): unknown => drivers.set(node, (motion) => motion.turnOf(leader));
  for (const [bone, node] of entriesOf(to.bones)) {
    const leader = from.bones[bone];
    if (leader !== undefined) follow(node, leader);
  }
  for (const [bone, end] of LIMB_SEGMENTS)
    drivers.set(to.bones[bone] as number, (motion) => motion.limbTurnOf(bone, end));
  for (const side of SIDES) {
    // A mitten's one finger, or the last of three, leads those that it stands for.
    const fingers = DIGITS.slice(1).map((finger) => onSide(side, finger));
    const present = [...fingers.keys()].filter((i) => from.bones[fingers[i][0]] !== undefined);
    for (const [i, finger] of fingers.entries()) {
      const nearest = fingers[present.toSorted((a, b) => Math.abs(a - i) - Math.abs(b - i))[0]] ?? [];
      for (const [phalanx, bone] of nearest.entries()) {
        const [node, leader] = [to.bones[finger[phalanx]], from.bones[bone]];
        if (node !== undefined && leader !== undefined) follow(node, leader);
      }
    }
  }
  const [theirs, ours] = [from, to].map(trunkOf);
  for (const part of [0, 1]) shareBend(theirs[part], ours[part], drivers);
  return drivers;
}

/** Joints in a row, each with how far along it is, from 0 at the first to 1 at the last. */
type Chain = readonly { readonly node: number; readonly along: number }[];

/** From the hips to the chest that bears the neck, and from there to the head, with any joints that are no bones. */
function trunkOf({ rig, bones, places, tPose: { carriers } }: Figure): [Chain, Chain] {
  const chest: HumanBone = parentBoneIn(bones, 'neck') ?? 'spine';
  const nodes: number[] = [];
  for (let node = bones.head as number; node >= 0; node = carriers[node])
    if (!rig.source.insertedNodes.includes(node)) nodes.unshift(node);
  // A joint turns the bone above it, so it counts as at that bone's middle.
  let length = 0;
  const middles = nodes.map((node, i) => {
    const own = vec3.distance(places[node], places[nodes[i + 1] ?? node]);
    length += own;
    return length - own / 2;
  });
  const chain = (first: number, last: number): Chain =>
    nodes.slice(first, last + 1).map((node, i) => ({
      node,
      along: (middles[first + i] - middles[first]) / (middles[last] - middles[first]) || 0,
    }));
  const top = nodes.indexOf(bones[chest] as number);
  return [chain(0, top), chain(top, nodes.length - 1)];
}

/** The ends turn alike. Between them, each joint takes the turn that the source has that far along. */
function shareBend(theirs: Chain, ours: Chain, drivers: Map<number, Driver>): void {
  for (const [i, { node, along }] of ours.entries()) {
    const at = theirs.length === ours.length ? theirs[i].along : along;
    const next = theirs.findIndex((joint) => joint.along >= at);
    const [a, b] = [theirs[Math.max(0, next - 1)], theirs.at(next)];
    if (!a || !b) continue;
    const share = (at - a.along) / (b.along - a.along) || 0;
    drivers.set(node, (motion) => blended(motion.turnOf(a.node), motion.turnOf(b.node), share));
  }
}
