import fc from 'fast-check';
import { quat, vec3 } from 'gl-matrix';
import { expect, test } from 'vitest';
import { createPose, updateWorlds } from '../../shared/animation/pose.js';
import { GltfBuilder } from '../../shared/asset/builder.js';
import { diffFiles } from '../../shared/diff/diff-files.js';
import { jointMotionClip } from '../../shared/humanoid/joint-motion.js';
import { summarise } from '../../shared/inspect/summary.js';
import { degreesBetween } from '../../shared/math/euler.js';
import { originAt } from '../../shared/math/space.js';
import { ROTATION, SCALE, TRANSFORM_SIZE } from '../../shared/math/transform.js';
import { check } from '../fixtures/doll.js';
import { rigOf } from '../fixtures/load.js';
import { VrmDoll } from '../fixtures/vrm.js';

const about = (axis, degrees) => quat.setAxisAngle([], axis, (degrees * Math.PI) / 180);
const times = (...rotations) => rotations.reduce((a, b) => quat.multiply([], a, b));
const [X, Y] = [vec3.fromValues(1, 0, 0), vec3.fromValues(0, 1, 0)];
const angle = fc.integer({ min: -170, max: 170 });
const rotation = fc.tuple(angle, angle, angle).map((angles) => quat.fromEuler([], ...angles));

const constrained = (constraint, more = {}) => ({ ...more, extensions: { VRMC_node_constraint: { constraint } } });

/** Poses these nodes with some rotations replaced. */
async function solve(nodes, rotations = {}) {
  const builder = new GltfBuilder();
  builder.json.nodes = nodes;
  const rig = await rigOf(builder);
  const pose = createPose(rig);
  for (const [node, turn] of Object.entries(rotations)) pose.locals.set(turn, node * TRANSFORM_SIZE + ROTATION);
  updateWorlds(rig, pose);
  const off = (node, expected) =>
    degreesBetween(
      [...pose.locals.subarray(node * TRANSFORM_SIZE + ROTATION, node * TRANSFORM_SIZE + SCALE)],
      expected,
    );
  return { rig, pose, off };
}

test('a roll takes its share of the twist and none of the swing, even from its own child', () =>
  fc.assert(
    fc.asyncProperty(rotation, rotation, angle, angle, async (rest, sourceRest, twist, swing) => {
      const turn = times(rest, about(Y, swing), about(X, twist), quat.conjugate([], rest));
      const nodes = [
        constrained({ roll: { source: 1, rollAxis: 'X', weight: 0.5 } }, { rotation: rest, children: [1] }),
        { rotation: sourceRest },
      ];
      const { off } = await solve(nodes, { 0: about(Y, 33), 1: times(turn, sourceRest) });
      expect(off(0, times(rest, about(X, twist / 2)))).toBeLessThan(1e-3);
    }),
    { numRuns: 30 },
  ));

test('copies of copies are solved in order, however they are stored', async () => {
  const rest = about(X, 70);
  const nodes = [
    constrained({ rotation: { source: 1, weight: 0.5 } }, { rotation: rest }),
    constrained({ rotation: { source: 2 } }),
    { rotation: about(X, 20) },
  ];
  const { off } = await solve(nodes, { 2: times(about(X, 20), about(Y, 80)) });
  expect(off(0, times(rest, about(Y, 40)))).toBeLessThan(1e-3);
});

test('an aim points at a source that another constraint carries, under any parent', () =>
  fc.assert(
    fc.asyncProperty(rotation, rotation, rotation, async (parent, rest, turn) => {
      const nodes = [
        constrained({ aim: { source: 2, aimAxis: 'NegativeY' } }, { rotation: rest, translation: [0, 1, 0] }),
        { rotation: parent, scale: [-1, 2, 1], children: [0] },
        { translation: [5, 0, 0] },
        constrained({ rotation: { source: 4 } }, { children: [2] }),
        {},
      ];
      const { worlds } = (await solve(nodes, { 4: turn })).pose;
      const towards = vec3.sub([], vec3.transformQuat([], [5, 0, 0], turn), originAt(worlds, 0));
      expect(vec3.angle(worlds.subarray(4, 7), towards)).toBeCloseTo(Math.PI, 5);
    }),
    { numRuns: 30 },
  ));

test.each([
  ['straight behind', [-1, 0, 0], -1],
  ['in the same place', [0, 0, 0], 1],
])('an aim at a source %s stays finite', async (_, translation, x) => {
  const { pose } = await solve([constrained({ aim: { source: 1, aimAxis: 'PositiveX' } }), { translation }]);
  expect(pose.worlds[0]).toBe(x);
});

test('cycles and bad sources are left out with a notice, and what follows them is still solved', async () => {
  const { rig, off } = await solve(
    [
      constrained({ rotation: { source: 1 } }, { name: 'A' }),
      constrained({ rotation: { source: 0 } }),
      constrained({ rotation: { source: 0 } }),
      constrained({ aim: { source: 4, aimAxis: 'PositiveX' } }, { children: [4] }),
      constrained({ rotation: { source: 99 } }, { name: 'B' }),
      constrained({ roll: { source: 0, rollAxis: 'W' } }),
      constrained({ aim: { source: 6, aimAxis: 'PositiveX' } }),
    ],
    { 0: about(Y, 50) },
  );
  expect(rig.notices).toEqual([
    'The constraint on B and 1 more node is left out: it lacks a valid source or axis.',
    'The constraint on A and 3 more nodes is left out: its source depends on it in turn.',
  ]);
  expect(off(0, about(Y, 50)) + off(1, about(Y, 0)) + off(2, about(Y, 50))).toBeLessThan(1e-3);
});

test('a skeleton that follows controls is not keyed by the range of motion, nor taken for one that stands still', async () => {
  const doll = new VrmDoll();
  doll.nodes.push({ name: 'Control', parent: 'Armature' });
  doll.constrain('Elbow.L', 'rotation', 'Control');
  doll.tracks = [{ ...doll.track('Elbow.L'), name: 'Control' }];
  const { tracks } = jointMotionClip(await rigOf(doll.toBuilder()));
  const keyed = ['Elbow.L', 'Elbow.R'].map((name) => tracks.some(({ node }) => node === doll.nodeNumber(name)));
  expect(keyed).toEqual([false, true]);
  expect((await check(doll)).alarms).toEqual([]);
});

test('limbs whose skin follows roll and aim joints, and not the bones themselves, raise no alarm', async () => {
  const doll = new VrmDoll();
  for (const side of ['L', 'R']) {
    const [arm, elbow, hand] = ['Arm', 'Elbow', 'Hand'].map((joint) => `${joint}.${side}`);
    const helpers = [
      { name: `Sleeve.${side}`, parent: 'Chest', translation: doll.node(arm).translation, twin: arm },
      { name: `Helper.${side}`, parent: elbow, translation: [0, 0, 0], twin: elbow },
    ];
    for (const { twin, ...helper } of helpers) {
      const slot = doll.list.indexOf(twin);
      doll.nodes.push(helper);
      doll.matrices.push(doll.matrices[slot]);
      const own = doll.list.push(helper.name) - 1;
      for (const vertex of doll.vertices) vertex.slots = vertex.slots.map((old) => (old === slot ? own : old));
    }
    doll.constrain(`Sleeve.${side}`, 'aim', elbow, { aimAxis: side === 'L' ? 'PositiveX' : 'NegativeX' });
    doll.constrain(`Helper.${side}`, 'roll', hand, { rollAxis: 'X', weight: 0.5 });
  }
  expect((await check(doll)).alarms).toEqual([]);
  doll.tracks = [];
  expect((await check(doll)).alarms).toEqual([]);
});

test('a diff finds a changed constraint, and nothing in one that stays', async () => {
  const open = (weight, tracks) => {
    const doll = new VrmDoll();
    doll.constrain('Hand.L', 'rotation', 'Elbow.L', { weight });
    if (!tracks) doll.tracks = [];
    return doll.open();
  };
  const differs = async (weight, tracks) =>
    (await diffFiles(await open(1, tracks), await open(weight, tracks))).result.differs;
  expect([await differs(1, false), await differs(1, true), await differs(0.2, true)]).toEqual([false, false, true]);
});

test('spring bones are the listed joints of VRM 1.0, and all below the listed ones of 0.x', async () => {
  const [old, current] = [new VrmDoll(0), new VrmDoll(1)];
  const node = old.nodeNumber('Elbow.L');
  old.vrm = { secondaryAnimation: { boneGroups: [{ bones: [node, -1, 999] }, null] } };
  current.extensions = { VRMC_springBone: { springs: [{ joints: [{ node }, { node: 999 }] }] } };
  const summaries = await Promise.all([old, current].map(async (doll) => summarise(await rigOf(doll.toBuilder()))));
  expect(summaries.map(({ springBones }) => springBones.map(({ name }) => name))).toEqual([
    ['Elbow.L', 'Hand.L'],
    ['Elbow.L'],
  ]);
  for (const { notices } of summaries) expect(notices).toEqual([expect.stringContaining('not simulated')]);
});
