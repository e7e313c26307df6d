// Finds the file on disk that a model's reference means, and says whether the model may read it.

import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, parse, posix, relative, resolve, sep } from 'node:path';
import { InputError } from '../../shared/errors.js';
import { groupBy } from '../../shared/groups.js';
import { nearestConfigPath } from './nearest-config.js';

export type SideFileKind = 'buffer' | 'image';

export interface SideFile {
  /** With every link followed. */
  readonly path: string;
  /** Outside the model's folder, so that it may be read only if its content is an image. */
  readonly outside: boolean;
}

/** No system has longer paths. */
const MAX_REFERENCE_LENGTH = 4096;

const DOWNLOAD_TEXTURES = '../textures';

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Remembers folder listings, so make a new one to see changes. */
export class SideFiles {
  /** Every path whose change could alter an answer given so far. */
  readonly consulted = new Set<string>();
  readonly #listings = new Map<string, Promise<Map<string, string[]>>>();
  readonly #folder: string;

  constructor(private readonly modelPath: string) {
    this.#folder = dirname(resolve(modelPath));
  }

  /** Rejects with an InputError that names the reference. */
  async find(reference: string, kind: SideFileKind): Promise<SideFile> {
    if (reference.length > MAX_REFERENCE_LENGTH)
      throw new InputError(`${reference.slice(0, 40)}… is too long for a path.`);
    const local = localPathOf(reference);
    const root = await realpath(this.#folder);
    const refusal = (): InputError =>
      new InputError(
        `${reference} is outside the model's folder, where only images are read. Move it beside the model.`,
      );

    // A drive letter means nothing on other systems.
    const stated = isRooted(local) && !isAbsolute(local) ? null : resolve(this.#folder, local);
    const allowed = kind === 'image' || (stated !== null && (isWithin(this.#folder, stated) || isWithin(root, stated)));
    if (!allowed && !isRooted(local)) throw refusal();
    const found = (allowed && stated && (await this.#matchCase(stated))) || (await this.#findByName(local, kind));
    if (!found) throw allowed ? new InputError(`${reference} is not beside the model.`) : refusal();

    const path = await realpath(found);
    const outside = !isWithin(root, path);
    if (outside && kind !== 'image') throw refusal();
    return { path, outside };
  }

  /** Whether a `SideFile`'s path is in the folder of the model's nearest config, or among a download's own textures. */
  async isInProject(path: string): Promise<boolean> {
    const textures = this.#isDownload() ? await this.#matchCase(join(this.#folder, DOWNLOAD_TEXTURES)) : null;
    // The folder itself may be a link, which would lead out of the download.
    if (textures && isWithin(join(await realpath(dirname(textures)), basename(textures)), path)) return true;
    const config = await nearestConfigPath(this.#folder);
    return config !== null && isWithin(await realpath(dirname(config)), path);
  }

  /** Downloads often keep source/ and textures/ side by side. */
  #isDownload(): boolean {
    return foldName(basename(this.#folder)) === 'source';
  }

  /** For a path from the artist's own disk: tries the places where exporters and artists put side files. */
  async #findByName(local: string, kind: SideFileKind): Promise<string | null> {
    const listing = await this.#list(this.#folder);
    const named = (key: string): string[] => listing.get(key) ?? [];
    const isMedia = (key: string): boolean => key === 'textures' || key.endsWith('.fbm');
    const statedFolder = foldName(posix.basename(posix.dirname(local)));
    const places = new Set([
      ...(isMedia(statedFolder) ? named(statedFolder) : []),
      '.',
      ...named(foldName(`${parse(this.modelPath).name}.fbm`)),
      ...named('textures'),
      ...[...listing.keys()].filter(isMedia).flatMap(named),
      ...(kind === 'image' && this.#isDownload() ? [DOWNLOAD_TEXTURES] : []),
    ]);
    for (const place of places) {
      const found = await this.#matchCase(join(this.#folder, place, posix.basename(local)));
      if (found) return found;
    }
    return null;
  }

  /** The path as it is on disk, whatever the letter case and Unicode form of its parts. Null if it is absent. */
  async #matchCase(path: string): Promise<string | null> {
    if (await this.#stat(path)) return path;
    const folder = dirname(path) === path ? null : await this.#matchCase(dirname(path));
    if (!folder) return null;
    const names = (await this.#list(folder)).get(foldName(basename(path))) ?? [];
    const sameCase = names.filter((name) => name.normalize() === basename(path).normalize());
    const [name, ...others] = sameCase.length > 0 ? sameCase : names;
    if (others.length > 0) throw new InputError(`${basename(path)} could be any of ${names.join(', ')}.`);
    return name && (await this.#stat(join(folder, name))) ? join(folder, name) : null;
  }

  #stat(path: string): Promise<Stats | null> {
    if (path.includes('\0')) return Promise.resolve(null);
    this.consulted.add(path);
    return stat(path).catch(() => null);
  }

  /** A folder's names, grouped by their case-folded form. */
  #list(folder: string): Promise<Map<string, string[]>> {
    const listing =
      this.#listings.get(folder) ??
      readdir(folder).then(
        (names) => groupBy(names, foldName),
        () => new Map(),
      );
    this.#listings.set(folder, listing);
    this.consulted.add(folder);
    return listing;
  }
}

// Normalises the path by which a model refers to a side file.

/** A reference as a local path with forward slashes. Refuses whatever would reach another machine. */
export function localPathOf(reference: string): string {
  const slashed = reference.replaceAll('\\', '/');
  const path = slashed.replace(/^file:(\/\/(localhost)?(?=\/|[a-z]:))?/i, '').replace(/^\/(?=[a-z]:)/i, '');
  // A scheme has two letters or more, unlike a drive. "/??/" is Windows' other way to write a UNC path.
  if (/^(\/\/|\/\?\?\/|[a-z][a-z\d+.-]+:\/)/i.test(path)) {
    throw new InputError(`${reference} is a network address, and Rigscope never uses the network.`);
  }
  return path;
}

/** Whether a path from `localPathOf` is absolute on any system. */
const isRooted = (path: string): boolean => /^(\/|[a-z]:)/i.test(path);

/** Equal for names that Windows or macOS would take for the same file. */
export const foldName = (name: string): string => name.normalize().toLowerCase();
