// Which meshes are shown and checked. A mesh is switched off by its node, and stays in the Asset.

import { InputError } from '../errors.js';
import { didYouMean } from '../suggest.js';
import { withDescendants } from './hierarchy.js';
import { fileNameAt } from './pieces.js';
import type { Part, Rig } from './rig.js';

/**
 * The Rig with all its parts but those at these nodes, to draw, pose or check. Nodes, meshes and skins keep their
 * numbers, so its findings hold for the whole; parts do not. Edit and save the whole, since a mesh that is off may
 * share a skin with one that is on.
 */
export function withoutMeshes(rig: Rig, nodes: readonly number[]): Rig {
  if (nodes.length === 0 && !rig.switchedOff) return rig;
  const { parts, otherParts } = rig.switchedOff ?? rig;
  const off = new Set(nodes);
  const isOn = ({ node }: Part): boolean => !off.has(node);
  const switchedOff = off.size > 0 ? { nodes: [...off], parts, otherParts } : undefined;
  return { ...rig, parts: parts.filter(isOn), otherParts: otherParts.filter(isOn), switchedOff };
}

export const meshesOffIn = (rig: Rig): readonly number[] => rig.switchedOff?.nodes ?? [];

/**
 * The mesh nodes that these names stand for. A name is that of a file, a mesh, or a node with all below it. As
 * FILE/NAME it is looked for in that file alone. Throws an InputError for a name that stands for none.
 */
export function findMeshNodes(rig: Rig, names: readonly string[]): number[] {
  const { order, meshes } = rig.nodes;
  const holders = [...order].filter((node) => meshes[node] >= 0);
  const namesOf = (node: number): string[] => [rig.nodes.names[node], rig.meshes[meshes[node]]?.name ?? ''];
  const found = names.flatMap((typed) => {
    const isTyped = (name: string): boolean => name !== '' && name.normalize() === typed.normalize();
    const isNamed = (node: number): boolean =>
      namesOf(node).some((name) => isTyped(name) || isTyped(`${fileNameAt(rig, node)}/${name}`));
    const below = withDescendants(rig, order.filter(isNamed));
    const own = holders.filter((node) => below[node] || isTyped(fileNameAt(rig, node)));
    if (own.length > 0) return own;
    const known = new Set(holders.flatMap((node) => [fileNameAt(rig, node), namesOf(node)[0] || namesOf(node)[1]]));
    throw new InputError(`${rig.name} has no piece or mesh "${typed}" to hide. ${didYouMean(typed, [...known])}`);
  });
  return [...new Set(found)];
}
