import fc from 'fast-check';
import { mat4, quat, vec3 } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { createPose, samplePose, updateWorlds } from '../../shared/animation/pose.js';
import { GltfBuilder } from '../../shared/asset/builder.js';
import { jointMotionClip, jointMotionSteps } from '../../shared/humanoid/joint-motion.js';
import { readJointName } from '../../shared/humanoid/joint-names.js';
import { rangeOfMotionAt } from '../../shared/humanoid/range-of-motion.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

/** Shoulder, elbow, wrist, hip, knee and ankle; # stands for the side. */
const CONVENTIONS = {
  Mixamo: [['Left', 'Right'], 'rig:#Arm,rig:#ForeArm,rig:#Hand,rig:#UpLeg,rig:#Leg,rig:#Foot'],
  Rigify: [['L', 'R'], 'DEF-upper_arm.#,DEF-forearm.#,DEF-hand.#,DEF-thigh.#,DEF-shin.#,DEF-foot.#'],
  Unreal: [['l', 'r'], 'upperarm_#,lowerarm_#,hand_#,thigh_#,calf_#,foot_#'],
  Biped: [['L', 'R'], 'Bip01 # UpperArm,Bip01 # Forearm,Bip01 # Hand,Bip01 # Thigh,Bip01 # Calf,Bip01 # Foot'],
  VRM: [['L', 'R'], 'J_Bip_#_UpperArm,J_Bip_#_LowerArm,J_Bip_#_Hand,J_Bip_#_UpperLeg,J_Bip_#_LowerLeg,J_Bip_#_Foot'],
  Daz: [['l', 'r'], '#ShldrBend,#ForearmBend,#Hand,#ThighBend,#Shin,#Foot'],
  anatomical: [['L', 'R'], '#_Shoulder,#_Elbow,#_Wrist,#_Hip,#_Knee,#_Ankle'],
  numbered: [['L', 'R'], 'arm_#_1,arm_#_2,arm_#_3,leg_#_1,leg_#_2,leg_#_3'],
};
const [SHOULDER, ELBOW, WRIST, , KNEE, ANKLE] = [2, 3, 4, 5, 6, 7];

/** A T-posed stick figure with one vertex a joint. Nodes: hips, spine, then six left and six right limb joints. */
function stickFigure(
  convention,
  { orient = () => [0, 0, 0], yaw = 0, ankleZ = 0, mirror = 1, looseFeet = false } = {},
) {
  const [sides, pattern] = CONVENTIONS[convention];
  const joints = [
    ['Hips', -1, [0, 1, 0]],
    ['Spine', 0, [0, 1.2, 0]],
  ];
  for (const [at, x] of [1, -1].entries()) {
    const first = joints.length;
    const places = [0.2, 0.5, 0.8].map((out) => [x * out, 1.4, 0]);
    places.push([x * 0.1, 1, 0], [x * 0.1, 0.5, 0], [x * 0.1, 0.1, ankleZ]);
    for (const [i, name] of pattern.replaceAll('#', sides[at]).split(',').entries()) {
      joints.push([name, i === 0 ? 1 : i === 3 ? 0 : i === 5 && looseFeet ? -1 : first + i - 1, places[i]]);
    }
  }
  const turn = quat.fromEuler([], 0, yaw, 0);
  const worlds = joints.map(([, , at], i) =>
    mat4.fromRotationTranslationScale([], quat.fromEuler([], ...orient(i)), vec3.transformQuat([], at, turn), [
      mirror * 0.01,
      0.01,
      0.01,
    ]),
  );
  const builder = new GltfBuilder();
  for (const [i, [name, parent]] of joints.entries()) {
    const matrix = parent < 0 ? worlds[i] : mat4.multiply([], mat4.invert([], worlds[parent]), worlds[i]);
    builder.add('nodes', {
      name,
      matrix,
      children: joints.flatMap(([, above], child) => (above === i ? [child] : [])),
    });
  }
  const floats = (values, type) => builder.addAccessor(Float32Array.from(values), type);
  const attributes = {
    POSITION: floats(
      worlds.flatMap((world) => [world[12], world[13] - 0.01, world[14]]),
      'VEC3',
    ),
    JOINTS_0: builder.addAccessor(Uint8Array.from(joints.flatMap((_, i) => [i, 0, 0, 0])), 'VEC4'),
    WEIGHTS_0: floats(
      joints.flatMap(() => [1, 0, 0, 0]),
      'VEC4',
    ),
  };
  const inverseBindMatrices = floats(
    worlds.flatMap((world) => mat4.invert([], world)),
    'MAT4',
  );
  builder.add('nodes', {
    mesh: builder.add('meshes', { primitives: [{ attributes, mode: 0 }] }),
    skin: builder.add('skins', { joints: [...joints.keys()], inverseBindMatrices }),
  });
  return rigOf(builder);
}

function poseAt(rig, seconds) {
  const pose = createPose(rig);
  samplePose(rig, jointMotionClip(rig), seconds, pose);
  updateWorlds(rig, pose);
  return pose;
}

/** From one joint to another, at the extreme of the step with that label. */
function boneAt(rig, label, from, to) {
  const { worlds } = poseAt(rig, jointMotionSteps(rig).find((step) => step.label === label).peak);
  return [12, 13, 14].map((axis) => worlds[to * 16 + axis] - worlds[from * 16 + axis]);
}
const degrees = (a, b) => (vec3.angle(a, b) * 180) / Math.PI;
const [SIN, COS] = [Math.sin, Math.cos].map((f) => f((140 * Math.PI) / 180));

describe('limbs', () => {
  test.each(Object.keys(CONVENTIONS))('%s names: knees fold back, elbows forward, and arms rise', async (names) => {
    const rig = await stickFigure(names);
    for (const [offset, x] of [
      [0, 1],
      [6, -1],
    ]) {
      expect(degrees(boneAt(rig, 'Knees: bend', KNEE + offset, ANKLE + offset), [0, -COS, -SIN])).toBeLessThan(0.1);
      expect(degrees(boneAt(rig, 'Elbows: bend', ELBOW + offset, WRIST + offset), [x * COS, 0, SIN])).toBeLessThan(0.1);
      expect(degrees(boneAt(rig, 'Shoulders: raise', SHOULDER + offset, ELBOW + offset), [0, -1, 0])).toBeCloseTo(
        160,
        1,
      );
    }
  });

  test('local axes, mirrored joints and the way the figure faces make no difference', async () => {
    const angle = fc.integer({ min: -180, max: 180 });
    const orientations = fc.array(fc.tuple(angle, angle, angle), { minLength: 14, maxLength: 14 });
    await fc.assert(
      fc.asyncProperty(
        orientations,
        fc.constantFrom(0, 45, 90, 180),
        fc.constantFrom(1, -1),
        async (axes, yaw, mirror) => {
          const rig = await stickFigure('Unreal', { orient: (i) => axes[i], yaw, mirror });
          const turned = (v) => vec3.transformQuat([], v, quat.fromEuler([], 0, yaw, 0));
          expect(degrees(boneAt(rig, 'Knees: bend', KNEE, ANKLE), turned([0, -COS, -SIN]))).toBeLessThan(0.1);
          expect(degrees(boneAt(rig, 'Elbows: bend', ELBOW, WRIST), turned([COS, 0, SIN]))).toBeLessThan(0.1);
        },
      ),
      { numRuns: 25 },
    );
  });

  test('feet that are parented to the root stay on their shins, and still turn by themselves', async () => {
    const rig = await stickFigure('Unreal', { looseFeet: true, orient: (i) => [i * 20, i * 50, 10] });
    for (const { label } of jointMotionSteps(rig)) {
      expect(vec3.length(boneAt(rig, label, KNEE, ANKLE))).toBeCloseTo(0.4, 4);
    }
    expect(boneAt(rig, 'Knees: bend', KNEE, ANKLE)[2]).toBeLessThan(-0.1);
    const turnAt = (seconds) => poseAt(rig, seconds).locals.subarray(ANKLE * 13 + 3);
    const { peak } = jointMotionSteps(rig).find((step) => step.label === 'Ankles: point');
    expect((quat.getAngle(turnAt(0), turnAt(peak)) * 180) / Math.PI).toBeCloseTo(40, 1);
  });

  test("a bird's leg, plainly bent the other way at rest, folds on that way up to 140°", async () => {
    const rig = await stickFigure('Unreal', { ankleZ: 0.3 });
    expect(degrees(boneAt(rig, 'Knees: bend', KNEE, ANKLE), [0, -COS, SIN])).toBeLessThan(0.1);
  });
});

test.each([
  ['mixamorig1:LeftHandIndex2', 'finger', 1],
  ['Bip01 R Finger02', 'thumb', -1],
  ['Bip01 R Finger12', 'finger', -1],
  ['leftRingProximal', 'finger', 1],
  ['lowerarm_twist_01_l', 'twist', 1],
  ['index_metacarpal_r', 'palm', -1],
  ['RightToeBase', 'toe', -1],
  ['HeadTop_End', 'unknown', 0],
  ['Armature', 'unknown', 0],
  ['b_Hip_01', 'pelvis', 0],
  ['왼팔', 'unknown', 0],
])('%s is a %s', (name, role, side) => expect(readJointName(name)).toMatchObject({ role, side }));

describe('the clip', () => {
  test('moves only the joints of the current step, and never the root', async () => {
    const rig = await stickFigure('Mixamo');
    const rest = createPose(rig).locals;
    const clip = jointMotionClip(rig);
    expect(clip).toMatchObject({ name: 'Range of motion', origin: 'generated', start: 0, frameRate: 30 });
    expect(rangeOfMotionAt(rig, 1e6).end).toBe(clip.end);
    for (const step of jointMotionSteps(rig)) {
      const { locals } = poseAt(rig, step.peak);
      const turned = (node) => Math.abs(quat.dot(...[rest, locals].map((l) => l.subarray(node * 13 + 3)))) < 0.9999;
      expect([...rig.nodes.order].filter(turned)).toEqual(step.nodes);
      expect(step.nodes).not.toContain(0);
      expect(rangeOfMotionAt(rig, step.peak)).toBe(step);
    }
  });

  test('turns unknown joints one at a time, 45° each way about three axes', async () => {
    const rig = await rigOf(buildTube());
    const steps = jointMotionSteps(rig);
    expect(steps.map((step) => step.nodes)).toEqual([1, 2, 3].flatMap((node) => Array(6).fill([node])));
    for (const { peak, nodes } of steps) {
      expect(poseAt(rig, peak).locals[nodes[0] * 13 + 6]).toBeCloseTo(Math.cos(Math.PI / 8));
    }
  });

  test('skips joints that move no vertex, and is null when nothing bends', async () => {
    const upTo = (last) =>
      rigOf(
        buildTube({
          edit: (tube) =>
            tube.slots.forEach((s, i, all) => {
              all[i] = Math.min(s, last);
            }),
        }),
      );
    expect(jointMotionClip(await upTo(1)).tracks.map((track) => track.node)).toEqual([1]);
    expect(jointMotionClip(await upTo(0))).toBeNull();
    expect(rangeOfMotionAt(await rigOf(new GltfBuilder()), 0)).toBeNull();
  });

  test('bends a chain of 4,096 joints as one, by 90° in all', async () => {
    const rig = await rigOf(buildTube({ joints: 4096 }));
    expect(jointMotionSteps(rig)).toHaveLength(6);
    expect(degrees(boneAt(rig, jointMotionSteps(rig)[0].label, 4094, 4095), [0, 1, 0])).toBeCloseTo(90, 0);
  });

  test('stays short with hundreds of separate joints, and still moves each', async () => {
    const builder = buildTube({ joints: 300, rings: 300, sides: 3 });
    for (let node = 0; node < 300; node++) builder.json.nodes[node].children = [];
    builder.json.nodes[0].children = Array.from({ length: 299 }, (_, i) => i + 1);
    const clip = jointMotionClip(await rigOf(builder));
    expect(clip.tracks).toHaveLength(299);
    expect(clip.end).toBeLessThan(120);
  });
});
