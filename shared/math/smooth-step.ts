import { clamp } from './clamp.js';

/** 0 up to `low` and 1 from `high` on, with no kink at either. */
export function smoothStep([low, high]: readonly [number, number], value: number): number {
  const t = clamp((value - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}
