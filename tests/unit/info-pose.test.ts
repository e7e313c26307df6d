import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { skinPositions } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { rigOf } from '../fixtures/load.js';
import { asGltf } from '../fixtures/triangle.js';
import { buildTube } from '../fixtures/tube.js';

const cwd = scratchFolder(afterAll);
const run = (...args) => rigscope(args, { cwd });
const builder = buildTube({ rings: 5, sides: 4, morph: true, secondSkin: true, socket: true });
builder.json.nodes[3].name = 'Tip\u001b[31m';
const rig = await rigOf(builder);
const { text, binary } = asGltf(builder, encodeURI('기사 1.bin'));
const files = {
  'tube.glb': builder.toGlb(),
  'cut.glb': builder.toGlb().subarray(0, 100),
  '기사 1.GLTF': `\ufeff${text}`,
  '기사 1.bin': binary,
};
for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);

describe('info', () => {
  test("prints the size, each skin's slot-to-node table and the clips, with names made harmless", async () => {
    const { status, stdout } = await run('info', 'tube.glb');
    expect(status).toBe(0);
    expect(stdout).toContain('72 vertices, 96 triangles');
    expect(stdout).toMatch(/Skin 1: Twin\n +slot +node +name\n +0 +3 +Tip\\u001b\[31m\n +1 +2 +Joint2\n/);
    expect(stdout).toMatch(/0 +Bend .* 0\.000-1\.000 +4/);
    expect(stdout).not.toContain('\u001b');
  });

  test('gives JSON, also for a .gltf with a BOM, a side file and a Korean name', async () => {
    const summary = JSON.parse((await run('info', '기사 1.GLTF', '--format', 'json')).stdout);
    expect(summary).toMatchObject({
      version: 1,
      file: '기사 1.GLTF',
      totals: { joints: 4, vertices: 72, mostInfluences: 2 },
    });
    expect(summary.skins.map((skin) => skin.slots.map((slot) => slot.node).join())).toEqual(['0,1,2,3', '3,2,1,0']);
  });
});

describe('pose', () => {
  test.each([
    [[], null, 'file'],
    [['--clip', 'Bend', '--time', '0.25'], 0.25, 'file'],
    [['--clip', '0', '--frame', String(rig.clips[0].frameRate / 2)], 0.5, 'file'],
    [['--clip', 'Bend', '--time', '99', '--method', 'dual-quaternion'], 1, 'dual-quaternion'],
  ])('%j writes every vertex where the library puts it', async (options, seconds, method) => {
    expect(await run('pose', 'tube.glb', ...options, '--out', 'out/pose.obj')).toMatchObject({ status: 0, stderr: '' });
    const lines = readFileSync(join(cwd, 'out/pose.obj'), 'utf8').split('\n');
    const written = lines
      .filter((line) => line.startsWith('v '))
      .flatMap((line) => line.split(' ').slice(1).map(Number));
    const view = createView(rig, method);
    if (seconds !== null) poseView(view, rig.clips[0], seconds);
    const expected = rig.parts.flatMap((_, part) => [...skinPositions(view, part)]);
    expect(written).toEqual(expected.map((value) => expect.closeTo(value, 6)));
    expect(lines.filter((line) => line.startsWith('f '))).toHaveLength(96);
  });

  test('never writes over the model', async () => {
    expect((await run('pose', 'tube.glb', '--out', 'tube.glb')).status).toBe(2);
    expect(new Uint8Array(readFileSync(join(cwd, 'tube.glb')))).toEqual(files['tube.glb']);
  });
});

test.each([
  ['info gone.glb', /gone\.glb: .*no such file/],
  ['info cut.glb', /cut\.glb: It ends at byte 100/],
  ['pose tube.glb --clip Run --out no.obj', /no clip "Run". It has: 0 Bend/],
  ['pose tube.glb --time 1 --out no.obj', /need --clip/],
  ['pose tube.glb --clip 0 --time soon --out no.obj', /soon/],
  ['pose tube.glb --clip 0 --time 1 --frame 2 --out no.obj', /cannot be used with/],
])('%s exits 2 with a message, no stack trace and no output', async (line, message) => {
  const { status, stdout, stderr } = await run(...line.split(' '));
  expect([status, stdout, existsSync(join(cwd, 'no.obj'))]).toEqual([2, '', false]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n +at /);
});
