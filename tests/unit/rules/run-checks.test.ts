import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { quat } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { THRESHOLDS } from '../../../shared/analysis/thresholds.js';
import { GLTF_SOURCE } from '../../../shared/asset/asset.js';
import { GltfBuilder } from '../../../shared/asset/builder.js';
import { ALL_RULES } from '../../../shared/checks/all-rules.js';
import { KINDS, RULE_IDS, RULES } from '../../../shared/checks/catalogue.js';
import { openFile } from '../../../shared/io/open.js';
import { createClip, createTrack } from '../../../shared/rig/clip.js';
import { compileRig } from '../../../shared/rig/compile.js';
import { check, Doll, onlyAlarm } from '../../fixtures/doll.js';
import { memoryFile } from '../../fixtures/load.js';

const ANY_SIZE = { thresholds: { smallestMetres: 0, largestMetres: 1e9 }, severities: { 'gltf-spec': 'off' } };

function flawedDoll(options = {}) {
  const doll = new Doll(options);
  for (const vertex of doll.patch('Arm.L', 3)) doll.weigh(vertex, { 'Hand.L': 0.7, 'Foot.R': 0.3 });
  for (const vertex of doll.patch('Hips', 3)) vertex.weights.fill(0);
  doll.weigh(doll.patch('Thigh.L', 3)[0], { 'Knee.L': 1 });
  doll.matrices[doll.list.indexOf('Knee.R')][12] += 0.1;
  doll.turn('Elbow.R', [1, 0, 0], (frame) => 170 * Math.sin((Math.PI * frame) / 30) ** 2);
  doll.turn('Spine', [1, 0, 0], (frame) => (frame === 5 ? 50 : 0));
  return doll;
}

const identities = ({ alarms }) => alarms.map(({ rule, subject }) => `${rule}: ${subject}`).sort();

describe('every rule', () => {
  const docs = readFileSync('docs/rules.md', 'utf8');
  const tests = readdirSync('tests/unit/rules')
    .map((name) => readFileSync(`tests/unit/rules/${name}`, 'utf8'))
    .join();

  test('of the catalogue runs, from a file of its name', () => {
    expect(ALL_RULES.map(({ id }) => id)).toEqual(RULE_IDS);
    expect(readdirSync('shared/checks/rules').sort()).toEqual(RULE_IDS.map((id) => `${id}.ts`).sort());
  });

  test.each(RULE_IDS)('%s has tests, and an entry in the docs', (id) => {
    expect(tests).toContain(`describe('${id}'`);
    expect(docs).toContain(`\n### ${id}\n`);
    expect(docs).toContain(
      `| [\`${id}\`](#${id}) | ${RULES[id].severity} | ${RULES[id].title} | ${RULES[id].magnitude} |`,
    );
  });

  test.each(Object.entries(KINDS))('the docs list the kinds of %s', (id, kinds) => {
    const section = docs.split(`\n### ${id}\n`)[1].split('\n#')[0];
    expect(
      section
        .match(/^Kinds: .*/m)[0]
        .match(/`[^`]+`/g)
        .sort(),
    ).toEqual(kinds.map((kind) => `\`${kind}\``).sort());
  });

  test.each(Object.entries(THRESHOLDS))('the docs give the default of %s', (name, threshold) => {
    expect(docs).toContain(`| \`${name}\` | ${threshold.default} |`);
  });

  test('is silent on a sound rig', async () => {
    const { findings, skipped } = await check(new Doll());
    expect(findings).toEqual([]);
    expect(skipped.map(({ rule }) => rule)).toEqual(['influence-limit', 'joint-limit', 'engine-difference']);
  });
});

describe('findings', () => {
  test('are one a cause, errors first and then by distance, and survive JSON', async () => {
    const result = await check(flawedDoll());
    expect(identities(result)).toEqual([
      'bind-pose-mismatch: Knee.R',
      'collapse: Elbow.R',
      'pop: Walk / Spine',
      'seam-split: Body / Foot.L / Knee.L',
      'stray-weight: Body / Foot.R',
      'unweighted-vertex: Body',
    ]);
    const [first, ...warnings] = result.alarms;
    expect(first.severity).toBe('error');
    expect(warnings.map(({ metres }) => metres)).toEqual(warnings.map(({ metres }) => metres).sort((a, b) => b - a));
    expect(JSON.parse(JSON.stringify(result.findings))).toStrictEqual(result.findings);
    for (const { fix } of result.alarms) expect(fix).toMatch(/Maya.*Blender/);
  });

  test('keep their identity at any scale, orientation, numbering and tessellation', async () => {
    const expected = identities(await check(flawedDoll(), ANY_SIZE));
    const angle = fc.integer({ min: -180, max: 180 });
    const options = fc.record({
      scale: fc.constantFrom(0.001, 0.3, 1, 100, 1e4),
      rotation: fc.tuple(angle, angle, angle).map((angles) => quat.fromEuler([], ...angles)),
      reversed: fc.boolean(),
      rings: fc.integer({ min: 2, max: 6 }),
      sides: fc.constantFrom(6, 8, 14),
    });
    await fc.assert(
      fc.asyncProperty(options, async (chosen) => {
        expect(identities(await check(flawedDoll(chosen), ANY_SIZE))).toEqual(expected);
      }),
      { numRuns: 12 },
    );
  });

  test('never name a node that an importer inserted', async () => {
    const doll = new Doll();
    doll.nodes.push({ name: 'Pivot', parent: 'Knee.L', translation: doll.node('Foot.L').translation });
    Object.assign(doll.node('Foot.L'), { parent: 'Pivot', translation: [0, 0, 0] });
    doll.turn('Pivot', [1, 0, 0], (frame) => (frame === 9 ? 60 : 0));
    doll.source = { ...GLTF_SOURCE, format: 'fbx', insertedNodes: [doll.nodeNumber('Pivot')] };
    const finding = await onlyAlarm(doll, 'pop');
    expect(finding).toMatchObject({ nodes: [doll.nodeNumber('Foot.L')], subject: 'Walk / Foot.L' });
  });

  test('that rest on a guessed joint list are held back, and listed as skipped', async () => {
    const doll = flawedDoll();
    const [a, b] = ['Elbow.R', 'Thigh.L'].map((name) => doll.list.indexOf(name));
    [doll.list[a], doll.list[b]] = [doll.list[b], doll.list[a]];
    const { of, skipped } = await check(doll);
    expect([of('joint-order').length, of('collapse').length, of('stray-weight').length]).toEqual([1, 0, 1]);
    expect(skipped).toContainEqual({ rule: 'collapse', reason: expect.stringContaining('Elbow.R') });
  });
});

describe('options', () => {
  test('a severity applies to all but harmless findings', async () => {
    const doll = flawedDoll({ scale: 2 });
    const { of } = await check(doll, {
      severities: { 'bind-pose-mismatch': 'error', 'joint-scale': 'error', pop: 'info' },
    });
    expect([...of('bind-pose-mismatch'), ...of('joint-scale'), ...of('pop')].map(({ severity }) => severity)).toEqual([
      'error',
      'info',
      'info',
    ]);
  });

  test("a rule that is off does not turn into other rules' findings", async () => {
    const doll = new Doll();
    doll.list.reverse();
    expect((await check(doll, { severities: { 'joint-order': 'off' } })).findings).toEqual([]);
  });

  test('progress rises to 1', async () => {
    const seen = [];
    await check(flawedDoll(), { onProgress: (done) => seen.push(done) });
    expect(seen).toEqual(seen.toSorted((a, b) => a - b));
    expect([seen[0], seen.at(-1)]).toEqual([0, 1]);
    expect(new Set(seen).size).toBeGreaterThan(RULE_IDS.length + 1);
  });
});

describe('odd files', () => {
  test('an empty scene skips what needs a mesh', async () => {
    const asset = new GltfBuilder().toAsset('empty.glb');
    const { alarms, skipped } = await check({ asset, rig: await compileRig(asset) });
    expect(alarms).toMatchObject([{ rule: 'missing-skin', kind: 'empty' }]);
    expect(skipped.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['collapse', 'stretch', 'model-size']));
  });

  test('no number anywhere stops a rule, or reaches a finding as NaN', async () => {
    const opened = await flawedDoll({ rings: 2, sides: 4 }).open();
    const damage = fc.tuple(
      fc.nat(),
      fc.nat(),
      fc.constantFrom(1, 3, 16, 1e6),
      fc.constantFrom(Number.NaN, Infinity, -Infinity, 0, -1, 3e38, 1e-38, 200),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 3 }), async (damages) => {
        const rig = structuredClone(opened.rig);
        const { positions, influences } = rig.parts[0].geometry;
        const [walk] = rig.clips;
        const keys = walk.tracks.slice(0, 2).map((track) => track.stored[0].values);
        const arrays = [
          positions,
          influences.weights,
          influences.slots,
          rig.skins[0].inverseBinds,
          rig.nodes.restLocals,
          ...keys,
        ];
        for (const [which, at, length, value] of damages) {
          const array = arrays[which % arrays.length];
          const from = length > array.length ? 0 : at % array.length;
          array.fill(value, from, from + length);
        }
        const tracks = walk.tracks.map(({ node, property, stored }) => createTrack(node, property, stored));
        rig.clips = [createClip(walk.name, 'file', tracks, null)];
        const { findings } = await check({ asset: opened.asset, rig }, ANY_SIZE);
        expect(findings.filter((finding) => /NaN|Infinity|null|undefined/.test(JSON.stringify(finding)))).toEqual([]);
      }),
      // A root that is nowhere at rest, and skin that overflows float32.
      {
        numRuns: 60,
        examples: [
          [[[4, 1215223545, 1, Number.NaN]]],
          [
            [
              [2130706414, 854082820, 16, 3e38],
              [0, 0, 1, Number.NaN],
            ],
          ],
        ],
      },
    );
  });
});

test('the sample is quiet, and its twin shows its seven flaws', async () => {
  const sample = async (name) => check(await openFile(memoryFile(name, readFileSync(`samples/${name}`))));
  expect((await sample('figure.glb')).findings).toEqual([]);
  expect((await sample('figure-flawed.glb')).alarms.map(({ rule }) => rule).sort()).toEqual([
    'collapse',
    'loop-gap',
    'poke-through',
    'pop',
    'seam-split',
    'stray-weight',
    'unweighted-vertex',
  ]);
});
