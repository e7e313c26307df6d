import * as z from 'zod/mini';
import { type RigAnalysis, skeletonOf } from '../analysis/analysis.js';
import { coversOf } from '../analysis/cover/cover.js';
import { isWorthListing, swingingJointOf } from '../analysis/cover/poke-throughs.js';
import type { Sighting } from '../analysis/cover/sightings.js';
import { meshNameOf, nameOf } from '../analysis/names.js';
import type { Blend } from '../analysis/weights/weights.js';
import { agree, listed, percent } from '../checks/wording.js';
import { type CoverFit, fitCover } from '../edit/cover/cover-weights.js';
import { setWeights } from '../edit/influences.js';
import { InputError } from '../errors.js';
import { profileFor } from '../skin/targets/profile.js';
import { counted } from '../text.js';
import { describeByMesh } from './places.js';
import { AT_PRIMITIVE, defineRepair, guess } from './repair.js';

/** New weights must leave at most this share of what showed, to be worth giving up the authored ones. */
const WORTHWHILE = 0.5;

const BEYOND_WEIGHTS = 'Widen the cover there, add a corrective shape, or delete the faces beneath it.';

export const pokeThrough = defineRepair({
  // The last of a finding's nodes is the cover's.
  request: z.extend(AT_PRIMITIVE, { nodes: z.array(z.int()) }),
  offers: ({ kind }) =>
    kind === 'motion'
      ? [guess('Reweight the cover', 'Changes the weights of the cover alone, round the places that show.')]
      : [],
  followsOutfit: true,
  patch(analysis, requests) {
    const { rig, target } = analysis;
    const { shown } = skeletonOf(analysis);
    const most = target ? profileFor(target, rig.source.format).influences : Infinity;
    const refusals = new Set<string>();
    const isChosen = (poke: Sighting): boolean => {
      const [inner, outer] = [rig.parts[poke.inner], rig.parts[poke.outer]];
      const isNamed = requests.some(({ mesh, nodes }) => mesh === inner.mesh && nodes.at(-1) === shown[outer.node]);
      if (!isNamed || !isWorthListing(analysis, poke)) return false;
      const [name, swinging] = [meshNameOf(analysis, poke.outer), swingingJointOf(analysis, poke)];
      if (outer.skin < 0) refusals.add(`${name} has no weights to change. Bind it first.`);
      else if (swinging >= 0)
        refusals.add(`${name} hangs on ${nameOf(analysis, swinging)}, and new weights would stop it swinging.`);
      return outer.skin >= 0 && swinging < 0;
    };
    const blends = new Map<number, Blend>();
    const changes: string[] = [];
    for (const cover of coversOf(analysis).values()) {
      const fit = fitCover(analysis, cover, isChosen, most);
      if (!fit) continue;
      if (fit.after.volume > WORTHWHILE * fit.before.volume) {
        refusals.add(`No weights were found that cover even half of what shows. ${BEYOND_WEIGHTS}`);
        continue;
      }
      for (const [vertex, blend] of fit.blends) blends.set(vertex, blend);
      changes.push(describeFit(analysis, fit));
    }
    if (changes.length === 0 && refusals.size > 0) throw new InputError([...refusals].join(' '));
    return { ...setWeights(analysis, blends), changes };
  },
});

const leftOf = ({ before, after }: Pick<CoverFit, 'before' | 'after'>): string => percent(after.volume / before.volume);

function describeFit(analysis: RigAnalysis, fit: CoverFit): string {
  const { count, before, after } = fit.heldOut;
  const now =
    after.frames === 0
      ? 'none does'
      : `${after.frames} ${agree(after.frames, 'does', 'do')}, with ${leftOf(fit.heldOut)} of the volume`;
  return [
    `Reweighted ${listed(describeByMesh(analysis, fit.blends.keys()))}.`,
    before.frames > 0 &&
      `Of ${counted(count, 'frame')} held out of the fit, ${before.frames} showed something, and now ${now}.`,
    fit.fallsShort &&
      `Weights could not cover the last ${leftOf(fit)}, in ${counted(fit.after.frames, 'frame')}. ${BEYOND_WEIGHTS}`,
  ]
    .filter(Boolean)
    .join(' ');
}
