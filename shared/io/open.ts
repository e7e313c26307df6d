import { type Asset, GLTF_SOURCE, type ModelFile } from '../asset/asset.js';
import { enforceCounts } from '../asset/measure.js';
import { InputError, reading } from '../errors.js';
import { resolveCorrections, withCorrectedBones } from '../humanoid/map/corrections.js';
import { enforceLimit } from '../limits.js';
import { compileRig } from '../rig/compile.js';
import type { OpenedFile } from '../rig/rig.js';
import { FORMATS, formatOf } from './formats.js';
import { isLfsPointer, lfsRefusal } from './lfs.js';
import { canHaveMeta } from './unity/importer.js';

/**
 * Reads and compiles any file that Rigscope opens. Throws a ReadError only when it is unreadable. A .anim or .curves
 * file gives a Rig with no nodes and one clip, which has named curves and no tracks.
 */
export async function openFile(file: ModelFile): Promise<OpenedFile> {
  const curves = await formatOf(file.name)?.readCurves?.(file);
  if (!curves) {
    const asset = await readAsset(file);
    const rig = await compileRig(asset);
    const seconds = rig.clips.reduce((total, { start, end }) => total + end - start, 0);
    await reading(file.name, () => enforceLimit('allSeconds', seconds));
    return withCorrectedBones(
      { asset, rig },
      await reading(file.name, () => resolveCorrections(rig, file.corrections ?? [])),
    );
  }
  const { clip, whyNothingMoves, notices } = curves;
  const asset: Asset = {
    name: file.name,
    json: { asset: { version: '2.0' } },
    buffers: [],
    images: [],
    source: { ...GLTF_SOURCE, format: 'unity' },
    notices: [whyNothingMoves, ...notices],
  };
  return { asset, rig: { ...(await compileRig(asset)), clips: [clip] } };
}

/** Enough to get past the comments that a text format may start with. */
const HEAD_BYTES = 1 << 14;

/**
 * Reads a character file of any supported format, told apart by content. Throws a ReadError only when it is
 * unreadable. */
export function readAsset(file: ModelFile): Promise<Asset> {
  return reading(file.name, async () => {
    const asset = await readByContent({
      ...file,
      async readSideFile(reference, kind) {
        const bytes = await file.readSideFile(reference, kind);
        if (isLfsPointer(bytes)) throw lfsRefusal(reference);
        return bytes;
      },
    });
    enforceCounts(asset.json);
    return withSettingsBeside(asset, file);
  });
}

/** Most models have no .meta. */
async function withSettingsBeside(asset: Asset, file: ModelFile): Promise<Asset> {
  if (!canHaveMeta(asset.source)) return asset;
  const name = `${file.name}.meta`;
  // The model does not name this file, so a program that supplies side files may refuse it in any way.
  const bytes = await (async () => file.readSideFile(name, 'buffer'))().catch(() => null);
  return bytes ? (await import('./unity/meta.js')).withUnityMeta(asset, name, bytes) : asset;
}

async function readByContent(file: ModelFile): Promise<Asset> {
  const { bytes } = file;
  enforceLimit('fileBytes', bytes.length);
  if (bytes.length === 0) throw new InputError('The file is empty. Copy or export it again.');
  if (isLfsPointer(bytes)) throw lfsRefusal('This');
  const head = new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES)).trimStart();
  for (const { assetReader } of FORMATS) if (assetReader?.matches(head, bytes)) return assetReader.read(file);
  throw new InputError(whyUnreadable(head));
}

function whyUnreadable(head: string): string {
  if (head.startsWith('PK\x03\x04')) return 'It is a zip archive. Unpack it, and open the model inside.';
  if (/^\ufffd{0,2}\0?[<{;H]\0/.test(head)) return 'It is UTF-16 text. Save it as UTF-8.';
  return 'It is not a model that Rigscope can read. Export it as glTF 2, FBX 7, COLLADA or BVH, in UTF-8 if it is text.';
}
