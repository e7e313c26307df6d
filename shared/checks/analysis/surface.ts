// The skinned meshes as one surface: vertices in the same place, of any mesh, are one point of it.
import { type Context, once } from '../rule.js';
import { buildLists, type Lists, listAt } from './groups.js';
import { layoutOf } from './layout.js';
import { PointGrid, pointAt } from './space.js';

/** Vertices nearer than this share of the model's size are in the same place. */
const WELD = 2e-5;

/** A point has the number of its first vertex. */
export interface Surface {
  /** By vertex. -1 for one that is rigid, or is nowhere because its position is not finite. */
  readonly pointOf: Int32Array;
  readonly points: readonly number[];
  /** By point. */
  readonly vertices: Lists;
  readonly neighbours: Lists;
  /** Three vertices each, without those that have no area by having two corners in one point. */
  readonly triangles: Uint32Array;
}

export const surfaceOf = once((context): Surface => {
  const { positions, partOf, size } = layoutOf(context);
  const { parts } = context.rig;
  const grid = new PointGrid(positions, WELD * size);
  const pointOf = new Int32Array(partOf.length).fill(-1);
  const points: number[] = [];
  for (let vertex = 0; vertex < partOf.length; vertex++) {
    const place = pointAt(positions, vertex);
    if (parts[partOf[vertex]].skin < 0 || !Number.isFinite(place[0] + place[1] + place[2])) continue;
    pointOf[vertex] = grid.nearest(place);
    if (pointOf[vertex] >= 0) continue;
    pointOf[vertex] = vertex;
    points.push(vertex);
    grid.add(vertex);
  }
  const vertices = buildLists(partOf.length, (add) => {
    for (let vertex = 0; vertex < pointOf.length; vertex++) if (pointOf[vertex] >= 0) add(pointOf[vertex], vertex);
  });
  const triangles = listTriangles(context, pointOf);
  return { pointOf, points, vertices, triangles, neighbours: linkPoints(triangles, pointOf) };
});

function listTriangles(context: Context, pointOf: Int32Array): Uint32Array {
  const { starts } = layoutOf(context);
  const corners: number[] = [];
  for (const [part, { skin, geometry }] of context.rig.parts.entries()) {
    if (skin < 0 || geometry.topology !== 'triangles') continue;
    const { indices } = geometry;
    for (let at = 0; at < indices.length; at += 3) {
      const [a, b, c] = [starts[part] + indices[at], starts[part] + indices[at + 1], starts[part] + indices[at + 2]];
      const distinct = pointOf[a] !== pointOf[b] && pointOf[b] !== pointOf[c] && pointOf[c] !== pointOf[a];
      if (distinct && Math.min(pointOf[a], pointOf[b], pointOf[c]) >= 0) corners.push(a, b, c);
    }
  }
  return Uint32Array.from(corners);
}

/** Each side of each triangle, so an edge between two triangles comes twice. */
export function forEachSide(triangles: Uint32Array, visit: (from: number, to: number) => void): void {
  for (let at = 0; at < triangles.length; at++) visit(triangles[at], triangles[at % 3 === 2 ? at - 2 : at + 1]);
}

/** Each point's neighbours, where `pointOf` says which vertices count as one. */
export function linkPoints(triangles: Uint32Array, pointOf: Int32Array): Lists {
  const { starts, items } = buildLists(pointOf.length, (add) =>
    forEachSide(triangles, (from, to) => {
      add(pointOf[from], pointOf[to]);
      add(pointOf[to], pointOf[from]);
    }),
  );
  return buildLists(pointOf.length, (add) => {
    const lastSeenFrom = new Int32Array(pointOf.length).fill(-1);
    for (let point = 0; point < pointOf.length; point++) {
      for (let at = starts[point]; at < starts[point + 1]; at++) {
        if (lastSeenFrom[items[at]] !== point) add(point, items[at]);
        lastSeenFrom[items[at]] = point;
      }
    }
  });
}

/** Each edge between two neighbours, once. */
export function forEachEdge({ starts, items }: Lists, visit: (a: number, b: number) => void): void {
  for (let point = 0; point + 1 < starts.length; point++) {
    for (let at = starts[point]; at < starts[point + 1]; at++) if (items[at] > point) visit(point, items[at]);
  }
}

/** These vertices, and all others in the same places. */
export function withCoincident(context: Context, some: readonly number[]): number[] {
  const { pointOf, vertices } = surfaceOf(context);
  return [...new Set(some.map((vertex) => pointOf[vertex]))].flatMap((point) => [...listAt(vertices, point)]);
}
