// A config's corrections to the humanoid map, which name joints, and what they come to on one skeleton.

import type { BoneCorrections, Source } from '../../asset/asset.js';
import { InputError } from '../../errors.js';
import { jointNodesOf } from '../../rig/hierarchy.js';
import { nodeName, type OpenedFile, type Rig } from '../../rig/rig.js';
import { didYouMean } from '../../suggest.js';
import { entriesOf, HUMAN_BONES, type HumanBone, type HumanBones, missingBonesOf } from '../human-bones.js';
import { foundHumanoidOf, laidOver } from './humanoid.js';

/** A config's "humanoid": each bone's joint, or null for none. False is "not a humanoid". */
export type NamedBones = false | Readonly<Partial<Record<HumanBone, string | null>>>;

/** Throws an InputError where the corrections name no joint of the file, or do not leave a humanoid. */
export function resolveCorrections(rig: Rig, layers: readonly BoneCorrections[]): Source['correctedBones'] {
  const corrected = nodesOf(rig, layers);
  if (!corrected) return false;
  if (Object.keys(corrected).length === 0) return undefined;
  const found = foundHumanoidOf(rig);
  const bones = laidOver(found?.bones, corrected);
  const missing = missingBonesOf(bones);
  if (missing.length > 0) {
    // A project's creatures and props may well share a joint's name with its humanoids.
    const isMeant = layers.some((layer) => layer.strict && Object.values(layer.bones).some(Boolean));
    if (!found && !isMeant) return undefined;
    throw new InputError(`The config's "humanoid" leaves required bones without a joint: ${missing.join(', ')}.`);
  }
  for (const [bone, node] of entriesOf(laidOver({}, corrected))) {
    const other = entriesOf(bones).find((entry) => entry[1] === node && entry[0] !== bone)?.[0];
    if (other) {
      throw new InputError(
        `The config's "humanoid" makes ${nodeName(rig, node)} both ${bone} and ${other}. Give ${other} another joint, or null.`,
      );
    }
  }
  return corrected;
}

export function withCorrectedBones({ asset, rig }: OpenedFile, correctedBones: Source['correctedBones']): OpenedFile {
  if (correctedBones === rig.source.correctedBones) return { asset, rig };
  return {
    asset: { ...asset, source: { ...asset.source, correctedBones } },
    rig: { ...rig, source: { ...rig.source, correctedBones } },
  };
}

/** The least that a further layer must say to give the `wanted` map, or with null no map. Undefined is nothing. */
export function correctionsTowards(
  rig: Rig,
  below: readonly BoneCorrections[],
  wanted: HumanBones | null,
): NamedBones | undefined {
  const corrected = nodesOf(rig, below);
  const bones = laidOver(foundHumanoidOf(rig)?.bones, corrected || {});
  if (!wanted) return corrected && missingBonesOf(bones).length === 0 ? false : undefined;
  const changed = HUMAN_BONES.filter((bone) => wanted[bone] !== bones[bone]);
  if (corrected && changed.length === 0) return undefined;
  const nameOf = (node: number): string =>
    `${nodesNamed(rig, nodeName(rig, node))}` === `${node}` ? nodeName(rig, node) : `Node ${node}`;
  return Object.fromEntries(changed.map((bone) => [bone, wanted[bone] === undefined ? null : nameOf(wanted[bone])]));
}

/** Later layers win, and false sets aside all before it. */
function nodesOf(rig: Rig, layers: readonly BoneCorrections[]): NonNullable<Source['correctedBones']> {
  if (layers.at(-1)?.bones === false) return false;
  const nodes: Record<string, number | null> = {};
  for (const { bones, strict } of layers.slice(layers.findLastIndex((layer) => layer.bones === false) + 1).reverse()) {
    for (const [bone, name] of Object.entries(bones)) {
      if (bone in nodes) continue;
      const named = name === null ? [null] : nodesNamed(rig, name);
      if (named.length === 1) nodes[bone] = named[0];
      else if (strict)
        throw new InputError(`The config's humanoid.${bone} is "${name}", ${whyNoJoint(rig, name, named)}`);
    }
  }
  return nodes;
}

function whyNoJoint(rig: Rig, name: string, named: readonly unknown[]): string {
  if (named.length > 1)
    return `which is the name of several joints. Write one of ${named.map((node) => `"Node ${node}"`).join(', ')}.`;
  return `but there is no such joint. ${didYouMean(name, rig.nodes.names.filter(Boolean))}`;
}

/** A skin's joint comes before a mesh of the same name. "Node 12" stands for a node that has no name of its own. */
function nodesNamed(rig: Rig, name: string): number[] {
  const { names, count } = rig.nodes;
  const [wanted, listed] = [name.normalize(), jointNodesOf(rig)];
  const named = [...names.keys()].filter(
    (node) => names[node].normalize() === wanted && !rig.source.insertedNodes.includes(node),
  );
  const numbered = Number(/^Node (\d+)$/.exec(name)?.[1]);
  if (named.length === 0 && numbered < count) return [numbered];
  return named.some((node) => listed.has(node)) ? named.filter((node) => listed.has(node)) : named;
}
