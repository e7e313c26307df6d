// Small helpers for lists and maps.

export function append<Key, T>(groups: Map<Key, T[]>, key: Key, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** As `Map.groupBy`, which Node 20 lacks. Groups, and the items in each, keep their order of first appearance. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  let lastKey: Key | undefined;
  let last: T[] | undefined;
  for (const item of items) {
    const key = keyOf(item);
    // Vertices and faces come in long runs of one key.
    if (!last || key !== lastKey) last = groups.get(key);
    lastKey = key;
    if (last) last.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item with the highest score. There must be one. */
export function maxBy<T>(items: readonly T[], scoreOf: (item: T) => number): T {
  let best = items[0];
  let highest = Number.NEGATIVE_INFINITY;
  for (const item of items) {
    const score = scoreOf(item);
    if (!(score > highest)) continue;
    best = item;
    highest = score;
  }
  return best;
}

/** The upper of the two middle ones where their number is even, and NaN where there are none. */
export const median = (numbers: ArrayLike<number>): number => quantile(numbers, 0.5);

/** At most `count` of the items, evenly spread. */
export function sampleEvenly<T>(items: readonly T[], count: number): readonly T[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, i) => items[Math.floor((i * items.length) / count)]);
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

/** List k has, in rising order, the places in `keys` that hold k. A negative key is in no list. */
export function listsByKey(count: number, keys: Uint32Array | Int32Array): Lists {
  const starts = new Uint32Array(count + 1);
  for (let at = 0; at < keys.length; at++) if (keys[at] >= 0) starts[keys[at] + 1]++;
  for (let list = 0; list < count; list++) starts[list + 1] += starts[list];
  const items = new Uint32Array(starts[count]);
  const next = starts.slice();
  for (let at = 0; at < keys.length; at++) if (keys[at] >= 0) items[next[keys[at]]++] = at;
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
  private readonly parents: Uint32Array;

  constructor(count: number) {
    this.parents = new Uint32Array(count);
    for (let item = 0; item < count; item++) this.parents[item] = item;
  }

  find(item: number): number {
    const { parents } = this;
    let at = item;
    while (parents[at] !== at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }

  join(a: number, b: number): void {
    const first = this.find(a);
    const second = this.find(b);
    this.parents[Math.max(first, second)] = Math.min(first, second);
  }

  /** Each cluster's items, in rising order. The first is the one that `find` gives. */
  groups(): number[][] {
    const groups: number[][] = [];
    const places = new Uint32Array(this.parents.length);
    for (let item = 0; item < places.length; item++) {
      const first = this.find(item);
      if (first === item) places[item] = groups.push([item]) - 1;
      else groups[places[first]].push(item);
    }
    return groups;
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
  return clusters.groups().map((group) => group.map((at) => items[at]));
}

/** As `Map.getOrInsertComputed`, which Node 20 lacks. It serves a WeakMap too. */
export function getOrInsert<Key, T>(
  map: { get(key: Key): T | undefined; set(key: Key, value: T): unknown },
  key: Key,
  create: () => T,
): T {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

export const sumBy = <T>(items: readonly T[], numberOf: (item: T) => number): number =>
  items.reduce((sum, item) => sum + numberOf(item), 0);

/** The greatest of the items' numbers, and never less than `floor`. */
export const maxOf = <T>(items: readonly T[], numberOf: (item: T) => number, floor = 0): number =>
  items.reduce((max, item) => Math.max(max, numberOf(item)), floor);

/** From the least of the numbers to the greatest. */
export const rangeOf = (numbers: readonly number[]): number =>
  maxOf(numbers, (number) => number, -Infinity) + maxOf(numbers, (number) => -number, -Infinity);

/** NaN where there are none. */
export const mean = (numbers: readonly number[]): number => sumBy(numbers, (number) => number) / numbers.length;

/** The number that this fraction of them are below. The fraction is less than 1. */
export const quantile = (numbers: ArrayLike<number>, fraction: number): number =>
  Float64Array.from(numbers).sort()[Math.floor(numbers.length * fraction)] ?? Number.NaN;
