// A mesh as authoring tools store it. Positions, weights and morphs belong to points; normals, UVs and colours belong
// to polygon corners. All vertices made from one point therefore move as one, and no seam can open.

/** A value for each corner: `size` numbers from `values[indices[corner] * stride]`. A negative index means none. */
export interface CornerValues {
  readonly values: ArrayLike<number>;
  readonly indices: ArrayLike<number>;
  readonly stride: number;
  readonly size: number;
}

/** The triangles that share a material. */
export interface Surface {
  readonly material: number | undefined;
  /** Three corner numbers a triangle. */
  readonly triangles: readonly number[];
  /** The point at each corner. */
  readonly points: ArrayLike<number>;
  readonly normals: CornerValues | undefined;
  /** With V running up, as both formats have it. */
  readonly uvSets: readonly CornerValues[];
  /** sRGB, with or without alpha. */
  readonly colours: CornerValues | undefined;
}

export interface PointMorph {
  readonly name: string;
  readonly restWeight: number;
  readonly points: ArrayLike<number>;
  /** xyz for each entry of `points`. */
  readonly deltas: ArrayLike<number>;
}

/** For each point, raw weights by slot. */
export type PointInfluences = (Map<number, number> | undefined)[];

export interface PolygonMesh {
  readonly name: string;
  /** xyz a point, in the file's units. */
  readonly positions: ArrayLike<number>;
  /** A 4×4 matrix to bake into the vertices: FBX's geometric transform. */
  readonly transform: Float64Array;
  readonly surfaces: readonly Surface[];
  readonly morphs: readonly PointMorph[];
  readonly influences: PointInfluences | undefined;
  /** For each point, from 0 (linear) to 1 (dual quaternion). */
  readonly dualShares: ArrayLike<number> | undefined;
}

/** Weights that a file gives one point for one slot add up. */
export function addInfluence(influences: PointInfluences, point: number, slot: number, weight: number): void {
  if (weight === 0) return;
  const weights = influences[point] ?? new Map<number, number>();
  influences[point] = weights.set(slot, (weights.get(slot) ?? 0) + weight);
}

/** A surface's corners, merged where they agree in everything. */
export interface Welded {
  /** One of the corners behind each vertex. */
  readonly corners: Uint32Array;
  /** The point behind each vertex. */
  readonly points: Uint32Array;
  /** Three vertices a triangle. */
  readonly indices: Uint32Array;
}

/** Numbers the vertices in order of first use. Corners merge when they share a point and all of `layers`. */
export function weld(triangles: readonly number[], points: ArrayLike<number>, layers: readonly CornerValues[]): Welded {
  const width = layers.reduce((sum, { size }) => sum + size, 1);
  const key = new Float32Array(width);
  const other = new Float32Array(width);
  const [keyBits, otherBits] = [key, other].map(({ buffer }) => new Uint32Array(buffer));
  const read = (corner: number, floats: Float32Array, bits: Uint32Array): void => {
    bits[0] = points[corner];
    let to = 1;
    for (let layer = 0; layer < layers.length; layer++) {
      const { values, indices, stride, size } = layers[layer];
      const from = indices[corner] * stride;
      // Adding zero turns -0 into 0.
      for (let i = 0; i < size; i++) floats[to++] = values[from + i] + 0;
    }
  };

  // An open-addressed hash table of vertex numbers, at most half full.
  const table = new Int32Array(2 ** Math.ceil(Math.log2(triangles.length * 2))).fill(-1);
  const corners: number[] = [];
  const indices = new Uint32Array(triangles.length);
  for (let at = 0; at < triangles.length; at++) {
    read(triangles[at], key, keyBits);
    let hash = 0;
    for (let i = 0; i < width; i++) {
      hash = Math.imul(hash ^ keyBits[i], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    let cell = hash & (table.length - 1);
    for (; table[cell] >= 0; cell = (cell + 1) & (table.length - 1)) {
      read(corners[table[cell]], other, otherBits);
      let same = 0;
      while (same < width && keyBits[same] === otherBits[same]) same++;
      if (same === width) break;
    }
    if (table[cell] < 0) table[cell] = corners.push(triangles[at]) - 1;
    indices[at] = table[cell];
  }
  const vertexCorners = new Uint32Array(corners);
  return { corners: vertexCorners, points: vertexCorners.map((corner) => points[corner]), indices };
}
