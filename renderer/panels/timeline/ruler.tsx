import { type KeyboardEvent, type PointerEvent, type ReactNode, useMemo, useRef } from 'react';
import { RULES } from '../../../shared/checks/catalogue.js';
import { clamp } from '../../../shared/math/clamp.js';
import type { Clip } from '../../../shared/rig/clip.js';
import { frameAt } from '../../../shared/rig/frames.js';
import { keyOf } from '../../state/finding-order.js';
import { currentFindingsOf, goToFinding, useFindings } from '../../state/findings.js';
import { exactFrameOf, goToEnd, goToFrame, keyTimesOf, setRangeEnd, stepFrames } from '../../state/playback.js';
import { usePokes } from '../../state/pokes.js';
import { useStore } from '../../state/store.js';
import { Button } from '../../ui/button.js';
import { multiplesWithin, roundStep } from '../../ui/numbers.js';
import { useSize } from '../../ui/use-size.js';
import { clipIndexOf } from '../../viewport/finding-view.js';
import { COLOURS } from '../../viewport/overlays/canvas.js';

/** Pixels. */
const INSET = 22;
const LABEL_SPACING = 56;
const TICK_SPACING = 7;

/** Between the clip's frames, whole or not, and pixels from the ruler's left edge. */
interface Scale {
  readonly first: number;
  readonly last: number;
  readonly rate: number;
  readonly pixelsPerFrame: number;
  xOf(frame: number): number;
  /** A first or last key between frames counts as on the nearest. */
  xAt(seconds: number): number;
}

function scaleOf(clip: Clip, rate: number, width: number): Scale {
  const [first, last] = [frameAt(clip.start, rate), frameAt(clip.end, rate)];
  const pixelsPerFrame = Math.max(1, width - 2 * INSET) / Math.max(1, last - first);
  const xOf = (frame: number): number => INSET + (frame - first) * pixelsPerFrame;
  const xAt = (seconds: number): number => xOf(clamp(seconds * rate, first, last));
  return { first, last, rate, pixelsPerFrame, xOf, xAt };
}

export function Ruler({ clip, rate }: { clip: Clip | null; rate: number }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const { width } = useSize(ref);
  const resting = useStore((state) => state.basis !== 'clip');
  const scale = useMemo(() => clip && scaleOf(clip, rate, width), [clip, rate, width]);
  return (
    <div className={`ruler ${resting ? 'resting' : ''}`} ref={ref}>
      {clip && scale && (
        <>
          <PokeMarks scale={scale} />
          <Ticks scale={scale} />
          <Keys clip={clip} scale={scale} />
          <Scrubber scale={scale} />
          <RangeHandles clip={clip} scale={scale} />
          <FindingMarks xOf={scale.xAt} />
        </>
      )}
    </div>
  );
}

/** Pointer handlers that report the frame under the pointer for as long as it is held. */
function dragging({ first, pixelsPerFrame }: Scale, report: (frame: number) => void) {
  const onPointerMove = (event: PointerEvent): void => {
    const left = event.currentTarget.closest('.ruler')?.getBoundingClientRect().left ?? 0;
    if (event.currentTarget.hasPointerCapture(event.pointerId))
      report(first + (event.clientX - left - INSET) / pixelsPerFrame);
  };
  return {
    onPointerMove,
    onPointerDown: (event: PointerEvent): void => {
      event.currentTarget.setPointerCapture(event.pointerId);
      onPointerMove(event);
    },
  };
}

function Ticks({ scale: { first, last, pixelsPerFrame, xOf } }: { scale: Scale }): ReactNode {
  const stepFor = (pixels: number): number => roundStep(Math.max(1, pixels / pixelsPerFrame));
  const labelled = multiplesWithin(first, last, stepFor(LABEL_SPACING));
  const lines = (frames: number[], top: number): string =>
    frames.map((frame) => `M${Math.round(xOf(frame)) + 0.5} ${top}V44`).join('');
  return (
    <svg aria-hidden="true">
      <path className="minor" d={lines(multiplesWithin(first, last, stepFor(TICK_SPACING)), 38)} />
      <path className="major" d={lines(labelled, 20)} />
      {labelled.map((frame) => (
        <text key={frame} x={xOf(frame)} y={14}>
          {frame}
        </text>
      ))}
    </svg>
  );
}

/** The selected node's keys, as one path however many there are. */
function Keys({ clip, scale }: { clip: Clip; scale: Scale }): ReactNode {
  const node = useStore((state) => state.node);
  const times = useMemo(() => keyTimesOf(clip, node), [clip, node]);
  const xs = [...new Set(times.map((time) => Math.round(scale.xAt(time))))];
  const size = xs.length * 9 > scale.xOf(scale.last) ? 2 : 4;
  return (
    <svg role="img" aria-label={`Keys of the selected node: ${times.length}`}>
      <path
        className="keys"
        d={xs.map((x) => `M${x + 0.5} ${30 - size}l${size} ${size} ${-size} ${size} ${-size} ${-size}z`).join('')}
      />
    </svg>
  );
}

/** A band under the frames in which something shows through its cover. */
function PokeMarks({ scale }: { scale: Scale }): ReactNode {
  const spans = usePokes((state) => state.spans);
  if (spans.length === 0) return null;
  const half = Math.max(1, scale.pixelsPerFrame / 2);
  const bands = (serious: boolean): string =>
    spans
      .filter(({ worthFixing }) => worthFixing === serious)
      .map(({ start, end }) => `M${scale.xAt(start) - half} 38H${scale.xAt(end) + half}V44H${scale.xAt(start) - half}z`)
      .join('');
  const [first, last] = [spans[0].start, spans[spans.length - 1].end].map((time) => frameAt(time, scale.rate));
  return (
    <svg role="img" aria-label={`Poke-through between frames ${first} and ${last}`}>
      <path d={bands(true)} fill={COLOURS.alarm} />
      <path d={bands(false)} fill={COLOURS.alarm} opacity={0.35} />
    </svg>
  );
}

const SCRUB_KEYS: Readonly<Record<string, () => void>> = {
  ArrowLeft: () => stepFrames(-1),
  ArrowRight: () => stepFrames(1),
  Home: () => goToEnd('start'),
  End: () => goToEnd('end'),
};

function Scrubber({ scale }: { scale: Scale }): ReactNode {
  const time = useStore((state) => state.time);
  const frame = useStore(exactFrameOf);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.shiftKey || !(event.key in SCRUB_KEYS)) return;
    event.preventDefault();
    SCRUB_KEYS[event.key]();
  };
  return (
    <div
      className="scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Playhead"
      aria-valuemin={scale.first}
      aria-valuemax={scale.last}
      aria-valuenow={frame}
      onKeyDown={onKeyDown}
      {...dragging(scale, goToFrame)}
    >
      <div className="playhead" style={{ translate: `${scale.xAt(time)}px` }}>
        <span>{frame}</span>
      </div>
    </div>
  );
}

/** The transport's fields set the same range from the keyboard. */
function RangeHandles({ clip, scale }: { clip: Clip; scale: Scale }): ReactNode {
  const range = useStore((state) => state.range) ?? clip;
  const [start, end] = [range.start, range.end].map((time) => scale.xOf(frameAt(time, scale.rate)));
  return (['start', 'end'] as const).map((which) => (
    <div
      key={which}
      className="outside"
      style={which === 'start' ? { left: 0, width: start } : { left: end, right: 0 }}
    >
      <div
        className={`range-handle ${which}`}
        title={`Drag to set the range’s ${which}`}
        {...dragging(scale, (frame) => setRangeEnd(which, frame))}
      />
    </div>
  ));
}

/** Findings come worst first, and more marks than this would only cover the ruler. */
const MAX_MARKS = 100;

/** A mark at the worst frame of each finding in the clip shown. `xOf` takes seconds. */
function FindingMarks({ xOf }: { xOf(seconds: number): number }): ReactNode {
  const findings = useFindings(currentFindingsOf);
  const character = useStore((state) => state.character);
  const clip = useStore((state) => state.clip);
  const here =
    findings?.filter(
      (finding) => character && finding.time !== undefined && clipIndexOf(character, finding) === clip,
    ) ?? [];
  // The worst is drawn last, on top.
  return here
    .slice(0, MAX_MARKS)
    .reverse()
    .map((finding) => (
      <Button
        key={keyOf(finding)}
        className={`finding-mark severity-${finding.severity}`}
        style={{ left: xOf(finding.time ?? 0) }}
        aria-label={`${RULES[finding.rule].title} at frame ${finding.frame}`}
        title={finding.message}
        tabIndex={-1}
        onClick={() => goToFinding(finding)}
      />
    ));
}
