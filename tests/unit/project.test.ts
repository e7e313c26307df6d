import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MAX_MODELS } from '../../main/files/find-models.js';
import { EVERY_FILE, shownFiles } from '../../renderer/state/project-filter.js';
import { gistOf, summariseFile, tallyRules } from '../../shared/report/overview.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { unweightedTube } from '../fixtures/flawed-tube.js';
import { clipFile, splitTube, startService, writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const sound = buildTube().toGlb();
const flawed = unweightedTube().toGlb();
const config = (settings) => JSON.stringify({ version: 1, ...settings });
const PATIENT = { timeout: 50_000 };

/** Follows a project as the page does. */
function follow({ request }, { id }) {
  const get = async (since = 0) => (await request(`api/projects/${id}?since=${since}`)).json();
  const post = async (path, body?) =>
    (await request(`api/projects/${id}/${path}`, { method: 'POST', body: JSON.stringify(body) })).json();
  const verdicts = async () =>
    Object.fromEntries((await get()).changed.map(({ name, summary }) => [name, summary?.verdict]));
  return { get, post, becomes: (expected) => expect.poll(verdicts, PATIENT).toStrictEqual(expected) };
}

async function openFolder(files) {
  const folder = writeFiles(scratchFolder(onTestFinished), files);
  const host = await startService(onTestFinished);
  const { project } = await host.service.showPaths([folder]);
  return { folder, host, project, ...follow(host, project) };
}

describe('a project', () => {
  test('takes verdicts from the cache, and still follows their side files', async () => {
    const { gltf, bin } = splitTube();
    const folder = writeFiles(scratchFolder(onTestFinished), { 'a.gltf': gltf, 'tube.bin': bin, 'b.glb': flawed });
    const cacheFolder = scratchFolder(onTestFinished);
    await rigscope(['check', folder, '--cache'], { env: { ...process.env, RIGSCOPE_CACHE_DIR: cacheFolder } });
    const entries = () =>
      readdirSync(cacheFolder, { recursive: true }).map((name) => statSync(join(cacheFolder, name)));
    const before = entries();
    const host = await startService(onTestFinished, { cacheFolder });
    const { becomes } = follow(host, (await host.service.showPaths([folder])).project);
    await becomes({ 'a.gltf': 'passed', 'b.glb': 'failed' });
    // Each entry was used, and none written.
    expect(entries().map(({ ino }) => ino)).toEqual(before.map(({ ino }) => ino));
    expect(entries().filter((entry, at) => entry.isFile() && entry.mtimeMs > before[at].mtimeMs)).toHaveLength(4);
    rmSync(join(folder, 'tube.bin'));
    await becomes({ 'a.gltf': 'unreadable', 'b.glb': 'failed' });
  });

  test("has the command's verdicts, and opens a file by its id", async () => {
    const { folder, becomes, get, post, host, project } = await openFolder({
      'a.glb': sound,
      'b.glb': flawed,
      'old/c.glb': flawed,
      'old/cut.glb': sound.subarray(0, 100),
      '._a.glb': 'resource fork',
      'rigscope.config.json': config({
        overrides: [{ files: ['old/**'], severities: { 'unweighted-vertex': 'warning' } }],
      }),
    });
    const command = rigscope(['check', '.', '--format', 'json', '--jobs', '1'], { cwd: folder });
    await becomes({ 'a.glb': 'passed', 'b.glb': 'failed', 'old/c.glb': 'warned', 'old/cut.glb': 'unreadable' });
    const { changed } = await get();
    const { files } = JSON.parse((await command).stdout);
    expect(changed.map(({ summary }) => summary)).toEqual(files.map((file) => summariseFile(file, 'error')));
    expect(JSON.stringify(changed)).not.toContain(folder);
    expect(host.events).toContainEqual({ type: 'project', id: project.id });

    expect((await post(`files/${changed[2].id}/open`)).documents).toMatchObject([{ name: 'c.glb', watched: true }]);
    expect((await post('files/99/open')).error).toBe('That file is no longer in the folder.');
    await host.request(`api/projects/${project.id}`, { method: 'DELETE' });
    expect((await get()).error).toBe('That folder is no longer open.');
  });

  test('follows exports, side files, the config and the baseline, and checks again only what they bear on', async () => {
    const { gltf, bin } = splitTube();
    const { folder, becomes, get } = await openFolder({
      'a.glb': sound,
      'b.glb': sound,
      'c.gltf': gltf,
      'd.glb': sound,
    });
    await becomes({ 'a.glb': 'passed', 'b.glb': 'passed', 'c.gltf': 'unreadable', 'd.glb': 'passed' });
    writeFiles(folder, { 'a.glb': flawed, 'tube.bin': bin, 'new/e.glb': flawed, 'rigscope.config.json': config({}) });
    rmSync(join(folder, 'b.glb'));
    const all = { 'a.glb': 'failed', 'c.gltf': 'passed', 'd.glb': 'passed', 'new/e.glb': 'failed' };
    await becomes(all);

    const before = await get();
    const [{ rule, subject }] = before.changed[0].summary.faults;
    const waivers = [{ file: 'a.glb', rule, subject, upTo: 1000, reason: 'Known' }];
    writeFiles(folder, { 'rigscope.config.json': config({ waivers }) });
    await becomes({ ...all, 'a.glb': 'passed' });
    expect((await get(before.revision)).changed.map(({ name }) => name)).toEqual(['a.glb']);

    const waived = await get();
    const entry = { rule, subject, severity: 'error', upTo: 1000 };
    writeFiles(folder, { 'rigscope.baseline.json': config({ files: { 'new/e.glb': [entry] } }) });
    await becomes({ ...all, 'a.glb': 'passed', 'new/e.glb': 'passed' });
    expect((await get(waived.revision)).changed.map(({ summary }) => gistOf(summary))).toEqual(['1 in the baseline']);

    writeFiles(folder, { 'rigscope.config.json': config({ waviers: [] }) });
    await becomes(Object.fromEntries(Object.keys(all).map((name) => [name, 'unreadable'])));
    expect((await get()).changed[0].summary.reasons[0]).toContain('Did you mean "waivers"?');
    rmSync(folder, { recursive: true });
    await becomes({});
    expect((await get()).errors).toEqual([expect.stringContaining('is no longer there')]);
  });

  test('follows the master skeleton, which counts in an upload too', async () => {
    const files = { 'a.glb': sound, 'b.glb': sound, 'rigscope.config.json': config({ skeleton: '.rig/master.glb' }) };
    const { folder, becomes, host } = await openFolder(files);
    await becomes({ 'a.glb': 'unreadable', 'b.glb': 'unreadable' });
    writeFiles(folder, { '.rig/master.glb': sound });
    await becomes({ 'a.glb': 'passed', 'b.glb': 'passed' });
    const longer = { '.rig/master.glb': buildTube({ joints: 6 }).toGlb() };
    writeFiles(folder, longer);
    await becomes({ 'a.glb': 'failed', 'b.glb': 'failed' });
    const upload = Object.entries({ ...files, ...longer }).map(([path, bytes]) => [`cast/${path}`, bytes]);
    await follow(host, (await host.drop(Object.fromEntries(upload))).project).becomes({
      'a.glb': 'failed',
      'b.glb': 'failed',
    });
  });

  test('checks nothing while paused, and then the files in view first', async () => {
    const names = Array.from({ length: 30 }, (_, at) => `${at + 10}.glb`);
    const { get, post } = await openFolder(Object.fromEntries(names.map((name) => [name, 'not a model'])));
    await post('attention', { first: [], paused: true });
    const { ids } = await get();
    await post('attention', { first: [ids[29]], paused: false });
    await post('attention', { first: [], paused: true });
    const checked = async () => (await get()).changed.filter(({ summary }) => summary).map(({ id }) => id);
    await expect.poll(checked, PATIENT).toContain(ids[29]);
    expect(await checked()).not.toContain(ids[28]);
  });

  test('can be an upload, whose config counts', async () => {
    const host = await startService(onTestFinished);
    const { project } = await host.drop({
      'cast/a.glb': flawed,
      'cast/old/b.glb': flawed,
      'cast/old/rigscope.config.json': config({ severities: { 'unweighted-vertex': 'warning' } }),
    });
    expect(project.name).toBe('cast');
    await follow(host, project).becomes({ 'a.glb': 'failed', 'old/b.glb': 'warned' });
  });

  test('is also what too many files become, but not clips for the current character', async () => {
    const many = Array.from({ length: MAX_MODELS + 1 }, (_, at) => `${at}.glb`);
    const folder = writeFiles(scratchFolder(onTestFinished), {
      ...Object.fromEntries(many.map((name) => [name, sound])),
      'clips/a.glb': clipFile('A'),
      'clips/b.glb': clipFile('B'),
    });
    const { documents } = (await startService(onTestFinished)).service;
    expect(await documents.openPaths(many.map((name) => join(folder, name)))).toHaveProperty('project.id');
    const [{ id }] = (await documents.openPaths([join(folder, many[0])])).documents;
    expect(await documents.openPaths([join(folder, 'clips')], { onto: id })).toEqual({
      documents: [expect.objectContaining({ id, undos: 2 })],
      errors: [],
    });
  });
});

describe('the overview', () => {
  const summary = (findings, skipped = []) =>
    summariseFile(
      {
        file: '',
        skipped,
        waived: [],
        off: [],
        findings: findings.map(([rule, severity, subject]) => ({ rule, severity, subject })),
      },
      'error',
    );
  const summaries = [
    summary([['pop', 'info', 'Hips']]),
    summary([
      ['pop', 'warning', 'Hips'],
      ['pop', 'warning', 'Head'],
    ]),
    summary([
      ['stretch', 'error', 'Arm'],
      ['pop', 'warning', 'Hips'],
    ]),
    summary([], [{ rule: 'pop', reason: 'Too long.', incomplete: true }]),
  ];

  test('never calls an incomplete file passed, and counts files, not findings', () => {
    expect(summaries.map(gistOf)).toEqual(['Passed', '2 warnings', '1 error, 1 warning', 'Incomplete']);
    expect(tallyRules(summaries)).toEqual([
      { rule: 'pop', severity: 'warning', files: 2, shared: [{ subject: 'Hips', files: 2 }] },
      { rule: 'stretch', severity: 'error', files: 1, shared: [] },
    ]);
  });

  test('is sorted and filtered', () => {
    const files = [...summaries, null].map((each, id) => ({
      id,
      name: `orc${12 - id}.glb`,
      modified: id % 2,
      summary: each,
    }));
    const shown = (filter, sort = 'name') => shownFiles(files, { ...EVERY_FILE, ...filter }, sort).map(({ id }) => id);
    expect([shown({}), shown({}, 'verdict'), shown({}, 'modified')]).toEqual([
      [4, 3, 2, 1, 0],
      [3, 2, 1, 0, 4],
      [3, 1, 4, 2, 0],
    ]);
    expect([shown({ rule: 'pop' }), shown({ rule: 'pop', subject: 'Head' })]).toEqual([[2, 1], [1]]);
    expect([shown({ verdict: 'waiting' }), shown({ verdict: 'passed' }), shown({ query: 'ORC9' })]).toEqual([
      [4],
      [0],
      [3],
    ]);
  });
});
