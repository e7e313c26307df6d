import { buildLists, type Lists } from '../../groups.js';
import { faceNormal } from '../../math/triangle.js';
import { vector } from '../../math/vector.js';

const normal = vector();

/** Gives a vertex the sum of its triangles' normals, weighted by area. */
export class FaceNormals {
  /** By vertex. */
  readonly triangles: Lists;

  constructor(
    vertexCount: number,
    private readonly indices: Uint32Array,
  ) {
    this.triangles = buildLists(vertexCount, (add) => {
      for (let corner = 0; corner < indices.length; corner++) add(indices[corner], Math.floor(corner / 3));
    });
  }

  sum(out: Float64Array, positions: Float32Array, vertex: number): Float64Array {
    const { indices, triangles } = this;
    out[0] = out[1] = out[2] = 0;
    for (let at = triangles.starts[vertex]; at < triangles.starts[vertex + 1]; at++) {
      faceNormal(positions, indices, triangles.items[at], normal);
      for (let axis = 0; axis < 3; axis++) out[axis] += normal[axis];
    }
    return out;
  }
}
