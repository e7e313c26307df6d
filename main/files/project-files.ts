// Reads the master skeleton and the clips that a config names, and adds them to a model.

import { resolve } from 'node:path';
import { masterOf } from '../../shared/analysis/master/master.js';
import { isCharacter } from '../../shared/analysis/required-names.js';
import type { BoneCorrections, ModelFile } from '../../shared/asset/asset.js';
import type { Config } from '../../shared/config/config.js';
import { appendClips } from '../../shared/edit/clip-list.js';
import { ReadError } from '../../shared/errors.js';
import { getOrInsert } from '../../shared/groups.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { openFile } from '../../shared/io/open.js';
import type { FileHash } from '../../shared/report/sections.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { Master, Requirements } from '../../shared/rig/requirements.js';
import type { OpenedFile, Rig } from '../../shared/rig/rig.js';
import { type Drop, type FileSource, openDroppedFile } from './dropped-file.js';
import { type FoundConfig, findConfig, findDroppedConfig } from './find-config.js';
import { afterReading, type Input, withInputs } from './inputs.js';
import { openModelFile, sha256Of } from './model-file.js';
import { pathIn, requireProjectFiles } from './project-paths.js';
import { SideFiles } from './side-files.js';
import { beforeReading, type FileRead, stampOf, stayUnchanged } from './watch.js';

export interface ProjectFile {
  readonly file: ModelFile;
  readonly opened: OpenedFile;
  readonly hashes: readonly FileHash[];
}

export interface ProjectFiles {
  readonly master?: Master;
  readonly clipFiles: readonly ProjectFile[];
  readonly hashes: readonly FileHash[];
}

/** By path: each thread reads a file once, and again only when it has changed. */
const kept = new Map<
  string,
  { key: string; reads: readonly FileRead[]; inputs: readonly Input[]; read: ProjectFile }
>();
const masters = new WeakMap<OpenedFile, Master>();

async function readFile(path: string, corrections: readonly BoneCorrections[], drop?: Drop): Promise<ProjectFile> {
  if (drop) return openHashed({ ...(await openDroppedFile(path, drop)), corrections });
  const key = JSON.stringify(corrections);
  let known = kept.get(path);
  if (known?.key === key && (await stayUnchanged(known.reads, 0))) {
    for (const read of known.reads) await beforeReading.getStore()?.(read);
  } else {
    const reads: FileRead[] = [];
    const sideFiles = new SideFiles(path);
    const note = async (side: FileRead['side']): Promise<void> => {
      reads.push({ model: path, side, stamp: await stampOf({ model: path, side }, sideFiles) });
    };
    await note(null);
    const { value, inputs } = await withInputs(async () =>
      openHashed({ ...(await openModelFile(path)), corrections }, note),
    );
    known = { key, reads, inputs, read: value };
    kept.set(path, known);
  }
  for (const input of known.inputs) afterReading.getStore()?.(input);
  return known.read;
}

async function openHashed(file: ModelFile, note?: (side: FileRead['side']) => Promise<void>): Promise<ProjectFile> {
  const hashes = [{ name: file.name, sha256: sha256Of(file.bytes) }];
  const opened = await openFile({
    ...file,
    async readSideFile(reference, kind) {
      await note?.({ reference, kind });
      const bytes = await file.readSideFile(reference, kind);
      hashes.push({ name: reference, sha256: sha256Of(bytes) });
      return bytes;
    },
  });
  return { file, opened, hashes };
}

/** `given` is the config that a command was told to use. */
interface ModelPlace extends FileSource {
  readonly given?: string;
}

/** Those that a model is checked with. */
export async function readProjectFiles(
  found: FoundConfig,
  { path, drop, given }: ModelPlace,
  rig: Rig,
): Promise<ProjectFiles> {
  await requireProjectFiles(found, drop);
  const read = async (each: string): Promise<ProjectFile> => {
    const { config } = await (drop ? findDroppedConfig(each, drop) : findConfig(each, given));
    return readFile(each, config.humanoid, drop).catch((error: unknown) => {
      if (!(error instanceof ReadError)) throw error;
      throw new ReadError(error.file, `The config names it, and it cannot be read. ${error.reason}`);
    });
  };
  const { skeleton, clips } = found.config;
  const skeletonFile = skeleton === null ? undefined : await read(pathIn(found, skeleton));
  const clipFiles: ProjectFile[] = [];
  for (const each of new Set(isCharacter(rig) ? clips.map((named) => pathIn(found, named)) : []))
    if (resolve(each) !== resolve(path)) clipFiles.push(await read(each));
  return {
    master: skeletonFile && getOrInsert(masters, skeletonFile.opened, () => masterOf(skeletonFile.opened)),
    clipFiles,
    hashes: [skeletonFile, ...clipFiles].flatMap((each) => each?.hashes ?? []),
  };
}

export interface WithProjectClips extends Pick<Requirements, 'unboundClips'> {
  readonly rig: Rig;
  /** By file. */
  readonly added: readonly (readonly Clip[])[];
}

/** A file that does not fit is a finding, so that the character's other faults still show. */
export async function attachProjectClips(own: Rig, clipFiles: readonly ProjectFile[]): Promise<WithProjectClips> {
  let rig = own;
  const added: (readonly Clip[])[] = [];
  const unboundClips: Requirements['unboundClips'][number][] = [];
  for (const { file, opened } of clipFiles) {
    const count = rig.clips.length;
    try {
      const { clips, notices } = await attachClips({ ...own, notices: [] }, file, async () => opened);
      rig = appendClips(rig, clips.slice(own.clips.length), notices);
    } catch (error) {
      if (!(error instanceof ReadError)) throw error;
      unboundClips.push({ name: file.name, reason: error.reason });
    }
    added.push(rig.clips.slice(count));
  }
  return { rig, added, unboundClips };
}

export const requirementsOf = (
  { budgets, requiredClips, requiredMorphs }: Config,
  { master, unboundClips }: Pick<Requirements, 'master' | 'unboundClips'>,
): Requirements => ({ master, unboundClips, budgets, requiredClips, requiredMorphs });

/** The model as the checks take it, and the hashes of the files that were read for that. */
export async function withRequirements(
  opened: OpenedFile,
  found: FoundConfig,
  place: ModelPlace,
): Promise<{ opened: OpenedFile; hashes: readonly FileHash[] }> {
  const { master, clipFiles, hashes } = await readProjectFiles(found, place, opened.rig);
  const { rig, unboundClips } = await attachProjectClips(opened.rig, clipFiles);
  return { opened: { ...opened, rig, requirements: requirementsOf(found.config, { master, unboundClips }) }, hashes };
}
