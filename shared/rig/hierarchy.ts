// Walks over a Rig's nodes. Each takes one pass, and arrays are by node number.
import type { Rig } from './rig.js';

/** The nodes that are in any skin's list. */
export const jointNodesOf = ({ skins }: Rig): Set<number> => new Set(skins.flatMap((skin) => [...skin.joints]));

/** 1 for each of the nodes and all below them. */
export function withDescendants(rig: Rig, nodes: Iterable<number>): Uint8Array {
  const { count, order, parents } = rig.nodes;
  const marked = new Uint8Array(count);
  for (const node of nodes) marked[node] = 1;
  for (const node of order) if (parents[node] >= 0) marked[node] |= marked[parents[node]];
  return marked;
}

/** 1 for each of the nodes and all above them. */
export function withAncestors(rig: Rig, nodes: Iterable<number>): Uint8Array {
  const { count, parents } = rig.nodes;
  const marked = new Uint8Array(count);
  for (const start of nodes) for (let node = start; node >= 0 && !marked[node]; node = parents[node]) marked[node] = 1;
  return marked;
}

/** Each node's nearest ancestor that passes the test, or -1. */
export function nearestAbove(rig: Rig, test: (node: number) => boolean): Int32Array {
  const found = rig.nodes.parents.slice();
  for (const node of rig.nodes.order) if (found[node] >= 0 && !test(found[node])) found[node] = found[found[node]];
  return found;
}

/** Each node's parent, passing over an importer's helpers. */
export function visibleParents(rig: Rig): Int32Array {
  const inserted = new Set(rig.source.insertedNodes);
  return nearestAbove(rig, (node) => !inserted.has(node));
}

/** Each node's place in `rig.nodes.order`. */
export function placesInOrder({ nodes: { order } }: Rig): Uint32Array {
  const places = new Uint32Array(order.length);
  for (const [place, node] of order.entries()) places[node] = place;
  return places;
}
