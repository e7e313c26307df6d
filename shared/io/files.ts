import type { Clip } from '../rig/clip.js';

/** A file that holds one clip of named curves, and no nodes. */
export interface CurveFile {
  readonly kind: 'clip' | 'presets';
  /** It has named curves and no tracks. */
  readonly clip: Clip;
  /** Set where its paths and values are known to be those of Unity's own importer, whatever the model's format. */
  readonly forModelImporter?: boolean;
  /** A sentence for the user who opens it and sees no character move. */
  readonly whyNothingMoves: string;
  /** What is left out, a sentence each. */
  readonly notices: readonly string[];
}

export interface WrittenFile {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** What was changed, and what the format cannot hold, a sentence each. */
  readonly notes: readonly string[];
}
