// Copies entries from one glTF document to the ends of another's lists, each once, with all that it refers to.
import { type Asset, sliceOf } from '../../asset/asset.js';
import { meshoptOf } from '../../asset/compression.js';
import { imageTypeOf } from '../../asset/images/image-type.js';
import { copyJson } from '../../asset/json.js';
import { imageReferences, type Reference, referencesIn, textureReferences } from '../../asset/references.js';
import { entryOf, type GltfJson, type ListName } from '../../asset/schema.js';
import { getOrInsert } from '../../groups.js';

type Entry<List extends ListName> = NonNullable<GltfJson[List]>[number];

/** An Asset's lists, while they grow. */
export interface GrowingAsset {
  readonly json: GltfJson;
  readonly buffers: (Uint8Array | null)[];
  readonly images: (Uint8Array | null)[];
  readonly outsideImages: number[];
}

/** Only these of the entry's extensions stay. Others may refer to entries, or to a part of the file, that is not copied. */
export function keepExtension(entry: Record<string, unknown>, name: string): void {
  const kept = (entry.extensions as Record<string, unknown> | undefined)?.[name];
  entry.extensions = kept ? { [name]: kept } : undefined;
}

/** Each method takes a number in `from`, and gives the number in `to`. */
export class EntryCopier {
  private readonly numbers = new Map<ListName, Map<number, number>>();

  constructor(
    private readonly from: Asset,
    private readonly to: GrowingAsset,
  ) {}

  /** From the old number to the new, for all that was copied. */
  copied(list: ListName): Map<number, number> {
    return getOrInsert(this.numbers, list, () => new Map());
  }

  add<List extends ListName>(list: List, entry: Entry<List>): number {
    this.to.json[list] ??= [];
    return (this.to.json[list] as Entry<List>[]).push(entry) - 1;
  }

  readonly mesh = this.copier('meshes', ({ primitives }) => {
    for (const primitive of primitives) {
      keepExtension(primitive, 'KHR_draco_mesh_compression');
      const sets = [primitive.attributes, ...(primitive.targets ?? [])].flatMap((set) => referencesIn(set));
      this.relink([...sets, ...referencesIn(primitive, ['indices'])], 'accessors', this.accessor);
      this.relink(referencesIn(primitive, ['material']), 'materials', this.material);
      this.relinkViews(primitive.extensions?.KHR_draco_mesh_compression);
    }
  });

  readonly accessor = this.copier('accessors', (accessor) =>
    this.relinkViews(accessor, accessor.sparse?.indices, accessor.sparse?.values),
  );

  readonly texture = this.copier('textures', (texture) => {
    this.relink(imageReferences(texture), 'images', this.image);
    this.relink(referencesIn(texture, ['sampler']), 'samplers', this.sampler);
  });

  private readonly material = this.copier('materials', (material) =>
    this.relink(textureReferences(material), 'textures', this.texture),
  );

  private readonly sampler = this.copier('samplers', () => {});

  /** A path would be taken to start in the other model's folder, so the bytes are embedded wherever they may be. */
  private readonly image = this.copier('images', (image, at) => {
    const { from, to } = this;
    const bytes = from.images[at];
    const isOutside = from.outsideImages?.includes(at);
    if (isOutside) to.outsideImages.push(to.images.length);
    to.images.push(bytes);
    if (image.uri === undefined) this.relinkViews(image);
    else if (bytes && !isOutside)
      Object.assign(image, { uri: undefined, bufferView: this.addView(bytes), mimeType: imageTypeOf(bytes) });
  });

  private readonly view = this.copier('bufferViews', (view) => {
    // An image's view is not read until the file is written, which is too late to name the file at fault.
    if (!meshoptOf(view)) sliceOf(this.from.buffers, view);
    this.relink(
      [view, meshoptOf(view)].flatMap((range) => referencesIn(range, ['buffer'])),
      'buffers',
      this.buffer,
    );
  });

  private readonly buffer = this.copier('buffers', (buffer, at) => {
    buffer.uri = undefined;
    this.to.buffers.push(this.from.buffers[at]);
  });

  addView(bytes: Uint8Array): number {
    this.to.buffers.push(bytes);
    const buffer = this.add('buffers', { byteLength: bytes.length });
    return this.add('bufferViews', { buffer, byteLength: bytes.length });
  }

  private relinkViews(...holders: (object | undefined)[]): void {
    this.relink(
      holders.flatMap((holder) => referencesIn(holder, ['bufferView'])),
      'bufferViews',
      this.view,
    );
  }

  /** A reference to nothing stays one, where its number would come to mean one of the other document's entries. */
  private relink(references: readonly Reference[], list: ListName, copy: (at: number) => number): void {
    for (const { holder, key } of references) {
      if (this.from.json[list]?.[holder[key]]) holder[key] = copy(holder[key]);
      else if (key === 'index') holder[key] = -1;
      else delete holder[key];
    }
  }

  private copier<List extends ListName>(
    list: List,
    adapt: (copy: Entry<List>, at: number) => void,
  ): (at: number) => number {
    return (at) =>
      getOrInsert(this.copied(list), at, () => {
        const copy = copyJson(entryOf(this.from.json[list] as Entry<List>[] | undefined, at, `entry of ${list}`));
        adapt(copy, at);
        return this.add(list, copy);
      });
  }
}

/** Tells whether the document has an object of that extension anywhere. */
export function extensionsIn(json: GltfJson): (name: string) => boolean {
  let text: string | undefined;
  return (name) => {
    text ??= JSON.stringify(json);
    return text.includes(`${JSON.stringify(name)}:`);
  };
}
