// The generated clip by which a rig with no animation is judged: each joint in turn and then, for a humanoid, everyday
// motion of the whole body.

import { getOrInsert } from '../groups.js';
import { type Clip, straightTrack, type Track, withTracks } from '../rig/clip.js';
import { withAllParts } from '../rig/levels.js';
import type { Rig } from '../rig/rig.js';
import { everydayMotion } from './everyday/everyday-motion.js';
import { jointMotionClip, jointMotionSteps, type MotionStep } from './joint-motion.js';

interface Motion {
  readonly clip: Clip | null;
  readonly steps: readonly MotionStep[];
}

const motions = new WeakMap<Rig, Motion>();

/** Null when the rig has nothing to bend. One Rig always gives the same Clip object. */
export const rangeOfMotionClip = (rig: Rig): Clip | null => motionOf(rig).clip;

/** The clip's steps in order, end to end. */
export const rangeOfMotionSteps = (rig: Rig): readonly MotionStep[] => motionOf(rig).steps;

/** What the clip is moving at a time, which clamps to the clip. Null when there is no clip. */
export function rangeOfMotionAt(rig: Rig, seconds: number): MotionStep | null {
  // Most rules ask only about the single joints, and need not wait for the rest to be generated.
  const steps = seconds <= (jointMotionSteps(rig).at(-1)?.end ?? 0) ? jointMotionSteps(rig) : rangeOfMotionSteps(rig);
  return steps.find((step) => seconds < step.end) ?? steps.at(-1) ?? null;
}

/** False only in a step of the range of motion that a body cannot be relied on to take. */
export const isReachable = (rig: Rig, { clip, time }: { clip: Clip | null; time: number }): boolean =>
  clip?.origin !== 'generated' || rangeOfMotionAt(rig, time)?.reachable === true;

const motionOf = (rig: Rig): Motion =>
  getOrInsert(motions, withAllParts(rig), () => {
    const [clip, steps] = [jointMotionClip(rig), jointMotionSteps(rig)];
    const everyday = clip && everydayMotion(withAllParts(rig), clip);
    if (!everyday) return { clip, steps };
    const keyOf = ({ node, property }: Track): string => `${node} ${property}`;
    const tracks = new Map(clip.tracks.map((track) => [keyOf(track), track]));
    for (const track of everyday.tracks) tracks.set(keyOf(track), joined(tracks.get(keyOf(track)), track));
    return { clip: withTracks(clip, [...tracks.values()]), steps: [...steps, ...everyday.steps] };
  });

/** The first ends at rest, and the second starts there. */
function joined(first: Track | undefined, second: Track): Track {
  if (!first || second.property === 'weights') return second;
  const [[before], [after]] = [first.curves, second.curves];
  const kept = before.times.filter((time) => time < after.times[0]);
  const values = Float32Array.of(...before.values.subarray(0, kept.length * before.width), ...after.values);
  return straightTrack(second.node, second.property, Float32Array.of(...kept, ...after.times), values);
}
