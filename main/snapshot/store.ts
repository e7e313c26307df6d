// One model's approval on disk, and the pictures that a failed comparison leaves for review.

import { lstat, readFile, rm, rmdir } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { PNG } from 'pngjs';
import { InputError, messageOf, ReadError, reading } from '../../shared/errors.js';
import { isLfsPointer, lfsRefusal } from '../../shared/io/lfs.js';
import type { Picture } from '../../shared/picture.js';
import { type ApprovedPicture, type Manifest, parseManifest } from '../../shared/snapshot/manifest.js';
import { POSE_DATA_VERSION, type PoseData, parsePoseData } from '../../shared/snapshot/pose-data.js';
import { sha256Of } from '../files/model-file.js';
import { requireWritable, writeAtomically } from '../files/write-file.js';

export const MANIFEST = 'manifest.json';
const POSES = 'poses.json';
const REVIEW_FOLDER = '_changes';
export const REVIEW_KINDS = ['expected', 'actual', 'difference'] as const;
export type ReviewPictures = Partial<Record<(typeof REVIEW_KINDS)[number], Buffer>>;

/** A part of an approval is missing or damaged, which approving again repairs. */
export class BrokenApproval extends ReadError {}

/**
 * The model's path from the folder that holds `dir`, so that it is the same from any working folder and checkout.
 * ".." is written "_up", and a real folder named like one of ours gets one more underscore.
 */
export function approvalPath(dir: string, file: string, targetId: string): string {
  const names = relative(dirname(resolve(dir)), resolve(file))
    .normalize()
    .split(sep);
  // A path to another Windows drive stays absolute.
  if (sep === '\\') names[0] = names[0].replace(':', '');
  const escaped = names.map((name) => (name === '..' ? '_up' : name.replace(/^_+(up|changes)$/i, '_$&')));
  return `${escaped.join('/')}@${encodeURIComponent(targetId)}`;
}

/** The model that an `approvalPath` stands for, as an absolute path. */
export function modelPathOf(dir: string, approval: string): string {
  const escaped = approval.slice(0, approval.lastIndexOf('@')).split('/');
  const names = escaped.map((name) => (name === '_up' ? '..' : name.replace(/^_(?=_+(up|changes)$)/i, '')));
  return resolve(dirname(resolve(dir)), ...names);
}

export class SnapshotStore {
  readonly folder: string;
  readonly reviewFolder: string;

  constructor(
    private readonly dir: string,
    file: string,
    targetId: string,
  ) {
    const path = approvalPath(dir, file, targetId);
    this.folder = join(dir, path).replaceAll(sep, '/');
    this.reviewFolder = join(dir, REVIEW_FOLDER, path).replaceAll(sep, '/');
  }

  /** Null when the model has no approval. */
  async readManifest(): Promise<Manifest | null> {
    const bytes = await this.#read(MANIFEST);
    return bytes && reading(`${this.folder}/${MANIFEST}`, () => parseManifest(parseJson(bytes)));
  }

  async readPoses(): Promise<PoseData> {
    const bytes = await this.#read(POSES);
    const json = bytes && parseJson(bytes);
    try {
      return parsePoseData(json);
    } catch (error) {
      const newer = Number((json as { version?: unknown } | null)?.version) > POSE_DATA_VERSION;
      throw newer ? new ReadError(`${this.folder}/${POSES}`, messageOf(error)) : this.#broken(POSES, bytes);
    }
  }

  /** `intact` is whether it is, to the byte, what was written. */
  async readPicture(approved: ApprovedPicture): Promise<{ png: Buffer; picture: Picture; intact: boolean }> {
    const name = `${approved.name}.png`;
    const png = await this.#read(name);
    const picture = png && orNull(() => PNG.sync.read(png));
    if (!png || picture?.width !== approved.width || picture.height !== approved.height) throw this.#broken(name, png);
    return { png, picture, intact: sha256Of(png) === approved.sha256 };
  }

  /** Replaces only what the earlier manifest lists, and deletes only what is still as it was written. */
  async approve(earlier: Manifest | null, manifest: Manifest, poses: PoseData, pngs: readonly Buffer[]): Promise<void> {
    const files = new Map<string, string | Buffer>([
      // First, so that after an interruption whatever was written is known to be ours.
      [MANIFEST, toJson(manifest)],
      [POSES, toJson(poses)],
      ...manifest.pictures.map(({ name }, at) => [`${name}.png`, pngs[at]] as const),
    ]);
    const ours = new Set(earlier ? [MANIFEST, POSES, ...earlier.pictures.map(({ name }) => `${name}.png`)] : []);
    for (const name of files.keys()) {
      if (ours.has(name) || !(await lstat(join(this.folder, name)).catch(() => null))) continue;
      throw new ReadError(`${this.folder}/${name}`, 'It is in the way, and no manifest lists it. Move or remove it.');
    }
    for (const name of ours) await requireWritable(join(this.folder, name));
    for (const [name, data] of files) await writeAtomically(join(this.folder, name), data);
    for (const { name, sha256 } of earlier?.pictures ?? []) {
      const bytes = files.has(`${name}.png`) ? null : await this.#read(`${name}.png`);
      if (bytes && sha256Of(bytes) === sha256) await rm(join(this.folder, `${name}.png`));
    }
  }

  async writeReview(name: string, pictures: ReviewPictures): Promise<void> {
    const ignore = join(this.dir, REVIEW_FOLDER, '.gitignore');
    if (!(await lstat(ignore).catch(() => null))) await writeAtomically(ignore, '*\n');
    for (const [kind, png] of Object.entries(pictures))
      await writeAtomically(join(this.reviewFolder, `${name}.${kind}.png`), png);
  }

  /** So that an earlier run's pictures are not taken for this one's. */
  async clearReview(names: readonly string[]): Promise<void> {
    const files = names.flatMap((name) => REVIEW_KINDS.map((kind) => join(this.reviewFolder, `${name}.${kind}.png`)));
    // A checkout that cannot be written to can still pass, and a folder that holds anything else stays.
    await Promise.allSettled(files.map((file) => rm(file)));
    await rmdir(this.reviewFolder).catch(() => {});
  }

  /** Null when there is no such file. */
  #read(name: string): Promise<Buffer | null> {
    return readFile(join(this.folder, name)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return null;
      throw new InputError(`${this.folder}/${name} could not be read (${messageOf(error)}).`);
    });
  }

  #broken(name: string, bytes: Buffer | null): BrokenApproval {
    const cause =
      bytes && isLfsPointer(bytes)
        ? lfsRefusal('It').message
        : `It is ${bytes ? 'damaged' : 'missing'}. Restore it from version control, or approve the model again with --update.`;
    return new BrokenApproval(`${this.folder}/${name}`, cause);
  }
}

const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Null when it is not JSON, as after a merge conflict. */
const parseJson = (bytes: Buffer): unknown => orNull(() => JSON.parse(new TextDecoder().decode(bytes)));

function orNull<T>(parse: () => T): T | null {
  try {
    return parse();
  } catch {
    return null;
  }
}
