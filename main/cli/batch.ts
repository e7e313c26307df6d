// What the commands that take PATH... share.

import { InvalidArgumentError, Option } from 'commander';
import type { Model } from '../batch/check-models.js';
import { expandPaths } from '../batch/expand-paths.js';
import { type FoundConfig, findConfig } from '../files/find-config.js';
import { projectPathsOf } from '../files/project-paths.js';
import { setStatusLine } from '../report/terminal.js';
import type { ReportArguments } from './options.js';
import { addedFilesOf } from './options.js';
import { guardTextFile } from './out-file.js';

export interface BatchArguments extends ReportArguments {
  readonly shard?: Shard;
}

/** The shard's models. Every config is read and `--out` tried first, so that a typo is not found after an hour. */
export async function findModels(paths: readonly string[], options: BatchArguments): Promise<Model[]> {
  const { out, config } = options;
  const all = await expandPaths(paths);
  const cache = new Map<string, Promise<FoundConfig>>();
  const models: Model[] = [];
  for (const file of inShard(all, options.shard)) models.push({ file, ...(await findConfig(file, config, cache)) });
  if (out !== undefined)
    await guardTextFile(out, [
      ...all,
      ...addedFilesOf(options),
      config,
      ...models.map(({ path }) => path),
      ...new Set(models.flatMap(projectPathsOf)),
    ]);
  return models;
}

/** Keeps a line such as "Checking 3 of 20" on a terminal, and clears it when all have finished. */
export function progressLine(verb: string, total: number): (finished: number) => void {
  return (finished) => setStatusLine(finished < total ? `${verb} ${finished + 1} of ${total}` : '');
}

export interface Shard {
  /** From 1 to `count`. */
  readonly index: number;
  readonly count: number;
}

export function shardOption(): Option {
  return new Option('--shard <i/n>', 'take part i of n of the files, for a CI matrix').argParser((text): Shard => {
    const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
    if (index < 1 || index > count) throw new InvalidArgumentError('Expected i/n with i from 1 to n, such as 2/4.');
    return { index, count };
  });
}

/** Assigns the sorted paths of `expandPaths` round-robin, so shards are even and depend on the names alone. */
export function inShard<T>(paths: readonly T[], shard?: Shard): readonly T[] {
  return shard ? paths.filter((_, at) => at % shard.count === shard.index - 1) : paths;
}
