/** The last key at or before `seconds`, or 0 before the first. By binary search: the reference for `lookUpKey`. */
export function findKey(times: Float32Array, seconds: number): number {
  let low = 0;
  let high = times.length;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= seconds) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * The key range cut into equal cells. However non-uniformly the keys lie, a cell holds half a key on average, so a time
 * drawn evenly from the range costs a constant. A crowded cell is bisected, so no time costs more than `findKey`.
 */
interface Grid {
  readonly cellsPerSecond: number;
  /** By cell: the last key that lies in an earlier cell, or 0. One more entry marks the end. */
  readonly keysBefore: Uint32Array;
}

const CELLS_PER_KEY = 2;
/** Up to this many keys, bisecting is quicker than fetching the grid. */
const MIN_GRID_KEYS = 8;

/** Beside the curves, so that they stay plain data and those with the same times share a grid. */
const grids = new WeakMap<Float32Array, Grid>();

/**
 * The same answer as `findKey` for `time[0]`, which is in an array since V8 allocates to pass a computed number. Only
 * the first call on some times allocates; they must never change after.
 */
export function lookUpKey(times: Float32Array, time: Float64Array): number {
  const seconds = time[0];
  const last = times.length - 1;
  let low = 0;
  let high = last;
  if (!(seconds >= times[0])) return 0;
  if (seconds >= times[last]) return last;
  if (last >= MIN_GRID_KEYS) {
    const grid = grids.get(times) ?? buildGrid(times);
    const cell = ((seconds - times[0]) * grid.cellsPerSecond) | 0;
    low = grid.keysBefore[cell];
    high = grid.keysBefore[cell + 1];
  }
  while (high - low > 1) {
    const middle = (low + high + 1) >>> 1;
    if (times[middle] <= seconds) low = middle;
    else high = middle - 1;
  }
  // Arithmetic, since a branch here could not be predicted.
  return low + (high - low) * +(times[high] <= seconds);
}

/** Up to this many keys on, walking is quicker than the grid. */
const MAX_WALK = 3;
const distant = new Float64Array(1);

/** The same again, and quicker while playing on from the key `latest`, or starting over. */
export function walkToKey(times: Float32Array, seconds: number, latest: number): number {
  const first = seconds >= times[latest] ? latest : 0;
  for (let key = first; key <= first + MAX_WALK; key++) {
    if (key === times.length - 1 || !(seconds >= times[key + 1])) return key;
  }
  distant[0] = seconds;
  return lookUpKey(times, distant);
}

function buildGrid(times: Float32Array): Grid {
  const cells = times.length * CELLS_PER_KEY;
  const cellsPerSecond = cells / (times[times.length - 1] - times[0]);
  const keysBefore = new Uint32Array(cells + 2);
  // Keys are placed by the very expression that places queries, so rounding cannot set the two apart.
  for (let key = 0; key < times.length; key++) keysBefore[(((times[key] - times[0]) * cellsPerSecond) | 0) + 1] = key;
  for (let cell = 1; cell < keysBefore.length; cell++) keysBefore[cell] ||= keysBefore[cell - 1];
  const grid = { cellsPerSecond, keysBefore };
  grids.set(times, grid);
  return grid;
}

/** How many of the sorted times lie before `time`. */
export function countBefore(times: ArrayLike<number>, time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}
