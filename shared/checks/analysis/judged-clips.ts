// The clips whose keys are looked at. Tracks may share their keys, so a small file can ask for any amount of work.
import type { Clip } from '../../animation/clip.js';
import { describeLimit, LIMITS } from '../../limits.js';
import { type Context, once } from '../rule.js';

/** In the file's order, each clip that fits what the earlier ones have left of the limits. */
export const judgedClipsOf = once(({ rig }): Clip[] => {
  let left: number = LIMITS.judgedValues.most;
  return rig.clips.filter(({ tracks }) => {
    const curves = tracks.flatMap((track) => track.stored);
    const values = curves.reduce((sum, curve) => sum + curve.values.length, 0);
    if (values > left || curves.some(({ times }) => times.length > LIMITS.trackKeys.most)) return false;
    left -= values;
    return true;
  });
});

export function unjudgedClips(context: Context): Clip[] {
  const judged = new Set(judgedClipsOf(context));
  return context.rig.clips.filter((clip) => !judged.has(clip));
}

export const KEY_LIMITS = `${describeLimit('trackKeys')}, and ${describeLimit('judgedValues')}`;
