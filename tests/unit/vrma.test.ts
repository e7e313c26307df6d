import { expect, test } from 'vitest';
import { createPose, samplePose } from '../../shared/animation/pose.js';
import { humanoidOf } from '../../shared/humanoid/map/humanoid.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { memoryFile, rigOf, rigOfFile } from '../fixtures/load.js';
import { vrma, vrmWithFace } from '../fixtures/vrma.js';

const character = await rigOf(vrmWithFace());
const file = (...args) => memoryFile('wave.vrma', vrma(...args).toGlb());

test("a .vrma's table gives its bones", async () => {
  const { source, nodes, notices } = await rigOfFile(file({}));
  expect(source.humanBones).toMatchObject({ basis: 'table', nodes: { leftHand: nodes.names.indexOf('leftHand') } });
  expect(notices).toEqual([]);
});

test.each([
  ['rightRingProximal', 'hips', 'rightRingProximal'],
  ['leftLowerArm', 'chest', 'chest'],
  ['upperChest', 'chest', 'upperChest'],
])('a table that puts %s on the node of %s is read without %s, and plays', async (bone, other, dropped) => {
  const builder = vrma({}, 0.1);
  const { humanBones } = builder.json.extensions.VRMC_vrm_animation.humanoid;
  humanBones[bone] = humanBones[other];
  const { bones, basis } = humanoidOf(await rigOf(builder));
  expect(basis).toBe('table');
  expect(Object.keys(humanBones).filter((name) => !(name in bones))).toEqual([dropped]);
  const { clips } = await attachClips(character, memoryFile('wave.vrma', builder.toGlb()));
  expect(clips.at(-1).tracks.length).toBeGreaterThan(0);
});

test("its expressions drive the VRM's morphs, clamped and overridden as the VRM says", async () => {
  const rig = await attachClips(character, file({ happy: [0, 2], blink: [1, 1], Tongue: [0, 1] }));
  const morphsAt = (seconds) => {
    const pose = createPose(rig);
    samplePose(rig, rig.clips.at(-1), seconds, pose);
    return [...pose.morphs];
  };
  expect(morphsAt(0)).toEqual([0, 1]);
  expect(morphsAt(0.2)).toEqual([expect.closeTo(0.2), expect.closeTo(0.6)]);
  expect(morphsAt(1)).toEqual([0.5, 0]);
  expect(rig.clips.at(-1).unbound).toEqual(['Expression: Tongue']);
});

test('its gaze is not played, and a notice says so', async () => {
  const builder = vrma({});
  builder.json.extensions.VRMC_vrm_animation.lookAt = { node: builder.add('nodes', { name: 'Gaze' }) };
  const { notices } = await attachClips(character, memoryFile('wave.vrma', builder.toGlb()));
  expect(notices).toContain('wave.vrma: The gaze is not played (VRMC_vrm_animation).');
});
