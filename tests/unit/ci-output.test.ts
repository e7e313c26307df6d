import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { githubReport } from '../../main/report/check-github.js';
import { markdownReport } from '../../main/report/check-markdown.js';
import { textReport } from '../../main/report/check-text.js';
import { createReport } from '../../shared/report/report.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { schemaErrors } from '../fixtures/schemas.js';
import { buildTube } from '../fixtures/tube.js';

const finding = (message, severity = 'error') => ({ rule: 'pop', severity, message, fix: 'Key it.', magnitude: 1 });
const file = (name, findings, rest = {}) => ({ file: name, findings, waived: [], skipped: [], off: [], ...rest });
const reportOf = (files, failOn = 'error') => createReport(files, [], failOn);

test('an annotation is one line, whatever its names hold', () => {
  const report = reportOf([file('art/a,b::c%.glb', [finding('::x\r\n::y ##[z] 5%0A'), finding('Harmless.', 'info')])]);
  expect(githubReport(report, '.').split('\n')).toEqual([
    '::error file=art/a%2Cb%3A%3Ac%25.glb,title=Pop (pop)::art/a,b::c%25.glb: ::x\\u000d\\u000a::y ##\\u005bz] 5%250A%0AFix: Key it.',
    '1 file: 1 failed · 1 error, 1 info',
    '',
  ]);
  expect(textReport(report, { width: 30 })).not.toMatch(/^\s*::|##\[/m);
});

test('whatever fails the run is an error annotation', () => {
  const files = [
    file('a.glb', [finding('Pops.', 'warning')]),
    file('b.glb', [], { error: 'Truncated.' }),
    file('c.glb', [], { skipped: [{ rule: 'pop', reason: 'Too long.', incomplete: true }] }),
  ];
  const levels = (failOn) => githubReport(reportOf(files, failOn), '.').match(/(?<=^::)\w+/gm);
  expect(levels('error')).toEqual(['warning', 'error', 'error']);
  expect(levels('warning')).toEqual(['error', 'error', 'error']);
});

test('names stay text in Markdown', () => {
  const name = '<b>*a*_b_`c`[d](e)|~$&lt;\n# @team #12 :tada: http://a.b www.a.b mixamorig:Hips';
  const expected =
    '\\<b\\>\\*a\\*\\_b\\_\\`c\\`\\[d\\](e)\\|\\~\\$\\&lt;\\\\u000a\\# @&#8288;team \\#&#8288;12 :&#8288;tada: http:&#8288;//a.b www&#8288;.a.b mixamorig:Hips';
  expect(markdownReport(reportOf([file(name, [finding(name)])])).split(expected)).toHaveLength(3);
});

test('a summary fits in a comment, with the failures first, and says what it left out', () => {
  const many = Array.from({ length: 30 }, () => finding('손'.repeat(200), 'warning'));
  const files = Array.from({ length: 1000 }, (_, at) => file(`${at}.glb`, many));
  const text = markdownReport(reportOf([...files, file('last.glb', [finding('Pops.')])]));
  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  expect(text).toMatch(/^## ❌.*1,001 files.*### ❌ last\.glb.*### ⚠️ 0\.glb.*and 20 more.*more items did not fit/s);
});

test('init writes a config once, and the step that it prints gives annotations and a summary', async () => {
  const root = scratchFolder(afterAll);
  const folder = "-it's {{art}}";
  for (const each of ['.git', `${folder}/sub`]) mkdirSync(join(root, each), { recursive: true });
  const cwd = join(root, folder);
  const broken = buildTube({ joints: 6, rings: 9, sides: 6 });
  broken.json.skins[0].joints[2] = 1;
  writeFileSync(join(cwd, 'broken.glb'), broken.toGlb());
  writeFileSync(join(cwd, 'sound.glb'), buildTube({ rings: 9, sides: 6 }).toGlb());

  const { status, stdout } = await rigscope(['init', '--target', 'Unity'], { cwd });
  const config = () => JSON.parse(readFileSync(join(cwd, 'rigscope.config.json'), 'utf8'));
  expect([status, schemaErrors('config', config())]).toEqual([0, []]);
  for (const [path, message] of [
    ['.', 'is there already'],
    ['sub', 'already applies'],
  ]) {
    expect(await rigscope(['init', path], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  }
  expect(config().target).toBe('unity');

  const summary = join(root, 'step_summary');
  writeFileSync(summary, 'Earlier.\n');
  const env = { ...process.env, GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: root };
  const step = stdout.trimEnd().split('\n').at(-1).replace('rigscope', "printf '%s\\n'");
  expect(step).not.toContain('{{');
  const run = await rigscope(execFileSync('sh', ['-c', step], { env, encoding: 'utf8' }).trim().split('\n'), {
    cwd: root,
    env,
  });
  expect(run).toMatchObject({ status: 1, stdout: expect.stringContaining(`::error file=${folder}/broken.glb,`) });
  expect(readFileSync(summary, 'utf8')).toMatch(/^Earlier\.\n\n## ❌.*1 failed, 1 passed/s);
});
