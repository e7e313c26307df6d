import { posix } from 'node:path';
import type { ModelFile } from '../../shared/asset/asset.js';
import { InputError, reading } from '../../shared/errors.js';
import { groupBy } from '../../shared/groups.js';
import { enforceLimit } from '../../shared/limits.js';
import type { ConfigChoice } from './nearest-config.js';
import { foldName, localPathOf } from './side-files.js';

/** Uploaded files by their path inside the drop. Blobs cross threads without being copied. */
export type Drop = ReadonlyMap<string, Blob>;

/** A path on disk or, with `drop`, a path inside that drop. */
export interface FileSource {
  /** Only a command sets it. */
  readonly choice?: ConfigChoice;
  readonly path: string;
  readonly drop?: Drop;
}

/** Opens a model of a drop. Its side files come from the drop alone, never from disk. */
export async function openDroppedFile(path: string, drop: Drop): Promise<ModelFile> {
  const name = posix.basename(path);
  const read = async (entry: string): Promise<Uint8Array> => {
    const blob = drop.get(entry) as Blob;
    enforceLimit('fileBytes', blob.size);
    return new Uint8Array(await blob.arrayBuffer());
  };
  const byName = groupBy(drop.keys(), (entry) => foldName(posix.basename(entry)));

  const folder = posix.dirname(path);
  const find = (reference: string): string => {
    const stated = posix.join(folder, localPathOf(reference));
    if (drop.has(stated)) return stated;
    const sameName = byName.get(foldName(posix.basename(stated))) ?? [];
    // Another model's folder may hold a file of the same name, so only the model's own and loose files count.
    const matches = [
      sameName.filter((entry) => foldName(entry) === foldName(stated)),
      sameName.filter((entry) => posix.dirname(entry) === folder),
      sameName.filter((entry) => folder === '.' || entry.startsWith(`${folder}/`) || !entry.includes('/')),
    ].find((entries) => entries.length > 0);
    if (!matches) throw new InputError(`${reference} was not dropped with the model. Drop both, or their folder.`);
    if (matches.length > 1) throw new InputError(`${reference} could be any of ${matches.join(', ')}.`);
    return matches[0];
  };
  return {
    name,
    bytes: await reading(name, () => read(path)),
    readSideFile: async (reference) => read(find(reference)),
  };
}
