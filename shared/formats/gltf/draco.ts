import type { DecoderModule } from 'draco3dgltf';
import { InputError } from '../../errors.js';
import type { Asset } from '../asset.js';
import { sliceOf } from './buffers.js';
import { COMPONENTS, type StoredArray, WIDTHS } from './components.js';
import { entryOf } from './schema.js';

const DRACO_TYPES = {
  5120: 'DT_INT8',
  5121: 'DT_UINT8',
  5122: 'DT_INT16',
  5123: 'DT_UINT16',
  5125: 'DT_UINT32',
  5126: 'DT_FLOAT32',
} as const;

let loading: Promise<DecoderModule> | undefined;

function loadDraco(): Promise<DecoderModule> {
  loading ??= import('draco3dgltf').then((library) => library.default.createDecoderModule());
  return loading;
}

/** The values of every accessor that a Draco stream fills, by accessor index. */
export async function decodeDraco(asset: Asset, reserve: (bytes: number) => void): Promise<Map<number, StoredArray>> {
  const { json } = asset;
  const decoded = new Map<number, StoredArray>();
  for (const primitive of (json.meshes ?? []).flatMap((mesh) => mesh.primitives)) {
    const packed = primitive.extensions?.KHR_draco_mesh_compression;
    if (!packed) continue;
    const bytes = sliceOf(asset.buffers, entryOf(json.bufferViews, packed.bufferView, 'buffer view'));
    const damaged = new InputError(`The Draco data of buffer view ${packed.bufferView} is damaged. Export it again.`);
    const draco = await loadDraco();
    const decoder = new draco.Decoder();
    const input = new draco.DecoderBuffer();
    const mesh = new draco.Mesh();
    const copyOut = (byteLength: number, write: (pointer: number) => void): ArrayBufferLike => {
      reserve(byteLength);
      const pointer = draco._malloc(byteLength);
      write(pointer);
      const { buffer } = draco.HEAPU8.slice(pointer, pointer + byteLength);
      draco._free(pointer);
      return buffer;
    };
    try {
      input.Init(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), bytes.length);
      if (!decoder.DecodeBufferToMesh(input, mesh).ok()) throw damaged;
      for (const [semantic, id] of Object.entries(packed.attributes)) {
        const index = primitive.attributes[semantic];
        if (index === undefined) continue;
        const { componentType, type } = entryOf(json.accessors, index, 'accessor');
        const { array } = COMPONENTS[componentType];
        const attribute = decoder.GetAttributeByUniqueId(mesh, id);
        if (attribute.num_components() !== WIDTHS[type]) throw damaged;
        // Draco may split vertices, so its count holds where the accessor's differs.
        const byteLength = mesh.num_points() * WIDTHS[type] * array.BYTES_PER_ELEMENT;
        const dataType = draco[DRACO_TYPES[componentType]];
        const values = copyOut(byteLength, (pointer) =>
          decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, dataType, byteLength, pointer),
        );
        decoded.set(index, new array(values));
      }
      if (primitive.indices !== undefined) {
        const byteLength = mesh.num_faces() * 12;
        const corners = copyOut(byteLength, (pointer) => decoder.GetTrianglesUInt32Array(mesh, byteLength, pointer));
        decoded.set(primitive.indices, new Uint32Array(corners));
      }
    } finally {
      for (const object of [mesh, input, decoder]) draco.destroy(object);
    }
  }
  return decoded;
}
