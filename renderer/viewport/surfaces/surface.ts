import type { Ramp } from './ramps.js';

/** Writes four numbers a vertex for one part. */
export type Paint = (part: number, out: Float32Array) => void;

/** What colours a view's skin. A new object repaints; a `live` one also repaints whenever the pose changes. */
export type Surface =
  | { readonly kind: 'shaded' | 'clay' | 'hollow' | 'normals' }
  /** The paint is sRGB. */
  | { readonly kind: 'colours'; readonly paint: Paint; readonly live: boolean }
  /** The paint's x runs from 0 to 1 along the ramp. With `greyZero`, exactly 0 is grey instead. */
  | {
      readonly kind: 'ramp';
      readonly paint: Paint;
      readonly live: boolean;
      readonly ramp: Ramp;
      readonly greyZero: boolean;
    }
  /** The paint is a world position; the ramp shows how far the GPU's own is from it, up to `metres`. */
  | {
      readonly kind: 'distance';
      readonly paint: Paint;
      readonly live: true;
      readonly ramp: Ramp;
      readonly metres: number;
    };

export interface Legend {
  readonly title: string;
  /** Labels are spread evenly under the ramp. */
  readonly scale?: { readonly ramp: Ramp; readonly labels: readonly string[] };
  readonly swatches?: readonly { readonly colour: string; readonly label: string }[];
}
