// A part's influences laid out for the kernel. Vertices with the same slots form a group, and the kernel fetches a
// group's matrices once.
import type { Influences } from '../rig/rig.js';

/** A sort key is a hash of the slots, above this many bits for a vertex's place in its batch. */
const PLACE_BITS = 12;
/** The top bits of the hash are the influence count, so that the kernel takes one branch for many groups in a row. */
const COUNT_BITS = 3;

/** The most words that a vertex can take, which is when it is a group of its own. */
export const mostWordsOf = (perVertex: number): number => 3 + 2 * Math.max(2, perVertex);

/**
 * The groups of the vertices `from` up to `to`, which are 2 ** PLACE_BITS at most. A group is these words:
 * - its influence count, the word at which it ends, and its slots;
 * - for each vertex, the byte at which its position lies in the batch, then its weights if the count is 2 or more.
 *   Those after the first are multiples of it, which saves the kernel a product for each vector that it blends.
 *
 * `scratch` has room for `mostWordsOf` each vertex.
 */
export function groupInfluences(influences: Influences, from: number, to: number, scratch: Uint32Array): Uint32Array {
  const { perVertex, slots, weights } = influences;
  const floats = new Float32Array(scratch.buffer, scratch.byteOffset, scratch.length);
  const { keys, ends } = sortedRuns(influences, from, to);
  let end = 0;
  for (let i = 0, group = 0, before = -1; i < keys.length; i++) {
    const place = keys[i] & (2 ** PLACE_BITS - 1);
    const first = (from + place) * perVertex;
    const own = countAt(influences, first);
    // A lone weight other than 1 needs blending all the same, so its slot is listed again with no weight.
    const count = own === 1 && weights[first] !== 1 ? 2 : own;
    if (before < 0 || !areAlike(influences, before, first)) {
      group = end;
      scratch[group] = count;
      end += 2;
      for (let k = 0; k < count; k++) scratch[end++] = slots[k < own ? first + k : first];
    }
    for (let vertex = place, at = first; vertex < ends[place]; vertex++, at += perVertex) {
      scratch[end++] = vertex * 12;
      if (count > 1) floats[end++] = weights[at];
      for (let k = 1; k < count; k++) floats[end++] = k < own ? weights[at + k] / weights[at] : 0;
    }
    scratch[group + 1] = end;
    before = first;
  }
  return scratch.slice(0, end);
}

const runKeys = new Uint32Array(2 ** PLACE_BITS);
/** By the place at which a run starts. */
const runEnds = new Uint16Array(2 ** PLACE_BITS);

/** Runs of neighbours with the same slots, sorted to bring like ones together. Hashes that collide only split groups. */
function sortedRuns(influences: Influences, from: number, to: number): { keys: Uint32Array; ends: Uint16Array } {
  const { perVertex, slots } = influences;
  let runs = 0;
  for (let place = 0, end = 1; place < to - from; place = end++) {
    const first = (from + place) * perVertex;
    while (end < to - from && areAlike(influences, first, (from + end) * perVertex)) end++;
    const count = countAt(influences, first);
    let hash = 0;
    // The multiplier is 2³² over the golden ratio, which spreads small numbers over the top bits.
    for (let k = 0; k < count; k++) hash = Math.imul(hash + slots[first + k] + 1, 0x9e3779b1);
    const top = Math.min(count, 2 ** COUNT_BITS - 1) << (32 - COUNT_BITS);
    runKeys[runs++] = top | ((hash >>> (COUNT_BITS + PLACE_BITS)) << PLACE_BITS) | place;
    runEnds[place] = end;
  }
  return { keys: runKeys.subarray(0, runs).sort(), ends: runEnds };
}

/** Zeros come last. Their slots may be past the list's end, or hold matrices that are not finite. */
function countAt({ perVertex, weights }: Influences, first: number): number {
  let count = 0;
  while (count < perVertex && weights[first + count] !== 0) count++;
  return count;
}

/** Whether the vertices whose influences start at `a` and `b` belong in one group. */
function areAlike({ perVertex, slots, weights }: Influences, a: number, b: number): boolean {
  let k = 0;
  for (; k < perVertex && weights[a + k] !== 0; k++) {
    if (weights[b + k] === 0 || slots[a + k] !== slots[b + k]) return false;
  }
  if (k < perVertex && weights[b + k] !== 0) return false;
  return k !== 1 || (weights[a] === 1) === (weights[b] === 1);
}
