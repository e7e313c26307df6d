// A model from a stranger can name any image on disk, and what Rigscope writes gets passed on. So an image from outside
// the model's folder and project goes into no file unless the user says so.

import { counted } from '../text.js';
import type { Asset } from './asset.js';
import { copyJson } from './json.js';
import { imageReferences, textureReferences, without } from './references.js';
import type { GltfJson } from './schema.js';
import { relinkTextures } from './texture-slots.js';
import { imageLabel } from './uri.js';
import { vrmTextureReferences } from './vrm.js';

const PATHS_IN_A_NOTE = 3;

/** The same Asset, whose images may all be written. */
export const allowingOutsideImages = (asset: Asset): Asset => ({ ...asset, outsideImages: [] });

/** A glTF keeps its references to them. An imported model, or a piece, loses those textures as it does missing ones. */
export function withoutOutsideImages(asset: Asset): Asset {
  const { source, outsideImages = [] } = asset;
  if (outsideImages.length === 0) return asset;
  const outside = new Set(outsideImages);
  const worn = new Set(source.pieces?.flatMap(({ images }) => images));
  const dropped = new Set(outsideImages.filter((image) => source.format !== 'gltf' || worn.has(image)));
  const images = asset.images.map((bytes, at) => (outside.has(at) ? null : bytes));
  const json = dropped.size > 0 ? withoutImages(asset.json, dropped) : asset.json;
  return { ...allowingOutsideImages(asset), json, images: without(images, dropped, []) };
}

/** For an importer's entries or a piece's, among which only textures use images, and only materials use textures. */
function withoutImages(source: GltfJson, images: ReadonlySet<number>): GltfJson {
  const json = copyJson(source);
  const textures = json.textures ?? [];
  const sources = textures.map(imageReferences);
  const kept = [...textures.keys()].filter((at) => !sources[at].some(({ holder }) => images.has(holder.source)));
  const numbers = new Map(kept.map((texture, at) => [texture, at]));
  json.images = without(json.images ?? [], images, sources.flat());
  json.textures = kept.map((at) => textures[at]);
  const relinked = relinkTextures(json.materials, (texture) => numbers.get(texture));
  json.materials = json.materials?.map((material, at) =>
    textureReferences(material).every(({ holder }) => numbers.get(holder.index) === holder.index)
      ? material
      : (relinked?.[at] ?? material),
  );
  for (const { holder, key } of vrmTextureReferences(json)) {
    const texture = numbers.get(holder[key]);
    if (texture === undefined) delete holder[key];
    else holder[key] = texture;
  }
  for (const list of ['images', 'textures', 'materials'] as const) if (!json[list]?.length) delete json[list];
  return json;
}

/** As the model states them. */
export const outsidePathsOf = ({ json, outsideImages = [] }: Asset): string[] => [
  ...new Set(outsideImages.map((image) => imageLabel(json, image))),
];

/** Names the images that a writer leaves out, in one note or none. */
export function outsideImageNotes(asset: Asset): string[] {
  const paths = outsidePathsOf(asset);
  if (paths.length === 0) return [];
  const listed = paths.slice(0, PATHS_IN_A_NOTE).join(', ') + (paths.length > PATHS_IN_A_NOTE ? ' and more' : '');
  const images = counted(paths.length, 'image');
  return [
    `Left out ${images} from outside the model's folder and project, which --outside-images includes: ${listed}.`,
  ];
}
