// CPU skinning of positions through the SIMD kernel. A part streams through the kernel's memory in batches, so
// nothing stays there to go stale.
import { getOrInsert } from '../groups.js';
import type { Influences, Morphs } from '../rig/rig.js';
import { instantiate } from '../wasm.js';
import { DUAL_SIZE } from './dual-quaternion.js';
import { groupInfluences, mostWordsOf } from './influence-groups.js';
import { SKIN_BASE64 } from './kernel/binary.js';
import { skinPositions } from './skin.js';
import type { View } from './view.js';

/** By batch. They are about as large as the influences, which never change, and are freed with them. */
const grouped = new WeakMap<Influences, Uint32Array[]>();

/** `skinPositions`, many times faster and equal to it within float32 rounding. */
export function fastPositions(
  view: View,
  part: number,
  out: Float32Array = new Float32Array(view.rig.parts[part].geometry.positions.length),
): Float32Array {
  const kernel = getKernel();
  const { node, skin, geometry } = view.rig.parts[part];
  const { morphStarts } = view.rig.nodes;
  const influences = view.influences[part];
  const batch = Math.min(kernel.batch, Math.floor(kernel.capacity / mostWordsOf(influences?.perVertex ?? 0)));
  // Not even one vertex would fit.
  if (batch === 0 || morphStarts[node + 1] - morphStarts[node] > kernel.capacity) return skinPositions(view, part, out);

  const allDual = view.method === 'dual-quaternion';
  const dualShares = view.method === 'file' ? geometry.dualShares : null;
  const morphs = geometry.morphs && loadMorphWeights(kernel, view, node) ? geometry.morphs : null;
  loadMatrix(view.pose.worlds, node * 16, kernel.node);
  if (influences) {
    const { matrices, duals } = view.palettes[skin];
    // A vertex stores its slots in 16 bits, so none lies past the kernel's capacity.
    const slotCount = Math.min(matrices.length / 16, kernel.capacity);
    copy(matrices, 0, slotCount * 16, kernel.matrices);
    kernel.run.packMatrices(slotCount);
    if (allDual || dualShares) copy(duals, 0, slotCount * DUAL_SIZE, kernel.duals);
  }

  const batches = influences && getOrInsert(grouped, influences, noBatches);
  for (let from = 0, index = 0; from < geometry.vertexCount; from += batch, index++) {
    const to = Math.min(from + batch, geometry.vertexCount);
    copy(geometry.positions, from * 3, to * 3, kernel.positions);
    if (morphs) addMorphs(kernel, morphs, from, to);
    if (batches) {
      batches[index] ??= groupInfluences(influences, from, to, kernel.groups);
      const groups = batches[index];
      kernel.groups.set(groups);
      if (dualShares) {
        copy(dualShares, from, to, kernel.dualShares);
        kernel.run.skinBlended(groups.length, to - from);
      } else if (allDual) kernel.run.skinDuals(groups.length);
      else kernel.run.skinLinear(groups.length);
    } else kernel.run.skinRigid(to - from);
    kernel.skinnedByCount[to - from] ??= kernel.skinned.subarray(0, (to - from) * 3);
    out.set(kernel.skinnedByCount[to - from], from * 3);
  }
  return out;
}

const noBatches = (): Uint32Array[] => [];

function loadMatrix(worlds: Float64Array, from: number, out: Float32Array): void {
  for (let at = 0; at < 16; at += 4) {
    out[at] = worlds[from + at];
    out[at + 1] = worlds[from + at + 1];
    out[at + 2] = worlds[from + at + 2];
  }
}

function copy<T extends Float32Array | Uint32Array>(source: T, from: number, to: number, out: T): void {
  out.set(to - from === source.length ? source : source.subarray(from, to));
}

/** False when all the node's morphs are at zero, as most are at most times. */
function loadMorphWeights(kernel: Kernel, { rig, pose }: View, node: number): boolean {
  const first = rig.nodes.morphStarts[node];
  let any = false;
  for (let at = first; at < rig.nodes.morphStarts[node + 1]; at++) {
    kernel.morphWeights[at - first] = pose.morphs[at];
    any ||= pose.morphs[at] !== 0;
  }
  return any;
}

function addMorphs(kernel: Kernel, { starts, morphs, positions }: Morphs, first: number, end: number): void {
  for (let from = first, to = end; starts[from] < starts[end]; from = to, to = end) {
    while (starts[to] - starts[from] > kernel.capacity) to = from + ((to - from) >> 1);
    copy(starts, from, to + 1, kernel.morphStarts);
    copy(morphs, starts[from], starts[to], kernel.morphNumbers);
    copy(positions, starts[from] * 3, starts[to] * 3, kernel.morphDeltas);
    kernel.run.morph(from - first, to - from);
  }
}

/** Enough for the layout in skin.as. The system backs only the pages that are touched. */
const MEMORY_BYTES = 11 * 2 ** 20;

/** What skin.as exports. */
interface Functions {
  packMatrices(slotCount: number): void;
  morph(first: number, count: number): void;
  skinRigid(count: number): void;
  skinLinear(words: number): void;
  skinDuals(words: number): void;
  skinBlended(words: number, count: number): void;
}
type Exports = Functions & Record<Uppercase<string>, { value: number }>;

function createKernel() {
  const { exports, buffer } = instantiate<Exports>(SKIN_BASE64, MEMORY_BYTES);
  const [batch, capacity] = [exports.BATCH.value, exports.ROOM.value];
  const floats = (at: { value: number }, length: number): Float32Array => new Float32Array(buffer, at.value, length);
  return {
    run: exports as Functions,
    batch,
    capacity,
    positions: floats(exports.POSITIONS, batch * 3),
    skinned: floats(exports.SKINNED, batch * 3),
    /** The start of `skinned`, kept because making the view takes as long as skinning a small part. */
    skinnedByCount: new Array<Float32Array>(batch + 1),
    dualShares: floats(exports.DUAL_SHARES, batch),
    node: floats(exports.NODE, 16),
    groups: new Uint32Array(buffer, exports.GROUPS.value, capacity),
    morphStarts: new Uint32Array(buffer, exports.MORPH_STARTS.value, batch + 1),
    morphWeights: floats(exports.MORPH_WEIGHTS, capacity),
    morphNumbers: new Uint32Array(buffer, exports.MORPH_NUMBERS.value, capacity),
    morphDeltas: floats(exports.MORPH_DELTAS, capacity * 3),
    matrices: floats(exports.MATRICES, capacity * 16),
    duals: floats(exports.DUALS, capacity * DUAL_SIZE),
  };
}

type Kernel = ReturnType<typeof createKernel>;

let instance: Kernel | undefined;

/** This thread's one instance. Its memory has a fixed size, and holds nothing between calls. */
export function getKernel(): Kernel {
  instance ??= createKernel();
  return instance;
}
