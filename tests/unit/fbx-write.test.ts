import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyClipEdit } from '../../shared/edit/clip-edit.js';
import { withFrameRate } from '../../shared/edit/clip-list.js';
import { applyPatch } from '../../shared/edit/patch.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { dress } from '../../shared/io/dress/dress.js';
import { readDocument } from '../../shared/io/fbx/document.js';
import { parseFbx } from '../../shared/io/fbx/read.js';
import { arrayOf, childOf, childrenOf, textOf } from '../../shared/io/fbx/record.js';
import { openFile } from '../../shared/io/open.js';
import { writeBack } from '../../shared/io/save.js';
import { doubles, Fbx, fbxArm, type Key, type Rec, shift, ticks } from '../fixtures/fbx.js';
import { otherTracks, plainTree, rewritten } from '../fixtures/fbx-edits.js';
import { expectNear, open, verticesAt, worldAt } from '../fixtures/imported.js';
import { memoryFile } from '../fixtures/load.js';

const FORMS = [
  ['binary 7.4', (fbx) => fbx.binary()],
  ['binary 7.7', (fbx) => Object.assign(fbx, { version: 7700 }).binary()],
  ['ASCII', (fbx) => new TextEncoder().encode(fbx.ascii())],
];

/** `edit` gives a patch, or a Rig. */
async function saved(content, edit) {
  const file = memoryFile('model.fbx', content instanceof Fbx ? content.binary() : content);
  const opened = await openFile(file);
  const edited = await edit(opened.rig, opened);
  const shown = edited.nodes ? edited : (await applyPatch(opened, edited)).rig;
  const { bytes, notes } = await writeBack(file, shown, 'out.fbx');
  const [before, after] = [file.bytes, bytes].map((each) => readDocument(parseFbx(each)));
  const stored = new Map(before.objects.map(({ id, record }) => [id, plainTree(record)]));
  const changed = after.objects.filter(
    ({ id, record }) => JSON.stringify(plainTree(record)) !== JSON.stringify(stored.get(id)),
  );
  return { bytes, notes, shown, rig: (await open(bytes)).rig, document: after, changed };
}

const numbers = ({ record }, name) => [...arrayOf(record, name)];
const toElbow = (...vertices) => ({
  influences: new Map(vertices.map((vertex) => [vertex, [{ slot: 1, weight: 1 }]])),
});
const moveKey = (rig, channel, key, value, time = 0) =>
  applyClipEdit(rig, {
    version: 1,
    clip: 0,
    changes: [{ channel, operation: { type: 'move', keys: [key], time, value } }],
  });
const channelOf = (rig, property, axis) =>
  `track/${rig.clips[0].tracks.findIndex((track) => track.property === property)}/${axis}`;
const line = (from, to, start = 0, end = 1): Key[] => [
  [start, from],
  [end, to],
];

describe.each(FORMS)('%s', (_, encode) => {
  test('is copied where nothing was edited, and keeps its tree through a forced rewrite', async () => {
    const bytes = new Uint8Array(encode(fbxArm().fbx));
    expect((await saved(bytes, () => ({}))).bytes).toEqual(bytes);
    expect(rewritten(bytes, false)).toEqual(bytes);
    expect(plainTree(parseFbx(rewritten(bytes, true)))).toEqual(plainTree(parseFbx(bytes)));
  });

  test('weights go to control points, and the others stay as stored', async () => {
    const { changed } = await saved(encode(fbxArm().fbx), () => toElbow(0, 1));
    expect(changed.map((cluster) => [numbers(cluster, 'Indexes'), numbers(cluster, 'Weights')])).toEqual([
      [
        [2, 3],
        [1, 1],
      ],
      [
        [0, 1, 2, 3, 4, 5],
        [1, 1, 1, 1, 2, 2],
      ],
    ]);
  });

  test('a mesh gains a skin, with its clusters, bind pose and counts', async () => {
    const { fbx, shoulder } = fbxArm();
    fbx.settings.UnitScaleFactor = 1;
    fbx.definitions.push(['Count', [9]], ['ObjectType', ['Deformer'], [['Count', [5]]]]);
    const sleeve = fbx.model('Sleeve', { 'Lcl Translation': [0, 0, 2] }, fbx.model('Group', {}, 0n, 'Null'), 'Mesh');
    fbx.geometry(
      sleeve,
      [
        [0, 1, 0],
        [1, 1, 0],
        [0, 2, 0],
      ],
      [[0, 1, 2]],
    );
    const inverseBinds = Float32Array.from([...shift(0, 0, 0.02), ...shift(0, -0.01, 0.02)]);
    const { changed, document, rig } = await saved(encode(fbx), () => ({
      newSkins: [{ joints: [0, 1], inverseBinds, nodes: [4] }],
      ...toElbow(8, 9, 10),
    }));
    expectNear(verticesAt(rig, 1).slice(-3), [-0.01, 0.01, 0.02]);
    expect(changed.map(({ subtype }) => subtype)).toEqual(['BindPose', 'Skin', 'Cluster', 'Cluster']);
    const [pose, , first, second] = changed;
    expect([first.members[0].object.id, childOf(first.record, 'Indexes')]).toEqual([String(shoulder), undefined]);
    expectNear(numbers(second, 'TransformLink'), shift(0, 1, 0));
    expect([textOf(pose.record, 'NbPoseNodes'), childrenOf(pose.record, 'PoseNode').length]).toEqual(['4', 4]);
    const definitions = childOf(document.root, 'Definitions');
    const counts = [definitions, ...childrenOf(definitions, 'ObjectType')].map((record) => textOf(record, 'Count'));
    expect(counts).toEqual(['13', '8', '1']);
  });

  test('a joint that leaves the list loses its cluster, connections and bind pose, and one that joins gains them', async () => {
    const { fbx, shoulder, elbow, model } = fbxArm();
    const wrist = fbx.model('Wrist', { 'Lcl Translation': [0, 1, 0] }, elbow);
    const entry = (id): Rec => ['PoseNode', [], [['Node', [id]], doubles('Matrix', shift(0, 0, 0))]];
    fbx.add('Pose', '', 'BindPose', [['NbPoseNodes', [3]], ...[model, shoulder, elbow].map(entry)]);
    const inverseBinds = Float32Array.from([...shift(0, -2, 0), ...shift(0, -1, 0)]);
    const { rig, document } = await saved(encode(fbx), () => ({
      jointRemaps: new Map([[0, { joints: [3, 1], inverseBinds, slots: null }]]),
    }));
    expect([...rig.skins[0].joints]).toEqual([1, 3]);
    const pose = document.objects.find(({ type }) => type === 'Pose').record;
    expect(childrenOf(pose, 'PoseNode').map((each) => textOf(each, 'Node'))).toEqual([model, elbow, wrist].map(String));
    const ids = new Set(['0', ...document.objects.map(({ id }) => id)]);
    const ends = childOf(document.root, 'Connections').children.flatMap(({ values }) => values.slice(1, 3));
    expect(ends.filter((id) => !ids.has(String(id)))).toEqual([]);
  });

  test('an edited axis rewrites its own curve alone', async () => {
    const { fbx, layer, shoulder } = fbxArm();
    fbx.animate(layer, shoulder, 'Lcl Translation', {
      X: line(0, 1),
      Y: [
        [0, 0, 'cubic'],
        [1, 2],
      ],
    });
    const { changed, rig, notes } = await saved(encode(fbx), (rig) =>
      moveKey(rig, channelOf(rig, 'translation', 0), 0, 0.5),
    );
    expect(changed.map(({ owners }) => owners[0].property)).toEqual(['d|X']);
    expectNear(worldAt(rig, 'Shoulder', 0).slice(12), [0.5, 0, 0, 1]);
    expect(notes).toEqual(['In Bend, 1 curve got new keys, without tangents of their own.']);
  });

  test('a late clip moves to time 0 with its range and the curves that do not play', async () => {
    const fbx = new Fbx();
    const [joint, { layer }] = [fbx.model('Hips'), fbx.take('Late', 1 / 3, 2)];
    fbx.animate(layer, joint, 'Lcl Translation', { X: line(0, 1, 1 / 3, 2) });
    fbx.animate(layer, joint, 'Mood', { Mood: line(0, 1, 1, 2) });
    const { changed, rig } = await saved(encode(fbx), () => ({ rewound: [0] }));
    expect(changed.map((object) => numbers(object, 'KeyTime'))).toEqual(
      [[], [0, 5 / 3], [2 / 3, 5 / 3]].map((times) => times.map((time) => Number(ticks(time)))),
    );
    expectNear([rig.clips[0].start, rig.clips[0].end], [0, 5 / 3]);
  });
});

test('ASCII keeps its BOM, line ends, comments and names that are not UTF-8', async () => {
  const [head, tail] = fbxArm().fbx.ascii().replaceAll('\n', '\r\n').split('Shoulder');
  const start = Buffer.concat([Buffer.from(`\ufeff${head}`), Buffer.from('\xc9paule \xe4\xf6', 'latin1')]);
  const stored = Buffer.concat([start, Buffer.from(`${tail}; the end\r\n`)]);
  const bytes = Buffer.from((await saved(stored, () => toElbow(0))).bytes);
  const around = (file) => file.toString('latin1').replace(/(Indexes|Weights): [^}]*\}/g, '');
  expect(around(bytes)).toBe(around(stored));
  expect(bytes.toString('latin1')).not.toMatch(/[^\r]\n/);
});

test("a binary footer keeps its id and tail, and is padded as Autodesk's SDK pads it", async () => {
  const [id, tail] = [Buffer.alloc(16, 0xfa), Buffer.concat([Buffer.alloc(4), Buffer.alloc(140, 7)])];
  const { bytes, document } = await saved(Buffer.concat([fbxArm().fbx.binary(), id, Buffer.alloc(5), tail]), () =>
    toElbow(0),
  );
  const { end } = document.root;
  expect(Buffer.from(bytes.subarray(end))).toEqual(Buffer.concat([id, Buffer.alloc(16 - (end % 16)), tail]));
});

describe('tracks', () => {
  const triple = (min, max, unit = 1) =>
    fc.array(
      fc.integer({ min, max }).map((n) => n * unit),
      { minLength: 3, maxLength: 3 },
    );
  const props = fc.record({
    RotationOrder: fc.integer({ min: 0, max: 5 }),
    InheritType: fc.integer({ min: 0, max: 2 }),
    'Lcl Scaling': triple(2, 6, 0.25),
    ...Object.fromEntries(['PreRotation', 'PostRotation'].map((name) => [name, triple(-180, 180)])),
    ...Object.fromEntries(
      ['Lcl Translation', 'RotationOffset', 'RotationPivot', 'ScalingOffset', 'ScalingPivot'].map((name) => [
        name,
        triple(-9, 9),
      ]),
    ),
  });

  test('go back through any rotation order, pivots, inheritance, unit and axes', async () => {
    const property = fc.asyncProperty(
      props,
      props,
      triple(-120, 120),
      fc.boolean(),
      async (upper, lower, angles, isZUp) => {
        const fbx = new Fbx();
        Object.assign(fbx.settings, { UnitScaleFactor: 2.54 }, isZUp && { UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 });
        const parent = fbx.model('Parent', upper);
        const child = fbx.model('Child', lower, parent);
        const { layer } = fbx.take('Turn', 0, 1);
        const [X, Y, Z] = angles.map((angle) => line(10, angle));
        for (const model of [parent, child]) fbx.animate(layer, model, 'Lcl Rotation', { X, Y, Z });
        const { rig, shown } = await saved(fbx, (rig) => otherTracks(rig));
        for (const time of [0, 0.5, 1]) expectNear(worldAt(rig, 'Child', time), worldAt(shown, 'Child', time), 2e-3);
      },
    );
    await fc.assert(property, { seed: 20, numRuns: 25 });
  });

  test("a child that compensates for its parent's scale makes up for an edit to it", async () => {
    const fbx = new Fbx();
    const parent = fbx.model('Parent');
    fbx.model('Child', { InheritType: 2, 'Lcl Translation': [0, 1, 0] }, parent);
    fbx.animate(fbx.take('Grow', 0, 1).layer, parent, 'Lcl Scaling', { X: line(1, 2), Y: line(1, 2), Z: line(1, 2) });
    const { rig } = await saved(fbx, ({ clips: [{ tracks }] }) => {
      const [curve] = tracks[0].curves;
      return { curves: new Map([[0, new Map([[0, [{ ...curve, values: curve.values.map((x) => x * 3) }]]])]]) };
    });
    expectNear(worldAt(rig, 'Child', 1), [3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3, 0, 0, 6, 0, 1]);
  });

  test('Euler angles count whole turns', async () => {
    const fbx = new Fbx();
    fbx.animate(fbx.take('Spin', 0, 1).layer, fbx.model('Wheel'), 'Lcl Rotation', { Z: line(0, 1080) });
    const { changed } = await saved(fbx, (rig) => moveKey(rig, channelOf(rig, 'rotation', 0), 3, 0.05));
    const z = numbers(
      changed.find(({ owners }) => owners[0].property === 'd|Z'),
      'KeyValueFloat',
    );
    expectNear([z[0], z.at(-1)], [0, 1080], 1e-3);
  });

  test('steps stay steps, and a later last key lengthens the take', async () => {
    const fbx = new Fbx();
    const keys: Key[] = [
      [0, 0, 'step'],
      [0.5, 1, 'step'],
      [1, 2, 'step'],
    ];
    fbx.animate(fbx.take('Hop', 0, 1).layer, fbx.model('Hips'), 'Lcl Translation', { X: keys });
    const { changed } = await saved(fbx, (rig) => moveKey(rig, 'track/0/0', 2, 1, 0.5));
    expect(changed[0].properties.number('LocalStop', 0)).toBe(Number(ticks(1.5)));
    expect(numbers(changed[1], 'KeyAttrFlags')).toEqual([2]);
    expect(numbers(changed[1], 'KeyValueFloat').slice(-2)).toEqual([1, 3]);
  });

  test("a morph's track goes to its slider", async () => {
    const { changed } = await saved(fbxArm().fbx, (rig) => moveKey(rig, channelOf(rig, 'weights', 0), 0, 0.25));
    expect(changed.map((curve) => numbers(curve, 'KeyValueFloat')[0])).toEqual([25]);
  });
});

describe('geometry', () => {
  const edit = (change) => () => ({ geometry: [{ mesh: 0, primitive: 0, ...change }] });
  const facing = (reversed) =>
    Float32Array.from({ length: 24 }, (_, at) => (at % 3 < 2 ? 0 : at < reversed * 3 ? -1 : 1));

  test.each([
    [8, 'ByVertice'],
    [4, 'ByPolygonVertex'],
  ])('with %i normals reversed, they are stored %s', async (count, mapping) => {
    const { changed, rig } = await saved(fbxArm().fbx, edit({ normals: facing(count) }));
    expect(textOf(childOf(changed[0].record, 'LayerElementNormal'), 'MappingInformationType')).toBe(mapping);
    expectNear(rig.parts[0].geometry.normals, facing(count));
  });

  test('morph offsets go to their shape, which gains the points that it lacks', async () => {
    const offsets = new Map([
      [
        0,
        new Map([
          [1, [1, 0, 0]],
          [2, [0, 0, 0.25]],
          [5, [0, 0, 0.25]],
        ]),
      ],
    ]);
    const { changed } = await saved(fbxArm().fbx, edit({ offsets }));
    expect(changed.map((shape) => [numbers(shape, 'Indexes'), numbers(shape, 'Vertices')])).toEqual([
      [
        [3, 1],
        [0, 0, 0.25, 1, 0, 0],
      ],
    ]);
  });
});

describe('refuses by name', () => {
  const layered = fbxArm();
  layered.fbx.animate(layered.fbx.layer(layered.stack), layered.elbow, 'Lcl Rotation', { X: line(0, 20) });
  test.each([
    [
      'an added clip',
      fbxArm().fbx,
      (rig) => attachClips(rig, memoryFile('b.fbx', fbxArm().fbx.binary())),
      /The clip Bend.* cannot/,
    ],
    [
      'a piece',
      fbxArm().fbx,
      async (_, opened) => (await dress(opened, await open(fbxArm().fbx))).rig,
      /The piece model cannot/,
    ],
    ['a frame rate', fbxArm().fbx, (rig) => withFrameRate(rig, 0, 24), /The frame rate of Bend cannot/],
    ['layered keys', layered.fbx, (rig) => otherTracks(rig), /Lcl Rotation of 팔꿈치 "L" in Bend cannot.*layer/],
    [
      'two sets of weights at one control point',
      fbxArm().fbx,
      () => toElbow(2),
      /Arm differs at control point 3 when it is read back/,
    ],
  ])('%s', async (_, fbx, edit, message) => {
    await expect(saved(fbx, edit)).rejects.toThrow(message);
  });

  test('motion that would read back otherwise', async () => {
    const { fbx, geometry, layer } = fbxArm();
    const smile = fbx.channel(geometry, 'Smile', [{ 1: [0, 0, 1] }, { 1: [0, 1, 1] }], [50, 100]);
    fbx.animate(layer, smile, 'DeformPercent', { DeformPercent: line(0, 100) });
    // One slider cannot show an in-between and its full shape at once.
    const both = (rig) => moveKey(rig, channelOf(rig, 'weights', 1), 30, 1);
    await expect(saved(fbx, both)).rejects.toThrow(/Arm moves otherwise at frame \d+ of Bend.*GLB/);
  });
});
