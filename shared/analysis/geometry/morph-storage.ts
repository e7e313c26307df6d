// Morphs that an exporter stored wrongly: as positions, or for other vertices. Both show in a primitive's own arrays.
import { vec3 } from 'gl-matrix';
import { append, type Lists, listAt, sumBy } from '../../groups.js';
import { distanceAt, meanPoint } from '../../math/space.js';
import { minus, plus } from '../../math/turns.js';
import type { Primitive } from '../../rig/rig.js';
import type { RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { linkPoints, surfaceOf } from '../surface.js';
import type { MorphOffsets } from './morph-offsets.js';

/** Offsets that differ from the positions by less than this fraction of their length are positions. */
const AS_POSITIONS = 0.2;
/** Below this fraction, what is left of the offsets once a scale is taken out is rounding. */
const ROUNDING = 1e-4;
/** Copies of a vertex have parted from this fraction of the morph's greatest offset. */
const PARTED = 0.05;
/** Two gaps open the same way from this cosine. */
const SAME_WAY = 0.8;
/** So many points must part in a way of their own, since a coarse eyelid may have one vertex to a slit. */
const LEAST_STRAYS = 8;
/** And this fraction of all points that part. */
const STRAY_SHARE = 0.25;

/** Whether every morph holds about the primitive's own positions. One that only doubles its size holds no shape. */
export function holdsPositions({ morphs, positions, vertexCount }: Primitive, morphCount: number): boolean {
  if (!morphs) return false;
  const [squares, products] = [new Float64Array(morphCount), new Float64Array(morphCount)];
  let own = 0;
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    for (let axis = 0; axis < 3; axis++) {
      const position = positions[vertex * 3 + axis];
      own += position * position;
      for (let entry = morphs.starts[vertex]; entry < morphs.starts[vertex + 1]; entry++) {
        const offset = morphs.positions[entry * 3 + axis];
        squares[morphs.morphs[entry]] += offset * offset;
        products[morphs.morphs[entry]] += offset * position;
      }
    }
  }
  const moving = [...squares.keys()].filter((morph) => squares[morph] > 0);
  return (
    moving.every((morph) => squares[morph] - 2 * products[morph] + own < AS_POSITIONS ** 2 * own) &&
    moving.some((morph) => squares[morph] - products[morph] ** 2 / own > ROUNDING ** 2 * own)
  );
}

/** A vertex, numbered as in the BindSpaceMesh, and how far it is from its copies. */
type Tear = readonly [vertex: number, metres: number];

/**
 * The result gives the vertices of a part that a morph tears from their copies, or none if it is sound.
 * A slit, such as the lips, opens the same way from one vertex to the next, and a piece that breaks off moves as one.
 * Offsets that were meant for other vertices do neither.
 */
export function tearReader(analysis: RigAnalysis, part: number): (offsets: MorphOffsets, leastGap: number) => Tear[] {
  const { indices, vertexCount, topology, morphs } = analysis.rig.parts[part].geometry;
  if (topology !== 'triangles' || !morphs) return () => [];
  const first = bindSpaceMeshOf(analysis).starts[part];
  const copiesOf = findCopies(analysis, indices, first, vertexCount);
  let rings: Lists | undefined;

  return (offsets, leastGap) => {
    let farthest = 0;
    const touched = new Set<readonly number[]>();
    for (const vertex of offsets.moved) {
      if (vertex < first || vertex >= first + vertexCount) continue;
      farthest = Math.max(farthest, offsets.lengths[vertex]);
      const copies = copiesOf[vertex - first];
      if (copies?.some((copy) => distanceAt(offsets.offsets, copy, offsets.offsets, vertex) > 0)) touched.add(copies);
    }
    // By vertex: twice its distance from the middle of its copies, which for a pair is the gap.
    const gaps = new Map<number, vec3>();
    const gapOf = (vertex: number): vec3 => gaps.get(vertex) ?? [0, 0, 0];
    const parted = [...touched].flatMap((copies) => {
      const middle = meanPoint(copies.map((vertex) => offsets.at(vertex)));
      for (const vertex of copies) gaps.set(vertex, plus([0, 0, 0], minus(offsets.at(vertex), middle), 2));
      const apart = copies.filter((vertex) => vec3.length(gapOf(vertex)) > Math.max(leastGap, PARTED * farthest));
      return apart.length > 0 ? [apart] : [];
    });
    if (parted.length < LEAST_STRAYS) return [];

    const isStray = (vertex: number): boolean => {
      rings ??= linkPoints(indices, Int32Array.from(copiesOf.keys()));
      const ring = Array.from(listAt(rings, vertex - first), (other) => first + other);
      const width = vec3.length(gapOf(vertex));
      const opensAlike = (other: number): boolean =>
        vec3.length(gapOf(other)) > width / 4 && Math.cos(vec3.angle(gapOf(vertex), gapOf(other))) > SAME_WAY;
      const movesApart = (other: number): boolean =>
        distanceAt(offsets.offsets, vertex, offsets.offsets, other) > width / 2;
      return !ring.some(opensAlike) && ring.some(movesApart);
    };
    const strays = sumBy(parted, (copies) => Number(copies.some(isStray)));
    const isTorn = strays >= LEAST_STRAYS && strays >= STRAY_SHARE * parted.length;
    return isTorn ? parted.flat().map((vertex) => [vertex, vec3.length(gapOf(vertex))]) : [];
  };
}

/** By vertex of a part whose first is `first`: all of the part's that are drawn in its place, if there are several. */
function findCopies(analysis: RigAnalysis, indices: Uint32Array, first: number, count: number): (number[] | null)[] {
  const { pointOf, vertices } = surfaceOf(analysis);
  const isListed = new Uint8Array(count);
  const byPoint = new Map<number, number[]>();
  for (let at = 0; at < indices.length; at++) {
    const point = pointOf[first + indices[at]];
    if (isListed[indices[at]] || point < 0 || vertices.starts[point + 1] - vertices.starts[point] < 2) continue;
    isListed[indices[at]] = 1;
    append(byPoint, point, first + indices[at]);
  }
  const copiesOf = new Array<number[] | null>(count).fill(null);
  for (const copies of byPoint.values())
    for (const vertex of copies.length > 1 ? copies : []) copiesOf[vertex - first] = copies;
  return copiesOf;
}
