import { InputError } from '../errors.js';
import { getOrInsert } from '../groups.js';
import { enforceLimit } from '../limits.js';
import { type Asset, sliceOf } from './asset.js';
import { COMPONENTS, type ComponentType, FLOAT, type StoredArray, WIDTHS } from './components.js';
import { decodeDraco, decodeMeshopt } from './compression.js';
import { entryOf, type GltfAccessor } from './schema.js';

/** Some or all of an accessor's elements. Those left out are zero. */
export interface Elements {
  /** Which element each is, or null when all are there in order. */
  readonly indices: StoredArray | null;
  readonly values: Float32Array;
}

interface Place {
  readonly bufferView?: number | undefined;
  readonly byteOffset?: number | undefined;
  readonly componentType: ComponentType;
}

type Sparse = NonNullable<GltfAccessor['sparse']>;

/** Reads an Asset's accessors into packed arrays. Each is decoded once and then shared, so never write to one. */
export class AccessorReader {
  private readonly storedArrays = new Map<number, StoredArray>();
  private readonly floatArrays = new Map<number, Float32Array>();
  private readonly keyArrays = new Map<number, Float32Array>();
  private decodedViews = new Map<number, Uint8Array>();
  private dracoArrays = new Map<number, StoredArray>();
  private allocatedBytes = 0;

  private constructor(private readonly asset: Asset) {}

  /** Decompresses Draco and meshopt data up front, so that reading is synchronous. */
  static async open(asset: Asset): Promise<AccessorReader> {
    const reader = new AccessorReader(asset);
    const reserve = (bytes: number): void => reader.reserve(bytes);
    reader.decodedViews = await decodeMeshopt(asset, reserve);
    reader.dracoArrays = await decodeDraco(asset, reserve);
    return reader;
  }

  /** Counts bytes that the caller is about to allocate for this file against the limit on decoded data. */
  reserve(bytes: number): void {
    this.allocatedBytes += bytes;
    enforceLimit('decodedBytes', this.allocatedBytes);
  }

  describe(index: number): GltfAccessor {
    return entryOf(this.asset.json.accessors, index, 'accessor');
  }

  /** How many elements there are. Draco may split vertices, so its count holds where the accessor's differs. */
  count(index: number): number {
    const { count, type } = this.describe(index);
    const decoded = this.dracoArrays.get(index);
    return decoded ? Math.floor(decoded.length / WIDTHS[type]) : count;
  }

  /** The values in their stored number type, without strides, and with sparse entries applied. */
  stored(index: number): StoredArray {
    return getOrInsert(this.storedArrays, index, () => this.decode(index));
  }

  /** The values as they are meant: normalised integers become fractions. */
  floats(index: number): Float32Array {
    return getOrInsert(this.floatArrays, index, () => this.toFloats(index, this.stored(index)));
  }

  /**
   * As `floats`, but a view of the file's bytes where those are packed floats. Sending a view to another thread copies
   * all of its buffer, so this is for keys alone, which can be most of a file.
   */
  keys(index: number): Float32Array {
    const accessor = this.describe(index);
    const { componentType, count, type, sparse } = accessor;
    if (componentType !== FLOAT || sparse || this.dracoArrays.has(index)) return this.floats(index);
    return getOrInsert(this.keyArrays, index, () => this.locate(index, accessor, count, WIDTHS[type]) as Float32Array);
  }

  /** As `floats`, but an accessor that is only sparse entries is not filled out with its zeros. */
  elements(index: number): Elements {
    const { bufferView, sparse } = this.describe(index);
    if (bufferView !== undefined || this.dracoArrays.has(index)) return { indices: null, values: this.floats(index) };
    if (!sparse) return { indices: null, values: new Float32Array(0) };
    const { indices, values } = this.readSparse(index, sparse);
    return { indices, values: this.toFloats(index, values) };
  }

  private toFloats(index: number, stored: StoredArray): Float32Array {
    if (stored instanceof Float32Array) return stored;
    const { componentType, normalized } = this.describe(index);
    const { one } = COMPONENTS[componentType];
    this.reserve(stored.length * 4);
    const floats = new Float32Array(stored);
    if (normalized) for (let i = 0; i < floats.length; i++) floats[i] = Math.max(stored[i] / one, -1);
    return floats;
  }

  private decode(index: number): StoredArray {
    const { bufferView, byteOffset, componentType, count, type, sparse } = this.describe(index);
    const width = WIDTHS[type];
    const all =
      this.dracoArrays.get(index) ?? this.gather(index, { bufferView, byteOffset, componentType }, count, width);
    if (!sparse) return all;
    const { indices, values } = this.readSparse(index, sparse);
    for (let i = 0; i < indices.length; i++) {
      for (let k = 0; k < width; k++) all[indices[i] * width + k] = values[i * width + k];
    }
    return all;
  }

  private readSparse(index: number, sparse: Sparse): { indices: StoredArray; values: StoredArray } {
    const { componentType, count, type } = this.describe(index);
    const indices = this.gather(index, sparse.indices, sparse.count, 1);
    const beyond = indices.find((element) => element >= count);
    if (beyond !== undefined) {
      throw new InputError(`Sparse accessor ${index} sets element ${beyond} of ${count}. Export it again.`);
    }
    return { indices, values: this.gather(index, { ...sparse.values, componentType }, sparse.count, WIDTHS[type]) };
  }

  /** As `locate`, in an array of their own. */
  private gather(accessor: number, from: Place, count: number, width: number): StoredArray {
    const elements = this.locate(accessor, from, count, width);
    // Without a view they are new, and may be a great many zeros.
    return from.bufferView === undefined ? elements : elements.slice();
  }

  /** `count` elements of a buffer view, as `readElements` gives them. Without a view they are all zero. */
  private locate(accessor: number, from: Place, count: number, width: number): StoredArray {
    const { array } = COMPONENTS[from.componentType];
    const elementBytes = width * array.BYTES_PER_ELEMENT;
    if (from.bufferView === undefined || count === 0) {
      this.reserve(count * elementBytes);
      return new array(count * width);
    }
    const view = entryOf(this.asset.json.bufferViews, from.bufferView, 'buffer view');
    const bytes = this.decodedViews.get(from.bufferView) ?? sliceOf(this.asset.buffers, view);
    const layout = { byteOffset: from.byteOffset, byteStride: view.byteStride, componentType: from.componentType };
    const elements = readElements(bytes, layout, count, width, `Accessor ${accessor}`);
    this.reserve(count * elementBytes);
    return elements;
  }
}

/** Packed elements from a buffer view's bytes: a view of those where their layout allows, and otherwise a copy. */
export function readElements(
  bytes: Uint8Array,
  layout: { byteOffset?: number | undefined; byteStride?: number | undefined; componentType: ComponentType },
  count: number,
  width: number,
  label = 'An accessor',
): StoredArray {
  const { array } = COMPONENTS[layout.componentType];
  const elementBytes = width * array.BYTES_PER_ELEMENT;
  const start = layout.byteOffset ?? 0;
  const stride = layout.byteStride || elementBytes;
  const end = start + (count - 1) * stride + elementBytes;
  if (end > bytes.length)
    throw new InputError(`${label} needs ${end} bytes, but its buffer view has ${bytes.length}. Export it again.`);
  const offset = bytes.byteOffset + start;
  if (stride === elementBytes && offset % array.BYTES_PER_ELEMENT === 0)
    return new array(bytes.buffer, offset, count * width);
  // Going through bytes frees us from the source's alignment. Elements may overlap, and so outgrow their bytes.
  enforceLimit('decodedBytes', count * elementBytes);
  const packed = new Uint8Array(count * elementBytes);
  if (stride === elementBytes) packed.set(bytes.subarray(start, end));
  else {
    for (let element = 0, to = 0; element < count; element++) {
      for (let at = start + element * stride, stop = at + elementBytes; at < stop; at++) packed[to++] = bytes[at];
    }
  }
  return new array(packed.buffer);
}
