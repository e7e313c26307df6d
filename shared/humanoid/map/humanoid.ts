// Which joint is which bone of a humanoid.

import type { vec3 } from 'gl-matrix';
import { storedBindPose } from '../../animation/bind-pose.js';
import { createPose } from '../../animation/pose.js';
import { getOrInsert } from '../../groups.js';
import type { Rig } from '../../rig/rig.js';
import { HUMAN_BONES, type HumanBones, REQUIRED_BONES, SIDES } from '../human-bones.js';
import { limbsByNames, namesMoreLegs } from './by-names.js';
import { limbsByShape } from './by-shape.js';
import { mapSide } from './extremities.js';
import { findJoints, type Joint, pathTo } from './joints.js';
import { isUpright, type Limbs } from './limbs.js';
import { mapTrunk } from './trunk.js';

export interface Humanoid {
  /** It has all of `REQUIRED_BONES`. Each bone is on a node of its own. */
  readonly bones: HumanBones;
  readonly basis: keyof typeof BASIS_LABELS;
}

/** What a map is taken from, the surest first. */
export const BASIS_LABELS = {
  config: "the config's corrections",
  table: 'its VRM table',
  meta: 'its Unity .meta',
  names: "its joints' names",
  shape: "its skeleton's shape",
} as const;

/** By the nodes, which outlive edits and added clips. */
const found = new WeakMap<Rig['nodes'], Humanoid | null>();

/** Null for a creature, a prop, or a figure that lacks a required bone. */
export function humanoidOf(rig: Rig): Humanoid | null {
  const { correctedBones } = rig.source;
  if (correctedBones === false) return null;
  const humanoid = foundHumanoidOf(rig);
  return correctedBones ? { bones: laidOver(humanoid?.bones, correctedBones), basis: 'config' } : humanoid;
}

/** Null takes a bone away. */
export const laidOver = (bones: HumanBones | undefined, changes: Readonly<Record<string, number | null>>): HumanBones =>
  Object.fromEntries(Object.entries({ ...bones, ...changes }).filter(([, node]) => node !== null));

/** The same without the config's corrections. */
export function foundHumanoidOf(rig: Rig): Humanoid | null {
  const stated = rig.source.humanBones;
  const bones = distinctBonesOf(stated?.nodes ?? {});
  return stated && isComplete(bones) ? { bones, basis: stated.basis } : humanoidBySkeleton(rig);
}

/**
 * A stated table's known bones, one to a node, since a node that was two bones would carry itself. It stays the required
 * one, or else the first.
 */
function distinctBonesOf(bones: HumanBones): HumanBones {
  const owners = new Map([...REQUIRED_BONES, ...HUMAN_BONES].toReversed().map((bone) => [bones[bone], bone]));
  return Object.fromEntries(Object.entries(bones).filter(([bone, node]) => owners.get(node) === bone));
}

const isComplete = (bones: HumanBones): boolean =>
  new Set(REQUIRED_BONES.flatMap((bone) => bones[bone] ?? [])).size === REQUIRED_BONES.length;

/** glTF's up, then that of a file which was exported Z up. */
const UPS: readonly vec3[] = [
  [0, 1, 0],
  [0, 0, 1],
  [0, 0, -1],
];

/** The same from names and shape alone, whatever the file states. */
export function humanoidBySkeleton(rig: Rig): Humanoid | null {
  return getOrInsert(found, rig.nodes, () => {
    if (rig.nodes.count < REQUIRED_BONES.length) return null;
    // A rest pose can be any frame of a clip. The bind pose is the one that was modelled.
    const poses = [storedBindPose(rig), createPose(rig)].map(({ worlds }) => findJoints(rig, worlds));
    if (namesMoreLegs(poses[0])) return null;
    const named = poses.map(limbsByNames);
    for (const [pose, limbs] of named.entries()) {
      // A file of clips may rest crouching or lying down, and only a tail then tells it from a quadruped's.
      const unposed = (): boolean =>
        rig.parts.length === 0 && !poses[pose].some(({ name }) => /\btail\b/.test(name.stem));
      const humanoid = limbs && (isUpright(limbs) || unposed()) && complete(poses[pose], limbs, 'names');
      if (humanoid) return humanoid;
    }
    if (named.some((limbs) => limbs && !isUpright(limbs))) return null;
    for (const up of UPS) {
      for (const joints of poses) {
        const limbs = limbsByShape(joints, up);
        const humanoid = limbs && complete(joints, limbs, 'shape');
        if (humanoid) return humanoid;
      }
    }
    return null;
  });
}

function complete(joints: readonly Joint[], limbs: Limbs, basis: Humanoid['basis']): Humanoid | null {
  const trunk = mapTrunk(joints, limbs);
  const head = trunk?.find(([bone]) => bone === 'head')?.[1];
  if (!trunk || !head) return null;
  const sides = SIDES.flatMap((side, i) =>
    mapSide(side, limbs.arms[i], limbs.arms[1 - i], limbs.legs[i], pathTo(head)),
  );
  const bones = Object.fromEntries(
    [...trunk, ...sides].flatMap(([bone, joint]) => (joint ? [[bone, joint.node]] : [])),
  );
  return isComplete(bones) ? { bones, basis } : null;
}
