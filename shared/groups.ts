// Ways of sorting things into groups.

export function append<Key, T>(groups: Map<Key, T[]>, key: Key, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** As `Map.groupBy`, which Node 20 lacks. Groups, and the items in each, keep their order of first appearance. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** The first item with the highest score. There must be one. */
export function maxBy<T>(items: readonly T[], scoreOf: (item: T) => number): T {
  let best = items[0];
  let highest = Number.NEGATIVE_INFINITY;
  for (const item of items) {
    const score = scoreOf(item);
    if (score > highest) [best, highest] = [item, score];
  }
  return best;
}

/** At most `most` of the items, evenly spread. */
export function spread<T>(items: readonly T[], most: number): readonly T[] {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, i) => items[Math.floor((i * items.length) / most)]);
}

/** List i is items[starts[i]] up to items[starts[i + 1]]. */
export interface Lists {
  readonly starts: Uint32Array;
  readonly items: Uint32Array;
}

/** `fill` runs twice, and must add the same entries each time. */
export function buildLists(count: number, fill: (add: (list: number, item: number) => void) => void): Lists {
  const starts = new Uint32Array(count + 1);
  fill((list) => starts[list + 1]++);
  for (let list = 0; list < count; list++) starts[list + 1] += starts[list];
  const items = new Uint32Array(starts[count]);
  const next = starts.slice();
  fill((list, item) => {
    items[next[list]++] = item;
  });
  return { starts, items };
}

/** The `starts` of lists with these lengths. */
export function startsOf(lengths: readonly number[]): Uint32Array {
  const starts = new Uint32Array(lengths.length + 1);
  for (const [list, length] of lengths.entries()) starts[list + 1] = starts[list] + length;
  return starts;
}

export const listAt = ({ starts, items }: Lists, list: number): Uint32Array =>
  items.subarray(starts[list], starts[list + 1]);

/** Union-find over the numbers below `count`. */
export class Clusters {
  private readonly leaders: Uint32Array;

  constructor(count: number) {
    this.leaders = new Uint32Array(count);
    for (let item = 0; item < count; item++) this.leaders[item] = item;
  }

  find(item: number): number {
    const { leaders } = this;
    let at = item;
    while (leaders[at] !== at) {
      leaders[at] = leaders[leaders[at]];
      at = leaders[at];
    }
    return at;
  }

  join(a: number, b: number): void {
    const first = this.find(a);
    const second = this.find(b);
    this.leaders[Math.max(first, second)] = Math.min(first, second);
  }
}

/** Items that share a key, directly or through others, are one group. */
export function groupByOverlap<T>(items: readonly T[], keysOf: (item: T) => Iterable<number>): T[][] {
  const clusters = new Clusters(items.length);
  const holders = new Map<number, number>();
  for (const [at, item] of items.entries()) {
    for (const key of keysOf(item)) {
      clusters.join(at, holders.get(key) ?? at);
      holders.set(key, at);
    }
  }
  return [...groupBy(items.keys(), (at) => clusters.find(at)).values()].map((group) => group.map((at) => items[at]));
}
