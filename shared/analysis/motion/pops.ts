import type { Clip, Track } from '../../rig/clip.js';
import { isPlayed } from '../../rig/clip.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { flipsOf } from './flips.js';
import { brokenKeysOf, disordersOf } from './key-errors.js';
import { strayStartsOf } from './loop-starts.js';
import { openLoopsOf } from './loops.js';
import { misscaledSpansOf } from './scale-faults.js';
import type { TrackEvent } from './track-displacement.js';
import { gapOf, overlapsAny } from './track-displacement.js';
import { between, changingTracksOf, judgedClipsOf, keysOf, valueAt } from './track-keys.js';

/** Seconds. A move that takes longer, about two frames at 24 a second, reads as motion. */
const BRIEF = 0.09;

/** How many times faster than the motion round it one key must go out and back. */
const SPIKE_CONTRAST = 3;

/** The same for two keys, or for a jump that does not come back. Both are common in quick strides and strikes. */
const JUMP_CONTRAST = 10;

/** Radians, or their like: 1°. Keys that are nearer are copies. */
const SAME_VALUE = Math.PI / 180;

/** Seconds. Keys that share a time still have a finite speed between them. */
const MIN_SPAN = 1e-3;

export interface Pop extends TrackEvent {
  /** A `spike` comes straight back. An `end` is a first or last key apart from all the rest. */
  readonly kind: 'spike' | 'end' | 'jump';
  /** On the first key of a loop, which should be a copy of the last. */
  readonly wraps?: boolean;
}

export const popsOf = cached((analysis): Pop[] => {
  const explained = overlapsAny([
    ...brokenKeysOf(analysis),
    ...disordersOf(analysis),
    ...flipsOf(analysis).played,
    ...misscaledSpansOf(analysis),
  ]);
  const starts = strayStartsOf(analysis).map((start): Pop => ({ ...start, kind: 'end' }));
  const atStart = overlapsAny(starts);
  const atLoopEnd = new Set(openLoopsOf(analysis).flatMap(({ open }) => open.map(({ track }) => track)));
  const others = judgedClipsOf(analysis)
    .flatMap((clip) =>
      // A morph may well rise and fall within two frames: that is a blink.
      changingTracksOf(analysis, clip).flatMap((track) => findPops(analysis, clip, track)),
    )
    .filter(({ track, from, to, kind }) => !atStart(track, from, to) && !(kind === 'end' && atLoopEnd.has(track)));
  return [...starts, ...others].filter((pop) => !explained(pop.track, pop.from, pop.to) && isSeen(pop));
});

/** A spike shows wherever its key is played. A jump needs the keys on both sides of it. */
const isSeen = ({ clip, kind, from, time, to }: Pop): boolean =>
  kind === 'spike' ? isPlayed(clip, time) : isPlayed(clip, from, to);

function findPops(analysis: RigAnalysis, clip: Clip, track: Track): Pop[] {
  const keys = keysOf(analysis, track);
  const { times, values } = keys;
  const last = times.length - 1;
  const least = (analysis.thresholds.popDegrees * Math.PI) / 180;
  const measure = gapOf(analysis, track);
  const gap = (a: number, b: number): number => measure(values, a, values, b);
  const span = (a: number, b: number): number => Math.max(times[b] - times[a], MIN_SPAN);
  const speed = (a: number, b: number): number => (a < 0 || b > last ? 0 : gap(a, b) / span(a, b));
  const speedAround = (a: number, b: number): number =>
    Math.max(speed(a - 2, a - 1), speed(a - 1, a), speed(b, b + 1), speed(b + 1, b + 2));

  const onPath = (key: number, a: number, b: number): Float64Array =>
    between(track, keys, a, b, span(a, key) / span(a, b));

  const pops: Pop[] = [];
  for (let key = 1; key <= last; key++) {
    const before = key - 1;
    // A key that pops against the motion is nearer to the one before than to the path.
    if (span(before, key) > BRIEF || gap(before, key) < least / 2) continue;
    // One key out of place, or two.
    const after = [key + 1, key + 2].find((next) => {
      if (next > last || span(key, next) > BRIEF) return false;
      const isOff = (odd: number): boolean => measure(values, odd, onPath(odd, before, next), 0) >= least;
      const pace = Math.min(speed(before, key), speed(next - 1, next));
      const calm = Math.max(speedAround(before, next), speed(before, next), speed(key, next - 1));
      return pace > (next === key + 1 ? SPIKE_CONTRAST : JUMP_CONTRAST) * calm && isOff(key) && isOff(next - 1);
    });
    if (after !== undefined) {
      const value = onPath(key, before, after);
      const [from, time, to] = [times[before], times[key], times[after]];
      pops.push({ clip, track, kind: 'spike', from, time, to, value, gap: measure(values, key, value, 0) });
      key = after;
    } else if (
      last > 2 &&
      isJump(track, gap(before, key), least) &&
      speed(before, key) > JUMP_CONTRAST * speedAround(before, key)
    ) {
      const [odd, sound] = before === 0 ? [before, key] : [key, before];
      // A last key that copies a sound first one closes the loop. The motion before it is what fails to get there.
      const isCopy = key === last && gap(0, last) < SAME_VALUE;
      const first = isCopy ? pops.find(({ kind, time }) => kind === 'end' && time === times[0]) : undefined;
      const isEnd = times[before] === clip.start || (times[key] === clip.end && (!isCopy || first));
      const kind = isEnd ? 'end' : 'jump';
      // Where both are stray, the first is the one to show.
      const size = Math.min(gap(before, key), first?.gap ?? Infinity);
      const [from, time, to] = [times[before], times[odd], times[key]];
      pops.push({ clip, track, kind, from, time, to, value: valueAt(keys, sound), gap: size });
    }
  }
  return pops;
}

/** Steps are meant to jump, and a scale that snaps is the usual way to show or hide a prop. */
const isJump = ({ property, curves }: Track, gap: number, least: number): boolean =>
  gap >= 2 * least && property !== 'scale' && curves[0].interpolation !== 'step';
