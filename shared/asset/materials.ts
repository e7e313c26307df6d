import { enforceLimit } from '../limits.js';
import { type Asset, textureLeftOut } from './asset.js';
import { GltfBuilder } from './builder.js';
import { imageTypeOf, requireImageSize } from './images/image-type.js';
import { relinkTextures } from './texture-slots.js';
import { imageLabel } from './uri.js';
import { MTOON, materialsWithMToon } from './vrm/mtoon.js';

/** The images that a texture may have, quickest to decode first. The empty name stands for its own `source`. */
export const IMAGE_CHOICES = ['EXT_texture_webp', 'EXT_texture_avif', '', 'KHR_texture_basisu'];

/** Each revision of a document is sent with its materials, so transcoding is done once. */
const transcoded = new WeakMap<Uint8Array, Uint8Array>();

/**
 * A GLB of the Asset's materials alone, under their own indices, with every image embedded in a form that a browser
 * decodes. The page gives it to Babylon, which therefore never sees a mesh, a skin, a clip or a URI. Its
 * `extras.notices` say which images are left out.
 */
export async function extractMaterials(
  asset: Asset,
  earlierNotices: readonly string[] = [],
): Promise<Uint8Array<ArrayBuffer>> {
  const { json } = asset;
  const builder = new GltfBuilder();
  const notices = [...earlierNotices];
  const embedded = new Map<Uint8Array, number | undefined>();
  let pixels = 0;
  const embed = async (image: number): Promise<number | undefined> => {
    const bytes = asset.images[image];
    if (!(bytes instanceof Uint8Array)) return undefined;
    if (embedded.has(bytes)) return embedded.get(bytes);
    const label = imageLabel(json, image);
    try {
      const [width, height] = requireImageSize(bytes);
      enforceLimit('imageSide', Math.max(width, height));
      enforceLimit('allPixels', pixels + width * height);
      pixels += width * height;
      embedded.set(bytes, builder.addImage(await forBrowser(bytes, width, height), label));
    } catch (error) {
      notices.push(textureLeftOut(label, error));
      embedded.set(bytes, undefined);
    }
    return embedded.get(bytes);
  };

  const textures: (number | undefined)[] = [];
  for (const texture of json.textures ?? []) {
    const extensions = texture.extensions as Record<string, { source?: number } | undefined> | undefined;
    let source: number | undefined;
    for (const name of IMAGE_CHOICES) source ??= await embed((name ? extensions?.[name] : texture)?.source ?? -1);
    const sampler = json.samplers?.[texture.sampler ?? -1] && texture.sampler;
    textures.push(source === undefined ? undefined : builder.add('textures', { source, sampler }));
  }
  builder.json.materials = relinkTextures(materialsWithMToon(json), (texture) => textures[texture]);
  builder.json.samplers = json.samplers;
  const used = json.extensionsUsed?.filter((name) => /^KHR_(materials_|texture_transform)/.test(name)) ?? [];
  const isToon = json.extensionsUsed?.some((name) => name === 'VRM' || name === MTOON);
  builder.json.extensionsUsed = isToon ? [...new Set([...used, 'KHR_texture_transform', MTOON])] : used;
  builder.json.extras = { notices };
  return builder.toGlb();
}

async function forBrowser(bytes: Uint8Array, width: number, height: number): Promise<Uint8Array> {
  if (imageTypeOf(bytes) !== 'image/ktx2') return bytes;
  const [{ decodeKtx2 }, { encodePng }] = await Promise.all([import('./images/ktx2.js'), import('./images/png.js')]);
  const png = transcoded.get(bytes) ?? encodePng(await decodeKtx2(bytes, width, height));
  transcoded.set(bytes, png);
  return png;
}
