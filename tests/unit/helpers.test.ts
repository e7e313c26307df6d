// Checks that share their work among threads. They need the built workers.
import { describe, expect, test } from 'vitest';
import { checkOpened } from '../../main/batch/check-file.js';
import { helpSweep } from '../../shared/analysis/sweep/workers.js';
import { runValidator } from '../../shared/analysis/validator/run.js';
import { RULE_IDS } from '../../shared/checks/catalogue.js';
import { worstFirst } from '../../shared/checks/finding.js';
import { runChecks } from '../../shared/checks/run-checks.js';
import { openFile } from '../../shared/io/open.js';
import { findProfile } from '../../shared/skin/targets/engines.js';
import { memoryFile } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

/** Enough vertices and frames to be worth sharing, with a finding for the validator, a target and the stretch rule. */
function longTube() {
  const builder = buildTube({ joints: 8, influences: 6, rings: 60, sides: 40 });
  const { samplers, channels } = builder.json.animations[0];
  const input = builder.addAccessor(Float32Array.of(0, 40, 60), 'SCALAR', { bounds: true });
  const output = builder.addAccessor(Float32Array.of(0, 0.25, 0, 0, 4, 0, 0, 0.25, 0), 'VEC3');
  channels.push({ target: { node: 4, path: 'translation' }, sampler: samplers.push({ input, output }) - 1 });
  builder.json.materials[0].pbrMetallicRoughness.roughnessFactor = 2;
  return openFile(memoryFile('tube.glb', builder.toGlb()));
}

const opened = await longTube();
const target = findProfile('three');
const alone = await runChecks(opened, { target });

test("each rule's findings are given as it finishes, the quick rules' first", async () => {
  const heard = new Map();
  expect(await runChecks(opened, { target, onRule: (rule, findings) => heard.set(rule, findings) })).toEqual(alone);
  expect(new Set(heard.keys())).toEqual(new Set(RULE_IDS));
  expect([...heard.keys()].indexOf('budget')).toBeLessThan([...heard.keys()].indexOf('stretch'));
  expect(RULE_IDS.flatMap((rule) => heard.get(rule)).sort(worstFirst)).toEqual(alone.findings);
  const places = alone.skipped.map(({ rule }) => RULE_IDS.indexOf(rule));
  expect(places).toEqual(places.toSorted((a, b) => a - b));
});

test('other threads find just what one does', async () => {
  expect(alone.findings.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining(['stretch', 'influence-limit', 'gltf-spec']),
  );
  expect((await checkOpened(opened, { target, threads: 3 })).result).toEqual(alone);
});

describe('the findings are the same when a helper', () => {
  test.each([
    ['does all the work', (sweep) => helpSweep(structuredClone(sweep))],
    ['takes on some frames and dies', (sweep) => Atomics.add(sweep.claimed, 0, sweep.frames.length >> 1)],
  ])('%s', async (_, help) => {
    const kinds = new Set();
    const share = (sweep) => {
      kinds.add(sweep.metric);
      help(sweep);
    };
    expect(await runChecks(opened, { target, helpers: { share, validate: runValidator } })).toEqual(alone);
    expect([...kinds]).toEqual(expect.arrayContaining(['stretch', 'distance']));
  });
});

test('a helper that dies while validating fails the run or, for the window, costs that rule alone', async () => {
  const helpers = { share() {}, validate: () => Promise.reject(new Error('Out of memory')) };
  await expect(runChecks(opened, { target, helpers })).rejects.toMatchObject({
    name: 'ReadError',
    message: 'tube.glb: The rule gltf-spec failed on this file (Out of memory). To run the others, turn it off.',
  });
  const others = await runChecks(opened, { target, helpers, severities: { 'gltf-spec': 'off' } });
  const { findings, skipped } = await runChecks(opened, { target, helpers, partial: true });
  expect(others.findings).toEqual(findings);
  expect(findings).toEqual(alone.findings.filter(({ rule }) => rule !== 'gltf-spec'));
  expect(skipped).toContainEqual({
    rule: 'gltf-spec',
    reason: 'It failed on this file: Out of memory',
    incomplete: true,
  });
});
