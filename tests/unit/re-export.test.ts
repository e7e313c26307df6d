import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { describe, test, vi } from 'vitest';
import { saveDocument } from '../../main/service/save-document.js';
import { startDocumentWorker } from '../../main/service/spare-workers.js';
import { scratchFolder } from '../fixtures/cli.js';
import { Doll } from '../fixtures/doll.js';
import { sleeve, withCuff } from '../fixtures/pieces.js';
import { clipFile, png, splitTube, startService, writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const tube = (joints) => buildTube({ joints }).toGlb();

/** Opens the first of `files` from disk. `next` waits for the next event about a reload. */
async function openWatched(after, files, options?) {
  const folder = writeFiles(scratchFolder(after), files);
  const page = await startService(after, options);
  const [{ id }] = (await page.service.documents.openPaths([join(folder, Object.keys(files)[0])])).documents;
  const reloads = () => page.events.filter(({ type }) => type !== 'progress');
  let seen = 0;
  return {
    ...page,
    folder,
    id,
    reloads,
    write: (changed) => writeFiles(folder, changed),
    rig: async () => (await page.model(id)).rig,
    next: async () => (await vi.waitUntil(() => reloads().length > seen, 20_000)) && reloads()[seen++],
  };
}

describe.concurrent('a file on disk', () => {
  test('reloads after each save by rename, and not when half written', async ({ expect, onTestFinished }) => {
    const { folder, write, next, rig } = await openWatched(onTestFinished, { 'a.glb': tube(4) });
    for (const joints of [5, 6]) {
      write({ 'a.tmp': tube(joints) });
      renameSync(join(folder, 'a.tmp'), join(folder, 'a.glb'));
      expect(await next()).toMatchObject({ type: 'changed', document: { revision: joints - 3 } });
    }
    write({ 'a.glb': tube(7).subarray(0, 5000) });
    expect(await next()).toMatchObject({ type: 'reload-failed', error: expect.stringMatching(/^a.glb: /) });
    expect((await rig()).skins[0].joints).toHaveLength(6);
    write({ 'a.glb': tube(7) });
    expect(await next()).toMatchObject({ type: 'changed', document: { revision: 4 } });
  });

  test('wears a piece as that is exported again, and once when saved over', async ({ expect, onTestFinished }) => {
    const files = { 'doll.glb': new Doll().toBuilder().toGlb(), 'sleeve.glb': sleeve().toBuilder().toGlb() };
    const { service, id, folder, write, next, rig } = await openWatched(onTestFinished, files);
    const { documents } = await service.documents.openPaths([join(folder, 'sleeve.glb')], { onto: id, as: 'drop' });
    expect(documents).toMatchObject([{ id, unsaved: true }]);
    write({ 'sleeve.glb': withCuff().toBuilder().toGlb() });
    expect([(await next()).type, (await rig()).nodes.names.slice(-2)]).toEqual(['changed', ['Cuff', 'Sleeve']]);

    const askPath = vi.fn(async () => join(folder, 'doll.glb'));
    await saveDocument(service.documents.get(id), { format: 'glb' }, askPath);
    expect(askPath).toHaveBeenCalledWith('doll-edited.glb');
    expect(await next()).toMatchObject({ type: 'changed', document: { unsaved: false } });
    expect((await rig()).parts).toHaveLength(2);
  });

  test('reloads once for a .gltf and a .bin of the old size written apart', async ({ expect, onTestFinished }) => {
    const before = splitTube();
    const after = splitTube({ edit: (arrays) => arrays.positions.splice(0, 1, 9) });
    const { write, next, rig } = await openWatched(onTestFinished, { 't.gltf': before.gltf, 'tube.bin': before.bin });
    write({ 't.gltf': after.gltf });
    await sleep(1000);
    write({ 'tube.bin': after.bin });
    expect(await next()).toMatchObject({ type: 'changed', document: { revision: 2 } });
    expect((await rig()).parts[0].geometry.positions[0]).toBe(9);
  });

  test("never pairs a .gltf with another export's larger .bin", async ({ expect, onTestFinished }) => {
    const before = splitTube();
    const { write, next } = await openWatched(onTestFinished, { 't.gltf': before.gltf, 'tube.bin': before.bin });
    write({ 'tube.bin': Buffer.concat([before.bin, new Uint8Array(64)]) });
    expect(await next()).toMatchObject({
      type: 'reload-failed',
      error: expect.stringContaining('tube.bin is not the size'),
    });
  });

  test('gains a texture that was missing, and keeps it over a half-written one', async ({ expect, onTestFinished }) => {
    const { gltf, bin } = splitTube({}, 'tube.bin', ['maps/skin.png']);
    const { write, next, rig } = await openWatched(onTestFinished, { 't.gltf': gltf, 'tube.bin': bin });
    expect((await rig()).notices).toHaveLength(1);
    write({ 'Maps/Skin.png': png() });
    expect([(await next()).type, (await rig()).notices]).toEqual(['changed', []]);
    write({ 'Maps/Skin.png': png(8).subarray(0, 50) });
    expect(await next()).toMatchObject({ type: 'reload-failed', error: 't.gltf: maps/skin.png is cut short.' });
  });

  test('keeps and watches its attached clips', async ({ expect, onTestFinished }) => {
    const { service, folder, id, write, next, rig } = await openWatched(onTestFinished, {
      'a.glb': tube(4),
      'c.glb': clipFile(),
    });
    const clipsAfterReload = async () => (await next()) && (await rig()).clips.map(({ name }) => name);
    await service.documents.openPaths([join(folder, 'c.glb')], { onto: id });
    write({ 'a.glb': tube(5) });
    expect(await clipsAfterReload()).toEqual(['Bend', 'Wave']);
    write({ 'c.glb': clipFile('Bow').subarray(0, 99) });
    expect(await clipsAfterReload()).toEqual(['Bend', 'Wave']);
    write({ 'c.glb': clipFile('Bow') });
    expect(await clipsAfterReload()).toEqual(['Bend', 'Bow']);
    rmSync(join(folder, 'c.glb'));
    expect(await clipsAfterReload()).toEqual(['Bend']);
    expect((await rig()).notices).toEqual(['Clips are left out. c.glb: There is no such file.']);
  });

  test('outlives a reload that kills its worker, and tries it only once', async ({ expect, onTestFinished }) => {
    let started = 0;
    const startWorker = () => (++started === 2 ? new Worker('process.exit(1)', { eval: true }) : startDocumentWorker());
    const { write, next, rig } = await openWatched(onTestFinished, { 'a.glb': tube(4) }, { startWorker });
    write({ 'a.glb': tube(5) });
    expect((await next()).error).toMatch(/stopped unexpectedly/);
    await sleep(1000);
    expect([started, (await rig()).skins[0].joints.length]).toEqual([2, 4]);
  });

  test('ignores other files, and its own once closed', async ({ expect, onTestFinished }) => {
    const { gltf, bin } = splitTube({}, 'tube.bin', ['missing.png']);
    const { service, id, write, reloads } = await openWatched(onTestFinished, { 't.gltf': gltf, 'tube.bin': bin });
    write({ 'notes.txt': 'x' });
    await sleep(1200);
    await service.documents.close(id);
    write({ 't.gltf': '{' });
    await sleep(1200);
    expect(reloads()).toEqual([]);
  });
});
