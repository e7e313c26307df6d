// The validator is shown only what may be wrong. It must say just what it says when it is shown everything.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { validateString, version } from 'gltf-validator';
import { expect, test } from 'vitest';
import { linkedJson, UNSCREENED_CODES, validatorInput } from '../../shared/analysis/validator/input.js';
import { runValidator } from '../../shared/analysis/validator/run.js';
import { SCREENED_CODES } from '../../shared/analysis/validator/screen.js';
import { COMPONENTS } from '../../shared/asset/components.js';
import { joinGlb, splitGlb } from '../../shared/asset/glb.js';
import { readGltf } from '../../shared/asset/read.js';
import { InputError } from '../../shared/errors.js';
import { memoryFile } from '../fixtures/load.js';
import { png } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';
import { Dice } from '../fuzz/dice.js';
import { mutateGlbData, mutateGlbJson } from '../fuzz/mutations.js';

/** Valid, with every kind of data that the validator looks at. Its first clip's keys come before other accessors. */
function soundGlb() {
  const builder = buildTube({ rings: 3, sides: 3, influences: 5, joints: 5, morph: true, normalMap: png() });
  const { json } = builder;
  const [primitive] = json.meshes[0].primitives;
  const { count } = json.accessors[primitive.attributes.POSITION];
  const repeated = (array, element: number[], times = count) => array.from(Array(times).fill(element).flat());
  const node = json.nodes.findIndex(({ mesh }) => mesh === 0);

  const input = builder.addAccessor(Float32Array.of(0, 1), 'SCALAR', { bounds: true });
  const outputs = [
    builder.addAccessor(repeated(Float32Array, [1, 2, 3], 6), 'VEC3', { bounds: true }),
    builder.addAccessor(repeated(Float32Array, [0, 0, 0, 1], 2), 'VEC4'),
    builder.addAccessor(new Float32Array(2 * primitive.targets.length), 'SCALAR'),
  ];
  for (const joint of [0, 1]) {
    builder.add('animations', {
      name: `Take ${joint}`,
      samplers: outputs.map((output, at) => ({ input, output, interpolation: at ? 'LINEAR' : 'CUBICSPLINE' })),
      channels: ['scale', 'rotation', 'weights'].map((path, sampler) => ({
        sampler,
        target: { node: path === 'weights' ? node : joint, path },
      })),
    });
  }

  json.extensionsUsed = ['KHR_mesh_quantization'];
  json.extensionsRequired = ['KHR_mesh_quantization'];
  const sparse = (indices: number[], values: Float32Array) => ({
    count: indices.length,
    indices: { bufferView: builder.addBufferView(Uint8Array.from(indices)), componentType: 5121 },
    values: { bufferView: builder.addBufferView(values) },
  });
  const { attributes } = primitive;
  attributes.TANGENT = builder.addAccessor(repeated(Int8Array, [0, 127, 0, -127]), 'VEC4', { normalized: true });
  attributes.COLOR_0 = builder.addAccessor(repeated(Float32Array, [0, 0.5, 1]), 'VEC3');
  json.accessors[attributes.COLOR_0].sparse = sparse([0, 2], repeated(Float32Array, [1, 1, 0], 2));
  attributes._STRIDED = builder.addAccessor(repeated(Uint16Array, [3, 9, 7, 7]), 'VEC4');
  Object.assign(json.accessors[attributes._STRIDED], { type: 'VEC2', min: [3, 9], max: [3, 9] });
  json.bufferViews.at(-1).byteStride = 8;
  primitive.targets[0].POSITION = builder.add('accessors', {
    ...{ componentType: 5126, count, type: 'VEC3', min: [0, -2, 0], max: [1, 0, 3] },
    sparse: sparse([1, 4], repeated(Float32Array, [1, -2, 3], 2)),
  });
  return builder.toGlb();
}

const SOUND = soundGlb();

/** Changes one number of an accessor a little, or to its neighbour, or to an end of its type. */
function nudgeData(dice: Dice, sound: Uint8Array) {
  const bytes = sound.slice();
  const { json, binary } = splitGlb(bytes);
  const { accessors, bufferViews } = JSON.parse(new TextDecoder().decode(json));
  return dice.repeat(bytes, () => {
    const accessor = dice.pick<typeof accessors>(accessors);
    const { sparse } = accessor;
    const sources = [accessor, sparse?.indices, sparse && { ...accessor, ...sparse.values }];
    const { bufferView, componentType } = dice.pick(sources.filter((each) => each?.bufferView !== undefined));
    const { byteOffset, byteLength } = bufferViews[bufferView];
    const { array, one } = COMPONENTS[componentType];
    const values = new array(bytes.buffer, binary.byteOffset + byteOffset, byteLength / array.BYTES_PER_ELEMENT);
    const at = dice.below(values.length);
    const value = values[at];
    const scaled = [1.0067, 1.0068, 0.9932, 1 + 2e-7, -1].map((factor) => value * factor);
    values[at] = dice.pick([
      ...scaled,
      value + 1,
      value - 1,
      values[at ^ 1] ?? 0,
      0,
      9,
      one,
      -one - 1,
      -1e-9,
      Number.NaN,
    ]);
    return bytes;
  });
}

/** Sets a property that the sound file may lack, on an entry that has to do with clips or data. */
function addProperty(dice: Dice, sound: Uint8Array) {
  const { json: text, binary } = splitGlb(sound);
  const json = JSON.parse(new TextDecoder().decode(text));
  const { accessors, bufferViews, animations, nodes } = json;
  const channels = animations.flatMap((each) => each.channels);
  const [accessor, view] = [dice.below(accessors.length + 1), dice.below(bufferViews.length + 1)];
  const common = [{ name: 1 }, { name: null }, { extras: null }, { extras: {} }, { extensions: { A_b: {} } }, { a: 1 }];
  const [entries, changes] = dice.pick<object[][]>([
    [accessors, [{ normalized: true }, { byteOffset: 2 }, { byteOffset: 4 }, { bufferView: view }, { count: 1 }]],
    [accessors, [{ min: undefined }, { min: null }, { max: [1] }, { componentType: 5123 }, { type: 'MAT2' }]],
    [bufferViews, [{ target: 34962 }, { buffer: 1 }, { byteLength: 1e6 }, { byteLength: 1 }, { byteOffset: 2 }]],
    [bufferViews, [0, 2, 4, 6, 16, 256].map((byteStride) => ({ byteStride }))],
    [json.buffers, [{ byteLength: binary.length - 200 }, { byteLength: binary.length + 4 }]],
    [animations, [{ channels: [] }, { samplers: [] }]],
    [animations.flatMap((each) => each.samplers), [{ input: accessor }, { output: accessor }]],
    [animations.flatMap((each) => each.samplers), [{ interpolation: 'CUBICSPLINE' }, { interpolation: 'STEP' }]],
    [channels, [{ sampler: dice.below(4) }, { target: dice.pick(channels).target }]],
    [channels.map(({ target }) => target), [{ node: dice.below(9) }, { path: 'translation' }, { path: 'weights' }]],
    [nodes, [{ matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1] }, { skin: 0 }]],
    [json.meshes[0].primitives, [{ indices: accessor }, { targets: [{}] }, { targets: [{ POSITION: accessor }] }]],
    [
      [...json.skins, ...json.images],
      [{ inverseBindMatrices: accessor }, { bufferView: view }],
    ],
  ]);
  Object.assign(dice.pick(entries), dice.pick(dice.below(4) ? changes : common));
  return joinGlb(json, binary);
}

const read = (bytes: Uint8Array) => readGltf(memoryFile('model.glb', bytes));

/** Errors and warnings, by code, and those of one code in the validator's order. */
const seriousOf = (messages) =>
  messages
    .filter(({ severity }) => severity <= 1)
    .map(({ code, pointer, message }) => ({ code, pointer, message }))
    .sort((a, b) => a.code.localeCompare(b.code));

async function plainIssues(asset) {
  const { issues } = await validateString(JSON.stringify(linkedJson(asset)), {
    ...{ maxIssues: 0, ignoredIssues: [...UNSCREENED_CODES, 'IO_ERROR'], writeTimestamp: false },
    externalResourceFunction: async (uri) =>
      uri === 'buffer0' ? new Uint8Array(asset.buffers[0]) : Promise.reject(new Error('It was not read.')),
  });
  return seriousOf(issues.messages);
}

test('of a valid file, the validator is shown no data and no clip', async () => {
  const asset = await read(SOUND);
  expect(await plainIssues(asset)).toEqual([]);
  const { passes } = validatorInput(asset, [], 100);
  expect(passes).toHaveLength(1);
  expect(JSON.parse(passes[0].json).animations).toBeUndefined();
});

test('a damaged file has the errors and warnings that the validator finds in all of it', async () => {
  const met = new Set<string>();
  const mutators = [nudgeData, nudgeData, addProperty, addProperty, mutateGlbJson, mutateGlbData];
  const property = fc.asyncProperty(fc.noBias(fc.noShrink(fc.nat())), async (seed) => {
    const dice = new Dice(seed);
    const damaged = dice.pick(mutators)(dice, dice.below(4) ? SOUND : nudgeData(dice, SOUND));
    const asset = await read(damaged).catch((error) => (error instanceof InputError ? null : Promise.reject(error)));
    // The validator takes as long as a sparse accessor's count says, and throws on some files.
    if (!asset || asset.json.accessors?.some(({ count }) => count > 1000)) return;
    const expected = await plainIssues(asset).catch(() => null);
    if (!expected) return;
    const before = JSON.stringify(asset.json);
    const { messages } = await runValidator(validatorInput(asset, ['IO_ERROR'], 1e6));
    expect(seriousOf(messages)).toEqual(expected);
    expect(JSON.stringify(asset.json)).toBe(before);
    for (const { code } of expected) met.add(code);
  });
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 600) });
  // The default seed reaches every code. Another may need more RUNS.
  if (!process.env.SEED) expect(SCREENED_CODES.filter((code) => !met.has(code))).toEqual([]);
}, 600_000);

test('the validator is the version that the screen follows', () => {
  // Before raising this, read what the new version checks of accessors' data and of animations, and bring
  // screen.ts and clips.ts up to it.
  const followed = '2.0.0-dev.3.10';
  expect(version()).toBe(followed);
  expect(JSON.parse(readFileSync('package.json', 'utf8')).dependencies['gltf-validator']).toBe(followed);
  const [dataErrors] = /## DataError[^#]*/.exec(readFileSync('node_modules/gltf-validator/ISSUES.md', 'utf8'));
  expect(dataErrors.match(/ACCESSOR_\w+/g).sort()).toEqual([...SCREENED_CODES, ...UNSCREENED_CODES].sort());
});
