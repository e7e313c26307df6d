import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { loadRig } from '../../main/files/load-rig.js';
import { GltfBuilder } from '../../shared/asset/builder.js';
import { writeGlb } from '../../shared/asset/write.js';
import { DEFAULT_CONFIG } from '../../shared/config/config.js';
import { fixFile } from '../../shared/repairs/fix.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { validatorErrors } from '../fixtures/curves.js';
import { fbxArm } from '../fixtures/fbx.js';
import { apart, expectRepaired, findingsOf, openGlb, paint, pressFix } from '../fixtures/repairs.js';
import { asGltf, fakePng } from '../fixtures/triangle.js';
import { buildTube } from '../fixtures/tube.js';

/** One vertex whose weights sum to a half, and one with none. */
const flawed = (options = {}) =>
  buildTube({
    rings: 9,
    sides: 4,
    edit: (tube) => {
      paint([8], { 0: 0.25, 1: 0.25 })(tube);
      paint([20], {})(tube);
    },
    ...options,
  });
const halved = (options = {}) => flawed({ edit: paint([8], { 0: 0.25, 1: 0.25 }), ...options });

describe('a repaired file', () => {
  test.each(['VRM', 'ACME_unknown'])('with %s keeps all else, and does not grow', async (extension) => {
    const builder = flawed({ morph: true, socket: true });
    const { json } = builder;
    const secret = builder.addAccessor(Float32Array.of(1, 2, 3), 'SCALAR');
    Object.assign(json, { extensionsUsed: [extension], extensions: { [extension]: { secret, node: 2 } }, extras: [1] });
    Object.assign(json.accessors[json.meshes[0].primitives[0].attributes.WEIGHTS_0], {
      name: '무게',
      extras: { a: 1 },
    });
    builder.addImage(fakePng(7));
    const opened = await openGlb(builder.toGlb());
    const once = await pressFix(opened, 'weight-sum');
    const saved = await openGlb(writeGlb((await pressFix(once.opened, 'unweighted-vertex')).opened.asset));
    const logical = ({ asset: { json, images } }) => ({
      ...json,
      bufferViews: json.bufferViews.length,
      accessors: json.accessors.map((accessor) => ({ ...accessor, bufferView: 0 })),
      images,
      buffers: json.buffers.map(({ byteLength }) => Math.ceil(byteLength / 4)),
    });
    expect(logical(saved)).toEqual(logical(opened));
  });

  test('changes shared weights for every primitive of the mesh, and for no other mesh', async () => {
    const builder = halved();
    const [primitive] = builder.json.meshes[0].primitives;
    builder.json.meshes[0].primitives.push(structuredClone(primitive));
    builder.add('meshes', { primitives: [structuredClone(primitive)] });
    const opened = await openGlb(builder.toGlb());
    const { asset, rig } = (await pressFix(opened, 'weight-sum')).opened;
    const [first, second] = asset.json.meshes[0].primitives;
    expect(first.attributes).toEqual(second.attributes);
    expect(await findingsOf({ asset, rig }, 'weight-sum')).toEqual([]);
    expect(rig.meshes[1].primitives[0].influences).toEqual(opened.rig.meshes[1].primitives[0].influences);
  });

  test('fills a vertex with the slots of its own skin', async () => {
    const opened = await openGlb(flawed({ secondSkin: true, edit: paint([20], {}) }).toGlb());
    const { saved } = await expectRepaired(opened, 'unweighted-vertex');
    const whole = await openGlb(flawed({ secondSkin: true, edit: undefined }).toGlb());
    expect(apart(saved.rig, whole.rig)).toBeLessThan(0.03);
  });

  test('is left alone by a rule that is off, unless that rule is named', async () => {
    const opened = await openGlb(halved().toGlb());
    const options = { ...DEFAULT_CONFIG, severities: { 'weight-sum': 'off' }, file: '' };
    expect((await fixFile(opened, { ...options, rules: [] })).steps).toEqual([]);
    expect((await fixFile(opened, { ...options, rules: ['weight-sum'] })).steps).toHaveLength(1);
  });
});

describe.concurrent('rigscope fix', () => {
  const root = scratchFolder(afterAll);
  let folders = 0;
  function folderWith(files) {
    const cwd = join(root, `모델 ${folders++}`);
    mkdirSync(cwd);
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    const fix = (...args) => rigscope(['fix', ...args], { cwd });
    return { cwd, fix, read: (name) => readFileSync(join(cwd, name)) };
  }

  test('says nothing of the skin or the size of a file that has only clips', async () => {
    const builder = new GltfBuilder();
    const input = builder.addAccessor(Float32Array.of(1, 2), 'SCALAR', { bounds: true });
    const output = builder.addAccessor(Float32Array.of(0, 0, 0, 0, 1, 0), 'VEC3');
    const node = builder.add('nodes', { name: 'Hips' });
    builder.add('scenes', { nodes: [node] });
    const channels = [{ sampler: 0, target: { node, path: 'translation' } }];
    builder.add('animations', { name: 'Rise', channels, samplers: [{ input, output }] });
    const { fix, cwd } = folderWith({ 'a.glb': builder.toGlb() });
    expect((await fix('a.glb', '--out', 'b.glb', '--rule', 'late-start')).stdout).toMatch(
      /^late-start\n.*Rise.*\nWrote b.glb/,
    );
    expect((await rigscope(['info', 'a.glb'], { cwd })).stdout).toMatch(/^a.glb\n {2}1 node, 0 joints, and no mesh\n/);
  });

  test('guesses only when asked, replaces only --out, and has nothing to add the second time', async () => {
    const bytes = Buffer.from(flawed().toGlb());
    const { fix, read, cwd } = folderWith({ 'a.glb': bytes });
    expect((await fix('a.glb', '--out', 'b.GLB')).stdout.split('\n')).toEqual([
      'weight-sum',
      '  Normalised the weights of 1 vertex of Tube.',
      '  The skin did not move.',
      'Left as it is:',
      '  unweighted-vertex, 1 finding: the repair guesses, so ask with --rule unweighted-vertex.',
      'Wrote b.GLB.',
      '',
    ]);
    const named = await fix('b.GLB', '--out', 'b.GLB', '--rule', 'unweighted-vertex');
    expect(named.stdout).toMatch(/The skin moved by up to [\d.]+ cm in Bend, frame \d+\./);
    expect((await fix('b.GLB', '--out', 'c.glb')).stdout).toBe('Nothing needed repair.\nWrote c.glb.\n');
    expect([read('a.glb').equals(bytes), read('c.glb').equals(read('b.GLB'))]).toEqual([true, true]);
    expect(await validatorErrors(new Uint8Array(read('c.glb')))).toEqual([]);
    expect(readdirSync(cwd)).toEqual(['a.glb', 'b.GLB', 'c.glb']);
  });

  test("takes the config's target, and leaves what it waives", async () => {
    const waivers = [{ file: 'a.glb', rule: 'unweighted-vertex', subject: 'Tube', upTo: 1, reason: 'Meant' }];
    const { fix } = folderWith({
      'a.glb': flawed({ joints: 8, influences: 6 }).toGlb(),
      'rigscope.config.json': JSON.stringify({ version: 1, target: 'three', waivers }),
    });
    const { stdout } = await fix('a.glb', '--out', 'b.glb', '--rule', 'unweighted-vertex', '--rule', 'influence-limit');
    expect(stdout).toMatch(/to 4 influences for three\.js[\s\S]*unweighted-vertex, 1 finding: waived/);
  });

  test('never writes to the files of a .gltf, and keeps its textures within reach', async () => {
    const builder = halved();
    builder.add('images', { uri: 'skin.png' });
    const { text, binary } = asGltf(builder, 'a.bin');
    const { fix, read, cwd } = folderWith({ 'a.gltf': text, 'a.bin': binary, 'skin.png': fakePng(3) });
    await fix('a.gltf', '--out', 'a.gltf');
    await fix('a.gltf', '--out', 'elsewhere/b.gltf');
    expect(read('a.bin').equals(binary)).toBe(true);
    expect(JSON.parse(read('a.gltf')).images).toEqual([{ uri: 'skin.png' }]);
    const moved = await loadRig(join(cwd, 'elsewhere/b.gltf'));
    expect([[...moved.asset.images[0]], await findingsOf(moved, 'weight-sum')]).toEqual([[...fakePng(3)], []]);
  });

  test('writes an FBX back, and then has nothing to change', async () => {
    const { fix, read } = folderWith({ 'arm.fbx': fbxArm().fbx.binary() });
    expect((await fix('arm.fbx', '--rule', 'unweighted-vertex', '--out', 'b.fbx')).status).toBe(0);
    expect(read('b.fbx').equals(read('arm.fbx'))).toBe(false);
    await fix('b.fbx', '--rule', 'unweighted-vertex', '--out', 'c.fbx');
    expect(read('c.fbx').equals(read('b.fbx'))).toBe(true);
  });

  test('saves an FBX as GLB, and says so', async () => {
    const { fix, read } = folderWith({ 'arm.fbx': fbxArm().fbx.binary() });
    expect((await fix('arm.fbx', '--out', 'arm.glb')).stdout).toContain('The FBX model is saved as GLB');
    expect(await validatorErrors(new Uint8Array(read('arm.glb')))).toEqual([]);
  });

  test.each([
    [['--out', 'b.dae'], /must end in \.glb/],
    [['--out', 'b.fbx'], /a\.glb cannot be saved as FBX/],
    [['--out', 'b.glb', '--rule', 'weight-sun'], /no rule "weight-sun".*weight-sum/],
    [['--out', 'b.glb', '--rule', 'collapse'], /collapse has no repair/],
    [['--out', 'b.glb', '--rule', 'weight-asymmetry'], /--mirror-from left/],
    [['--out', 'b.glb', '--rule', 'influence-limit'], /--target/],
  ])('refuses %j', async (args, message) => {
    const { fix, cwd } = folderWith({ 'a.glb': halved().toGlb() });
    expect(await fix('a.glb', ...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect(existsSync(join(cwd, args[1]))).toBe(false);
  });
});
