// This thread's one instance of the kernel. Its memory has a fixed size, and holds nothing between calls.
import { DUAL_SIZE } from '../dual-quaternion.js';
import { SKIN_BASE64 } from './binary.js';
import { instantiate } from './wasm.js';

/** Enough for the layout in skin.as. The system backs only the pages that are touched. */
const MEMORY_BYTES = 11 * 2 ** 20;

/** What skin.as exports. */
interface Functions {
  packMatrices(slotCount: number): void;
  morph(count: number): void;
  skinRigid(count: number): void;
  skinLinear(count: number, perVertex: number): void;
  skinBlended(count: number, perVertex: number): void;
}
type Exports = Functions & Record<Uppercase<string>, { value: number }>;

function createKernel() {
  const { exports, buffer } = instantiate<Exports>(SKIN_BASE64, MEMORY_BYTES);
  const [batch, room] = [exports.BATCH.value, exports.ROOM.value];
  const floats = (at: { value: number }, length: number): Float32Array => new Float32Array(buffer, at.value, length);
  return {
    run: exports as Functions,
    batch,
    room,
    positions: floats(exports.POSITIONS, batch * 3),
    skinned: floats(exports.SKINNED, batch * 3),
    dualShares: floats(exports.DUAL_SHARES, batch),
    node: floats(exports.NODE, 16),
    slots: new Uint16Array(buffer, exports.SLOTS.value, room),
    weights: floats(exports.WEIGHTS, room),
    morphStarts: new Uint32Array(buffer, exports.MORPH_STARTS.value, batch + 1),
    morphWeights: floats(exports.MORPH_WEIGHTS, room),
    morphNumbers: new Uint32Array(buffer, exports.MORPH_NUMBERS.value, room),
    morphDeltas: floats(exports.MORPH_DELTAS, room * 3),
    matrices: floats(exports.MATRICES, room * 16),
    duals: floats(exports.DUALS, room * DUAL_SIZE),
  };
}

export type Kernel = ReturnType<typeof createKernel>;

let instance: Kernel | undefined;

export function getKernel(): Kernel {
  instance ??= createKernel();
  return instance;
}
