// Turns the PATH... of a command into model files, the same way on every system.
import { readdir, realpath, stat } from 'node:fs/promises';
import { posix, resolve, sep } from 'node:path';
import { InputError, messageOf } from '../../shared/errors.js';
import { MODEL_EXTENSIONS } from '../../shared/io/formats.js';
import { extensionOf } from '../../shared/text.js';
import { isHidden } from '../files/find-models.js';

const GLOB = /[*?[{]/;

const isFolder = async (path: string): Promise<boolean> => (await stat(path).catch(() => null))?.isDirectory() ?? false;
const isModel = (path: string): boolean => MODEL_EXTENSIONS.includes(extensionOf(path));

/** Not by `posix.join`: "link/.." is not the folder that holds the link, and "//server" is not "/server". */
export const inside = (folder: string, name: string): string =>
  folder === '.' ? name : `${folder.replace(/\/+$/, '')}/${name}`;

/**
 * Every model that the files, folders and globs name: once each, sorted, with forward slashes. A folder or glob with
 * no model is an InputError. A plain path is kept even if nothing is there, to be reported as unreadable.
 */
export async function expandPaths(given: readonly string[]): Promise<string[]> {
  const found: string[][] = [];
  for (const path of given) {
    const models = await expand(path);
    if (models.length === 0) {
      const types = MODEL_EXTENSIONS.map((type) => `.${type}`).join(', ');
      throw new InputError(`"${path}" matches no model. Rigscope looks for ${types}.`);
    }
    found.push(models);
  }
  const byRealPath = new Map<string, string>();
  for (const path of sortPaths(found.flat())) {
    const real = await realpath(path).catch(() => resolve(path));
    // Links can give one file many names, of which the most direct has the fewest folders.
    const known = byRealPath.get(real);
    if (known === undefined || depthOf(path) < depthOf(known)) byRealPath.set(real, path);
  }
  return sortPaths([...byRealPath.values()]);
}

const depthOf = (path: string): number => resolve(path).split(sep).length;

/** The same on every machine: without the working folder, by code unit and not locale, and composed for macOS. */
function sortPaths(paths: readonly string[]): string[] {
  const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return paths
    .map((path) => ({ path, key: posix.normalize(path).normalize() }))
    .sort((a, b) => order(a.key, b.key) || order(a.path, b.path))
    .map(({ path }) => path);
}

/** A folder, and a glob below it or null for all that it holds. */
export interface Search {
  readonly base: string;
  readonly pattern: string | null;
}

/** Null for a path that names one file, whether or not that is there. */
export async function searchOf(given: string): Promise<Search | null> {
  const path = given.replaceAll(sep, '/');
  const stats = await stat(path).catch(() => null);
  if (stats?.isDirectory()) return { base: path, pattern: null };
  if (stats || !GLOB.test(path)) return null;

  // Folders that exist are names, whatever characters they have, and the pattern starts below them.
  let base = posix.dirname(path);
  while (base !== posix.dirname(base) && !(await isFolder(base))) base = posix.dirname(base);
  const pattern = base === '.' ? path : path.slice(base.length).replace(/^\/+/, '');
  // Brackets as in "Hero (1).glb" are common in names, and mean nothing to a shell's globs either.
  return { base, pattern: pattern.replace(/[()|]|^!/g, '\\$&') };
}

async function expand(path: string): Promise<string[]> {
  const search = await searchOf(path);
  if (!search) return path === '' ? [] : [path.replaceAll(sep, '/')];
  const { base, pattern } = search;
  if (pattern === null) return walk(base, new Set());
  const { glob } = await import('tinyglobby');
  const matches = await glob(pattern, {
    cwd: base,
    onlyFiles: false,
    expandDirectories: false,
    caseSensitiveMatch: false,
    ignore: ['**/node_modules/**', '**/__MACOSX/**'],
  });
  const walked = new Set<string>();
  const models: string[][] = [];
  for (const match of matches.sort().map((name) => inside(base, name))) {
    if (await isFolder(match)) models.push(await walk(match, walked));
    else if (isModel(match)) models.push([match]);
  }
  return models.flat();
}

/** Follows links. `walked` holds real paths, so that a link to a parent ends the walk. */
async function walk(folder: string, walked: Set<string>): Promise<string[]> {
  const real = await realpath(folder);
  if (walked.has(real)) return [];
  walked.add(real);
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw new InputError(`The folder ${folder} could not be read (${messageOf(error)}).`);
  });
  const models: string[][] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (isHidden(entry.name)) continue;
    const path = inside(folder, entry.name);
    if (entry.isSymbolicLink() ? await isFolder(path) : entry.isDirectory()) models.push(await walk(path, walked));
    else if (isModel(path)) models.push([path]);
  }
  return models.flat();
}
