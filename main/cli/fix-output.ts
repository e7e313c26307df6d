// The repaired model as one file. One file can be replaced atomically, and no buffer that others share is touched.

import { dirname, resolve } from 'node:path';
import type { Asset, ModelFile } from '../../shared/asset/asset.js';
import { isGlb } from '../../shared/asset/glb.js';
import { outsideImageNotes, withoutOutsideImages } from '../../shared/asset/outside-images.js';
import { InputError } from '../../shared/errors.js';
import { WRITABLE_EXTENSIONS } from '../../shared/io/formats.js';
import { exportModel, isWrittenBack, writeAsset, writeBack } from '../../shared/io/save.js';
import { isImported } from '../../shared/rig/pieces.js';
import type { OpenedFile } from '../../shared/rig/rig.js';
import { extensionOf } from '../../shared/text.js';

/** This also keeps a typo from replacing a COLLADA file, a texture or a clip. */
export function guardOutput(out: string): void {
  if (WRITABLE_EXTENSIONS.includes(extensionOf(out))) return;
  throw new InputError(
    `--out must end in .glb, .vrm, .gltf or .fbx, which ${out} does not. COLLADA models are saved as GLB.`,
  );
}

/** `source` is `file` as it was read from `path`. */
export async function encodeOutput(
  path: string,
  file: ModelFile,
  source: OpenedFile,
  fixed: OpenedFile,
  out: string,
): Promise<{ bytes: Uint8Array; notes: readonly string[] }> {
  const { asset, rig } = fixed;
  if (isWrittenBack(rig, out)) return writeBack(file, rig, out);
  const asText = extensionOf(out) === 'gltf';
  if (asset.source.format !== 'gltf') {
    const { bytes, notes } = await exportModel(asset, rig, out);
    const format = asset.source.format.toUpperCase();
    const told = `The ${format} model is saved as ${asText ? 'glTF' : 'GLB'}, and ${file.name} is unchanged.`;
    return { bytes, notes: [told, ...notes, ...outsideImageNotes(asset)] };
  }
  if (isImported(asset.source)) {
    const { bytes, notes } = await exportModel(asset, rig, out);
    return { bytes, notes: [...notes, ...outsideImageNotes(asset)] };
  }
  // The model's relative URIs resolve only from its own folder.
  const isBeside = resolve(dirname(path)) === resolve(dirname(out));
  const isDressed = Boolean(asset.source.pieces?.length);
  const refersOut = [...(asset.json.buffers ?? []), ...(asset.json.images ?? [])].some(isExternal);
  if (fixed === source && !isDressed && asText !== isGlb(file.bytes) && (isBeside || !refersOut)) {
    return { bytes: file.bytes, notes: [] };
  }
  const keepsTextures = isBeside && !isDressed && asText !== isGlb(file.bytes);
  const written = keepsTextures ? keepingImageReferences(asset) : withoutOutsideImages(asset);
  const embedded = [
    ...(source.asset.json.buffers?.some(isExternal) ? ['buffers'] : []),
    ...(asset.json.images?.some((image, at) => isExternal(image) && written.images[at]) ? ['textures'] : []),
  ];
  return {
    bytes: await writeAsset(written, out),
    notes: [
      ...(embedded.length > 0
        ? [`Its ${embedded.join(' and ')} are now inside it. Their own files are unchanged.`]
        : []),
      ...(keepsTextures ? [] : outsideImageNotes(asset)),
    ],
  };
}

const isExternal = ({ uri }: { uri?: string }): boolean => uri !== undefined && !/^data:/i.test(uri);

/** A writer embeds only the images whose bytes it is given. */
const keepingImageReferences = (asset: Asset): Asset => ({ ...asset, images: asset.images.map(() => null) });
