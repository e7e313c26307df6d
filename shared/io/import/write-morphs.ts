// Morph targets, with normal deltas computed from the faces.
import { type mat3, quat, vec3 } from 'gl-matrix';
import type { GltfBuilder } from '../../asset/builder.js';
import { buildLists } from '../../groups.js';
import { FaceNormals } from './face-normals.js';
import { type PointMorph, weld } from './polygon-mesh.js';
import type { ImportedScene } from './scene.js';

interface Vertices {
  readonly points: Uint32Array;
  readonly indices: Uint32Array;
  readonly positions: Float32Array;
  readonly normals: Float32Array | undefined;
}

/** xyz for every vertex. It is zero but for `vertices`, which are in rising order. */
interface Deltas {
  readonly values: Float32Array;
  readonly vertices: Uint32Array;
}

/** One primitive's glTF targets. `linear` takes a delta from the file's mesh space to the written one. */
export function writeMorphs(
  scene: ImportedScene,
  morphs: readonly PointMorph[],
  linear: mat3,
  { points, indices, positions, normals }: Vertices,
): Record<string, number>[] {
  scene.spend('decodedBytes', morphs.length * positions.byteLength * 2);
  const pointCount = points.reduce((count, point) => Math.max(count, point + 1), 0);
  const { starts, items } = buildLists(pointCount, (add) => {
    for (let vertex = 0; vertex < points.length; vertex++) add(points[vertex], vertex);
  });
  const morphNormals = normals && normalMorpher(points, indices, positions, normals);
  const [values, moved] = [new Float32Array(positions.length), new VertexSet(points.length)];
  const delta = new Float64Array(3);
  const spread = ({ points: listed, deltas }: PointMorph): Deltas => {
    for (let entry = 0; entry < listed.length; entry++) {
      vec3.set(delta, deltas[entry * 3], deltas[entry * 3 + 1], deltas[entry * 3 + 2]);
      vec3.transformMat3(delta, delta, linear);
      // A point that the surface lacks has no start or no end.
      for (let at = starts[listed[entry]]; at < starts[listed[entry] + 1]; at++) {
        const vertex = items[at];
        for (let axis = 0; axis < 3; axis++) values[vertex * 3 + axis] = delta[axis];
        if (!isZero(values, vertex)) moved.add(vertex);
      }
    }
    return { values, vertices: moved.take() };
  };
  return morphs.map((morph) => {
    values.fill(0);
    const deltas = spread(morph);
    return {
      POSITION: addSparse(scene.builder, deltas),
      ...(morphNormals && { NORMAL: addSparse(scene.builder, morphNormals(deltas)) }),
    };
  });
}

const isZero = (values: Float32Array, vertex: number): boolean =>
  values[vertex * 3] === 0 && values[vertex * 3 + 1] === 0 && values[vertex * 3 + 2] === 0;

/** Vertex numbers below `count`. */
class VertexSet {
  readonly #has: Uint8Array;
  readonly #members: Uint32Array;
  #size = 0;

  constructor(count: number) {
    this.#has = new Uint8Array(count);
    this.#members = new Uint32Array(count);
  }

  has(vertex: number): boolean {
    return this.#has[vertex] === 1;
  }

  add(vertex: number): void {
    if (!this.#has[vertex]) this.#members[this.#size++] = vertex;
    this.#has[vertex] = 1;
  }

  /** Empties the set, and returns what it held, in rising order. */
  take(): Uint32Array {
    const members = this.#members.slice(0, this.#size).sort();
    this.#has.fill(0);
    this.#size = 0;
    return members;
  }
}

/** Stores only the vertices that move, since a face has hundreds of morphs that each move a few. */
function addSparse(builder: GltfBuilder, { values, vertices }: Deltas): number {
  const moved = vertices.filter((vertex) => !isZero(values, vertex));
  const stored = new Float32Array(moved.length * 3);
  const count = values.length / 3;
  const [min, max] = [0, 1].map(() => (moved.length < count ? [0, 0, 0] : [...values.subarray(0, 3)]));
  for (let at = 0; at < moved.length; at++) {
    for (let axis = 0; axis < 3; axis++) {
      const value = values[moved[at] * 3 + axis];
      stored[at * 3 + axis] = value;
      min[axis] = Math.min(min[axis], value);
      max[axis] = Math.max(max[axis], value);
    }
  }
  return builder.add('accessors', {
    componentType: 5126,
    type: 'VEC3',
    count,
    min,
    max,
    ...(moved.length > 0 && {
      sparse: {
        count: moved.length,
        indices: { bufferView: builder.addBufferView(moved), componentType: 5125 },
        values: { bufferView: builder.addBufferView(stored) },
      },
    }),
  });
}

/** Below this, in radians, a morph is taken not to rotate a normal. */
const MIN_ANGLE = 1e-4;

/**
 * Returns a function from a morph's position deltas to its normal deltas, which last until its next call. Each stored
 * normal rotates as the faces round it do. Vertices with one point and one normal rotate together, so hard edges stay
 * and UV seams do not show.
 */
function normalMorpher(
  points: Uint32Array,
  indices: Uint32Array,
  positions: Float32Array,
  normals: Float32Array,
): (deltas: Deltas) => Deltas {
  const all = [...points.keys()];
  const groups = weld(all, points, [{ values: normals, indices: all, stride: 3, size: 3 }]);
  const canonical = groups.indices.map((group) => groups.corners[group]);
  const joined = indices.map((vertex) => canonical[vertex]);
  const faces = new FaceNormals(points.length, joined);
  const { starts, items } = faces.triangles;
  const [posed, turned] = [positions.slice(), new Float32Array(normals.length)];
  const touched = new VertexSet(points.length);
  const [from, to, normal, rotation] = [3, 3, 3, 4].map((length) => new Float64Array(length));
  const turn = (vertex: number): void => {
    vec3.normalize(from, faces.sum(from, positions, canonical[vertex]));
    vec3.normalize(to, faces.sum(to, posed, canonical[vertex]));
    if (!(vec3.distance(from, to) > MIN_ANGLE) || vec3.length(from) * vec3.length(to) === 0) return;
    vec3.set(normal, normals[vertex * 3], normals[vertex * 3 + 1], normals[vertex * 3 + 2]);
    vec3.transformQuat(to, normal, quat.rotationTo(rotation, from, to));
    for (let axis = 0; axis < 3; axis++) turned[vertex * 3 + axis] = to[axis] - normal[axis];
  };
  return ({ values, vertices: moved }) => {
    posed.set(positions);
    for (let i = 0; i < moved.length; i++) {
      for (let at = moved[i] * 3; at < moved[i] * 3 + 3; at++) posed[at] += values[at];
      for (let at = starts[moved[i]]; at < starts[moved[i] + 1]; at++) {
        for (let corner = 0; corner < 3; corner++) touched.add(joined[items[at] * 3 + corner]);
      }
    }
    for (let vertex = 0; vertex < canonical.length; vertex++) if (touched.has(canonical[vertex])) touched.add(vertex);
    const vertices = touched.take();
    turned.fill(0);
    vertices.forEach(turn);
    return { values: turned, vertices };
  };
}
