import { quat } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { GLTF_SOURCE } from '../../../shared/asset/asset.js';
import { compileRig } from '../../../shared/rig/compile.js';
import { check, onlyAlarm } from '../../fixtures/doll.js';
import { lodDoll, stiffKnee } from '../../fixtures/lod-doll.js';
import { findingsOf, pressFix } from '../../fixtures/repairs.js';

const RULE = 'lod-mismatch';
const mismatchesOf = async (doll) => findingsOf(await doll.open(), RULE);

async function open(doll, edit = (_level, _json) => {}) {
  const builder = doll.toBuilder();
  edit(
    builder.json.nodes.find(({ name }) => name === 'Body_LOD1'),
    builder.json,
  );
  const asset = builder.toAsset('doll.glb', GLTF_SOURCE);
  return { asset, rig: await compileRig(asset) };
}

const rigid = (doll, vertex) => doll.weigh(vertex, { [doll.list[0]]: 1 });
function swapped(doll, vertex) {
  const other = (name) => name.replace(/[LR]$/, (side) => (side === 'L' ? 'R' : 'L'));
  vertex.slots = vertex.slots.map((slot) => doll.list.indexOf(other(doll.list[slot])));
}

describe('lod-mismatch', () => {
  test('sound levels are quiet, with one influence a vertex too', async () => {
    expect((await check(lodDoll())).alarms).toEqual([]);
    const heaviest = (doll, vertex) =>
      doll.weigh(vertex, { [doll.list[vertex.slots[vertex.weights.indexOf(Math.max(...vertex.weights))]]]: 1 });
    expect(await mismatchesOf(lodDoll(heaviest))).toEqual([]);
  });

  test('a stiff knee is found while it is bent, in any units and facing', async () => {
    const doll = lodDoll(stiffKnee);
    const [found] = await mismatchesOf(doll);
    expect(found).toMatchObject({ subject: 'LOD 1', mesh: 1, clip: 0 });
    expect(Math.abs(found.frame - 15)).toBeLessThan(5);
    const leg = doll.patch('Thigh.L', 1, 3).filter(({ mesh }) => mesh === 'Body_LOD1');
    expect(doll.vertexNumbers(leg)).toEqual(expect.arrayContaining(found.vertices));
    const [other] = await mismatchesOf(lodDoll(stiffKnee, { scale: 100, rotation: quat.fromEuler([], 20, 50, 70) }));
    expect(other.metres / found.metres).toBeCloseTo(100, 0);
  });

  test('what the clips leave still is tried in the range of motion', async () => {
    const doll = lodDoll(stiffKnee);
    doll.tracks = [doll.tracks[0]];
    expect(await mismatchesOf(doll)).toMatchObject([{ pose: 'range-of-motion' }]);
  });

  test('a first level with holes in its weights is no measure', async () => {
    const doll = lodDoll();
    for (const vertex of doll.patch('Thigh.L', 2.5, 3)) if (vertex.mesh === 'Body') vertex.weights = [0];
    expect(await mismatchesOf(doll)).toEqual([]);
  });

  test.each([
    ['stale weights', stiffKnee, undefined],
    ['rigid weights', rigid, undefined],
    ['swapped weights', swapped, undefined],
    ['no weights', (doll, vertex) => doll.weigh(vertex, {}) ?? vertex.slots.push(0), undefined],
    ['no skin', undefined, (level) => delete level.skin],
    [
      'a skin of one joint',
      rigid,
      (level, { skins, accessors }) => {
        skins[level.skin].joints.length = 1;
        accessors[skins[level.skin].inverseBindMatrices].count = 1;
      },
    ],
  ])('a level with %s is one finding, which its repair mends', async (_, paint, edit) => {
    const flawed = await open(lodDoll(paint), edit);
    await onlyAlarm(flawed, RULE);
    const { opened, changes } = await pressFix(flawed, RULE);
    expect(changes).toEqual(['Gave Body_LOD1 the weights of LOD 0.']);
    expect((await check(opened)).alarms).toEqual([]);
  });

  test('stray weight that would be a warning on the first level is too small to see on a coarse one', async () => {
    const severityOn = async (mesh) => {
      const doll = lodDoll();
      const [vertex] = doll.patch('Arm.L', 3).filter((each) => each.mesh === mesh && each.side === 1);
      doll.weigh(vertex, { 'Hand.L': 0.93, 'Foot.R': 0.07 });
      return (await findingsOf(await doll.open(), 'stray-weight')).map(({ severity }) => severity);
    };
    expect([await severityOn('Body'), await severityOn('Body_LOD2')]).toEqual([['warning'], ['info']]);
  });

  test('with the rule off, the symptoms are reported', async () => {
    const flawed = await open(lodDoll(), (level) => delete level.skin);
    expect((await check(flawed, { severities: { [RULE]: 'off' } })).of('missing-skin')).toHaveLength(1);
  });
});
