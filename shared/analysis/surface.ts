// The meshes as one surface: vertices in the same place, of any mesh of one level, are one point of it.

import { type Lists, listAt, listsByKey } from '../groups.js';
import { PointGrid } from '../math/point-grid.js';
import { pointAt } from '../math/space.js';
import { TriangleBvh } from '../math/triangle-bvh.js';
import type { Part } from '../rig/rig.js';
import { cached, type RigAnalysis } from './analysis.js';
import { bindSpaceMeshOf } from './bind-space-mesh.js';

/** Vertices nearer than this fraction of the model's size are in the same place. */
const WELD = 2e-5;

/** A point has the number of its first vertex. */
export interface Surface {
  /** By vertex. -1 for one whose part is left out, or whose position is not finite. */
  readonly pointOf: Int32Array;
  readonly points: readonly number[];
  /** By point. */
  readonly vertices: Lists;
  readonly neighbours: Lists;
  /** Three vertices each, without those that have no area by having two corners in one point. */
  readonly triangles: Uint32Array;
}

/** Of the skinned parts alone, over which weights must be continuous. */
export const skinSurfaceOf = cached((analysis) => weld(analysis, ({ skin }) => skin >= 0));

/** Of all parts, rigid ones included. */
export const surfaceOf = cached((analysis) =>
  analysis.rig.parts.every(({ skin }) => skin >= 0) ? skinSurfaceOf(analysis) : weld(analysis, () => true),
);

function weld(analysis: RigAnalysis, includes: (part: Part) => boolean): Surface {
  const { positions, partOf, levels, size } = bindSpaceMeshOf(analysis);
  const { parts } = analysis.rig;
  const grid = new PointGrid(positions, WELD * size);
  const pointOf = new Int32Array(partOf.length).fill(-1);
  const points: number[] = [];
  for (let vertex = 0; vertex < partOf.length; vertex++) {
    const place = pointAt(positions, vertex);
    if (!includes(parts[partOf[vertex]]) || !Number.isFinite(place[0] + place[1] + place[2])) continue;
    pointOf[vertex] = grid.nearest(place, (point) => levels[point] === levels[vertex]);
    if (pointOf[vertex] >= 0) continue;
    pointOf[vertex] = vertex;
    points.push(vertex);
    grid.add(vertex);
  }
  const vertices = listsByKey(partOf.length, pointOf);
  const triangles = listTriangles(analysis, pointOf);
  return { pointOf, points, vertices, triangles, neighbours: linkPoints(triangles, pointOf) };
}

function listTriangles(analysis: RigAnalysis, pointOf: Int32Array): Uint32Array {
  const { starts } = bindSpaceMeshOf(analysis);
  const { parts } = analysis.rig;
  const corners = new Uint32Array(parts.reduce((sum, { geometry }) => sum + geometry.indices.length, 0));
  let count = 0;
  for (const [part, { geometry }] of parts.entries()) {
    if (geometry.topology !== 'triangles') continue;
    const { indices } = geometry;
    for (let at = 0; at < indices.length; at += 3) {
      const a = starts[part] + indices[at];
      const b = starts[part] + indices[at + 1];
      const c = starts[part] + indices[at + 2];
      const distinct = pointOf[a] !== pointOf[b] && pointOf[b] !== pointOf[c] && pointOf[c] !== pointOf[a];
      if (!(distinct && Math.min(pointOf[a], pointOf[b], pointOf[c]) >= 0)) continue;
      corners[count++] = a;
      corners[count++] = b;
      corners[count++] = c;
    }
  }
  return corners.subarray(0, count);
}

/** Each side of each triangle, so an edge between two triangles comes twice. */
export function forEachSide(triangles: Uint32Array, visit: (from: number, to: number) => void): void {
  for (let at = 0; at < triangles.length; at++) visit(triangles[at], triangles[at % 3 === 2 ? at - 2 : at + 1]);
}

/** Each point's neighbours, where `pointOf` says which vertices count as one. */
export function linkPoints(triangles: Uint32Array, pointOf: Int32Array): Lists {
  // As `buildLists` would, but this runs twelve times a vertex, and a call each time is most of the cost.
  const starts = new Uint32Array(pointOf.length + 1);
  for (let at = 0; at < triangles.length; at++) starts[pointOf[triangles[at]] + 1] += 2;
  for (let point = 0; point < pointOf.length; point++) starts[point + 1] += starts[point];
  const items = new Uint32Array(triangles.length * 2);
  const next = starts.slice();
  for (let at = 0; at < triangles.length; at++) {
    const from = pointOf[triangles[at]];
    const to = pointOf[triangles[at % 3 === 2 ? at - 2 : at + 1]];
    items[next[from]++] = to;
    items[next[to]++] = from;
  }
  return withoutRepeats({ starts, items });
}

/** Overwrites its argument. */
function withoutRepeats({ starts, items }: Lists): Lists {
  const lastSeenFrom = new Int32Array(starts.length).fill(-1);
  let count = 0;
  for (let point = 0, at = 0; point + 1 < starts.length; point++) {
    for (const end = starts[point + 1]; at < end; at++) {
      const other = items[at];
      if (lastSeenFrom[other] !== point) items[count++] = other;
      lastSeenFrom[other] = point;
    }
    starts[point + 1] = count;
  }
  return { starts, items: items.slice(0, count) };
}

/** Each edge between two neighbours, once. */
export function forEachEdge({ starts, items }: Lists, visit: (a: number, b: number) => void): void {
  for (let point = 0; point + 1 < starts.length; point++) {
    for (let at = starts[point]; at < starts[point + 1]; at++) if (items[at] > point) visit(point, items[at]);
  }
}

/** These vertices, and all others in the same places. */
export function withCoincident(analysis: RigAnalysis, some: readonly number[]): number[] {
  const { pointOf, vertices } = skinSurfaceOf(analysis);
  return [...new Set(some.map((vertex) => pointOf[vertex]))].flatMap((point) => [...listAt(vertices, point)]);
}

/** Over the triangles of `surfaceOf`, in the bind pose. */
export const surfaceBvhOf = cached(
  (analysis) => new TriangleBvh(bindSpaceMeshOf(analysis).positions, surfaceOf(analysis).triangles),
);
