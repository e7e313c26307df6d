// A clip laid out for playing. Exporters bake most tracks on the same times, and those become one table with a row a
// key. A frame then costs one look-up, and reads two rows in place of hundreds of scattered arrays.
import { holdsOneValue } from '../curve/curve.js';
import { walkToKey } from '../curve/lookup.js';
import { slerp } from '../curve/slerp.js';
import { groupBy } from '../groups.js';
import type { Track } from '../rig/clip.js';

interface Table {
  readonly times: Float32Array;
  /** Whether each row holds until the next. */
  readonly isStepped: boolean;
  /** A row holds the xyz tracks, then the quaternion ones. */
  readonly rows: Float32Array;
  /** By track: where in the output it writes. */
  readonly vectors: Int32Array;
  readonly quaternions: Int32Array;
  /** The key that was last found. Most frames lie on the same one or the next. */
  key: number;
}

export interface Packed {
  /** Of the tracks that never change. It has one row. */
  readonly constants: Table;
  readonly tables: readonly Table[];
  /** The tracks that are in no table, in their order. */
  readonly unpacked: readonly Track[];
}

const FEW_KEYS = 8;
const ONE_KEY = new Float32Array(1);

/** Beside the clips, so that they stay plain data. */
const packedClips = new WeakMap<readonly Track[], Packed>();

/** Only the first call on a list of tracks allocates. `offsetOf` says where in the output a track writes. */
export function packedOf(tracks: readonly Track[], offsetOf: (track: Track) => number): Packed {
  return packedClips.get(tracks) ?? pack(tracks, offsetOf);
}

/** Has the tracks play from tables that were made elsewhere, such as on another thread. */
export const setPacked = (tracks: readonly Track[], packed: Packed): void => void packedClips.set(tracks, packed);

function pack(tracks: readonly Track[], offsetOf: (track: Track) => number): Packed {
  const moving = tracks.filter((track) => track.property !== 'weights');
  // Where several tracks drive one property, their order decides, so they stay unpacked.
  const single = [...groupBy(moving, offsetOf).values()].flatMap((own) => (own.length === 1 ? own : []));
  // A table copies its keys, so a long array of them that tracks share must not go in once for each.
  const users = groupBy(moving, (track) => track.curves[0]?.values);
  const isCheap = ({ curves: [{ times, values }] }: Track): boolean =>
    times.length <= FEW_KEYS || users.get(values)?.length === 1;
  const fitting = single.filter((track) => fitsTable(track) && isCheap(track));
  const byChange = groupBy(fitting, (track) =>
    holdsOneValue(track.curves[0]) ? 'constant' : isStepped(track) ? 'stepped' : 'smooth',
  );
  const tablesOf = (alike: readonly Track[] = []): Table[] =>
    [...groupBy(alike, sameTimes())].map(([times, own]) => createTable(times, own, offsetOf));
  const tabled = new Set(fitting);
  const packed = {
    constants: createTable(ONE_KEY, byChange.get('constant') ?? [], offsetOf),
    tables: [...tablesOf(byChange.get('smooth')), ...tablesOf(byChange.get('stepped'))],
    unpacked: tracks.filter((track) => !tabled.has(track)),
  };
  packedClips.set(tracks, packed);
  return packed;
}

function fitsTable({ property, curves, eulerOrder, parentTurn }: Track): boolean {
  if (curves.length !== 1 || eulerOrder !== undefined || parentTurn) return false;
  const [{ interpolation, width, times, preWrap = 'clamp', postWrap = 'clamp' }] = curves;
  const [straight, whole] = property === 'rotation' ? ['slerp', 4] : ['linear', 3];
  const isPlain = width === whole && (interpolation === straight || interpolation === 'step');
  return isPlain && times.length > 0 && preWrap === 'clamp' && postWrap === 'clamp';
}

const isStepped = ({ curves }: Track): boolean => curves[0].interpolation === 'step';

/** Gives tracks with equal times the same array, since many exporters store the times again for every track. */
function sameTimes(): (track: Track) => Float32Array {
  const latest = new Map<string, Float32Array>();
  return ({ curves: [{ times }] }) => {
    const outline = `${times.length} ${times[0]} ${times[times.length >> 1]} ${times[times.length - 1]}`;
    const known = latest.get(outline);
    if (known && (known === times || known.every((time, key) => time === times[key]))) return known;
    latest.set(outline, times);
    return times;
  };
}

function createTable(times: Float32Array, tracks: readonly Track[], offsetOf: (track: Track) => number): Table {
  const [vectors, quaternions] = [3, 4].map((width) => tracks.filter(({ curves }) => curves[0].width === width));
  const stride = vectors.length * 3 + quaternions.length * 4;
  const rows = new Float32Array(times.length * stride);
  let column = 0;
  for (const { curves } of [...vectors, ...quaternions]) {
    const { width, values } = curves[0];
    for (let from = 0, to = column; to < rows.length; to += stride) {
      for (let i = 0; i < width; i++) rows[to + i] = values[from++];
    }
    column += width;
  }
  return {
    times,
    isStepped: tracks.every(isStepped),
    rows,
    vectors: Int32Array.from(vectors, offsetOf),
    quaternions: Int32Array.from(quaternions, offsetOf),
    key: 0,
  };
}

const progress = new Float64Array(1);

/** Writes what `evaluateCurve` would for each of the table's tracks. */
export function sampleTable(table: Table, seconds: number, out: Float64Array): void {
  const { times, rows, vectors, quaternions } = table;
  const stride = vectors.length * 3 + quaternions.length * 4;
  const key = seconds > times[0] ? walkToKey(times, seconds, table.key) : 0;
  table.key = key;
  let a = key * stride;
  if (table.isStepped || !(seconds > times[key]) || key === times.length - 1) {
    for (let i = 0; i < vectors.length; i++, a += 3) copyThree(rows, a, out, vectors[i]);
    for (let i = 0; i < quaternions.length; i++, a += 4) {
      copyThree(rows, a, out, quaternions[i]);
      out[quaternions[i] + 3] = rows[a + 3];
    }
    return;
  }
  const s = (seconds - times[key]) / (times[key + 1] - times[key]);
  for (let i = 0, b = a + stride; i < vectors.length; i++, a += 3, b += 3) {
    const to = vectors[i];
    const x = rows[a];
    const y = rows[a + 1];
    const z = rows[a + 2];
    out[to] = x + (rows[b] - x) * s;
    out[to + 1] = y + (rows[b + 1] - y) * s;
    out[to + 2] = z + (rows[b + 2] - z) * s;
  }
  progress[0] = s;
  if (quaternions.length > 0) slerp(rows, a, a + stride, progress, out, quaternions);
}

function copyThree(rows: Float32Array, from: number, out: Float64Array, to: number): void {
  out[to] = rows[from];
  out[to + 1] = rows[from + 1];
  out[to + 2] = rows[from + 2];
}
