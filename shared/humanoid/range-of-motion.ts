// The generated clip by which a rig with no animation is judged: each joint in turn and then, for a humanoid, everyday
// motion of the whole body.

import { getOrInsert } from '../groups.js';
import { type Clip, straightTrack, type Track } from '../rig/clip.js';
import { withAllParts } from '../rig/levels.js';
import type { Rig } from '../rig/rig.js';
import { type EverydayMotion, everydayMotion } from './everyday/everyday-motion.js';
import { jointMotionClip, jointMotionSteps, type MotionStep } from './joint-motion.js';

const everydays = new WeakMap<Rig, EverydayMotion | null>();
const clips = new WeakMap<Rig, Clip | null>();
const allSteps = new WeakMap<Rig, readonly MotionStep[]>();

/** Null when the rig has nothing to bend. One Rig always gives the same Clip object. */
export const rangeOfMotionClip = (rig: Rig): Clip | null =>
  getOrInsert(clips, withAllParts(rig), () => rangeOfMotionFor(rig));

/** The clip's steps in order, end to end. */
export const rangeOfMotionSteps = (rig: Rig): readonly MotionStep[] =>
  getOrInsert(allSteps, withAllParts(rig), () => [...jointMotionSteps(rig), ...(everydayOf(rig)?.steps ?? [])]);

/** What the clip is moving at a time, which clamps to the clip. Null when there is no clip. */
export function rangeOfMotionAt(rig: Rig, seconds: number): MotionStep | null {
  // Most rules ask only about the single joints, and need not wait for the rest to be generated.
  const steps = seconds <= (jointMotionSteps(rig).at(-1)?.end ?? 0) ? jointMotionSteps(rig) : rangeOfMotionSteps(rig);
  return steps.find((step) => seconds < step.end) ?? steps.at(-1) ?? null;
}

/** False only in a step of the range of motion that a body cannot be relied on to take. */
export const isReachable = (rig: Rig, { clip, time }: { clip: Clip | null; time: number }): boolean =>
  clip?.origin !== 'generated' || rangeOfMotionAt(rig, time)?.reachable === true;

/** The clip. Given times, it is quicker to make, and is right at those times alone. */
export function rangeOfMotionFor(rig: Rig, seconds?: readonly number[]): Clip | null {
  const [clip, everyday] = [jointMotionClip(rig), everydayOf(rig)];
  if (!clip || !everyday) return clip;
  let tracks: Track[] | undefined;
  return {
    ...clip,
    end: everyday.steps[everyday.steps.length - 1].end,
    // Made when it is first played. The window lists this clip for every character that it opens.
    get tracks() {
      tracks ??= followedBy(clip.tracks, everyday.tracksFor(seconds));
      return tracks;
    },
  };
}

function followedBy(first: readonly Track[], second: readonly Track[]): Track[] {
  const keyOf = ({ node, property }: Track): string => `${node} ${property}`;
  const tracks = new Map(first.map((track) => [keyOf(track), track]));
  for (const track of second) tracks.set(keyOf(track), joined(tracks.get(keyOf(track)), track));
  return [...tracks.values()];
}

const everydayOf = (rig: Rig): EverydayMotion | null =>
  getOrInsert(everydays, withAllParts(rig), () => {
    const clip = jointMotionClip(rig);
    return clip && everydayMotion(withAllParts(rig), clip);
  });

/** The first ends at rest, and the second starts there. */
function joined(first: Track | undefined, second: Track): Track {
  if (!first || second.property === 'weights') return second;
  const [[before], [after]] = [first.curves, second.curves];
  const kept = before.times.filter((time) => time < after.times[0]);
  const values = Float32Array.of(...before.values.subarray(0, kept.length * before.width), ...after.values);
  return straightTrack(second.node, second.property, Float32Array.of(...kept, ...after.times), values);
}
