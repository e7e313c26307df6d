import { InputError } from './errors.js';

/** What Rigscope refuses to go past. Each is far above a real character; docs/files.md lists them. */
export const LIMITS = {
  fileBytes: { most: 2 ** 30, of: 'bytes in one file' },
  decodedBytes: { most: 2 ** 31, of: 'bytes of decoded data' },
  nodes: { most: 200_000, of: 'nodes' },
  slots: { most: 1_000_000, of: 'joint slots over all skins' },
  posedVertices: { most: 10_000_000, of: 'vertices in the scene' },
  clipSeconds: { most: 36_000, of: 'seconds in one clip' },
} as const;

/** Call before allocating what `amount` describes. */
export function enforceLimit(limit: keyof typeof LIMITS, amount: number): void {
  const { most, of } = LIMITS[limit];
  if (amount > most) {
    throw new InputError(
      `It has ${Math.ceil(amount).toLocaleString('en-US')} ${of}; Rigscope reads at most ${most.toLocaleString('en-US')}.`,
    );
  }
}
