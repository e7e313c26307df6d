// Weights for joints that have none, taken from the joint that holds their skin.
import type { RigAnalysis } from '../../analysis/analysis.js';
import { storedWeightsOf } from '../../analysis/weights/flaws.js';
import { type StiffJoint, weightedOf } from '../../analysis/weights/stiff-joints.js';
import { addWeight, type Blend, blendAt, weightOf } from '../../analysis/weights/weights.js';
import { sumBy } from '../../groups.js';
import { deformingBonesOf } from './deforming-bones.js';
import { diffuse } from './diffuse.js';
import { byVertex, regionOf } from './region.js';
import { boneAnchor, seatsOf } from './seats.js';

/** Less than this is the far tail of a joint's reach, and not worth changing a vertex for. */
const LEAST_SHARE = 0.01;

/** The holders' weight is divided as the skeleton alone would divide it. That of every other joint stays. */
export function shareWeights(analysis: RigAnalysis, joints: readonly StiffJoint[]): Map<number, Blend> {
  const weights = storedWeightsOf(analysis);
  const holders = [...new Set(joints.map(({ holder }) => holder))];
  const heirs = new Set(joints.map(({ node }) => node));
  const heldOf = (vertex: number): number => sumBy(holders, (holder) => weightOf(weights, vertex, holder));
  const vertices = [...weights.starts.subarray(1).keys()].filter((vertex) => heldOf(vertex) > 0);
  const weighted = weightedOf(analysis);
  const known = deformingBonesOf(analysis).bones.filter(({ node }) => weighted[node] || heirs.has(node));
  const lacking = joints.filter(({ node }) => !known.some((bone) => bone.node === node));
  const region = regionOf(analysis, vertices);
  const seats = seatsOf(analysis, region, { bones: [...known, ...lacking], holders: [] });

  const blends = new Map<number, Blend>();
  for (const [vertex, ideal] of byVertex(region, vertices, diffuse(region, seats.map(boneAnchor)))) {
    const gains = [...ideal].filter(([node]) => heirs.has(node));
    const [held, gained] = [heldOf(vertex), sumBy(gains, ([, weight]) => weight)];
    const whole = Math.max(held, gained + sumBy(holders, (holder) => ideal.get(holder) ?? 0));
    if (held * (gained / whole) < LEAST_SHARE) continue;
    const blend = blendAt(weights, vertex);
    for (const holder of holders) blend.set(holder, (blend.get(holder) ?? 0) * (1 - gained / whole));
    for (const [node, weight] of gains) addWeight(blend, node, held * (weight / whole));
    blends.set(vertex, blend);
  }
  return blends;
}
