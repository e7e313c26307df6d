// Small files that ask for absurd amounts of work.
import { expect, test } from 'vitest';
import { createAnalysis } from '../../../shared/analysis/analysis.js';
import { keysOf } from '../../../shared/analysis/motion/track-keys.js';
import { framesOf, sweptClipsOf } from '../../../shared/analysis/sweep/frames.js';
import { validatorInput } from '../../../shared/analysis/validator/input.js';
import { runValidator } from '../../../shared/analysis/validator/run.js';
import { openFile } from '../../../shared/io/open.js';
import { LIMITS } from '../../../shared/limits.js';
import { check } from '../../fixtures/doll.js';
import { memoryFile } from '../../fixtures/load.js';
import { buildTube } from '../../fixtures/tube.js';

const KEY_RULES = [
  'key-order',
  'key-invalid',
  'clip-scale',
  'clip-offset',
  'ground-contact',
  'foot-slide',
  'static-clip',
  'rotation-flip',
  'pop',
  'overshoot',
  'loop-gap',
  'missing-tracks',
];

function tubeWith(edit) {
  const builder = buildTube({ rings: 3, sides: 3 });
  edit(builder, builder.json);
  return openFile(memoryFile('tube.glb', builder.toGlb()));
}

const times = (builder, values) => builder.addAccessor(Float32Array.from(values), 'SCALAR', { bounds: true });
const skippedFor = ({ skipped }, words) =>
  skipped.filter(({ reason, incomplete }) => incomplete && reason.includes(words)).map(({ rule }) => rule);

/** Ten hours at 120 frames a second. */
const withEndlessClip = (builder, json) => {
  const [short] = json.animations;
  const input = times(builder, [0, 1 / 120, 36_000]);
  json.animations.unshift({ ...short, name: 'Long', samplers: short.samplers.map((each) => ({ ...each, input })) });
};

test('an hour of capture is played in every frame, on a heavy model too', () => {
  const clips = [{ name: 'Hour', start: 0, end: 3600, frameRate: 120, tracks: [{ property: 'rotation' }] }];
  const sweptWith = (vertexCount) =>
    sweptClipsOf({
      rig: { clips, nodes: { count: 200 }, skins: [], parts: [{ geometry: { vertexCount } }] },
      leaveOut() {},
    });
  expect(framesOf(sweptWith(200_000))).toHaveLength(432_001);
  expect(sweptWith(1e6)).toEqual([]);
});

test('a clip past the limits is left out, the next is played, and the result is incomplete', async () => {
  const opened = await tubeWith(withEndlessClip);
  Object.assign(opened.rig.clips[0], { frameRate: 120 });
  expect(sweptClipsOf(createAnalysis(opened)).map(({ name }) => name)).toEqual(['Bend']);
  const result = await check(opened);
  expect(skippedFor(result, 'The frames of Long were not played')).not.toEqual([]);
  expect(result.incomplete).toBe(true);
  expect((await check(await tubeWith(() => {}))).incomplete).toBe(false);
});

test('a flood of one issue does not hide another from the validator', async () => {
  const opened = await tubeWith((builder, json) => {
    const { attributes } = json.meshes[0].primitives[0];
    attributes.NORMAL = builder.addAccessor(new Float32Array(27).fill(2), 'VEC3');
    json.accessors[json.animations[0].samplers[0].input].max = [7];
  });
  const { messages } = await runValidator(validatorInput(opened.asset, ['BUFFER_VIEW_TARGET_MISSING'], 3));
  expect(messages.map(({ code }) => code)).toEqual(
    expect.arrayContaining(['ACCESSOR_VECTOR3_NON_UNIT', 'ACCESSOR_MAX_MISMATCH']),
  );
});

test('shared keys are copied once, and count for each track', async () => {
  const opened = await tubeWith((builder, json) => {
    const input = times(
      builder,
      Array.from({ length: 20_000 }, (_, key) => key / 20_000),
    );
    const output = builder.add('accessors', { componentType: 5126, count: 20_000, type: 'VEC3' });
    const channels = Array.from({ length: 9000 }, () => ({
      sampler: 0,
      target: { node: builder.add('nodes', {}), path: 'translation' },
    }));
    json.animations.push({ name: 'Shared', samplers: [{ input, output }], channels });
  });
  const [first, second] = opened.rig.clips[1].tracks;
  expect(keysOf(opened, first).values).toBe(keysOf(opened, second).values);
  const result = await check(opened, { severities: { collapse: 'off', stretch: 'off' } });
  expect(skippedFor(result, 'The keys of Shared were not')).toEqual(KEY_RULES);
});

test('a curve of too many keys is passed over, and the next clip is checked', async () => {
  const opened = await tubeWith((builder, json) => {
    const [clip] = json.animations;
    const zeros = (type) => builder.add('accessors', { componentType: 5126, count: LIMITS.trackKeys.max + 1, type });
    const withKeys = (name, keys) => ({
      name,
      channels: [clip.channels[0]],
      samplers: [{ ...clip.samplers[0], ...keys }],
    });
    json.animations = [
      withKeys('Zeros', { input: zeros('SCALAR'), output: zeros('VEC4') }),
      withKeys('Backwards', { input: times(builder, [0, 2, 1]) }),
    ];
  });
  const result = await check(opened, { severities: { 'gltf-spec': 'off' } });
  expect(skippedFor(result, 'The keys of Zeros were not')).toEqual(KEY_RULES);
  expect(result.of('key-order').map(({ subject }) => subject)).toEqual(['Backwards']);
});

test('a chain of thousands of joints is kept from the validator', async () => {
  const opened = await tubeWith((builder, json) => {
    const { joints } = json.skins[0];
    for (let i = 0; i < 3200; i++) {
      const node = builder.add('nodes', {});
      json.nodes[joints.at(-1)].children = [node];
      joints.push(node);
    }
    json.skins[0].inverseBindMatrices = undefined;
  });
  expect(skippedFor(await check(opened), 'too deep')).toEqual(['gltf-spec']);
});

test('each of a thousand skins is judged', async () => {
  const opened = await tubeWith((builder, json) => {
    for (let i = 0; i < 1000; i++) {
      const skin = builder.add('skins', { joints: json.skins[0].joints });
      json.scenes[0].nodes.push(builder.add('nodes', { mesh: 0, skin }));
    }
  });
  expect((await check(opened)).of('bind-pose-mismatch')).toHaveLength(1000);
});
