import { quat, vec3 } from 'gl-matrix';
import { describe, expect, it } from 'vitest';
import { createPose, samplePose, updateWorlds } from '../../shared/animation/pose.js';
import { GltfBuilder } from '../../shared/asset/builder.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { fitClips } from '../../shared/io/fit-clips.js';
import { pack, unpack } from '../../shared/io/packet.js';
import { AMBIGUOUS, matchMorphs, matchNodes, NO_MATCH } from '../../shared/rig/match-names.js';
import { memoryFile, rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

/** One walking leg, stored in `unit`s a metre, under a holder that is turned and scaled to undo that. */
function leg({
  prefix = '',
  unit = 1,
  holderScale = 1 / unit,
  degrees = 0,
  holderDegrees = degrees,
  holder = 'Armature',
}) {
  const builder = new GltfBuilder();
  const undo = quat.fromEuler([], -degrees, 0, 0);
  const place = (p) => [...vec3.transformQuat([], vec3.scale([], p, unit), undo)];
  const turn = (z) => [...quat.fromEuler([], 0, 0, z)];
  const top = { rotation: [...quat.fromEuler([], holderDegrees, 0, 0)], scale: Array(3).fill(holderScale) };
  builder.add('nodes', { name: holder, children: [1], ...top });
  builder.add('nodes', { name: `${prefix}Hips`, children: [2], translation: place([0, 1, 0]), rotation: [...undo] });
  builder.add('nodes', { name: `${prefix}Knee`, children: [3], translation: [0, -0.5 * unit, 0] });
  builder.add('nodes', { name: `${prefix}Foot`, translation: [0, -0.4 * unit, 0] });
  builder.add('skins', { joints: [1, 2, 3] });
  const input = builder.addAccessor(Float32Array.of(0, 1), 'SCALAR', { bounds: true });
  const tracks = [
    [0, 'rotation', top.rotation, top.rotation],
    [0, 'scale', top.scale, top.scale],
    [1, 'translation', place([0, 1, 0]), place([0.2, 0.9, 1])],
    [1, 'rotation', [...undo], [...quat.multiply([], undo, turn(30))]],
    [2, 'rotation', turn(0), turn(-60)],
    [3, 'translation', [0, -0.4 * unit, 0], [0, -0.45 * unit, 0]],
  ];
  builder.add('animations', {
    name: 'Step',
    channels: tracks.map(([node, path], sampler) => ({ sampler, target: { node, path } })),
    samplers: tracks.map(([, , a, b]) => ({
      input,
      output: builder.addAccessor(Float32Array.of(...a, ...b), `VEC${a.length}`),
    })),
  });
  return builder;
}

const fileOf = (builder) => memoryFile('walk.glb', builder.toGlb());

function poseOf(rig, clip, seconds) {
  const pose = createPose(rig);
  samplePose(rig, rig.clips[clip], seconds, pose);
  updateWorlds(rig, pose);
  return pose;
}

describe('clips from another model', () => {
  const forms = [
    {},
    { prefix: 'mixamorig:', unit: 100, degrees: 90 },
    { prefix: 'mixamorig1:', unit: 100, holder: 'Scene' },
    { prefix: 'mixamorig_', degrees: -90, holder: 'Rig' },
    { prefix: 'Armature|', unit: 100, holderScale: 1 },
    { degrees: 90, holderDegrees: 0 },
  ];
  it.each(forms)('plays every form of one clip alike on %j', async (form) => {
    const rig = await rigOf(leg(form));
    const expected = poseOf(rig, 0, 0.7).worlds;
    // The last form lies on its back, which shows only beside the same skeleton standing up.
    for (const donor of form === forms[5] ? [forms[1]] : forms.slice(0, 5)) {
      const attached = await attachClips(rig, fileOf(leg(donor)));
      expect(attached.clips.map((clip) => clip.origin)).toEqual(['file', 'attached']);
      for (const [i, value] of poseOf(attached, 1, 0.7).worlds.entries()) expect(value).toBeCloseTo(expected[i], 4);
    }
  });

  it('lists what stayed unbound, and stays plain data', async () => {
    const donor = buildTube({ morph: true });
    donor.json.nodes[2].name = 'Tail';
    const rig = await attachClips(await rigOf(buildTube()), fileOf(donor));
    expect(rig.clips[1].unbound).toEqual(['Tail', 'Tube']);
    expect(rig.notices).toEqual(['walk.glb plays with 2 names unbound: Tail, Tube.']);
    expect(unpack(pack(rig))).toEqual(rig);
  });

  it('binds morphs by name, on a mesh of another name', async () => {
    const donor = buildTube({ morph: true });
    donor.json.nodes[5].name = 'Body';
    const rig = await attachClips(await rigOf(buildTube({ morph: true })), fileOf(donor));
    expect([...poseOf(rig, 1, 0.25).morphs]).toEqual([0.25]);
    expect([...matchMorphs(['blendShape1.Smile', 'Blink.L', 'Frown'], ['Wink.L', 'smile'])]).toEqual([1, -1, -1]);
  });

  it.each([
    ['blendShape1.A', 'A', 0],
    ['blendShape1.あ', 'あ', 0],
    ['blendShape1.01_Smile', 'blendShape2.01_Smile', 0],
    ['blendShape1.vrc.v_aa', 'vrc.v_aa', 0],
    ['face.Blink.L', 'Blink.L', 0],
    ['face.Smile', 'blendShape1.Smile', 0],
    ['Wink.Left', 'Blink.Left', NO_MATCH],
    ['blendShape1.Eye.Open', 'Mouth.Open', NO_MATCH],
    ['Key.001', 'Other.001', NO_MATCH],
  ])('matches the morphs %s and %s as %i, either way round', (a, b, match) => {
    expect([...matchMorphs([a], [b]), ...matchMorphs([b], [a])]).toEqual([match, match]);
  });

  it('lines up joints whose axes differ by the rest pose, and says when it cannot', async () => {
    // X runs down the bones here, where the clip's file has -Y.
    const builder = leg({});
    Object.assign(builder.json.nodes[1], { rotation: [...quat.fromEuler([], 0, 0, -90)] });
    builder.json.nodes[2].translation = [0.5, 0, 0];
    builder.json.nodes[3].translation = [0.4, 0, 0];
    const footOf = (rig) => [...poseOf(rig, rig.clips.length - 1, 0.7).worlds.subarray(60, 63)];
    const rig = await attachClips(await rigOf(builder), fileOf(leg({})));
    expect(footOf(rig)).toEqual(footOf(await rigOf(leg({}))).map((value) => expect.closeTo(value, 5)));
    expect(rig.notices).toEqual([]);
    builder.json.nodes[1].rotation = [0, 0, 0, 1];
    expect((await attachClips(await rigOf(builder), fileOf(leg({})))).notices).toEqual([
      expect.stringContaining('axes'),
    ]);
  });

  it('says when joints are rolled about their bones in another rest pose', async () => {
    const builder = leg({});
    const toe = builder.add('nodes', { name: 'Toe', translation: [0, -0.1, 0] });
    builder.json.nodes[3].children = [toe];
    builder.json.skins[0].joints.push(toe);
    const rig = await rigOf(builder);
    const noticesWith = async (roll) => {
      for (const node of [2, 3]) builder.json.nodes[node].rotation = [...quat.fromEuler([], 40, roll, 0, 'xyz')];
      return (await attachClips(rig, fileOf(builder))).notices;
    };
    expect([await noticesWith(60), await noticesWith(180)]).toEqual([[], [expect.stringContaining('axes')]]);
  });

  it.each([
    [1.2, 0.8],
    [0.7, 1],
    [1, 1.3],
  ])('keeps the feet on the floor with legs %d and other bones %d times as long', async (legs, others) => {
    const figure = (legScale, otherScale) => {
      const builder = leg({});
      const { nodes, skins, animations } = builder.json;
      for (const node of [1, 2, 3]) nodes[node].translation[1] *= legScale;
      nodes[1].translation[1] = 0.9 * legScale;
      for (let at = 0; at < 12; at++) {
        const finger = builder.add('nodes', { name: `Finger${at}`, translation: [0.1 * otherScale, 0, 0] });
        nodes[1].children.push(finger);
        skins[0].joints.push(finger);
      }
      animations[0].channels = [animations[0].channels[2]];
      animations[0].samplers[2].output = builder.addAccessor(Float32Array.of(0, 0.9, 0, 0, 0.9, 1), 'VEC3');
      return builder;
    };
    const rig = await attachClips(await rigOf(figure(legs, others)), fileOf(figure(1, 1)));
    expect([...poseOf(rig, 1, 1).worlds.subarray(61, 63)]).toEqual([expect.closeTo(0, 5), expect.closeTo(legs, 5)]);
  });

  it('binds nameless nodes when the hierarchies are the same', async () => {
    const nameless = leg({});
    for (const node of nameless.json.nodes) node.name = undefined;
    const rig = await attachClips(await rigOf(nameless), fileOf(nameless));
    expect(rig.clips[1].tracks.map(({ node }) => node)).toEqual([0, 0, 1, 1, 2, 3]);
  });

  it('refuses a file with no clips, or with none that binds', async () => {
    const rig = await rigOf(buildTube());
    const still = buildTube();
    still.json.animations = undefined;
    await expect(attachClips(rig, fileOf(still))).rejects.toThrow('walk.glb: It has no clips');
    await expect(attachClips(rig, fileOf(leg({ holder: 'Rig' })))).rejects.toThrow(/Nothing in it matches.*Hips/);
  });

  it('tells namesakes apart by their ancestors, and never guesses', () => {
    const from = { names: ['Left', 'Arm', 'Hand', 'Right', 'Arm', 'Hand'], parents: [-1, 0, 1, -1, 3, 4] };
    const to = { names: ['Right', 'Arm', '', 'Hand', 'Left', 'Arm', 'Hand'], parents: [-1, 0, 1, 2, -1, 4, 5] };
    expect([...matchNodes(from, to)]).toEqual([4, 5, 6, 0, 1, 3]);
    expect([...matchNodes({ names: ['Hand', 'Toe'], parents: [-1, -1] }, to)]).toEqual([AMBIGUOUS, NO_MATCH]);
  });
});

it("moves the scale of an importer's helper into its children, unless both files have that helper", async () => {
  const builder = leg({});
  const helper = builder.add('nodes', { name: 'Knee scale compensation', children: [3] });
  builder.json.nodes[2].children = [helper];
  const [{ channels, samplers }] = builder.json.animations;
  const output = builder.addAccessor(Float32Array.of(1, 1, 1, 2, 0.5, 1), 'VEC3');
  channels.push({ sampler: samplers.push({ ...samplers[0], output }) - 1, target: { node: helper, path: 'scale' } });
  const read = await rigOf(builder);
  const donor = { ...read, source: { ...read.source, insertedNodes: [helper] } };
  const footOf = (rig) => [...poseOf(rig, 0, 1).worlds.subarray(48, 64)];
  for (const rig of [donor, await rigOf(leg({}))]) {
    const { clips } = fitClips(donor, rig);
    expect(clips[0].unbound).toEqual([]);
    expect(footOf({ ...rig, clips })).toEqual(footOf(donor).map((value) => expect.closeTo(value, 5)));
  }
});
