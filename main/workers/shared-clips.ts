// Clips for other threads to play. Their key tables lie once in shared memory, however many threads and sweeps use them.
import { type Packed, setPacked } from '../../shared/animation/key-tables.js';
import { packedClipOf } from '../../shared/animation/pose.js';
import { getOrInsert, sumBy } from '../../shared/groups.js';
import type { Clip } from '../../shared/rig/clip.js';

/** `clip` lists only the tracks that are in no table, so it is good for nothing but posing. */
export interface SharedClip extends Omit<Packed, 'unpacked'> {
  readonly clip: Clip;
}

const sharedClips = new WeakMap<Clip, SharedClip>();

export const shareClip = (whole: Clip): SharedClip =>
  getOrInsert(sharedClips, whole, () => {
    const { unpacked, ...tables } = packedClipOf(whole);
    const tracks = unpacked.map((track) => ({ ...track, stored: track.curves }));
    const shared = inSharedMemory({ clip: { ...whole, tracks, namedCurves: undefined }, ...tables });
    // This thread plays from the same tables, and lets go of its own.
    setPacked(whole.tracks, { constants: shared.constants, tables: shared.tables, unpacked });
    return shared;
  });

/** The receiving thread calls this before it plays the clip. */
export function receiveClip({ clip, constants, tables }: SharedClip): void {
  setPacked(clip.tracks, { constants, tables, unpacked: clip.tracks });
}

/** Clips may share an array, and then share its copy. */
const sharedArrays = new WeakMap<ArrayBufferView, ArrayBufferView>();

/** A typed array must start at a multiple of its element's size, which is at most this many bytes. */
const ALIGNMENT = 8;

/** A deep copy of plain data, whose typed arrays lie in one shared buffer. Posting a view would copy all of its file. */
function inSharedMemory<T>(data: T): T {
  const fresh = new Set<ArrayBufferView>();
  mapArrays(data, (array) => sharedArrays.has(array) || fresh.add(array));
  const sizeOf = ({ byteLength }: ArrayBufferView): number => Math.ceil(byteLength / ALIGNMENT) * ALIGNMENT;
  const bytes = new Uint8Array(new SharedArrayBuffer(sumBy([...fresh], sizeOf)));
  let at = 0;
  for (const array of fresh) {
    bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), at);
    sharedArrays.set(array, Reflect.construct(array.constructor, [bytes.buffer, at, (array as Uint8Array).length]));
    at += sizeOf(array);
  }
  return mapArrays(data, (array) => sharedArrays.get(array)) as T;
}

function mapArrays(data: unknown, replace: (array: ArrayBufferView) => unknown): unknown {
  if (ArrayBuffer.isView(data)) return replace(data);
  if (Array.isArray(data)) return data.map((item) => mapArrays(item, replace));
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, mapArrays(item, replace)]));
}
