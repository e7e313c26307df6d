// Where faces meet edge to edge, but their vertices in one place do not move as one.

import { vec3 } from 'gl-matrix';
import { append, Clusters, groupBy } from '../groups.js';
import { pointAt } from '../math/space.js';
import type { RigAnalysis } from './analysis.js';
import { bindSpaceMeshOf } from './bind-space-mesh.js';
import type { Surface } from './surface.js';

/** More kinds of vertex than this in one place are a heap of collapsed faces, and no seam. */
const MAX_SIDES = 64;

/** By vertex: the first vertex that has its place and moves with it, which is its twin. -1 off the surface. */
export function weldAlike(
  { points, pointOf, vertices }: Surface,
  alike: (a: number, b: number) => boolean,
): Int32Array {
  const twins = pointOf.slice();
  for (const point of points) {
    if (vertices.starts[point + 1] - vertices.starts[point] === 1) continue;
    const sides: number[] = [];
    for (let at = vertices.starts[point]; at < vertices.starts[point + 1]; at++) {
      const vertex = vertices.items[at];
      twins[vertex] = sides.find((side) => alike(side, vertex)) ?? vertex;
      if (twins[vertex] === vertex && sides.length < MAX_SIDES) sides.push(vertex);
    }
  }
  return twins;
}

export interface OpenSides {
  /** By point: the twins there whose faces meet edge to edge. */
  readonly sidesByPoint: ReadonlyMap<number, readonly number[]>;
  /** The points where one face goes on from another. At the others they lie one over the other, as layers do. */
  readonly abutting: ReadonlySet<number>;
}

interface OpenEdge {
  /** Twins, with the lesser point first. */
  readonly ends: readonly [number, number];
  /** Its face's third corner. */
  readonly inner: number;
  /** Whether its face winds from the first end to the second. */
  readonly forwards: boolean;
}

/** Closed pieces that merely touch have no open edge, since each keeps a face on both sides of all its own. */
export function findOpenSides(analysis: RigAnalysis, { pointOf, triangles }: Surface, twins: Int32Array): OpenSides {
  const count = pointOf.length;
  const split = new Uint8Array(count);
  for (let vertex = 0; vertex < count; vertex++) if (twins[vertex] !== pointOf[vertex]) split[pointOf[vertex]] = 1;
  const open = new Map<number, OpenEdge>();
  const twinAt = (at: number, turn: number): number => twins[triangles[at - (at % 3) + ((at + turn) % 3)]];
  for (let at = split.includes(1) ? 0 : triangles.length; at < triangles.length; at++) {
    const from = twinAt(at, 0);
    const to = twinAt(at, 1);
    if (!split[pointOf[from]] && !split[pointOf[to]]) continue;
    const forwards = pointOf[from] < pointOf[to];
    const ends = forwards ? ([from, to] as const) : ([to, from] as const);
    const key = ends[0] * count + ends[1];
    if (!open.delete(key)) open.set(key, { ends, inner: twinAt(at, 2), forwards });
  }
  const found = new Map<number, number[]>();
  const abutting = new Set<number>();
  for (const edges of groupBy(open.values(), ({ ends }) => pointOf[ends[0]] * count + pointOf[ends[1]]).values()) {
    for (const end of [0, 1]) {
      const sides = new Set(edges.map(({ ends }) => ends[end]));
      if (sides.size < 2) continue;
      for (const side of sides) append(found, pointOf[side], side);
      if (!edges.every((edge) => liesOver(analysis, edges[0], edge))) abutting.add(pointOf[edges[0].ends[end]]);
    }
  }
  return { sidesByPoint: new Map([...found].map(([point, sides]) => [point, [...new Set(sides)]])), abutting };
}

/** Both faces are on one side of the edge, and face one way. */
function liesOver(analysis: RigAnalysis, first: OpenEdge, second: OpenEdge): boolean {
  const normalOf = ({ ends, inner }: OpenEdge): vec3 => {
    const [a, b, c] = [...ends, inner].map((vertex) => pointAt(bindSpaceMeshOf(analysis).positions, vertex));
    return vec3.cross(b, vec3.sub(b, b, a), vec3.sub(c, c, a));
  };
  return first.forwards === second.forwards && vec3.dot(normalOf(first), normalOf(second)) > 0;
}

/** Takes twins, and gives the same number for those of one connected piece. */
export function piecesOf({ triangles }: Surface, twins: Int32Array): Clusters {
  const pieces = new Clusters(twins.length);
  for (let at = 0; at < triangles.length; at++)
    if (at % 3 > 0) pieces.join(twins[triangles[at - 1]], twins[triangles[at]]);
  return pieces;
}
