// Loops whose first keys belong to no motion, as when an exporter puts the rest pose on the first frame.
import { restValueOf } from '../../animation/pose.js';
import { sumBy } from '../../groups.js';
import type { Clip, Track } from '../../rig/clip.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { isNamedLoop } from './clip-names.js';
import { gapOf, type TrackEvent } from './track-displacement.js';
import { changingTracksOf, judgedClipsOf, sampleAt } from './track-keys.js';

const DEGREE = Math.PI / 180;
/** More frames than this in another pose are a lead-in, and no stray keys. */
const MAX_FRAMES = 3;
/** A clip of fewer frames has too little motion to compare its start with. */
const MIN_CLIP_FRAMES = 8;
/** How many times farther than the motion on either side of the loop's seam a stray key jumps. */
const CONTRAST = 3;
/** The same where the key is also the rest pose, which no gait passes through with every joint at once. */
const REST_CONTRAST = 1.3;
/** A track that moves less than this takes no part, and a key this near to a value holds it. */
const [MIN_MOVE, SAME] = [2 * DEGREE, 0.5 * DEGREE];
/** It takes this many joints, and this fraction of those that move, to speak for the whole pose. */
const [MIN_JOINTS, MIN_FRACTION] = [3, 0.25];

/** A track about the seam of its loop, in radians or their like. */
interface Seam {
  readonly track: Track;
  /** From the last of the suspect frames to the next. */
  readonly jump: number;
  /** From the clip's last frame to its first, and to the first that is not suspect. */
  readonly gap: number;
  readonly gapWithout: number;
  /** The most that it goes in a frame, just after the suspect frames or just before the end. */
  readonly pace: number;
  readonly startsAtRest: boolean;
  /** The values on the clip's last frame, and on the first that is not suspect. */
  readonly last: Float64Array;
  readonly next: Float64Array;
}

export interface StrayStart extends TrackEvent {
  /** The track comes round, so that its first key should be a copy of its last. Root motion does not. */
  readonly wraps: boolean;
}

export const strayStartsOf = cached((analysis): StrayStart[] =>
  judgedClipsOf(analysis).flatMap((clip) => {
    if ((clip.end - clip.start) * clip.frameRate < MIN_CLIP_FRAMES) return [];
    const finders = changingTracksOf(analysis, clip).map((track) => seamFinder(analysis, clip, track));
    for (let frames = 1; frames <= MAX_FRAMES; frames++) {
      const seams = finders
        .map((seamAfter) => seamAfter(frames))
        .filter(({ jump, gap, pace }) => Math.max(jump, gap, pace) > MIN_MOVE);
      const found = findStrayStart(analysis, clip, frames, seams);
      if (found.length > 0) return found;
    }
    return [];
  }),
);

function findStrayStart(analysis: RigAnalysis, clip: Clip, frames: number, seams: readonly Seam[]): StrayStart[] {
  const least = analysis.thresholds.popDegrees * DEGREE;
  const turning = seams.filter(({ track }) => track.property === 'rotation');
  const isPose = (count: number): boolean => count >= Math.max(MIN_JOINTS, MIN_FRACTION * turning.length);
  const total = (field: 'jump' | 'gap' | 'gapWithout' | 'pace'): number =>
    Math.sqrt(sumBy(turning, (seam) => seam[field] ** 2));

  // Without the suspect frames the loop closes, and with them it jumps on the way in and on the way out.
  const standsOut = (of: (field: 'jump' | 'gap' | 'gapWithout' | 'pace') => number, contrast: number): boolean =>
    Math.min(of('jump'), of('gap')) > Math.max(least, contrast * of('pace')) &&
    of('gapWithout') < Math.min(of('gap') / 2, (frames + 1) * of('pace') + MIN_MOVE);
  const odd = seams.filter((seam) => standsOut((field) => seam[field], CONTRAST));
  const isRestPose =
    isPose(turning.length) && turning.every(({ startsAtRest }) => startsAtRest) && standsOut(total, REST_CONTRAST);
  const isWholePose = isRestPose || (isPose(odd.length) && standsOut(total, CONTRAST));
  // One joint may well snap at the start of an action, and stay there.
  const closed = seams.filter(({ gap }) => gap < SAME).length;
  const stray = isWholePose ? seams : isNamedLoop(clip) || closed > odd.length * CONTRAST ? odd : [];

  const [from, to] = [clip.start, Math.fround(clip.start + frames / clip.frameRate)];
  return stray.flatMap(({ track, jump, gap, gapWithout, pace, last, next }) => {
    const wraps = track.property !== 'translation' || gapWithout < (frames + 1) * pace + MIN_MOVE;
    const off = wraps ? gap : jump;
    return off > SAME ? { clip, track, from, time: from, to, wraps, value: wraps ? last : next, gap: off } : [];
  });
}

/** The first frames, up to the third after any that may be suspect. The last three follow them among the samples. */
const EARLY_FRAMES = Array.from({ length: MAX_FRAMES + 3 }, (_, frame) => frame);
const [FIRST, LAST] = [0, EARLY_FRAMES.length + 2];

/** Samples the track once, for any number of suspect frames. */
function seamFinder(analysis: RigAnalysis, { start, end, frameRate }: Clip, track: Track): (frames: number) => Seam {
  const early = EARLY_FRAMES.map((frame) => start + frame / frameRate);
  const values = sampleAt(analysis, track, [...early, end - 2 / frameRate, end - 1 / frameRate, end]);
  const measure = gapOf(analysis, track);
  const gap = (a: number, b: number): number => measure(values, a, values, b);
  const rest = restValueOf(analysis.rig, track);
  const isAtRest = (at: number): boolean => measure(values, at, rest, 0) < SAME;
  const valueAt = (at: number): Float64Array => values.subarray(at * rest.length, (at + 1) * rest.length);
  const [last, endPace] = [valueAt(LAST), Math.max(gap(LAST - 2, LAST - 1), gap(LAST - 1, LAST))];
  return (next) => ({
    track,
    jump: gap(next - 1, next),
    gap: gap(FIRST, LAST),
    gapWithout: gap(next, LAST),
    pace: Math.max(gap(next, next + 1), gap(next + 1, next + 2), endPace),
    startsAtRest: isAtRest(FIRST) && isAtRest(next - 1),
    last,
    next: valueAt(next),
  });
}
