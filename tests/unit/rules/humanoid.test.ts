import { mat4, quat } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { RULE_IDS } from '../../../shared/checks/catalogue.js';
import { check } from '../../fixtures/doll.js';
import { VrmDoll } from '../../fixtures/vrm.js';

const severities = Object.fromEntries(RULE_IDS.filter((id) => id !== 'humanoid').map((id) => [id, 'off']));

const swap = ({ table }, ...pairs) => {
  for (const [a, b] of pairs) [table[a], table[b]] = [table[b], table[a]];
};
const sides = (...bones) => bones.map((bone) => [`left${bone}`, `right${bone}`]);
const [ARMS, LEGS] = [sides('UpperArm', 'LowerArm', 'Hand'), sides('UpperLeg', 'LowerLeg', 'Foot')];

function turn(doll, name, ...angles) {
  const node = doll.node(name);
  node.rotation = quat.multiply([], quat.fromEuler([], ...angles), node.rotation ?? [0, 0, 0, 1]);
}

describe('humanoid', () => {
  describe.each([0, 1] as const)('VRM %d', (version) => {
    async function findingsAfter(edit) {
      const doll = new VrmDoll(version);
      doll.tracks = [];
      for (const [side, suffix] of [
        ['left', 'L'],
        ['right', 'R'],
      ]) {
        doll.nodes.push({ name: `Toes.${suffix}`, parent: `Foot.${suffix}`, translation: [0, -0.05, 0.1] });
        doll.table[`${side}Toes`] = `Toes.${suffix}`;
      }
      doll.list.push('Head');
      doll.matrices.push(mat4.fromTranslation([], [0, -1.55, 0]));
      for (const vertex of doll.patch('Hips', 3)) doll.weigh(vertex, { Head: 1 });
      edit(doll);
      return (await check(doll, { severities })).of('humanoid');
    }

    test.each([
      ['as it is', () => {}],
      ['with arms that droop a little', (doll) => turn(doll, 'Arm.L', 0, 0, -12)],
      ['without its optional bones', (doll) => delete doll.table.chest],
    ])('is sound %s', async (_, edit) => expect(await findingsAfter(edit)).toEqual([]));

    test.each([
      ['missing-bone', 'error', 'leftHand', (doll) => delete doll.table.leftHand],
      ['shared-node', 'error', 'Spine to spine and chest', (doll) => Object.assign(doll.table, { chest: 'Spine' })],
      ['order', 'error', 'leftHand (Elbow.L)', (doll) => swap(doll, ['leftLowerArm', 'leftHand'])],
      ['swapped-sides', 'error', 'leftUpperArm is Arm.R', (doll) => swap(doll, ...ARMS)],
      ['swapped-sides', 'error', 'leftUpperLeg', (doll) => swap(doll, ...ARMS, ...LEGS, ...sides('Toes'))],
      ['facing', 'warning', 'backwards', (doll) => turn(doll, 'Armature', 0, 180, 0)],
      ['facing', 'warning', 'sideways', (doll) => turn(doll, 'Armature', 0, 90, 0)],
      ['facing', 'warning', 'upright', (doll) => turn(doll, 'Armature', 90, 0, 0)],
      [
        't-pose',
        'warning',
        'arms do not rest in a T-pose: they point up to 45°',
        (doll) => turn(doll, 'Arm.L', 0, 0, -45),
      ],
      ['t-pose', 'warning', 'legs', (doll) => turn(doll, 'Thigh.R', -60, 0, 0)],
      [
        'misplaced',
        'warning',
        'Finger.L for leftHand, but the skeleton',
        (doll) => {
          doll.nodes.push({ name: 'Finger.L', parent: 'Hand.L', translation: [0.25, 0, 0] });
          doll.table.leftHand = 'Finger.L';
        },
      ],
    ])('%s, %s: %s', async (kind, severity, words, edit) => {
      expect(await findingsAfter(edit)).toMatchObject([{ kind, severity, message: expect.stringContaining(words) }]);
    });
  });
});
