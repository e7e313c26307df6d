// How glTF stores numbers.
import type { GltfAccessor } from './schema.js';

export type ComponentType = GltfAccessor['componentType'];
export type StoredArray = Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

interface Component {
  readonly array: {
    new (source: number | ArrayBufferLike, byteOffset?: number, length?: number): StoredArray;
    readonly BYTES_PER_ELEMENT: number;
  };
  /** The stored value that means 1 in a normalised accessor. */
  readonly one: number;
}

export const COMPONENTS = {
  5120: { array: Int8Array, one: 127 },
  5121: { array: Uint8Array, one: 255 },
  5122: { array: Int16Array, one: 32767 },
  5123: { array: Uint16Array, one: 65535 },
  5125: { array: Uint32Array, one: 4294967295 },
  5126: { array: Float32Array, one: 1 },
} as Readonly<Record<ComponentType, Component>>;

export const FLOAT = 5126;

export const WIDTHS: Readonly<Record<GltfAccessor['type'], number>> = {
  SCALAR: 1,
  VEC2: 2,
  VEC3: 3,
  VEC4: 4,
  MAT2: 4,
  MAT3: 9,
  MAT4: 16,
};

/** Of an animation sampler's output, by the property that it drives. */
export const OUTPUT_TYPES = { translation: 'VEC3', rotation: 'VEC4', scale: 'VEC3', weights: 'SCALAR' } as const;

/** How far the Khronos validator lets a vertex's weights sum from 1, for each weight. */
export const SUM_TOLERANCE = 2e-7;

export function componentTypeOf(array: StoredArray): ComponentType {
  return Number(Object.entries(COMPONENTS).find(([, type]) => array instanceof type.array)?.[0]) as ComponentType;
}

/**
 * JOINTS_n and WEIGHTS_n attributes, in sets of four. `influencesOf` gives a vertex's slots and weights, at most
 * `perVertex` of them.
 */
export function packInfluences(
  vertexCount: number,
  perVertex: number,
  influencesOf: (vertex: number) => readonly (readonly number[])[],
): [semantic: string, values: StoredArray][] {
  const sets = Array.from({ length: Math.ceil(perVertex / 4) }, () => ({
    slots: new Uint16Array(vertexCount * 4),
    weights: new Float32Array(vertexCount * 4),
  }));
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    const influences = influencesOf(vertex);
    for (let rank = 0; rank < influences.length; rank++) {
      sets[rank >> 2].slots[vertex * 4 + (rank & 3)] = influences[rank][0];
      sets[rank >> 2].weights[vertex * 4 + (rank & 3)] = influences[rank][1];
    }
  }
  return sets.flatMap(({ slots, weights }, set): [string, StoredArray][] => [
    [`JOINTS_${set}`, slots],
    [`WEIGHTS_${set}`, weights],
  ]);
}
