import { quat } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { createAnalysis } from '../../../shared/analysis/analysis.js';
import { coversOf } from '../../../shared/analysis/cover/cover.js';
import { findPokes } from '../../../shared/analysis/cover/poke-finder.js';
import { sweepPokes, wholeSkinner } from '../../../shared/analysis/cover/sightings.js';
import { framesOf } from '../../../shared/analysis/sweep/frames.js';
import { storedBinding } from '../../../shared/analysis/sweep/skinner.js';
import { GLTF_SOURCE } from '../../../shared/asset/asset.js';
import { RULE_IDS } from '../../../shared/checks/catalogue.js';
import { compileRig } from '../../../shared/rig/compile.js';
import { check } from '../../fixtures/doll.js';
import { addLegging, kneelingDoll, pokingDoll } from '../../fixtures/dressed-doll.js';

const severities = Object.fromEntries(RULE_IDS.filter((id) => id !== 'poke-through').map((id) => [id, 'off']));

async function pokesOf(doll, edit = (_json) => {}) {
  const builder = doll.toBuilder();
  edit(builder.json);
  const asset = builder.toAsset('doll.glb', GLTF_SOURCE);
  return (await check({ asset, rig: await compileRig(asset) }, { severities })).findings;
}

describe('poke-through', () => {
  test('a legging with the weights of its leg is sound, though it folds into itself behind the knee', async () => {
    const doll = kneelingDoll();
    addLegging(doll);
    doll.turn('Knee.L', [1, 0, 0], (frame) => 140 * Math.sin((Math.PI * frame) / 30) ** 2);
    expect(await pokesOf(doll)).toEqual([]);
  });

  test('a shin that comes through is found on the inner mesh, while the knee is bent', async () => {
    const doll = pokingDoll();
    const [found, ...others] = await pokesOf(doll);
    expect(others).toEqual([]);
    expect(found).toMatchObject({ severity: 'warning', kind: 'motion', subject: 'Body / Legging', mesh: 0, clip: 0 });
    expect(Math.abs(found.frame - 15)).toBeLessThan(8);
    expect(doll.vertexNumbers(doll.patch('Thigh.L', 0.6, 1.8))).toEqual(expect.arrayContaining(found.vertices));
    expect(found.metres).toBeGreaterThan(0.01);
    expect(found.metres).toBeLessThan(0.1);
  });

  test('order, units and facing make no difference', async () => {
    const [plain] = await pokesOf(pokingDoll());
    const [other] = await pokesOf(pokingDoll({ reversed: true, scale: 100, rotation: quat.fromEuler([], 20, 50, 70) }));
    expect(other.subject).toBe(plain.subject);
    expect(other.magnitude / 100 / plain.magnitude).toBeCloseTo(1, 1);
  });

  test('layers of one mesh count, and a rig without clips is bent', async () => {
    const doll = pokingDoll({}, { mesh: 'Body' });
    doll.tracks = [];
    expect(await pokesOf(doll)).toMatchObject([
      { subject: 'Body / Body', severity: 'warning', pose: 'range-of-motion' },
    ]);
  });

  test('a see-through cover and another level of detail cover nothing', async () => {
    const veil = (json) => {
      json.materials = [{ alphaMode: 'MASK' }];
      json.meshes[1].primitives[0].material = 0;
    };
    expect(await pokesOf(pokingDoll(), veil)).toEqual([]);
    expect(await pokesOf(pokingDoll({}, { mesh: 'Body_LOD1' }))).toEqual([]);
  });

  test('alternatives that weave in and out of each other are no layers', async () => {
    expect(await pokesOf(pokingDoll({}, { gap: ({ side }) => (side % 16 < 8 ? 0.008 : -0.008) }))).toEqual([]);
  });

  test('skin that slides out past a hem is no fault', async () => {
    const doll = kneelingDoll();
    doll.turn('Knee.L', [1, 0, 0], () => 0);
    for (const vertex of addLegging(doll)) doll.weigh(vertex, { 'Thigh.L': 1 });
    doll.key(
      'Knee.L',
      'translation',
      [0, 15, 30],
      [0.25, 0.4, 0.25].map((down) => [0, -down, 0]),
    );
    expect((await pokesOf(doll)).filter(({ pose }) => pose === 'clip')).toEqual([]);
  });

  test('a cover on a joint of its own that nothing keys is left to physics', async () => {
    const doll = kneelingDoll();
    doll.nodes.push({ name: 'Skirt', parent: 'Hips', translation: [0, 0, 0] });
    doll.list.push('Skirt');
    doll.matrices.push(doll.matrices[0]);
    for (const vertex of addLegging(doll)) doll.weigh(vertex, { Skirt: 1 });
    expect(await pokesOf(doll)).toMatchObject([
      { severity: 'info', message: expect.stringContaining('hangs on Skirt') },
    ]);
    doll.turn('Skirt', [1, 0, 0], () => 0);
    expect(await pokesOf(doll)).toMatchObject([{ severity: 'warning' }]);
  });

  test('a morph that swells the leg needs its namesake on the cover', async () => {
    const doll = kneelingDoll();
    const legging = addLegging(doll);
    const swell = (vertex) => {
      const share = 0.5 * Math.max(0, 1 - Math.abs(vertex.at - 1.1) * 2);
      vertex.offset = [(vertex.position[0] - 0.1) * share, 0, vertex.position[2] * share];
    };
    doll.patch('Thigh.L', 0, 3).forEach(swell);
    const [found] = await pokesOf(doll);
    expect(found).toMatchObject({ kind: 'morph', severity: 'warning', morph: 0, pose: 'rest' });
    expect(found.metres).toBeCloseTo(0.03 - 0.008, 2);
    legging.forEach(swell);
    expect(await pokesOf(doll)).toEqual([]);
  });

  test('a copy of the cover tells what shows in one frame, as the sweep does for each', async () => {
    const analysis = createAnalysis(await pokingDoll().open());
    const frames = framesOf(analysis.rig.clips);
    const swept = [];
    sweepPokes(analysis, frames, ([{ clipTime }]) => swept.push(clipTime));
    const cover = structuredClone(coversOf(analysis).get(0));
    const skinner = wholeSkinner(analysis, storedBinding(analysis, analysis.rig.skins));
    const shown = frames.filter((frame) => {
      skinner.skinAt(frame);
      return findPokes(cover, skinner.positions[0]).length > 0;
    });
    expect(shown).toEqual(swept);
    expect(shown).toContain(frames[15]);
    expect(shown).not.toContain(frames[0]);
  });
});
