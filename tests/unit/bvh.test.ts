import fc from 'fast-check';
import { AnimationMixer, Vector3 } from 'three';
import { BVHLoader } from 'three/examples/jsm/loaders/BVHLoader.js';
import { describe, expect, test } from 'vitest';
import { createPose, samplePose, updateWorlds } from '../../shared/animation/pose.js';
import { openFile } from '../../shared/io/open.js';
import { EULER_ORDERS } from '../../shared/math/euler.js';
import { originAt } from '../../shared/math/space.js';
import { bodyNodeOf } from '../../shared/rig/skeleton.js';
import { RESAVES } from '../fixtures/anim.js';
import { ACTOR, bvhText, STEP } from '../fixtures/bvh.js';
import { memoryFile } from '../fixtures/load.js';

const open = async (text) => (await openFile(memoryFile('step.bvh', text))).rig;

/** The file's own joints, at a frame or at rest. */
function positions(rig, frame?) {
  const pose = createPose(rig);
  if (frame !== undefined) samplePose(rig, rig.clips[0], frame / 30, pose);
  updateWorlds(rig, pose);
  return [...rig.nodes.names.keys()]
    .filter((node) => !rig.source.insertedNodes.includes(node))
    .flatMap((node) => originAt(pose.worlds, node));
}
const near = (numbers) => numbers.map((number) => expect.closeTo(number, 4));
const CLEAN = bvhText(STEP);
const clean = await open(CLEAN);

test('a BVH is a skeleton that stands on the floor, with one clip', () => {
  expect(clean.nodes.names.slice(0, 4)).toEqual(['Hips', 'Left Thigh', 'Left Shin', 'Left Shin_end']);
  expect(clean.clips).toMatchObject([{ name: 'step', frameRate: 30, start: 0, end: expect.closeTo(2 / 30) }]);
  expect(clean.nodes.names[bodyNodeOf(clean)]).toBe('Hips');
  expect([clean.parts, clean.notices]).toEqual([[], []]);
  expect(positions(clean).slice(0, 3)).toEqual(near([0, 0.95, 0]));
  expect(positions(clean, 1).slice(6, 9)).toEqual(near([0.1, 0.9 - 0.45 * Math.cos(Math.PI / 6), 0.1 + 0.225]));
});

test('joints are where three.js puts them, in any order of channels', async () => {
  const angles = fc.array(fc.integer({ min: -179, max: 179 }), { minLength: 3, maxLength: 3 });
  const pose = fc.array(angles, { minLength: ACTOR.length, maxLength: ACTOR.length });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...EULER_ORDERS), pose, async (order, angles) => {
      const text = bvhText([{}, {}, {}, { hips: [1, 2, 3], angles }, {}], { order }).replace(/(?<=Left|Right) /g, '');
      const { skeleton, clip } = new BVHLoader().parse(text);
      const mixer = new AnimationMixer(skeleton.bones[0]);
      mixer.clipAction(clip).play();
      mixer.setTime(3 * 0.0333333);
      const expected = skeleton.bones.flatMap((bone) => bone.getWorldPosition(new Vector3()).toArray());
      expect(positions(await open(text), 3)).toEqual(near(expected));
    }),
    { numRuns: 30 },
  );
});

const scaled = (metres) => ({ place: (v) => v.map((x) => x / metres) });
const turned = (frames, angles) => frames.map((frame) => ({ ...frame, angles: { ...frame.angles, ...angles } }));
const zUp = ([x, y, z]) => [x, -z, y];

test.each(
  Object.entries({
    ...Object.fromEntries(Object.entries(RESAVES).map(([name, resave]) => [name, resave(CLEAN)])),
    'lone CRs': CLEAN.replaceAll('\n', '\r'),
    tabs: CLEAN.replace(/(?<!Left|Right) +/g, '\t'),
    'braces after names': CLEAN.replace(/\n *\{/g, ' {'),
    'other letter case': CLEAN.replaceAll('position', 'Position').replaceAll('End Site', 'End site'),
    'wrapped rows': CLEAN.replace(/^(0 0.95 \S+) /gm, '$1\n'),
    centimetres: bvhText(STEP, scaled(0.01)),
    millimetres: bvhText(STEP, scaled(0.001)),
    inches: bvhText(STEP, scaled(0.0254)),
    "CMU's unit": bvhText(STEP, scaled(0.0254 / 0.45)),
    'Z up': bvhText(STEP, { place: zUp }),
    'six channels that repeat the offsets': bvhText(STEP, { bones: 'offsets', rootOffset: [0, 0.95, 0] }),
    'six channels of zeros': bvhText(STEP, { bones: 'zeros' }),
    'a root that moves from its offset': bvhText(
      STEP.map((frame, at) => ({ ...frame, hips: [0, 0, at / 10] })),
      { rootOffset: [0, 0.95, 0] },
    ),
    'offsets with Y up and motion with Z up': bvhText(
      turned(STEP, { 0: [0, 90, 0] }).map((frame, at) => ({ ...frame, hips: zUp([0, 0.95, at / 10]) })),
    ),
  }),
)('%s give the same rest and motion', async (_, text) => {
  const rig = await open(text);
  for (const frame of [undefined, 0, 1, 2]) expect(positions(rig, frame)).toEqual(near(positions(clean, frame)));
  expect(rig.notices).toEqual([]);
});

test('an actor who lies on the floor is not stood up', async () => {
  const rig = await open(bvhText([{ hips: [0, 0.1, 0.95], angles: { 0: [0, 90, 0] } }]));
  expect(positions(rig, 0).slice(0, 3)).toEqual(near([0, 0.1, 0.95]));
});

test('offsets that fold the legs up rest on the first frame', async () => {
  const folded = bvhText(turned([{}, {}], { 1: [180, 0, 0], 3: [180, 0, 0] })).replaceAll('-0.45', '0.45');
  expect(positions(await open(folded))).toEqual(near(positions(clean)));
});

test.each([
  ['0.0083333', 120],
  ['.04167', 24],
  ['0.033', 30],
  ['0.008000', 125],
  ['0.033367', 29.97],
])('a Frame Time of %s is %d frames a second', async (time, rate) => {
  expect((await open(CLEAN.replace('0.0333333', time))).clips[0].frameRate).toBeCloseTo(rate, 2);
});

describe('bad input', () => {
  test.each([
    [CLEAN.replace('Frames: 3', 'Frames: 2'), 3, 'states 2 frames and holds 3'],
    [CLEAN.replace('Frames: 3', 'Frames: 4000000000'), 3, 'holds 3 frames'],
    [CLEAN.slice(0, -9), 2, 'last frame is cut short'],
  ])('the whole rows play, with a notice (%#)', async (text, frames, notice) => {
    const { clips, notices } = await open(text);
    expect(clips[0].tracks[0].curves[0].times).toHaveLength(frames);
    expect(notices.join()).toContain(notice);
  });

  test.each([
    [CLEAN.slice(0, 200), /cut short where/],
    [CLEAN.replace('Zrotation', 'Wrotation'), /line 5, "Wrotation" stands where a channel/],
    [CLEAN.replace('0.1 -0.05', '0,1 -0,05'), /line 8, a number has a decimal comma/],
    [CLEAN.replace('0 0.95 0.1', '0 nan 0.1'), /"nan" is not a number/],
    [CLEAN.replace('0 0.95 0.1', '0 0.1'), /a frame has 23 values, for 24 channels/],
    [CLEAN.replace('0 0.95 0.1', '0 0 0.95 0.1'), /a frame has 25 values/],
    [CLEAN.replace('0.0333333', '0'), /Frame Time is 0/],
    [CLEAN.replace('0.0333333', '90000'), /seconds in one clip/],
    [`HIERARCHY\nROOT a {${'JOINT b {'.repeat(2000)}`, /levels of nesting/],
    [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), /UTF-16/],
  ])('is refused with its cause (%#)', async (text, cause) => {
    await expect(open(text)).rejects.toThrow(cause);
  });
});
