import { describe, expect, test } from 'vitest';
import { MORPH_SETS } from '../../../shared/analysis/required-names.js';
import { encodePng } from '../../../shared/asset/images/png.js';
import { RULE_IDS } from '../../../shared/checks/catalogue.js';
import { NO_REQUIREMENTS } from '../../../shared/rig/requirements.js';
import { check, Doll } from '../../fixtures/doll.js';
import { openAs } from '../../fixtures/pieces.js';

async function run(rule, builder, required) {
  const severities = Object.fromEntries(RULE_IDS.filter((id) => id !== rule).map((id) => [id, 'off']));
  const opened = await openAs('doll.glb', builder);
  return check({ ...opened, requirements: { ...NO_REQUIREMENTS, ...required } }, { severities });
}
const messagesOf = async (rule, builder, required) => (await run(rule, builder, required)).alarms.map((f) => f.message);

describe('budget', () => {
  test('counts the first level of detail, and a count at its limit passes', async () => {
    const doll = new Doll();
    const builder = doll.toBuilder();
    builder.json.scenes[0].nodes.push(builder.add('nodes', { name: 'Body_LOD1', mesh: 0, skin: 0 }));
    const exact = { triangles: doll.triangles.length, vertices: doll.vertices.length, joints: 15, influences: 2 };
    expect(await messagesOf('budget', builder, { budgets: { ...exact, morphs: 0, materials: null } })).toEqual([]);
    for (const [name, count] of Object.entries(exact)) {
      const { alarms } = await run('budget', builder, { budgets: { [name]: count - 1 } });
      expect(alarms).toMatchObject([{ severity: 'error', magnitude: count }]);
    }
  });

  test('texture memory counts each drawn image once, with mipmaps, and an unread one is no pass', async () => {
    const builder = new Doll().toBuilder();
    const texture = (width) => {
      const source = builder.addImage(
        encodePng({ width, height: 384, pixels: new Uint8Array(width * 384 * 4) }),
        'map',
      );
      return { index: builder.add('textures', { source }) };
    };
    const map = texture(512);
    builder.add('materials', { normalTexture: texture(256) });
    const material = builder.add('materials', { normalTexture: map, pbrMetallicRoughness: { baseColorTexture: map } });
    builder.json.meshes[0].primitives[0].material = material;
    expect(await messagesOf('budget', builder, { budgets: { textureMemory: 0.5 } })).toEqual([
      'Texture memory: 1 MiB, which is 0.5 MiB over the budget of 0.5 MiB.',
    ]);
    builder.json.images[0] = { uri: 'lost.png' };
    expect((await run('budget', builder, { budgets: { textureMemory: 0.5 } })).incomplete).toBe(true);
  });
});

describe('missing-clip', () => {
  test('passes over an armature prefix, and suggests only a clip that is not itself required', async () => {
    const builder = Object.assign(new Doll(), { clipName: 'Armature|Walk' }).toBuilder();
    expect(await messagesOf('missing-clip', builder, { requiredClips: ['Walk', 'Talk'] })).toEqual([
      'The required clip "Talk" is missing.',
    ]);
    expect(await messagesOf('missing-clip', builder, { requiredClips: ['walk'] })).toEqual([
      'The required clip "walk" is missing. The nearest name is "Armature|Walk".',
    ]);
  });
});

describe('missing-morph', () => {
  const withMorphs = (targetNames) => {
    const doll = new Doll();
    doll.vertices[0].offset = [0, 0.01, 0];
    const builder = doll.toBuilder();
    const [mesh] = builder.json.meshes;
    mesh.primitives[0].targets = targetNames.map(() => mesh.primitives[0].targets[0]);
    mesh.extras = { targetNames };
    return builder;
  };

  test('a set gives one finding, with the nearest spellings', async () => {
    const names = MORPH_SETS.get('arkit').map((name) => `blendShape1.${name}`);
    expect(await messagesOf('missing-morph', withMorphs(names), { requiredMorphs: ['ARKit'] })).toEqual([]);
    const misspelt = MORPH_SETS.get('arkit').map((name) => name.replace('jawOpen', 'Jaw_Open'));
    expect(await messagesOf('missing-morph', withMorphs(misspelt), { requiredMorphs: ['ARKit', 'Wink'] })).toEqual([
      'It lacks 1 of the 52 morphs of the ARKit set: "jawOpen" (the nearest name is "Jaw_Open").',
      'It lacks the required morph "Wink".',
    ]);
  });

  test('a clip file needs none', async () => {
    const builder = Object.assign(new Doll(), { vertices: [] }).toBuilder();
    expect(await messagesOf('missing-morph', builder, { requiredMorphs: ['VRM'] })).toEqual([]);
  });
});
