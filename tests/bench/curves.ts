// Curve lookup against binary search, editing against a frame, and opening a .anim against its YAML parser alone.
// Times are CPU time, each the best of several rounds.
//
//   npm run build:node && npx tsx tests/bench/curves.ts
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getHeapStatistics } from 'node:v8';
import { createClip, createTrack } from '../../shared/animation/clip.js';
import { applyClipEdit } from '../../shared/animation/clip-edit.js';
import { evaluateCurve } from '../../shared/curve/evaluate.js';
import { curveOf } from '../../shared/curve/keys.js';
import { findKey, lookUpKey } from '../../shared/curve/lookup.js';
import { animText } from '../fixtures/anim.js';
import { CLI, scratchFolder } from '../fixtures/cli.js';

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

/** The peers take turns, so that a busy machine slows them alike. */
function bestOf(rounds: number, ...peers: (() => number)[]) {
  const all = Array.from({ length: rounds }, () => peers.map((peer) => peer()));
  return peers.map((_, at) => Math.min(...all.map((round) => round[at])));
}

const milliseconds = (work: () => unknown) => () => {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
};

function report(what: string, value: number, met: boolean, goal: string, detail: string) {
  console.log(`${met ? 'ok  ' : 'MISS'} ${what}: ${value.toFixed(2)} (goal ${goal}; ${detail})`);
  if (!met) process.exitCode = 1;
}

const SAMPLES = 1e6;
const [few, many] = [10, 100_000].map(unevenCurve);
const out = new Float64Array(1);
const timesOver = ({ times }, share) => Float64Array.from({ length: SAMPLES }, (_, i) => times.at(-1) * share(i));

function play(curve, times) {
  for (let i = 0; i < SAMPLES; i++) evaluateCurve(curve, times[i], out, 0);
}
const [fewTimes, manyTimes] = [few, many].map((curve) => timesOver(curve, (i) => i / SAMPLES));
const [small, large] = bestOf(
  9,
  milliseconds(() => play(few, fewTimes)),
  milliseconds(() => play(many, manyTimes)),
);
report('playback, 100,000 keys over 10', large / small, large / small <= 2, 'at most 2', `${large} and ${small} ns`);

const scattered = timesOver(many, random);
const [bisecting, looking] = bestOf(
  9,
  milliseconds(() => {
    for (let i = 0; i < SAMPLES; i++) out[0] += findKey(many.times, scattered[i]);
  }),
  milliseconds(() => {
    for (let i = 0; i < SAMPLES; i++) out[0] += lookUpKey(many.times, scattered[i]);
  }),
);
const gain = bisecting / looking;
report('random access, binary search over lookup', gain, gain >= 3, 'at least 3', `${bisecting} and ${looking} ns`);

// A pose passes one time to all its curves. Frozen arrays hold numbers as such a caller does, ready to pass.
const BATCH = 10_000;
const batch = Object.freeze(Array.from(scattered.subarray(0, BATCH), (time) => time * 2));
const reach = Float32Array.from(many.times, random);
const weights = { modes: Uint8Array.from(many.times, (_, key) => key % 4), in: reach, out: reach };
const kinds = [many, { ...many, postWrap: 'loop', weights }];
const grown = bestOf(
  60,
  ...kinds.map((curve) => () => {
    const before = getHeapStatistics().used_heap_size;
    for (let i = 0; i < BATCH; i++) evaluateCurve(curve, batch[i], out, 0);
    const bytes = getHeapStatistics().used_heap_size - before;
    return bytes < 0 ? Infinity : bytes / BATCH;
  }),
);
const bytes = Math.max(...grown);
report('bytes allocated a sample', bytes, bytes < 1, 'under 1', `plain ${grown[0]}, weighted and looping ${grown[1]}`);

const long = unevenCurve(10_000);
const rig = { clips: [createClip('Long', 'file', [createTrack(0, 'translation', [long, long, long])], 30)] };
const drag = (keys) =>
  milliseconds(() => {
    const operation = { type: 'move', keys, time: random(), value: random() };
    applyClipEdit(rig, { version: 1, clip: 0, changes: [{ channel: 'track/0/1', operation }] });
  });
const [one, every] = bestOf(30, drag([5000]), drag([...long.times.keys()])).map((time) => time / (1000 / 60));
report('dragging 1 of 10,000 keys, in 60 Hz frames', one, one < 1, 'under 1', `${every.toFixed(2)} for all of them`);

const folder = scratchFolder((cleanUp) => process.on('exit', cleanUp));
const vector = (width) => Array.from({ length: width }, () => (random() * 2 - 1).toPrecision(8));
const entries = (width) =>
  Array.from({ length: 60 }, (_, joint) => ({
    path: `Root/Joint${joint}`,
    keys: Array.from({ length: 420 }, (_, frame) => [(frame / 60).toPrecision(8), vector(width), vector(width)]),
  }));
const text = animText({ m_RotationCurves: entries(4), m_PositionCurves: entries(3) });
writeFileSync(join(folder, 'long.anim'), text);
writeFileSync(join(folder, 'long.yaml'), text.slice(text.indexOf('AnimationClip')));
const TIMER = `data:text/javascript,process.on('exit',()=>console.error(process.cpuUsage().user+process.cpuUsage().system))`;
const inNode =
  (...args: string[]) =>
  () =>
    Number(spawnSync(process.execPath, ['--import', TIMER, ...args], { encoding: 'utf8' }).stderr) / 1000;
const parseOnly = `const yaml = require('js-yaml'); yaml.load(fs.readFileSync(process.argv[1], 'utf8'), { schema: yaml.FAILSAFE_SCHEMA })`;
const [ours, theirs] = bestOf(
  3,
  inNode(CLI, 'curve', 'list', join(folder, 'long.anim')),
  inNode('-e', parseOnly, join(folder, 'long.yaml')),
);
const size = (text.length / 1e6).toFixed(1);
report(
  `opening ${size} MB of .anim, over js-yaml alone`,
  ours / theirs,
  ours / theirs <= 2,
  'at most 2',
  `${Math.round(ours)} and ${Math.round(theirs)} ms`,
);
