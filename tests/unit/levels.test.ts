// Levels of detail and other scenes.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { infoText } from '../../main/report/info-text.js';
import { writeGlb } from '../../shared/asset/write.js';
import { summarise } from '../../shared/inspect/summary.js';
import { objLines } from '../../shared/io/obj.js';
import { openFile } from '../../shared/io/open.js';
import { fixFile } from '../../shared/repairs/fix.js';
import { compileRig } from '../../shared/rig/compile.js';
import { isInLod, lodCountOf, partsToDraw } from '../../shared/rig/levels.js';
import { createView } from '../../shared/skin/view.js';
import { check } from '../fixtures/doll.js';
import { Fbx } from '../fixtures/fbx.js';
import { open } from '../fixtures/imported.js';
import { memoryFile } from '../fixtures/load.js';
import { opened } from '../fixtures/re-export.js';
import { character, MIDDLE, paint, withJson, withLevel } from '../fixtures/versions.js';

const unweighted = (tube) => paint(tube, MIDDLE, [0, 0], [0, 0]);
/** Sound by itself, but it parts from the full tube as that bends. */
const stiff = (tube) => {
  for (let vertex = 0; vertex < 400; vertex++) paint(tube, vertex, [0, 0], [1, 0]);
};

describe.each(['MSFT_lod', 'scene', 'none', 'name'])('a level by %s', (way) => {
  test('is checked and repaired', async () => {
    const flawed = await opened(withLevel(way, unweighted));
    expect((await check(flawed)).alarms).toMatchObject([{ rule: 'unweighted-vertex', mesh: 1, vertices: [MIDDLE] }]);
    const fixed = await fixFile(flawed, { waivers: [], file: '', rules: ['unweighted-vertex'] });
    expect((await check(fixed.opened)).alarms).toEqual([]);
  });

  test('makes no seam with the full mesh', async () => {
    expect((await check(await opened(withLevel(way, stiff)))).of('seam-split')).toEqual([]);
  });

  test('is posed only if it is in the default scene', async () => {
    const { rig } = await opened(withLevel(way));
    const objects = [...objLines(createView(rig))].filter((line) => line.startsWith('o '));
    expect(objects).toEqual(way === 'name' ? ['o Tube', 'o Tube_LOD1'] : ['o Tube']);
  });
});

test('meshes that are drawn together do make a seam, whatever LOD number each has', async () => {
  const together = withJson((json) => Object.assign(json.nodes[6], { name: 'Head_LOD2' }), withLevel('name', stiff));
  expect((await check(await opened(together))).of('seam-split')).not.toEqual([]);
});

test('a rigid level of MSFT_lod hangs where the node that it replaces does', async () => {
  const { rig } = await opened(
    withJson((json) => {
      const prop = json.nodes.find(({ name }) => name === 'Prop');
      prop.extensions = { MSFT_lod: { ids: [json.nodes.push({ name: 'Far', mesh: prop.mesh }) - 1, 999, 'x'] } };
    }, character()),
  );
  const [{ node }] = rig.otherParts;
  expect([rig.nodes.names[rig.nodes.parents[node]], rig.nodes.levels[node]]).toEqual(['Socket', 1]);
});

test('a level that is in centimetres has the wrong size, though the default scene has not', async () => {
  const huge = withLevel('MSFT_lod', (tube) =>
    Object.assign(tube, { positions: tube.positions.map((at) => at * 100) }),
  );
  expect((await check(await opened(huge))).of('model-size')).toMatchObject([{ subject: 'Model / Far' }]);
});

test("a second scene's skeleton is no mirror image of the first's", async () => {
  const figure = await openFile(memoryFile('figure.glb', readFileSync('samples/figure.glb')));
  const json = structuredClone(figure.asset.json);
  const [nodes, skins] = [json.nodes.length, json.skins.length];
  const copies = (list) => list?.map((node) => node + nodes);
  json.nodes.push(
    ...json.nodes.map((node) => ({
      ...node,
      children: copies(node.children),
      skin: node.skin === undefined ? undefined : node.skin + skins,
    })),
  );
  json.skins.push(...json.skins.map((skin) => ({ ...skin, joints: copies(skin.joints), skeleton: undefined })));
  json.scenes.push({ nodes: copies(json.scenes[0].nodes) });
  const asset = { ...figure.asset, json };
  expect((await check({ asset, rig: await compileRig(asset) })).alarms).toEqual([]);
});

/** The names of the meshes that each level of detail draws. */
const drawnAt = (rig) =>
  Array.from({ length: lodCountOf(rig) }, (_, lod) =>
    partsToDraw(rig)
      .filter(({ node }) => isInLod(rig, node, lod))
      .map(({ node }) => rig.nodes.names[node])
      .sort()
      .join(' '),
  );

test.each([
  ['MSFT_lod', ['Tube', 'Far']],
  ['name', ['Tube', 'Tube_LOD1']],
  ['scene', ['Tube']],
])('a level by %s is drawn in place of the first, and another scene is not', async (way, expected) => {
  expect(drawnAt((await opened(withLevel(way))).rig)).toEqual(expected);
});

test.each(['MSFT_lod', 'name'])('info counts each level by %s apart', async (way) => {
  const { rig } = await opened(withLevel(way));
  const [full, coarse] = partsToDraw(rig).map(({ geometry }) => geometry.vertexCount);
  expect(summarise(rig).totals.vertices).toBe(full);
  expect(infoText(summarise(rig))).toMatch(new RegExp(`LOD 0: ${full} vertices.*\\n  LOD 1: ${coarse} vertices`));
});

test('a mesh with fewer levels, or none, is drawn at the rest', async () => {
  const { rig } = await opened(
    withJson((json) => {
      const add = (name) => json.nodes.push({ name, mesh: 0 }) - 1;
      json.scenes[0].nodes.push(...['Eyes', 'Hair_LOD0', 'Hair_LOD1'].map(add));
      json.nodes[5].children = [add('Tube_LOD2')];
    }, withLevel('name')),
  );
  expect(drawnAt(rig)).toEqual(['Eyes Hair_LOD0 Tube', 'Eyes Hair_LOD1 Tube_LOD1', 'Eyes Hair_LOD1 Tube_LOD2']);
});

test("an FBX LOD group's children are levels in the order of their connections, and stay so in a GLB", async () => {
  const fbx = new Fbx();
  const group = fbx.model('Group', {}, 0n, 'Null');
  fbx.add('NodeAttribute', '', 'LodGroup', [], group);
  const [low, high] = ['Low', 'High'].map((name) => fbx.add('Model', name, 'Null', []));
  for (const level of [high, low]) fbx.connect(level, group);
  for (const [name, parent] of Object.entries({ Far: low, Near: high, Hair: high, Eyes: 0n })) {
    fbx.geometry(
      fbx.model(name, {}, parent, 'Mesh'),
      [
        [0, 0, 0],
        [1, 0, 0],
        [0, 1, 0],
      ],
      [[0, 1, 2]],
    );
  }
  const { asset, rig } = await open(fbx);
  expect(drawnAt(rig)).toEqual(['Eyes Hair Near', 'Eyes Far']);
  expect(drawnAt((await openFile(memoryFile('group.glb', writeGlb(asset)))).rig)).toEqual(drawnAt(rig));
});
