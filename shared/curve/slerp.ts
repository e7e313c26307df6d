import type { FloatArray } from '../math/transform.js';

/** Keys whose cosine is above this, under 50° of rotation apart, take the series below. */
const SERIES_MIN_COSINE = 0.9;
/** Above this, under 12° apart as most baked keys are, four terms of it leave less than 1e-13. */
const FOUR_TERMS_MIN_COSINE = 0.9945;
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
  const r = 1 - s;
  // sin(sθ) ÷ sin θ is a power series in 1 − cos θ. These are its first factors, for either key's weight.
  const a1 = r * (1 - r * r) * (1 / 3);
  const a2 = a1 * (4 - r * r) * (1 / 10);
  const a3 = a2 * (9 - r * r) * (1 / 21);
  const a4 = a3 * (16 - r * r) * (1 / 36);
  const b1 = s * (1 - s * s) * (1 / 3);
  const b2 = b1 * (4 - s * s) * (1 / 10);
  const b3 = b2 * (9 - s * s) * (1 / 21);
  const b4 = b3 * (16 - s * s) * (1 / 36);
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
    let weightA = r;
    let weightB = s;
    if (cosine > SERIES_MIN_COSINE) {
      const d = 1 - cosine;
      const dd = d * d;
      weightA += d * a1 + dd * (a2 + d * a3 + dd * a4);
      weightB += d * b1 + dd * (b2 + d * b3 + dd * b4);
      let termA = cosine > FOUR_TERMS_MIN_COSINE ? 0 : dd * dd * a4;
      let termB = cosine > FOUR_TERMS_MIN_COSINE ? 0 : dd * dd * b4;
      for (let n = 5; termA + termB > 1e-13; n++) {
        const step = d * SERIES[n];
        termA *= (n * n - r * r) * step;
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
