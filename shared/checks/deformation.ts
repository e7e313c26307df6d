// What the deformation rules look at: the skin with all other causes taken out.
import { counted } from '../text.js';
import { weightsBinding } from './analysis/bindings.js';
import { groupBy, type Lists } from './analysis/groups.js';
import { layoutOf } from './analysis/layout.js';
import { findTwins, seamsOf } from './analysis/seams.js';
import { linkPoints, surfaceOf } from './analysis/surface.js';
import type { Weights } from './analysis/weights.js';
import { type Context, once } from './rule.js';
import { brokenKeysOf } from './rules/key-invalid.js';
import { disordersOf } from './rules/key-order.js';
import { overshootsOf } from './rules/overshoot.js';
import { popsOf } from './rules/pop.js';
import { flipsOf } from './rules/rotation-flip.js';
import { type Binding, frameCount, MOST_FRAMES, type Moment, momentsOf, motionOf } from './sweep.js';
import { listed } from './wording.js';

export interface Deformation {
  readonly weights: Weights;
  readonly binding: Binding;
  /** Between vertices that stand for all those with their place and weights. */
  readonly neighbours: Lists;
  /** Every frame that no clip rule has found fault with. */
  readonly moments: readonly Moment[];
}

export const deformationOf = once((context): Deformation => {
  const { weights } = seamsOf(context);
  const troubles = groupBy(
    [
      ...brokenKeysOf(context),
      ...disordersOf(context),
      ...flipsOf(context).played,
      ...popsOf(context).filter(({ kind }) => kind !== 'jump'),
      ...overshootsOf(context),
    ],
    (trouble) => trouble.clip,
  );
  const moments = motionOf(context).flatMap((clip) => {
    // Sorted by start, one pass over frames and troubles together finds the frames inside any of them.
    const ahead = (troubles.get(clip) ?? []).toSorted((a, b) => b.from - a.from);
    let until = Number.NEGATIVE_INFINITY;
    return momentsOf([clip]).filter(({ time }) => {
      while (ahead.length > 0 && ahead[ahead.length - 1].from <= time)
        until = Math.max(until, ahead.pop()?.to ?? until);
      return time > until;
    });
  });
  const neighbours = linkPoints(surfaceOf(context).triangles, findTwins(context, weights));
  return { weights, binding: weightsBinding(context, weights), neighbours, moments };
});

/** Why a deformation rule cannot see all that it should, if so. */
export function deformationGap(context: Context): string | null {
  const clips = motionOf(context);
  if (surfaceOf(context).triangles.length === 0) return 'The file has no skinned faces.';
  if (clips.length === 0) return 'The file has no clip, and its skeleton has nothing to bend.';
  const long = clips.filter((clip) => clip.origin !== 'generated' && frameCount(clip) > MOST_FRAMES);
  if (long.length === 0) return null;
  return `Only ${counted(MOST_FRAMES, 'frame')}, evenly spread, were skinned of ${listed(long.map(({ name }) => name))}.`;
}

/** Writes how many times its bound size the node is, along the axes where that is least and most. */
export function scaleRange(context: Context, worlds: Float64Array, node: number, out: Float64Array): void {
  const bound = layoutOf(context).worlds;
  out[0] = Infinity;
  out[1] = 0;
  for (let at = node * 16; at < node * 16 + 12; at += 4) {
    const now = worlds[at] ** 2 + worlds[at + 1] ** 2 + worlds[at + 2] ** 2;
    const ratio = Math.sqrt(now / (bound[at] ** 2 + bound[at + 1] ** 2 + bound[at + 2] ** 2));
    out[0] = Math.min(out[0], ratio);
    out[1] = Math.max(out[1], ratio);
  }
}
