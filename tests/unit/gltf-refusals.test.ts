import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { rangeOfMotionClip } from '../../shared/animation/range-of-motion.js';
import { ReadError } from '../../shared/errors.js';
import { joinGlb, splitGlb } from '../../shared/formats/gltf/glb.js';
import { extractMaterials } from '../../shared/formats/gltf/materials.js';
import { openFile } from '../../shared/formats/open.js';
import { posedBounds } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { memoryFile } from '../fixtures/load.js';
import { asGltf, buildTriangle, fakePng } from '../fixtures/triangle.js';
import { buildTube } from '../fixtures/tube.js';

async function expectRefusal(content, reason) {
  const error = await openFile(memoryFile('bad.glb', content)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ReadError);
  expect(error.message).toMatch(/^bad\.glb: .*\.$/s);
  expect(error.message).toContain(reason);
}

const glb = buildTriangle().toGlb();
const withWord = (at, value) => {
  const bytes = glb.slice();
  new DataView(bytes.buffer).setUint32(at, value, true);
  return bytes;
};
const set = Object.assign;

describe('a refusal names the file and the cause', () => {
  test.each([
    ['The file is empty', ''],
    ['Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\n'],
    ['not a model that Rigscope can read', 'hello'],
    ['It ends at byte 8, but declares 12', glb.subarray(0, 8)],
    [`It ends at byte 40, but declares ${glb.length}`, glb.subarray(0, 40)],
    ['but declares 4000000020', withWord(12, 4e9)],
    ['It is binary glTF 1', withWord(4, 1)],
    ['no JSON chunk', withWord(16, 0)],
    ['JSON is cut short or malformed', '{"asset": {'],
    ['This JSON is not glTF', '{"name": "package"}'],
    ['It is glTF 1.0', '{"asset": {"version": "1.0"}}'],
    ['tri.bin is missing', asGltf(buildTriangle(), 'tri.bin').text],
    ['An embedded buffer is not valid base64', asGltf(buildTriangle(), 'data:;base64,@@').text],
    ['Buffer 0 holds 3 bytes, but the model reads up to byte 36', asGltf(buildTriangle(), 'data:;base64,AAAA').text],
  ])('%s', (reason, content) => expectRefusal(content, reason));

  test.each([
    ['requires the extension ACME_packing', ({ json }) => set(json, { extensionsRequired: ['ACME_packing'] })],
    [
      'nodes/0/scale/1 is missing or wrong (expected number)',
      ({ json }) => set(json.nodes[0], { scale: [1, null, 1] }),
    ],
    ['accessors/0/count is missing or wrong', ({ json }) => set(json.accessors[0], { count: -1 })],
    ['refers to mesh 4, but has only 1', ({ json }) => set(json.nodes[0], { mesh: 4 })],
    ['refers to skin 0, but has only 0', ({ json }) => set(json.nodes[0], { skin: 0 })],
    ['refers to node 5', ({ json }) => set(json.nodes[0], { children: [5] })],
    ['refers to node 6', ({ json }) => set(json, { skins: [{ joints: [6] }] })],
    ['refers to node 7', ({ json }) => set(json, { scenes: [{ nodes: [7] }] })],
    ['refers to accessor 8', ({ attributes }) => set(attributes, { NORMAL: 8 })],
    ['refers to buffer view 9', ({ json }) => set(json.accessors[0], { bufferView: 9 })],
    ['Node 0 (Tri) has two parents, 1 and 2', ({ json }) => json.nodes.push({ children: [0] }, { children: [0] })],
    ['Node 1 (Loop) is its own ancestor', ({ json }) => json.nodes.push({ name: 'Loop', children: [0, 1] })],
    ['Accessor 0 needs 48 bytes, but its buffer view has 36', ({ json }) => set(json.accessors[0], { count: 4 })],
    ['POSITION of Tri has 3 values of type VEC2', ({ json }) => set(json.accessors[0], { type: 'VEC2' })],
    ['JOINTS_0 of Tri has 3 values of type VEC3', ({ attributes }) => set(attributes, { JOINTS_0: 0, WEIGHTS_0: 0 })],
    [
      "A morph's POSITION of Tri has 1",
      (t) => set(t.primitive, { targets: [{ POSITION: t.floats([1, 1, 1], 'VEC3') }] }),
    ],
    ['A face of Tri uses vertex 3, but there are 3', (t) => set(t.primitive, { indices: t.floats([0, 1, 3]) })],
    ['are not 4×4 matrices', ({ json }) => set(json, { skins: [{ joints: [0], inverseBindMatrices: 0 }] })],
    [
      'Sparse accessor 0 sets element 3 of 3',
      ({ builder, json }) => {
        const indices = { bufferView: builder.addBufferView(Uint8Array.of(3)), componentType: 5121 };
        json.accessors[0].sparse = { count: 1, indices, values: { bufferView: 0 } };
      },
    ],
  ])('%s', (reason, edit) => expectRefusal(buildTriangle(edit).toGlb(), reason));
});

// Allocating what most of these files describe would fail with another message, or exhaust the machine.
describe('a limit is refused before allocating', () => {
  const zeros = (builder, count, type) => builder.add('accessors', { componentType: 5126, count, type });
  const repeat = (builder, times) => set(builder.json, { nodes: Array(times).fill({ mesh: 0 }) });
  test.each([
    ['1,000,000,000,000 vertices', (t) => set(t.attributes, { POSITION: zeros(t.builder, 1e12, 'VEC3') })],
    [
      '100,000,000 vertices in the scene; Rigscope reads at most 10,000,000',
      (t) => repeat(t.builder, 1000) && set(t.attributes, { POSITION: zeros(t.builder, 1e5, 'VEC3') }),
    ],
    ['bytes of decoded data', (t) => set(t.primitive, { indices: zeros(t.builder, 1e12, 'SCALAR') })],
    [
      'bytes of decoded data',
      (t) => repeat(t.builder, 9000) && set(t.primitive, { indices: zeros(t.builder, 3e5, 'SCALAR') }),
    ],
    [
      'bytes of decoded data',
      (t) => repeat(t.builder, 2000) && set(t.json.meshes[0], { primitives: Array(1500).fill(t.primitive) }),
    ],
    [
      'bytes of decoded data',
      ({ json }) => {
        const stream = { buffer: 0, byteLength: 36, byteStride: 12, count: 1e12, mode: 'ATTRIBUTES' };
        json.bufferViews[0].extensions = { EXT_meshopt_compression: stream };
      },
    ],
    ['200,001 nodes', ({ json }) => set(json, { nodes: Array(200_001).fill({}) })],
    ['1,000,001 joint slots', ({ json }) => set(json, { skins: [{ joints: Array(1_000_001).fill(0) }] })],
    [
      'seconds in one clip',
      ({ builder, floats }) =>
        builder.add('animations', {
          samplers: [{ input: floats([0, 1, 1e9]), output: 0 }],
          channels: [{ sampler: 0, target: { node: 0, path: 'scale' } }],
        }),
    ],
  ])('%s', (reason, edit) => expectRefusal(buildTriangle(edit).toGlb(), reason));
});

describe('a mutated file is refused with a ReadError, or else opens and poses', () => {
  const sound = buildTube({
    rings: 3,
    sides: 3,
    morph: true,
    secondSkin: true,
    socket: true,
    normalMap: fakePng(),
  }).toGlb();

  async function survives(bytes) {
    const opened = await openFile(memoryFile('fuzz.glb', bytes)).catch((error) => {
      expect(error).toBeInstanceOf(ReadError);
      // This wording is the net for errors that the reader did not foresee.
      expect(error.message).not.toContain('The file is damaged (');
    });
    if (!opened) return;
    const { asset, rig } = opened;
    extractMaterials(asset);
    const view = createView(rig);
    for (const clip of [...rig.clips, rangeOfMotionClip(rig)]) poseView(view, clip, 0.4);
    posedBounds(view);
    for (const { geometry } of rig.parts) expect(geometry.indices.every((v) => v < geometry.vertexCount)).toBe(true);
  }

  test('in its bytes', async () => {
    const edits = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(edits, (changes) => survives(set(sound.slice(), Object.fromEntries(changes)))),
      { numRuns: 300 },
    );
  });

  test('in its properties', async () => {
    const chunks = splitGlb(sound);
    const parse = () => JSON.parse(new TextDecoder().decode(chunks.json));
    const pathsIn = (value) =>
      typeof value === 'object'
        ? Object.entries(value).flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])])
        : [];
    const values = fc.constantFrom(
      undefined,
      null,
      -1,
      0,
      1,
      2,
      3,
      7,
      0.5,
      1e12,
      5121,
      'VEC4',
      'constructor',
      [],
      {},
      [0],
    );
    const edits = fc.array(fc.tuple(fc.constantFrom(...pathsIn(parse())), values), { minLength: 1, maxLength: 2 });
    await fc.assert(
      fc.asyncProperty(edits, (changes) => {
        const json = parse();
        for (const [path, value] of changes) {
          const owner = path.slice(0, -1).reduce((parent, key) => parent?.[key], json);
          if (owner && typeof owner === 'object') owner[path.at(-1)] = structuredClone(value);
        }
        return survives(joinGlb(json, chunks.binary));
      }),
      { numRuns: 1000 },
    );
  });
});
