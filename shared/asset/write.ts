import { strFromU8 } from 'fflate';
import { InputError } from '../errors.js';
import { groupBy } from '../groups.js';
import { type Asset, type ByteRange, sliceOf } from './asset.js';
import { meshoptOf } from './compression.js';
import { joinGlb, padToFour, splitGlb } from './glb.js';
import { imageTypeOf } from './images/image-type.js';
import { copyJson, parseJson, stringifyJson } from './json.js';
import { withoutOutsideImages } from './outside-images.js';
import { MESHOPT_EXTENSIONS } from './references.js';
import type { GltfJson } from './schema.js';

/**
 * The Asset as one self-contained GLB. Every index, name, extension and stored byte is kept; only the buffers are
 * merged, without the bytes that no buffer view covers. An image that could not be read keeps its reference,
 * and none from outside the model's folder and project is embedded.
 */
export function writeGlb(source: Asset): Uint8Array<ArrayBuffer> {
  const asset = withoutOutsideImages(source);
  const json = copyJson(asset.json);
  const buffers = [...asset.buffers];
  embedImages(json, asset.images, buffers);

  const views = json.bufferViews ?? [];
  // A meshopt view's own range is only a place to decode into, unless the file ships it uncompressed as well.
  const isPlaceholder = (view: (typeof views)[number]): boolean => Boolean(meshoptOf(view)) && !buffers[view.buffer];
  const placeholders = views.filter(isPlaceholder);
  const binary = packRanges(
    [...views.filter((view) => !isPlaceholder(view)), ...views.flatMap((view) => meshoptOf(view) ?? [])],
    buffers,
  );

  const { uri: _, ...first } = json.buffers?.find((_, at) => buffers[at]) ?? {};
  json.buffers = binary.length > 0 ? [{ ...first, byteLength: binary.length }] : undefined;
  if (placeholders.length > 0) addFallbackBuffer(json, placeholders);
  return joinGlb(stringifyJson(json), binary);
}

/** As text, more would outgrow the longest string that readers written in JavaScript can hold. */
const MAX_EMBEDDED_BYTES = 256 << 20;

/** What `writeGlb` writes, as one .gltf with its buffer in a data URI. */
export function writeGltf(asset: Asset): Uint8Array<ArrayBuffer> {
  const glb = writeGlb(asset);
  if (glb.length > MAX_EMBEDDED_BYTES) throw new InputError('A .gltf can hold at most 256 MiB. Write a .glb instead.');
  const chunks = splitGlb(glb);
  const json = parseJson(new TextDecoder().decode(chunks.json)) as GltfJson;
  if (chunks.binary && json.buffers) {
    const latin1 = strFromU8(chunks.binary.subarray(0, json.buffers[0].byteLength), true);
    json.buffers[0].uri = `data:application/octet-stream;base64,${btoa(latin1)}`;
  }
  return new TextEncoder().encode(`${stringifyJson(json, '  ')}\n`);
}

function embedImages(json: GltfJson, images: Asset['images'], buffers: (Uint8Array | null)[]): void {
  const views = new Map<Uint8Array, number>();
  for (const [at, image] of (json.images ?? []).entries()) {
    const bytes = images[at];
    if (image.uri === undefined || !bytes) continue;
    json.bufferViews ??= [];
    image.bufferView =
      views.get(bytes) ?? json.bufferViews.push({ buffer: buffers.push(bytes) - 1, byteLength: bytes.length }) - 1;
    views.set(bytes, image.bufferView);
    image.mimeType = imageTypeOf(bytes) ?? image.mimeType;
    image.uri = undefined;
  }
}

/** Copies the ranges into one buffer and points them at it. Those that overlap go on sharing their bytes. */
function packRanges(ranges: readonly ByteRange[], buffers: Asset['buffers']): Uint8Array {
  const copies: { at: number; bytes: Uint8Array }[] = [];
  let length = 0;
  for (const group of groupBy(ranges, (range) => range.buffer).values()) {
    let covered = 0;
    let shift = 0;
    for (const range of group.sort((a, b) => (a.byteOffset ?? 0) - (b.byteOffset ?? 0))) {
      const start = range.byteOffset ?? 0;
      const bytes = sliceOf(buffers, range);
      // Moving by whole words keeps every accessor aligned as it was.
      if (start >= covered) shift = padToFour(length - (start % 4)) + (start % 4) - start;
      copies.push({ at: start + shift, bytes });
      covered = Math.max(covered, start + bytes.length);
      length = covered + shift;
      Object.assign(range, { buffer: 0, byteOffset: start + shift });
    }
  }
  const binary = new Uint8Array(length);
  for (const { at, bytes } of copies) binary.set(bytes, at);
  return binary;
}

function addFallbackBuffer(json: GltfJson, views: NonNullable<GltfJson['bufferViews']>): void {
  let byteLength = 0;
  for (const view of views) {
    Object.assign(view, { buffer: 1, byteOffset: byteLength });
    byteLength += padToFour(view.byteLength);
  }
  const used = MESHOPT_EXTENSIONS.filter((name) => views.some((view) => view.extensions?.[name]));
  json.buffers?.push({ byteLength, extensions: Object.fromEntries(used.map((name) => [name, { fallback: true }])) });
  // Without uncompressed bytes, no reader can do without the extension.
  json.extensionsRequired = [...new Set([...(json.extensionsRequired ?? []), ...used])];
}
