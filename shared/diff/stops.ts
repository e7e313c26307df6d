// The poses in which two files are compared.
import { AT_REST, type ClipTime, framesOf, keysBetweenFrames, withinSweepLimits } from '../analysis/sweep/frames.js';
import { jointMotionClip, jointMotionSteps } from '../humanoid/joint-motion.js';
import { frameCount } from '../rig/frames.js';
import type { Comparison } from './comparison.js';
import { shiftBetween } from './pairing.js';

export interface Stop extends ClipTime {
  readonly old: ClipTime;
  /** Exporters bake curves to frames, so between frames only what can be seen is a difference. */
  readonly between: boolean;
}

/** Seconds. Keys nearer than this are one key, rounded in two ways. */
const SAME_KEY = 1e-4;

/** The rest pose, the frames and keys of either file in each clip that both have, and the range of motion's extremes. */
export function stopsOf({ before, after, clipMap }: Comparison): Stop[] {
  const stops: Stop[] = [{ ...AT_REST, old: AT_REST, between: false }];
  const bothGltf = [before, after].every(({ rig }) => rig.source.format === 'gltf');
  const shared = after.rig.clips.flatMap((clip, index) => {
    const old = before.rig.clips[clipMap[index]];
    if (!old) return [];
    const shift = shiftBetween(old, clip, bothGltf);
    const keys = [...keysBetweenFrames(clip), ...keysBetweenFrames(old).map((time) => time - shift)].sort(
      (a, b) => a - b,
    );
    // At the later of the two, a step has been taken in both files.
    return { name: clip.name, clip, old, shift, keys: keys.filter((time, at) => !(keys[at + 1] - time < SAME_KEY)) };
  });
  const played = withinSweepLimits(
    after,
    shared,
    ({ clip, old, keys }) => Math.max(frameCount(clip), frameCount(old)) + keys.length,
  );
  for (const { clip, old, shift, keys } of played) {
    const add = (time: number, oldTime: number, between: boolean): void => {
      stops.push({ clip, time, old: { clip: old, time: oldTime }, between });
    };
    const frames = framesOf([clip]).map(({ time }) => time);
    for (const [at, time] of frames.entries()) {
      add(time, Math.fround(time + shift), false);
      if (at > 0) add((frames[at - 1] + time) / 2, (frames[at - 1] + time) / 2 + shift, true);
    }
    for (const { time } of framesOf([old])) {
      const outside = time - shift < clip.start || time - shift > clip.end;
      if (outside || old.frameRate !== clip.frameRate) add(Math.fround(time - shift), time, !outside);
    }
    for (const time of keys) add(time, time + shift, true);
  }
  const range = jointMotionClip(after.rig);
  for (const { peak } of jointMotionSteps(after.rig))
    stops.push({ clip: range, time: peak, old: AT_REST, between: false });
  return stops;
}
