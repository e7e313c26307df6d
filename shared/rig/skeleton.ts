import { buildLists, type Lists, listAt } from '../groups.js';
import { placesInOrder, visibleParents, withAncestors, withDescendants } from './hierarchy.js';
import type { Rig } from './rig.js';
import { slotWeightsOf } from './slot-weights.js';

/** A `socket` is in the skeleton but in no list. A `group` is outside the skeleton and has no mesh. */
export type NodeRole = 'joint' | 'socket' | 'mesh' | 'group';

export interface SlotPlace {
  readonly skin: number;
  readonly slot: number;
}

/** The hierarchy, without the nodes that an importer inserted unless a field says so. Arrays are by node number. */
export interface Skeleton {
  readonly roots: readonly number[];
  readonly parents: Int32Array;
  readonly children: readonly (readonly number[])[];
  readonly roles: readonly NodeRole[];
  /** Every slot that holds the node, over all skins. */
  readonly slots: readonly (readonly SlotPlace[])[];
  /** The nodes that are drawn as bones, parents first: joints and sockets, or all nodes where there is no skin. */
  readonly bones: readonly number[];
  /** The nearest ancestor among `bones`, or -1. */
  readonly boneParents: Int32Array;
  /** How many ancestors it has. */
  readonly depths: Uint32Array;
  /** As in the Rig, inserted nodes included. */
  readonly allParents: Int32Array;
  readonly allChildren: Lists;
  /** The node and all below it fill these places of `rig.nodes.order`, the end excluded. */
  readonly firsts: Uint32Array;
  readonly ends: Uint32Array;
  /** The node itself or, for an inserted one, the user's node that it serves. */
  readonly shown: Int32Array;
}

export function buildSkeleton(rig: Rig): Skeleton {
  const { count, order, meshes, inScene, parents: allParents } = rig.nodes;
  const inserted = new Set(rig.source.insertedNodes);
  const slots = Array.from({ length: count }, (): SlotPlace[] => []);
  for (const [skin, { joints }] of rig.skins.entries()) {
    for (const [slot, node] of joints.entries()) slots[node].push({ skin, slot });
  }
  const roots: number[] = [];
  const bones: number[] = [];
  const children = Array.from({ length: count }, (): number[] => []);
  const roles = new Array<NodeRole>(count).fill('group');
  const parents = visibleParents(rig);
  const boneParents = new Int32Array(count).fill(-1);
  const isBone = new Uint8Array(count);
  const depths = new Uint32Array(count);
  const skinless = rig.skins.length === 0;
  for (const node of order) {
    const parent = parents[node];
    boneParents[node] = parent < 0 || isBone[parent] ? parent : boneParents[parent];
    if (allParents[node] >= 0) depths[node] = depths[allParents[node]] + Number(!inserted.has(node));
    if (inserted.has(node)) continue;
    (parent < 0 ? roots : children[parent]).push(node);
    if (slots[node].length > 0) roles[node] = 'joint';
    else if (meshes[node] >= 0) roles[node] = 'mesh';
    else if (!skinless && boneParents[node] >= 0) roles[node] = 'socket';
    if (skinless ? inScene[node] : roles[node] === 'joint' || roles[node] === 'socket') {
      isBone[node] = 1;
      bones.push(node);
    }
  }
  const allChildren = buildLists(count, (add) => {
    for (const node of order) if (allParents[node] >= 0) add(allParents[node], node);
  });
  const firsts = placesInOrder(rig);
  const ends = new Uint32Array(count);
  const shown = new Int32Array(count).fill(-1);
  for (const node of order.toReversed()) {
    const below = listAt(allChildren, node);
    ends[node] = below.length > 0 ? ends[below[below.length - 1]] : firsts[node] + 1;
    if (!inserted.has(node)) shown[node] = node;
    else if (below.length === 1) shown[node] = shown[below[0]];
  }
  for (const node of order) if (shown[node] < 0 && allParents[node] >= 0) shown[node] = shown[allParents[node]];
  return {
    roots,
    parents,
    children,
    roles,
    slots,
    bones,
    boneParents,
    depths,
    allParents,
    allChildren,
    firsts,
    ends,
    shown,
  };
}

/** For each node, the sum of the weights that vertices give it. */
export function weightByNode(rig: Rig): Float64Array {
  const totals = new Float64Array(rig.nodes.count);
  for (const [skin, sums] of slotWeightsOf(rig).entries()) {
    const { joints } = rig.skins[skin];
    for (let slot = 0; slot < joints.length; slot++) totals[joints[slot]] += sums[slot * 4 + 3];
  }
  return totals;
}

/**
 * 1 for each bone that only steers others, such as an IK target: no vertex follows it or any bone above or below it,
 * and it carries no mesh. A skeleton that moves no skin at all has none.
 */
export function controlsOf(rig: Rig, { bones }: Skeleton): Uint8Array {
  const weights = weightByNode(rig);
  const weighted = bones.filter((node) => weights[node] > 0);
  const controls = new Uint8Array(rig.nodes.count);
  if (weighted.length === 0) return controls;
  const underSkin = withDescendants(rig, weighted);
  const rigid = rig.parts.filter(({ skin }) => skin < 0).map(({ node }) => node);
  const bearing = withAncestors(rig, [...weighted, ...rigid]);
  for (const node of bones) controls[node] = Number(!underSkin[node] && !bearing[node]);
  return controls;
}

/** 1 for what stays in sight when a node is isolated: all below it, the skins that those move, and the joints of its meshes. */
export function keptByIsolating(rig: Rig, node: number): Uint8Array {
  const below = withDescendants(rig, [node]);
  const kept = below.slice();
  for (const { node: holder, skin, geometry } of rig.parts) {
    if (skin < 0) continue;
    const { joints } = rig.skins[skin];
    const { slots, weights } = geometry.influences;
    if (below[holder]) for (const joint of joints) kept[joint] = 1;
    else if (slots.some((slot, i) => weights[i] > 0 && below[joints[slot]])) kept[holder] = 1;
  }
  return kept;
}

/**
 * The node that travels with the body, for a camera to follow: the deepest one that has most of the character below
 * it. That is the hips, whether root motion is keyed on them or on a root above. -1 when there is none.
 */
export function bodyNodeOf(rig: Rig): number {
  const { order, parents } = rig.nodes;
  const below = weightByNode(rig);
  for (const { node, skin, geometry } of rig.parts) if (skin < 0) below[node] += geometry.vertexCount;
  // A skeleton without a mesh, such as motion capture, is weighed by its nodes.
  if (rig.parts.length === 0) below.fill(1);
  const total = below.reduce((sum, weight) => sum + weight, 0);
  for (const node of order.toReversed()) if (parents[node] >= 0) below[parents[node]] += below[node];
  return order.findLast((node) => below[node] > total * 0.6) ?? -1;
}

/** Whether `node` is `top` or hangs below it. */
export const isWithin = ({ firsts, ends }: Skeleton, node: number, top: number): boolean =>
  firsts[node] >= firsts[top] && firsts[node] < ends[top];

/** Bones on the way from one node to another, counted no further than `most`. */
export function stepsBetween(skeleton: Skeleton, a: number, b: number, most: number): number {
  const { allParents, depths } = skeleton;
  let top = a;
  while (top >= 0 && !isWithin(skeleton, b, top) && depths[a] - depths[top] < most) top = allParents[top];
  return top < 0 || !isWithin(skeleton, b, top) ? most : Math.min(most, depths[a] + depths[b] - 2 * depths[top]);
}

/** For each of the nodes, the place in that list of its nearest ancestor there, or -1. */
export function parentsAmong(skeleton: Skeleton, nodes: ArrayLike<number>): Int32Array {
  const found = new Int32Array(nodes.length);
  const open: number[] = [];
  for (const at of [...found.keys()].sort((a, b) => skeleton.firsts[nodes[a]] - skeleton.firsts[nodes[b]])) {
    const holds = (other: number): boolean => nodes[other] !== nodes[at] && isWithin(skeleton, nodes[at], nodes[other]);
    while (open.length > 0 && !holds(open[open.length - 1])) open.pop();
    found[at] = open.at(-1) ?? -1;
    open.push(at);
  }
  return found;
}
