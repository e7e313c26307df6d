import fc from 'fast-check';
import { quat, vec3 } from 'gl-matrix';
import { describe, expect, it } from 'vitest';
import { createPose, samplePose, updateWorlds } from '../../shared/animation/pose.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { openFile } from '../../shared/io/open.js';
import { writeAnim } from '../../shared/io/unity/write-anim.js';
import { writeClips } from '../../shared/io/write-clips.js';
import { degreesBetween, quaternionOf } from '../../shared/math/euler.js';
import { originAt, transformed } from '../../shared/math/space.js';
import { matrixAt, rotationOf } from '../../shared/math/transform.js';
import { compileRig } from '../../shared/rig/compile.js';
import { memoryFile } from '../fixtures/load.js';
import { A_POSE, onBothSides, type PersonOptions, person, stride } from '../fixtures/person.js';

const open = (builder) => openFile(memoryFile('hero.glb', builder.toGlb()));

function worldsAt(rig, seconds) {
  const pose = createPose(rig);
  samplePose(rig, rig.clips.at(-1), seconds, pose);
  updateWorlds(rig, pose);
  return pose.worlds;
}

/** The source walks unless it is given another motion. */
async function play(from: PersonOptions, to: PersonOptions, edit = (_source, _character) => {}) {
  const [source, character] = [person({ motion: stride, ...from }), person(to)];
  edit(source, character);
  const opened = await open(character.builder);
  const rig = await attachClips(opened.rig, memoryFile('move.glb', source.builder.toGlb()));
  const { nodes, worldsIn } = character;
  const placeOf = (name, seconds) => originAt(worldsAt(rig, seconds), nodes[name]);
  /** Away from the T-pose, in world space. */
  const turnOf = (name, seconds) =>
    quat.multiply(
      [],
      rotationOf(matrixAt(worldsAt(rig, seconds), nodes[name])),
      quat.conjugate([], rotationOf(worldsIn({})[nodes[name]])),
    );
  return { ...opened, rig, source, character, placeOf, turnOf };
}

function expectPosture({ rig, character }, posture, seconds) {
  const [worlds, truth] = [worldsAt(rig, seconds), character.worldsIn(posture)];
  for (const [name, node] of Object.entries<number>(character.nodes)) {
    expect(degreesBetween(rotationOf(matrixAt(worlds, node)), rotationOf(truth[node])), name).toBeLessThan(0.3);
    expect(vec3.distance(originAt(worlds, node), originAt(truth[node])), name).toBeLessThan(2e-3);
  }
}

const RETARGETED = [expect.stringContaining('move.glb is retargeted')];

describe('retargeting', () => {
  it('gives the same pose whatever the axes, rest pose, size, heading and hierarchy', async () => {
    const figure = fc.record({
      axes: fc.nat(999),
      scale: fc.constantFrom(0.5, 1, 2),
      rotation: fc.constantFrom(0, 90, 180).map((yaw) => quaternionOf([0, yaw, 0])),
      detachedFeet: fc.boolean(),
    });
    const property = fc.asyncProperty(figure, figure, fc.nat(30), async (from, to, frame) => {
      const played = await play({ ...from, bind: null }, { ...to, axes: to.axes + 1000, rest: A_POSE });
      expect(played.rig.notices).toEqual(RETARGETED);
      expectPosture(played, stride(frame / 30), frame / 30);
      const hips = originAt(played.source.worldsIn(stride(frame / 30))[1]);
      const placed = transformed(played.rig.clips[0].retargeted.placement, hips);
      expect(vec3.distance(placed, played.placeOf('hips', frame / 30))).toBeLessThan(2e-3);
    });
    await fc.assert(property, { numRuns: 10 });
  });

  it('leaves the clips of the same skeleton untouched, in any rest pose', async () => {
    const { rig, source } = await play({ axes: 1, rest: stride(0.2), bind: null }, { axes: 1, rest: A_POSE });
    const own = (await open(source.builder)).rig.clips[0].tracks;
    expect(rig.notices).toEqual([]);
    const keysOf = (tracks) => tracks.map(({ curves }) => [...curves[0].values]);
    expect(keysOf(rig.clips[0].tracks)).toEqual(keysOf(own).map((keys) => keys.map((key) => expect.closeTo(key, 6))));
  });

  it('converts the keys of a skeleton whose bones are only rolled', async () => {
    const rolled = await play({ bind: null, roll: 40 }, {});
    expect(rolled.rig.notices).toEqual([expect.stringContaining('roll')]);
    expectPosture(rolled, stride(0.7), 0.7);
  });

  it.each([
    [0.3, 0.5],
    [0.6, 0.3],
    [0.2, 0.15],
  ])('keeps a planted foot still and on the floor with a thigh of %d and a shin of %d', async (thigh, shin) => {
    const motion = (seconds) => {
      // A squat, on feet that stay where they are.
      const bend = (50 * seconds * Math.PI) / 180;
      const shift = [0, 0.87 * (Math.cos(bend) - 1), -0.03 * Math.sin(bend)];
      const legs = { UpperLeg: [-50 * seconds, 0, 0], LowerLeg: [100 * seconds, 0, 0], Foot: [-50 * seconds, 0, 0] };
      return { shift, ...onBothSides(legs) };
    };
    const { placeOf } = await play({ motion }, { thigh, shin, axes: 2 });
    for (const time of [0, 0.3, 0.7, 1]) {
      expect(vec3.distance(placeOf('leftFoot', time), placeOf('leftFoot', 0))).toBeLessThan(1e-3);
      expect(placeOf('leftFoot', time)[1]).toBeCloseTo(0.08, 3);
    }
  });

  it('scales travel with the legs, holds each step, and keeps a loop closed', async () => {
    const { placeOf } = await play({}, { thigh: 0.2, shin: 0.3 });
    const travel = vec3.sub([], placeOf('hips', 1), placeOf('hips', 0));
    expect(travel).toEqual([0, 0, (stride(1).shift[2] * 0.5) / 0.87].map((each) => expect.closeTo(each, 3)));
    expect(vec3.distance(placeOf('leftFoot', 0.1), placeOf('leftFoot', 0.4))).toBeLessThan(1e-3);
  });

  it('shares the bend between spines of different joint counts', async () => {
    const motion = () => ({ spine: [60, 0, 0] });
    const { turnOf } = await play({ motion, spines: 1 }, { spines: 3 });
    const bends = ['hips', 'spine', 'chest', 'upperChest'].map((name) => degreesBetween(turnOf(name, 0), [0, 0, 0, 1]));
    // By how far the middle of each bone is above that of the hips' own, in centimetres.
    expect(bends).toEqual([0, 11, 23, 37].map((height) => expect.closeTo((60 * height) / 37, 2)));
  });

  it('gives twist joints their share of the roll', async () => {
    const motion = () => ({ leftHand: [80, 0, 0], rightLowerArm: [80, 0, 0], rightUpperArm: [-50, 0, 0] });
    const { turnOf } = await play({ motion }, { twists: true, axes: 3, rest: A_POSE });
    const rolls = {
      leftLowerArmTwist: 40,
      leftHand: 80,
      rightUpperArmTwist: 0,
      rightLowerArm: -50,
      rightLowerArmTwist: -10,
    };
    for (const [name, degrees] of Object.entries(rolls))
      expect(degreesBetween(turnOf(name, 0), quaternionOf([degrees, 0, 0])), name).toBeLessThan(2);
  });

  it('stands up a character that rests on its back', async () => {
    const { placeOf } = await play({}, { rotation: quaternionOf([-90, 0, 0]), axes: 4 });
    const upright = person().worldsIn(stride(0.2));
    expect(vec3.distance(placeOf('head', 0.2), originAt(upright[person().nodes.head]))).toBeLessThan(2e-3);
  });

  it('carries along a weighted joint above the hips', async () => {
    let body: number;
    const { rig, placeOf } = await play({}, { spines: 2 }, (_, { builder, nodes, worldsIn }) => {
      const { json } = builder;
      const hips = json.nodes[nodes.hips];
      body = builder.add('nodes', { name: 'Waist', translation: originAt(worldsIn({})[1]), children: [nodes.hips] });
      [json.nodes[0].children, hips.translation] = [[body], [0, 0, 0]];
      json.skins[0].joints[0] = body;
    });
    expect(vec3.distance(originAt(worldsAt(rig, 0.7), body), placeOf('hips', 0.7))).toBeLessThan(1e-4);
  });

  it('still binds morphs by name', async () => {
    const { rig } = await play({}, { spines: 1 }, (source, character) => {
      for (const [{ builder }, targetNames] of [
        [source, ['Smile', 'Blink']],
        [character, ['Blink', 'Smile']],
      ]) {
        const [mesh] = builder.json.meshes;
        mesh.extras = { targetNames };
        mesh.primitives[0].targets = [0, 1].map(() => ({ POSITION: mesh.primitives[0].attributes.POSITION }));
      }
      const [{ samplers, channels }] = source.builder.json.animations;
      const input = source.builder.addAccessor(Float32Array.of(0), 'SCALAR', { bounds: true });
      const sampler = samplers.push({ input, output: source.builder.addAccessor(Float32Array.of(1, 0), 'SCALAR') }) - 1;
      channels.push({ sampler, target: { node: source.builder.json.nodes.length - 1, path: 'weights' } });
    });
    const pose = createPose(rig);
    samplePose(rig, rig.clips[0], 0, pose);
    expect([rig.notices, [...pose.morphs]]).toEqual([RETARGETED, [0, 1]]);
  });

  it('saves as GLB and as .anim', async () => {
    const played = await play({}, { axes: 5, rest: A_POSE, detachedFeet: true });
    const fromGlb = await compileRig(writeClips(played.asset, played.rig).asset);
    const anim = memoryFile('move.anim', writeAnim(played.rig, played.rig.clips[0]).bytes);
    for (const rig of [fromGlb, await attachClips(played.rig, anim)])
      expectPosture({ ...played, rig }, stride(0.7), 0.7);
  });
});
