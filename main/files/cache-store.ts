// A folder of values that can be made again. Any number of processes may share it, and it needs no lock.
import { readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { gunzipSync, gzipSync } from 'node:zlib';
import { writeAtomically } from './write-file.js';

/** Room for the verdicts of some 30,000 files. */
const MAX_BYTES = 256 << 20;
/** Each subfolder has an equal share of the room, so that a write lists only a small part of the store. */
const SUBFOLDERS = 64;
/** What the smallest file takes on most disks. */
const BLOCK_BYTES = 4096;

const KEY = /^[\da-f]{64}$/;

/** Keys are SHA-256 hashes in hex. An entry is gzipped, for the checksum as much as for the size. */
export class CacheStore {
  constructor(
    private readonly folder: string,
    private readonly maxBytes = MAX_BYTES,
  ) {}

  /** Undefined where the entry is missing or damaged. */
  async get<T>(key: string): Promise<T | undefined> {
    const path = this.#pathOf(key);
    try {
      const entry: { key: string; value: T } = deserialize(gunzipSync(await readFile(path)));
      const now = new Date();
      // A store that is read-only still answers.
      await utimes(path, now, now).catch(() => {});
      return entry.key === key ? entry.value : undefined;
    } catch {
      return undefined;
    }
  }

  /** Rejects with an InputError where the folder cannot be written to. */
  async set(key: string, value: unknown): Promise<void> {
    const path = this.#pathOf(key);
    await writeAtomically(path, gzipSync(serialize({ key, value })));
    await this.#evict(dirname(path));
  }

  #pathOf(key: string): string {
    return join(this.folder, String(Number.parseInt(key.slice(0, 2), 16) % SUBFOLDERS), key);
  }

  /** Removes the least recently used entries that do not fit. Another process may be doing the same. */
  async #evict(subfolder: string): Promise<void> {
    const names = (await readdir(subfolder).catch(() => [])).filter((name) => KEY.test(name));
    const entries = await Promise.all(
      names.map(async (name) => {
        const path = join(subfolder, name);
        const { size = 0, mtimeMs = 0 } = (await stat(path).catch(() => null)) ?? {};
        return { path, bytes: Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES, mtimeMs };
      }),
    );
    let room = this.maxBytes / SUBFOLDERS;
    for (const { path, bytes } of entries.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      if (bytes <= room) room -= bytes;
      else await rm(path).catch(() => {});
    }
  }
}
