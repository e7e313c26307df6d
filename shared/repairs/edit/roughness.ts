import type { Track } from '../../animation/clip.js';
import { gapOf } from '../../checks/analysis/track-harm.js';
import { keysOf } from '../../checks/analysis/track-keys.js';
import type { Context } from '../../checks/rule.js';
import { type Curve, playable } from '../../curve/curve.js';

/** The track's squared speed from key to key, summed over time, if it had these curves. Detours and jerks raise it. */
export function roughnessOf(context: Context, track: Track, stored: readonly Curve[]): number {
  const { times, values } = keysOf(context, { ...track, stored, curves: stored.map(playable) });
  const gap = gapOf(context, track);
  let sum = 0;
  for (let key = 1; key < times.length; key++) {
    sum += gap(values, key - 1, values, key) ** 2 / Math.max(times[key] - times[key - 1], 1e-3);
  }
  return sum;
}
