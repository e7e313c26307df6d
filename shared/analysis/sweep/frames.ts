// Which frames a sweep visits.

import { isOnWayOut, jointMotionClip } from '../../humanoid/joint-motion.js';
import { describeLimit, LIMITS } from '../../limits.js';
import type { Clip } from '../../rig/clip.js';
import { frameAt, frameCount, frameTimes, timeOfFrame } from '../../rig/frames.js';
import { counted } from '../../text.js';
import type { RigAnalysis } from '../analysis.js';

/** A time in a clip, or the rest pose. */
export interface ClipTime {
  readonly clip: Clip | null;
  readonly time: number;
}

export const AT_REST: ClipTime = { clip: null, time: 0 };

/** Posing a node takes about as long as skinning and measuring this many vertices. */
export const NODE_COST = 5;

const SWEEP_LIMITS = `${describeLimit('sweptFrames')}, and ${describeLimit('sweptVertices')}`;

/**
 * The clips that are played: in their order, each that fits what the earlier ones have left of the limits. The rest are
 * left out whole, since a sample of their frames would take as long and still give no verdict.
 */
export function withinSweepLimits<Played extends Pick<Clip, 'name'>>(
  { rig: { nodes, parts, skins }, leaveOut }: RigAnalysis,
  clips: readonly Played[],
  countOf: (clip: Played) => number,
): Played[] {
  const posed = skins.reduce((sum, { joints }) => sum + joints.length, nodes.count);
  const cost = parts.reduce((sum, { geometry }) => sum + geometry.vertexCount, posed * NODE_COST);
  let left = Math.min(LIMITS.sweptFrames.max, LIMITS.sweptVertices.max / cost);
  const played: Played[] = [];
  for (const clip of clips) {
    const count = countOf(clip);
    if (count > left) continue;
    left -= count;
    played.push(clip);
  }
  if (played.length < clips.length) {
    const fitting = new Set(played);
    const [first, ...others] = clips.filter((clip) => !fitting.has(clip));
    const names = others.length > 0 ? `${first.name} and ${counted(others.length, 'other clip')}` : first.name;
    leaveOut(`The frames of ${names} were not played. The limits are ${SWEEP_LIMITS}.`);
  }
  return played;
}

/** The clips whose every frame a rule skins. */
export const sweptClipsOf = (analysis: RigAnalysis): Clip[] =>
  withinSweepLimits(analysis, motionOf(analysis), frameCount);

/** Every frame of the clips, with their ends where those fall between frames. */
export function framesOf(clips: readonly Clip[]): ClipTime[] {
  return clips.flatMap((clip) => {
    // A generated clip has its extremes on its keys, and nothing of note between them.
    const keyed = clip.origin === 'generated' ? clip.tracks.flatMap((track) => [...track.curves[0].times]) : null;
    return [...new Set(keyed ?? frameTimes(clip))].map((time) => ({ clip, time }));
  });
}

/** For clips from `motionOf` and `rangeOfMotion`: their frames, without those of the range of motion that repeat a pose. */
export const distinctFramesOf = (clips: readonly Clip[]): ClipTime[] =>
  framesOf(clips).filter(({ clip, time }) => clip?.origin !== 'generated' || isOnWayOut(time));

/** In frames. A key nearer to a frame than this is on it, with its time rounded. */
const ON_FRAME = 0.05;

/** In order, the times of the clip's keys that playing it frame by frame, at that rate, would pass over. */
export function keysBetweenFrames({ tracks, frameRate: own }: Clip, frameRate = own): number[] {
  const found = new Set<number>();
  for (const times of new Set(tracks.flatMap(({ curves }) => curves.map((curve) => curve.times)))) {
    for (const time of times) {
      if (Math.abs(time - timeOfFrame(frameAt(time, frameRate), frameRate)) * frameRate > ON_FRAME) found.add(time);
    }
  }
  return [...found].sort((a, b) => a - b);
}

/** The frames of a clip from one time to another, in seconds, both included. */
export const framesBetween = (clip: Clip, from: number, to: number): ClipTime[] =>
  frameTimes({ ...clip, start: Math.max(clip.start, from), end: Math.min(clip.end, to) }).map((time) => ({
    clip,
    time,
  }));

export function rangeOfMotion({ rig }: RigAnalysis): Clip[] {
  const clip = jointMotionClip(rig);
  return clip ? [clip] : [];
}

/** Whether any of the rig's clips moves a node. */
export const hasMotion = ({ rig }: RigAnalysis): boolean =>
  rig.clips.some(({ tracks }) => tracks.some((track) => track.property !== 'weights'));

/** The rig's clips or, where none of them moves a node, its range of motion. */
export const motionOf = (analysis: RigAnalysis): readonly Clip[] =>
  hasMotion(analysis) ? analysis.rig.clips : rangeOfMotion(analysis);
