import type { RigAnalysis } from '../analysis/analysis.js';
import { deformingBonesOf } from './bind/deforming-bones.js';
import { byVertex, regionOf } from './bind/region.js';
import { seatsOf } from './bind/seats.js';
import { heldAnchors, weigh } from './bind/weigh.js';
import { setWeights, type WeightsPatch } from './influences.js';

/**
 * Gives skinned vertices of one level the weights of the source surface where the two match in place and facing, and
 * fills in the rest smoothly, led by the skeleton. With no source, the skeleton decides alone. The sources are other
 * vertices, of any level, that have sound weights or are rigid.
 */
export function transferWeights(
  analysis: RigAnalysis,
  vertices: readonly number[],
  isSource: (vertex: number) => boolean,
): WeightsPatch {
  const region = regionOf(analysis, vertices);
  const seats = seatsOf(analysis, region, deformingBonesOf(analysis));
  const blends = weigh(analysis, region, seats, isSource, heldAnchors(analysis, region, isSource));
  return setWeights(analysis, byVertex(region, vertices, blends));
}
