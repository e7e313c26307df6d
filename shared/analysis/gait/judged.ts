// The gaits and idles whose feet are judged.
import { cached } from '../analysis.js';
import { bodyOf } from '../motion/body.js';
import { keyedBones } from '../motion/bone-lengths.js';
import { isNamedOffItsFeet } from '../motion/clip-names.js';
import { isAdditive, scaleFaultsOf } from '../motion/scale-faults.js';
import { judgedClipsOf } from '../motion/track-keys.js';
import { hasMotion, withinSweepLimits } from '../sweep/frames.js';
import { type Footing, footingOf } from './contacts.js';
import { legsOf } from './feet.js';
import { sampleCountOf } from './foot-paths.js';

/** Keys in another scale have a rule of their own, and so does all that follows from them. */
export const judgedFootingsOf = cached((analysis): Footing[] => {
  const body = hasMotion(analysis) && bodyOf(analysis);
  if (!body || !legsOf(analysis.rig)) return [];
  const misscaled = new Set(scaleFaultsOf(analysis).map(({ clip }) => clip));
  const clips = judgedClipsOf(analysis).filter(
    (clip) => !isNamedOffItsFeet(clip) && !misscaled.has(clip) && !isAdditive(clip, keyedBones(analysis, body, clip)),
  );
  return withinSweepLimits(analysis, clips, sampleCountOf).flatMap((clip) => footingOf(analysis.rig, clip) ?? []);
});
