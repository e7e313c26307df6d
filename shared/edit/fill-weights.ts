import type { RigAnalysis } from '../analysis/analysis.js';
import { bindSpaceMeshOf } from '../analysis/bind-space-mesh.js';
import { linkPoints } from '../analysis/surface.js';
import { hasSoundWeights } from '../analysis/weights/flaws.js';
import type { Blend } from '../analysis/weights/weights.js';
import { groupBy, listAt } from '../groups.js';
import { distanceAt } from '../math/space.js';
import { deformingBonesOf } from './bind/deforming-bones.js';
import { byVertex, type Region, regionOf } from './bind/region.js';
import { seatsOf } from './bind/seats.js';
import { heldAnchors, weigh } from './bind/weigh.js';

/**
 * Blends for vertices without sound weights. Within a limb's radius of its rim, a hole is filled smoothly from that rim.
 * The inside of a larger one, which may hold a whole joint, is weighted as a new mesh is.
 */
export function fillHoles(analysis: RigAnalysis, holes: readonly number[]): Map<number, Blend> {
  const { levels, partOf } = bindSpaceMeshOf(analysis);
  const filled = new Map<number, Blend>();
  for (const [level, vertices] of groupBy(holes, (vertex) => levels[vertex])) {
    const isSource = (vertex: number): boolean =>
      levels[vertex] === level && analysis.rig.parts[partOf[vertex]].skin >= 0 && hasSoundWeights(analysis, vertex);
    const region = regionOf(analysis, vertices);
    const seats = seatsOf(analysis, region, deformingBonesOf(analysis));
    const held = heldAnchors(analysis, region, isSource);
    const depths = distancesFrom(
      region,
      [...held.keys()].filter((point) => held[point]),
    );
    const fixed = held.map((anchor, point) => anchor ?? (depths[point] < seats[point].distance ? null : undefined));
    const blends = weigh(analysis, region, seats, isSource, fixed);
    for (const [vertex, blend] of byVertex(region, vertices, blends)) filled.set(vertex, blend);
  }
  return filled;
}

/** By point: the straight distance to the point of the rim that is fewest edges away, or Infinity on an island. */
function distancesFrom({ positions, triangles, vertices }: Region, rim: readonly number[]): Float64Array {
  const neighbours = linkPoints(triangles, Int32Array.from(vertices.keys()));
  const distances = new Float64Array(vertices.length).fill(Infinity);
  const reached = new Map(rim.map((point) => [point, point]));
  for (const [point, start] of reached) {
    distances[point] = distanceAt(positions, point, positions, start);
    for (const next of listAt(neighbours, point)) if (!reached.has(next)) reached.set(next, start);
  }
  return distances;
}
