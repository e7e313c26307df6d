// What each morph does to its mesh at full weight. A morph may move a piece into the body or shrink it away, to hide
// it, and may grow one from nothing. No sound morph pulls an edge out to many times its length, or throws a piece off.
import { vec3 } from 'gl-matrix';
import { Clusters, groupBy, listAt, maxOf } from '../../groups.js';
import { diagonalOf, emptyBounds, enclose } from '../../math/bounds.js';
import { distanceAt, pointAt } from '../../math/space.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf, visibleMetres } from '../bind-space-mesh.js';
import { keysOf, tracksByNode } from '../motion/track-keys.js';
import { forEachEdge, surfaceOf } from '../surface.js';
import { MorphOffsets, morphSourceOf } from './morph-offsets.js';
import { holdsPositions, tearReader } from './morph-storage.js';

/** An edge is pulled out from this many times its length. Bodies and faces stay below, but for lids and lips. */
const PULLED = 4;
/** A morph is too large once a pulled edge's end moves by this fraction of the model's size. A tongue moves 5%. */
const TOO_FAR = 0.15;
/** A piece that leaves the rest by the model's whole size is thrown off, if its edges keep their length within this ratio. */
const KEPT = 2;
/** A spike stands this many times its longest edge, and its neighbours' furthest move, away from where it was. */
const SPIKE = 4;
/** It is also this many times the least visible distance. */
const SPIKE_HEIGHT = 2;
/** A piece below this fraction of the model's size is stored shrunk away, for a morph to bring out. */
const SHRUNK = 0.005;
/** Artists push a morph somewhat past its shape, or use it in reverse. A default weight beyond this is no such choice. */
const OVERDRIVEN = 2;
/** A tear shows the background through the skin, so it is seen from this fraction of the least visible distance. */
const TEAR = 0.1;

export interface MorphFault {
  readonly kind: 'too-large' | 'spike' | 'absolute' | 'scrambled' | 'default-weight';
  readonly node: number;
  readonly morph: number;
  /** 1, or the greatest weight in the clips where that is more. For `default-weight`, that weight. */
  readonly weight: number;
  /** Numbered as in the BindSpaceMesh, the one that moves farthest first. */
  readonly vertices: readonly number[];
  readonly metres: number;
}

/** The parts of each node that has morphs. */
const morphedNodesOf = cached(({ rig }) =>
  groupBy(
    [...rig.parts.keys()].filter((part) => rig.meshes[rig.parts[part].mesh].morphNames.length > 0),
    (part) => rig.parts[part].node,
  ),
);

/** By node: the morphs that change no position, normal or tangent. */
export function emptyMorphs(analysis: RigAnalysis): Map<number, number[]> {
  const { parts, meshes } = analysis.rig;
  return new Map(
    [...morphedNodesOf(analysis)].map(([node, own]) => {
      const used = new Uint8Array(meshes[parts[own[0]].mesh].morphNames.length);
      for (const part of own) for (const morph of parts[part].geometry.morphs?.morphs ?? []) used[morph] = 1;
      return [node, [...used.keys()].filter((morph) => !used[morph])];
    }),
  );
}

/** By point: 1 if its piece of the surface is shrunk away. */
const shrunkOf = cached((analysis): Uint8Array => {
  const { positions, size } = bindSpaceMeshOf(analysis);
  const { points, neighbours, pointOf } = surfaceOf(analysis);
  const pieces = new Clusters(pointOf.length);
  forEachEdge(neighbours, (a, b) => pieces.join(a, b));
  const shrunk = new Uint8Array(pointOf.length);
  for (const own of groupBy(points, (point) => pieces.find(point)).values()) {
    const bounds = own.reduce((box, point) => enclose(box, pointAt(positions, point)), emptyBounds());
    for (const point of diagonalOf(bounds) < SHRUNK * size ? own : []) shrunk[point] = 1;
  }
  return shrunk;
});

export const morphFaultsOf = cached((analysis): MorphFault[] => {
  const { parts, meshes, nodes } = analysis.rig;
  if (morphedNodesOf(analysis).size === 0) return [];
  const offsets = new MorphOffsets(bindSpaceMeshOf(analysis).partOf.length);
  return [...morphedNodesOf(analysis)].flatMap(([node, own]) => {
    const count = meshes[parts[own[0]].mesh].morphNames.length;
    const sources = own.flatMap((part) => morphSourceOf(analysis, part));
    const isAbsolute = own.some((part) => holdsPositions(parts[part].geometry, count));
    const tearReaders = own.map((part) => tearReader(analysis, part));
    const leastGap = TEAR * visibleMetres(analysis);
    const scrambled = (): Measured | null =>
      measured(
        'scrambled',
        tearReaders.flatMap((tearsOf) => tearsOf(offsets, leastGap)),
      );
    return greatestWeights(analysis, node, count).flatMap((weight, morph): MorphFault | [] => {
      offsets.read(sources, morph, weight);
      const fault = isAbsolute ? allMoved('absolute', offsets) : (scrambled() ?? faultOf(analysis, node, offsets));
      if (fault) return { ...fault, node, morph, weight };
      const atRest = nodes.restMorphs[nodes.morphStarts[node] + morph];
      if (!(Math.abs(atRest) > OVERDRIVEN)) return [];
      const driven = allMoved('default-weight', offsets.read(sources, morph, atRest));
      return driven && driven.metres > visibleMetres(analysis) ? { ...driven, node, morph, weight: atRest } : [];
    });
  });
});

type Measured = Pick<MorphFault, 'kind' | 'vertices' | 'metres'>;

/** From pairs of a vertex and its distance. */
function measured(kind: MorphFault['kind'], distances: readonly (readonly [number, number])[]): Measured | null {
  const sorted = distances.filter(([, metres]) => metres > 0).sort((a, b) => b[1] - a[1]);
  return sorted.length > 0 ? { kind, vertices: sorted.map(([vertex]) => vertex), metres: sorted[0][1] } : null;
}

const allMoved = (kind: MorphFault['kind'], { moved, lengths }: MorphOffsets): Measured | null =>
  measured(
    kind,
    moved.map((vertex) => [vertex, lengths[vertex]]),
  );

function greatestWeights(analysis: RigAnalysis, node: number, count: number): number[] {
  const weights = new Array<number>(count).fill(1);
  for (const track of tracksByNode(analysis).get(node) ?? []) {
    if (track.property !== 'weights') continue;
    const { values } = keysOf(analysis, track);
    for (let at = 0; at < values.length; at++)
      if (values[at] > weights[at % count] && values[at] < Infinity) weights[at % count] = values[at];
  }
  return weights;
}

function faultOf(analysis: RigAnalysis, node: number, offsets: MorphOffsets): Measured | null {
  const { positions, size } = bindSpaceMeshOf(analysis);
  const least = SPIKE_HEIGHT * visibleMetres(analysis);
  const isPiece = offsets.moved.length <= positions.length / 3 / 2;
  const spikes: number[] = [];
  const pulled: number[] = [];
  const ringsOf = ringReader(analysis, node);
  const movedBy = (vertex: number): number => offsets.lengths[vertex];
  for (const vertex of offsets.moved) {
    const metres = offsets.lengths[vertex];
    if (metres < Math.min(least, TOO_FAR * size)) continue;
    const ring = ringsOf(vertex);
    const edgeTo = (other: number): number => distanceAt(positions, vertex, positions, other);
    if (ring.length === 0) continue;
    if (metres > Math.max(least, SPIKE * maxOf(ring, (other) => Math.max(edgeTo(other), movedBy(other)))))
      spikes.push(vertex);
    else if (metres > TOO_FAR * size) {
      const moved = vec3.add([0, 0, 0], pointAt(positions, vertex), offsets.at(vertex));
      const isPulled = (other: number): boolean => {
        const there = vec3.add([0, 0, 0], pointAt(positions, other), offsets.at(other));
        const length = vec3.distance(moved, there);
        const isKept = length < KEPT * edgeTo(other) && edgeTo(other) < KEPT * length;
        return length > Math.max(PULLED * edgeTo(other), least) || (isKept && isPiece && metres > size);
      };
      if (ring.some(isPulled)) pulled.push(vertex);
    }
  }
  const vertices = (pulled.length > 0 ? [...pulled, ...spikes] : spikes).sort((a, b) => movedBy(b) - movedBy(a));
  if (vertices.length === 0) return null;
  return { kind: pulled.length > 0 ? 'too-large' : 'spike', vertices, metres: movedBy(vertices[0]) };
}

/** The result gives a vertex for each neighbouring point on the node's own mesh, and none on a piece that is shrunk away. */
export function ringReader(analysis: RigAnalysis, node: number): (vertex: number) => number[] {
  const { parts } = analysis.rig;
  const { partOf } = bindSpaceMeshOf(analysis);
  return (vertex) => {
    const { pointOf, neighbours, vertices } = surfaceOf(analysis);
    if (pointOf[vertex] < 0 || shrunkOf(analysis)[pointOf[vertex]]) return [];
    const ring: number[] = [];
    for (const point of listAt(neighbours, pointOf[vertex])) {
      const own = listAt(vertices, point).find((other) => parts[partOf[other]].node === node);
      if (own !== undefined) ring.push(own);
    }
    return ring;
  };
}
