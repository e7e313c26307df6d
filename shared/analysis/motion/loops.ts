// Clips that are meant to loop, and what keeps them from doing so smoothly.

import { quat, vec3 } from 'gl-matrix';
import { sumBy } from '../../groups.js';
import { originAt, transformed, worldAt } from '../../math/space.js';
import type { Clip, Track } from '../../rig/clip.js';
import { frameAt, type Span } from '../../rig/frames.js';
import { cached, type RigAnalysis, restWorldsOf } from '../analysis.js';
import { bodyAboveOf } from './body.js';
import { isNamedGait, isNamedLoop } from './clip-names.js';
import { brokenKeysOf, disordersOf } from './key-errors.js';
import { strayStartsOf } from './loop-starts.js';
import { misscaledSpansOf } from './scale-faults.js';
import type { TrackEvent } from './track-displacement.js';
import { gapOf, overlapsAny } from './track-displacement.js';
import { changingTracksOf, judgedClipsOf, keysOf, sampleAt } from './track-keys.js';

const DEGREE = Math.PI / 180;
/** A track that never gets farther than this from its first value holds a pose. */
const MIN_RANGE = 2 * DEGREE;
/** A track closes if its ends are within a degree and this fraction of its range, or else within the tight fraction. */
const [CLOSED_LOOSE, CLOSED_TIGHT] = [0.25, 0.03];
/** The tracks, and the fraction of all that move, that must close in a loop. A name such as "Walk" asks for less. */
const EVIDENCE = { named: { tracks: 1, fraction: 0.5 }, unnamed: { tracks: 2, fraction: 0.75 } };
/** A track is open if it lags this many times more than most do, or at any rate by this many frames. */
const [LAG_CONTRAST, MAX_LAG_FRAMES] = [4, 1.5];
/** A loop that lacks only its closing frame has this fraction of its tracks within two frames' motion of their start. */
const SHORT_FRACTION = 0.9;
/** A gait is cut short if its whole pose is farther from its start than this many frames' motion. */
const CUT_FRAMES = 1.8;
/** A cut leaves the whole body short. Fewer tracks than this are a wheel or a propeller that spins on. */
const MIN_CUT_TRACKS = 3;
/** A longer gait is a captured take, from which cycles have yet to be cut. */
const MAX_CYCLE_SECONDS = 4;
/** The cosine of 11°: a turn about an axis nearer to the vertical is a change of heading. */
const UPRIGHT = 0.98;

interface Ends extends TrackEvent {
  /** The farthest that the track gets from its first value. */
  readonly range: number;
  /** How far it goes in a frame near its ends. The last frame is left out, since the gap may open there. */
  readonly pace: number;
}

export interface OpenLoop {
  /**
   * `open`: some tracks miss their start. `short`: the whole clip stops one frame short of its first pose. `cut`: it
   * stops well short. `range`: a part of the take that Unity loops does not close.
   */
  readonly kind: 'open' | 'short' | 'cut' | 'range';
  readonly open: Ends[];
  /** What loops: the clip, or a range of it. */
  readonly name: string;
}

export const openLoopsOf = cached((analysis): OpenLoop[] => {
  const explained = overlapsAny([...brokenKeysOf(analysis), ...disordersOf(analysis), ...misscaledSpansOf(analysis)]);
  const strays = overlapsAny(strayStartsOf(analysis));
  return judgedClipsOf(analysis).flatMap((clip) => {
    const judge = (span: Span, isStated: boolean): Omit<OpenLoop, 'name'> | null => {
      const moving = changingTracksOf(analysis, clip)
        .filter((track) => !explained(track, -Infinity, Infinity))
        .filter((track) => !strays(track, span.start + 0.5 / clip.frameRate, span.end))
        .map((track) => endsOf(analysis, clip, span, track))
        .filter((ends) => ends.range > MIN_RANGE && !isRootMotion(analysis, ends));
      return findOpenTracks(analysis, clip, moving, isStated);
    };
    if (!clip.ranges) {
      const loop = judge(clip, false);
      return loop ? { ...loop, name: clip.name } : [];
    }
    return clip.ranges.flatMap(({ name, start, end, loops, blendsEnds }): OpenLoop | [] => {
      const loop = loops && !blendsEnds ? judge({ ...clip, start, end }, true) : null;
      if (!loop) return [];
      if (frameAt(start - clip.start, clip.frameRate) <= 0 && frameAt(clip.end - end, clip.frameRate) <= 0) {
        return { ...loop, name: clip.name };
      }
      return loop.kind === 'short' ? [] : { ...loop, kind: 'range', name };
    });
  });
});

/** `isStated` where the engine is told to loop the clip, so that neither its name nor its keys need say so. */
function findOpenTracks(
  analysis: RigAnalysis,
  clip: Clip,
  moving: readonly Ends[],
  isStated: boolean,
): Omit<OpenLoop, 'name'> | null {
  const least = analysis.thresholds.loopDegrees * DEGREE;
  const closed = moving.filter(
    ({ gap, range }) => gap < Math.max(Math.min(DEGREE, CLOSED_LOOSE * range), CLOSED_TIGHT * range),
  );
  const named = isStated || isNamedLoop(clip);
  // A track seldom comes back to where it began by chance, so a clip in which most do was made to loop.
  const { tracks, fraction } = EVIDENCE[named ? 'named' : 'unnamed'];
  if (closed.length >= Math.max(tracks, fraction * moving.length)) {
    // A clip that is cut a fraction of a frame short leaves every track open in step with its speed.
    const lags = moving.map(({ gap, pace }) => gap / Math.max(pace, DEGREE)).sort((a, b) => a - b);
    const lag = Math.min(MAX_LAG_FRAMES, LAG_CONTRAST * lags[(3 * (lags.length - 1)) >> 2]);
    const open = moving.filter(({ gap, pace }) => gap >= Math.max(least, lag * pace));
    return open.length > 0 ? { kind: 'open', open } : null;
  }
  const short = moving.filter(({ gap, pace }) => gap < 2 * pace + 0.5 * DEGREE);
  if (named && moving.length > 0 && short.length >= SHORT_FRACTION * moving.length)
    return { kind: 'short', open: short };

  if (!isStated && !(isNamedGait(clip) && clip.end - clip.start <= MAX_CYCLE_SECONDS)) return null;
  const total = (field: 'gap' | 'pace'): number => Math.sqrt(sumBy(moving, (ends) => ends[field] ** 2));
  const open = moving.filter(({ gap }) => gap >= least);
  return open.length >= MIN_CUT_TRACKS && total('gap') > CUT_FRAMES * total('pace') ? { kind: 'cut', open } : null;
}

function endsOf(analysis: RigAnalysis, clip: Clip, { start, end, frameRate }: Span, track: Track): Ends {
  const gap = gapOf(analysis, track);
  const { times, values, width } = keysOf(analysis, track);
  const from = Math.max(start, end - 1 / frameRate);
  const ends = sampleAt(analysis, track, [start, end, start + 1 / frameRate, from - 1 / frameRate, from]);
  let range = 0;
  for (let key = 0; key < times.length; key++) range = Math.max(range, gap(values, key, ends, 0));
  return {
    clip,
    track,
    from,
    to: end,
    time: end,
    value: ends.subarray(0, width),
    gap: gap(ends, 0, ends, 1),
    pace: Math.max(gap(ends, 0, ends, 2), gap(ends, 3, ends, 4)),
    range,
  };
}

/** The top of the body may travel, and turn about the vertical, from one cycle to the next. */
function isRootMotion(analysis: RigAnalysis, { track, value, time, gap }: Ends): boolean {
  if (bodyAboveOf(analysis)[track.node] >= 0 || gap < DEGREE) return false;
  if (track.property !== 'rotation') return track.property === 'translation';
  const { parents } = analysis.rig.nodes;
  const restWorlds = restWorldsOf(analysis);
  const turn = quat.multiply(
    [0, 0, 0, 1],
    sampleAt(analysis, track, [time]),
    quat.conjugate([0, 0, 0, 1], Float64Array.from(value)),
  );
  const above = worldAt(restWorlds, parents[track.node]);
  const axis = transformed(above, turn);
  return Math.abs(vec3.normalize(axis, vec3.sub(axis, axis, originAt(above)))[1]) > UPRIGHT;
}

/** A clip that is a single pose has nothing to wait for. */
export const startsLate = ({ start, end, frameRate }: Clip): boolean => end > start && frameAt(start, frameRate) > 0;
