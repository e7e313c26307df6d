import type { Metric } from '../sweep.js';

/** Each vertex of the first sample is tied to a point on a triangle of the second. */
export interface Ties {
  /** Group g has the ties from starts[g] up to starts[g + 1]. */
  readonly starts: Uint32Array;
  /** Three a tie: places in the second sample, and their barycentric weights. */
  readonly corners: Uint32Array;
  readonly fractions: Float32Array;
  /** By tie: the metres by which its ends may be apart. */
  readonly slacks: Float32Array;
}

/** Metres beyond its slack. */
export function partingOf(
  { corners, fractions, slacks }: Ties,
  positions: readonly Float32Array[],
  tie: number,
): number {
  let squared = 0;
  for (let axis = 0; axis < 3; axis++) {
    let gap = positions[0][tie * 3 + axis];
    for (let at = tie * 3; at < tie * 3 + 3; at++) gap -= fractions[at] * positions[1][corners[at] * 3 + axis];
    squared += gap * gap;
  }
  return squared < Infinity ? Math.sqrt(squared) - slacks[tie] : 0;
}

/** By group: the mean of how far its ties part, so that one stray vertex does not choose the frame. */
export const PARTING: Metric<Ties> = {
  name: 'parting',
  valueCount: ({ starts }) => starts.length - 1,
  measure(ties, { positions }, out, at) {
    const { starts } = ties;
    for (let group = 0; group + 1 < starts.length; group++) {
      let sum = 0;
      for (let tie = starts[group]; tie < starts[group + 1]; tie++) sum += Math.max(0, partingOf(ties, positions, tie));
      out[at + group] = sum / (starts[group + 1] - starts[group]);
    }
  },
};
