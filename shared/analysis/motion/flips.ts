// Rotations that go the long way round between two keys.
import { quat } from 'gl-matrix';
import { valueAt as curveAt } from '../../curve/evaluate.js';
import { maxBy } from '../../groups.js';
import type { Clip, Track } from '../../rig/clip.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { brokenKeysOf, disordersOf } from './key-errors.js';
import type { TrackEvent } from './track-displacement.js';
import { gapOf, overlapsAny } from './track-displacement.js';
import { between, changingTracksOf, judgedClipsOf, keysOf, rawQuaternionAt, sampleAt } from './track-keys.js';

/** The cosine of half a 225° turn. A turn between half a circle and that may well be meant. */
const LONG_WAY = -0.38;

/** An Euler angle that wraps does so within about a frame, where a spin takes longer. */
const WRAP_FRAMES = 2.5;

const PROBES = [0.25, 0.4, 0.47, 0.5, 0.53, 0.6, 0.75];

interface Flips {
  readonly played: TrackEvent[];
  /** Sign changes that slerp or steps pass over. */
  readonly latent: { clip: Clip; track: Track; time: number }[];
}

export const flipsOf = cached((analysis): Flips => {
  const explained = overlapsAny([...brokenKeysOf(analysis), ...disordersOf(analysis)]);
  const flips: Flips = { played: [], latent: [] };
  for (const clip of judgedClipsOf(analysis)) {
    for (const track of changingTracksOf(analysis, clip).filter(({ property }) => property === 'rotation')) {
      const keys = keysOf(analysis, track);
      for (let key = 1; key < keys.times.length; key++) {
        const from = keys.times[key - 1];
        const to = keys.times[key];
        const changesSign = dotWithPrevious(keys.values, key * 4) < LONG_WAY;
        const suspect = track.eulerOrder === undefined ? changesSign : wraps(clip, track, from, to);
        if (!suspect || from === to || explained(track, from, to)) continue;
        const flip = track.curves[0].interpolation === 'slerp' ? null : follow(analysis, clip, track, key);
        if (flip) flips.played.push(flip);
        else if (track.eulerOrder === undefined) flips.latent.push({ clip, track, time: to });
      }
    }
  }
  return flips;
});

const dotWithPrevious = (q: ArrayLike<number>, at: number): number =>
  q[at - 4] * q[at] + q[at - 3] * q[at + 1] + q[at - 2] * q[at + 2] + q[at - 1] * q[at + 3];

function wraps({ frameRate }: Clip, { curves }: Track, from: number, to: number): boolean {
  if ((to - from) * frameRate > WRAP_FRAMES) return false;
  return curves.some((curve) => Math.abs(curveAt(curve, to) - curveAt(curve, from)) > 150);
}

/** Null where the curves hold one key until the next, or Euler angles keep to the short way after all. */
function follow(analysis: RigAnalysis, clip: Clip, track: Track, key: number): TrackEvent | null {
  const keys = keysOf(analysis, track);
  const [from, to] = [keys.times[key - 1], keys.times[key]];
  const times = PROBES.map((fraction) => from + (to - from) * fraction);
  const played = sampleAt(analysis, track, times);
  const gap = gapOf(analysis, track);
  const direct = PROBES.map((fraction) => between(track, keys, key - 1, key, fraction));
  const worst = maxBy([...PROBES.keys()], (at) => gap(played, at, direct[at], 0));
  const event = {
    clip,
    track,
    from,
    to,
    time: times[worst],
    value: direct[worst],
    gap: gap(played, worst, direct[worst], 0),
  };
  const middle = new Float64Array(4);
  // Between q and exactly −q the direction never changes, but the curves pass through zero, where engines break down.
  if (rawQuaternionAt(track, (from + to) / 2, middle)) return quat.length(middle) < 0.7 ? event : null;
  const held = PROBES.every((_, at) => gap(played, at, keys.values, key - 1) < 1e-3);
  return !held && event.gap > Math.PI / 3 ? event : null;
}
