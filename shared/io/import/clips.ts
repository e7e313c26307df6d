// Turns a file's curves, whatever their form, into keys that glTF can interpolate.
import { quat } from 'gl-matrix';
import { OUTPUT_TYPES } from '../../asset/components.js';
import { getOrInsert, maxOf } from '../../groups.js';
import { enforceLimit } from '../../limits.js';
import type { TrackProperty } from '../../rig/clip.js';
import type { Span } from '../../rig/frames.js';
import type { ImportedScene } from './scene.js';

/** When one of the file's curves changes. All times are in seconds. */
export interface Timing {
  /** Its keys, in order. */
  readonly times: ArrayLike<number>;
  /** Keys where the value jumps: on arriving at the key, or on leaving it. */
  readonly jumps: readonly { readonly time: number; readonly on: 'arriving' | 'leaving' }[];
  /** `constant` never changes, `stepped` only jumps, and `straight` already plays in glTF as it should. */
  readonly shape: 'constant' | 'stepped' | 'straight' | 'curved';
  /** Whether it goes on changing outside its keys. */
  readonly endless: boolean;
}

/** One property of one node, as a function of time, with the curves that it depends on. */
export interface Motion {
  readonly node: number;
  readonly property: TrackProperty;
  readonly timings: readonly Timing[];
  at(seconds: number): readonly number[];
}

export interface Key {
  readonly time: number;
  readonly value: readonly number[];
}

/** The allowed resampling error: an angle, or a fraction of the track's range (of its value, for scale). */
const MAX_DEGREES = 0.1;
const MAX_FRACTION = 1e-3;
/** A frame is halved at most this often, which bounds the work at a sharp corner. */
const MAX_HALVINGS = 4;
/** How long a jump takes in a track that also has smooth parts, and so cannot be a glTF STEP track. */
const JUMP_SECONDS = 1e-3;
/** A frame this near a key, in frames, is that key. */
const SAME_FRAME = 0.02;

const changing = ({ timings }: Motion): Timing[] => timings.filter(({ shape }) => shape !== 'constant');

const isStepped = (motion: Motion): boolean =>
  changing(motion).length > 0 && changing(motion).every(({ shape, endless }) => shape === 'stepped' && !endless);

/** The part of the span in which the motion has to be sampled on every frame. */
function curvedPart(motion: Motion, span: Span): readonly [from: number, to: number] {
  const timings = changing(motion);
  if (timings.some(({ endless }) => endless)) return [span.start, span.end];
  if (isStepped(motion) || timings.every(({ shape }) => shape === 'straight')) return [span.start, span.start];
  const [from, to] = keyRange(timings);
  return [Math.max(from, span.start), Math.min(to, span.end)];
}

/** From the first key of any curve to the last. */
export function keyRange(timings: readonly Timing[]): [start: number, end: number] {
  return [
    timings.reduce((first, { times }) => Math.min(first, times[0]), Number.POSITIVE_INFINITY),
    timings.reduce((last, { times }) => Math.max(last, times[times.length - 1]), Number.NEGATIVE_INFINITY),
  ];
}

/** About how many keys `resample` starts from, and how many of those the file lacks, without sampling anything. */
function estimateKeys(motion: Motion, span: Span): { keys: number; filled: number } {
  const [from, to] = curvedPart(motion, span);
  const stored = maxOf(changing(motion), ({ times }) => times.length);
  const filled = Math.max(0, (to - from) * span.frameRate - stored);
  return { keys: stored + filled + 2, filled };
}

/**
 * Keys from the span's start to its end: the file's own, one on each frame, and more where those would deviate.
 * Keys a frame apart are baked samples, and nothing is added between them. Engines do not look there either, and
 * Euler angles that wrap round from one frame to the next would spin the joint.
 */
function resample(motion: Motion, span: Span): { keys: Key[]; addedKeys: boolean } {
  const { frameRate } = span;
  const [from, to] = curvedPart(motion, span);
  const sample = (time: number): Key => ({ time, value: motion.at(time) });
  const stored = storedTimes(motion, span).map(sample);
  const exceedsError = errorTest(motion.property, stored);
  const keys = [stored[0]];
  const refine = (a: Key, b: Key, halvings: number): void => {
    if (halvings < MAX_HALVINGS && b.time - a.time > 2 * JUMP_SECONDS) {
      const middle = sample((a.time + b.time) / 2);
      // An S-shaped piece passes through the middle of its chord, so a quarter is tried too.
      if (exceedsError(a, b, middle) || exceedsError(a, b, sample((a.time + middle.time) / 2))) {
        refine(a, middle, halvings + 1);
        refine(middle, b, halvings + 1);
        return;
      }
    }
    keys.push(b);
  };
  for (let i = 1; i < stored.length; i++) {
    const a = stored[i - 1];
    const b = stored[i];
    if (b.time <= from || a.time >= to || (b.time - a.time) * frameRate <= 1 + SAME_FRAME) keys.push(b);
    else {
      const first = Math.ceil(a.time * frameRate + SAME_FRAME);
      const frames = Math.floor(b.time * frameRate - SAME_FRAME) - first + 1;
      for (let frame = 0; frame < frames; frame++)
        refine(keys[keys.length - 1], sample((first + frame) / frameRate), 0);
      refine(keys[keys.length - 1], b, 0);
    }
  }
  const kept = withoutRepeats(keys);
  return { keys: kept, addedKeys: kept.length > stored.length };
}

function storedTimes(motion: Motion, { start, end }: Span): number[] {
  const all = new Set([start, end]);
  const stepped = isStepped(motion);
  for (const { times, jumps } of changing(motion)) {
    for (let key = 0; key < times.length; key++) all.add(times[key]);
    for (const { time, on } of jumps) {
      if (on === 'leaving') all.add(time + JUMP_SECONDS);
      else if (!stepped) all.add(time - JUMP_SECONDS);
    }
  }
  return [...all].filter((time) => time >= start && time <= end).sort((a, b) => a - b);
}

/** Returns a test of whether interpolating from `a` to `b` misses `key`. */
function errorTest(property: TrackProperty, stored: readonly Key[]): (a: Key, b: Key, key: Key) => boolean {
  const fraction = (a: Key, b: Key, key: Key): number => (key.time - a.time) / (b.time - a.time);
  if (property === 'rotation') {
    const mixed = new Float64Array(4);
    return (a, b, key) => {
      quat.normalize(mixed, quat.slerp(mixed, a.value as quat, b.value as quat, fraction(a, b, key)));
      return Math.abs(quat.dot(mixed, key.value as quat)) < Math.cos((MAX_DEGREES * Math.PI) / 360);
    };
  }
  const reach = ({ value }: Key): number =>
    value.reduce((max, x, i) => Math.max(max, Math.abs(x - stored[0].value[i])), 0);
  // Baked curves never need it.
  let known: number | undefined;
  return (a, b, key) => {
    known = Math.max(known ?? maxOf(stored, reach), reach(key));
    const range = known;
    const s = fraction(a, b, key);
    return key.value.some((x, i) => {
      const allowed = property === 'scale' ? Math.abs(x) * MAX_FRACTION : range * MAX_FRACTION + Math.abs(x) * 1e-7;
      return Math.abs(a.value[i] * (1 - s) + b.value[i] * s - x) > allowed;
    });
  };
}

/** Drops keys inside a hold, and keys whose time float32 cannot tell from the next one's. */
function withoutRepeats(keys: readonly Key[]): Key[] {
  const distinct = keys.filter(({ time }, i) => Math.fround(time) !== Math.fround(keys[i + 1]?.time));
  const same = (a: Key, b: Key | undefined): boolean => a.value.every((x, i) => x === b?.value[i]);
  return distinct.filter((key, i) => !(same(key, distinct[i - 1]) && same(key, distinct[i + 1])));
}

const RESAMPLED = `Curves that are not baked are resampled, to within ${MAX_DEGREES}° or ${MAX_FRACTION * 100}% of their range`;

/** Adds a glTF animation whose every track covers the whole span, on the file's own time axis. */
export function writeClip(scene: ImportedScene, name: string, span: Span, motions: readonly Motion[]): void {
  const { builder } = scene;
  enforceLimit('clipSeconds', span.end - span.start);
  const estimates = motions.map((motion) => {
    const { keys, filled } = estimateKeys(motion, span);
    enforceLimit('trackFrames', filled);
    scene.spend('filledFrames', filled);
    return keys * motion.at(span.start).length;
  });
  for (const estimate of estimates) scene.spend('keyValues', estimate);

  const inputs = new Map<string, number>();
  const samplers = motions.map((motion, track) => {
    const { keys, addedKeys } = resample(motion, span);
    if (addedKeys) scene.note(RESAMPLED, name);
    const width = keys[0].value.length;
    scene.spend('keyValues', Math.max(0, keys.length * width - estimates[track]));
    const values = new Float32Array(keys.length * width);
    let factor = motion.property === 'translation' ? scene.metresPerUnit : 1;
    for (let key = 0; key < keys.length; key++) {
      const { value } = keys[key];
      // q and -q are one rotation. Neighbours must agree in sign for players that do not pick the shorter arc.
      if (motion.property === 'rotation' && key > 0 && quat.dot(value as quat, keys[key - 1].value as quat) < 0) {
        factor = -factor;
      }
      for (let i = 0; i < width; i++) values[key * width + i] = value[i] * factor;
    }
    const times = new Float32Array(keys.map(({ time }) => time));
    const id = new Uint32Array(times.buffer).join();
    const input = getOrInsert(inputs, id, () => builder.addAccessor(times, 'SCALAR', { bounds: true }));
    return {
      input,
      output: builder.addAccessor(values, OUTPUT_TYPES[motion.property]),
      interpolation: isStepped(motion) ? ('STEP' as const) : ('LINEAR' as const),
    };
  });
  const channels = motions.map(({ node, property }, sampler) => ({ sampler, target: { node, path: property } }));
  builder.add('animations', { name, samplers, channels });
}
