import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mat4, vec3 } from 'gl-matrix';
import { afterAll, describe, expect, test } from 'vitest';
import { createAnalysis } from '../../shared/analysis/analysis.js';
import { storedWeightsOf } from '../../shared/analysis/weights/flaws.js';
import { blendAt, blendDistance, weightedNodes } from '../../shared/analysis/weights/weights.js';
import { writeGlb } from '../../shared/asset/write.js';
import { applyBind } from '../../shared/repairs/apply.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { validatorErrors } from '../fixtures/curves.js';
import { check, Doll } from '../fixtures/doll.js';
import { apart, expectRepaired, openGlb } from '../fixtures/repairs.js';
import { addSleeve, unbound } from '../fixtures/unbound.js';

const bind = async (glb) => applyBind(await openGlb(glb));
const fromArtist = async (doll, { rig }) => apart((await doll.open()).rig, rig);
const weightsOf = (opened) => storedWeightsOf(createAnalysis(opened));
const jointsUsed = (opened) =>
  weightedNodes(weightsOf(opened), opened.rig.nodes.count).map((node) => opened.rig.nodes.names[node]);

function addJoint(doll, name, parent, place) {
  const origin = parent === 'Armature' ? [0, 0, 0] : doll.matrices[doll.list.indexOf(parent)].slice(12, 15);
  doll.nodes.push({ name, parent, translation: vec3.add([], place, origin) });
  doll.list.push(name);
  doll.matrices.push(mat4.fromTranslation([], vec3.negate([], place)));
}

describe('with the skeleton alone', () => {
  test.each([
    ['as it is', {}, () => {}],
    [
      'turned, scaled and stored backwards',
      { scale: 0.5, rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2], reversed: true },
      () => {},
    ],
    ['inside out', {}, (doll) => doll.triangles.map((corners) => corners.reverse())],
  ])('a doll %s moves as its artist had it, and passes the checks', async (_, options, edit) => {
    const doll = new Doll(options);
    edit(doll);
    const { opened, moved } = await bind(unbound(doll));
    expect(await fromArtist(doll, opened)).toBeLessThan(0.012);
    expect(moved.metres).toBeGreaterThan(0.1);
    expect(await validatorErrors(writeGlb(opened.asset))).toEqual([]);
    expect((await check(opened)).alarms.filter(({ rule }) => rule !== 'normals')).toEqual([]);
  });

  test('controls get no weight whatever their names, and a foot on an "IK" joint gets its own', async () => {
    const doll = new Doll();
    const deforming = [...doll.list];
    addJoint(doll, 'Base', 'Armature', [0, 0, 0]);
    doll.node('Hips').parent = 'Base';
    addJoint(doll, 'A', 'Base', [0.1, 0.53, 0.1]);
    addJoint(doll, 'B', 'Base', [0.65, 1.4, 0]);
    addJoint(doll, 'C', 'Base', [0, 1.2, 0.1]);
    for (const name of ['Hips', 'Thigh.L', 'Knee.L']) doll.turn(name, [1, 0, 0], () => 0);
    doll.turn('Spine', [1, 0, 0], () => 60);
    Object.assign(doll.node('Foot.L'), { parent: 'Base', label: 'IK_Foot.L', translation: [0.1, 0.28, 0] });
    const { opened } = await bind(unbound(doll));
    expect(jointsUsed(opened).sort()).toEqual(deforming.map((name) => name.replace('Foot.L', 'IK_Foot.L')).sort());
  });

  test('seams stay closed, and a loose cuff moves with what it lies on', async () => {
    const doll = new Doll({ rings: 8 });
    const cuff = addSleeve(doll, 1, 1.125, 0.052, 'Cuff');
    const { opened } = await bind(unbound(doll, ['Body', 'Cuff']));
    const weights = weightsOf(opened);
    const gap = (a, b) => blendDistance(...[a, b].map((vertex) => blendAt(weights, doll.vertices.indexOf(vertex))));
    const arm = doll.patch('Arm.L', 1, 1.125);
    expect(gap(arm[0], arm[8])).toBeLessThan(1e-6);
    for (const [at, vertex] of cuff.entries()) expect(gap(vertex, arm[at])).toBeLessThan(0.02);
  });

  test('a file with no skin gets one, and missing-skin offers that', async () => {
    const doll = new Doll();
    const opened = await openGlb(
      unbound(doll, ['Body'], (json, node) => {
        delete json.skins;
        delete node('Body').skin;
      }),
    );
    const { saved } = await expectRepaired(opened, 'missing-skin');
    expect(jointsUsed(saved)).toEqual(doll.list);
    expect(await fromArtist(doll, saved)).toBeLessThan(0.012);
  });
});

describe('with a body', () => {
  /** Its elbow bends far from the joint, as no skeleton would suggest. */
  function dressed() {
    const doll = new Doll();
    for (const vertex of doll.patch('Arm.L', 0.5, 1.5)) doll.weigh(vertex, { 'Arm.L': 1 });
    doll.turn('Elbow.L', [0, 1, 0], () => 30);
    return { doll, sleeve: addSleeve(doll, 0.25, 2.5, 0.06) };
  }

  test("a sleeve takes the body's weights, in its own skin's bind space", async () => {
    const { doll, sleeve } = dressed();
    const { rig } = await doll.open();
    const matrices = doll.matrices;
    for (const vertex of sleeve) vertex.position = vec3.scale([], vertex.position, 100);
    const builder = doll.toBuilder();
    const scaled = matrices.flatMap((matrix) => mat4.scale([], matrix, [0.01, 0.01, 0.01]));
    builder.json.skins[1].inverseBindMatrices = builder.addAccessor(Float32Array.from(scaled), 'MAT4');
    const { opened, changes } = await bind(unbound({ toBuilder: () => builder }, ['Sleeve']));
    expect(changes).toEqual(['Weighted 90 vertices of Sleeve from the weighted meshes and the skeleton.']);
    expect(apart(rig, opened.rig)).toBeLessThan(0.003);
    expect(opened.rig.parts[0].geometry.influences).toEqual(rig.parts[0].geometry.influences);
  });

  test('a sleeve on a moved node with no skin stays where it stood', async () => {
    const { doll, sleeve } = dressed();
    const { rig } = await doll.open();
    for (const vertex of sleeve) vertex.position[1] -= 1;
    const edit = (_, node) => Object.assign(node('Sleeve'), { skin: undefined, translation: [0, 1, 0] });
    const { opened, moved } = await bind(unbound(doll, ['Sleeve'], edit));
    expect(moved.metres).toBeGreaterThan(0.1);
    expect(apart(rig, opened.rig)).toBeLessThan(0.003);
    expect((await check(opened)).of('bind-pose-mismatch')).toEqual([]);
    expect((await check(opened)).of('gltf-spec').filter(({ severity }) => severity !== 'info')).toEqual([]);
  });

  test('where the arm under a sleeve was deleted, the skeleton bends it', async () => {
    const doll = new Doll();
    addSleeve(doll, 0, 3, 0.06);
    doll.triangles = doll.triangles.filter(([corner]) => doll.vertices[corner].limb !== 'Arm.L');
    const { opened } = await bind(unbound(doll, ['Sleeve']));
    expect(await fromArtist(doll, opened)).toBeLessThan(0.012);
  });

  test.each([
    [
      'Left rigid on a joint',
      (json, node) => {
        const number = json.scenes[0].nodes.pop();
        node('Hand.L').children = [number];
      },
    ],
    ['Left as scenery', (_, node) => Object.assign(node('Sleeve'), { translation: [5, 0, 0] })],
    [
      'Left, since one set of weights cannot fit',
      (json, node) => json.scenes[0].nodes.push(json.nodes.push({ mesh: node('Sleeve').mesh, scale: [-1, 1, 1] }) - 1),
    ],
  ])('%s', async (reason, edit) => {
    const glb = unbound(dressed().doll, ['Sleeve'], (json, node) => {
      delete node('Sleeve').skin;
      edit(json, node);
    });
    await expect(bind(glb)).rejects.toThrow(`No mesh needs weights. ${reason}`);
  });

  describe('rigscope bind', () => {
    const folder = scratchFolder(afterAll);
    const run = (...args) => rigscope(['bind', ...args], { cwd: folder });
    const { doll } = dressed();
    const sleeveAlone = (translation) =>
      unbound(doll, ['Sleeve'], (json, node) => {
        Object.assign(json, {
          nodes: [{ name: 'Sleeve', mesh: node('Sleeve').mesh, translation }],
          scenes: [{ nodes: [0] }],
        });
        Object.assign(json, { skins: undefined, animations: undefined });
      });
    writeFileSync(join(folder, 'sleeve.glb'), sleeveAlone([0, 0, 0]));
    writeFileSync(join(folder, 'astray.glb'), sleeveAlone([0, 9, 0]));
    writeFileSync(
      join(folder, 'body.glb'),
      unbound(doll, [], (json) => json.scenes[0].nodes.pop()),
    );

    test('--to dresses the character, and binding again changes nothing', async () => {
      const { status, stdout } = await run('sleeve.glb', '--to', 'body.glb', '--out', 'a.glb');
      expect([status, stdout]).toEqual([0, expect.stringContaining('Weighted 90 vertices of sleeve.glb/Sleeve')]);
      const bytes = readFileSync(join(folder, 'a.glb'));
      expect(await fromArtist(doll, await openGlb(bytes))).toBeLessThan(0.003);
      expect((await run('a.glb', '--out', 'b.glb')).stdout).toContain('No mesh needs weights.');
      expect(readFileSync(join(folder, 'b.glb')).equals(bytes)).toBe(true);
    });

    test.each([
      [['sleeve.glb', '--out', 'c.glb'], 'sleeve.glb has no skeleton'],
      [['astray.glb', '--to', 'body.glb', '--out', 'c.glb'], 'does not lie on the skeleton of body.glb'],
      [['sleeve.glb', '--to', 'body.glb', '--out', 'sleeve.glb'], 'one of the inputs'],
    ])('refuses %j', async (args, message) => {
      expect(await run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
      expect(existsSync(join(folder, 'c.glb'))).toBe(false);
    });
  });
});

describe('as a repair', () => {
  test.each([
    [
      'unweighted-vertex',
      'a hole that holds a whole joint',
      (doll) => doll.patch('Arm.L', 0.5, 3).map((v) => doll.weigh(v, {})),
    ],
    [
      'unweighted-joint',
      'a stiff leg',
      (doll) => doll.patch('Thigh.L', 0, 3).map((v) => doll.weigh(v, { 'Thigh.L': 1 })),
    ],
  ])('%s mends %s', async (rule, _, plant) => {
    const doll = new Doll();
    plant(doll);
    const { saved } = await expectRepaired(await doll.open(), rule);
    expect(await fromArtist(new Doll(), saved)).toBeLessThan(0.012);
  });

  test('unweighted-vertex binds a mesh that has a skin and no weights', async () => {
    const doll = new Doll();
    addSleeve(doll, 0.25, 2.5, 0.06);
    const { saved } = await expectRepaired(await openGlb(unbound(doll, ['Sleeve'])), 'unweighted-vertex');
    expect(await fromArtist(doll, saved)).toBeLessThan(0.003);
  });
});
