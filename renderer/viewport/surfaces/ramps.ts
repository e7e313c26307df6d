import { type Curve, NO_TANGENTS } from '../../../shared/curve/curve.js';
import { evaluateCurve } from '../../../shared/curve/evaluate.js';

/** A curve from 0…1 to sRGB. */
export type Ramp = Curve;

export function rgbOf(hex: string): number[] {
  return [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255);
}

export const cssOf = (rgb: ArrayLike<number>): string =>
  `rgb(${Array.from(rgb, (value) => Math.round(value * 255)).join(' ')})`;

function evenRamp(...colours: string[]): Ramp {
  return {
    interpolation: 'linear',
    width: 3,
    times: Float32Array.from(colours, (_, i) => i / (colours.length - 1)),
    values: Float32Array.from(colours.flatMap(rgbOf)),
    inTangents: NO_TANGENTS,
    outTangents: NO_TANGENTS,
  };
}

/** `weight` runs from little to much, `heat` from nothing to bad, and `signed` has its neutral in the middle. */
export type Ramps = Readonly<Record<'weight' | 'heat' | 'signed', Ramp>>;

const SIGNED = evenRamp('#1e50e6', '#6eaaf5', '#d2d2d0', '#f5a05a', '#e0281e');

export const RAMP_SETS: Readonly<Record<'spectrum' | 'colour-blind', Ramps>> = {
  spectrum: {
    weight: evenRamp('#1f3cff', '#12c8f0', '#24d842', '#ffe014', '#ff2314'),
    heat: evenRamp('#9aa3b2', '#ffe45a', '#ff8c1e', '#eb1e28'),
    signed: SIGNED,
  },
  // Lightness rises all the way, so these read without hue.
  'colour-blind': {
    weight: evenRamp('#6420d2', '#2f6fe0', '#1eaab4', '#82d75a', '#fff04b'),
    heat: evenRamp('#465078', '#3c8cdc', '#e6aa3c', '#fffa96'),
    signed: SIGNED,
  },
};

/** Where a joint has no weight at all. */
export const ZERO_COLOUR = '#666970';

export function rampColour(ramp: Ramp, at: number): Float32Array {
  const rgb = new Float32Array(3);
  evaluateCurve(ramp, at, rgb, 0);
  return rgb;
}

export const RAMP_TEXELS = 256;

/** RGBA bytes, with both ends of the ramp on texel centres. */
export function bakeRamp(ramp: Ramp): Uint8Array {
  const texels = new Uint8ClampedArray(RAMP_TEXELS * 4).fill(255);
  for (let i = 0; i < RAMP_TEXELS; i++)
    texels.set(
      rampColour(ramp, i / (RAMP_TEXELS - 1)).map((value) => value * 255),
      i * 4,
    );
  return new Uint8Array(texels.buffer);
}
