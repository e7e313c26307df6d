// Patches of skin that give weight to a joint from another part of the body.
import { append, Clusters, getOrInsert, groupBy, listAt, maxBy, sampleEvenly } from '../../groups.js';
import { findBones } from '../../humanoid/bones.js';
import { findDetachedFeet } from '../../humanoid/detached-feet.js';
import { pointAt } from '../../math/space.js';
import { type Skeleton, stepsBetween } from '../../rig/skeleton.js';
import { cached, type RigAnalysis, restWorldsOf, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf, distanceToBone } from '../bind-space-mesh.js';
import { forEachEdge, skinSurfaceOf } from '../surface.js';
import { fillFromSurface, soundWeightsOf } from './flaws.js';
import { type Blend, blendAt, heaviestAt, type Weights, weightOf, withBlends } from './weights.js';

/** Bones between two joints of different parts of the body. From thigh to thigh is 2, from upper arm to spine about 3. */
const FAR = 4;

export const areDistant = (skeleton: Skeleton, a: number, b: number): boolean =>
  stepsBetween(skeleton, a, b, FAR) === FAR;

/** By node, for each foot that hangs from the root: its shin. */
const shinsOf = cached((analysis) => {
  const feet = findDetachedFeet(findBones(analysis.rig, restWorldsOf(analysis)));
  return new Map([...feet].map(([foot, shin]) => [foot.node, shin.node]));
});

/** Such a foot is far from its shin in the hierarchy, and next to it on the body. */
const meetAtAnkle = (analysis: RigAnalysis, a: number, b: number): boolean =>
  shinsOf(analysis).get(a) === b || shinsOf(analysis).get(b) === a;

export interface Stray {
  /** The distant joint, and the one that the patch belongs with. */
  readonly node: number;
  readonly host: number;
  readonly vertices: readonly number[];
  /** The greatest weight on the distant joint. */
  readonly peak: number;
}

export const straysOf = cached((analysis): { strays: Stray[]; weights: Weights } => {
  const weights = soundWeightsOf(analysis);
  const strays = findStrays(analysis, weights);
  return { strays, weights: withBlends(weights, withoutStrays(analysis, strays)) };
});

/** The blends of the strays' vertices without their distant joints. One that has no other is filled from the surface. */
export function withoutStrays(analysis: RigAnalysis, strays: readonly Stray[]): Map<number, Blend> {
  const weights = soundWeightsOf(analysis);
  const blends = new Map<number, Blend>();
  for (const { node, vertices } of strays) {
    for (const vertex of vertices) getOrInsert(blends, vertex, () => blendAt(weights, vertex)).delete(node);
  }
  const emptied = [...blends.keys()].filter((vertex) => blends.get(vertex)?.size === 0);
  const cleaned = emptied.length > 0 ? withBlends(weights, blends) : weights;
  return new Map([...blends, ...fillFromSurface(analysis, cleaned, emptied)]);
}

function findStrays(analysis: RigAnalysis, weights: Weights): Stray[] {
  const { pointOf, vertices, neighbours } = skinSurfaceOf(analysis);
  const skeleton = skeletonOf(analysis);
  const hosts = findHosts(analysis, weights);
  // A lighter weight cannot move its vertex visibly, even from the other end of the model.
  const lightest = analysis.thresholds.visibleShare;
  const distant = new Map<number, number[]>();
  for (let vertex = 0; vertex < pointOf.length; vertex++) {
    if (pointOf[vertex] < 0) continue;
    const host = hosts.get(pointOf[vertex]) ?? heaviestAt(weights, vertex);
    for (let at = weights.starts[vertex]; at < weights.starts[vertex + 1]; at++) {
      const node = weights.nodes[at];
      if (node === host || weights.values[at] < lightest) continue;
      if (areDistant(skeleton, node, host) && !meetAtAnkle(analysis, node, host)) append(distant, node, vertex);
    }
  }

  const strays: Stray[] = [];
  for (const [node, all] of distant) {
    const byPoint = groupBy(all, (vertex) => pointOf[vertex]);
    const seen = new Set<number>();
    for (const first of byPoint.keys()) {
      if (seen.has(first)) continue;
      const patch = new Set([first]);
      let rim = 0;
      for (const point of patch) {
        seen.add(point);
        for (const next of listAt(neighbours, point)) {
          if (byPoint.has(next)) patch.add(next);
          else for (const vertex of listAt(vertices, next)) rim = Math.max(rim, weightOf(weights, vertex, node));
        }
      }
      const members = [...patch].flatMap((point) => byPoint.get(point) ?? []);
      const worst = maxBy(members, (vertex) => weightOf(weights, vertex, node));
      const peak = weightOf(weights, worst, node);
      // Weight that only fades on the way here from its joint is a wide fall-off, as on a skirt or a wing.
      if (rim >= 0.75 * peak) continue;
      strays.push({ node, host: hosts.get(pointOf[worst]) ?? heaviestAt(weights, worst), vertices: members, peak });
    }
  }
  return strays;
}

/** By point, where a distant joint has most of the weight: the joint of the skin round about. */
function findHosts(analysis: RigAnalysis, weights: Weights): Map<number, number> {
  const { points, pointOf, neighbours } = skinSurfaceOf(analysis);
  const { positions } = bindSpaceMeshOf(analysis);
  const skeleton = skeletonOf(analysis);
  const regions = new Clusters(pointOf.length);
  // The two ends of an edge lie side by side.
  const borders: number[] = [];
  forEachEdge(neighbours, (a, b) => {
    if (heaviestAt(weights, a) === heaviestAt(weights, b)) regions.join(a, b);
    else borders.push(a, b);
  });
  const hosts = new Map<number, number>();
  let members: Map<number, number[]> | undefined;
  for (const [region, ends] of groupBy(borders.keys(), (end) => regions.find(borders[end]))) {
    const node = heaviestAt(weights, region);
    const around = [...new Set(ends.map((end) => heaviestAt(weights, borders[end ^ 1])))].filter((other) => other >= 0);
    if (node < 0 || around.length === 0 || around.some((other) => !areDistant(skeleton, node, other))) continue;
    // A foot that hangs from the root, as IK rigs have it, is far from the shin in steps but sits on its own bone.
    members ??= groupBy(points, (point) => regions.find(point));
    const own = members.get(region) ?? [];
    const places = sampleEvenly(own, 32).map((point) => pointAt(positions, point));
    const distanceTo = (joint: number): number =>
      places.reduce((sum, place) => sum + distanceToBone(analysis, joint, place), 0);
    const host = maxBy(around, (other) => -distanceTo(other));
    if (distanceTo(node) > 2 * distanceTo(host)) for (const point of own) hosts.set(point, host);
  }
  return hosts;
}
