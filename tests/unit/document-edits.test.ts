// The service's undo log, saving, and what becomes of edits when files change or a worker dies.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadRig } from '../../main/files/load-rig.js';
import { saveDocument } from '../../main/service/save-document.js';
import { startDocumentWorker } from '../../main/service/spare-workers.js';
import { runChecks } from '../../shared/checks/run-checks.js';
import { openFile } from '../../shared/io/open.js';
import { unpack } from '../../shared/io/packet.js';
import { skinPositions } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { animText } from '../fixtures/anim.js';
import { scratchFolder } from '../fixtures/cli.js';
import { Doll } from '../fixtures/doll.js';
import { fbxArm } from '../fixtures/fbx.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';
import { withCuff } from '../fixtures/pieces.js';
import { clipFile, startService, writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const glb = buildTube({ morph: true }).toGlb();
const moveKey = (clip, channel, value) => ({
  type: 'clip',
  edit: { version: 1, clip, changes: [{ channel, operation: { type: 'move', keys: [1], time: 0, value } }] },
});
/** Raises the morph's middle key, which is 0.5. */
const bulge = (by) => moveKey(0, 'track/3/0', by);

function motionOf(rig, clip = 0) {
  const view = createView(rig);
  poseView(view, rig.clips[clip], 0.5);
  return { morph: view.pose.morphs[0], positions: skinPositions(view, 0) };
}

async function open(files: Record<string, string | Uint8Array> = { 'tube.glb': glb }) {
  const folder = writeFiles(scratchFolder(onTestFinished), files);
  const workers = [];
  const startWorker = () => workers[workers.push(startDocumentWorker()) - 1];
  const page = await startService(onTestFinished, { startWorker });
  const [{ id }] = (await page.service.documents.openPaths([join(folder, Object.keys(files)[0])])).documents;
  const send = (action, body?) =>
    page.request(`api/documents/${id}/${action}?generation=1`, { method: 'POST', body: JSON.stringify(body) });
  return {
    ...page,
    folder,
    workers,
    document: page.service.documents.get(id),
    post: async (action, body?) => (await send(action, body)).json(),
    exported: async (request) => unpack(new Uint8Array(await (await send('export', request)).arrayBuffer())),
    rig: async () => (await page.model(id)).rig,
    morph: async () => motionOf((await page.model(id)).rig).morph,
    attach: (name) => page.service.documents.openPaths([join(folder, name)], { onto: id }),
    event: (type) => vi.waitUntil(() => page.events.find((event) => event.type === type), 20_000),
  };
}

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

test('an export moves as the edited character does, and counts as saved only once the page says so', async () => {
  const { post, exported, rig, document } = await open();
  await post('edits', bulge(0.25));
  const file = await exported({ format: 'glb' });
  expect(file.name).toBe('tube-edited.glb');
  expect(motionOf(await rigOfFile(memoryFile(file.name, file.bytes)))).toEqual(motionOf(await rig()));
  expect(document.info.unsaved).toBe(true);
  expect((await post('saved', file.edits)).unsaved).toBe(false);
  expect((await post('edits', bulge(0.1))).document.unsaved).toBe(true);
});

test('a .anim saves the edits to its own clip, and no others', async () => {
  const anim = animText({
    m_PositionCurves: [
      {
        path: 'Armature/Joint0',
        keys: [
          [0, [0, 0, 0]],
          [1, [0, 1, 0]],
        ],
      },
    ],
  });
  const { post, exported, attach } = await open({ 'tube.glb': glb, 'hop.anim': anim });
  await post('edits', bulge(0.25));
  await attach('hop.anim');
  await post('edits', moveKey(1, 'curve/1', 2));
  const file = await exported({ format: 'unity', clip: 1 });
  expect(file.name).toBe('hop-edited.anim');
  expect(new TextDecoder().decode(file.bytes)).toContain('value: {x: 0, y: 3, z: 0}');
  expect((await post('saved', file.edits)).unsaved).toBe(true);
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

const HOP = animText({
  m_PositionCurves: ['Armature/Joint0', 'Missing'].map((path) => ({
    path,
    keys: [0, 0.5, 1].map((time) => [time, [time, time * time, 0]]),
  })),
});
const operate = (clip, channel, operation) => ({
  type: 'clip',
  edit: { version: 1, clip, changes: [{ channel, operation }] },
});

test('a .anim is saved with its new name and rate, which settles the work on it', async () => {
  const { post, attach, model, document, exported } = await open({ 'tube.glb': glb, 'hop.anim': HOP });
  await attach('hop.anim');
  const clipKey = (await model(document.id)).clipKeys[1];
  await post('edits', { type: 'rename-clip', clipKey, name: 'Hop: high' });
  await post('edits', { type: 'frame-rate', clipKey, frameRate: 12 });
  const file = await exported({ format: 'unity', clip: 1 });
  expect((await openFile(memoryFile(file.name, file.bytes))).rig.clips).toMatchObject([
    { name: 'Hop: high', frameRate: 12 },
  ]);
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

test('a save names what its format has no place for, and what it lacks stays unsaved', async () => {
  const { post, attach, exported } = await open({ 'tube.glb': glb, 'hop.anim': HOP });
  await attach('hop.anim');
  const notes = async () => [
    (await exported({ format: 'glb' })).notes,
    (await exported({ format: 'unity', clip: 1 })).notes,
  ];
  expect(await notes()).toEqual([[], []]);
  for (const [operation, note] of [
    [{ type: 'delete', keys: [1] }, /keys all axes together, so in 1 track/],
    [{ type: 'mode', keys: [1], side: 'both', mode: 'linear' }, /In 1 track .* tangent modes/],
  ]) {
    expect((await post('edits', operate(1, 'curve/1', operation))).error).toBeUndefined();
    expect(await notes()).toEqual([[expect.stringMatching(note)], [expect.stringMatching(note)]]);
    await post('undo');
  }
  await post('edits', moveKey(1, 'curve/4', 2));
  const file = await exported({ format: 'glb' });
  expect(file.notes).toEqual([expect.stringMatching(/without your edits to 1 unbound curve/)]);
  expect((await post('saved', file.edits)).unsaved).toBe(true);
});

test('a linear track that is edited is saved as linear', async () => {
  const { post, exported } = await open();
  await post('edits', bulge(0.25));
  const file = await exported({ format: 'glb' });
  const { tracks } = (await rigOfFile(memoryFile(file.name, file.bytes))).clips[0];
  expect([tracks[3].curves[0].interpolation, file.notes]).toEqual(['linear', []]);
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

test('saving through a dialog writes only where the user says, and only in the right form', async () => {
  const { post, document, folder } = await open();
  await post('edits', bulge(0.25));
  const save = (name) => saveDocument(document, { format: 'glb' }, async () => name && join(folder, name));
  expect(await save(null)).toBeNull();
  expect(await save('tube.fbx')).toEqual({ error: 'tube.fbx must end in .glb.' });
  expect([existsSync(join(folder, 'tube.fbx')), document.info.unsaved]).toEqual([false, true]);
  expect(await save('mine.glb')).toMatchObject({ name: 'mine.glb' });
  expect(motionOf(await rigOfFile(memoryFile('mine.glb', readFileSync(join(folder, 'mine.glb'))))).morph).toBe(0.75);
  expect(document.info.unsaved).toBe(false);
});

test('an FBX is saved as FBX under another name, and a refusal leaves no file', async () => {
  const bytes = fbxArm().fbx.binary();
  const { post, service, document, folder } = await open({ 'arm.fbx': bytes, 'more.fbx': bytes });
  const save = () => saveDocument(document, { format: 'fbx' }, async (name) => join(folder, name));
  await service.documents.openPaths([join(folder, 'more.fbx')], { onto: document.info.id, as: 'clips' });
  expect(await save()).toEqual({ error: expect.stringContaining('cannot be written back to FBX') });
  expect(existsSync(join(folder, 'arm-edited.fbx'))).toBe(false);
  await post('undo');
  await post('edits', moveKey(0, 'track/1/0', 0.25));
  expect(await save()).toMatchObject({ name: 'arm-edited.fbx' });
  const saved = await rigOfFile(memoryFile('saved.fbx', readFileSync(join(folder, 'arm-edited.fbx'))));
  expect(saved.clips[0].tracks[1].curves[0].values[1]).toBeGreaterThan(0.25);
  expect([document.info.unsaved, readFileSync(join(folder, 'arm.fbx')).equals(bytes)]).toEqual([false, true]);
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

test('saved over its source, a model keeps its attached clips once', async () => {
  const { post, attach, document, folder, event, rig, morph } = await open({ 'tube.glb': glb, 'wave.glb': clipFile() });
  await post('edits', bulge(0.25));
  await attach('wave.glb');
  await saveDocument(document, { format: 'glb' }, async () => join(folder, 'tube.glb'));
  await event('changed');
  expect((await rig()).clips.map(({ name, origin }) => `${name} ${origin}`)).toEqual(['Bend file', 'Wave file']);
  expect(await morph()).toBe(0.75);
});

test('a file can be saved under a name as long as the disk allows', async () => {
  const { document, folder } = await open();
  const name = `${'가'.repeat(80)}.glb`;
  expect(await saveDocument(document, { format: 'glb' }, async () => join(folder, name))).toMatchObject({ name });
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
