import { footingOf } from '../analysis/gait/contacts.js';
import { fitTravel } from '../analysis/gait/corrections.js';
import { slideIn, slidesOf } from '../analysis/gait/slides.js';
import { correctedClip } from '../analysis/motion/clip-correction.js';
import { nameOf } from '../analysis/names.js';
import { setCurves } from '../edit/keys.js';
import { pinFeet } from '../edit/pin-feet.js';
import { InputError } from '../errors.js';
import { formatSpeed } from '../text.js';
import { clipAt } from './places.js';
import { AT_CLIP, defineRepair, guess } from './repair.js';

export const footSlide = defineRepair({
  request: AT_CLIP,
  offers: ({ kind }) => [
    kind === 'travel'
      ? guess('Fit travel', 'Scales the root motion to the speed at which the feet step.')
      : guess('Pin feet', 'Bends the legs so that each planted foot stays put.'),
  ],
  patch(analysis, requests) {
    const clips = new Set(requests.map(({ clip }) => clipAt(analysis, clip)));
    const repaired = slidesOf(analysis)
      .filter(({ footing }) => clips.has(footing.clip))
      .map(({ kind, footing, contact }) => {
        const { clip, travelSpeed } = footing;
        const correction = kind === 'travel' ? fitTravel(analysis, footing) : pinFeet(footing);
        if (!correction) {
          const foot = nameOf(analysis, contact.foot.node);
          throw new InputError(`${foot} cannot be pinned, since ${clip.name} keys no hip and knee that it hangs from.`);
        }
        // The guard would take a clip that is no longer a gait for one that no longer slides.
        const after = footingOf(analysis.rig, correctedClip(clip, correction));
        if (!after || slideIn(after)?.kind === kind)
          throw new InputError(`The repair was not made, since the feet would still slide in ${clip.name}.`);
        const change =
          kind === 'travel'
            ? `Changed the travel of ${clip.name} from ${formatSpeed(travelSpeed)} to ${formatSpeed(after.travelSpeed)}.`
            : `Pinned the planted feet in ${clip.name}.`;
        return { correction, change };
      });
    return {
      ...setCurves(analysis.rig, new Map(repaired.flatMap(({ correction }) => [...correction]))),
      changes: repaired.map(({ change }) => change),
    };
  },
});
