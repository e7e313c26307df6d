// Saves models and clips through the writers of formats.ts. The name of the file to write chooses the format.

import type { Asset, ModelFile } from '../asset/asset.js';
import { InputError } from '../errors.js';
import type { Clip, Track } from '../rig/clip.js';
import { isImported } from '../rig/pieces.js';
import type { Rig } from '../rig/rig.js';
import { counted, extensionOf } from '../text.js';
import { conformSkins } from './export-skins.js';
import type { WrittenFile } from './files.js';
import { formatOf } from './formats.js';
import { unityNotesOn } from './unsaved-detail.js';
import { writeClips } from './write-clips.js';

export async function writeAsset(asset: Asset, name: string): Promise<Uint8Array<ArrayBuffer>> {
  const write = formatOf(name)?.writeAsset;
  if (!write) throw new InputError(`A model cannot be saved as ${name}.`);
  return write(asset);
}

/** A clip that goes back to the format of its `source` file keeps all of that file which was not edited. */
export async function saveClip(rig: Rig, clip: Clip, source: ModelFile, name: string): Promise<WrittenFile> {
  const format = formatOf(name);
  if (!format?.writeClip) throw new InputError(`A clip cannot be saved as ${name}.`);
  const { bytes, notes } = await format.writeClip(rig, clip, formatOf(source.name) === format ? source.bytes : null);
  return { bytes, notes: [...notes, ...unityNotesOn(clip)] };
}

/** A clip that starts later than this, in seconds, gets a note. */
const NOTICEABLE_DELAY = 1e-3;

/**
 * The character as one file that moves as Rigscope shows it. `rig` is the Asset's own, and may have gained attached
 * clips and edited tracks. What glTF already allows is kept as stored. Neither argument is changed.
 */
export async function exportModel(asset: Asset, rig: Rig, name: string): Promise<WrittenFile> {
  const clips = writeClips(asset, { ...rig, clips: rig.clips.map(markIllegalTracks) });
  const skins = conformSkins(clips.asset, rig);
  const corrected = rig.clips.filter(({ tracks }) => tracks.some(isCorrected));
  const notes = [
    ...asset.source.notes,
    ...skins.notes,
    ...corrected.map(({ name }) => `The keys of ${name} are sorted, without those that are not numbers.`),
    ...clips.notes,
    ...caveats(rig),
  ];
  return { bytes: await writeAsset(skins.asset, name), notes };
}

/** The character with its edits. A glTF keeps everything else as stored, flaws too; other formats, worn ones too, are exported. */
export async function saveModel(asset: Asset, rig: Rig, name: string): Promise<WrittenFile> {
  if (asset.source.format !== 'gltf') {
    const { bytes, notes } = await exportModel(asset, rig, name);
    return { bytes, notes: [`${asset.name} is converted to GLB.`, ...notes] };
  }
  if (isImported(asset.source)) return exportModel(asset, rig, name);
  const written = writeClips(asset, rig);
  return { bytes: await writeAsset(written.asset, name), notes: written.notes };
}

/** Whether a model saved under this name is a patched copy of its source. Refuses a source of another format. */
export function isWrittenBack({ name: model, source }: Rig, name: string): boolean {
  const format = formatOf(name);
  if (!format?.writeBack) return false;
  if (format.extensions.includes(source.format)) return true;
  const kind = extensionOf(name).toUpperCase();
  throw new InputError(
    `${model} cannot be saved as ${kind}, because it was not read from ${kind}. Save as GLB instead.`,
  );
}

/** The `source` file with the Rig's edits, and all else as stored. Refuses edits that it cannot hold. */
export async function writeBack(source: ModelFile, rig: Rig, name: string): Promise<WrittenFile> {
  const write = isWrittenBack(rig, name) && formatOf(name)?.writeBack;
  if (!write) throw new InputError(`A model cannot be saved as ${name}.`);
  return write(source, rig);
}

const isCorrected = ({ curves, stored }: Track): boolean => curves.some((curve, at) => curve !== stored[at]);

/** Has tracks written as they play where glTF forbids how they are stored: before time 0, unsorted or not finite. */
function markIllegalTracks(clip: Clip): Clip {
  const tracks = clip.tracks.map((track) =>
    clip.start < 0 || isCorrected(track) ? { ...track, edited: true } : track,
  );
  return { ...clip, tracks };
}

function caveats({ source, clips }: Rig): string[] {
  const notes: string[] = [];
  if (source.dualShares.length > 0) {
    notes.push('glTF has no dual quaternion skinning, so the skin is linear and will pinch more where it twists.');
  }
  if (source.insertedNodes.length > 0) {
    const nodes = counted(source.insertedNodes.length, 'helper node');
    notes.push(`Other programs will show ${nodes} for the axes and transforms that glTF cannot express.`);
  }
  const late = source.format === 'gltf' ? [] : clips.filter(({ start }) => start > NOTICEABLE_DELAY);
  if (late.length > 0) {
    const starts = late.map(({ name, start }) => `${name} at ${Number(start.toPrecision(3))} s`).join(', ');
    notes.push(`glTF clips play from time 0, so these hold their first pose until they start: ${starts}.`);
  }
  return notes;
}
