// The lines round a limb along which the skin passes from one joint to the next.
import { groupBy, type Lists, maxBy, sampleEvenly } from '../../groups.js';
import { clamp } from '../../math/clamp.js';
import type { Skeleton } from '../../rig/skeleton.js';
import { isWithin } from '../../rig/skeleton.js';
import { forEachEdge } from '../surface.js';
import { heaviestAt, type Weights, WeightsBuilder } from '../weights/weights.js';

/** Where an edge is weighted half to a joint and those below it. Being between vertices, it needs no edge loop there. */
export interface Crossing {
  readonly upper: number;
  readonly lower: number;
  /** How far from `upper` to `lower`. */
  readonly fraction: number;
}

export interface Ring {
  readonly node: number;
  /** The joint on the other side. */
  readonly above: number;
  readonly crossings: readonly Crossing[];
  /** Enough of the crossings to measure it by. */
  readonly probes: readonly Crossing[];
}

/** Enough to measure a cross-section. It is prime, so that the probes do not fall in step with a ring's symmetry. */
const MAX_PROBES = 47;

export function findRings(skeleton: Skeleton, weights: Weights, neighbours: Lists): Ring[] {
  const { starts, nodes, values } = weights;
  const { depths } = skeleton;
  const weightBelow = (vertex: number, top: number): number => {
    let sum = 0;
    for (let at = starts[vertex]; at < starts[vertex + 1]; at++)
      if (isWithin(skeleton, nodes[at], top)) sum += values[at];
    return sum;
  };
  // By vertex: the deepest of its joints that holds, with those below, over half of its weight.
  const owners = new Int32Array(starts.length - 1).map((_, vertex) => {
    let owner = -1;
    for (let at = starts[vertex]; at < starts[vertex + 1]; at++) {
      if ((owner < 0 || depths[nodes[at]] > depths[owner]) && weightBelow(vertex, nodes[at]) > 0.5) owner = nodes[at];
    }
    return owner < 0 ? heaviestAt(weights, vertex) : owner;
  });

  const found: (Crossing & { node: number })[] = [];
  forEachEdge(neighbours, (a, b) => {
    if (owners[a] === owners[b] || owners[a] < 0 || owners[b] < 0) return;
    const upper = (depths[owners[a]] - depths[owners[b]] || owners[a] - owners[b]) < 0 ? a : b;
    const lower = a + b - upper;
    // A long edge may pass over joints that own no vertex.
    const isPassed = (node: number): boolean =>
      node !== owners[upper] && isWithin(skeleton, node, owners[upper]) && isWithin(skeleton, owners[lower], node);
    const passed = [owners[lower]];
    for (const vertex of [upper, lower]) {
      for (let at = starts[vertex]; at < starts[vertex + 1]; at++) {
        if (isPassed(nodes[at]) && !passed.includes(nodes[at])) passed.push(nodes[at]);
      }
    }
    for (const node of passed) {
      const from = weightBelow(upper, node);
      const to = weightBelow(lower, node);
      found.push({ node, upper, lower, fraction: to > from ? clamp((0.5 - from) / (to - from), 0, 1) : 0.5 });
    }
  });
  const rings = groupBy(found, ({ node, upper }) =>
    isWithin(skeleton, node, owners[upper]) ? node : `${node} ${owners[upper]}`,
  );
  return [...rings.values()].map((own) => ({
    node: own[0].node,
    above: maxBy([...groupBy(own, ({ upper }) => owners[upper])], ([, edges]) => edges.length)[0],
    crossings: own,
    probes: sampleEvenly(own, MAX_PROBES),
  }));
}

/**
 * For both ends of each probe, the weights at the crossing itself. Skinned so, a coarse limb measures as a fine one
 * does: its long edges would pass by each other in a twist, and hide the pinch.
 */
export function crossingWeights(weights: Weights, rings: readonly Ring[]): Weights {
  const crossings = rings.flatMap((ring) => ring.probes);
  const builder = new WeightsBuilder(crossings.length * 2);
  for (let end = 0; end < crossings.length * 2; end++) {
    const { upper, lower, fraction } = crossings[end >> 1];
    if (fraction < 1) builder.addVertex(weights, upper, 1 - fraction);
    if (fraction > 0) builder.addVertex(weights, lower, fraction);
    builder.endVertex();
  }
  return builder.finish();
}
