import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { checkModels } from '../../main/batch/check-models.js';
import { expandPaths } from '../../main/batch/expand-paths.js';
import { BaselineFinder } from '../../main/batch/find-baseline.js';
import { updateBaseline } from '../../main/batch/update-baseline.js';
import { findConfig } from '../../main/files/find-config.js';
import { textReport } from '../../main/report/check-text.js';
import { junitReport } from '../../main/report/junit.js';
import { RULE_IDS } from '../../shared/checks/catalogue.js';
import { grouped } from '../../shared/checks/finding-groups.js';
import { applyBaseline, entriesFor } from '../../shared/config/baseline.js';
import { baselineText, parseBaseline } from '../../shared/config/baseline-file.js';
import { checkReportHtml } from '../../shared/report/check-report.js';
import { exitStatusOf } from '../../shared/report/report.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { jsonExamples, schemaErrors } from '../fixtures/schemas.js';
import { buildTube } from '../fixtures/tube.js';
import { Dice } from '../fuzz/dice.js';

const finding = (subject, magnitude = 0.5, rest = {}) => ({
  rule: 'stretch',
  severity: 'warning',
  message: '.',
  subject,
  magnitude,
  ...rest,
});
const checked = (findings, rest = {}) => ({ findings, waived: [], skipped: [], off: [], ...rest });
const record = (...findings) => entriesFor(checked(findings), []);

describe('matching', () => {
  const entries = record(finding('Arm'));

  test.each([
    ['the noise of a re-export', [finding('Arm', 0.505)], { findings: [], known: [{}], mended: [] }],
    ['growth', [finding('Arm', 0.52)], { findings: [{ recorded: { upTo: 0.51 } }], known: [], mended: [] }],
    ['a warning that became an error', [finding('Arm', 0.5, { severity: 'error' })], { findings: [{ recorded: {} }] }],
    ['one that became harmless', [finding('Arm', 0.1, { severity: 'info' })], { findings: [{}], mended: entries }],
    ['another subject', [finding('Leg')], { findings: [{ subject: 'Leg' }], known: [], mended: entries }],
  ])('%s', (_, findings, expected) => expect(applyBaseline(checked(findings), entries)).toMatchObject(expected));

  test('a new member does not hide in an old group', () => {
    const group = (names) =>
      grouped(
        'Seams',
        [...names].map((name) => finding(name, 0.5, { aliases: [{ subject: 'Seams', magnitude: 0.5 }] })),
      );
    expect(applyBaseline(checked(group('abcd')), record(...group('abc')))).toMatchObject({
      findings: [{ subject: 'd' }],
      known: [{ subject: 'Seams' }],
    });
  });

  test('what was not judged is neither mended nor dropped', () => {
    const later = [{ ...entries[0], rule: 'from-a-later-release' }];
    for (const [rest, old] of [
      [{ off: ['stretch'] }, entries],
      [{ skipped: [{ rule: 'stretch' }] }, entries],
      [{}, later],
    ]) {
      expect(applyBaseline(checked([], rest), old).mended).toEqual([]);
      expect(entriesFor(checked([], rest), old)).toEqual(old);
    }
    expect(applyBaseline(checked([], { skipped: [{ rule: 'pop', incomplete: true }] }), entries).mended).toEqual([]);
    expect(applyBaseline(checked([], { waived: [finding('Arm')] }), entries).mended).toEqual([]);
  });

  test('what is recorded passes, noise changes no line, and a real gain is kept', () => {
    const dice = new Dice(19);
    const random = () => dice.below(1e6) / 1e6;
    for (let round = 0; round < 500; round++) {
      const size = 10 ** (random() * 8 - 4);
      const old = parseBaseline(
        baselineText({ files: new Map([['a', record(finding('e\u0301"\n', size))]]) }),
      ).files.get('a');
      const again = checked([finding('é"\n', size * (0.995 + random() * 0.01))]);
      expect(applyBaseline(again, old).findings).toEqual([]);
      expect(entriesFor(again, old)).toEqual(old);
      expect(entriesFor(checked([finding('é"\n', size * 0.9)]), old)[0].upTo).toBeLessThan(size);
    }
  });
});

const BASELINE = 'rigscope.baseline.json';
const CONFIG = JSON.stringify({
  version: 1,
  severities: Object.fromEntries(RULE_IDS.filter((id) => id !== 'duplicate-joint').map((id) => [id, 'off'])),
});

/** With a duplicate-joint error of that magnitude, or none. */
function model(repeats) {
  const builder = buildTube({ joints: 6, rings: 9, sides: 6 });
  builder.json.skins[0].joints.fill(1, 2, 2 + repeats);
  return builder.toGlb();
}

const scratch = scratchFolder(afterAll);
let projects = 0;

function project(files) {
  const cwd = join(scratch, `${projects++}`);
  const at = (path) => join(cwd, path);
  const write = (path, content) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), typeof content === 'number' ? model(content) : content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  const check = async (path = '.', settings = {}) => {
    const found = await expandPaths([at(path)]);
    const models = await Promise.all(found.map(async (file) => ({ file, ...(await findConfig(file)) })));
    const searched = path.endsWith('.glb') ? [] : [at(path)];
    const report = await checkModels(models, {
      anims: [],
      failOn: 'error',
      threads: 1,
      onProgress() {},
      searched,
      ...settings,
    });
    return { status: exitStatusOf(report), report, ...report };
  };
  const read = (path = BASELINE) => readFileSync(at(path), 'utf8');
  const update = (path) => check(path, { updateBaseline: true });
  return { cwd, at, write, read, check, update, listed: () => Object.keys(JSON.parse(read()).files) };
}
const configured = (files) => project({ 'rigscope.config.json': CONFIG, ...files });

test('only new and grown findings fail, and every format says which', async () => {
  const { write, read, check, update } = configured({ 'a.glb': 1, 'b.glb': 1, 'c.glb': 0, 'd.glb': 1, 'e.glb': 1 });
  expect(await update()).toMatchObject({ status: 0, baselineUpdates: [{ entries: 4, added: 4 }] });
  expect(schemaErrors('baseline', JSON.parse(read()))).toEqual([]);
  const stored = read();
  write('b.glb', 2);
  write('c.glb', 1);
  write('d.glb', 0);
  const { status, report } = await check();
  expect([status, read()]).toEqual([1, stored]);
  expect(report.summary).toMatchObject({ failed: 2, known: 2, mended: 1 });
  expect(schemaErrors('report', JSON.parse(JSON.stringify(report)))).toEqual([]);
  const html = checkReportHtml(report, [], { version: '', date: new Date(0), notices: [] });
  for (const text of [textReport(report, { width: 200, verbose: true }), junitReport(report), html]) {
    expect(text).toContain('the baseline allows 1, and this is now 2');
    expect(text).toMatch(/in the baseline.*Joint1.*mended.*Joint1/is);
  }
  expect((await check('.', { baseline: false })).summary.failed).toBe(4);
  expect((await update()).baselineUpdates).toMatchObject([{ entries: 4, added: 1, grown: 1, removed: 1 }]);
});

test('an update keeps the entries of other, unreadable and absent files, and drops those of deleted ones', async () => {
  const { at, write, check, update, listed } = configured({
    'm/a.glb': 1,
    'm/b.glb': 1,
    'm/c.glb': 1,
    'm/d.glb': 1,
    'n/e.glb': 1,
  });
  await update();
  write('m/a.glb', 0);
  write('m/b.glb', 'truncated');
  rmSync(at('m/c.glb'));
  renameSync(at('m/d.glb'), at('m/D.glb'));
  rmSync(at('n'), { recursive: true });
  expect(await check('m')).toMatchObject({ summary: { failed: 0 }, deleted: [{ file: 'm/c.glb' }] });
  await update('m/a.glb');
  expect(listed()).toEqual(['m/b.glb', 'm/d.glb', 'n/e.glb']);
  expect((await update()).status).toBe(2);
  expect(listed()).toEqual(['m/D.glb', 'm/b.glb']);
});

test('an incomplete file keeps its entries and gains none', async () => {
  const { at, read, update } = configured({ 'a.glb': 1 });
  await update();
  const stored = read();
  await updateBaseline(
    at(BASELINE),
    [{ file: at('a.glb'), ...checked([finding('Arm')], { skipped: [{ rule: 'pop', incomplete: true }] }) }],
    [],
  );
  expect(read()).toBe(stored);
});

test('without a config it goes in the checked folder, and a config that comes later does not hide it', async () => {
  const { at, write, check, update, listed } = project({ 'm/a.glb': 1 });
  await update();
  expect(listed()).toEqual(['m/a.glb']);
  write('m/rigscope.config.json', CONFIG);
  expect((await check('m/a.glb')).status).toBe(0);
  await update('m');
  expect(existsSync(at(`m/${BASELINE}`))).toBe(false);
});

test('a baseline that is dropped with its folder counts', async () => {
  const text = baselineText({ files: new Map([['m/a.glb', record(finding('Arm'))]]) });
  const drop = new Map([[`cast/${BASELINE}`, new Blob([`\ufeff${text}`])]]);
  expect((await new BaselineFinder({ drop }).find('cast/m/a.glb', null)).entries).toHaveLength(1);
});

test('shards that run at once write what one run does', async () => {
  const { cwd, at, read, update } = configured({ 'a.glb': 1, 'b.glb': 2, 'c.glb': 3 });
  const shards = await Promise.all(
    [1, 2, 3].map((index) => rigscope(['check', '.', '--update-baseline', '--shard', `${index}/3`], { cwd })),
  );
  expect(shards.map(({ status }) => status)).toEqual([0, 0, 0]);
  const together = read();
  rmSync(at(BASELINE));
  await update();
  expect(together).toBe(read());
});

test('changes to neighbouring models merge in git', () => {
  const text = (a, b) =>
    baselineText({
      files: new Map([
        ['a', record(...a.map((name) => finding(name)))],
        ['b', record(...b.map((name) => finding(name)))],
      ]),
    });
  const { cwd } = project({ base: text(['m'], ['m']), ours: text(['m', 'z'], ['m']), theirs: text(['m'], ['a']) });
  expect(execFileSync('git', ['merge-file', '-p', 'ours', 'base', 'theirs'], { cwd, encoding: 'utf8' })).toBe(
    text(['m', 'z'], ['a']),
  );
});

test.each([
  ['{\r\n<<<<<<< HEAD\r\n', 'merge conflict at line 2'],
  ['{ "version": 2, "models": 1 }', 'Update Rigscope'],
  ['{ "version": 1, "file": {} }', 'In the baseline, there is no key "file". Did you mean "files"?'],
  [
    '{ "version": 1, "files": { "a.glb": [{ "rule": "pop", "subject": "", "severity": "error" }] } }',
    'upTo is missing',
  ],
  ['', 'not valid JSON'],
])('the baseline %j is refused, and not replaced', async (text, message) => {
  const { check, update, read } = configured({ 'a.glb': 1, [BASELINE]: text });
  await expect(check()).rejects.toThrow(BASELINE);
  await expect(update()).rejects.toThrow(message);
  expect(read()).toBe(text);
});

test('a read-only baseline is not replaced, nor is any by a report', async () => {
  const { cwd, at, update } = configured({ 'a.glb': 1 });
  await update();
  const run = (...args) => rigscope(['check', '.', ...args], { cwd });
  expect((await run('--summary', BASELINE)).stderr).toContain(`--summary cannot be ${BASELINE}`);
  expect((await run('--baseline', 'typo.json')).stderr).toContain('There is no baseline "typo.json"');
  chmodSync(at(BASELINE), 0o444);
  await expect(update()).rejects.toThrow('read-only');
});

test('the example in the manual is as it would be written', () => {
  const text = jsonExamples('projects.md').find((example) => example.includes('"upTo"'));
  expect(baselineText(parseBaseline(text))).toBe(text.replaceAll('\r', ''));
});
