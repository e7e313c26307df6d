// What Unity makes of a model, which a clip's paths and values must follow. It depends on the importer.
import { pathName } from '../../animation/channels.js';
import type { Source } from '../../asset/asset.js';
import { getOrInsert } from '../../groups.js';
import { visibleParents } from '../../rig/hierarchy.js';
import { morphNamesOf, type Rig } from '../../rig/rig.js';

export interface Importer {
  readonly name: string;
  /** The value at which a blend shape is whole. */
  readonly morphUnit: number;
  /** The node that becomes the model's own object, and so is in no path. -1 where the importer adds one on top. */
  readonly root: number;
  /** By node: its step in a path. */
  readonly nodeNames: readonly string[];
  morphNames(node: number): readonly string[];
}

/** A blend shape's usual range in Unity. */
export const PERCENT = 100;

/** Unity keeps clip ranges and an Avatar in the .meta of the formats that it imports itself. */
export const canHaveMeta = ({ format }: Source): boolean => format === 'fbx' || format === 'collada';

/** The scene's only top node, or -1. */
export function soleRoot(rig: Rig): number {
  const inserted = new Set(rig.source.insertedNodes);
  const parents = visibleParents(rig);
  const roots = rig.nodes.order.filter((node) => parents[node] < 0 && rig.nodes.inScene[node] && !inserted.has(node));
  return roots.length === 1 ? roots[0] : -1;
}

/** The importer that the model's format implies, at its default settings. */
export function importerOf(rig: Rig): Importer {
  if (rig.source.format !== 'gltf') return modelImporter(rig);
  // Both number the morphs that the file does not name.
  const morphNames = (node: number): string[] =>
    morphNamesOf(rig, node).map((name, morph) => (name === `Morph ${morph}` ? `${morph}` : name));
  if (rig.source.vrm !== undefined) {
    const nodeNames = rig.nodes.names.map((name, node) => (name.trim() ? name : `${node}`));
    return { name: 'UniVRM', morphUnit: PERCENT, root: -1, nodeNames, morphNames };
  }
  const animated = rig.clips.some(({ origin }) => origin === 'file');
  return {
    name: 'glTFast',
    morphUnit: 1,
    root: animated ? -1 : soleRoot(rig),
    nodeNames: gltFastNames(rig),
    morphNames,
  };
}

/** Unity's own, for FBX and COLLADA. */
export function modelImporter(rig: Rig): Importer {
  return {
    name: 'Unity',
    morphUnit: PERCENT,
    root: soleRoot(rig),
    nodeNames: rig.nodes.names.map((_, node) => pathName(rig, node)),
    morphNames: (node) => morphNamesOf(rig, node),
  };
}

/** A node without a name takes its mesh's, or its number. Siblings of one name are numbered from the second on. */
function gltFastNames({ nodes, meshes }: Rig): string[] {
  const names = [...nodes.names];
  /** By parent and name: the next number to try. */
  const taken = new Map<string, { next: number }>();
  for (const node of nodes.order) {
    const mesh = nodes.meshes[node];
    const meshName = mesh < 0 || meshes[mesh].name === `Mesh ${mesh}` ? '' : meshes[mesh].name;
    const wanted = [names[node], meshName].find((name) => name.trim()) ?? `Node-${node}`;
    const siblings = nodes.inScene[node] ? nodes.parents[node] : `outside ${nodes.parents[node]}`;
    const numbering = taken.get(`${siblings}/${wanted}`);
    names[node] = wanted;
    while (numbering && taken.has(`${siblings}/${names[node]}`)) names[node] = `${wanted}_${numbering.next++}`;
    getOrInsert(taken, `${siblings}/${names[node]}`, () => ({ next: 0 }));
  }
  return names;
}

/** Gives a node's path below the model's own object. */
export function pathsOf(rig: Rig, { root, nodeNames }: Importer): (node: number) => string {
  const parents = visibleParents(rig);
  return (node) => {
    const steps: string[] = [];
    for (let at = node; at >= 0 && at !== root; at = parents[at]) steps.push(nodeNames[at]);
    return steps.reverse().join('/');
  };
}
