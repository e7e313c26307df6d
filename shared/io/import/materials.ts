// Materials and their images, as both importers write them.

import { textureLeftOut } from '../../asset/asset.js';
import { imageTypeOf, isTga, requireImageSize } from '../../asset/images/image-type.js';
import { encodePng } from '../../asset/images/png.js';
import { readFirst } from '../../asset/uri.js';
import { InputError } from '../../errors.js';
import { clamp } from '../../math/clamp.js';
import { srgbToLinear } from '../../math/colour.js';
import { decodeBmp, decodeTga } from './bitmaps.js';
import type { ImportedScene } from './scene.js';

/** Neither format names its colour space. Blender and Maya store linear values; other tools what the picker shows. */
export const linearColour = (stored: readonly number[], writer: string): number[] =>
  stored.slice(0, 3).map((value) => (/Blender|Maya/.test(writer) ? value : srgbToLinear(value)));

/** The perceptual roughness whose highlight is as wide as that of a Blinn-Phong exponent. */
export const roughnessOfExponent = (exponent: number): number => (2 / (Math.max(0, exponent) + 2)) ** 0.25;

export interface ImportedImage {
  /** The glTF image. */
  readonly image: number;
  readonly mimeType: string;
}

export interface TextureUse {
  readonly picture: ImportedImage;
  /** The name of the UV set that the file asks for. */
  readonly uvSet: string;
  readonly wrap: readonly [u: Wrap, v: Wrap];
  /** In the file's UV space, where V runs up. */
  readonly offset?: readonly number[];
  readonly scale?: readonly number[];
}

const WRAPS = { repeat: 10497, clamp: 33071, mirror: 33648 } as const;
export type Wrap = keyof typeof WRAPS;

/** A material in glTF's terms, before it meets a mesh. Colours are linear RGB. A map is null where its image is missing. */
export interface Material {
  readonly name: string;
  readonly colour: readonly number[];
  readonly opacity: number;
  readonly emission: readonly number[];
  readonly metallic: number;
  readonly roughness: number;
  readonly doubleSided: boolean;
  readonly colourMap: TextureUse | null | undefined;
  readonly emissionMap: TextureUse | null | undefined;
  readonly normalMap: TextureUse | null | undefined;
  readonly opacityMap: TextureUse | null | undefined;
}

const unit = (value: number): number => clamp(value, 0, 1) || 0;

/** Linear. A colour with no channel above this shows too little of the form. */
const NEARLY_BLACK = 0.1;
const STAND_IN_GREY = [0.55, 0.55, 0.55];

/** Nobody sees the colour under a map, so it is often left black. */
function plainColour({ colour, colourMap }: Material): number[] {
  const stored = colour.map(unit);
  return colourMap !== undefined && Math.max(...stored) < NEARLY_BLACK ? STAND_IN_GREY : stored;
}

/** For a mesh with so many UV sets. `findUvSet` gives the one of that name, or -1, which stands for the first. */
export function writeMaterial(
  scene: ImportedScene,
  pbr: Material,
  uvSetCount: number,
  findUvSet: (name: string) => number,
): number {
  const [colourMap, emissionMap, normalMap] = [pbr.colourMap, pbr.emissionMap, pbr.normalMap].map((use) =>
    use && uvSetCount > 0 ? textureInfo(scene, use, Math.max(0, findUvSet(use.uvSet))) : undefined,
  );
  const usesAlpha = colourMap !== undefined && pbr.opacityMap?.picture.image === pbr.colourMap?.picture.image;
  if (pbr.opacityMap && !usesAlpha) {
    scene.note("Opacity maps other than the colour map's own alpha are left out", pbr.name);
  }
  // Exporters disagree on which way transparency runs, and nobody hands over an invisible character.
  const invisible = unit(pbr.opacity) === 0;
  if (invisible && pbr.opacityMap === undefined)
    scene.note('Materials stored as fully transparent are shown opaque', pbr.name);
  const opacity = invisible || usesAlpha ? 1 : unit(pbr.opacity);
  const material = {
    name: pbr.name,
    pbrMetallicRoughness: {
      // In both formats a map replaces its colour, where glTF multiplies the two.
      baseColorFactor: [...(colourMap ? [1, 1, 1] : plainColour(pbr)), opacity],
      ...(colourMap && { baseColorTexture: colourMap }),
      metallicFactor: unit(pbr.metallic),
      roughnessFactor: unit(pbr.roughness),
    },
    emissiveFactor: emissionMap ? [1, 1, 1] : pbr.emissionMap === null ? [0, 0, 0] : pbr.emission.map(unit),
    ...(emissionMap && { emissiveTexture: emissionMap }),
    ...(normalMap && { normalTexture: normalMap }),
    ...((usesAlpha || opacity < 1) && { alphaMode: 'BLEND' }),
    ...(pbr.doubleSided && { doubleSided: true }),
  };
  return scene.once(['material', material], () => scene.builder.add('materials', material));
}

function textureInfo(scene: ImportedScene, use: TextureUse, texCoord: number): object {
  const { builder } = scene;
  const { picture, wrap, offset = [0, 0], scale = [1, 1] } = use;
  const sampler = scene.once(['sampler', wrap], () =>
    builder.add('samplers', { wrapS: WRAPS[wrap[0]], wrapT: WRAPS[wrap[1]] }),
  );
  const index = scene.once(['texture', picture.image, sampler], () => {
    if (picture.mimeType !== 'image/webp') return builder.add('textures', { sampler, source: picture.image });
    scene.useExtension('EXT_texture_webp');
    scene.useExtension('EXT_texture_webp', 'extensionsRequired');
    return builder.add('textures', { sampler, extensions: { EXT_texture_webp: { source: picture.image } } });
  });
  if (offset[0] === 0 && offset[1] === 0 && scale[0] === 1 && scale[1] === 1) return { index, texCoord };
  scene.useExtension('KHR_texture_transform');
  const transform = { offset: [offset[0], 1 - scale[1] - offset[1]], scale: [scale[0], scale[1]] };
  return { index, texCoord, extensions: { KHR_texture_transform: transform } };
}

/** Where a file says that an image is. */
export interface ImageSource {
  /** Decodes the bytes that the file itself holds. */
  readonly embedded: (() => Uint8Array) | undefined;
  /** As the file states them, most promising first. */
  readonly paths: readonly string[];
}

/** Reads each image once, and adds it in a form that glTF and browsers take. */
export class ImageLoader {
  private readonly loaded = new Map<unknown, ImportedImage | undefined>();

  constructor(private readonly scene: ImportedScene) {}

  /** An image that cannot be loaded gives undefined and a notice. */
  async load(source: ImageSource): Promise<ImportedImage | undefined> {
    const paths = [...new Set(source.paths)].filter(Boolean);
    const key = source.embedded ?? paths[0];
    if (key === undefined || this.loaded.has(key)) return this.loaded.get(key);
    const name = paths[0]?.split(/[/\\]/).pop() ?? 'without a name';
    try {
      const { scene } = this;
      const stored = source.embedded?.() ?? (await readFirst(scene.file, paths, 'image'));
      const bytes = forGltf(stored);
      requireImageSize(bytes);
      scene.spend('decodedBytes', bytes.length);
      const image = scene.file.isOutside?.(stored)
        ? scene.addOutsideImage(bytes, name, paths[0])
        : scene.builder.addImage(bytes, name);
      this.loaded.set(key, { image, mimeType: imageTypeOf(bytes) ?? '' });
    } catch (error) {
      this.scene.notices.push(textureLeftOut(name, error));
      this.loaded.set(key, undefined);
    }
    return this.loaded.get(key);
  }
}

function forGltf(bytes: Uint8Array): Uint8Array {
  const type = imageTypeOf(bytes);
  if (type === 'image/png' || type === 'image/jpeg' || type === 'image/webp') return bytes;
  if (type === 'image/bmp') return encodePng(decodeBmp(bytes));
  if (isTga(bytes)) return encodePng(decodeTga(bytes));
  throw new InputError('It is not a PNG, JPEG, WebP, TGA or BMP image. Save it as PNG.');
}
