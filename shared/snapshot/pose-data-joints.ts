// The stored joints, and their motion in one sum a frame.

import { mat4, quat, vec3 } from 'gl-matrix';
import { restWorldsOf, skeletonOf } from '../analysis/analysis.js';
import { axesOf, socketsOf } from '../analysis/sockets.js';
import { createPose, restValueOf, samplePose, updateWorlds } from '../animation/pose.js';
import { vrmBonesOf } from '../asset/vrm.js';
import { pairMorphs } from '../diff/pairing.js';
import { blendOf, carriersOf, type Side, skinDrawn } from '../diff/side.js';
import { groupBy } from '../groups.js';
import { centreOf, diagonalOf, emptyBounds, enclose, isEmpty } from '../math/bounds.js';
import { noise } from '../math/noise.js';
import { PointGrid } from '../math/point-grid.js';
import { distanceAt, inverse, originAt, pointAt, scaleAt, transformed } from '../math/space.js';
import { matrixAt } from '../math/transform.js';
import type { Clip } from '../rig/clip.js';
import { jointNodesOf } from '../rig/hierarchy.js';
import { invertMap, matchNodes } from '../rig/match-names.js';
import { morphNamesOf } from '../rig/rig.js';
import { updatePalettes } from '../skin/view.js';
import { type PoseData, readLengths, STEP, writeLengths } from './pose-data-format.js';

export type Skeleton = Pick<PoseData, 'version' | 'size' | 'joints'>;

/** The mapping between a file's nodes and the stored joints. */
export interface JointMapping {
  /** By stored joint: its node, or -1. */
  readonly nodes: Int32Array;
  /** By node: the stored joint that it is or hangs below, or -1. */
  readonly owners: Int32Array;
}

/** World matrices at rest. A prop that is hidden by a scale of zero has a shape all the same. */
export function invertibleRestWorlds(side: Side): Float64Array {
  const worlds = restWorldsOf(side).slice();
  for (let node = 0; node < side.rig.nodes.count; node++) {
    if (!(scaleAt(worlds, node) > 0)) mat4.fromTranslation(matrixAt(worlds, node), originAt(worlds, node));
  }
  return worlds;
}

/** Every drawn vertex under those matrices, without morphs. */
export function skinAtRest(side: Side): Float64Array {
  side.view.pose.worlds.set(invertibleRestWorlds(side));
  side.view.pose.morphs.fill(0);
  updatePalettes(side.view);
  return skinDrawn(side);
}

/** 1 for each node that some clip takes from its rest transform. Exporters key the others too. */
export function animatedNodes({ rig }: Side): Uint8Array {
  const animated = new Uint8Array(rig.nodes.count);
  for (const track of rig.clips.flatMap(({ tracks }) => tracks)) {
    if (track.property === 'weights' || animated[track.node]) continue;
    const rest = restValueOf(rig, track);
    const holds = ({ values }: { values: Float32Array }, sign: number): boolean =>
      values.every((value, at) => Math.abs(value * sign - rest[at % rest.length]) <= 1e-5 * Math.hypot(1, ...rest));
    const [curve] = track.curves;
    const still = track.curves.length === 1 && (holds(curve, 1) || (track.property === 'rotation' && holds(curve, -1)));
    animated[track.node] = Number(!still);
  }
  return animated;
}

function ownersOf({ rig }: Side, nodes: Int32Array): Int32Array {
  const { order, parents, count } = rig.nodes;
  const owners = invertMap(nodes, count);
  for (const node of order) if (owners[node] < 0 && parents[node] >= 0) owners[node] = owners[parents[node]];
  return owners;
}

/** 1 for each node that pose data stores. */
function nodesToStore(side: Side): Uint8Array {
  const { order, parents, count } = side.rig.nodes;
  const animated = animatedNodes(side);
  const chosen = new Uint8Array(count);
  for (const { skin } of side.rig.parts) for (const node of side.rig.skins[skin]?.joints ?? []) chosen[node] = 1;
  for (const node of [...socketsOf(side), ...vrmBonesOf(side.asset.json).values()]) chosen[node] = 1;
  const carried = side.drawn.length === 0 ? animated.slice() : carriersOf(side);
  for (const node of order.toReversed()) {
    if (carried[node] && animated[node]) chosen[node] = 1;
    if (carried[node] && !chosen[node] && parents[node] >= 0) carried[parents[node]] = 1;
  }
  return chosen;
}

/** The joints to store, in an order that does not depend on the file's. */
export function recordJoints(side: Side, size: number): PoseData['joints'] {
  const { order, parents, names, count } = side.rig.nodes;
  const chosen = nodesToStore(side);
  const sockets = new Set(socketsOf(side));
  const bare = side.drawn.length === 0;
  const depths = new Uint32Array(count);
  for (const node of order) depths[node] = (depths[parents[node]] ?? 0) + chosen[node];
  const worlds = invertibleRestWorlds(side);
  const origin = (node: number): string => writeLengths(finite(originAt(worlds, node)), size);
  const nodes = order
    .filter((node) => chosen[node])
    .sort((a, b) => depths[a] - depths[b] || compareText(names[a], names[b]) || compareText(origin(a), origin(b)));
  const owners = ownersOf(side, Int32Array.from(nodes));

  const resting = skinAtRest(side);
  const boxes = Array.from(nodes, emptyBounds);
  for (const vertex of side.drawn) {
    for (const node of blendOf(side, vertex).keys()) {
      if (owners[node] >= 0) enclose(boxes[owners[node]], pointAt(resting, vertex));
    }
  }
  // A file of clips alone has no vertices, nor has a socket, so a small box round the joint stands in.
  for (const [joint, node] of nodes.entries()) {
    if (!bare && !sockets.has(node)) continue;
    for (const reach of [-0.03, 0.03])
      enclose(
        boxes[joint],
        originAt(worlds, node).map((at) => at + reach * size),
      );
  }
  return Array.from(nodes, (node, joint) => ({
    name: names[node],
    parent: owners[parents[node]] ?? -1,
    origin: origin(node),
    axes: writeLengths(axesOf(side, node), 1),
    ...(sockets.has(node) && { socket: true as const }),
    ...(!isEmpty(boxes[joint]) && {
      skin: writeLengths([...centreOf(boxes[joint]), diagonalOf(boxes[joint]) / 2], size),
    }),
  }));
}

export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** What cannot be placed counts as at the origin. */
export const finite = (values: ArrayLike<number>): number[] =>
  Array.from(values, (value) => (Number.isFinite(value) ? value : 0));

/** Finds the stored joints by name, and those that are renamed or nameless by where they rest. */
export function mapJoints(side: Side, { version, size, joints }: Skeleton): JointMapping {
  const { names, parents, order, count } = side.rig.nodes;
  const stored = { names: joints.map(({ name }) => name), parents: joints.map(({ parent }) => parent) };
  const nodes = matchNodes(stored, side.rig.nodes).map((node) => Math.max(-1, node));
  const taken = invertMap(nodes, count);
  const [worlds, animated] = [invertibleRestWorlds(side), animatedNodes(side)];
  const origins = [...names.keys()].flatMap((node) => finite(originAt(worlds, node)));
  const places = joints.flatMap(({ origin }) => readLengths(origin, size));
  const { depths } = skeletonOf(side);
  const storable = jointNodesOf(side.rig);
  if (version > 1) for (const node of [...socketsOf(side), ...vrmBonesOf(side.asset.json).values()]) storable.add(node);
  const reach = 4 * STEP * size;
  const chosen = nodesToStore(side);
  const grid = PointGrid.of(
    origins,
    order.filter((node) => taken[node] < 0 && (storable.has(node) || animated[node])),
    reach,
  );
  for (const [joint, { name, parent }] of joints.entries()) {
    if (nodes[joint] >= 0) continue;
    nodes[joint] = grid.cheapest(places, joint, (node) => {
      if (taken[node] >= 0) return Infinity;
      // Nameless nodes often share a place, and then the one that would be stored now is the one that was.
      const penalty =
        2 * (1 - chosen[node]) + Number(names[node] !== name) + Number(parents[node] !== (nodes[parent] ?? -1));
      return penalty * count + depths[node] + distanceAt(places, joint, origins, node) / reach;
    });
    if (nodes[joint] >= 0) taken[nodes[joint]] = joint;
  }
  return { nodes, owners: ownersOf(side, nodes) };
}

/** The places in a pose's morph weights that each name has, over all meshes, in order of name. */
export function morphsByName({ rig }: Side): [string, number[]][] {
  const all = [...new Set(rig.parts.map(({ node }) => node))].flatMap((node) =>
    morphNamesOf(rig, node).map((name, morph) => ({ name, at: rig.nodes.morphStarts[node] + morph })),
  );
  return Array.from(
    groupBy(all, ({ name }) => name),
    ([name, own]): [string, number[]] => [name, own.map(({ at }) => at)],
  ).sort(([a], [b]) => compareText(a, b));
}

/** For each stored morph, its place in `morphsByName`, or -1. */
export const findMorphs = (side: Side, morphs: PoseData['morphs']): Int32Array =>
  pairMorphs(
    morphsByName(side).map(([name]) => name),
    morphs.map(({ name }) => name),
  );

/** Seeded by the two numbers. A nonzero `w` fixes that component, and a greater one gives a smaller angle. */
export const randomRotation = (a: number, b: number, w = 0): quat =>
  quat.normalize([0, 0, 0, 1], [noise(a, b * 4), noise(a, b * 4 + 1), noise(a, b * 4 + 2), w || noise(a, b * 4 + 3)]);

/** A tetrahedron, so that no rotation or scale of a joint leaves all four in place. */
const CORNERS: readonly vec3[] = [
  [1, 1, 1],
  [1, -1, -1],
  [-1, 1, -1],
  [-1, -1, 1],
];

export type PoseSum = (clip: Clip | null, seconds: number) => number[];

/**
 * Gives the sum for a time in a clip. Each joint carries four markers among its vertices. Each one's offset from
 * rest gets its own rotation and is added, so one marker that is off shows in full, and several do not cancel.
 */
export function createPoseSum(
  side: Side,
  { size, joints, morphs }: Skeleton & Pick<PoseData, 'morphs'>,
  { nodes }: JointMapping,
): PoseSum {
  const { rig } = side;
  const worlds = invertibleRestWorlds(side);
  const markers = joints.flatMap(({ skin }, joint) => {
    const toJoint = skin && nodes[joint] >= 0 && inverse(matrixAt(worlds, nodes[joint]));
    if (!toJoint) return [];
    const [x, y, z, radius] = readLengths(skin, size);
    return CORNERS.map((corner, at) => {
      const place = vec3.scaleAndAdd([0, 0, 0], [x, y, z], corner, radius / 2);
      return { node: nodes[joint], place, local: transformed(toJoint, place), turn: randomRotation(joint, at) };
    });
  });
  const named = morphsByName(side);
  const morphVectors = Array.from(findMorphs(side, morphs), (found, morph) => ({
    places: named[found]?.[1] ?? [],
    offset: vec3.transformQuat([0, 0, 0], [morphs[morph].reach * STEP * size, 0, 0], randomRotation(morph, 4)),
  }));
  const pose = createPose(rig);
  const matrices = Array.from(rig.nodes.names, (_, node) => matrixAt(pose.worlds, node));
  const offset: vec3 = [0, 0, 0];
  return (clip, seconds) => {
    samplePose(rig, clip, seconds, pose);
    updateWorlds(rig, pose);
    const sum: vec3 = [0, 0, 0];
    for (const { node, place, local, turn } of markers) {
      vec3.sub(offset, vec3.transformMat4(offset, local, matrices[node]), place);
      if (Number.isFinite(offset[0] + offset[1] + offset[2]))
        vec3.add(sum, sum, vec3.transformQuat(offset, offset, turn));
    }
    for (const morph of morphVectors) {
      for (const at of morph.places) vec3.scaleAndAdd(sum, sum, morph.offset, pose.morphs[at] / morph.places.length);
    }
    return finite(sum);
  };
}
