// What carries each point of the surface, skinned or rigid.
import { vec3 } from 'gl-matrix';
import { maxBy } from '../../groups.js';
import { readJointName } from '../../humanoid/joint-names.js';
import { originAt } from '../../math/space.js';
import type { Hit } from '../../math/triangle-bvh.js';
import { cached, type RigAnalysis, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf, visibleMetres } from '../bind-space-mesh.js';
import { surfaceOf } from '../surface.js';
import { soundWeightsOf } from './flaws.js';
import type { Weights } from './weights.js';
import { type Blend, blendAt, blendOnTriangle, WeightsBuilder } from './weights.js';

/** The sound weights, with each vertex of a rigid part wholly on its node. */
export const carrierWeightsOf = cached((analysis): Weights => {
  const { parts } = analysis.rig;
  const { partOf } = bindSpaceMeshOf(analysis);
  const weights = soundWeightsOf(analysis);
  if (parts.every(({ skin }) => skin >= 0)) return weights;
  const builder = new WeightsBuilder(partOf.length);
  for (const [vertex, part] of partOf.entries()) {
    if (parts[part].skin < 0) builder.add(parts[part].node, 1);
    else builder.addVertex(weights, vertex, 1);
    builder.endVertex();
  }
  return builder.finish();
});

/** The weights at a point of a triangle of `surfaceOf`. */
export const blendAtHit = (analysis: RigAnalysis, weights: Weights, hit: Hit): Blend =>
  blendOnTriangle(surfaceOf(analysis).triangles, hit, (vertex) => blendAt(weights, vertex));

/** The node with most weight, or -1. */
export const mainNodeOf = (blend: Blend): number => maxBy([...blend], ([, weight]) => weight)?.[0] ?? -1;

/** Whether two joints are a left and a right one, such as the thighs. */
export function areOpposite(analysis: RigAnalysis, a: number, b: number): boolean {
  const { worlds } = bindSpaceMeshOf(analysis);
  const { boneParents } = skeletonOf(analysis);
  const [first, second] = [a, b].map((node) => readJointName(analysis.rig.nodes.names[node]).side);
  if (a === b || first * second !== 0) return first !== second;
  const lengthOf = (node: number): number => vec3.distance(originAt(worlds, node), originAt(worlds, boneParents[node]));
  return boneParents[a] === boneParents[b] && Math.abs(lengthOf(a) - lengthOf(b)) < visibleMetres(analysis);
}

/** The node whose name is this one's on the other side, or -1. */
export function twinByName({ rig }: RigAnalysis, node: number): number {
  const { side, stem } = readJointName(rig.nodes.names[node]);
  if (side === 0) return -1;
  return rig.nodes.names.map(readJointName).findIndex((other) => other.side === -side && other.stem === stem);
}

/** Many a simple character has hands and feet that are one with their limbs, on a skeleton made for others. */
export const isExtremity = ({ rig }: RigAnalysis, node: number): boolean =>
  ['wrist', 'finger', 'thumb', 'ankle', 'toe'].includes(readJointName(rig.nodes.names[node]).role);
