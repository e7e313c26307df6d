import { buildLists, type Lists } from '../../groups.js';

/** Gives a vertex the sum of its triangles' normals, weighted by area. */
export class FaceNormals {
  /** By vertex: where each of its triangles starts in `indices`. */
  readonly triangles: Lists;

  constructor(
    vertexCount: number,
    private readonly indices: Uint32Array,
  ) {
    this.triangles = buildLists(vertexCount, (add) => {
      for (let corner = 0; corner < indices.length; corner++) add(indices[corner], corner - (corner % 3));
    });
  }

  sum(out: Float64Array, positions: Float32Array, vertex: number): Float64Array {
    const { indices, triangles } = this;
    out[0] = out[1] = out[2] = 0;
    for (let at = triangles.starts[vertex]; at < triangles.starts[vertex + 1]; at++) {
      const a = indices[triangles.items[at]] * 3;
      const b = indices[triangles.items[at] + 1] * 3;
      const c = indices[triangles.items[at] + 2] * 3;
      const ux = positions[b] - positions[a];
      const uy = positions[b + 1] - positions[a + 1];
      const uz = positions[b + 2] - positions[a + 2];
      const vx = positions[c] - positions[a];
      const vy = positions[c + 1] - positions[a + 1];
      const vz = positions[c + 2] - positions[a + 2];
      out[0] += uy * vz - uz * vy;
      out[1] += uz * vx - ux * vz;
      out[2] += ux * vy - uy * vx;
    }
    return out;
  }
}
