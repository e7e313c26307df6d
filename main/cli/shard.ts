import { InvalidArgumentError, Option } from 'commander';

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

/** Deals the sorted paths of `expandPaths` out in turn, so shards are even and depend on the names alone. */
export function inShard(paths: readonly string[], shard?: Shard): readonly string[] {
  return shard ? paths.filter((_, at) => at % shard.count === shard.index - 1) : paths;
}
