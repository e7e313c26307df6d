// Skin weights by node and not by slot, so that meshes under different skins can be compared.
import { maxBy } from '../../groups.js';
import type { Hit } from '../../math/triangle-bvh.js';

/** One vertex's weights, by node. */
export type Blend = Map<number, number>;

/** Positive, summing to 1, heaviest first. Vertex v has entries starts[v] up to starts[v + 1]; a rigid one has none. */
export interface Weights {
  readonly starts: Uint32Array;
  readonly nodes: Uint32Array;
  readonly values: Float32Array;
}

/** Takes each vertex's weights in turn. They need not be normalised. */
export class WeightsBuilder {
  private readonly starts: Uint32Array;
  private nodes: Uint32Array;
  private values: Float32Array;
  private vertex = 0;
  /** The present vertex's. */
  private readonly ownNodes: number[] = [];
  private readonly ownWeights: number[] = [];
  private ownCount = 0;

  constructor(count: number) {
    this.starts = new Uint32Array(count + 1);
    this.nodes = new Uint32Array(count * 4);
    this.values = new Float32Array(count * 4);
  }

  add(node: number, weight: number): void {
    const { ownNodes, ownWeights, ownCount } = this;
    let at = 0;
    while (at < ownCount && ownNodes[at] !== node) at++;
    ownNodes[at] = node;
    ownWeights[at] = at < ownCount ? ownWeights[at] + weight : weight;
    if (at === ownCount) this.ownCount++;
  }

  addBlend(blend: Blend): void {
    for (const [node, weight] of blend) this.add(node, weight);
  }

  addVertex({ starts, nodes, values }: Weights, vertex: number, factor: number): void {
    for (let at = starts[vertex]; at < starts[vertex + 1]; at++) this.add(nodes[at], values[at] * factor);
  }

  endVertex(): void {
    const { ownNodes, ownWeights, ownCount } = this;
    let sum = 0;
    for (let i = 0; i < ownCount; i++) sum += ownWeights[i];
    for (let i = 0; i < ownCount; i++) {
      const node = ownNodes[i];
      const fraction = ownWeights[i] / sum;
      let at = i;
      // Equal weights go by node, so that the file's order of influences makes no difference.
      for (; at > 0 && (ownWeights[at - 1] - fraction || node - ownNodes[at - 1]) < 0; at--) {
        ownNodes[at] = ownNodes[at - 1];
        ownWeights[at] = ownWeights[at - 1];
      }
      ownNodes[at] = node;
      ownWeights[at] = fraction;
    }
    const start = this.starts[this.vertex];
    if (start + ownCount > this.nodes.length) this.grow((start + ownCount) * 2);
    for (let i = 0; i < ownCount; i++) {
      this.nodes[start + i] = ownNodes[i];
      this.values[start + i] = ownWeights[i];
    }
    this.starts[++this.vertex] = start + ownCount;
    this.ownCount = 0;
  }

  finish(): Weights {
    const end = this.starts[this.vertex];
    return { starts: this.starts, nodes: this.nodes.subarray(0, end), values: this.values.subarray(0, end) };
  }

  private grow(length: number): void {
    const { nodes, values } = this;
    this.nodes = new Uint32Array(length);
    this.values = new Float32Array(length);
    this.nodes.set(nodes);
    this.values.set(values);
  }
}

export function withBlends(weights: Weights, changes: ReadonlyMap<number, Blend>): Weights {
  if (changes.size === 0) return weights;
  const count = weights.starts.length - 1;
  const builder = new WeightsBuilder(count);
  for (let vertex = 0; vertex < count; vertex++) {
    const changed = changes.get(vertex);
    if (changed) builder.addBlend(changed);
    else builder.addVertex(weights, vertex, 1);
    builder.endVertex();
  }
  return builder.finish();
}

/** The nodes that have any weight, in rising order. */
export function weightedNodes({ nodes }: Weights, nodeCount: number): number[] {
  const used = new Uint8Array(nodeCount);
  for (let at = 0; at < nodes.length; at++) used[nodes[at]] = 1;
  return [...used.keys()].filter((node) => used[node]);
}

export function blendAt({ starts, nodes, values }: Weights, vertex: number): Blend {
  const blend: Blend = new Map();
  for (let at = starts[vertex]; at < starts[vertex + 1]; at++) blend.set(nodes[at], values[at]);
  return blend;
}

export function addWeight(blend: Blend, node: number, weight: number): void {
  blend.set(node, (blend.get(node) ?? 0) + weight);
}

/** The weights at a point of one of these triangles, from those of its corners. */
export function blendOnTriangle(
  triangles: ArrayLike<number>,
  { triangle, corners }: Hit,
  blendOf: (vertex: number) => Blend,
): Blend {
  const blend: Blend = new Map();
  for (const [corner, fraction] of corners.entries()) {
    if (fraction > 0)
      for (const [node, weight] of blendOf(triangles[triangle * 3 + corner])) addWeight(blend, node, weight * fraction);
  }
  return blend;
}

export function meanBlend(blends: readonly Blend[]): Blend {
  const mean: Blend = new Map();
  for (const blend of blends) for (const [node, weight] of blend) addWeight(mean, node, weight / blends.length);
  return mean;
}

/** The fraction of the weight that would have to move to turn one blend into the other, from 0 to 1. */
export function blendDistance(a: Blend, b: Blend): number {
  let common = 0;
  for (const [node, weight] of a) common += Math.min(weight, b.get(node) ?? 0);
  return 1 - common;
}

export function weightOf({ starts, nodes, values }: Weights, vertex: number, node: number): number {
  for (let at = starts[vertex]; at < starts[vertex + 1]; at++) if (nodes[at] === node) return values[at];
  return 0;
}

/** `blendDistance` between two vertices, without allocating. */
export function weightDistance(weights: Weights, a: number, b: number): number {
  const { starts, nodes, values } = weights;
  let common = 0;
  for (let at = starts[a]; at < starts[a + 1]; at++) common += Math.min(values[at], weightOf(weights, b, nodes[at]));
  return 1 - common;
}

/** The joint that a vertex follows most, or -1. */
export const heaviestAt = ({ starts, nodes }: Weights, vertex: number): number =>
  starts[vertex] < starts[vertex + 1] ? nodes[starts[vertex]] : -1;

/** The joints that these vertices follow, most first. */
export function jointsOf({ starts, nodes, values }: Weights, vertices: Iterable<number>): number[] {
  const total: Blend = new Map();
  for (const vertex of vertices) {
    for (let at = starts[vertex]; at < starts[vertex + 1]; at++) addWeight(total, nodes[at], values[at]);
  }
  return [...total].sort((a, b) => b[1] - a[1]).map(([node]) => node);
}

/** The joint that the first vertices of the pairs have most of beyond the second, and the reverse. */
export function contestedJoints(weights: Weights, pairs: readonly (readonly [number, number])[]): number[] {
  const [excess, lack]: Blend[] = [new Map(), new Map()];
  for (const [a, b] of pairs) {
    for (const [node, fraction] of blendAt(weights, a))
      addWeight(excess, node, Math.max(0, fraction - weightOf(weights, b, node)));
    for (const [node, fraction] of blendAt(weights, b))
      addWeight(lack, node, Math.max(0, fraction - weightOf(weights, a, node)));
  }
  return [...new Set([excess, lack].flatMap((side) => maxBy([...side], ([, fraction]) => fraction)?.[0] ?? []))];
}

/** The joint on which vertex `a` has most weight beyond what `b` has, or -1. */
export function gainingJoint(weights: Weights, a: number, b: number): number {
  const { starts, nodes, values } = weights;
  let joint = -1;
  let most = 0;
  for (let at = starts[a]; at < starts[a + 1]; at++) {
    const gain = values[at] - weightOf(weights, b, nodes[at]);
    if (!(gain > most)) continue;
    joint = nodes[at];
    most = gain;
  }
  return joint;
}
