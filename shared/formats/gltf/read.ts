import { InputError, messageOf } from '../../errors.js';
import { type Asset, GLTF_SOURCE, type ModelFile } from '../asset.js';
import { imageTypeOf } from '../image-type.js';
import { sliceOf } from './buffers.js';
import { isGlb, splitGlb } from './glb.js';
import { checkGltfJson, entryOf, type GltfJson } from './schema.js';

/** Required extensions that Rigscope decodes, or that can only change how a surface or a light looks. */
const HARMLESS_REQUIRED =
  /^(KHR_draco_mesh_compression|(EXT|KHR)_meshopt_compression|KHR_mesh_quantization|KHR_animation_pointer)$|_(materials?|texture|lights)_|^VRM/;

/** Reads .glb, .gltf or .vrm, told apart by content, with every buffer and image that it refers to. */
export async function readGltf(file: ModelFile): Promise<Asset> {
  const chunks = isGlb(file.bytes) ? splitGlb(file.bytes) : { json: file.bytes, binary: null };
  const json = checkGltfJson(parseJson(new TextDecoder().decode(chunks.json)));
  const unsupported = json.extensionsRequired?.find((extension) => !HARMLESS_REQUIRED.test(extension));
  if (unsupported) {
    throw new InputError(`It requires the extension ${unsupported}, which Rigscope lacks. Export it without that.`);
  }

  const buffers: (Uint8Array | null)[] = [];
  for (const [at, { uri }] of (json.buffers ?? []).entries()) {
    if (uri === undefined) buffers.push(at === 0 ? chunks.binary : null);
    else buffers.push(isMeshoptFallback(json, at) ? null : await readUri(file, uri, 'buffer'));
  }

  const notices: string[] = [];
  const images: (Uint8Array | null)[] = [];
  for (const [at, { name, uri, bufferView = -1 }] of (json.images ?? []).entries()) {
    try {
      const bytes =
        uri === undefined
          ? sliceOf(buffers, entryOf(json.bufferViews, bufferView, 'buffer view'))
          : await readUri(file, uri, 'image');
      if (!imageTypeOf(bytes)) throw new InputError('It is not a PNG, JPEG, WebP, AVIF or KTX2 image.');
      images.push(bytes);
    } catch (error) {
      const label = uri === undefined || isDataUri(uri) ? name || `number ${at}` : uri;
      notices.push(`Texture ${label} is left out. ${messageOf(error)}`);
      images.push(null);
    }
  }
  return { name: file.name, json, buffers, images, source: GLTF_SOURCE, notices };
}

function parseJson(text: string): unknown {
  if (!/^\s*\{/.test(text))
    throw new InputError('It is not a model that Rigscope can read: neither GLB nor UTF-8 glTF.');
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`Its JSON is cut short or malformed (${messageOf(error)}). Copy or export it again.`);
  }
}

/** A fallback buffer repeats compressed data for readers without meshopt, and is often not shipped. */
function isMeshoptFallback(json: GltfJson, buffer: number): boolean {
  const extensions = json.buffers?.[buffer].extensions as Record<string, { fallback?: boolean }> | undefined;
  return (extensions?.EXT_meshopt_compression ?? extensions?.KHR_meshopt_compression)?.fallback === true;
}

const isDataUri = (uri: string): boolean => /^data:/i.test(uri);

async function readUri(file: ModelFile, uri: string, kind: 'buffer' | 'image'): Promise<Uint8Array> {
  if (isDataUri(uri)) {
    const text = atob(uri.slice(uri.indexOf(',') + 1));
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  }
  // Many exporters write file names unescaped, so "100%.bin" and "a%20b.bin" can both be meant to the letter.
  const path = unescapeUri(uri);
  return file.readSideFile(path, kind).catch((error: unknown) => {
    if (path === uri) throw error;
    return file.readSideFile(uri, kind).catch(() => Promise.reject(error));
  });
}

function unescapeUri(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
