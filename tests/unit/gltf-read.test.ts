import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { joinGlb, splitGlb } from '../../shared/asset/glb.js';
import { extractMaterials } from '../../shared/asset/materials.js';
import { readAsset } from '../../shared/io/open.js';
import { pack, unpack } from '../../shared/io/packet.js';
import { memoryFile, rigOf, rigOfFile } from '../fixtures/load.js';
import { asGltf, buildTriangle, CORNERS, fakePng } from '../fixtures/triangle.js';
import { buildTube } from '../fixtures/tube.js';

const tube = () => buildTube({ rings: 3, sides: 3, morph: true, secondSkin: true, socket: true });
const assetOf = (builder, sideFiles) => readAsset(memoryFile('model.glb', builder.toGlb(), sideFiles));

describe('containers', () => {
  test.each([
    ['embedded data', () => [asGltf(tube()).text]],
    ['a BOM and CRLF', () => [`\ufeff${asGltf(tube()).text.replaceAll('\n', '\r\n')}`]],
    ['escaped base64', () => [asGltf(tube()).text.replace(/base64,A/, 'base64,%41')]],
    ...[
      ['tube.bin', 'tube.bin'],
      ['%EA%B8%B0%EC%82%AC%201.bin', '기사 1.bin'],
      ['100%.bin', '100%.bin'],
      ['a%20b.bin', 'a%20b.bin'],
    ].map(([uri, path]) => [
      `the side file ${uri}`,
      () => [asGltf(tube(), uri).text, { [path]: asGltf(tube()).binary }],
    ]),
  ])('a .gltf with %s gives the same Rig as the GLB', async (_, make) => {
    expect(await rigOfFile(memoryFile('model.glb', ...make()))).toEqual(await rigOf(tube()));
  });

  test('a GLB may be padded with zeros, unaligned in memory, and followed by other bytes', async () => {
    const builder = buildTriangle();
    while (JSON.stringify(builder.toAsset('').json).length % 4 !== 1) builder.json.asset.generator += 'x';
    const glb = builder.toGlb();
    splitGlb(glb).json.fill(0, -3);
    const rig = await rigOfFile(memoryFile('a.glb', Uint8Array.of(0, ...glb, 1, 2, 3).subarray(1)));
    expect([...rig.parts[0].geometry.positions]).toEqual(CORNERS);
  });

  test('a VRM keeps its extensions, and names its morphs on a primitive', async () => {
    const builder = buildTriangle(({ json, primitive }) => {
      Object.assign(json, { extensionsRequired: ['VRMC_vrm'], extensions: { VRMC_vrm: { specVersion: '1.0' } } });
      Object.assign(primitive, { targets: [{ POSITION: 0 }, {}], extras: { targetNames: ['あ'] } });
    });
    const file = memoryFile('AVATAR.VRM', builder.toGlb());
    expect((await readAsset(file)).json).toEqual(builder.json);
    expect((await rigOfFile(file)).meshes[0].morphNames).toEqual(['あ', 'Morph 1']);
  });

  test('a side file that many entries name is read once', async () => {
    const file = memoryFile(
      'a.gltf',
      JSON.stringify({ asset: { version: '2.0' }, images: Array(50).fill({ uri: 'a.png' }) }),
    );
    let reads = 0;
    const { images } = await readAsset({ ...file, readSideFile: async () => fakePng(reads++) });
    expect([reads, images.length]).toEqual([1, 50]);
  });

  test('joining and splitting a GLB loses nothing', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), fc.uint8Array(), (text, binary) => {
        const glb = joinGlb({ text }, binary);
        const chunks = splitGlb(glb);
        expect(glb.length % 4).toBe(0);
        expect(JSON.parse(new TextDecoder().decode(chunks.json))).toEqual({ text });
        expect([...(chunks.binary ?? []).slice(0, binary.length)]).toEqual([...binary]);
      }),
    );
  });
});

describe('files that are illegal, but that engines open', () => {
  const blank = /illegal blank/;
  test.each([
    ['a numeric version', ({ json }) => Object.assign(json.asset, { version: 2 })],
    ['a default scene that is not there', ({ json }) => Object.assign(json, { scene: 3, scenes: [{ nodes: [0] }] })],
    ['required metadata', ({ json }) => Object.assign(json, { extensionsRequired: ['KHR_xmp_json_ld'] })],
    ['null for nothing', ({ json }) => Object.assign(json.nodes[0], { children: null, skin: null }), blank],
    ['[] for nothing', ({ json }) => Object.assign(json.nodes[0], { matrix: [] }), /such as nodes\/0\/matrix/],
    ['-1 for nothing', ({ primitive }) => Object.assign(primitive, { indices: -1, targets: [{ NORMAL: -1 }] }), blank],
    ['extras in a morph', ({ primitive }) => Object.assign(primitive, { targets: [{ extras: { name: 'a' } }] }), blank],
    [
      'a lost material',
      ({ primitive }) => Object.assign(primitive, { material: 2 }),
      /material 2, which the file lacks/,
    ],
    [
      'tangents without a sign',
      ({ attributes }) => Object.assign(attributes, { TANGENT: 0 }),
      /TANGENT of Tri.*left out/,
    ],
    ['too few UVs', (t) => Object.assign(t.attributes, { TEXCOORD_0: t.floats([0, 0], 'VEC2') }), /TEXCOORD_0 of Tri/],
    ['weights alone', (t) => Object.assign(t.attributes, { WEIGHTS_0: t.floats(Array(12), 'VEC4') }), /only one of/],
    [
      'a misspelt path',
      ({ builder }) => builder.add('animations', { channels: [{ sampler: 0, target: { node: 0, path: 'Scale' } }] }),
      /left out.*"Scale"/,
    ],
    ['instancing', ({ json }) => Object.assign(json, { extensionsUsed: ['EXT_mesh_gpu_instancing'] }), /shown once/],
    [
      'a missing texture',
      ({ builder }) => builder.add('images', { uri: 'skin.png' }),
      /A texture is left out. skin.png is missing/,
    ],
    ['a texture that is no image', ({ builder }) => builder.add('images', { bufferView: 0 }), /number 0.*not a PNG/],
  ])('%s', async (_, edit, notice) => {
    const rig = await rigOf(buildTriangle(edit));
    expect(rig.parts).toMatchObject([
      { geometry: { positions: Float32Array.from(CORNERS), indices: Uint32Array.of(0, 1, 2), material: -1 } },
    ]);
    expect(rig.notices).toEqual(notice ? [expect.stringMatching(notice)] : []);
  });
});

describe('extractMaterials', () => {
  async function extracted(edit, sideFiles) {
    const bytes = await extractMaterials(await assetOf(buildTriangle(edit), sideFiles));
    return readAsset(memoryFile('materials.glb', bytes));
  }

  test('keeps materials under their indices, embeds their images, and drops slots whose image is missing', async () => {
    const transform = { KHR_texture_transform: { scale: [2, 2] } };
    const { json, images } = await extracted(
      (t) =>
        Object.assign(t.json, {
          extensionsUsed: ['KHR_materials_clearcoat', 'MSFT_lod'],
          images: [{ uri: 'gone.png' }, { uri: 'here.png' }],
          textures: [{ source: 0 }, { source: 1, sampler: 0 }],
          samplers: [{ wrapS: 33071 }],
          materials: [
            { name: 'A', normalTexture: { index: 0 }, emissiveTexture: null, extras: { note: 1 } },
            { extensions: { KHR_materials_clearcoat: { clearcoatTexture: { index: 1, extensions: transform } } } },
          ],
        }),
      { 'here.png': fakePng(7) },
    );
    expect(json.materials).toEqual([
      { name: 'A' },
      { extensions: { KHR_materials_clearcoat: { clearcoatTexture: { index: 0, extensions: transform } } } },
    ]);
    expect(json.textures).toEqual([{ source: 0, sampler: 0 }]);
    expect(json.extensionsUsed).toEqual(['KHR_materials_clearcoat']);
    expect(images).toEqual([fakePng(7)]);
    expect(JSON.stringify(json)).not.toMatch(/"(uri|meshes|nodes|accessors)"/);
  });

  test('prefers WebP, embeds each used image once, and drops a sampler that is not there', async () => {
    const { json, images } = await extracted(({ builder }) => {
      const [fallback, preferred] = [1, 2].map((mark) => builder.addImage(fakePng(mark)));
      builder.add('textures', { source: fallback, extensions: { EXT_texture_webp: { source: preferred } } });
      builder.add('textures', { source: builder.add('images', builder.json.images[preferred]), sampler: 4 });
    });
    expect(json.textures).toEqual([{ source: 0 }, { source: 0 }]);
    expect(images).toEqual([fakePng(2)]);
  });
});

describe('the packet', () => {
  test('carries a Rig whole, with what was one object still one', async () => {
    const rig = await rigOf(tube());
    const copy = unpack(pack(rig));
    expect(copy).toEqual(rig);
    expect(copy.parts.every((part) => part.geometry === copy.meshes[part.mesh].primitives[part.primitive])).toBe(true);
    expect(copy.clips[0].tracks[0].curves[0]).toBe(copy.clips[0].tracks[0].stored[0]);
  });

  test('carries any nesting of JSON, typed arrays and numbers that are not finite', () => {
    const leaf = fc.oneof(
      fc.constantFrom(Number.NaN, Infinity, -Infinity, null, true, 1.5),
      fc.string(),
      fc.uint8Array().map((array) => array.subarray(1)),
      fc.int16Array(),
      fc.float32Array(),
      fc.float64Array(),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        leaf,
        fc.array(tie('value'), { maxLength: 4 }),
        fc.dictionary(fc.constantFrom('a', '7', '2', '기'), tie('value')),
      ),
    }));
    fc.assert(fc.property(value, value, (a, b) => void expect(unpack(pack([a, b, a]))).toEqual([a, b, a])));
  });

  test('sends an array used twice once', () => {
    const big = new Float32Array(1000);
    expect(pack([big, { big }]).length).toBeLessThan(4200);
  });
});
