import { InputError, messageOf } from '../errors.js';
import { enforceLimit } from '../limits.js';
import { type Asset, GLTF_SOURCE, type ModelFile, type Source, sliceOf, textureLeftOut } from './asset.js';
import { separateDracoAccessors } from './compression.js';
import { noticesOfUnapplied, requireKnownExtensions } from './extensions.js';
import { isGlb, splitGlb } from './glb.js';
import { imageTypeOf, requireImageSize } from './images/image-type.js';
import { parseJson } from './json.js';
import { enforceCounts, measureJson } from './measure.js';
import { checkGltfJson, entryOf, type GltfJson } from './schema.js';
import { imageLabel, readUri } from './uri.js';
import { vrmBonesOf } from './vrm.js';

/** Reads .glb, .gltf or .vrm, told apart by content, with every buffer and image that it refers to. */
export async function readGltf(file: ModelFile): Promise<Asset> {
  const chunks = isGlb(file.bytes) ? splitGlb(file.bytes) : { json: file.bytes, binary: null };
  const notices: string[] = [];
  const json = checkGltfJson(readJson(chunks.json), notices);
  // Before any side file is looked for.
  enforceCounts(json);
  requireKnownExtensions(json);
  for (const notice of noticesOfUnapplied(json)) notices.push(notice);
  separateDracoAccessors(json);

  // Many entries may name one file or view, which is then read, and counted against the limit, once.
  const loaded = new Map<string, Uint8Array>();
  let loadedBytes = 0;
  const once = async (key: string, load: () => Uint8Array | Promise<Uint8Array>): Promise<Uint8Array> => {
    const bytes = loaded.get(key) ?? (await load());
    if (!loaded.has(key)) loadedBytes += bytes.length;
    loaded.set(key, bytes);
    return bytes;
  };

  const buffers: (Uint8Array | null)[] = [];
  for (const [at, { uri }] of (json.buffers ?? []).entries()) {
    if (!uri) buffers.push(at === 0 ? chunks.binary : null);
    else if (isMeshoptFallback(json, at)) buffers.push(null);
    else buffers.push(await once(`buffer ${uri}`, () => readUri(file, uri, 'buffer')));
    enforceLimit('decodedBytes', loadedBytes);
  }

  const images: (Uint8Array | null)[] = [];
  for (const [at, { uri, bufferView = -1 }] of (json.images ?? []).entries()) {
    try {
      const bytes = await (uri
        ? once(`image ${uri}`, () => readUri(file, uri, 'image'))
        : once(`view ${bufferView}`, () => sliceOf(buffers, entryOf(json.bufferViews, bufferView, 'buffer view'))));
      if (!imageTypeOf(bytes)) throw new InputError('It is not a PNG, JPEG, WebP, AVIF or KTX2 image.');
      requireImageSize(bytes);
      images.push(bytes);
    } catch (error) {
      notices.push(textureLeftOut(imageLabel(json, at), error));
      images.push(null);
    }
    enforceLimit('decodedBytes', loadedBytes);
  }
  const vrm = json.extensionsUsed?.includes('VRMC_vrm') ? 1 : json.extensionsUsed?.includes('VRM') ? 0 : undefined;
  const table = vrmBonesOf(json);
  const source: Source = {
    ...GLTF_SOURCE,
    ...(vrm !== undefined && { vrm }),
    ...(table.size > 0 && { humanBones: { basis: 'table', nodes: Object.fromEntries(table) } }),
  };
  const outsideImages = images.flatMap((bytes, at) => (bytes && file.isOutside?.(bytes) ? at : []));
  return { name: file.name, json, buffers, images, outsideImages, source, notices };
}

function readJson(bytes: Uint8Array): unknown {
  measureJson(bytes);
  // Some writers pad a GLB's JSON with zeros instead of spaces.
  const text = new TextDecoder().decode(bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1));
  try {
    return parseJson(text);
  } catch (error) {
    // The parser quotes the text around the fault, line breaks and all.
    const fault = messageOf(error).replace(/\s+/g, ' ');
    throw new InputError(`Its JSON is cut short or malformed (${fault}). Copy or export it again.`);
  }
}

/** A fallback buffer repeats compressed data for readers without meshopt, and is often not shipped. */
function isMeshoptFallback(json: GltfJson, buffer: number): boolean {
  const extensions = json.buffers?.[buffer].extensions as Record<string, { fallback?: boolean }> | undefined;
  return (extensions?.EXT_meshopt_compression ?? extensions?.KHR_meshopt_compression)?.fallback === true;
}
