// Which meshes are drawn together. Levels of detail and scenes lie in the same place, and only one shows at a time.
import type { GltfJson } from '../asset/schema.js';
import { getOrInsert, groupBy } from '../groups.js';
import type { Nodes, Part, Rig } from './rig.js';

/** A node that MSFT_lod draws in place of another. */
export interface LodNode {
  readonly replaces: number;
  /** 1 for the first reduction. */
  readonly lod: number;
}

/** By node. A node that replaces another has no replacements of its own. */
export function readLodNodes({ nodes = [] }: GltfJson): Map<number, LodNode> {
  const found = new Map<number, LodNode>();
  for (const [replaces, { extensions }] of nodes.entries()) {
    const ids = (extensions as { MSFT_lod?: { ids?: unknown } } | undefined)?.MSFT_lod?.ids;
    for (const [at, id] of Array.isArray(ids) ? ids.entries() : []) {
      if (Number.isInteger(id) && nodes[id] && id !== replaces) found.set(id, { replaces, lod: at + 1 });
    }
  }
  return new Map([...found].filter(([, { replaces }]) => !found.has(replaces)));
}

/** By node: the first scene that has it, or the number of scenes for none. The default is 0, and the rest go by name. */
export function scenesOfNodes(json: GltfJson, { parents, order }: Pick<Nodes, 'parents' | 'order'>): Uint32Array {
  const { scenes = [] } = json;
  const first = scenes[json.scene ?? 0] ?? scenes[0];
  const nameOf = (scene: (typeof scenes)[number]): string => String(scene.name ?? '');
  const sorted = scenes.toSorted(
    (a, b) =>
      Number(b === first) - Number(a === first) || Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)),
  );
  const found = new Uint32Array(parents.length).fill(scenes.length);
  for (const [scene, { nodes = [] }] of sorted.entries()) {
    for (const root of nodes) found[root] = Math.min(found[root], scene);
  }
  for (const node of order) if (parents[node] >= 0) found[node] = Math.min(found[node], found[parents[node]]);
  return found;
}

/** As Unity, Unreal and Maya's LOD groups name them: Body_LOD1, LOD_1. */
const LOD_NUMBER = /(?<=lod[ _.-]?)\d+/i;

/** The levels of detail at which a node is drawn. */
interface LodRange {
  readonly first: number;
  readonly last: number;
}

/** The last level of a node that no coarser one replaces. */
const UNREPLACED = 2 ** 31 - 1;
const EVERY_LOD: LodRange = { first: 0, last: UNREPLACED };

/** Nodes that stand in for each other, each with its level. */
type LodGroup = readonly { readonly node: number; readonly lod: number }[];

/** Names that differ only in their LOD number. A level is the rank of that number. */
function namedGroups({ nodes = [], meshes = [] }: GltfJson): LodGroup[] {
  const numbered = nodes.flatMap(({ name, mesh }, node) => {
    const own = [name ?? '', meshes[mesh ?? -1]?.name ?? ''].find((text) => LOD_NUMBER.test(text));
    return own ? { node, stem: own.replace(LOD_NUMBER, ''), number: Number(LOD_NUMBER.exec(own)?.[0]) } : [];
  });
  // The full mesh often has no number: Body beside Body_LOD1.
  const holders = [...nodes.keys()].filter((node) => nodes[node].mesh !== undefined);
  const plain = groupBy(holders, (node) => nodes[node].name);
  return [...groupBy(numbered, ({ stem }) => stem)].map(([stem, group]) => {
    const full = plain.get(stem.replace(/[ _.-]?lod[ _.-]?$/i, '')) ?? [];
    const all = [...full.map((node) => ({ node, number: 0 })), ...group];
    const ranks = ranksOf(all.map(({ number }) => number));
    return all.map(({ node, number }) => ({ node, lod: ranks.get(number) ?? 0 }));
  });
}

/** The extras of a node whose children are levels of detail, the finest first, as those of an FBX LOD group are. */
export const LOD_GROUP_EXTRAS = { rigscope: { version: 1, lodGroup: true } };

const markedGroups = ({ nodes = [] }: GltfJson): LodGroup[] =>
  nodes
    .filter(({ extras }) => (extras as Partial<typeof LOD_GROUP_EXTRAS> | undefined)?.rigscope?.lodGroup === true)
    .map(({ children = [] }) => children.map((node, lod) => ({ node, lod })));

const extensionGroups = (json: GltfJson): LodGroup[] =>
  [...groupBy(readLodNodes(json), ([, { replaces }]) => replaces)].map(([replaces, levels]) => [
    { node: replaces, lod: 0 },
    ...levels.map(([node, { lod }]) => ({ node, lod })),
  ]);

/** By node. What the file states overrules names. */
function findLodRanges(json: GltfJson, { parents, order }: Pick<Nodes, 'parents' | 'order'>): LodRange[] {
  const ranges = Array.from(parents, () => EVERY_LOD);
  for (const group of [...namedGroups(json), ...markedGroups(json), ...extensionGroups(json)]) {
    const lods = [...ranksOf(group.map(({ lod }) => lod)).keys()];
    const lasts = new Map(lods.map((lod, at) => [lod, at + 1 < lods.length ? lods[at + 1] - 1 : UNREPLACED]));
    for (const { node, lod } of lods.length > 1 ? group : [])
      ranges[node] = { first: lod, last: lasts.get(lod) ?? lod };
  }
  for (const node of order) {
    const [own, above] = [ranges[node], ranges[parents[node]] ?? EVERY_LOD];
    const first = own.first || above.first;
    // Body_LOD1 may hang from Body_LOD0, and still replaces it.
    ranges[node] = { first, last: Math.min(...[own.last, above.last, UNREPLACED].filter((last) => last >= first)) };
  }
  return ranges;
}

const ranksOf = (numbers: Iterable<number>): Map<number, number> =>
  new Map([...new Set(numbers)].sort((a, b) => a - b).map((number, rank) => [number, rank]));

export function findLevels(
  json: GltfJson,
  hierarchy: Pick<Nodes, 'parents' | 'order'>,
): Pick<Nodes, 'levels' | 'lastLods'> {
  const { parents, order } = hierarchy;
  const [scenes, ranges] = [scenesOfNodes(json, hierarchy), findLodRanges(json, hierarchy)];
  for (const [node, { replaces }] of readLodNodes(json)) scenes[node] = scenes[replaces];
  for (const node of order) if (parents[node] >= 0) scenes[node] = Math.min(scenes[node], scenes[parents[node]]);
  const keys = Array.from(json.nodes ?? [], ({ mesh }, node) =>
    mesh === undefined ? 0 : scenes[node] * (parents.length + 1) + ranges[node].first,
  );
  const ranks = ranksOf([0, ...keys]);
  const levels = Uint32Array.from(keys, (key) => ranks.get(key) ?? 0);
  // A number that no mesh has is skipped, as it is among the levels.
  const lods = [...ranks.keys()].filter((key) => key <= parents.length);
  const lastOf = new Map<number, number>();
  const rankOfLast = (last: number): number =>
    getOrInsert(lastOf, last, () => lods.findLastIndex((lod) => lod <= last));
  return {
    levels,
    lastLods: Int32Array.from(ranges, ({ last }, node) => (scenes[node] > 0 ? -1 : rankOfLast(last))),
  };
}

/** How many levels of detail the default scene has. */
export const lodCountOf = ({ nodes }: Rig): number =>
  nodes.lastLods.reduce((most, last) => Math.max(most, last), 0) + 1;

/** The finest level of detail that draws a node's mesh. 0 for one of another scene. */
export const lodOf = ({ nodes }: Rig, node: number): number => (nodes.lastLods[node] >= 0 ? nodes.levels[node] : 0);

/** Whether the default scene draws the node's mesh at this level of detail. */
export const isInLod = ({ nodes }: Rig, node: number, lod: number): boolean =>
  nodes.levels[node] <= lod && lod <= nodes.lastLods[node];

export const lodName = (lod: number): string => `LOD ${lod}`;

/** A picture's column at each of these levels of detail, labelled. */
export const besideLods = <Column extends { readonly label?: string }>(
  column: Column,
  lods: readonly number[],
): Column[] => lods.map((lod) => ({ ...column, lod, label: [lodName(lod), column.label].filter(Boolean).join(', ') }));

/** The parts that some level of detail draws, numbered as in `withAllParts`, so possibly among those of other scenes. */
export const partsToDraw = (rig: Rig): readonly Part[] =>
  rig.otherParts.some(({ node }) => rig.nodes.lastLods[node] >= 0) ? withAllParts(rig).parts : rig.parts;

const wholeRigs = new WeakMap<Rig, Rig>();

/** The Rig that analyses look at: its `parts` go on with its `otherParts`, so the default scene's keep their numbers. */
export function withAllParts(rig: Rig): Rig {
  if (rig.otherParts.length === 0) return rig;
  return getOrInsert(wholeRigs, rig, () => ({ ...rig, parts: [...rig.parts, ...rig.otherParts], otherParts: [] }));
}

/** For an analysis of the default scene alone. */
export const withoutOtherParts = (rig: Rig): Rig => ({ ...rig, otherParts: [] });
