// The plane in which a character's mesh and skeleton are both their own mirror image.
import { vec3 } from 'gl-matrix';
import { groupBy, maxBy, sampleEvenly } from '../../groups.js';
import { readJointName } from '../../humanoid/joint-names.js';
import type { Point } from '../../math/bounds.js';
import { PointGrid } from '../../math/point-grid.js';
import { originAt, pointAt } from '../../math/space.js';
import { isWithin, parentsAmong } from '../../rig/skeleton.js';
import type { RigAnalysis } from '../analysis.js';
import { skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { skinSurfaceOf } from '../surface.js';
import { type Blend, type Weights, weightedNodes } from './weights.js';

/** Fractions of the model's size by which mirrored points, and mirrored joints, may miss each other. */
const POINT_SLACK = 2e-4;
const JOINT_SLACK = 5e-3;
const MAX_PLANES = 64;
const MAX_SIBLINGS = 12;

interface Plane {
  readonly normal: vec3;
  readonly offset: number;
}

export interface Mirror {
  /** Each joint that has a mirror image, with that image. One on the plane is its own. */
  readonly joints: ReadonlyMap<number, number>;
  /** The same for the points of the surface, by vertex, with -1 for none. */
  readonly images: Int32Array;
}

function reflect({ normal, offset }: Plane, point: Point): Point {
  const by = 2 * (offset - (normal[0] * point[0] + normal[1] * point[1] + normal[2] * point[2]));
  return [point[0] + normal[0] * by, point[1] + normal[1] * by, point[2] + normal[2] * by];
}

/** Null unless the joints come in left and right pairs, and at least half of the surface is mirrored with them. */
export function findMirror(analysis: RigAnalysis, weights: Weights): Mirror | null {
  const joints = weightedNodes(weights, analysis.rig.nodes.count);
  const { positions, levels, size } = bindSpaceMeshOf(analysis);
  const { points } = skinSurfaceOf(analysis);
  const planes = candidatePlanes(analysis, joints);
  if (planes.length === 0) return null;
  const grid = new PointGrid(positions, POINT_SLACK * size);
  for (const point of points) grid.add(point);
  const imageOf = (plane: Plane, point: number): number =>
    grid.nearest(reflect(plane, pointAt(positions, point)), (other) => levels[other] === levels[point]);
  const probes = sampleEvenly(points, 128);
  const plane = maxBy(planes, (candidate) => probes.filter((point) => imageOf(candidate, point) >= 0).length);
  const found = new Int32Array(positions.length / 3).fill(-1);
  for (const point of points) found[point] = imageOf(plane, point);
  const images = new Int32Array(found.length).fill(-1);
  const mutual = points.filter((point) => found[point] >= 0 && found[found[point]] === point);
  if (mutual.length < points.length / 2) return null;
  for (const point of mutual) images[point] = found[point];
  return { images, joints: mirrorJoints(analysis, joints, plane) };
}

/** The blend on the other side's joints. */
export const mirroredBlend = ({ joints }: Mirror, blend: Blend): Blend =>
  new Map([...blend].map(([node, weight]) => [joints.get(node) ?? node, weight]));

/** Halfway between joints with one parent, such as two thighs, so that the model may face any way. */
function candidatePlanes(analysis: RigAnalysis, joints: readonly number[]): Plane[] {
  const { worlds, size } = bindSpaceMeshOf(analysis);
  const parents = parentsAmong(skeletonOf(analysis), joints);
  const planes: Plane[] = [];
  for (const family of groupBy(joints.keys(), (at) => parents[at]).values()) {
    const places = family.slice(0, MAX_SIBLINGS).map((at) => originAt(worlds, joints[at]));
    const parent = parents[family[0]] < 0 ? null : originAt(worlds, joints[parents[family[0]]]);
    for (const [at, a] of places.entries()) {
      for (const b of places.slice(at + 1)) {
        const uneven = parent ? Math.abs(vec3.distance(a, parent) - vec3.distance(b, parent)) : 0;
        if (!(vec3.distance(a, b) > 2 * JOINT_SLACK * size && uneven < JOINT_SLACK * size)) continue;
        const normal = vec3.normalize([0, 0, 0], vec3.sub([0, 0, 0], a, b));
        planes.push({ normal, offset: (vec3.dot(normal, a) + vec3.dot(normal, b)) / 2 });
      }
    }
  }
  return planes.slice(0, MAX_PLANES);
}

function mirrorJoints(analysis: RigAnalysis, joints: readonly number[], plane: Plane): Map<number, number> {
  const { worlds, size } = bindSpaceMeshOf(analysis);
  const skeleton = skeletonOf(analysis);
  const places = joints.flatMap((node) => originAt(worlds, node));
  const stems = joints.map((node) => readJointName(analysis.rig.nodes.names[node]).stem);
  const grid = new PointGrid(places, JOINT_SLACK * size);
  for (const at of joints.keys()) grid.add(at);
  // Another scene may have a skeleton of its own in the same place.
  const { order, parents, inScene } = analysis.rig.nodes;
  const trees = new Int32Array(parents.length);
  for (const node of order) trees[node] = inScene[node] ? -1 : parents[node] < 0 ? node : trees[parents[node]];
  const images = new Map<number, number>();
  for (const [at, node] of joints.entries()) {
    const image = reflect(plane, pointAt(places, at));
    const isPeer = (other: number): boolean =>
      trees[joints[other]] === trees[node] &&
      skeleton.depths[joints[other]] === skeleton.depths[node] &&
      !isWithin(skeleton, joints[other], node);
    // Several joints may share a place, so the same name on the other side counts first.
    const found = [
      grid.nearest(image, (other) => isPeer(other) && stems[other] === stems[at]),
      grid.nearest(image, (other) => other === at),
      grid.nearest(image, isPeer),
    ].find((other) => other >= 0);
    if (found !== undefined) images.set(node, joints[found]);
  }
  return new Map([...images].filter(([node, image]) => images.get(image) === node));
}
