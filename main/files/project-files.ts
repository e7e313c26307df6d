// The files that a config names: the master skeleton, and the clips that every character is checked in.

import { stat } from 'node:fs/promises';
import { basename, dirname, posix, resolve } from 'node:path';
import { masterOf } from '../../shared/analysis/master/master.js';
import { isCharacter } from '../../shared/analysis/required-names.js';
import type { BoneCorrections, ModelFile } from '../../shared/asset/asset.js';
import type { Config } from '../../shared/config/config.js';
import { appendClips } from '../../shared/edit/clip-list.js';
import { ReadError } from '../../shared/errors.js';
import { getOrInsert } from '../../shared/groups.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { MODEL_EXTENSIONS } from '../../shared/io/formats.js';
import { openFile } from '../../shared/io/open.js';
import type { FileHash } from '../../shared/report/sections.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { Master, Requirements } from '../../shared/rig/requirements.js';
import type { OpenedFile, Rig } from '../../shared/rig/rig.js';
import { nearestTo } from '../../shared/suggest.js';
import { type Drop, type FileSource, openDroppedFile } from './dropped-file.js';
import { type FoundConfig, findConfig, findDroppedConfig, pathFrom } from './find-config.js';
import { openModelFile, sha256Of } from './model-file.js';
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

const namedIn = ({ skeleton, clips }: Config): string[] => [...(skeleton === null ? [] : [skeleton]), ...clips];

const pathIn = ({ path }: FoundConfig, named: string): string =>
  posix.join(dirname(path ?? '').replaceAll('\\', '/'), named.replaceAll('\\', '/'));

export const projectPathsOf = (found: FoundConfig): string[] =>
  namedIn(found.config).map((each) => pathIn(found, each));

/** Throws a ReadError for the first of those files that is not there. */
export async function requireProjectFiles(found: FoundConfig, drop?: Drop): Promise<void> {
  for (const named of namedIn(found.config)) {
    const path = pathIn(found, named);
    // Also where it is missing, since its arrival changes the verdict.
    await beforeReading.getStore()?.({ model: path, side: null });
    if (drop ? drop.has(path) : await stat(path).catch(() => null)) continue;
    const what = `${named === found.config.skeleton ? 'The master skeleton' : 'The clip file'} "${named}"`;
    const config = found.path as string;
    if (drop) throw new ReadError(config, `${what} was not dropped with the model. Drop the project's folder.`);
    const { glob } = await import('tinyglobby');
    const pattern = `**/*.{${[...MODEL_EXTENSIONS, 'anim']}}`;
    const models = await glob(pattern, { cwd: dirname(config), caseSensitiveMatch: false, ignore: '**/node_modules' });
    const name = nearestTo(
      basename(path),
      models.map((model) => basename(model)),
    );
    const namesakes = models.filter((model) => basename(model) === name).sort();
    const near = nearestTo(named, namesakes) ?? namesakes.at(0);
    const hint = near ? `Did you mean "${near}"?` : "Its path starts from the config's folder.";
    throw new ReadError(pathFrom('.', config), `${what} is not there. ${hint}`);
  }
}

/** By path: each thread reads a file once, and again only when it has changed. */
const kept = new Map<string, { key: string; reads: readonly FileRead[]; read: ProjectFile }>();
const masters = new WeakMap<OpenedFile, Master>();

async function readFile(path: string, corrections: readonly BoneCorrections[], drop?: Drop): Promise<ProjectFile> {
  const key = JSON.stringify(corrections);
  const known = drop ? undefined : kept.get(path);
  if (known?.key === key && (await stayUnchanged(known.reads, 0))) {
    for (const read of known.reads) await beforeReading.getStore()?.(read);
    return known.read;
  }
  const reads: FileRead[] = [];
  const sideFiles = new SideFiles(path);
  const note = async (side: FileRead['side']): Promise<void> => {
    if (!drop) reads.push({ model: path, side, stamp: await stampOf({ model: path, side }, sideFiles) });
  };
  await note(null);
  const file = { ...(await (drop ? openDroppedFile(path, drop) : openModelFile(path))), corrections };
  const hashes = [{ name: file.name, sha256: sha256Of(file.bytes) }];
  const opened = await openFile({
    ...file,
    async readSideFile(reference, kind) {
      await note({ reference, kind });
      const bytes = await file.readSideFile(reference, kind);
      hashes.push({ name: reference, sha256: sha256Of(bytes) });
      return bytes;
    },
  });
  const read = { file, opened, hashes };
  if (!drop) kept.set(path, { key, reads, read });
  return read;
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
