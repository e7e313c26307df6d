import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { findDroppedModels, MAX_FOLDER_ENTRIES, MAX_MODELS } from '../../main/files/find-models.js';
import { startDocumentWorker } from '../../main/service/spare-workers.js';
import { scratchFolder } from '../fixtures/cli.js';
import { clipFile, png, splitTube, startService, writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const glb = buildTube().toGlb();
const start = (options?) => startService(onTestFinished, options);
const names = (list) => list.map(({ name }) => name);
const folder = writeFiles(scratchFolder(afterAll), {
  'cast/기사 1.GLB': glb,
  'cast/deep/broken.glb': glb.subarray(0, 100),
  'cast/._기사 1.GLB': 'resource fork',
  'cast/walk.anim': 'not opened, since the folder has models',
  'empty/notes.txt': '',
  'samples/figure.glb': glb,
  'beside-samples.glb': glb,
});

describe('opening', () => {
  test('a drop gives a document, its model and progress; closing frees its worker', async () => {
    const workers = [];
    const { drop, model, events, request } = await start({
      startWorker: () => workers[workers.push(startDocumentWorker()) - 1],
    });
    const { documents, errors } = await drop({ '기사 "a".glb': glb });
    expect([documents, errors]).toMatchObject([[{ name: '기사 "a".glb', revision: 1, watched: false }], []]);
    const { document, rig } = await model(documents[0].id);
    expect([document, rig.skins[0].joints]).toEqual([documents[0], Uint32Array.of(0, 1, 2, 3)]);
    expect(events.map(({ stage }) => stage)).toEqual(['Reading', 'Decoding', 'Preparing']);
    expect((await (await request('api/session')).json()).documents).toEqual(documents);

    await request(`api/documents/${document.id}`, { method: 'DELETE' });
    expect(workers.map((worker) => worker.threadId)).toEqual([-1]);
    expect((await request(`api/documents/${document.id}/model`)).status).toBe(404);
  });

  test('side files resolve in a dropped tree, and by name when dropped flat', async () => {
    const { drop, model } = await start();
    const { gltf, bin } = splitTube({}, 'data/tube.bin', ['textures/x.png']);
    for (const files of [
      { 'a/t.gltf': gltf, 'a/data/tube.bin': bin, 'a/Textures/X.png': png(), 'a/old/x.png': 'other' },
      { 't.gltf': gltf, 'tube.bin': bin, 'x.png': png() },
    ]) {
      expect((await model((await drop(files)).documents[0].id)).rig.notices).toEqual([]);
    }
    expect((await drop({ 'a/t.gltf': gltf, 'b/tube.bin': bin })).errors[0]).toMatch(
      /^t.gltf: data\/tube.bin was not dropped/,
    );
    expect((await drop({ 't.gltf': gltf, 'b/tube.bin': bin, 'c/tube.bin': bin })).errors[0]).toMatch(/could be any of/);
  });

  test('a drop never reads the disk', async () => {
    const { drop, model } = await start();
    const { gltf, bin } = splitTube({}, 'tube.bin', [join(writeFiles(folder, { 'real.png': png() }), 'real.png')]);
    const { documents } = await drop({ 't.gltf': gltf, 'tube.bin': bin });
    expect((await model(documents[0].id)).rig.notices[0]).toMatch(/was not dropped/);
  });

  test('files open together, and each one that fails is named', async () => {
    const { service } = await start();
    const { documents, errors } = await service.documents.openPaths(
      ['cast/기사 1.GLB', 'cast/deep/broken.glb'].map((path) => join(folder, path)),
    );
    expect([documents, errors]).toMatchObject([
      [{ name: '기사 1.GLB', watched: true }],
      [expect.stringMatching(/^broken.glb: /)],
    ]);
    expect((await service.documents.openPaths([join(folder, 'empty')])).errors[0]).toMatch(
      /^empty: There is no model here/,
    );
    expect((await service.documents.openPaths([join(folder, 'gone.glb')])).errors).toEqual([
      'gone.glb: There is no such file.',
    ]);
  });

  test('only the first models of a large folder are added to a character, and the user is told', () => {
    const { paths, errors } = findDroppedModels(Array.from({ length: 300 }, (_, i) => `cast/orc${299 - i}.glb`));
    expect(paths).toEqual(Array.from({ length: MAX_MODELS }, (_, i) => `cast/orc${i}.glb`));
    expect(errors[0]).toContain(`first ${MAX_MODELS} of 300`);
  });

  test('a drop with too many files or bytes is refused', async () => {
    const entries = Array.from({ length: MAX_FOLDER_ENTRIES + 1 }, (_, i) => `home/${i}.glb`);
    expect(findDroppedModels(entries)).toEqual({
      paths: [],
      errors: [expect.stringMatching(/^home: .*100,000 files/)],
    });
    const { drop } = await start();
    expect((await drop({ 'a.glb': glb }, '', { headers: { 'Content-Length': `${2 ** 31}` } })).error).toContain(
      '2,097,152,000 bytes',
    );
  });

  test('a slow upload does not cancel a request made after it began', async () => {
    const { service } = await start();
    let arrive: (drop: unknown) => void;
    const slow = service.documents.openDrop(
      new Promise((resolve) => {
        arrive = resolve;
      }),
    );
    const newer = service.documents.openPaths([join(folder, 'samples')]);
    arrive(new Map([['slow.glb', new Blob([glb])]]));
    expect([names((await slow).documents), names((await newer).documents)]).toEqual([[], ['figure.glb']]);
  });

  test('only listed samples open', async () => {
    const { request } = await start({ samplesFolder: join(folder, 'samples') });
    const open = (name) => request(`api/open-sample/${name}`, { method: 'POST' });
    expect(names((await (await open('figure.glb')).json()).documents)).toEqual(['figure.glb']);
    expect((await open('..%2Fbeside-samples.glb')).status).toBe(404);
  });

  test('a malformed upload is a Failure', async () => {
    const response = await (await start()).request('api/open', { method: 'POST', body: 'not a form' });
    expect([response.status, await response.json()]).toEqual([
      422,
      { error: expect.stringContaining('Drop them again') },
    ]);
  });
});

describe('clips from another file', () => {
  test('bind onto the document on show, and a second file of the same name replaces none', async () => {
    const { drop, model, service } = await start();
    const [{ id }] = (await drop({ 'tube.glb': glb })).documents;
    expect((await drop({ 'a.glb': clipFile('Wave') }, `?onto=${id}`)).documents).toMatchObject([{ id, revision: 2 }]);
    await drop({ 'whole.glb': glb }, `?onto=${id}&as=clips`);
    await drop({ 'a.glb': clipFile('Salute') }, `?onto=${id}`);
    const { rig, document } = await model(id);
    expect([...rig.clips.map(({ name }) => name), document.revision]).toEqual([
      'Bend',
      'Wave',
      'Bend (2)',
      'Salute',
      4,
    ]);

    expect(await drop({ 'bad.glb': 'x' }, `?onto=${id}&as=clips`)).toEqual({
      documents: [],
      errors: [expect.stringMatching(/^bad.glb: /)],
    });
    expect(names((await drop({ 'other.glb': glb }, `?onto=${id}`)).documents)).toEqual(['other.glb']);
    expect(service.documents.list()).toMatchObject([{ id, revision: 4 }, { name: 'other.glb' }]);
  });
});

describe('workers', () => {
  /** The first worker runs `script` in place of the real one. */
  async function startWithFirst(script) {
    const first = new Worker(script, { eval: true });
    const waiting = [first];
    const page = await start({ startWorker: () => waiting.pop() ?? startDocumentWorker() });
    return { ...page, first, taken: () => expect.poll(() => waiting.length, { interval: 5, timeout: 20_000 }).toBe(0) };
  }
  const onJob = (code) => `require('node:worker_threads').parentPort.on('message', () => { ${code} })`;

  test.each(['process.exit(3)', 'throw new Error("boom")'])(
    'one that dies by %s fails clearly, and the service goes on',
    async (code) => {
      const { drop } = await startWithFirst(onJob(code));
      expect((await drop({ 'a.glb': glb })).errors[0]).toMatch(/^a.glb: Work on this file stopped unexpectedly/);
      expect((await drop({ 'a.glb': glb })).documents).toHaveLength(1);
    },
  );

  test('a busy one blocks nothing, and a newer request cancels it', async () => {
    const { drop, request, service, first, taken } = await startWithFirst(onJob('for (;;);'));
    const stopped = once(first, 'exit');
    const slow = drop({ 'slow.glb': glb });
    await taken();
    expect((await request('api/session')).ok).toBe(true);
    await drop({ 'quick.glb': glb });
    await stopped;
    expect([await slow, names(service.documents.list())]).toEqual([{ documents: [], errors: [] }, ['quick.glb']]);
  });

  test('an aborted request stops its worker', async () => {
    const { drop, first, taken } = await startWithFirst(onJob('for (;;);'));
    const controller = new AbortController();
    const slow = drop({ 'slow.glb': glb }, '', { signal: controller.signal });
    await taken();
    controller.abort();
    expect([await slow, first.threadId]).toEqual([{ documents: [], errors: [] }, -1]);
  });
});
