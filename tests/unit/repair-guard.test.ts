import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ungrouped } from '../../shared/checks/finding-groups.js';
import { DEFAULT_CONFIG } from '../../shared/config/config.js';
import { InputError } from '../../shared/errors.js';
import { applyRepair } from '../../shared/repairs/apply.js';
import { fixFile } from '../../shared/repairs/fix.js';
import { offersFor, REPAIR_RULES, REPAIRS } from '../../shared/repairs/offers.js';
import { findProfile } from '../../shared/skin/targets/engines.js';
import { check, Doll } from '../fixtures/doll.js';
import { BINDING_RULES, FLAWS, STRICT_TARGET } from '../fixtures/flaws.js';
import { apart, findingsOf, openGlb, pressFix } from '../fixtures/repairs.js';
import { buildTube } from '../fixtures/tube.js';

const options = { target: STRICT_TARGET, severities: { 'gltf-spec': 'off' } };

const PLANTED = REPAIR_RULES.filter((rule) => !BINDING_RULES.includes(rule));

function flawedDoll(rules) {
  const doll = new Doll();
  for (const [rule, plant] of Object.entries(FLAWS)) if (rules.includes(rule)) plant(doll);
  return doll.open();
}

/** Each vertex's place, mirrored to one side, and its normalised weights by joint. */
const verticesOf = ({ parts, skins }) =>
  parts.map(({ skin, geometry: { vertexCount, positions, influences } }) =>
    Array.from({ length: vertexCount }, (_, vertex) => {
      const [x, y, z] = positions.subarray(vertex * 3);
      const own = (values) => [...values.subarray(vertex * influences.perVertex, (vertex + 1) * influences.perVertex)];
      const sum = own(influences.weights).reduce((a, b) => a + b, 0);
      const blend = own(influences.weights).flatMap((weight, i) =>
        weight === 0 ? [] : `${skins[skin]?.joints[own(influences.slots)[i]]}: ${(weight / sum).toFixed(4)}`,
      );
      return { place: `${x} ${y} ${z}`, blend: blend.sort().join() };
    }),
  );

/** A finding that names vertices leaves all others their weights, and one that names a clip leaves all vertices theirs. */
function expectOnlyNamedChanged(finding, before, after) {
  if (!finding.vertices && finding.clip === undefined) return;
  if (finding.rule === 'joint-order') return;
  const [was, is] = [verticesOf(before), verticesOf(after)];
  // It names what shows, and its repair changes the cover alone.
  if (finding.rule === 'poke-through') {
    const isOther = (_, part) => before.parts[part].node !== finding.nodes.at(-1);
    return expect(is.filter(isOther)).toEqual(was.filter(isOther));
  }
  const named = ungrouped([finding]).flatMap(({ mesh, primitive, vertices = [] }) => {
    const part = before.parts.findIndex((each) => each.mesh === mesh && each.primitive === primitive);
    return vertices.map((vertex) => was[part][vertex].place);
  });
  const changed = was.flatMap((own, part) => own.filter(({ blend }, vertex) => blend !== is[part][vertex].blend));
  expect(changed.filter(({ place }) => !named.includes(place))).toEqual([]);
}

/** Presses the buttons, in the order that `picks` gives, until all that are left refuse or do nothing. */
async function repairAll(source, picks) {
  const repaired = [];
  for (let opened = source; ; ) {
    const before = await check(opened, options);
    const buttons = before.findings.flatMap((finding) =>
      offersFor(finding).map(({ request }) => ({ finding, request })),
    );
    let step = null;
    while (!step && buttons.length > 0) {
      const [{ finding, request }] = buttons.splice(picks.next().value % buttons.length, 1);
      const result = await applyRepair(opened, request, options).catch((error) => {
        expect(error).toBeInstanceOf(InputError);
      });
      if (result && result.opened !== opened) step = { finding, ...result };
    }
    if (!step) return { repaired, alarms: before.alarms };

    const { finding, moved } = step;
    const withheld = before.skipped.map(({ rule }) => rule);
    // Other rules judge a clip only once its keys are in the right unit.
    const isJudged = ({ rule, clip }) =>
      !withheld.includes(rule) && !(finding.rule === 'clip-scale' && clip === finding.clip);
    const rulesOf = ({ alarms }) => ungrouped(alarms).flatMap((alarm) => (isJudged(alarm) ? alarm.rule : []));
    const had = ungrouped(before.alarms).map(({ rule }) => rule);
    const has = rulesOf(await check(step.opened, options));
    const countOf = (rules, rule) => rules.filter((each) => each === rule).length;
    expect(
      has.filter((rule) => countOf(has, rule) > countOf(had, rule)),
      finding.rule,
    ).toEqual([]);
    // A finding is measured with the other flaws taken out, and a repair with them in: a wrong list can make that any size.
    const isShuffled = finding.rule !== 'joint-order' && had.includes('joint-order');
    // A cover moves by more than what shows through it, which is less the gap between them.
    if (!isShuffled && finding.rule !== 'poke-through')
      expect(moved?.metres ?? 0, finding.rule).toBeLessThanOrEqual(1.25 * (finding.metres ?? 0) + 0.01);
    expectOnlyNamedChanged(finding, opened.rig, step.opened.rig);
    expect(repaired.push(finding.rule)).toBeLessThanOrEqual(2 * REPAIR_RULES.length);
    opened = step.opened;
  }
}

describe('every repair', () => {
  test.each(PLANTED)('mends a planted %s, and nothing else', async (rule) => {
    const { repaired, alarms } = await repairAll(await flawedDoll([rule]), Array(99).fill(0).values());
    expect(repaired).toContain(rule);
    expect(alarms).toEqual([]);
  });

  test('in any order, ends, raises no new warning and moves only what was said', { timeout: 120_000 }, async () => {
    const flaws = fc.subarray(PLANTED, { minLength: 2, maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(flaws, fc.infiniteStream(fc.nat()), async (rules, picks) => {
        expect((await repairAll(await flawedDoll(rules), picks)).alarms).toEqual([]);
      }),
      { numRuns: Number(process.env.RUNS ?? 12), endOnFailure: true },
    );
  });
});

describe('the guard', () => {
  afterEach(() => vi.restoreAllMocks());
  /** Has the repair of `weight-sum` also, or only, put the first ring of vertices on one slot. */
  function spoil(slot, mends) {
    const { patch } = REPAIRS['weight-sum'];
    vi.spyOn(REPAIRS['weight-sum'], 'patch').mockImplementation((analysis, requests) => {
      const own = patch(analysis, requests);
      const ring = [...Array(9).keys()].map((vertex) => [vertex, [{ slot, weight: 1 }]]);
      return { ...own, influences: new Map([...(mends ? own.influences : []), ...ring]) };
    });
  }

  test('refuses a repair that raises a warning, unless that rule is off', async () => {
    const opened = await flawedDoll(['weight-sum']);
    spoil(new Doll().list.indexOf('Hand.L'), true);
    await expect(pressFix(opened, 'weight-sum')).rejects.toThrow(
      /not made, since it would cause this \(stray-weight\)/,
    );
    const fixed = await fixFile(opened, { ...DEFAULT_CONFIG, rules: [], file: '' });
    expect(fixed).toMatchObject({ opened, left: [{ rule: 'weight-sum', reason: expect.stringMatching(/not made/) }] });
    const severities = { 'stray-weight': 'off' };
    expect((await fixFile(opened, { ...DEFAULT_CONFIG, severities, rules: [], file: '' })).steps).toHaveLength(1);
  });

  test('refuses a refit that is farther off than the target was', async () => {
    const doll = new Doll();
    const blend = { Hips: 0.1, Spine: 0.4, Chest: 0.4, 'Arm.L': 0.05, 'Arm.R': 0.05 };
    for (const vertex of doll.patch('Hips', 2)) doll.weigh(vertex, blend);
    const opened = await doll.open();
    const { patch } = REPAIRS['influence-limit'];
    vi.spyOn(REPAIRS['influence-limit'], 'patch').mockImplementation((analysis, requests) => {
      const own = patch(analysis, requests);
      return { ...own, influences: new Map([...own.influences.keys()].map((at) => [at, [{ slot: 0, weight: 1 }]])) };
    });
    await expect(
      pressFix(opened, 'influence-limit', { target: STRICT_TARGET }).then(({ moved }) => moved),
    ).rejects.toThrow(/no better/);
  });

  test('refuses a repair that leaves its finding as it was', async () => {
    spoil(new Doll().list.indexOf('Spine'), false);
    await expect(pressFix(await flawedDoll(['weight-sum']), 'weight-sum')).rejects.toThrow(/no better/);
  });
});

const openSample = () =>
  openGlb(new Uint8Array(readFileSync(new URL('../../samples/figure-flawed.glb', import.meta.url))));

test.each([0, 1])('mirroring the flawed sample, by button %i, moves no more than its finding says', async (button) => {
  const opened = await openSample();
  const [finding] = await findingsOf(opened, 'weight-asymmetry');
  const fixed = await pressFix(opened, 'weight-asymmetry', { button });
  expect(fixed.moved.metres).toBeLessThan(1.01 * finding.metres);
  expectOnlyNamedChanged(finding, opened.rig, fixed.opened.rig);
});

test('every warning of the flawed sample that has a repair can be repaired', { timeout: 60_000 }, async () => {
  const rules = ['unweighted-vertex', 'stray-weight', 'seam-split', 'pop', 'loop-gap'];
  const fixed = await fixFile(await openSample(), { ...DEFAULT_CONFIG, rules, file: '' });
  expect([fixed.steps.map(({ rule }) => rule), fixed.left]).toEqual([rules, []]);
});

test('a refit keeps to nearby joints, so that no other repair undoes it', async () => {
  const target = findProfile('three');
  const opened = await openGlb(buildTube({ joints: 12, influences: 12, rings: 13, sides: 4 }).toGlb());
  const [{ metres }] = await findingsOf(opened, 'influence-limit', target);
  const fixed = await pressFix(opened, 'influence-limit', { target });
  expect(await findingsOf(fixed.opened, 'stray-weight')).toEqual([]);
  expect(apart(fixed.opened.rig, opened.rig)).toBeLessThan(metres / 2);
});
