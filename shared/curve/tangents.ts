// The tangents that Unity's modes ask for.
import { chordSlope, type Key, type TangentMode } from './keys.js';

/** The key with its tangents as its modes and neighbours now want them. Free tangents stay. */
export function withModeTangents(keys: readonly Key[], index: number): Key {
  const key = keys[index];
  const previous: Key | undefined = keys[index - 1];
  const next: Key | undefined = keys[index + 1];
  const before = previous && chordSlope(previous, key);
  const after = next && chordSlope(key, next);
  const tangent = (mode: TangentMode, stored: number, chord: number | undefined): number => {
    switch (mode) {
      case 'free':
        return stored;
      case 'constant':
        return Number.POSITIVE_INFINITY;
      case 'linear':
        return chord ?? 0;
      case 'auto':
        return ((before ?? after ?? 0) + (after ?? before ?? 0)) / 2;
      case 'clamped-auto':
        return previous && next && before * after > 0 ? clampedSlope(previous, key, next) : 0;
    }
  };
  return {
    ...key,
    inTangent: tangent(key.inMode, key.inTangent, before),
    outTangent: tangent(key.outMode, key.outTangent, after),
  };
}

/** The slope from neighbour to neighbour, eased off where the key is within a quarter of either one's value. */
function clampedSlope(previous: Key, key: Key, next: Key): number {
  const share = (key.value - previous.value) / (next.value - previous.value);
  return chordSlope(previous, next) * Math.min(1, 4 * share, 4 * (1 - share));
}
