// Weights that are smooth over the surface, and near to what each point is drawn to. For each joint they solve
// (L + H) w = H p, with the cotangent Laplacian L, as in Baran and Popović's bone heat.
import { addWeight, type Blend } from '../../analysis/weights/weights.js';
import { append } from '../../groups.js';
import { enforceLimit } from '../../limits.js';
import { clamp } from '../../math/clamp.js';
import { LaplaceSolver, type WeightedEdges } from '../../math/laplace-solver.js';
import { distanceAt } from '../../math/space.js';
import type { Region } from './region.js';

/** What draws a point. */
export interface Anchor {
  readonly blend: Blend;
  /** In metres: how far the anchors round it are blurred. At 0 the point has exactly this blend. */
  readonly blur: number;
}

/** As many as every engine plays. */
export const MAX_INFLUENCES = 4;
/** Lighter weights than this only use up an influence. */
const LIGHTEST = 0.004;
/** Negative cotangents would give negative weights, and those of slivers would swamp the rest. */
const [MIN_COTANGENT, MAX_COTANGENT] = [1e-3, 1e3];
/** Against edges of about 1: enough to hold a point still, and enough to outweigh rounding. */
const [MAX_PULL, MIN_PULL] = [1e9, 1e-9];

/** By point. Every shell needs an anchor on at least one of its points. */
export function diffuse(region: Region, anchors: readonly (Anchor | null)[]): Blend[] {
  const pulls = region.areas.map((area, point) => {
    const anchor = anchors[point];
    return anchor ? clamp(area / anchor.blur ** 2, MIN_PULL, MAX_PULL) : 0;
  });
  const sources = new Map<number, [point: number, value: number][]>();
  for (const [point, anchor] of anchors.entries()) {
    for (const [node, weight] of anchor?.blend ?? []) append(sources, node, [point, weight * pulls[point]]);
  }
  const solver = new LaplaceSolver(cotangentEdges(region), pulls, (entries) => enforceLimit('solverEntries', entries));

  // By point, heaviest first, with one more than is kept.
  const width = MAX_INFLUENCES + 1;
  const nodes = new Uint32Array(anchors.length * width);
  const weights = new Float32Array(nodes.length);
  for (const [node, source] of sources) {
    solver.solve(source, LIGHTEST, (point, weight) => {
      let at = (point + 1) * width - 1;
      if (weight <= weights[at]) return;
      for (; at > point * width && weights[at - 1] < weight; at--) {
        nodes[at] = nodes[at - 1];
        weights[at] = weights[at - 1];
      }
      nodes[at] = node;
      weights[at] = weight;
    });
  }
  return anchors.map((anchor, point) => {
    if (anchor?.blur === 0) return anchor.blend;
    // A weight fades to nothing before another takes its place, so the limit leaves no step in the skin.
    const [first, last] = [point * width, point * width + MAX_INFLUENCES];
    const floor = weights[last];
    const blend: Blend = new Map();
    let sum = 0;
    for (let at = first; at < last; at++) {
      const weight = weights[at] > 2 * floor || at === first ? weights[at] : 2 * (weights[at] - floor);
      if (weight > 0) addWeight(blend, nodes[at], weight);
      sum += weight;
    }
    for (const [node, weight] of blend) blend.set(node, weight / sum);
    return sum > 0 ? blend : (anchor?.blend ?? blend);
  });
}

/** One edge for each side of each triangle. */
function cotangentEdges({ positions, triangles }: Region): WeightedEdges {
  const ends = new Uint32Array(triangles.length * 2);
  const weights = new Float64Array(triangles.length);
  for (let at = 0; at < triangles.length; at++) {
    const first = at - (at % 3);
    const [apex, from, to] = [triangles[at], triangles[first + ((at + 1) % 3)], triangles[first + ((at + 2) % 3)]];
    const a = distanceAt(positions, apex, positions, from);
    const b = distanceAt(positions, apex, positions, to);
    const cosine = clamp((a * a + b * b - distanceAt(positions, from, positions, to) ** 2) / (2 * a * b), -1, 1);
    ends[at * 2] = from;
    ends[at * 2 + 1] = to;
    weights[at] = clamp(cosine / Math.sqrt(1 - cosine * cosine), MIN_COTANGENT, MAX_COTANGENT) / 2;
  }
  return { ends, weights };
}
