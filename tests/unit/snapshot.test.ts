import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { sha256Of } from '../../main/files/model-file.js';
import { snapshotJunit } from '../../main/report/snapshot-text.js';
import { approvalPath, SnapshotStore } from '../../main/snapshot/store.js';
import { compileRig } from '../../shared/rig/compile.js';
import { comparePerceptually } from '../../shared/snapshot/compare-pictures.js';
import { clipIndexOf, parseManifest, planPictures } from '../../shared/snapshot/manifest.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { writePaintedTube } from '../fixtures/painted-tube.js';
import { buildTube } from '../fixtures/tube.js';

const CAMERA = { target: [0, 1, 0], yaw: 28, pitch: 12, distance: 4, orthographic: false };
const pictureNamed = (name: string) => ({
  ...{ name, label: name, clip: null, time: 0, width: 400, height: 400 },
  ...{ camera: CAMERA, sha256: sha256Of(name) },
});
const manifestOf = (...names: string[]) => ({
  version: 1,
  sources: [{ name: 'knight.glb', sha256: sha256Of('') }],
  pictures: names.map(pictureNamed),
});

describe('where an approval is kept', () => {
  test('it follows the model from the folder that holds the approvals', () => {
    expect(approvalPath('approved', 'cast/knight.glb', 'authored')).toBe('cast/knight.glb@authored');
    expect(approvalPath('./approved/', join(process.cwd(), 'cast/knight.glb'), 'unity')).toBe('cast/knight.glb@unity');
    expect(approvalPath('tests/approved', 'cast/기사.glb'.normalize('NFD'), 'a/b')).toBe('_up/cast/기사.glb@a%2Fb');
  });

  test('two models never share one, and none lies outside or among the pictures to review', () => {
    const folders = fc.array(fc.constantFrom('a', '_up', '__up', '_changes', '__changes'), { maxLength: 2 });
    const path = fc
      .tuple(fc.nat(2), folders)
      .map(([up, names]) => `${'../'.repeat(up)}${[...names, 'k.glb'].join('/')}`);
    fc.assert(
      fc.property(path, path, (one, other) => {
        const [a, b] = [one, other].map((file) => approvalPath('/x/y/z/approved', join('/x/y/z', file), 'authored'));
        expect(a === b).toBe(one === other);
        expect(a).not.toMatch(/\.\.\/|^_changes\//);
      }),
    );
  });
});

describe('the store', () => {
  const storeIn = (dir = join(scratchFolder(afterAll), 'approved')) =>
    new SnapshotStore(dir, join(dir, '../k.glb'), 'x');
  const approve = (store, earlier, manifest) =>
    store.approve(
      earlier,
      manifest,
      {},
      manifest.pictures.map(({ name }) => Buffer.from(name)),
    );

  test('approving deletes only its own pictures, and only as it wrote them', async () => {
    const store = storeIn();
    await approve(store, null, manifestOf('kept', 'gone', 'painted-over'));
    writeFileSync(join(store.folder, 'painted-over.png'), 'notes for the rigger');
    writeFileSync(join(store.folder, 'mine.png'), 'reference');
    await approve(store, await store.readManifest(), manifestOf('kept'));
    expect(readdirSync(store.folder)).toEqual([
      'kept.png',
      'manifest.json',
      'mine.png',
      'painted-over.png',
      'poses.json',
    ]);

    await expect(approve(store, await store.readManifest(), manifestOf('mine'))).rejects.toThrow(
      /mine.png: It is in the way/,
    );
    expect(readFileSync(join(store.folder, 'mine.png'), 'utf8')).toBe('reference');
    expect(await store.readManifest()).toEqual(manifestOf('kept'));
  });

  test('it reads a manifest with a BOM and CRLF, and names what is wrong with the rest', async () => {
    const store = storeIn();
    await approve(store, null, manifestOf('a', 'b'));
    const write = (name, text) => writeFileSync(join(store.folder, name), text);
    write('manifest.json', `\ufeff${JSON.stringify(manifestOf('a'), null, 2).replaceAll('\n', '\r\n')}`);
    expect(await store.readManifest()).toEqual(manifestOf('a'));
    write('a.png', 'version https://git-lfs.github.com/spec/v1\n');
    await expect(store.readPicture(pictureNamed('a'))).rejects.toThrow(/a.png: It is a Git LFS pointer/);
    await expect(store.readPicture(pictureNamed('b'))).rejects.toThrow(/b.png: It is damaged/);
    await expect(store.readPicture(pictureNamed('c'))).rejects.toThrow(/c.png: It is missing/);
    write('poses.json', '{ "version": 99 }');
    await expect(store.readPoses()).rejects.toThrow(/version 99.*Update Rigscope/);
    write('manifest.json', '<<<<<<< HEAD');
    await expect(store.readManifest()).rejects.toThrow(/manifest.json: It is damaged/);
    expect(() => parseManifest(manifestOf('../texture'))).toThrow(/damaged/);
  });
});

test('a newer manifest is refused and left as it is, with or without --update', async () => {
  const cwd = scratchFolder(afterAll);
  writePaintedTube(join(cwd, 'k.glb'));
  const folder = join(cwd, 'rigscope-snapshots/k.glb@authored');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'manifest.json'), '{ "version": 2 }');
  for (const more of [[], ['--update']]) {
    const { status, stderr } = await rigscope(['snapshot', 'k.glb', ...more], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/manifest.json: It is version 2.*Update Rigscope/)]);
  }
  expect(readFileSync(join(folder, 'manifest.json'), 'utf8')).toBe('{ "version": 2 }');
  const emptyShard = await rigscope(['snapshot', 'k.glb', '--shard', '2/2'], { cwd });
  expect([emptyShard.status, emptyShard.stdout.trim()]).toEqual([0, 'This shard has no files.']);
}, 60_000);

test('a file with nothing to pose cannot be approved', async () => {
  const cwd = scratchFolder(afterAll);
  writeFileSync(join(cwd, 'empty.gltf'), '{ "asset": { "version": "2.0" } }');
  const { status, stderr } = await rigscope(['snapshot', 'empty.gltf', '--update'], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('empty.gltf: It has no mesh or skeleton.')]);
  expect(readdirSync(cwd)).toEqual(['empty.gltf']);
}, 60_000);

test('a plan keeps approved cameras through reordered clips, and gives every picture a name of its own', async () => {
  const rig = await compileRig(buildTube().toAsset());
  const withClips = (...names) => ({ ...rig, clips: names.map((name) => ({ ...rig.clips[0], name })) });
  const first = planPictures(withClips('Run', '걷기', '뛰기', 'Run'));
  expect(first.map(({ name }) => name)).toEqual([
    'rest-front',
    'rest-back',
    'clip-run',
    'clip',
    'clip-2',
    'clip-run-2',
  ]);

  const later = withClips('Jump', 'Run', 'Run', '뛰기');
  const plan = planPictures(
    later,
    first.map((picture) => ({ ...picture, camera: CAMERA })),
  );
  expect(plan.map((picture) => [picture.name, clipIndexOf(later, picture), picture.camera === CAMERA])).toEqual([
    ['rest-front', null, true],
    ['rest-back', null, true],
    ['clip-run', 1, true],
    ['clip-2', 3, true],
    ['clip-run-2', 2, true],
    ['clip-jump', 0, false],
  ]);
});

test('an edge may be sampled elsewhere and glints may come, but a patch or a tint differs', () => {
  const disc = (shift: number, shade = (_x, _y) => 200) => {
    const data = new Uint8Array(100 * 100 * 4);
    for (let at = 0; at < 100 * 100; at++) {
      const [x, y] = [at % 100, Math.floor(at / 100)];
      data.set(Math.hypot(x - 50 - shift, y - 50) < 40 ? [shade(x, y), 120, 90] : [0x2a, 0x2c, 0x31], at * 4);
    }
    return { width: 100, height: 100, data };
  };
  const differing = (picture) => comparePerceptually(disc(0), picture).differingPixels;
  expect([disc(0.9), disc(0, () => 208), disc(0, (x, y) => (x % 7 || y % 7 ? 200 : 255))].map(differing)).toEqual([
    0, 0, 0,
  ]);
  const patched = disc(0, (x, y) => (x >= 50 && x < 55 && y >= 50 && y < 55 ? 100 : 200));
  expect(differing(patched)).toBeGreaterThanOrEqual(25);
  for (const picture of [patched, disc(3), disc(0, () => 210)]) {
    expect([comparePerceptually(disc(0), picture).differs, comparePerceptually(picture, disc(0)).differs]).toEqual([
      true,
      true,
    ]);
  }
});

test('JUnit fails a change and a missing approval, but not a change that was just approved', () => {
  const result = { file: 'k.glb', folder: 'f', differences: [{ kind: 'clip', message: 'm' }], pictures: [], notes: [] };
  const failures = (status) => /failures="(\d+)"/.exec(snapshotJunit([{ ...result, status }]))[1];
  expect(['changed', 'unapproved', 'approved'].map(failures)).toEqual(['1', '1', '0']);
});
