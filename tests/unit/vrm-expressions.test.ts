import { expect, test } from 'vitest';
import { addExpressions } from '../../shared/animation/expressions.js';
import { applyHandPose, NO_HAND_POSE, withExpression, withMorph } from '../../shared/animation/hand-pose.js';
import { createPose } from '../../shared/animation/pose.js';
import { rigOf } from '../fixtures/load.js';
import { VrmDoll } from '../fixtures/vrm.js';

/** The doll's mesh node follows its other nodes, and has one morph. */
const node = new VrmDoll().nodes.length;

function rigWith(version, vrm) {
  const doll = new VrmDoll(version);
  doll.vertices[0].offset = [0, 0.1, 0];
  doll.vrm = vrm;
  return rigOf(doll.toBuilder());
}

const bound = (weight, more = {}) => ({ morphTargetBinds: [{ node, index: 0, weight }], ...more });

test('VRM 0.x groups get the names, nodes and weights of VRM 1.0', async () => {
  const binds = (weight) => [{ mesh: 0, index: 0, weight }];
  const blendShapeGroups = [
    { name: 'Wink', presetName: 'unknown', binds: binds(50), isBinary: true },
    { name: 'Wink', presetName: 'unknown', binds: binds(10) },
    { name: 'Smile', presetName: 'joy', binds: binds(100) },
    { name: 'A', presetName: 'a', binds: [] },
    { name: 'A', presetName: 'unknown', binds: binds(30) },
    { name: 'Surprised', presetName: 'unknown', binds: binds(250) },
  ];
  const { expressions } = await rigWith(0, { blendShapeMaster: { blendShapeGroups } });
  expect(expressions.map(({ name, isPreset, isBinary, binds }) => [name, isPreset, isBinary, binds])).toEqual([
    ['happy', true, false, [{ node, morph: 0, weight: 1 }]],
    ['aa', true, false, [{ node, morph: 0, weight: 0.3 }]],
    ['surprised', true, false, [{ node, morph: 0, weight: 1 }]],
    ['Wink', false, true, [{ node, morph: 0, weight: 0.5 }]],
    ['Wink (2)', false, false, [{ node, morph: 0, weight: 0.1 }]],
  ]);
});

test('malformed expressions and binds are passed over, and the rest kept', async () => {
  const morphTargetBinds = [
    null,
    { node: 0, index: 0, weight: 1 },
    { node, index: 1, weight: 1 },
    { node, index: 0, weight: 0.5 },
  ];
  const { expressions } = await rigWith(1, {
    expressions: { preset: { sad: 3, aa: { morphTargetBinds } }, custom: [] },
  });
  expect(expressions).toMatchObject([{ name: 'aa', binds: [{ node, morph: 0, weight: 0.5 }] }]);
  expect((await rigWith(0, { blendShapeMaster: 'none' })).expressions).toEqual([]);
});

test.each([
  [{ blink: 0.5, aa: 1 }, 0.6],
  [{ blink: 7 }, 1],
  [{ wink: 0.5 }, 0],
  [{ wink: 0.6 }, 0.2],
  [{ blink: 1, happy: 0.25 }, 0.75],
  [{ blink: 1, sad: 0.01 }, 0],
  [{ blinkLeft: 1, happy: 0.01 }, 0],
])('expressions %o give the morph a weight of %d', async (values, weight) => {
  const preset = {
    ...{ blink: bound(1), aa: bound(0.1), blinkLeft: bound(1, { isBinary: true }) },
    ...{ happy: { overrideBlink: 'blend' }, sad: { overrideBlink: 'block' } },
  };
  const rig = await rigWith(1, { expressions: { preset, custom: { wink: bound(0.2, { isBinary: true }) } } });
  const morphs = new Float64Array(1);
  addExpressions(rig, new Map(Object.entries(values)), morphs);
  expect(morphs[0]).toBeCloseTo(weight);
});

test('of an expression and its morph, the one set last by hand shows', async () => {
  const rig = await rigWith(1, { expressions: { preset: { aa: bound(0.5) } } });
  const expressed = withExpression(rig, withMorph(NO_HAND_POSE, 0, 0.9), rig.expressions[0], 1);
  const weights = [expressed, withMorph(expressed, 0, 0.1)].map((hand) => {
    const pose = createPose(rig);
    applyHandPose(rig, hand, pose);
    return pose.morphs[0];
  });
  expect(weights).toEqual([0.5, 0.1]);
});
