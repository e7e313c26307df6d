import type { FloatArray } from '../math/transform.js';
import { type Curve, IN_WEIGHTED, OUT_WEIGHTED } from './curve.js';
import { lookUpKey } from './lookup.js';
import { slerp } from './slerp.js';

export const THIRD = 1 / 3;

// Arguments of the functions below. In arrays, because V8 allocates to pass a computed number.
/** The time, in seconds. */
const localTime = new Float64Array(1);
/** How far through its segment the evaluation is. */
const progress = new Float64Array(1);
/** The weights of the segment's first and second handle. */
const handleWeights = new Float64Array(2);
const offsets = new Int32Array(1);
const scalar = new Float64Array(1);

/** The value of a curve of width 1. */
export function valueAt(curve: Curve, seconds: number): number {
  evaluateCurve(curve, seconds, scalar, 0);
  return scalar[0];
}

/**
 * Writes the curve's value at `out[offset]`, in constant expected time. A curve with no keys gives zeros. Where keys
 * share a time the later one wins, except at the curve's start.
 */
export function evaluateCurve(curve: Curve, seconds: number, out: FloatArray, offset: number): void {
  const { interpolation, width, times, values } = curve;
  const last = times.length - 1;
  if (last < 0) {
    out.fill(0, offset, offset + width);
    return;
  }
  const start = times[0];
  const end = times[last];
  localTime[0] = seconds;
  if (!(seconds >= start && seconds < end) && (curve.preWrap || curve.postWrap)) wrapTime(curve);
  const time = localTime[0];
  const inside = time > start && time < end;
  const key = inside ? lookUpKey(times, localTime) : time > start ? last : 0;
  const a = key * width;
  if (!inside || interpolation === 'step' || time === times[key]) {
    for (let i = 0; i < width; i++) out[offset + i] = values[a + i];
    return;
  }
  const s = (time - times[key]) / (times[key + 1] - times[key]);
  progress[0] = s;
  offsets[0] = offset;
  if (interpolation === 'cubic') bezier(curve, key, out, offset);
  else if (interpolation === 'slerp') slerp(values, a, a + 4, progress, out, offsets);
  else for (let i = 0; i < width; i++) out[offset + i] = values[a + i] + (values[a + width + i] - values[a + i]) * s;
}

/** Brings a time from outside a repeating curve's keys to within them. */
function wrapTime({ times, preWrap, postWrap }: Curve): void {
  const elapsed = localTime[0] - times[0];
  const length = times[times.length - 1] - times[0];
  const wrap = elapsed < 0 ? preWrap : postWrap;
  if (wrap === undefined || wrap === 'clamp' || length === 0 || !Number.isFinite(elapsed)) return;
  // The period is half-open, so a loop is back at its first key at the time of its last.
  const period = wrap === 'loop' ? length : 2 * length;
  const phase = elapsed - Math.floor(elapsed / period) * period;
  localTime[0] = times[0] + (wrap === 'loop' ? phase : Math.min(phase, period - phase));
}

function bezier(curve: Curve, key: number, out: FloatArray, offset: number): void {
  const { width, times, values, inTangents, outTangents, weights } = curve;
  handleWeights[0] = handleWeights[1] = THIRD;
  if (weights !== undefined && (weights.modes[key] & OUT_WEIGHTED || weights.modes[key + 1] & IN_WEIGHTED)) {
    if (weights.modes[key] & OUT_WEIGHTED) handleWeights[0] = weights.out[key];
    if (weights.modes[key + 1] & IN_WEIGHTED) handleWeights[1] = weights.in[key + 1];
    solveProgress();
  }
  const u = progress[0];
  const span = times[key + 1] - times[key];
  const toB = u * u * (3 - 2 * u);
  const leaving = 3 * u * (1 - u) * (1 - u) * handleWeights[0] * span;
  const arriving = 3 * u * u * (u - 1) * handleWeights[1] * span;
  for (let a = key * width, b = a + width, i = 0; i < width; i++) {
    const bend = outTangents[a + i] * leaving + inTangents[b + i] * arriving;
    // An infinite tangent on either side holds the first value.
    out[offset + i] = Number.isFinite(bend) ? values[a + i] * (1 - toB) + values[b + i] * toB + bend : values[a + i];
  }
}

/** A handle that reached past its segment would make time run backwards. */
export const clampWeight = (weight: number): number => (weight > 0 ? Math.min(weight, 1) : 0);

/** The parameter at which the Bezier with controls 0, outWeight, 1 − inWeight and 1 reaches `s`. */
export function solveBezierTime(outWeight: number, inWeight: number, s: number): number {
  handleWeights[0] = outWeight;
  handleWeights[1] = inWeight;
  progress[0] = s;
  solveProgress();
  return progress[0];
}

/** Newton's method, kept inside a bracket, because weights of 0 and 1 make the slope vanish. */
function solveProgress(): void {
  for (let side = 0; side < 2; side++)
    handleWeights[side] = handleWeights[side] > 0 ? Math.min(handleWeights[side], 1) : 0;
  const outWeight = handleWeights[0];
  const inWeight = handleWeights[1];
  const s = progress[0];
  const linear = 3 * outWeight;
  const square = 3 - 3 * inWeight - 6 * outWeight;
  const cube = 1 - linear - square;
  let low = 0;
  let high = 1;
  let u = s;
  for (let round = 0; round < 64; round++) {
    const residual = ((cube * u + square) * u + linear) * u - s;
    if (Math.abs(residual) < 1e-15) break;
    if (residual < 0) low = u;
    else high = u;
    const next = u - residual / ((3 * cube * u + 2 * square) * u + linear);
    u = next > low && next < high ? next : (low + high) / 2;
  }
  progress[0] = u;
}
