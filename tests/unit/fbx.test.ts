import fc from 'fast-check';
import { mat4, vec3 } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { doubles, Fbx, fbxArm, integers, layerElement, properties, shift } from '../fixtures/fbx.js';
import { BENT_ARM, expectNear, open, placeAt, verticesAt, worldAt } from '../fixtures/imported.js';

const TRIANGLE = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 1, 0],
];

const product = (...matrices) => matrices.reduce((a, b) => mat4.multiply([], a, b));
const move = (by, sign = 1) => mat4.fromTranslation([], vec3.scale([], by, sign));
const stretch = (by) => mat4.fromScaling([], by);
const ORDERS = ['XYZ', 'XZY', 'YZX', 'YXZ', 'ZXY', 'ZYX'];
/** The first axis that an order names turns first. */
const turn = (degrees, order = 0) =>
  product(
    ...[...ORDERS[order]]
      .reverse()
      .map((axis) => mat4[`from${axis}Rotation`]([], (degrees['XYZ'.indexOf(axis)] * Math.PI) / 180)),
  );
const triple = (min, max, unit = 1) =>
  fc.array(
    fc.integer({ min, max }).map((n) => n * unit),
    { minLength: 3, maxLength: 3 },
  );

describe('the forms of a file', () => {
  const wide = fbxArm().fbx;
  wide.version = 7700;
  test.each([
    ['binary 7.4', fbxArm().fbx.binary()],
    ['binary 7.7', wide.binary()],
    ['ASCII', fbxArm().fbx.ascii()],
    ['ASCII with a BOM and CRLF', `\ufeff${fbxArm().fbx.ascii().replaceAll('\n', '\r\n')}`],
  ])('%s', async (_, content) => {
    const { rig } = await open(content);
    expect(rig.nodes.names).toEqual(['Shoulder', '팔꿈치 "L"', 'Arm']);
    const notes = ['Curves that are not baked are resampled, to within 0.1° or 0.1% of their range: Bend.'];
    const controlPoints = [{ mesh: 0, primitive: 0, points: Uint32Array.of(0, 1, 3, 2, 2, 3, 5, 4) }];
    const ids = { objectIds: Array(3).fill(2 ** 60), segmentScales: [], controlPoints };
    expect(rig.source).toEqual({ format: 'fbx', frameRate: 30, insertedNodes: [], dualShares: [], notes, ...ids });
    expect(rig.clips).toMatchObject([{ name: 'Bend', start: 0, end: 1 }]);
    expectNear(verticesAt(rig, 1), BENT_ARM);
  });

  test('an animation-only file keeps its nodes and takes', async () => {
    const fbx = new Fbx();
    const hips = fbx.model('mixamorig:Hips');
    fbx.animate(fbx.take('Hop', 0, 1).layer, hips, 'Lcl Translation', {
      Y: [
        [0, 0],
        [1, 2],
      ],
    });
    const { rig } = await open(fbx);
    expect(rig.parts).toEqual([]);
    expectNear(placeAt(rig, 'mixamorig:Hips', 0.5), [0, 1, 0]);
  });
});

describe('transforms', () => {
  test('pivots, offsets, pre- and post-rotation and every order follow the FBX formula', async () => {
    const [lengths, angles] = [triple(-20, 20, 0.1), triple(-200, 200)];
    const props = fc.record({
      'Lcl Translation': lengths,
      'Lcl Rotation': angles,
      'Lcl Scaling': triple(-8, 8, 0.25),
      PreRotation: angles,
      PostRotation: angles,
      RotationOrder: fc.nat(5),
      RotationOffset: lengths,
      RotationPivot: lengths,
      ScalingOffset: lengths,
      ScalingPivot: lengths,
    });
    await fc.assert(
      fc.asyncProperty(props, async (p) => {
        const fbx = new Fbx();
        fbx.model('Node', { ...p, RotationActive: 1 });
        const expected = product(
          ...[p['Lcl Translation'], p.RotationOffset, p.RotationPivot].map((by) => move(by)),
          turn(p.PreRotation),
          turn(p['Lcl Rotation'], p.RotationOrder),
          mat4.invert([], turn(p.PostRotation)),
          move(p.RotationPivot, -1),
          move(p.ScalingOffset),
          move(p.ScalingPivot),
          stretch(p['Lcl Scaling']),
          move(p.ScalingPivot, -1),
        );
        expectNear(worldAt((await open(fbx)).rig, 'Node'), expected);
      }),
    );
  });

  test("a template's inactive rotation space switches off pre-rotation", async () => {
    const fbx = new Fbx();
    fbx.definitions.push([
      'ObjectType',
      ['Model'],
      [['PropertyTemplate', ['FbxNode'], [properties({ RotationActive: 0 })]]],
    ]);
    fbx.model('Off', { PreRotation: [0, 0, 90] });
    fbx.model('On', { PreRotation: [0, 0, 90], RotationActive: 1 });
    const { rig } = await open(fbx);
    expectNear(worldAt(rig, 'Off'), shift(0, 0, 0));
    expectNear(worldAt(rig, 'On'), turn([0, 0, 90]));
  });

  test.each([
    ['RrSs', 0, [2, 3, 4], [2, 3, 4], 1],
    ['segment scale compensate', 2, [2, 3, 4], [1, 1, 1], 1],
    ['RrSs under an even scale', 0, [2, 2, 2], [2, 2, 2], 0],
    ['segment scale compensate under an even scale', 2, [2, 2, 2], [1, 1, 1], 0],
    ['segment scale compensate under a zero scale', 2, [0, 0, 0], [1, 1, 1], 0],
  ])('%s, at rest and animated', async (_, InheritType, scale, inherited, helpers) => {
    for (const animated of [false, true]) {
      const fbx = new Fbx();
      const parent = fbx.model('Parent', animated ? {} : { 'Lcl Scaling': scale });
      fbx.model('Child', { InheritType, 'Lcl Translation': [1, 1, 1], 'Lcl Rotation': [10, 20, 30] }, parent);
      const [X, Y, Z] = scale.map((value) => [
        [0, 1],
        [1, value],
      ]);
      if (animated) fbx.animate(fbx.take('Grow', 0, 1).layer, parent, 'Lcl Scaling', { X, Y, Z });
      const { rig } = await open(fbx);
      expectNear(
        worldAt(rig, 'Child', animated ? 1 : undefined),
        product(move(scale), turn([10, 20, 30]), stretch(inherited)),
      );
      expect(rig.source.insertedNodes).toHaveLength(helpers);
    }
  });

  test('inches and Z up become metres and Y up, and no node gains a scale', async () => {
    const fbx = new Fbx();
    fbx.settings = { UnitScaleFactor: 2.54, UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 };
    fbx.geometry(
      fbx.model('Mesh', { 'Lcl Translation': [0, 0, 100] }),
      [
        [0, 0, 0],
        [100, 0, 0],
        [0, -100, 0],
      ],
      [[0, 1, 2]],
    );
    const { asset, rig } = await open(fbx);
    expectNear(verticesAt(rig), [0, 2.54, 0, 2.54, 2.54, 0, 0, 2.54, 2.54]);
    expect(asset.json.nodes.filter(({ scale }) => scale?.some((s) => Math.abs(s - 1) > 1e-9))).toEqual([]);
  });

  test('a geometric transform moves the mesh and not the children, and a mirror keeps faces outward', async () => {
    const fbx = new Fbx();
    const model = fbx.model('Mesh', { GeometricTranslation: [0, 0, 5], GeometricScaling: [-1, 1, 1] });
    fbx.model('Child', {}, model);
    const normals = layerElement('Normal', 'AllSame', [doubles('Normals', [0, 0, 1])]);
    fbx.connect(fbx.geometry(model, TRIANGLE, [[0, 1, 2]], [normals]), fbx.model('Instance'));
    const { rig } = await open(fbx);
    expectNear(verticesAt(rig), [0, 0, 5, -1, 0, 5, 0, 1, 5, ...TRIANGLE.flat()]);
    expectNear(placeAt(rig, 'Child'), [0, 0, 0]);
    expect([...rig.parts[0].geometry.indices]).toEqual([0, 2, 1]);
    expectNear(rig.parts[0].geometry.normals.subarray(0, 3), [0, 0, 1]);
  });
});

describe('skins', () => {
  test('all influences stay raw, heaviest first, and an unweighted vertex has only zeros', async () => {
    const fbx = new Fbx();
    const geometry = fbx.geometry(fbx.model('Mesh'), TRIANGLE, [[0, 1, 2]]);
    const joints = Array.from({ length: 11 }, (_, i) => fbx.model(`Joint ${i}`));
    fbx.skin(
      geometry,
      joints.map((joint, i) => ({ joint, weights: { 0: i + 1, 1: 0 }, transform: shift(0, 0, 0) })),
    );
    const { slots, weights, perVertex } = (await open(fbx)).rig.parts[0].geometry.influences;
    expect(perVertex).toBe(12);
    expect([...weights]).toEqual([11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, ...new Array(25).fill(0)]);
    expect([...slots.subarray(0, 11)]).toEqual([10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]);
  });

  test('clusters on one joint share its slot, and meshes bound alike share a skin', async () => {
    const fbx = new Fbx();
    const joint = fbx.model('Joint');
    for (const name of ['A', 'B']) {
      const clusters = [{ 0: 0.25 }, { 0: 0.5, 1: 1 }].map((weights) => ({
        joint,
        weights,
        transform: shift(0, 0, 0),
      }));
      fbx.skin(fbx.geometry(fbx.model(name), TRIANGLE, [[0, 1, 2]]), clusters);
    }
    const { rig } = await open(fbx);
    expect(rig.skins.map(({ joints }) => [...joints])).toEqual([[0]]);
    expect(rig.parts[1].geometry.influences.weights[0]).toBe(0.75);
  });

  test.each([
    ['DualQuaternion', [1, 1, 1, 1, 1, 1, 1, 1], Math.SQRT1_2],
    ['Blend', [0, 0, 0.5, 0, 0, 0.5, 0, 0], (0.5 + Math.SQRT1_2) / 2],
  ])('%s skinning', async (method, shares, x) => {
    const { rig } = await open(
      fbxArm([['SkinningType', [method]], integers('Indexes', [3]), doubles('BlendWeights', [0.5])]).fbx,
    );
    expect([...rig.parts[0].geometry.dualShares]).toEqual(shares);
    expectNear(verticesAt(rig, 1).slice(6, 9), [x, 1 + x, 0.5]);
  });
});

describe('meshes', () => {
  test('materials split a mesh, UVs flip to run down, and colours become linear', async () => {
    const fbx = new Fbx();
    const model = fbx.model('Mesh');
    for (const name of ['Skin', 'Cloth']) fbx.add('Material', name, '', [], model);
    fbx.geometry(
      model,
      [...TRIANGLE, [1, 1, 0]],
      [
        [0, 1, 2],
        [1, 3, 2],
      ],
      [
        layerElement('Material', 'ByPolygon', [integers('Materials', [1, 0])]),
        layerElement('UV', 'ByVertice', [doubles('UV', [0, 0, 1, 0, 0, 0.25, 1, 1])]),
        layerElement('Color', 'ByPolygon', [doubles('Colors', [0.5, 0, 1, 0.5]), integers('ColorIndex', [0, -1])]),
      ],
    );
    const { asset, rig } = await open(fbx);
    const [skin, cloth] = rig.meshes[0].primitives;
    expect([skin, cloth].map(({ material }) => asset.json.materials[material].name)).toEqual(['Skin', 'Cloth']);
    expectNear(cloth.uvSets[0], [0, 1, 1, 1, 0, 0.75]);
    expectNear(cloth.colours.subarray(0, 4), [0.21404, 0, 1, 0.5]);
    expectNear(skin.colours.subarray(0, 4), [1, 1, 1, 1]);
  });

  test("zero normals take their faces' direction, with a note", async () => {
    const fbx = new Fbx();
    const normals = layerElement('Normal', 'ByVertice', [doubles('Normals', [0, 0, 0, 0, 3, 4])]);
    fbx.geometry(fbx.model('Mesh'), TRIANGLE, [[0, 1, 2]], [normals]);
    const { rig } = await open(fbx);
    expectNear(rig.parts[0].geometry.normals, [0, 0, 1, 0, 0.6, 0.8, 0, 0, 1]);
    expect(rig.source.notes).toEqual(['Missing or zero normals are rebuilt from the faces: Mesh.']);
  });

  test.each([
    [25, 0.5],
    [50, 1],
    [75, 2.5],
    [150, 7],
    [-10, -1],
    [-40, -4],
  ])('a slider at %d%% passes through its in-betweens', async (percent, z) => {
    const fbx = new Fbx();
    const geometry = fbx.geometry(fbx.model('Mesh'), TRIANGLE, [[0, 1, 2]]);
    fbx.channel(geometry, 'Smile', [{ 0: [0, 0, -2] }, { 0: [0, 0, 1] }, { 0: [0, 0, 4] }], [-20, 50, 100], percent);
    const { rig } = await open(fbx);
    expect(rig.meshes[0].morphNames).toEqual(['Smile at -20%', 'Smile at 50%', 'Smile']);
    expect(verticesAt(rig)[2]).toBeCloseTo(z);
  });

  test("Blender's full weights are for each vertex", async () => {
    const fbx = new Fbx();
    fbx.channel(
      fbx.geometry(fbx.model('Mesh'), TRIANGLE, [[0, 1, 2]]),
      'Key',
      [{ 0: [0, 0, 1], 1: [0, 0, 1] }],
      [50, 100],
      100,
    );
    expectNear(verticesAt((await open(fbx)).rig), [0, 0, 0.5, 1, 0, 1, 0, 1, 0]);
  });

  test('a morph turns the normals of the faces that it tilts', async () => {
    const fbx = new Fbx();
    const normals = layerElement('Normal', 'AllSame', [doubles('Normals', [0, 0, 1])]);
    fbx.channel(fbx.geometry(fbx.model('Mesh'), TRIANGLE, [[0, 1, 2]], [normals]), 'Tilt', [{ 1: [0, 0, 1] }], [100]);
    const { morphs } = (await open(fbx)).rig.parts[0].geometry;
    expectNear(morphs.normals.subarray(0, 3), [-Math.SQRT1_2, 0, Math.SQRT1_2 - 1]);
  });
});
