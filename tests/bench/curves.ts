// Curve lookup against binary search, editing against a frame, and opening a .anim against its YAML parser alone.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { evaluateCurve } from '../../shared/curve/evaluate.js';
import { curveOf } from '../../shared/curve/keys.js';
import { findKey, lookUpKey } from '../../shared/curve/lookup.js';
import { applyClipEdit } from '../../shared/edit/clip-edit.js';
import { createClip, createTrack } from '../../shared/rig/clip.js';
import { animText } from '../fixtures/anim.js';
import { CLI } from '../fixtures/cli.js';
import { bestOf, bytesAllocated, figure, milliseconds, report, runNode } from './measure.js';

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

/** Gaps between keys vary a hundredfold. */
function unevenCurve(count: number) {
  let time = 0;
  const keys = Array.from({ length: count }, () => {
    time += 0.01 * 100 ** random();
    return { time, value: random(), inMode: 'auto', outMode: 'auto' };
  });
  return curveOf(keys);
}

const SAMPLES = 1e6;
const out = new Float64Array(1);
const timesOver = ({ times }, share) => Float64Array.from({ length: SAMPLES }, (_, i) => times.at(-1) * share(i));
const both = (a, b, unit) => `${figure(a)} and ${figure(b)} ${unit}`;

function play(curve, times) {
  for (let i = 0; i < SAMPLES; i++) evaluateCurve(curve, times[i], out, 0);
}

function benchLookup() {
  const [few, many] = [10, 100_000].map(unevenCurve);
  const [fewTimes, manyTimes] = [few, many].map((curve) => timesOver(curve, (i) => i / SAMPLES));
  const [small, large] = bestOf(
    9,
    milliseconds(() => play(few, fewTimes)),
    milliseconds(() => play(many, manyTimes)),
  );
  report('curve playback, 100,000 keys over 10', large / small, { most: 2 }, both(large, small, 'ns'));

  const scattered = timesOver(many, random);
  const time = new Float64Array(1);
  const [bisecting, looking] = bestOf(
    9,
    milliseconds(() => {
      for (let i = 0; i < SAMPLES; i++) out[0] += findKey(many.times, scattered[i]);
    }),
    milliseconds(() => {
      for (let i = 0; i < SAMPLES; i++) {
        time[0] = scattered[i];
        out[0] += lookUpKey(many.times, time);
      }
    }),
  );
  report('random access, times binary search', bisecting / looking, { least: 3 }, both(looking, bisecting, 'ns'));

  // A pose passes one time to all its curves. Frozen arrays hold numbers as such a caller does, ready to pass.
  const BATCH = 10_000;
  const batch = Object.freeze(Array.from(scattered.subarray(0, BATCH), (time) => time * 2));
  const reach = Float32Array.from(many.times, random);
  const weights = { modes: Uint8Array.from(many.times, (_, key) => key % 4), in: reach, out: reach };
  const sample = (curve) => () => {
    for (let i = 0; i < BATCH; i++) evaluateCurve(curve, batch[i], out, 0);
  };
  const kinds = [many, { ...many, postWrap: 'loop', weights }];
  const grown = bestOf(60, ...kinds.map((curve) => bytesAllocated(sample(curve), BATCH)));
  report('bytes allocated a sample', Math.max(...grown), { most: 1 }, 'plain, and weighted and looping');
}

function benchEditing() {
  const long = unevenCurve(10_000);
  const rig = { clips: [createClip('Long', 'file', [createTrack(0, 'translation', [long, long, long])], 30)] };
  const drag = (keys) =>
    milliseconds(() => {
      const operation = { type: 'move', keys, time: random(), value: random() };
      applyClipEdit(rig, { version: 1, clip: 0, changes: [{ channel: 'track/0/1', operation }] });
    });
  const [one, every] = bestOf(30, drag([5000]), drag([...long.times.keys()])).map((time) => time / (1000 / 60));
  report('dragging 1 of 10,000 keys, in 60 Hz frames', one, { most: 1 }, `${figure(every)} for all of them`);
}

function benchOpening(folder: string) {
  const vector = (width) => Array.from({ length: width }, () => (random() * 2 - 1).toPrecision(8));
  const entries = (width) =>
    Array.from({ length: 60 }, (_, joint) => ({
      path: `Root/Joint${joint}`,
      keys: Array.from({ length: 420 }, (_, frame) => [(frame / 60).toPrecision(8), vector(width), vector(width)]),
    }));
  const text = animText({ m_RotationCurves: entries(4), m_PositionCurves: entries(3) });
  writeFileSync(join(folder, 'long.anim'), text);
  writeFileSync(join(folder, 'long.yaml'), text.slice(text.indexOf('AnimationClip')));
  const parseOnly = `const yaml = require('js-yaml'); yaml.load(fs.readFileSync(process.argv[1], 'utf8'), { schema: yaml.FAILSAFE_SCHEMA })`;

  const [ours, theirs] = bestOf(
    3,
    () => runNode(CLI, 'curve', 'list', join(folder, 'long.anim')).cpu,
    () => runNode('-e', parseOnly, join(folder, 'long.yaml')).cpu,
  );
  const what = `opening ${figure(text.length / 1e6)} MB of .anim, over js-yaml alone`;
  report(what, ours / theirs, { most: 2 }, both(ours, theirs, 'ms'));
}

export function benchCurves(folder: string) {
  benchLookup();
  benchEditing();
  benchOpening(folder);
}
