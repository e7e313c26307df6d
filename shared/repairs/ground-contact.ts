import { lowerBody } from '../analysis/gait/corrections.js';
import { offFloorOf } from '../analysis/gait/ground.js';
import { setCurves } from '../edit/keys.js';
import { InputError } from '../errors.js';
import { formatLength } from '../text.js';
import { clipAt } from './places.js';
import { AT_CLIP, defineRepair, guess } from './repair.js';

export const groundContact = defineRepair({
  request: AT_CLIP,
  offers: () => [
    guess('Stand on floor', 'Moves the whole clip up or down, so that its planted feet are on the floor.'),
  ],
  patch(analysis, requests) {
    const clips = new Set(requests.map(({ clip }) => clipAt(analysis, clip)));
    const found = offFloorOf(analysis).filter(({ footing }) => clips.has(footing.clip));
    const curves = found.flatMap(({ footing, height }) => {
      const correction = lowerBody(analysis, footing, height);
      if (correction.size === 0)
        throw new InputError(
          `${footing.clip.name} cannot be moved, since it has no position keys on its hips or root.`,
        );
      return [...correction];
    });
    return {
      ...setCurves(analysis.rig, new Map(curves)),
      changes: found.map(
        ({ footing, height }) =>
          `${height > 0 ? 'Lowered' : 'Raised'} ${footing.clip.name} by ${formatLength(Math.abs(height))}.`,
      ),
    };
  },
});
