import type { Asset } from '../asset.js';
import { GltfBuilder } from './builder.js';

/** Extensions that only swap a texture's image for one in another format, most preferred first. */
const IMAGE_EXTENSIONS = ['EXT_texture_webp', 'EXT_texture_avif'];

/**
 * A GLB of the Asset's materials alone, under their own indices, with every image embedded. The page gives it to
 * Babylon, which therefore never sees a mesh, a skin, a clip or a URI.
 */
export function extractMaterials(asset: Asset): Uint8Array<ArrayBuffer> {
  const { json } = asset;
  const builder = new GltfBuilder();
  const embedded = new Map<Uint8Array, number>();
  const textures = (json.textures ?? []).map((texture) => {
    const extensions = texture.extensions as Record<string, { source?: number } | undefined> | undefined;
    const bytes = [...IMAGE_EXTENSIONS.map((name) => extensions?.[name]?.source), texture.source]
      .map((image) => asset.images[image ?? -1])
      .find((image) => image instanceof Uint8Array);
    if (!bytes) return undefined;
    const source = embedded.get(bytes) ?? builder.addImage(bytes);
    embedded.set(bytes, source);
    return builder.add('textures', { source, sampler: json.samplers?.[texture.sampler ?? -1] && texture.sampler });
  });
  // Every glTF material extension names its texture slots "…Texture". One whose image is missing is dropped.
  const relink = (key: string, value: { index?: number } | null): unknown => {
    if (key === 'extras' || value === null) return undefined;
    if (!key.endsWith('Texture')) return value;
    const index = textures[value.index ?? -1];
    return typeof index !== 'number' ? undefined : { ...value, index };
  };
  builder.json.materials = JSON.parse(JSON.stringify(json.materials ?? [], relink));
  builder.json.samplers = json.samplers;
  builder.json.extensionsUsed = json.extensionsUsed?.filter((name) => /^KHR_(materials_|texture_transform)/.test(name));
  return builder.toGlb();
}
