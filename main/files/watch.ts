// Notices when the files behind a model change.
import { AsyncLocalStorage } from 'node:async_hooks';
import { unwatchFile, watchFile } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type SideFileKind, SideFiles } from './side-files.js';

/** A file that was asked for: a model, or one of its side files, there or not. */
export interface FileRead {
  readonly model: string;
  readonly side: { readonly reference: string; readonly kind: SideFileKind } | null;
  /** Size, mtime and path, which change whenever the file does. Empty where there is no file. */
  readonly stamp: string;
}

/** Within it, loading tells of each file that it asks for, or has kept from before, so that those can be watched. */
export const beforeReading = new AsyncLocalStorage<(read: Omit<FileRead, 'stamp'>) => Promise<void>>();

/** Polling sees what system notifications miss: saves by rename, folders that are replaced, and mounted drives. */
const POLL_MS = 200;
/** How long files must stay unchanged before they are read. */
export const QUIET_MS = 300;

export async function stampOf({ model, side }: Omit<FileRead, 'stamp'>, sideFiles: SideFiles): Promise<string> {
  try {
    const path = side ? (await sideFiles.find(side.reference, side.kind)).path : model;
    const { size, mtimeMs } = await stat(path);
    return `${size} ${mtimeMs} ${path}`;
  } catch {
    return '';
  }
}

/** The same files as they are now, and the paths whose change could alter that. */
export async function restat(reads: readonly FileRead[]): Promise<{ now: FileRead[]; paths: Set<string> }> {
  const finders = new Map(reads.map(({ model }) => [model, new SideFiles(model)]));
  const now: FileRead[] = [];
  for (const read of reads) now.push({ ...read, stamp: await stampOf(read, finders.get(read.model) as SideFiles) });
  return { now, paths: new Set([...finders].flatMap(([model, { consulted }]) => [model, ...consulted])) };
}

export const sameStamps = (a: readonly FileRead[], b: readonly FileRead[]): boolean =>
  a.every(({ stamp }, at) => stamp === b[at].stamp);

/** Whether the files are as they were read, and stay so for `milliseconds`. Answers false as soon as one changes. */
export async function stayUnchanged(reads: readonly FileRead[], milliseconds: number): Promise<boolean> {
  const end = performance.now() + milliseconds;
  while (sameStamps(reads, (await restat(reads)).now)) {
    if (performance.now() >= end) return true;
    await sleep(Math.min(POLL_MS, end - performance.now()), null, { ref: false });
  }
  return false;
}

/** Calls `onChange` when files have changed and then stayed unchanged. It must end by calling `follow` with what it read. */
export class FileWatch {
  #reads: readonly FileRead[] = [];
  #paths = new Set<string>();
  #dirty = false;
  #checking = false;

  constructor(private readonly onChange: () => Promise<void>) {}

  /** Replaces the files to watch. With none, the watch stops. */
  follow(reads: readonly FileRead[]): void {
    this.#reads = reads;
    if (reads.length === 0) this.#poll(new Set());
    else this.#markDirty();
  }

  readonly #markDirty = (): void => {
    this.#dirty = true;
    if (!this.#checking) void this.#check();
  };

  async #check(): Promise<void> {
    this.#checking = true;
    while (this.#dirty) {
      this.#dirty = false;
      const reads = this.#reads;
      const { now, paths } = await restat(reads);
      if (reads !== this.#reads) continue;
      this.#poll(paths);
      if (sameStamps(reads, now)) continue;
      if ((await stayUnchanged(now, QUIET_MS)) && reads === this.#reads) await this.onChange();
      else this.#dirty = true;
    }
    this.#checking = false;
  }

  #poll(paths: Set<string>): void {
    for (const path of this.#paths) if (!paths.has(path)) unwatchFile(path, this.#markDirty);
    const added = [...paths].filter((path) => !this.#paths.has(path));
    // Node shares one poller a path, and a whole folder of models may use the same texture.
    for (const path of added)
      watchFile(path, { interval: POLL_MS, persistent: false }, this.#markDirty).setMaxListeners(0);
    this.#paths = paths;
    // Covers a change between `restat` and a new poller's first poll.
    if (added.length > 0) setTimeout(this.#markDirty, POLL_MS).unref();
  }
}
