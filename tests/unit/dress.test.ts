import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mat4, quat, vec3 } from 'gl-matrix';
import { afterAll, describe, expect, test } from 'vitest';
import { allowingOutsideImages } from '../../shared/asset/outside-images.js';
import { dress } from '../../shared/io/dress/dress.js';
import { isPieceFor } from '../../shared/io/dress/is-piece.js';
import { undress } from '../../shared/io/dress/undress.js';
import { openFile } from '../../shared/io/open.js';
import { saveModel } from '../../shared/io/save.js';
import { findMeshNodes, withoutMeshes } from '../../shared/rig/shown-meshes.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { daeArm } from '../fixtures/collada.js';
import { validatorErrors } from '../fixtures/curves.js';
import { Doll } from '../fixtures/doll.js';
import { fbxArm } from '../fixtures/fbx.js';
import { expectNear, open, verticesAt } from '../fixtures/imported.js';
import { memoryFile } from '../fixtures/load.js';
import { baked, openAs, rebind, sleeve, unweighted, withCuff } from '../fixtures/pieces.js';
import { reExport } from '../fixtures/re-export.js';
import { png, writeFiles } from '../fixtures/service.js';
import { buildTriangle } from '../fixtures/triangle.js';
import { buildTube } from '../fixtures/tube.js';
import { VrmDoll } from '../fixtures/vrm.js';

const body = await openAs('doll.glb', new Doll().toBuilder());
const wear = async (piece, on = body) => dress(on, await openAs('sleeve.glb', piece.toBuilder?.() ?? piece));
const saved = async ({ asset, rig }) => (await saveModel(asset, rig, 'dressed.glb')).bytes;
const worn = ({ rig }, seconds = 0.25) => verticesAt(withoutMeshes(rig, findMeshNodes(rig, [rig.name])), seconds);
/** The sleeve in the walk, as a file that has both plays it. */
const WALKING = verticesAt((await Object.assign(sleeve(), { tracks: new Doll().tracks }).open()).rig, 0.25);
const scaled = (by) => mat4.fromScaling([], [by, by, by]);

test('a piece moves with the body, which keeps its numbers, and its copy of the skeleton stays behind', async () => {
  const dressed = await wear(sleeve());
  expectNear(worn(dressed), WALKING);
  const [before, after] = [body, dressed].map(({ asset }) => asset.json);
  for (const list of ['nodes', 'meshes', 'skins']) expect(after[list].slice(0, -1)).toEqual(before[list]);
  expect(dressed.rig.clips).toBe(body.rig.clips);
  expect(await validatorErrors(await saved(dressed))).toEqual([]);
});

test.each([
  ['centimetres', () => baked(sleeve(), scaled(100))],
  ['inches', () => baked(sleeve(), scaled(1 / 0.0254))],
  ['centimetres under a scaled armature', () => baked(sleeve(), scaled(100)), 0.01],
  ['Z up', () => baked(sleeve(), mat4.fromXRotation([], Math.PI / 2))],
  ['the other facing', () => baked(sleeve(), mat4.fromYRotation([], Math.PI))],
  ['an armature that is turned', () => sleeve(new Doll({ rotation: quat.setAxisAngle([], [0, 1, 0], 0.5) }))],
])('a piece in %s is converted', async (_, make, armature = 1) => {
  const piece = make();
  piece.node('Armature').scale = [armature, armature, armature];
  expectNear(worn(await wear(piece)), WALKING, 1e-4);
});

test.each([1, 2, 3, 4])('a piece with other joint axes, numbers and prefixes is converted (seed %i)', async (seed) => {
  const { rig } = await withCuff().open();
  const rename = (name) => `coat:${name}`;
  const dressed = await wear(reExport(rig, { seed, turnAxes: true, meshUnits: 100, rename }));
  const sorted = (numbers) => numbers.toSorted((a, b) => a - b);
  expectNear(sorted(worn(dressed)), sorted(WALKING), 1e-4);
  expect(await validatorErrors(await saved(dressed))).toEqual([]);
});

test('a piece that was bound with its arm down, in other joint axes, is raised with the arm', async () => {
  const piece = sleeve();
  const down = quat.setAxisAngle([], [0, 0, 1], -0.8);
  piece.node('Arm.L').rotation = down;
  const shoulder = [0.15, 1.4, 0];
  for (const vertex of piece.vertices) vertex.position = vec3.rotateZ([], vertex.position, shoulder, -0.8);
  const { rig } = await rebind(piece).open();
  const sorted = (numbers) => numbers.toSorted((a, b) => a - b);
  expectNear(worn(await wear(piece)), WALKING, 1e-4);
  expectNear(sorted(worn(await wear(reExport(rig, { turnAxes: true })))), sorted(WALKING), 1e-4);
});

test('a VRM 0.x piece turns to face as a VRM 1.0 does, and its bones match by the tables', async () => {
  const piece = sleeve(new VrmDoll(0));
  piece.node('Armature').rotation = [0, 0, 0, 1];
  for (const node of piece.nodes) node.label = `bone ${piece.nodeNumber(node.name)}`;
  const on = await openAs('doll.vrm', new VrmDoll(1).toBuilder());
  expectNear(worn(await wear(baked(piece, mat4.fromYRotation([], Math.PI)), on)), WALKING, 1e-4);
});

test("a piece's own joint hangs from the body's, in the body's unit, and a second piece shares it", async () => {
  const once = await wear(baked(withCuff(), scaled(100)));
  const { names, parents, restLocals } = once.rig.nodes;
  const cuff = names.indexOf('Cuff');
  expect(names[parents[cuff]]).toBe('Hand.L');
  expectNear(restLocals.subarray(cuff * 13, cuff * 13 + 10), [0.2, 0, 0, 0, 0, 0, 1, 1, 1, 1]);
  const twice = await wear(withCuff(), once);
  expect(twice.rig.nodes.names.slice(body.rig.nodes.count)).toEqual(['Cuff', 'Sleeve', 'Sleeve']);
  expect(twice.rig.source.pieces.map(({ name }) => name)).toEqual(['sleeve.glb', 'sleeve.glb (2)']);
  expectNear(worn(twice), [...WALKING, ...WALKING], 1e-4);
});

test('a mesh without weights stays where it stands, or on the joint that it hangs from', async () => {
  const standing = sleeve().vertices.flatMap(({ position }) => position);
  expectNear(worn(await wear(unweighted(sleeve()))), standing);
  const held = unweighted(sleeve());
  held.json.nodes[new Doll().nodeNumber('Hand.L')].children = held.json.scenes[0].nodes.splice(1);
  const { nodes } = (await wear(held)).rig;
  expect(nodes.names[nodes.parents.at(-1)]).toBe('Hand.L');
});

test.each([
  ['FBX', () => fbxArm().fbx],
  ['COLLADA', daeArm],
])(
  'an %s piece on a glTF body moves as in its own file, with its morph, and is saved as legal glTF',
  async (_, make) => {
    const piece = await open(make());
    const dressed = await dress(await openFile(memoryFile('arm.glb', await saved(piece))), piece);
    const withoutMorphs = {
      ...piece.rig.clips[0],
      tracks: piece.rig.clips[0].tracks.filter((t) => t.property !== 'weights'),
    };
    expectNear(worn(dressed, 1), verticesAt({ ...piece.rig, clips: [withoutMorphs] }, 1), 1e-4);
    expect(dressed.rig.meshes.at(-1).morphNames).toEqual(['Bulge']);
    expect(await validatorErrors(await saved(dressed))).toEqual([]);
  },
);

describe('textures', () => {
  const textured = (doll, name, image, isOutside = false) => {
    const builder = doll.toBuilder();
    const texture = builder.add('textures', { source: builder.add('images', { uri: 'paint.png' }) });
    const material = builder.add('materials', { name, emissiveTexture: { index: texture }, extras: { kept: true } });
    builder.json.meshes[0].primitives[0].material = material;
    return openFile({ ...memoryFile(name, builder.toGlb(), { 'paint.png': image }), isOutside: () => isOutside });
  };
  const imagesOf = async (opened) => {
    const { asset, rig } = await openFile(memoryFile('saved.glb', await saved(opened)));
    const { materials, textures } = asset.json;
    expect(materials[0].extras).toEqual({ kept: true });
    return rig.parts.map(
      ({ geometry }) => asset.images[textures[materials[geometry.material].emissiveTexture?.index]?.source],
    );
  };

  test('those of one name stay apart', async () => {
    const dressed = await dress(await textured(new Doll(), 'doll', png(2)), await textured(sleeve(), 'sleeve', png(4)));
    expect(await imagesOf(dressed)).toEqual([png(2), png(4)]);
  });

  test("taking a piece off leaves the file as if it had never been on, and another's joints and textures in place", async () => {
    const [bare, first, second] = await Promise.all(
      [new Doll(), withCuff(), withCuff()].map((doll, at) => textured(doll, `file ${at}`, png(2 << at))),
    );
    const both = await dress(await dress(bare, first), second);
    const one = await undress(both, both.asset.source.pieces[0]);
    expect(one.asset.json).toEqual((await dress(bare, second)).asset.json);
    expect(await imagesOf(one)).toEqual([png(2), png(8)]);
    expectNear(worn(one), WALKING);
    expect(await saved(await undress(one, one.asset.source.pieces[0]))).toEqual(await saved(bare));
  });

  test('an outside image of a piece is written only when allowed', async () => {
    const first = await dress(await textured(new Doll(), 'doll', png(2)), await textured(sleeve(), 'a', png(4), true));
    const dressed = await dress(first, await textured(sleeve(), 'b', png(8)));
    expect(await imagesOf(dressed)).toEqual([png(2), undefined, png(8)]);
    expect(Buffer.from(await saved(dressed)).includes(png(4))).toBe(false);
    expect(await imagesOf({ ...dressed, asset: allowingOutsideImages(dressed.asset) })).toEqual(
      [2, 4, 8].map((size) => png(size)),
    );
  });
});

test('a piece for another skeleton, or with no mesh, is refused by name', async () => {
  const { rig } = await sleeve().open();
  await expect(wear(reExport(rig, { rename: (name) => `${name}Bone` }))).rejects.toThrow(
    /^sleeve.glb: None of its joints matches one of doll.glb/,
  );
  await expect(wear(Object.assign(sleeve(), { vertices: [] }))).rejects.toThrow(/^sleeve.glb: It has no mesh/);
});

test('a garment is told from another character, a later export and a prop', async () => {
  const judge = async (doll, name = 'other.glb') => isPieceFor(body, await openAs(name, doll.toBuilder?.() ?? doll));
  expect(await judge(sleeve())).toBe(true);
  expect(await judge(sleeve(), 'doll.glb')).toBe(false);
  expect(await judge(new Doll())).toBe(false);
  expect(await judge(baked(new Doll(), scaled(0.6)))).toBe(false);
  expect(await judge(buildTube())).toBe(false);
  expect(await judge(buildTriangle())).toBe(false);
});

test('meshes are found by file, by name, or by both', async () => {
  const piece = sleeve();
  for (const vertex of piece.vertices) vertex.mesh = 'Body';
  const { rig } = await wear(piece);
  const [own, added] = rig.parts.map(({ node }) => node);
  expect(findMeshNodes(rig, ['Body'])).toEqual([own, added]);
  expect(findMeshNodes(rig, ['doll.glb/Body'])).toEqual([own]);
  expect(findMeshNodes(rig, ['sleeve.glb'])).toEqual([added]);
  expect(() => findMeshNodes(rig, ['Bodu'])).toThrow('Did you mean "Body"?');
});

describe('--with', () => {
  const flawed = sleeve();
  for (const vertex of flawed.patch('Arm.L', 2)) flawed.weigh(vertex, {});
  const files = { 'doll.glb': new Doll().toBuilder().toGlb(), 'sleeve.glb': flawed.toBuilder().toGlb() };
  const cwd = writeFiles(scratchFolder(afterAll), files);
  const run = (command, ...args) => rigscope([command, 'doll.glb', '--with', 'sleeve.glb', ...args], { cwd });

  test('check looks at the piece unless it is hidden', async () => {
    expect((await run('check')).status).toBe(1);
    expect((await run('check', '--hide', 'sleeve.glb')).status).toBe(0);
  });

  test('fix writes the dressed character though it repairs nothing, and never over a piece', async () => {
    expect((await run('fix', '--rule', 'key-order', '--out', 'dressed.glb')).status).toBe(0);
    expect((await open(readFileSync(join(cwd, 'dressed.glb')))).rig.parts).toHaveLength(2);
    expect((await run('convert', '--out', 'sleeve.glb')).stderr).toContain('it is one of the inputs');
  });
});
