// The viewport's choices by name, for programs that cannot import the page. The headless page is typed against both.
export const VIEW_NAMES = [
  'shaded',
  'clay',
  'wireframe',
  'normals',
  'weights',
  'joints',
  'influences',
  'stretch',
  'poke-through',
  'gpu-cpu',
  'difference',
  'facing',
] as const;
export const CAMERA_NAMES = ['three-quarter', 'front', 'back', 'right', 'left', 'top', 'bottom'] as const;
export const OVERLAY_NAMES = ['skeleton', 'names', 'axes', 'wire', 'grid', 'ghosts', 'trails', 'footprints'] as const;
export const RAMPS_NAMES = ['spectrum', 'colour-blind'] as const;
export type ViewName = (typeof VIEW_NAMES)[number];
export type CameraName = (typeof CAMERA_NAMES)[number];
export type OverlayName = (typeof OVERLAY_NAMES)[number];
export type RampsName = (typeof RAMPS_NAMES)[number];

/** The viewport's camera: it looks at `target` from `distance` metres away. Angles are in degrees. */
export interface Camera {
  readonly target: [x: number, y: number, z: number];
  readonly yaw: number;
  readonly pitch: number;
  readonly distance: number;
  readonly orthographic: boolean;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A contact sheet's margins, in CSS pixels: round each cell, above them all, and below each. */
export const SHEET = { gap: 12, heading: 84, caption: 26 } as const;

export function sheetSize(cell: Size, cells: number, across: number): Size {
  const { gap, heading, caption } = SHEET;
  return {
    width: gap + across * (cell.width + gap),
    height: heading + Math.ceil(cells / across) * (cell.height + caption + gap),
  };
}

/** The viewport's background. */
export const BACKGROUND = '#2a2c31';

/** RGBA bytes, row by row. */
export interface Picture extends Size {
  readonly data: Uint8Array;
}

export interface PictureDifference {
  /** Pixels that are not background in one picture or the other. */
  readonly modelPixels: number;
  readonly differingPixels: number;
}

/** Rounding in the last bit of a position or a normal moves a channel by up to this much, of 255. */
const CHANNEL_TOLERANCE = 2;
/** The fraction of the model's pixels in which GPU and CPU skinning may differ. */
export const PIXEL_TOLERANCE = 0.001;

/** Compares two equally large pictures of a model on the plain background. */
export function comparePictures(a: Picture, b: Picture): PictureDifference {
  const background = Uint8Array.from([1, 3, 5], (at) => Number.parseInt(BACKGROUND.slice(at, at + 2), 16));
  const differs = (one: Uint8Array, at: number, other: Uint8Array, from: number): boolean =>
    Math.abs(one[at] - other[from]) > CHANNEL_TOLERANCE ||
    Math.abs(one[at + 1] - other[from + 1]) > CHANNEL_TOLERANCE ||
    Math.abs(one[at + 2] - other[from + 2]) > CHANNEL_TOLERANCE;
  let modelPixels = 0;
  let differingPixels = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    if (differs(a.data, at, background, 0) || differs(b.data, at, background, 0)) modelPixels++;
    if (differs(a.data, at, b.data, at)) differingPixels++;
  }
  return { modelPixels, differingPixels };
}

/** Two blank pictures prove nothing, so they do not match. */
export function picturesMatch({ modelPixels, differingPixels }: PictureDifference): boolean {
  return modelPixels > 0 && differingPixels <= modelPixels * PIXEL_TOLERANCE;
}
