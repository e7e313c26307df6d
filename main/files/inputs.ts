// Records what a load read, by content, so that a result can be tied to it.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { FileRead } from './watch.js';

/** One thing that was read for the file at `model`: its own bytes (null), a side file, or its config. */
export interface Input {
  readonly model: string;
  readonly part: FileRead['side'] | 'config';
  /** Equal only where the reader was given the same: a hash, the settings, or why it got nothing. */
  readonly digest: string;
}

/** Within it, loading tells of all that it has read, or has kept from before. */
export const afterReading = new AsyncLocalStorage<(input: Input) => void>();

/** What `work` gives, and all that it read, in order. A recording round this one hears of none of it. */
export async function withInputs<T>(work: () => Promise<T>): Promise<{ value: T; inputs: Input[] }> {
  const inputs: Input[] = [];
  return { value: await afterReading.run((input) => inputs.push(input), work), inputs };
}
