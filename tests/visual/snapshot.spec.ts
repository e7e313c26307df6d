import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { PNG } from 'pngjs';
import { sha256Of } from '../../main/files/model-file.js';
import { BatchViewport } from '../../main/headless/headless-viewport.js';
import { snapshotModel } from '../../main/snapshot/snapshot-model.js';
import { DEFAULT_CONFIG } from '../../shared/config/config.js';
import { findProfile } from '../../shared/skin/targets/engines.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { CHECKS, unweightTop, writePaintedTube } from '../fixtures/painted-tube.js';

const cwd = scratchFolder(test.afterAll);
const dir = join(cwd, 'approved');
const APPROVED = join(dir, 'cast/tube.glb@authored');
const browser = new BatchViewport('webgl2');
test.afterAll(() => browser.close());

const snapshot = (file: string, settings = {}, job = {}) =>
  snapshotModel(
    { file, path: null, config: DEFAULT_CONFIG, target: null, ...job },
    { dir, anims: [], browser, ...settings },
  );
const manifestIn = (folder: string) => JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'));

/** Another export of the approved tube, in a folder of its own with a copy of the approval. */
function exported(folder: string, options = {}) {
  cpSync(APPROVED, join(dir, folder, 'tube.glb@authored'), { recursive: true });
  return writePaintedTube(join(cwd, folder, 'tube.glb'), options);
}

test.beforeAll(async () => {
  expect((await snapshot(writePaintedTube(join(cwd, 'cast/tube.glb')), { update: true })).status).toBe('approved');
  expect(readdirSync(APPROVED)).toEqual([
    'clip-bend.png',
    'manifest.json',
    'poses.json',
    'rest-back.png',
    'rest-front.png',
  ]);
});

test('the command, on another renderer, passes a re-export and fails a small repaint and a missing approval', async ({
  page,
}) => {
  exported('batch/again', { generator: 'a later export' });
  exported('batch/badge', { paint: (x, y) => (Math.hypot(x - 40, y - 128) < 10 ? [30, 200, 60] : CHECKS(x, y)) });
  writePaintedTube(join(cwd, 'batch/new/tube.glb'));
  const options = '--dir approved --renderer webgpu --format html --out report.html'.split(' ');
  const { status, stderr } = await rigscope(['snapshot', 'batch', ...options], { cwd });
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /again\/tube.glb {2}unchanged\n✖ batch\/badge\/tube.glb {2}changed\n +\d of 3 pictures differ/,
  );
  expect(stderr).toContain('3 files: 1 changed, 1 without approval, 1 unchanged');
  expect(readdirSync(join(dir, '_changes/batch'))).toEqual(['badge', 'new']);
  expect(readdirSync(join(dir, '_changes/batch/badge/tube.glb@authored'))).toEqual(
    expect.arrayContaining(['expected', 'actual', 'difference'].map((kind) => `rest-front.${kind}.png`)),
  );
  expect(existsSync(join(dir, 'batch/new'))).toBe(false);

  await page.setContent(readFileSync(join(cwd, 'report.html'), 'utf8'));
  await expect(page.locator('nav .badge')).toHaveText(['Changed', 'Needs approval', 'Unchanged']);
  await expect(page.locator('.strip').first().locator('img')).toHaveCount(3);
  await expect(page.locator('.gallery img')).toHaveCount(3);
});

test('a defect that no picture shows fails, until it is approved through the same cameras', async () => {
  // One vertex, by a joint's pivot, shares its weight otherwise.
  const file = exported('hidden', {
    edit: (tube) => tube.weights.splice(18 * 16 * 4, 2, 0.45, 0.55),
  });
  const result = await snapshot(file);
  expect([result.status, result.differences.map(({ kind }) => kind)]).toEqual(['changed', ['skin']]);
  expect(result.pictures.map(({ differs }) => differs)).toEqual([false, false, false]);

  writePaintedTube(file, { rootScale: [1.2, 1.2, 1.2] });
  const { status, folder } = await snapshot(file, { update: true });
  const camerasIn = (where) => manifestIn(where).pictures.map(({ camera }) => camera);
  expect([status, existsSync(result.review)]).toEqual(['approved', false]);
  expect(camerasIn(folder)).toEqual(camerasIn(APPROVED));
  expect((await snapshot(file, { update: true })).status).toBe('same');
  await snapshot(file, { update: true, reframe: true });
  expect(camerasIn(folder)[0].distance).toBeCloseTo(camerasIn(APPROVED)[0].distance * 1.2);
});

test('a new error is a difference unless it is waived, and a target has an approval of its own', async () => {
  const file = exported('error', { edit: unweightTop });
  const { rule, subject } = (await snapshot(file)).differences[0].finding;
  expect(rule).toBe('unweighted-vertex');
  const config = { ...DEFAULT_CONFIG, waivers: [{ rule, subject, upTo: 16, reason: 'Under the hat' }] };
  const waived = await snapshot(file, {}, { config, path: join(cwd, 'rigscope.config.json') });
  expect([waived.differences.map(({ kind }) => kind), waived.notes]).toEqual([
    ['skin'],
    [expect.stringContaining('Under the hat')],
  ]);
  expect((await snapshot(file, {}, { target: findProfile('bevy') })).status).toBe('unapproved');
});

test('a renderer that draws otherwise cannot fail the approved bytes, but an edited picture does', async () => {
  const file = exported('drift');
  const folder = join(dir, 'drift/tube.glb@authored');
  const picture = PNG.sync.read(readFileSync(join(folder, 'rest-front.png')));
  picture.data.set(picture.data.map((value, at) => (at % 4 === 3 ? value : value * 0.7)));
  const darker = PNG.sync.write(picture);
  writeFileSync(join(folder, 'rest-front.png'), darker);
  expect((await snapshot(file)).status).toBe('changed');

  const manifest = manifestIn(folder);
  manifest.pictures[0].sha256 = sha256Of(darker);
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
  expect(await snapshot(file)).toMatchObject({ status: 'same', notes: [expect.stringContaining('this renderer')] });
});
