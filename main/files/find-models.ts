// Picks the files to open from what the user gave: files, folders or a drop.
import { readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { CLIP_EXTENSIONS, MODEL_EXTENSIONS } from '../../shared/io/formats.js';
import { counted, extensionOf } from '../../shared/text.js';

/** Each document keeps a thread and its whole model in memory. */
export const MAX_MODELS = 12;
/** A home folder dropped by mistake must not be walked to its end. */
export const MAX_FOLDER_ENTRIES = 100_000;

export interface FoundModels {
  readonly paths: readonly string[];
  readonly errors: readonly string[];
  /** Set for a folder of several models, and for more than can open at once: the paths that make up their project. */
  readonly project?: readonly string[];
}

const OPENS = `Rigscope opens ${[...MODEL_EXTENSIONS, ...CLIP_EXTENSIONS].map((type) => `.${type}`).join(', ')}.`;
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Hidden files include the AppleDouble files, such as "._knight.glb", that macOS leaves in archives and on shared drives. */
export const isHidden = (name: string): boolean =>
  name.startsWith('.') || name === '__MACOSX' || name === 'node_modules';
const ofType = (paths: readonly string[], types: readonly string[]): string[] =>
  paths.filter((path) => types.includes(extensionOf(path)));

/** `named` were picked one by one, and `inside` were found in folders, which are `folders` where they are on disk. */
function choose(
  named: readonly string[],
  inside: readonly string[],
  label: string,
  folders?: readonly string[],
): FoundModels {
  // A game's folder holds hundreds of clips beside its characters, so they count only when there is nothing else.
  const models = ofType(inside, MODEL_EXTENSIONS);
  const found = (models.length > 0 ? models : ofType(inside, CLIP_EXTENSIONS)).sort(byName);
  const paths = [...new Set([...ofType(named, [...MODEL_EXTENSIONS, ...CLIP_EXTENSIONS]), ...found])];
  const namedModels = ofType(named, MODEL_EXTENSIONS);
  const isProject = namedModels.length + models.length > (models.length > 0 ? 1 : MAX_MODELS);
  const project = isProject ? [...namedModels, ...(folders ?? models)] : undefined;
  if (paths.length > MAX_MODELS) {
    const error = `Only the first ${MAX_MODELS} of ${paths.length} files were opened. Open the others by themselves.`;
    return { paths: paths.slice(0, MAX_MODELS), errors: [error], project };
  }
  if (paths.length > 0) return { paths, errors: [], project };
  // Formats are told apart by content, so a lone file is tried whatever its name.
  if (named.length === 1 && inside.length === 0) return { paths: named, errors: [] };
  return { paths, errors: [`${label}: There is no model here. ${OPENS}`] };
}

function tooMany(label: string): FoundModels {
  const error = `${label}: The folder holds more than ${counted(MAX_FOLDER_ENTRIES, 'file')}. Open a smaller one.`;
  return { paths: [], errors: [error] };
}

export function findDroppedModels(entries: readonly string[]): FoundModels {
  const label = entries[0]?.split('/')[0] ?? 'The drop';
  if (entries.length > MAX_FOLDER_ENTRIES) return tooMany(label);
  const inside = entries.filter((entry) => entry.includes('/') && !entry.split('/').slice(1).some(isHidden));
  const named = entries.filter((entry) => !entry.includes('/') && !entry.startsWith('._'));
  return choose(named, inside, label);
}

export async function findModelsOnDisk(given: readonly string[]): Promise<FoundModels> {
  const named: string[] = [];
  const folders: string[] = [];
  for (const path of given.map((path) => resolve(path))) {
    ((await stat(path).catch(() => null))?.isDirectory() ? folders : named).push(path);
  }
  const label = basename(folders[0] ?? named[0] ?? '');
  const tops = [...folders];
  const inside: string[] = [];
  let seen = 0;
  // Breadth first, as the list grows. Links to folders are not followed, so there are no cycles.
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    seen += entries.length;
    if (seen > MAX_FOLDER_ENTRIES) return tooMany(label);
    for (const entry of entries) {
      if (!isHidden(entry.name)) (entry.isDirectory() ? folders : inside).push(join(folder, entry.name));
    }
  }
  return choose(named, inside, label, tops);
}
