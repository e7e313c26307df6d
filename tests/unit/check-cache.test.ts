import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CheckCache } from '../../main/batch/check-cache.js';
import { checkModels } from '../../main/batch/check-models.js';
import { CacheStore } from '../../main/files/cache-store.js';
import { findConfig } from '../../main/files/find-config.js';
import { cacheFolder } from '../../main/files/locations.js';
import { sha256Of } from '../../main/files/model-file.js';
import { beforeReading } from '../../main/files/watch.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { Doll } from '../fixtures/doll.js';
import { unweightedTube } from '../fixtures/flawed-tube.js';
import { sleeve } from '../fixtures/pieces.js';
import { png, splitTube, writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const [sound, flawed] = [buildTube().toGlb(), unweightedTube().toGlb()];
const doll = (changes = {}) => Object.assign(new Doll(), changes).toBuilder().toGlb();
const clip = (clipName) => doll({ vertices: [], clipName });
const config = (settings) => JSON.stringify({ version: 1, ...settings });
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

function project(files) {
  const root = scratchFolder(onTestFinished);
  const [folder, cached] = [writeFiles(join(root, 'project'), files), join(root, 'cache')];
  const run = async (file, { anims = [], pieces = [], hide = [], ...settings }, cache?) => {
    const [model, ...paths] = [[file], anims, pieces].map((names) => names.map((name) => resolve(folder, name)));
    const options = { anims: paths[0], loadOptions: { pieces: paths[1], hide }, failOn: 'error', threads: 1, cache };
    const models = [{ file: model[0], ...(await findConfig(model[0])) }];
    return (await checkModels(models, { ...options, ...settings, onProgress() {} })).files[0];
  };
  /** Whether the cache answered, and its report. */
  const withCache = async (file, settings = {}) => {
    const cache = new CheckCache(cached);
    const keep = vi.spyOn(cache, 'keep');
    const report = await run(file, settings, cache);
    return { hit: keep.mock.calls.length === 0, report };
  };
  /** The same, holding the report to that of a run without the cache. */
  const hits = async (file, settings = {}) => {
    const { hit, report } = await withCache(file, settings);
    expect(report).toStrictEqual(await run(file, settings));
    return hit;
  };
  return { root, folder, cached, withCache, hits, write: (changed) => writeFiles(folder, changed) };
}

describe('the cache', () => {
  test('goes by content, whatever the time stamps and the folder', async () => {
    const { root, folder, hits, write } = project({ 'a.glb': sound });
    const stamp = () => utimesSync(join(folder, 'a.glb'), 1e9, 1e9);
    stamp();
    expect([await hits('a.glb'), await hits('a.glb')]).toEqual([false, true]);
    expect(flawed.length).toBe(sound.length);
    write({ 'a.glb': flawed });
    stamp();
    expect(await hits('a.glb')).toBe(false);
    write({ 'a.glb': sound });
    expect(await hits('a.glb')).toBe(true);
    cpSync(folder, join(root, 'elsewhere'), { recursive: true });
    expect(await hits('../elsewhere/a.glb')).toBe(true);
    renameSync(join(folder, 'a.glb'), join(folder, 'b.glb'));
    expect(await hits('b.glb')).toBe(false);
  });

  test('follows side files, also those that were missing', async () => {
    const { gltf, bin } = splitTube({}, 'tube.bin', ['skin.png']);
    const { folder, hits, write } = project({ 'a.gltf': gltf, 'tube.bin': bin });
    for (const change of [{}, { 'textures/SKIN.png': png() }, { 'skin.png': png(4) }, { 'tube.bin': bin.with(1, 7) }]) {
      write(change);
      expect([await hits('a.gltf'), await hits('a.gltf')]).toEqual([false, true]);
    }
    rmSync(join(folder, 'tube.bin'));
    expect([await hits('a.gltf'), await hits('a.gltf')]).toEqual([false, false]);
  });

  const SETTINGS = { skeleton: 'master.glb', clips: ['run.glb'] };
  const corrected = (files) => config({ ...SETTINGS, overrides: [{ files, humanoid: { head: null } }] });
  const OPTIONS = { anims: ['jump.glb'], pieces: ['sleeve.glb'] };
  const cast = () =>
    project({
      'rigscope.config.json': config(SETTINGS),
      'a.glb': doll(),
      'master.glb': doll(),
      'run.glb': clip('Run'),
      'jump.glb': clip('Jump'),
      'sleeve.glb': sleeve().toBuilder().toGlb(),
    });

  test('follows every attached file, the config of each, and the options', async () => {
    const { withCache, hits, write } = cast();
    const isHit = async (options = {}) => (await withCache('a.glb', { ...OPTIONS, ...options })).hit;
    expect(await isHit()).toBe(false);
    for (const change of [
      { 'master.glb': doll({ clipName: 'Other' }) },
      { 'run.glb': clip('Sprint') },
      { 'jump.glb': clip('Leap') },
      { 'sleeve.glb': sleeve(new Doll(), 'Arm.R').toBuilder().toGlb() },
      ...['a.glb', 'master.glb', 'run.glb', 'jump.glb'].map((name) => ({ 'rigscope.config.json': corrected(name) })),
      { 'rigscope.config.json': config({ ...SETTINGS, budgets: { triangles: 1 } }) },
      { 'rigscope.config.json': config({ ...SETTINGS, thresholds: { popDegrees: 31 } }) },
    ]) {
      write(change);
      expect([await isHit(), await isHit()], Object.keys(change)[0]).toEqual([false, true]);
    }
    for (const options of [{ target: 'unity' }, { hide: ['sleeve.glb'] }, { anims: [] }, { pieces: [] }])
      expect(await isHit(options)).toBe(false);
    expect(await hits('a.glb', OPTIONS)).toBe(true);
  });

  test('tells a watcher of all that a kept verdict rests on', async () => {
    const { folder, withCache } = cast();
    await withCache('a.glb', OPTIONS);
    const seen = new Set();
    const note = async ({ model }) => void seen.add(model);
    expect((await beforeReading.run(note, withCache, 'a.glb', OPTIONS)).hit).toBe(true);
    expect(seen).toEqual(new Set(['a', 'master', 'run', 'jump', 'sleeve'].map((name) => join(folder, `${name}.glb`))));
  });

  test("applies waivers and the baseline afterwards, and minds no other file's settings", async () => {
    const { hits, withCache, write } = project({ 'a.glb': flawed });
    const [{ rule, subject }] = (await withCache('a.glb')).report.findings;
    expect(await hits('a.glb', { updateBaseline: true })).toBe(true);
    const overrides = [{ files: 'b.glb', target: 'unity' }];
    write({ 'rigscope.config.json': config({ overrides, waivers: [{ rule, subject, upTo: 9, reason: 'Meant.' }] }) });
    expect(await withCache('a.glb')).toMatchObject({ hit: true, report: { waived: [{ rule }] } });
  });

  test('keeps a verdict under what was checked, when the file changes meanwhile', async () => {
    // The first reading is the look-up, and the second the check's.
    const { hits, withCache, write } = project({ 'a.glb': sound });
    let readings = 0;
    const swap = async () => void (++readings === 2 && write({ 'a.glb': flawed }));
    expect((await beforeReading.run(swap, withCache, 'a.glb')).report.findings[0].severity).toBe('error');
    expect(await hits('a.glb')).toBe(true);
    write({ 'a.glb': sound });
    expect(await hits('a.glb')).toBe(false);
  });

  test('takes damage for a miss, and mends it', async () => {
    const { cached, hits } = project({ 'a.glb': flawed });
    await hits('a.glb');
    const entries = filesIn(cached);
    expect(entries).toHaveLength(2);
    for (const [at, path] of entries.entries()) {
      const bytes = readFileSync(path);
      const middle = bytes.length >> 1;
      for (const damaged of [
        '',
        bytes.subarray(0, -1),
        bytes.with(middle, ~bytes[middle]),
        readFileSync(entries[1 - at]),
      ]) {
        writeFileSync(path, damaged);
        expect(await hits('a.glb')).toBe(false);
      }
    }
    expect(await hits('a.glb')).toBe(true);
  });

  test('keeps nothing of a file that was unreadable or Incomplete', async () => {
    const { gltf, bin } = splitTube({}, 'tube.bin', ['gone.png']);
    const { cached, withCache } = project({
      'cut.glb': sound.subarray(0, 100),
      'a.gltf': gltf,
      'tube.bin': bin,
      'rigscope.config.json': config({ budgets: { textureMemory: 1 } }),
    });
    expect((await withCache('cut.glb')).report.error).toBeDefined();
    expect((await withCache('a.gltf')).report.skipped).toContainEqual(expect.objectContaining({ incomplete: true }));
    expect(existsSync(cached)).toBe(false);
  });
});

test('the store drops what was used longest ago, and no file of anyone else', async () => {
  const folder = writeFiles(scratchFolder(onTestFinished), { '0/notes.txt': 'Mine' });
  // Room for two small entries in each subfolder.
  const store = new CacheStore(folder, 64 * 2 * 4096);
  const keys = ['a', 'b', 'c'].map((name) => `00${sha256Of(name).slice(2)}`);
  for (const [at, key] of keys.slice(0, 2).entries()) {
    await store.set(key, at);
    utimesSync(join(folder, '0', key), 1e9 + at, 1e9 + at);
  }
  await store.get(keys[0]);
  await store.set(keys[2], 2);
  expect(await Promise.all(keys.map((key) => store.get(key)))).toEqual([0, undefined, 2]);
  expect(filesIn(folder)).toHaveLength(3);
});

test('each system has its cache folder, unless one is chosen', () => {
  expect(cacheFolder({ LOCALAPPDATA: '/local' }, 'win32')).toBe(join('/local', 'Rigscope', 'Cache'));
  expect(cacheFolder({}, 'darwin')).toContain(join('Library', 'Caches', 'Rigscope'));
  expect(cacheFolder({ XDG_CACHE_HOME: '/xdg' }, 'linux')).toBe(join('/xdg', 'Rigscope'));
  expect(cacheFolder({ RIGSCOPE_CONFIG_DIR: 'here' }, 'linux')).toBe(resolve('here/verdicts'));
  expect(cacheFolder({ RIGSCOPE_CACHE_DIR: 'there', RIGSCOPE_CONFIG_DIR: 'here' }, 'linux')).toBe(resolve('there'));
});

describe('check --cache', () => {
  const start = () => {
    const { root, folder, cached } = project({ 'a.glb': sound, 'b.glb': flawed });
    const check = (options, cache = cached, cli?) =>
      rigscope(['check', '.', ...options], { cwd: folder, env: { ...process.env, RIGSCOPE_CACHE_DIR: cache } }, cli);
    return { root, folder, cached, check };
  };

  test('prints what a run without it does, also two at once or where it cannot write', async () => {
    const { folder, cached, check } = start();
    const plain = await check([]);
    expect(existsSync(cached)).toBe(false);
    expect(await Promise.all([check(['--cache', '--jobs', '2']), check(['--cache'])])).toEqual([plain, plain]);
    const written = () => filesIn(cached).map((path) => statSync(path).ino);
    const before = written();
    expect(await check(['--cache'])).toEqual(plain);
    expect([before.length, written(), readdirSync(folder)]).toEqual([4, before, ['a.glb', 'b.glb']]);
    const stderr = expect.stringMatching(/^rigscope: The cache is not being kept\. .*\n$/);
    expect(await check(['--cache'], join(folder, 'a.glb'))).toEqual({ ...plain, stderr });
  });

  test('shares verdicts between copies of one build, and not between two builds', async () => {
    const { root, cached, check } = start();
    cpSync('dist/node', join(root, 'copy/dist/node'), { recursive: true });
    symlinkSync(resolve('node_modules'), join(root, 'copy/node_modules'), 'junction');
    const entriesAfter = async (cli?) => {
      expect((await check(['--cache', '--jobs', '1'], cached, cli)).status).toBe(1);
      return filesIn(cached).length;
    };
    const copy = join(root, 'copy/dist/node/cli.js');
    expect([await entriesAfter(), await entriesAfter(copy)]).toEqual([4, 4]);
    appendFileSync(join(root, 'copy/dist/node/check-worker.js'), '// Another build');
    expect(await entriesAfter(copy)).toBe(8);
  });
});
