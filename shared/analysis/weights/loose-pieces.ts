// What is joined in the bind pose stays so in motion. These are the pieces that sit on the body and follow something else.

import { Clusters, groupBy, listAt, maxBy, maxOf, sampleEvenly } from '../../groups.js';
import { isNeutralBone, readJointName } from '../../humanoid/joint-names.js';
import type { Point } from '../../math/bounds.js';
import { type Bounds, diagonalOf, emptyBounds, enclose } from '../../math/bounds.js';
import { isFiniteAt, originAt, pointAt } from '../../math/space.js';
import { type Hit, TriangleBvh } from '../../math/triangle-bvh.js';
import { nearestAbove } from '../../rig/hierarchy.js';
import { cached, type RigAnalysis, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf, visibleMetres } from '../bind-space-mesh.js';
import { tracksByNode } from '../motion/track-keys.js';
import { surfaceBvhOf, surfaceOf } from '../surface.js';
import { hasMotion } from '../sweep/frames.js';
import type { Reweighting } from '../sweep/metrics/reweighting.js';
import { pickRows } from '../sweep/skinner.js';
import { areOpposite, blendAtHit, carrierWeightsOf, isExtremity, mainNodeOf } from './carriers.js';
import { hasSoundWeights } from './flaws.js';
import { isHelperName } from './missing-joints.js';
import {
  addWeight,
  type Blend,
  blendAt,
  blendDistance,
  heaviestAt,
  jointsOf,
  meanBlend,
  type Weights,
  weightDistance,
  weightedNodes,
} from './weights.js';

/** As a fraction of the model's size: a piece this near to a surface sits on it. */
const CONTACT = 0.025;
/** Vertices that stand for a piece. */
const MAX_PROBES = 32;
/** A vertex lies by its own bone if that is at most this many times as far as the nearest, give or take what is visible. */
const OWN_BONE = 1.25;
/** A piece with this fraction of its vertices by their own bones is where it belongs. */
const IN_PLACE = 0.25;
/** Two vertices that have this much weight in common move together. */
const COMMON_WEIGHT = 0.1;
/** The fraction of a piece that must touch the body for it to be worn, where it might be scenery or hang from a joint near by. */
const [WORN, ENVELOPING] = [0.3, 0.6];

/** As a fraction of the model's size: what is under the body and narrower is a pair of soles. */
const MIN_GROUND = 0.3;

export interface LoosePiece {
  readonly vertices: readonly number[];
  /** The joint that it follows, or -1 for none, and the one that the surface under it follows. */
  readonly driver: number;
  readonly host: number;
  /** Its points that touch the body, with the weights there. */
  readonly contacts: readonly Reweighting[];
  /** It lies on the body over much of its surface, as hair and clothes do, and is not merely held. */
  readonly isWorn: boolean;
}

interface LoosePieces {
  readonly pieces: LoosePiece[];
  /** Tells the vertices that move with the body. */
  readonly isBody: (vertex: number) => boolean;
}

export const loosePiecesOf = cached((analysis): LoosePieces => {
  const { positions, size, partOf, levels } = bindSpaceMeshOf(analysis);
  const { triangles } = surfaceOf(analysis);
  const weights = carrierWeightsOf(analysis);
  const clusters = connect(analysis, weights);
  const used = new Uint8Array(partOf.length);
  for (let at = 0; at < triangles.length; at++) used[triangles[at]] = 1;
  const pieces = clusters
    .groups()
    .map((group) => group.filter((vertex) => used[vertex]))
    .filter(({ length }) => length > 0);
  const skinned = pieces.filter(([vertex]) => analysis.rig.parts[partOf[vertex]].skin >= 0);
  if (pieces.length < 2 || skinned.length === 0) return { pieces: [], isBody: () => true };

  const largest = maxBy(skinned, ({ length }) => length);
  const drivers = findDrivers(analysis, largest);
  const driversAt = (vertex: number): Blend => onDrivers(drivers, blendAt(weights, vertex));
  const isInPlace = placementTest(analysis, drivers);
  // The weights of an unweighted piece are only an estimate.
  const byPlacement = groupBy(
    pieces,
    (piece) => piece === largest || !hasSoundWeights(analysis, piece[0]) || isInPlace(piece),
  );
  const [placed = [], others = []] = [byPlacement.get(true), byPlacement.get(false)];
  for (const [vertex] of placed) clusters.join(vertex, placed[0][0]);
  const isHeld = (vertex: number): boolean => clusters.find(vertex) === clusters.find(placed[0][0]);
  const isBody = (triangle: number): boolean => isHeld(triangles[triangle * 3]);
  const touch = (vertex: number, accept: (triangle: number) => boolean, reach = CONTACT * size): Hit | null =>
    surfaceBvhOf(analysis).closest(
      pointAt(positions, vertex),
      reach,
      (triangle) => levels[triangles[triangle * 3]] === levels[vertex] && accept(triangle),
    );

  // A piece that moves with what it touches is held by that, as the tip of a ponytail is by its root.
  const joinNeighbour = (vertex: number): boolean => {
    const own = driversAt(vertex);
    const isOther = (triangle: number): boolean => clusters.find(triangles[triangle * 3]) !== clusters.find(vertex);
    const isAlike = (triangle: number): boolean =>
      blendDistance(own, driversAt(triangles[triangle * 3])) <= 1 - COMMON_WEIGHT;
    const nearest = touch(vertex, isOther);
    // It must be about the nearest surface, since a shoe on the wrong foot may well brush the right one.
    const reach = OWN_BONE * (nearest?.distance ?? 0) + visibleMetres(analysis);
    const hit = nearest && touch(vertex, (triangle) => isOther(triangle) && isAlike(triangle), reach);
    if (hit) clusters.join(vertex, triangles[hit.triangle * 3]);
    return hit !== null;
  };
  for (let open = others; open.length > 0; ) {
    open = open.filter((piece) => !isHeld(piece[0]) && sampleEvenly(piece, MAX_PROBES).some(joinNeighbour));
  }

  const loose = groupBy(others.filter(([vertex]) => !isHeld(vertex)).flat(), (vertex) => clusters.find(vertex));
  const soles = -maxOf(placed, (piece) => maxOf(piece, (vertex) => -positions[vertex * 3 + 1], -Infinity), -Infinity);
  const found = [...loose.values()].flatMap((vertices): LoosePiece | [] => {
    const probes = sampleEvenly(vertices, 2 * MAX_PROBES);
    const contacts = probes.flatMap((vertex): Reweighting | [] => {
      const hit = touch(vertex, isBody);
      return hit
        ? {
            position: pointAt(positions, vertex),
            from: blendAt(weights, vertex),
            to: blendAtHit(analysis, weights, hit),
          }
        : [];
    });
    if (contacts.length === 0 || isGround(analysis, vertices, soles)) return [];
    const [driver, host] = (['from', 'to'] as const).map((side) =>
      mainNodeOf(onDrivers(drivers, meanBlend(contacts.map((contact) => contact[side])))),
    );
    const coverage = contacts.length / probes.length;
    // Scenery may stand against the body. So may a prop on a joint of its own, where no clip shows that it stays behind.
    const isRigid = analysis.rig.parts[partOf[vertices[0]]].skin < 0;
    const hasOwnJoint =
      driver !== heaviestAt(weights, vertices[0]) &&
      !isNeutralBone(analysis.rig.nodes.names[heaviestAt(weights, vertices[0])]);
    const mayStand = isRigid ? driver < 0 : hasOwnJoint && !hasMotion(analysis);
    if (
      driver === host ||
      (mayStand && coverage < WORN) ||
      isArticulated(analysis, driver, host, coverage >= ENVELOPING && !hasOwnJoint)
    )
      return [];
    return { vertices, driver, host, contacts, isWorn: coverage >= WORN };
  });
  return { pieces: found, isBody: isHeld };
});

/** Vertices that faces join, or that have one place and much the same weights. */
function connect(analysis: RigAnalysis, weights: Weights): Clusters {
  const { triangles, pointOf } = surfaceOf(analysis);
  const clusters = new Clusters(pointOf.length);
  for (let at = 0; at < triangles.length; at++) if (at % 3 > 0) clusters.join(triangles[at - 1], triangles[at]);
  for (let vertex = 0; vertex < pointOf.length; vertex++) {
    const point = pointOf[vertex];
    if (point >= 0 && point !== vertex && weightDistance(weights, vertex, point) < 0.5) clusters.join(vertex, point);
  }
  return clusters;
}

/**
 * By node: the nearest at or above it that moves by itself, or -1, so that hair on a joint that nobody animates counts as
 * on that joint's parent. With clips, keys tell which move. Without, the joints of the body and those named as props do.
 */
function findDrivers(analysis: RigAnalysis, body: readonly number[]): Int32Array {
  const { rig } = analysis;
  const { listed } = bindSpaceMeshOf(analysis);
  const hasClips = hasMotion(analysis);
  const ofBody = new Set(jointsOf(carrierWeightsOf(analysis), body));
  // A second character in the file may have no clips of its own.
  const unplayed = new Set(
    rig.skins.flatMap(({ joints }) => (joints.some((node) => tracksByNode(analysis).has(node)) ? [] : [...joints])),
  );
  const moves = Array.from(rig.nodes.names, (name, node) => {
    const { role } = readJointName(name);
    if (listed[node] && role !== 'unknown' && role !== 'pelvis') return true;
    if (hasClips && !unplayed.has(node)) return tracksByNode(analysis).has(node);
    return listed[node] === 1 && (role === 'pelvis' || ofBody.has(node) || isHelperName(name));
  });
  return nearestAbove(rig, (node) => moves[node]).map((above, node) => (moves[node] ? node : above));
}

function onDrivers(drivers: Int32Array, blend: Blend): Blend {
  const moved: Blend = new Map();
  for (const [node, weight] of blend) addWeight(moved, drivers[node], weight);
  return moved;
}

/** Makes the test of whether a piece lies by the bones that it follows. */
function placementTest(analysis: RigAnalysis, drivers: Int32Array): (piece: readonly number[]) => boolean {
  const { positions, worlds } = bindSpaceMeshOf(analysis);
  const { allChildren } = skeletonOf(analysis);
  const weights = carrierWeightsOf(analysis);
  const used = new Set(weightedNodes(weights, drivers.length).map((node) => drivers[node]));
  const above = nearestAbove(analysis.rig, (node) => used.has(node));
  // The lines from a root to its children are no bones: they pass the feet on their way to the hips.
  const bones = [...used]
    .filter((node) => node >= 0 && isFiniteAt(originAt(worlds, node), 0))
    .flatMap((node) =>
      [node, ...(above[node] < 0 ? [] : listAt(allChildren, node))]
        .filter((end) => isFiniteAt(originAt(worlds, end), 0))
        .map((end) => [node, node, end]),
    );
  const bvh = new TriangleBvh(
    [...drivers.keys()].flatMap((node) => originAt(worlds, node)),
    bones.flat(),
  );
  const isByItsBone = (vertex: number): boolean => {
    const position = pointAt(positions, vertex);
    const own = drivers[heaviestAt(weights, vertex)];
    const nearest = bvh.closest(position, Infinity);
    if (!nearest || own < 0 || areOpposite(analysis, own, bones[nearest.triangle][0])) return false;
    const reach = OWN_BONE * nearest.distance + visibleMetres(analysis);
    return bvh.closest(position, reach, (bone) => bones[bone][0] === own) !== null;
  };
  return (piece) => {
    const own = drivers[heaviestAt(weights, piece[0])];
    // A torso may be nearer to the bones of its limbs than to its own joint, which it surrounds.
    if (own >= 0 && !isRoot(analysis, own) && contains(boundsOf(analysis, piece), originAt(worlds, own))) return true;
    const probes = sampleEvenly(piece, MAX_PROBES / 4);
    return probes.filter(isByItsBone).length >= IN_PLACE * probes.length;
  };
}

/**
 * Whether a piece may well turn against what it touches: an eye in its head, or a bag on the hips that touches a thigh.
 * A helmet on the joint above the head does not, since it lies on the head all round.
 */
function isArticulated(analysis: RigAnalysis, driver: number, host: number, envelops: boolean): boolean {
  const { boneParents } = skeletonOf(analysis);
  if (driver < 0 || host < 0) return false;
  if (boneParents[driver] === host) return true;
  const isEnd = isExtremity(analysis, host) || readJointName(analysis.rig.nodes.names[host]).role === 'head';
  return boneParents[host] === driver && !isRoot(analysis, driver) && !(envelops && isEnd);
}

/** The height of the lowest vertex. */
const floorOf = cached((analysis) => enclose(emptyBounds(), bindSpaceMeshOf(analysis).positions).min[1]);

/** A joint on the floor with none above it, which moves the character as a whole. */
export function isRoot(analysis: RigAnalysis, node: number): boolean {
  const { worlds, size } = bindSpaceMeshOf(analysis);
  return (
    skeletonOf(analysis).boneParents[node] < 0 && originAt(worlds, node)[1] < floorOf(analysis) + 2 * CONTACT * size
  );
}

const boundsOf = (analysis: RigAnalysis, vertices: readonly number[]): Bounds =>
  enclose(emptyBounds(), pickRows(bindSpaceMeshOf(analysis).positions, 3, vertices));

const contains = ({ min, max }: Bounds, point: Point): boolean =>
  point.every((value, axis) => value >= min[axis] && value <= max[axis]);

/** A floor or a pedestal ends where the body begins, at the height `soles`. */
function isGround(analysis: RigAnalysis, vertices: readonly number[], soles: number): boolean {
  const { size } = bindSpaceMeshOf(analysis);
  const bounds = boundsOf(analysis, vertices);
  return bounds.max[1] - soles < CONTACT * size && diagonalOf(bounds) > MIN_GROUND * size;
}
