import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadHashed, loadRig } from '../../main/files/load-rig.js';
import { beforeReading } from '../../main/files/watch.js';
import { parseConfig } from '../../shared/config/config.js';
import { scratchFolder } from '../fixtures/cli.js';
import { check, Doll } from '../fixtures/doll.js';

const glb = (changes = {}) => Object.assign(new Doll(), changes).toBuilder().toGlb();

function project(config) {
  const folder = scratchFolder(afterAll);
  mkdirSync(join(folder, 'rigs'));
  const write = (name, content) => writeFileSync(join(folder, name), content);
  write('rigscope.config.json', JSON.stringify({ version: 1, ...config }));
  write('rigs/master.glb', glb());
  write('rigs/run.glb', glb({ vertices: [], clipName: 'Run' }));
  for (const name of ['a.glb', 'b.glb']) write(name, glb());
  return { write, a: join(folder, 'a.glb'), b: join(folder, 'b.glb') };
}

test('the master and the clips are loaded and hashed, and left out on request', async () => {
  const { a } = project({ skeleton: 'rigs\\master.glb', clips: ['rigs/run.glb'], requiredClips: ['Run'] });
  const opened = await loadHashed(a);
  expect(opened.hashes.map(({ name }) => name)).toEqual(['a.glb', 'master.glb', 'run.glb']);
  expect(opened.rig.clips.map(({ name }) => name)).toEqual(['Walk', 'Run']);
  expect((await check(opened)).alarms).toEqual([]);
  expect((await loadRig(a, [], { requirements: false })).rig.clips).toHaveLength(1);
});

test('the master is read once, and again when it changes', async () => {
  const { a, b, write } = project({ skeleton: 'rigs/master.glb' });
  expect((await loadRig(a)).requirements.master).toBe((await loadRig(b)).requirements.master);
  const doll = new Doll();
  doll.nodes.push({ name: 'Grip', parent: 'Hand.L' });
  write('rigs/master.glb', doll.toBuilder().toGlb());
  expect((await check(await loadRig(a))).alarms).toMatchObject([{ subject: 'missing / Grip' }]);
});

test('an override lifts the master and one budget, and keeps the rest', async () => {
  const overrides = [{ files: 'b.glb', skeleton: null, budgets: { triangles: null } }];
  const { b } = project({ skeleton: 'gone.glb', budgets: { triangles: 1, joints: 2 }, overrides });
  expect((await check(await loadRig(b))).alarms).toMatchObject([{ rule: 'budget', subject: 'Joints' }]);
});

test('a clip file that does not fit is a finding, and one that is damaged an error', async () => {
  const { a, write } = project({ clips: ['rigs/run.glb'] });
  const other = Object.assign(new Doll(), { vertices: [] });
  other.tracks.length = 1;
  for (const [at, node] of other.nodes.entries()) Object.assign(node, { label: `n${at}`, translation: [at, 0, 0] });
  write('rigs/run.glb', other.toBuilder().toGlb());
  expect((await check(await loadRig(a))).alarms).toMatchObject([{ rule: 'missing-clip', kind: 'unbound' }]);
  write('rigs/run.glb', 'no model');
  await expect(loadRig(a)).rejects.toThrow('run.glb: The config names it, and it cannot be read.');
});

test('a wrong path or key gets a suggestion', async () => {
  await expect(loadRig(project({ skeleton: 'mastr.glb' }).a)).rejects.toThrow(
    'The master skeleton "mastr.glb" is not there. Did you mean "rigs/master.glb"?',
  );
  expect(() => parseConfig('{"version": 1, "budgets": {"triangels": 1}}')).toThrow(
    'there is no budget "triangels". Did you mean "triangles"?',
  );
});

test('a verdict is known to rest on the master, though that was read for an earlier file', async () => {
  const { a, b } = project({ skeleton: 'rigs/master.glb' });
  await loadRig(a);
  const read = new Set();
  await beforeReading.run(async ({ model }) => void read.add(basename(model)), loadRig, b);
  expect([...read].sort()).toEqual(['b.glb', 'master.glb']);
});
