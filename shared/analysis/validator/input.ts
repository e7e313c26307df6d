// What the Khronos validator is shown of an Asset. It is slow on data and needs kilobytes for each track, so it gets
// only the data and the clips in which it may find an error or a warning. The wording and the counts stay its own.
import type { Asset } from '../../asset/asset.js';
import { FLOAT } from '../../asset/components.js';
import type { GltfAccessor, GltfBufferView, GltfJson, GltfPrimitive } from '../../asset/schema.js';
import { getOrInsert } from '../../groups.js';
import { fitsBuffer, withoutValidClips } from './clips.js';
import type { Pass, ValidatorInput } from './run.js';
import { SCREENED_CODES, suspectAccessors } from './screen.js';

/** glTF forbids these, and the validator throws on them. */
export const hasFloatSlots = ({ accessors }: GltfJson, { attributes }: GltfPrimitive): boolean =>
  Object.entries(attributes).some(
    ([name, at]) => name.startsWith('JOINTS_') && accessors?.[at]?.componentType === FLOAT,
  );

function withoutInfluences(primitive: GltfPrimitive): GltfPrimitive {
  const kept = Object.entries(primitive.attributes).filter(([name]) => !/^(JOINTS|WEIGHTS)_/.test(name));
  return { ...primitive, attributes: Object.fromEntries(kept) };
}

/** Every buffer and image is handed over from memory, under a name of ours, so the validator reads nothing itself. */
export function linkedJson({ json, buffers, images }: Asset): GltfJson {
  return {
    ...json,
    meshes: json.meshes?.map((mesh) => ({
      ...mesh,
      primitives: mesh.primitives.map((each) => (hasFloatSlots(json, each) ? withoutInfluences(each) : each)),
    })),
    buffers: json.buffers?.map((buffer, at) => (buffers[at] ? { ...buffer, uri: `buffer${at}` } : buffer)),
    images: json.images?.map((image, at) => {
      // The reader has a note on an image that it left out, and a damaged one can throw outside the validator's promise.
      if (!images[at]) return { ...image, bufferView: undefined, uri: 'unread' };
      return image.uri === undefined ? image : { ...image, uri: `image${at}` };
    }),
  };
}

/** What other rules say better of the data, or leave unsaid because the stored precision explains it. */
export const UNSCREENED_CODES = [
  'ACCESSOR_JOINTS_INDEX_OOB',
  'ACCESSOR_JOINTS_USED_ZERO_WEIGHT',
  'ACCESSOR_WEIGHTS_NEGATIVE',
  'ACCESSOR_WEIGHTS_NON_NORMALIZED',
  'ACCESSOR_INVALID_IBM',
  'ACCESSOR_INDEX_TRIANGLE_DEGENERATE',
  'ACCESSOR_ANIMATION_INPUT_NON_INCREASING',
  'ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION',
];

/** Asks for every error and warning but `ignored` and the unscreened ones. */
export function validatorInput(asset: Asset, ignored: readonly string[], maxIssues: number): ValidatorInput {
  const linked = linkedJson(asset);
  const suspects = suspectAccessors(linked, asset.buffers);
  const { json, numbers } = withoutValidClips(linked, suspects);
  const isSuspect = (_: unknown, at: number): boolean => suspects.has(numbers.accessors?.[at] ?? at);
  const imageViews = new Set(json.images?.map(({ bufferView }) => bufferView));

  const ignoredIssues = [...ignored, ...SCREENED_CODES, ...UNSCREENED_CODES];
  const passes: Pass[] = [{ json: JSON.stringify(withDataOnlyIn(json, imageViews)), ignoredIssues }];
  if (suspects.size > 0) {
    const accessors = json.accessors?.map((each, at) => (isSuspect(each, at) ? each : withoutData(each)));
    const onlyIssues = SCREENED_CODES.filter((code) => !ignored.includes(code));
    passes.push({ json: JSON.stringify({ ...json, accessors, images: undefined }), onlyIssues });
  }

  const views = json.bufferViews ?? [];
  const ranges = [
    ...views.filter((_, at) => imageViews.has(at)),
    ...(json.accessors ?? []).filter(isSuspect).flatMap((accessor) => rangesOf(accessor, views)),
  ];
  return { passes, resources: resourcesOf(asset, new Set(ranges)), numbers, maxIssues };
}

/** The other views move to a buffer that has no bytes. One that does not fit stays, since its issue names its buffer. */
function withDataOnlyIn(json: GltfJson, kept: ReadonlySet<number | undefined>): GltfJson {
  const { buffers = [], bufferViews = [] } = json;
  const buffer = buffers.length;
  if (buffer === 0 || bufferViews.some((view) => view.buffer === buffer)) return json;
  return {
    ...json,
    buffers: [...buffers, { byteLength: Number.MAX_SAFE_INTEGER }],
    bufferViews: json.bufferViews?.map((view, at) =>
      kept.has(at) || !fitsBuffer(json, view) ? view : { ...view, buffer },
    ),
  };
}

const withoutData = ({ componentType, count, type }: GltfAccessor): GltfAccessor => ({ componentType, count, type });

/** The validator reads sparse indices, of up to 4 bytes each, even past the end of their view. */
function rangesOf({ bufferView = -1, sparse }: GltfAccessor, views: readonly GltfBufferView[]): GltfBufferView[] {
  const indices = sparse && views[sparse.indices.bufferView];
  return [
    views[bufferView],
    sparse && views[sparse.values.bufferView],
    indices && { ...indices, byteLength: (sparse.indices.byteOffset ?? 0) + sparse.count * 4 },
  ].filter((range) => range !== undefined);
}

/** A buffer keeps its length, but only these ranges are copied into it. Pages that are never written take no memory. */
function resourcesOf({ json, buffers, images }: Asset, ranges: Iterable<GltfBufferView>): ValidatorInput['resources'] {
  const resources = new Map<string, Uint8Array<ArrayBuffer>>();
  // Many entries may name one file. A copy also because the validator ignores a typed array's offset in its buffer.
  const copies = new Map<Uint8Array, Uint8Array<ArrayBuffer>>();
  const copyOf = (bytes: Uint8Array): Uint8Array<ArrayBuffer> =>
    getOrInsert(copies, bytes, () => new Uint8Array(bytes.length));
  for (const [at, bytes] of buffers.entries()) if (bytes) resources.set(`buffer${at}`, copyOf(bytes));
  for (const { buffer, byteOffset = 0, byteLength } of ranges) {
    const bytes = buffers[buffer];
    if (bytes && byteOffset < bytes.length)
      copyOf(bytes).set(bytes.subarray(byteOffset, byteOffset + byteLength), byteOffset);
  }
  for (const [at, bytes] of images.entries()) {
    if (!bytes || json.images?.[at].uri === undefined) continue;
    copyOf(bytes).set(bytes);
    resources.set(`image${at}`, copyOf(bytes));
  }
  return resources;
}
