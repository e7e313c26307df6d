// A model that was renamed or deleted is never checked, so only the disk can tell that what is stored for it is stale.

import type { Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import type { Baseline } from '../../shared/config/baseline-file.js';
import { fileKey } from '../../shared/config/waivers.js';
import { isWithin } from '../files/side-files.js';

/** Finds paths name by name, to be as lenient about case and Unicode form as waivers are. It lists a folder once. */
export class LenientPaths {
  readonly #listings = new Map<string, Map<string, string>>();

  async stat(folder: string, path: string): Promise<Stats | null> {
    let found = folder;
    for (const name of fileKey(path).split('/')) {
      const listing =
        this.#listings.get(found) ??
        new Map(['.', '..', ...(await readdir(found).catch(() => []))].map((entry) => [fileKey(entry), entry]));
      this.#listings.set(found, listing);
      const entry = listing.get(name);
      if (entry === undefined) return null;
      found = join(found, entry);
    }
    return stat(found).catch(() => null);
  }
}

/**
 * The models that the baseline at `path` lists, and that are gone. Where a whole folder is missing, outside those that
 * were `searched`, it may only have been left out of this checkout.
 */
export async function deletedModels(path: string, { files }: Baseline, searched: readonly string[]): Promise<string[]> {
  const [folder, disk] = [dirname(path), new LenientPaths()];
  const deleted: string[] = [];
  for (const name of files.keys()) {
    const model = join(folder, name);
    if ((await stat(model).catch(() => null)) || (await disk.stat(folder, name))) continue;
    if (searched.some((each) => isWithin(each, model)) || (await disk.stat(folder, posix.dirname(fileKey(name)))))
      deleted.push(name);
  }
  return deleted;
}
