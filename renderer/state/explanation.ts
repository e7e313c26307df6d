// The annotations of the finding on show, and the slow loop round it.
import { NO_ANNOTATIONS } from '../viewport/annotations.js';
import type { LoopSpan } from '../viewport/findings/timing.js';
import { shifted } from '../viewport/poser.js';
import type { ViewportState } from '../viewport/viewport-state.js';
import { getState, type State, setState, subscribe } from './store.js';

/** A single frame at 30 a second then lasts long enough to be seen. */
const SLOW_SPEED = 0.2;

const spanAt = (spans: readonly LoopSpan[], time: number): LoopSpan | undefined =>
  spans.find(({ start, end }) => time >= start && time <= end);

export function explainedOf({
  explanation,
  orbit,
  time,
  playing,
  settings,
}: State): Pick<ViewportState, 'annotations' | 'orbit'> {
  if (!explanation) return { annotations: NO_ANNOTATIONS, orbit };
  const { annotations, looping, slowLoop } = explanation;
  const span = looping && !settings.follow ? spanAt(slowLoop, time) : undefined;
  return {
    // A ghost that stands still would hide the motion. A corrected skin moves along.
    annotations: playing ? { ...annotations, ghosts: annotations.ghosts.filter(({ skins }) => skins) } : annotations,
    orbit: span ? shifted(orbit, span.travel) : orbit,
  };
}

/** Stops where it began, on the finding's frame. The user's own speed and range are left alone. */
export function toggleSlowLoop(): void {
  const { explanation } = getState();
  if (!explanation?.slowLoop.length) return;
  const looping = !explanation.looping;
  const time = looping ? explanation.slowLoop[0].start : explanation.time;
  setState({ explanation: { ...explanation, looping }, playing: looping, time });
}

export function advanceSlowLoop(seconds: number): void {
  const { explanation, time } = getState();
  const spans = explanation?.slowLoop ?? [];
  const span = spanAt(spans, time);
  const next = time + seconds * SLOW_SPEED;
  if (span && next < span.end) setState({ time: next });
  // The last frame is always shown, since a loop's fault is there.
  else if (span && time < span.end) setState({ time: span.end });
  else setState({ time: spans[span ? (spans.indexOf(span) + 1) % spans.length : 0].start });
}

/** What an explanation was worked out for. */
const SETTING = ['character', 'clip', 'basis', 'target', 'comparison'] as const;

subscribe((state, previous) => {
  const { explanation } = state;
  if (!explanation || explanation !== previous.explanation) return;
  if (SETTING.some((key) => state[key] !== previous[key])) setState({ explanation: null });
  else if (state.settings.skeleton !== previous.settings.skeleton)
    setState({ explanation: { ...explanation, skeleton: false } });
  else if (explanation.looping && !state.playing) setState({ explanation: { ...explanation, looping: false } });
});
