import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { forEachSide, skinSurfaceOf } from '../../analysis/surface.js';
import { Clusters } from '../../groups.js';
import { faceNormal } from '../../math/triangle.js';
import { lengthOf, vector } from '../../math/vector.js';

export interface Region {
  /** By point: its first vertex. The ring of points round the wanted ones is included. */
  readonly vertices: readonly number[];
  /** By vertex: its point, or -1. */
  readonly pointOf: Int32Array;
  readonly positions: Float64Array;
  /** The mean of its faces' normals, by area. It is shorter at a crease, and zero on a sheet with faces on both sides. */
  readonly normals: Float64Array;
  /** Never zero. */
  readonly areas: Float64Array;
  /** By point: the first point of its connected piece. */
  readonly shells: Uint32Array;
  /** Three points each. */
  readonly triangles: Uint32Array;
}

/** As a fraction of the model's size, squared: the area of a point that no face has. */
const LEAST_AREA = 1e-12;

export function regionOf(analysis: RigAnalysis, wanted: readonly number[]): Region {
  const surface = skinSurfaceOf(analysis);
  const mesh = bindSpaceMeshOf(analysis);
  const { parts, skins } = analysis.rig;
  const numbers = new Int32Array(surface.pointOf.length).fill(-1);
  const vertices: number[] = [];
  const include = (vertex: number): number => {
    const first = surface.pointOf[vertex];
    if (numbers[first] < 0) numbers[first] = vertices.push(first) - 1;
    return numbers[first];
  };
  const isWanted = new Uint8Array(numbers.length);
  for (const vertex of wanted) {
    // A skin without joints can take no weights.
    if (surface.pointOf[vertex] < 0 || !skins[parts[mesh.partOf[vertex]].skin]?.joints.length) continue;
    include(vertex);
    isWanted[vertex] = 1;
  }
  const corners: number[] = [];
  for (let at = 0; at < surface.triangles.length; at += 3) {
    const [a, b, c] = [surface.triangles[at], surface.triangles[at + 1], surface.triangles[at + 2]];
    if (isWanted[a] || isWanted[b] || isWanted[c]) corners.push(include(a), include(b), include(c));
  }
  const triangles = Uint32Array.from(corners);
  const positions = new Float64Array(vertices.length * 3).map(
    (_, at) => mesh.positions[vertices[Math.floor(at / 3)] * 3 + (at % 3)],
  );
  const clusters = new Clusters(vertices.length);
  forEachSide(triangles, (from, to) => clusters.join(from, to));
  return {
    vertices,
    pointOf: surface.pointOf.map((first) => (first < 0 ? -1 : numbers[first])),
    positions,
    ...measureFaces(positions, triangles, LEAST_AREA * mesh.size ** 2),
    shells: Uint32Array.from(vertices.keys(), (point) => clusters.find(point)),
    triangles,
  };
}

function measureFaces(
  positions: Float64Array,
  triangles: Uint32Array,
  least: number,
): Pick<Region, 'normals' | 'areas'> {
  const normals = new Float64Array(positions.length);
  const areas = new Float64Array(positions.length / 3).fill(least);
  const normal = vector();
  for (let at = 0; at < triangles.length; at += 3) {
    const length = lengthOf(faceNormal(positions, triangles, at / 3, normal));
    for (let corner = at; corner < at + 3; corner++) {
      areas[triangles[corner]] += length / 6;
      for (let axis = 0; axis < 3; axis++) normals[triangles[corner] * 3 + axis] += normal[axis] / 6;
    }
  }
  return { areas, normals: normals.map((sum, at) => sum / areas[Math.floor(at / 3)]) };
}

/** A vertex without a finite position is in no region, and takes the first point's value. */
export const byVertex = <T>({ pointOf }: Region, vertices: readonly number[], values: readonly T[]): Map<number, T> =>
  new Map(values.length > 0 ? vertices.map((vertex) => [vertex, values[Math.max(0, pointOf[vertex])]]) : []);
