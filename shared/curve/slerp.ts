import type { FloatArray } from '../math/transform.js';

/** Keys whose cosine is above this, under 50° of rotation apart, take the series below. */
const SERIES_MIN_COSINE = 0.9;
/** 1 ÷ n(2n + 1), for as many terms as keys that near can need. */
const SERIES = Float64Array.from({ length: 16 }, (_, n) => 1 / (n * (2 * n + 1)));

/** 1 for zero. A unit quaternion is off only by rounding, and then three terms of the series are exact. */
function inverseRoot(squared: number): number {
  const off = squared - 1;
  return Math.abs(off) < 1e-5 ? 1 + off * (0.375 * off - 0.5) : 1 / (Math.sqrt(squared) || 1);
}

/**
 * The shorter arcs from the quaternions that start at `first` to those at `second`, one for each of the `offsets` in
 * `out`. They need not be of unit length. `progress[0]` says how far along, since V8 allocates to pass a computed number.
 */
export function slerp(
  values: Float32Array,
  first: number,
  second: number,
  progress: Float64Array,
  out: FloatArray,
  offsets: Int32Array,
): void {
  const s = progress[0];
  for (let i = 0, a = first, b = second; i < offsets.length; i++, a += 4, b += 4) {
    const offset = offsets[i];
    const ax = values[a];
    const ay = values[a + 1];
    const az = values[a + 2];
    const aw = values[a + 3];
    const bx = values[b];
    const by = values[b + 1];
    const bz = values[b + 2];
    const bw = values[b + 3];
    // A key that is held stays exactly as it is.
    if (ax === bx && ay === by && az === bz && aw === bw) {
      for (let k = 0; k < 4; k++) out[offset + k] = values[a + k];
      continue;
    }
    const dot = ax * bx + ay * by + az * bz + aw * bw;
    const toUnitA = inverseRoot(ax * ax + ay * ay + az * az + aw * aw);
    const toUnitB = inverseRoot(bx * bx + by * by + bz * bz + bw * bw);
    const cosine = Math.abs(dot) * toUnitA * toUnitB;
    let weightA = 1 - s;
    let weightB = s;
    if (cosine > SERIES_MIN_COSINE) {
      // sin(sθ) ÷ sin θ as a power series in cos θ − 1. Baked keys reach double precision in three or four terms.
      for (let n = 1, termA = weightA, termB = weightB; termA + termB > 1e-13; n++) {
        const step = (1 - cosine) * SERIES[n];
        termA *= (n * n - (1 - s) * (1 - s)) * step;
        termB *= (n * n - s * s) * step;
        weightA += termA;
        weightB += termB;
      }
    } else {
      const angle = Math.acos(cosine);
      const sine = Math.sin(angle);
      weightA = Math.sin(weightA * angle) / sine;
      weightB = Math.sin(weightB * angle) / sine;
    }
    weightA *= toUnitA;
    weightB *= dot < 0 ? -toUnitB : toUnitB;
    out[offset] = ax * weightA + bx * weightB;
    out[offset + 1] = ay * weightA + by * weightB;
    out[offset + 2] = az * weightA + bz * weightB;
    out[offset + 3] = aw * weightA + bw * weightB;
  }
}

/** Negates quaternion keys in place until neighbours agree in sign, for players that do not pick the shorter arc. */
export function alignSigns(keys: Float32Array): Float32Array {
  for (let at = 4; at < keys.length; at += 4) {
    let dot = 0;
    for (let i = at; i < at + 4; i++) dot += keys[i] * keys[i - 4];
    for (let i = at; dot < 0 && i < at + 4; i++) keys[i] = -keys[i];
  }
  return keys;
}
