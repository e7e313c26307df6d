// The service's undo log, and what becomes of edits when files change or a worker dies.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadRig } from '../../main/files/load-rig.js';
import { runChecks } from '../../shared/checks/run-checks.js';
import { Doll } from '../fixtures/doll.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';
import { bulge, glb, moveKey, open } from '../fixtures/open-document.js';
import { withCuff } from '../fixtures/pieces.js';
import { clipFile, writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

test('edits, undo and redo each make a revision, and leave the file alone', async () => {
  const { post, morph, folder } = await open();
  expect((await post('edits', bulge(0.25))).document).toMatchObject({ revision: 2, unsaved: true });
  await post('edits', bulge(0.125));
  expect(await morph()).toBe(0.875);
  await post('undo');
  expect(await morph()).toBe(0.75);
  expect((await post('undo')).document).toMatchObject({ revision: 5, unsaved: false });
  expect(await post('undo')).toEqual({ error: 'There is no edit to undo.' });
  await post('redo');
  await post('edits', bulge(-0.5));
  expect(await morph()).toBe(0.25);
  expect(await post('redo')).toEqual({ error: 'There is no edit to redo.' });
  expect(readFileSync(join(folder, 'tube.glb')).equals(glb)).toBe(true);
});

test('an edit that is malformed or does not fit changes nothing', async () => {
  const { post, document } = await open();
  expect((await post('edits', { type: 'paint' })).error).toMatch(/malformed/);
  expect((await post('edits', moveKey(7, 'track/0/0', 1))).error).toMatch(/no clip 7/);
  expect(document.info).toMatchObject({ revision: 1, unsaved: false });
});

const namesOf = ({ clips }) => clips.map(({ name }) => name);

test('added clips are edits: unsaved, undone and redone, and other edits outlast them', async () => {
  const { post, attach, rig, morph, document } = await open({ 'tube.glb': glb, 'wave.glb': clipFile() });
  await attach('wave.glb');
  expect(document.info).toMatchObject({ unsaved: true, undos: 1 });
  await post('edits', bulge(0.25));
  await attach('wave.glb');
  expect([await morph(), namesOf(await rig())]).toEqual([0.75, ['Bend', 'Wave', 'Wave (2)']]);
  for (let step = 0; step < 3; step++) await post('undo');
  expect([document.info.unsaved, namesOf(await rig())]).toEqual([false, ['Bend']]);
  expect((await post('redo')).document.unsaved).toBe(true);
  expect(namesOf(await rig())).toEqual(['Bend', 'Wave']);
});

test('added clips, their names and typed rates outlast a re-export and a repair, and are saved', async () => {
  const { post, attach, rig, model, document, folder, event, exported } = await open({
    'tube.glb': glb,
    'wave.glb': clipFile(),
    'bow.glb': clipFile('Bow'),
  });
  for (const name of ['wave.glb', 'bow.glb']) await attach(name);
  const [bend, wave, bow] = (await model(document.id)).clipKeys;
  expect((await post('edits', { type: 'remove-clip', clipKey: bend })).error).toMatch(/Only an added clip/);
  await post('edits', { type: 'remove-clip', clipKey: wave });
  await post('edits', { type: 'rename-clip', clipKey: bow, name: 'Curtsy' });
  await post('edits', { type: 'frame-rate', clipKey: bend, frameRate: 60 });
  const next = buildTube({ morph: true });
  next.json.animations.unshift({ ...next.json.animations[0], name: 'Bow' });
  writeFiles(folder, { 'tube.glb': next.toGlb() });
  expect((await event('changed')).document).toMatchObject({ unsaved: true, undos: 5 });
  const patch = { influences: new Map([[0, [{ slot: 3, weight: 1 }]]]) };
  await document.edit(2, (log) => log.with({ type: 'patch', patch }));
  const file = await exported({ format: 'glb' });
  for (const { clips } of [await rig(), await rigOfFile(memoryFile(file.name, file.bytes))])
    expect(clips.map(({ name, frameRate }) => `${name} ${frameRate}`)).toEqual(['Bow 24', 'Bend 60', 'Curtsy 24']);
  expect((await post('saved', file.edits)).unsaved).toBe(false);
});

test("the config's clips move a piece's own joints, as they do in check, for as long as it is worn", async () => {
  const clipOf = (clipName, keeps) => {
    const doll = Object.assign(withCuff(new Doll()), { clipName, vertices: [] });
    const swing = { ...doll.tracks.find(({ path }) => path === 'rotation'), name: 'Cuff' };
    doll.tracks = [...(keeps ? doll.tracks : []), swing];
    return doll.toBuilder().toGlb();
  };
  const { folder, service, document, post, rig } = await open({
    'body.glb': new Doll().toBuilder().toGlb(),
    'sleeve.glb': withCuff().toBuilder().toGlb(),
    'run.glb': clipOf('Run', true),
    'flap.glb': clipOf('Flap', false),
    'rigscope.config.json': JSON.stringify({ version: 1, clips: ['run.glb', 'flap.glb'] }),
  });
  const [body, sleeve] = ['body.glb', 'sleeve.glb'].map((name) => join(folder, name));
  const gist = ({ clips, notices }, findings) => [
    clips.map(({ name, tracks }) => [name, tracks.map(({ node }) => node)]),
    notices,
    findings.map(({ rule, subject }) => `${rule} ${subject}`),
  ];
  const shown = async () => gist(await rig(), (await post('check', { target: 'authored' })).report.findings);
  const bare = await shown();
  await service.documents.openPaths([sleeve], { onto: document.id, as: 'pieces' });
  const dressed = await loadRig(body, [], { pieces: [sleeve] });
  expect(dressed.rig.clips).toHaveLength(3);
  expect(await shown()).toEqual(gist(dressed.rig, (await runChecks(dressed)).findings));
  await post('edits', { type: 'remove-piece', name: 'sleeve.glb' });
  expect(await shown()).toEqual(bare);
});

test('a file stays marked as changed on disk until it is again what is shown', async () => {
  const { post, exported, event, events, attach, folder, document } = await open({
    'tube.glb': glb,
    'wave.glb': clipFile(),
  });
  await post('edits', bulge(0.25));
  writeFiles(folder, { 'tube.glb': buildTube({ morph: true, joints: 6 }).toGlb() });
  await event('reload-held');
  expect(await post('saved', (await exported({ format: 'glb' })).edits)).toMatchObject({
    changedOnDisk: { fault: null },
  });
  await attach('wave.glb');
  writeFiles(folder, { 'tube.glb': glb });
  await event('restored');
  expect(document.info).toMatchObject({ changedOnDisk: null, undos: 2 });
  expect(events.filter(({ type }) => type === 'reload-held')).toHaveLength(1);
});

test('a re-export waits while there are unsaved edits, until the user gives them up', async () => {
  const { post, morph, rig, event, folder, document } = await open();
  await post('edits', bulge(0.25));
  writeFiles(folder, { 'tube.glb': buildTube({ morph: true, joints: 6 }).toGlb() });
  await event('reload-held');
  expect([await morph(), (await rig()).skins[0].joints.length]).toEqual([0.75, 4]);
  await post('revert');
  await event('changed');
  expect([await morph(), (await rig()).skins[0].joints.length, document.info.unsaved]).toEqual([0.5, 6, false]);
});

test('a worker that dies is replaced, with the attached clips and every edit', async () => {
  const { post, attach, morph, rig, workers } = await open({ 'tube.glb': glb, 'wave.glb': clipFile() });
  await attach('wave.glb');
  await post('edits', bulge(0.25));
  await Promise.all(workers.map((worker) => worker.terminate()));
  expect([await morph(), (await rig()).clips.length]).toEqual([0.75, 2]);
  await post('undo');
  expect(await morph()).toBe(0.5);
});

test('an edit that was made on the file as it was before a reload is refused', async () => {
  const { post, morph, event, folder } = await open();
  writeFiles(folder, { 'tube.glb': buildTube({ morph: true, joints: 6 }).toGlb() });
  expect((await event('changed')).document.generation).toBe(2);
  expect((await post('edits', moveKey(0, 'track/5/0', 0.25))).error).toMatch(/^tube.glb: It has just been reloaded/);
  expect(await morph()).toBe(0.5);
});

test('a re-export that was held arrives once every edit is undone', async () => {
  const { post, rig, event, folder } = await open();
  await post('edits', bulge(0.25));
  writeFiles(folder, { 'tube.glb': buildTube({ morph: true, joints: 6 }).toGlb() });
  await event('reload-held');
  await post('undo');
  await event('changed');
  expect((await rig()).skins[0].joints).toHaveLength(6);
});

test('undoing an edit that was saved counts as unsaved', async () => {
  const { post, exported } = await open();
  for (const by of [0.25, 0.125]) await post('edits', bulge(by));
  await post('saved', (await exported({ format: 'glb' })).edits);
  expect((await post('undo')).document).toMatchObject({ unsaved: true, undos: 1, redos: 1 });
  expect((await post('saved', (await exported({ format: 'glb' })).edits)).unsaved).toBe(false);
  expect((await post('undo')).document).toMatchObject({ unsaved: true, undos: 0 });
});

test('a patch is an edit in its own right, which the log applies and undoes', async () => {
  const { document, rig } = await open();
  const firstSlot = async () => (await rig()).parts[0].geometry.influences.slots[0];
  const patch = { influences: new Map([[0, [{ slot: 3, weight: 1 }]]]) };
  await document.edit(1, (log) => log.with({ type: 'patch', patch }));
  expect(await firstSlot()).toBe(3);
  await document.edit(1, (log) => log.undo());
  expect(await firstSlot()).toBe(0);
});

test('clips that are opened along with their model are not unsaved work', async () => {
  const { service, folder } = await open({ 'tube.glb': glb, 'wave.glb': clipFile() });
  const { documents } = await service.documents.openPaths(['tube.glb', 'wave.glb'].map((name) => join(folder, name)));
  expect(documents).toMatchObject([{ undos: 1, unsaved: false }]);
});
