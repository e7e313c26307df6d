// Skin weights by node and not by slot, so that meshes under different skins can be compared.
import { maxBy } from './groups.js';

/** One vertex's weights, by node. */
export type Blend = Map<number, number>;

/** Positive, summing to 1, heaviest first. Vertex v has entries starts[v] up to starts[v + 1]; a rigid one has none. */
export interface Weights {
  readonly starts: Uint32Array;
  readonly nodes: Uint32Array;
  readonly shares: Float32Array;
}

/** `fill` adds a vertex's weights to an empty blend. They need not be normalised. */
export function buildWeights(count: number, fill: (vertex: number, blend: Blend) => void): Weights {
  const starts = new Uint32Array(count + 1);
  const nodes: number[] = [];
  const shares: number[] = [];
  const blend: Blend = new Map();
  for (let vertex = 0; vertex < count; vertex++) {
    blend.clear();
    fill(vertex, blend);
    let sum = 0;
    for (const weight of blend.values()) sum += weight;
    for (const [node, weight] of blend) {
      const share = weight / sum;
      let at = nodes.length;
      // Equal weights go by node, so that the file's order of influences makes no difference.
      for (; at > starts[vertex] && (shares[at - 1] - share || node - nodes[at - 1]) < 0; at--) {
        nodes[at] = nodes[at - 1];
        shares[at] = shares[at - 1];
      }
      nodes[at] = node;
      shares[at] = share;
    }
    starts[vertex + 1] = nodes.length;
  }
  return { starts, nodes: Uint32Array.from(nodes), shares: Float32Array.from(shares) };
}

export function withBlends(weights: Weights, changes: ReadonlyMap<number, Blend>): Weights {
  if (changes.size === 0) return weights;
  return buildWeights(weights.starts.length - 1, (vertex, blend) => {
    for (const [node, weight] of changes.get(vertex) ?? blendAt(weights, vertex)) blend.set(node, weight);
  });
}

export function blendAt({ starts, nodes, shares }: Weights, vertex: number): Blend {
  const blend: Blend = new Map();
  for (let at = starts[vertex]; at < starts[vertex + 1]; at++) blend.set(nodes[at], shares[at]);
  return blend;
}

export function addWeight(blend: Blend, node: number, weight: number): void {
  blend.set(node, (blend.get(node) ?? 0) + weight);
}

export function meanBlend(blends: readonly Blend[]): Blend {
  const mean: Blend = new Map();
  for (const blend of blends) for (const [node, weight] of blend) addWeight(mean, node, weight / blends.length);
  return mean;
}

/** The share of the weight that would have to move to turn one blend into the other, from 0 to 1. */
export function blendDistance(a: Blend, b: Blend): number {
  let common = 0;
  for (const [node, weight] of a) common += Math.min(weight, b.get(node) ?? 0);
  return 1 - common;
}

export function shareOf({ starts, nodes, shares }: Weights, vertex: number, node: number): number {
  for (let at = starts[vertex]; at < starts[vertex + 1]; at++) if (nodes[at] === node) return shares[at];
  return 0;
}

/** `blendDistance` between two vertices, without allocating. */
export function weightDistance(weights: Weights, a: number, b: number): number {
  const { starts, nodes, shares } = weights;
  let common = 0;
  for (let at = starts[a]; at < starts[a + 1]; at++) common += Math.min(shares[at], shareOf(weights, b, nodes[at]));
  return 1 - common;
}

/** The joint that a vertex follows most, or -1. */
export const heaviestAt = ({ starts, nodes }: Weights, vertex: number): number =>
  starts[vertex] < starts[vertex + 1] ? nodes[starts[vertex]] : -1;

/** The joints that these vertices follow, most first. */
export function jointsOf({ starts, nodes, shares }: Weights, vertices: Iterable<number>): number[] {
  const total: Blend = new Map();
  for (const vertex of vertices) {
    for (let at = starts[vertex]; at < starts[vertex + 1]; at++) addWeight(total, nodes[at], shares[at]);
  }
  return [...total].sort((a, b) => b[1] - a[1]).map(([node]) => node);
}

/** The joint that the first vertices of the pairs have most of beyond the second, and the reverse. */
export function contestedJoints(weights: Weights, pairs: readonly (readonly [number, number])[]): number[] {
  const [excess, lack]: Blend[] = [new Map(), new Map()];
  for (const [a, b] of pairs) {
    for (const [node, share] of blendAt(weights, a))
      addWeight(excess, node, Math.max(0, share - shareOf(weights, b, node)));
    for (const [node, share] of blendAt(weights, b))
      addWeight(lack, node, Math.max(0, share - shareOf(weights, a, node)));
  }
  return [...new Set([excess, lack].flatMap((side) => maxBy([...side], ([, share]) => share)?.[0] ?? []))];
}

/** The joint on which vertex `a` has most weight beyond what `b` has, or -1. */
export function gainingJoint(weights: Weights, a: number, b: number): number {
  const { starts, nodes, shares } = weights;
  let [joint, most] = [-1, 0];
  for (let at = starts[a]; at < starts[a + 1]; at++) {
    const gain = shares[at] - shareOf(weights, b, nodes[at]);
    if (gain > most) [joint, most] = [nodes[at], gain];
  }
  return joint;
}
