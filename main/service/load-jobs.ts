// The jobs that read files.

import { posix } from 'node:path';
import type { Asset, BoneCorrections, ModelFile } from '../../shared/asset/asset.js';
import { InputError } from '../../shared/errors.js';
import { resolveCorrections, withCorrectedBones } from '../../shared/humanoid/map/corrections.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { openFile } from '../../shared/io/open.js';
import type { FileHash } from '../../shared/report/sections.js';
import type { OpenedFile } from '../../shared/rig/rig.js';
import { type Drop, type FileSource, openDroppedFile } from '../files/dropped-file.js';
import { findCorrections, findDroppedConfig } from '../files/find-config.js';
import { isTruncated } from '../files/image-content.js';
import { openModelFile, sha256Of } from '../files/model-file.js';
import { SideFiles } from '../files/side-files.js';
import { type FileRead, stampOf } from '../files/watch.js';
import { projectConfigOf, projectReadsOf, readProject, withProjectClips } from './config-files.js';
import type { FileEdit } from './edit-log.js';
import { type ClipFile, clipSourcesOf, type JobContext } from './job-context.js';

/** A failure is a result too, because the files that it asked for must be watched. */
export interface ReadResult {
  /** The files that were looked for on disk, the file itself first. Empty for a drop. */
  readonly reads: FileRead[];
  /** The same for the files that its config names. */
  readonly projectReads?: readonly FileRead[];
  /** Signs that an export is still under way, though the file opened. A sentence each. */
  readonly unfinished: string[];
  /** Of the file itself, then of its side files. */
  readonly hashes: FileHash[];
  error: string | null;
}

export async function load(
  context: JobContext,
  { source, revision }: { source: FileSource; revision: number },
): Promise<ReadResult & { clipsOnly: boolean }> {
  let clipsOnly = false;
  const found = await projectConfigOf(source);
  const projectReads = source.drop ? [] : await projectReadsOf(found);
  const result = await readSource(context, source, async (file, { unfinished, hashes }) => {
    const opened = await withConfig(await openFile(file), source);
    const { parts, clips } = opened.rig;
    const project = await readProject(found, source, { opened, clipSources: clipSourcesOf(0, file, clips) });
    hashes.push(...project.hashes);
    Object.assign(context, await withProjectClips(project, context.clipFiles), { file, hashes, revision });
    unfinished.push(...bufferSizeMismatches(opened.asset));
    clipsOnly = parts.length === 0 && clips.length > 0;
  });
  return { ...result, projectReads, clipsOnly };
}

/** Reads the file of the edit of that number, and tries it on the model. It shows once that edit is applied. */
export function readAdded(
  context: JobContext,
  { type, source, number }: FileEdit & { number: number },
): Promise<ReadResult> {
  return readSource(context, source, async (file, { hashes }) => {
    const model = context.loaded.opened;
    if (type === 'dress') {
      const { dress } = await import('../../shared/io/dress/dress.js');
      const opened = await openFile(file);
      await dress(model, opened);
      context.pieceFiles.set(number, { opened, notices: [], hashes });
      return;
    }
    const corrected = { ...file, corrections: await correctionsOf(source) };
    context.clipFiles.set(number, { ...(await fitClipFile(corrected, model)), hashes });
  });
}

export async function fitClipFile(file: ModelFile, { rig }: OpenedFile): Promise<Omit<ClipFile, 'hashes'>> {
  let opened: OpenedFile | undefined;
  const attached = await attachClips({ ...rig, notices: [] }, file, async () => {
    opened = await openFile(file);
    return opened;
  });
  const clips = attached.clips.slice(rig.clips.length);
  const source = clips.some(({ retargeted }) => retargeted) ? opened : undefined;
  return { file, clips, source, notices: attached.notices };
}

/** A faulty config keeps no file from opening. The checks say what is wrong with it. */
const correctionsOf = ({ path, drop, choice = {} }: FileSource): Promise<readonly BoneCorrections[]> =>
  (drop ? findDroppedConfig(path, drop).then(({ config }) => config.humanoid) : findCorrections(path, choice)).catch(
    () => [],
  );

/** Corrections that no longer fit become a notice, since the window is where they are put right. */
async function withConfig(opened: OpenedFile, source: FileSource): Promise<OpenedFile> {
  const { rig } = opened;
  if (rig.nodes.count === 0) return opened;
  try {
    return withCorrectedBones(opened, resolveCorrections(rig, await correctionsOf(source)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return {
      ...opened,
      rig: { ...rig, notices: [...rig.notices, `The humanoid map is not corrected. ${error.message}`] },
    };
  }
}

/** The edit of that number then adds a notice instead of clips or meshes. */
export function leaveOut(
  context: JobContext,
  { type, number, fault }: { type: FileEdit['type']; number: number; fault: string },
): void {
  if (type === 'dress')
    context.pieceFiles.set(number, { opened: null, notices: [`A piece is left out. ${fault}`], hashes: [] });
  else context.clipFiles.set(number, { file: null, clips: [], notices: [`Clips are left out. ${fault}`], hashes: [] });
}

async function readSource(
  context: JobContext,
  { path, drop }: FileSource,
  use: (file: ModelFile, result: ReadResult) => Promise<void>,
): Promise<ReadResult> {
  const result: ReadResult = { reads: [], unfinished: [], hashes: [], error: null };
  const sideFiles = new SideFiles(path);
  // Its stamp is taken first, so that a write during the read shows as a change.
  const note = async (side: FileRead['side']): Promise<void> => {
    if (!drop) result.reads.push({ model: path, side, stamp: await stampOf({ model: path, side }, sideFiles) });
  };
  try {
    context.progress('Reading', 0.1);
    await note(null);
    const file = await (drop ? openDroppedFile(path, drop) : openModelFile(path));
    result.hashes.push({ name: file.name, sha256: sha256Of(file.bytes) });
    context.progress('Decoding', 0.3);
    let sideFileCount = 0;
    const readSideFile: ModelFile['readSideFile'] = async (reference, kind) => {
      context.progress(kind === 'image' ? 'Reading textures' : 'Reading buffers', 0.8 - 2 / (++sideFileCount + 4));
      await note({ reference, kind });
      const bytes = await file.readSideFile(reference, kind);
      result.hashes.push({ name: reference, sha256: sha256Of(bytes) });
      if (kind === 'image' && isTruncated(bytes)) result.unfinished.push(`${file.name}: ${reference} is cut short.`);
      return bytes;
    };
    await use({ ...file, readSideFile }, result);
    context.progress('Preparing', 0.9);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    result.error = error.message;
  }
  return result;
}

/** A .gltf beside the .bin of another export can read without error, as nonsense. Up to 3 bytes are padding. */
function bufferSizeMismatches({ name, json, buffers }: Asset): string[] {
  return (json.buffers ?? []).flatMap(({ uri, byteLength }, at) =>
    uri && !/^data:/i.test(uri) && buffers[at] && Math.abs(buffers[at].length - Number(byteLength)) > 3
      ? [`${name}: ${uri} is not the size that the model states.`]
      : [],
  );
}

/** Parses a multipart request body. */
export async function splitUpload(_context: JobContext, { body, type }: { body: Blob; type: string }): Promise<Drop> {
  const form = await new Response(await body.arrayBuffer(), { headers: { 'Content-Type': type } }).formData();
  const drop = new Map<string, Blob>();
  for (const [path, file] of form) {
    // A slice is a plain Blob, which can leave a worker as a File cannot.
    if (typeof file !== 'string') drop.set(posix.join('/', path).slice(1), file.slice());
  }
  return drop;
}
