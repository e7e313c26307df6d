import { clamp } from '../../shared/math/clamp.js';
import type { Clip } from '../../shared/rig/clip.js';
import { DEFAULT_FRAME_RATE, frameAt, timeOfFrame } from '../../shared/rig/frames.js';
import type { Basis } from '../viewport/viewport-state.js';
import { advanceSlowLoop } from './explanation.js';
import { clipOf, type DocumentState, getState, setState, subscribe } from './store.js';

export const frameRateOf = (state: DocumentState): number => clipOf(state)?.frameRate ?? DEFAULT_FRAME_RATE;

/** The seconds that play. */
export function spanOf(state: DocumentState): { start: number; end: number } {
  return state.range ?? clipOf(state) ?? { start: 0, end: 0 };
}

export const frameOf = (state: DocumentState): number => frameAt(state.time, frameRateOf(state));

/** As a fraction of a frame: key times are rounded by less. */
const ON_FRAME = 0.01;

/** The playhead's frame, with two decimals where it has stopped between frames, as on a key. */
export function exactFrameOf(state: DocumentState): number {
  const [exact, whole] = [state.time * frameRateOf(state), frameOf(state)];
  return state.playing || Math.abs(exact - whole) < ON_FRAME ? whole : Number(exact.toFixed(2));
}

export const clampTo = ({ start, end }: Pick<Clip, 'start' | 'end'>, seconds: number): number =>
  clamp(seconds, start, end);

/** The time of a frame in the clip. Its first and last frames are its first and last keys, even off the frame grid. */
function timeIn(state: DocumentState, frame: number): number {
  const clip = clipOf(state) ?? { start: 0, end: 0 };
  const rate = frameRateOf(state);
  if (frame >= frameAt(clip.end, rate)) return clip.end;
  return frame <= frameAt(clip.start, rate) ? clip.start : timeOfFrame(frame, rate);
}

export function showClip(index: number): void {
  const clip = getState().character?.clips[index];
  if (clip) setState({ clip: index, basis: 'clip', time: clip.start, range: null });
}

export function showBasis(basis: Basis): void {
  if (basis === 'clip' && !clipOf(getState())) return;
  if (basis !== 'clip') pause();
  setState({ basis });
}

/** Stops playback there. */
export const goToTime = (time: number): void => setState({ time, playing: false, basis: 'clip' });

export function goToFrame(frame: number): void {
  if (clipOf(getState())) goToTime(timeIn(getState(), Math.round(frame)));
}

/** Goes to the next of the sorted times that is in the range. It wraps round while looping, as playback does. */
function stepAmong(times: readonly number[], direction: 1 | -1): void {
  const state = getState();
  const { start, end } = spanOf(state);
  const slack = ON_FRAME / frameRateOf(state);
  const stops = times.filter((time) => time > start - slack && time < end + slack);
  if (direction < 0) stops.reverse();
  const time =
    stops.find((stop) => (stop - state.time) * direction > slack) ?? (state.settings.loop ? stops.at(0) : undefined);
  if (time !== undefined) goToTime(time);
}

export function stepFrames(direction: 1 | -1): void {
  const state = getState();
  if (!clipOf(state)) return;
  const { start, end } = spanOf(state);
  const near = [-1, 0, 1].map((by) => timeIn(state, frameOf(state) + by));
  // In playback the playhead is between frames, and counts as on the one whose number shows.
  pause();
  stepAmong(
    [start, ...near, end].sort((a, b) => a - b),
    direction,
  );
}

export function goToEnd(end: 'start' | 'end'): void {
  goToFrame(frameAt(spanOf(getState())[end], frameRateOf(getState())));
}

/** The sorted times at which a node has a key in the clip. */
export function keyTimesOf(clip: Clip | null, node: number | null): number[] {
  const curves = clip?.tracks.filter((track) => track.node === node).flatMap((track) => track.curves) ?? [];
  return [...new Set(curves.flatMap((curve) => [...curve.times]))].sort((a, b) => a - b);
}

/** To the selected node's next or previous key, exactly, even where that lies between frames. */
export function stepKey(direction: 1 | -1): void {
  stepAmong(keyTimesOf(clipOf(getState()), getState().node), direction);
}

/** Stops on a whole frame, so that the number shown is the pose shown. */
function pause(): void {
  if (getState().playing) goToFrame(frameOf(getState()));
}

export const togglePlayback = (): void => (getState().playing ? pause() : play());

export function play(): void {
  const state = getState();
  const { start, end } = spanOf(state);
  if (end > start)
    setState({ playing: true, basis: 'clip', time: state.time >= end || state.time < start ? start : state.time });
}

/** Moves one end of the range to a frame, pushing the other end along if it must. */
export function setRangeEnd(which: 'start' | 'end', frame: number): void {
  const state = getState();
  const clip = clipOf(state);
  if (!clip) return;
  const time = timeIn(state, Math.round(frame));
  const { start, end } = spanOf(state);
  const range =
    which === 'start' ? { start: time, end: Math.max(end, time) } : { start: Math.min(start, time), end: time };
  setState({
    range: range.start === clip.start && range.end === clip.end ? null : range,
    time: clampTo(range, state.time),
  });
}

export const clearRange = (): void => setState({ range: null });
export const setSpeed = (speed: number): void => setState({ speed });

/** A longer gap between two frames is a hidden tab or a stall, not time that the user watched. */
const MAX_STEP_SECONDS = 0.5;

function advance(seconds: number): void {
  const state = getState();
  const { start, end } = spanOf(state);
  const time = Math.max(start, state.time) + seconds * state.speed;
  if (time < end) setState({ time });
  else if (state.settings.loop && end > start) setState({ time: start + ((time - start) % (end - start)) });
  else setState({ time: end, playing: false });
}

/** Runs the clock while the store says `playing`, and asks for no frames otherwise. */
export function drivePlayback(): void {
  let pending = 0;
  const tick = (before: number | null) => (now: number) => {
    pending = requestAnimationFrame(tick(now));
    if (before === null) return;
    const seconds = Math.min((now - before) / 1000, MAX_STEP_SECONDS);
    if (getState().explanation?.looping) advanceSlowLoop(seconds);
    else advance(seconds);
  };
  subscribe((state, previous) => {
    if (state.playing === previous.playing) return;
    cancelAnimationFrame(pending);
    if (state.playing) pending = requestAnimationFrame(tick(null));
  });
}
