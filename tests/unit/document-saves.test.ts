// Saving an edited document through the service.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveDocument } from '../../main/service/save-document.js';
import { openFile } from '../../shared/io/open.js';
import { animText } from '../fixtures/anim.js';
import { fbxArm } from '../fixtures/fbx.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';
import { bulge, glb, motionOf, moveKey, open } from '../fixtures/open-document.js';
import { clipFile } from '../fixtures/service.js';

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
