// How much of its girth a limb has lost.
import type { Skinner } from '../skinner.js';
import type { Metric } from '../sweep.js';
import { type JointGroups, MIN_SCALE, measureScales, scales } from './joint-scale.js';

/** Rings of probes. A probe lies on an edge, whose ends are two places in a row of the sample. */
export interface GirthInput extends JointGroups {
  /** By probe: how far from its first place to its second. */
  readonly fractions: Float64Array;
  /** By ring, in the bind pose. */
  readonly radii: Float64Array;
}

/** By ring: the fraction of its girth that it has lost. */
export const GIRTH_LOSS: Metric<GirthInput> = {
  name: 'girth loss',
  valueCount: ({ radii }) => radii.length,
  measure(input, skinner, out, at) {
    for (let ring = 0; ring < input.radii.length; ring++) out[at + ring] = girthLoss(input, ring, skinner);
  },
};

function girthLoss(input: GirthInput, ring: number, { view, positions }: Skinner): number {
  // A limb that the clip scales down is meant to shrink.
  measureScales(input, ring, view.pose.worlds);
  if (!(scales.least > MIN_SCALE)) return Number.NaN;
  const { radius } = measureGirth(input.fractions, input.starts[ring], input.starts[ring + 1], positions[0]);
  return 1 - radius / (input.radii[ring] * scales.least);
}

export interface Girth {
  /** Of the circle whose area is the ring's cross-section. */
  readonly radius: number;
  /** From 0 to 1. */
  readonly roundness: number;
}

/** Of the ring of probes `from` up to `to`, whose ends lie in `positions` in pairs. */
export function measureGirth(fractions: Float64Array, from: number, to: number, positions: ArrayLike<number>): Girth {
  const ox = positions[from * 6];
  const oy = positions[from * 6 + 1];
  const oz = positions[from * 6 + 2];
  let sx = 0;
  let sy = 0;
  let sz = 0;
  let xx = 0;
  let yy = 0;
  let zz = 0;
  let xy = 0;
  let yz = 0;
  let zx = 0;
  for (let probe = from, at = from * 6; probe < to; probe++, at += 6) {
    const fraction = fractions[probe];
    const x = positions[at] + (positions[at + 3] - positions[at]) * fraction - ox;
    const y = positions[at + 1] + (positions[at + 4] - positions[at + 1]) * fraction - oy;
    const z = positions[at + 2] + (positions[at + 5] - positions[at + 2]) * fraction - oz;
    sx += x;
    sy += y;
    sz += z;
    xx += x * x;
    yy += y * y;
    zz += z * z;
    xy += x * y;
    yz += y * z;
    zx += z * x;
  }
  const n = to - from;
  const vx = covariance(xx, sx, sx, n);
  const vy = covariance(yy, sy, sy, n);
  const vz = covariance(zz, sz, sz, n);
  const mixed = covariance(xy, sx, sy, n) ** 2 + covariance(yz, sy, sz, n) ** 2 + covariance(zx, sz, sx, n) ** 2;
  // For a flat ring, this invariant of the covariance is the product of its two principal variances.
  const minors = vx * vy + vy * vz + vz * vx - mixed;
  const squaredRadius = 2 * Math.sqrt(Math.max(0, minors));
  return { radius: Math.sqrt(squaredRadius), roundness: squaredRadius / (vx + vy + vz) };
}

const covariance = (products: number, a: number, b: number, n: number): number => products / n - (a * b) / (n * n);
