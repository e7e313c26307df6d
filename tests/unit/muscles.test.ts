import fc from 'fast-check';
import { vec3 } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { listChannels } from '../../shared/animation/channels.js';
import { createPose, samplePose, updateWorlds } from '../../shared/animation/pose.js';
import { applyClipEdit } from '../../shared/edit/clip-edit.js';
import { HUMAN_BONES } from '../../shared/humanoid/human-bones.js';
import { MUSCLES } from '../../shared/humanoid/muscles/table.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { openFile } from '../../shared/io/open.js';
import { saveClip } from '../../shared/io/save.js';
import { withUnityMeta } from '../../shared/io/unity/meta.js';
import { fitsGltf } from '../../shared/io/unsaved-detail.js';
import { degreesBetween } from '../../shared/math/euler.js';
import { originAt, worldAt } from '../../shared/math/space.js';
import { rotationOf } from '../../shared/math/transform.js';
import { compileRig } from '../../shared/rig/compile.js';
import { animText, metaText, muscleCurves } from '../fixtures/anim.js';
import { Fbx } from '../fixtures/fbx.js';
import { memoryFile, rigOf } from '../fixtures/load.js';
import { A_POSE, onBothSides, person } from '../fixtures/person.js';
import { VrmDoll } from '../fixtures/vrm.js';
import { Dice } from '../fuzz/dice.js';
import { mutateLines, mutateWords } from '../fuzz/mutations.js';

const STANDING = { 'RootT.y': 1, 'RootQ.w': 1 };
const clipFile = (values, settings = '', lists = {}) =>
  memoryFile(
    'a.anim',
    animText({ ...lists, m_FloatCurves: muscleCurves({ 'Jaw Close': 0, ...values }) }).replace(
      '    m_StopTime',
      `${settings}$&`,
    ),
  );
const play = (rig, values, settings?) => attachClips(rig, clipFile({ ...STANDING, ...values }, settings));

function poseOf(rig, seconds = 0) {
  const pose = createPose(rig);
  samplePose(rig, rig.clips.at(-1), seconds, pose);
  updateWorlds(rig, pose);
  const at = (name) => originAt(pose.worlds, rig.nodes.names.indexOf(name));
  const places = (names = rig.nodes.names.filter((name) => HUMAN_BONES.includes(name))) => names.flatMap(at);
  const rotation = (name) => rotationOf(worldAt(pose.worlds, rig.nodes.names.indexOf(name)));
  return { at, places, rotation, line: (from, to) => vec3.normalize([], vec3.sub([], at(to), at(from))) };
}
const near = (numbers, digits = 3) => [...numbers].map((number) => expect.closeTo(number, digits));
const [sin, cos] = [Math.sin, Math.cos].map((of) => (degrees) => of((degrees * Math.PI) / 180));

const plain = await rigOf(person().builder);
const NAMES = [...MUSCLES.values()].flatMap(({ muscles }) => muscles.flatMap((muscle) => muscle?.name ?? []));
const anyMuscles = fc.record(
  Object.fromEntries(NAMES.map((name) => [name, fc.integer({ min: -12, max: 12 }).map((n) => n / 10)])),
);
const FEW = { numRuns: 4 };

describe('muscles', () => {
  test('at 0, the thighs come forward by 30° and the knees bend by 80°', async () => {
    const { line } = poseOf(await play(plain, {}));
    expect(line('leftUpperLeg', 'leftLowerLeg')[0]).toBeCloseTo(0);
    expect(vec3.dot(line('leftUpperLeg', 'leftLowerLeg'), line('spine', 'hips'))).toBeCloseTo(cos(30), 3);
    expect(vec3.dot(line('leftUpperLeg', 'leftLowerLeg'), line('leftLowerLeg', 'leftFoot'))).toBeCloseTo(cos(80), 3);
  });

  test('each side of 0 has its own limit, and nothing is clamped', async () => {
    const { line } = poseOf(
      await play(plain, { 'Left Upper Leg Front-Back': 1.6, 'Right Upper Leg Front-Back': -0.5 }),
    );
    expect(line('leftUpperLeg', 'leftLowerLeg')).toEqual(near([0, -cos(50), -sin(50)], 2));
    expect(line('rightUpperLeg', 'rightLowerLeg')).toEqual(near([0, -cos(75), sin(75)], 2));
  });

  test('a forearm shows half its twist, and the hand all', async () => {
    const [still, twisted] = await Promise.all(
      [0, 1].map(async (value) => poseOf(await play(plain, { 'Left Forearm Twist In-Out': value }))),
    );
    const turnOf = (name) => degreesBetween(still.rotation(name), twisted.rotation(name));
    expect([turnOf('leftLowerArm'), turnOf('leftHand')]).toEqual(near([45, 90], 2));
  });

  test('RootT and RootQ place the trunk and the centre of mass, not the hips', async () => {
    const bent = poseOf(
      await play(plain, { 'Spine Front-Back': -1, 'RootQ.y': Math.SQRT1_2, 'RootQ.w': Math.SQRT1_2 }),
    );
    const [legs, arms] = ['Leg', 'Arm'].map((limb) =>
      vec3.add([], bent.at(`leftUpper${limb}`), bent.at(`rightUpper${limb}`)),
    );
    expect(vec3.normalize([], vec3.sub([], arms, legs))).toEqual(near([0, 1, 0]));
    // Unity's quarter turn is to the character's right.
    expect(bent.line('rightUpperLeg', 'leftUpperLeg')).toEqual(near([0, 0, 1]));
    const straight = {
      ...Object.fromEntries(
        ['Left', 'Right'].flatMap((side) => [
          [`${side} Upper Leg Front-Back`, 0.6],
          [`${side} Lower Leg Stretch`, 1],
        ]),
      ),
    };
    expect(poseOf(await play(plain, straight)).at('leftFoot')[1]).toBeCloseTo(0.08, 1);
  });

  test('a clip starts above the origin unless it keeps its place', async () => {
    const hipsX = async (keep) =>
      poseOf(await play(plain, { 'RootT.x': [5, 6] }, `    m_KeepOriginalPositionXZ: ${keep}\n`), 1).at('hips')[0];
    expect(await hipsX(1)).toBeCloseTo(6 * (await hipsX(0)), 3);
    expect(await hipsX(0)).toBeLessThan(-0.9);
  });

  test('joint axes, an A-pose, twist joints, detached feet and the way it faces change nothing', async () => {
    const other = await rigOf(
      person({ axes: 3, rest: A_POSE, twists: true, detachedFeet: true, rotation: [0, 1, 0, 0], scale: 2 }).builder,
    );
    await fc.assert(
      fc.asyncProperty(anyMuscles, async (values) => {
        const expected = poseOf(await play(plain, values))
          .places()
          .map((x, at) => (at % 3 === 1 ? 2 * x : -2 * x));
        expect(
          poseOf(await play(other, values)).places(plain.nodes.names.filter((name) => HUMAN_BONES.includes(name))),
        ).toEqual(near(expected));
      }),
      FEW,
    );
  });

  test('a mirrored clip is the mirror image', async () => {
    const names = plain.nodes.names.filter((name) => HUMAN_BONES.includes(name));
    const twins = names.map((name) => name.replace(/^(left|right)/, (side) => (side === 'left' ? 'right' : 'left')));
    await fc.assert(
      fc.asyncProperty(anyMuscles, async (muscles) => {
        const values = { ...muscles, 'RootT.x': 0.3, 'RootQ.x': 0.1, 'RootQ.y': 0.2, 'RootQ.z': 0.3 };
        const expected = poseOf(await play(plain, values))
          .places(twins)
          .map((x, at) => (at % 3 === 0 ? -x : x));
        expect(poseOf(await play(plain, values, '    m_Mirror: 1\n')).places(names)).toEqual(near(expected));
      }),
      FEW,
    );
  });

  test('the spine takes the angles of a chest that the character lacks', async () => {
    const short = await rigOf(person({ spines: 1 }).builder);
    const expected = poseOf(await play(short, { 'Spine Front-Back': 1 })).places();
    expect(poseOf(await play(short, { 'Chest Front-Back': 0.5, 'UpperChest Front-Back': 1 })).places()).toEqual(
      near(expected),
    );
  });

  test('a gesture moves only its own bones', async () => {
    const { clips } = await attachClips(plain, clipFile({ 'LeftHand.Index.1 Stretched': -1 }));
    expect(clips[0].tracks.map(({ node }) => plain.nodes.names[node])).toEqual(['leftIndexProximal']);
  });

  test("ordinary curves play beside them, but not on the Avatar's joints", async () => {
    const path = 'hips/spine/chest/upperChest/neck/head';
    const m_ScaleCurves = [path, `${path}/headEnd`].map((path) => ({ path, keys: [[0, [2, 2, 2]]] }));
    const { clips } = await attachClips(plain, clipFile({ ...STANDING, 'LeftFootT.x': 0 }, '', { m_ScaleCurves }));
    expect(
      clips[0].tracks.filter(({ property }) => property === 'scale').map(({ node }) => plain.nodes.names[node]),
    ).toEqual(['headEnd']);
    expect(clips[0].unbound).toEqual([`${path}: m_LocalScale`]);
  });

  test('a VRM rests in its T-pose, and that of any other glTF is a guess', async () => {
    expect((await play(await rigOf(new VrmDoll().toBuilder()), {})).notices).toEqual([]);
    expect((await play(plain, {})).notices).toEqual([expect.stringContaining('guess at the T-pose')]);
  });

  test('a clip with too many frames to bake is refused', async () => {
    const long = animText({
      m_FloatCurves: [
        {
          path: '',
          attribute: 'Spine Front-Back',
          classID: 95,
          keys: [
            [0, 0],
            [30000, 1],
          ],
        },
      ],
    });
    await expect(attachClips(plain, memoryFile('a.anim', long))).rejects.toThrow(/a.anim: .* frames to fill in/);
  });
});

describe('an edit to a muscle', () => {
  const file = clipFile(
    { ...STANDING, 'Left Arm Down-Up': [0, 0.2, 0], 'RootT.z': [0, 1, 2] },
    '    m_KeepOriginalPositionXZ: 0\n',
  );

  test.each([
    ['Left Arm Down-Up', { type: 'move', keys: [2], time: 0, value: 0.5 }],
    ['Left Arm Down-Up', { type: 'move', keys: [2], time: 1, value: 0.5 }],
    ['RootT.z', { type: 'move', keys: [0], time: 0, value: 0.5 }],
  ])('moves the character as the saved .anim does (%s, %j)', async (property, operation) => {
    const rig = await attachClips(plain, file);
    const channel = listChannels(rig, rig.clips[0]).find((each) => each.property === property);
    expect(plain.nodes.names[channel.joint]).toBe(property === 'RootT.z' ? 'hips' : 'leftUpperArm');
    const edited = applyClipEdit(rig, { version: 1, clip: 0, changes: [{ channel: channel.id, operation }] });
    expect(vec3.distance(poseOf(edited, 3).at('leftHand'), poseOf(rig, 3).at('leftHand'))).toBeGreaterThan(0.2);
    const { bytes, notes } = await saveClip(edited, edited.clips[0], file, 'b.anim');
    const again = await attachClips(plain, memoryFile('b.anim', bytes));
    for (const seconds of [0, 0.5, 1.5, 3])
      expect(poseOf(edited, seconds).places()).toEqual(near(poseOf(again, seconds).places()));
    expect([notes, fitsGltf(edited.clips[0])]).toEqual([[], true]);
  });
});

describe('a .meta', () => {
  const withMeta = (builder, text) =>
    compileRig(withUnityMeta(builder.toAsset('a.fbx'), 'a.fbx.meta', Buffer.from(text)));
  const tPose = person({ axes: 5 });
  const human = Object.keys(tPose.bones).map((name) => [
    name,
    name[0].toUpperCase() + name.slice(1).replace(/(Index|Middle|Ring|Little)/, ' $1 '),
  ]);
  // In Unity's space, and at another scale.
  const skeleton = tPose.builder.json.nodes
    .slice(0, -1)
    .map(({ name, translation: [x, y, z], rotation: [i, j, k, w] }) => [
      name,
      [-x * 100, y * 100, z * 100],
      [i, -j, -k, w],
    ]);
  const posed = () =>
    person({
      axes: 5,
      bind: null,
      rest: { ...onBothSides({ UpperArm: [50, 20, -60], Hand: [70, 0, 0] }), head: [0, 40, 0], shift: [1, -0.3, 0] },
    }).builder;

  test('gives the bones and the T-pose of a model that rests in another pose', async () => {
    const rig = await play(await withMeta(posed(), metaText(human, skeleton)), {});
    expect(rig.source.humanBones).toEqual({ basis: 'meta', nodes: tPose.bones });
    expect(poseOf(rig).places()).toEqual(near(poseOf(await play(plain, {})).places()));
    expect(rig.notices).toEqual([]);
  });

  test('gives limits where they were modified, and the shares of twist', async () => {
    const limited = human.map((row) => (row[0] === 'leftLowerArm' ? [...row, [30, 0, 40]] : row));
    const rig = await withMeta(posed(), `${metaText(limited, skeleton)}    foreArmTwist: 1\n`);
    const [still, moved] = await Promise.all(
      [0, 1].map(async (value) => poseOf(await play(rig, { 'Left Forearm Twist In-Out': value }))),
    );
    expect(degreesBetween(still.rotation('leftLowerArm'), moved.rotation('leftLowerArm'))).toBeCloseTo(30, 2);
  });

  test('is read for an FBX without animation, whose thumbs and repeated names Unity calls otherwise', async () => {
    const fbx = new Fbx();
    fbx.model('Shoulder');
    const meta = metaText([['Shoulder 1', 'Left Thumb Proximal']], []);
    const { rig } = await openFile(memoryFile('a.fbx', fbx.ascii(), { 'a.fbx.meta': Buffer.from(meta) }));
    expect(rig.source.humanBones.nodes).toEqual({ leftThumbMetacarpal: rig.nodes.names.indexOf('Shoulder') });
  });

  test("that is another engine's is passed over in silence", async () => {
    expect((await withMeta(posed(), '(\n    resource_id: "f1",\n)')).notices).toEqual([]);
  });

  test('that is damaged at random never stops a clip', async () => {
    const text = metaText(human, skeleton);
    for (let seed = 0; seed < 30; seed++) {
      const rig = await withMeta(posed(), [mutateWords, mutateLines][seed % 2](new Dice(seed), text));
      expect(
        poseOf(await play(rig, {}))
          .places()
          .every(Number.isFinite),
      ).toBe(true);
    }
  });

  test('that is damaged gives a notice, and one without bones leaves them to be found', async () => {
    const damaged = await withMeta(posed(), metaText(human, skeleton).replaceAll('position: {x', 'position: {q'));
    expect(damaged.notices).toEqual([expect.stringContaining("a bone's position is not a number")]);
    expect((await withMeta(posed(), metaText([], []))).source.humanBones).toBeUndefined();
  });
});
