import fc from 'fast-check';
import { mat3, vec3 } from 'gl-matrix';
import { expect, test } from 'vitest';
import { anchorPosition } from '../../renderer/viewport/annotations.js';
import { axesOf, HOME_ORBIT, PaneCamera } from '../../renderer/viewport/camera.js';
import { characterOf } from '../../renderer/viewport/character.js';
import { viewOfFinding } from '../../renderer/viewport/finding-view.js';
import { PosedSkin } from '../../renderer/viewport/findings/posed-skin.js';
import { footprintsOf } from '../../renderer/viewport/footprints/prints.js';
import { poseGhost } from '../../renderer/viewport/ghosts.js';
import { Poser } from '../../renderer/viewport/poser.js';
import { NO_HAND_POSE } from '../../shared/animation/hand-pose.js';
import { headlineOf } from '../../shared/checks/headline.js';
import { runChecks } from '../../shared/checks/run-checks.js';
import { worldPosition } from '../../shared/inspect/explain-joint.js';
import { sampledPoints } from '../../shared/inspect/extent.js';
import { openFile } from '../../shared/io/open.js';
import { pointAt } from '../../shared/math/space.js';
import { meetRay } from '../../shared/math/triangle.js';
import { fastPositions } from '../../shared/skin/fast.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { Doll } from '../fixtures/doll.js';
import { FLAWS, STRICT_TARGET } from '../fixtures/flaws.js';
import { SPEED, walker } from '../fixtures/gaits.js';
import { memoryFile } from '../fixtures/load.js';

async function shown(rule, flaw, target = null) {
  const doll = new Doll();
  flaw(doll);
  const opened = await openFile(memoryFile('doll.glb', doll.toBuilder().toGlb()));
  const finding = (await runChecks(opened, { target })).findings.find((each) => each.rule === rule);
  const state = viewOfFinding(characterOf({ rig: opened.rig }), finding, target, 4 / 3);
  const camera = new PaneCamera(state.orbit, { left: 0, width: 400 / state.columns.length, height: 300 });
  const inFrame = (point) => {
    const [x, y] = camera.project(point) ?? [-1, -1];
    return x >= 0 && x <= camera.rect.width && y >= 0 && y <= 300;
  };
  return { finding, state, inFrame, rig: opened.rig, view: new Poser().pose(state).at(-1).view };
}

test.each(Object.keys(FLAWS))('%s has a short headline, and its marks are in the frame', async (rule) => {
  const target = /limit/.test(rule) ? STRICT_TARGET : null;
  const flaw = rule === 'joint-limit' ? (doll) => ['unused-joint', rule].map((each) => FLAWS[each](doll)) : FLAWS[rule];
  const { finding, state, inFrame, rig, view } = await shown(rule, flaw, target);
  expect(headlineOf(finding, rig)).toMatch(/^(?!.*(\. |undefined|a joint|a mesh|a clip)).{10,60}\.$/);
  const anchors = [
    ...state.highlights.flatMap(({ part, vertices }) => vertices.map((vertex) => ({ part, vertex }))),
    ...state.annotations.trails.map(({ anchor }) => anchor),
    ...state.annotations.gaps.flat(),
  ];
  expect(state.orbit.distance).toBeGreaterThan(0);
  expect(anchors.filter((anchor) => !inFrame(anchorPosition(view, anchor)))).toEqual([]);
});

test.each([1, -1])('the camera is on the side of the fault (z = %i), and fades nothing', async (side) => {
  const { state } = await shown('weight-invalid', (doll) => {
    for (const vertex of doll.patch('Hips', 1, 1.5))
      if (vertex.position[2] * side > 0.11)
        vertex.weights = vertex.weights.map((weight, at) => (at === 0 ? Number.NaN : weight));
  });
  expect(axesOf(state.orbit).back[2] * side).toBeGreaterThan(0);
  expect(state.annotations.fades.size).toBe(0);
});

test('a piece that is left far behind is shown with the whole body', async () => {
  const { inFrame, view, state } = await shown('left-behind', (doll) => {
    FLAWS['left-behind'](doll);
    doll.turn('Thigh.L', [1, 0, 0], (frame) => 4 * frame);
  });
  const points = sampledPoints(view);
  expect(state.annotations.gaps).toHaveLength(1);
  expect(Array.from({ length: points.length / 3 }, (_, at) => pointAt(points, at)).every(inFrame)).toBe(true);
});

test('a slide is shown by the print of the planted foot, with its whole skid in view', async () => {
  const { finding, state, inFrame } = await shown('foot-slide', (doll) => walker({ doll, travel: 1.5 * SPEED }));
  const { prints } = footprintsOf(state.columns[0], state);
  const { skid, outline } = prints.find(
    ({ isPlanted, contact }) => isPlanted && contact.foot.node === finding.nodes[0],
  );
  expect(state.annotations.footprints).toBe(true);
  expect(skid.at(-1)[2] - skid[0][2]).toBeCloseTo(finding.metres, 3);
  expect([...skid, ...outline].every(inFrame)).toBe(true);
});

test.each([0, SPEED])('prints lie under the planted feet all through a walk that travels at %f', async (travel) => {
  const { rig } = await walker({ travel }).open();
  const columns = [{ character: characterOf({ rig }), clip: rig.clips[0], method: 'file', target: null }];
  for (const time of [0, 0.05, 0.3, 0.55, 0.8, 1]) {
    const posing = { columns, basis: 'clip', time, hand: NO_HAND_POSE };
    const [{ view }] = new Poser().pose(posing);
    const planted = footprintsOf(columns[0], posing).prints.filter(({ isPlanted }) => isPlanted);
    expect(planted).not.toEqual([]);
    for (const { contact, skid } of planted)
      expect(skid[0][2]).toBeCloseTo(view.pose.worlds[contact.foot.node * 16 + 14], 1);
  }
});

test('a clip that stands aside has a ghost of the rest pose, with both places in view', async () => {
  const { state, inFrame } = await shown('clip-offset', (doll) => doll.key('Hips', 'translation', [0], [[4, 0.8, 0]]));
  expect(state.annotations.ghosts).toMatchObject([{ time: null }]);
  expect([0, 4].map((x) => inFrame([x, 0.8, 0]))).toEqual([true, true]);
});

test('a pop on the first frame has a ghost of the second', async () => {
  const { state } = await shown('pop', (doll) => doll.turn('Knee.L', [1, 0, 0], (frame) => (frame === 0 ? 0 : 60)));
  expect(state.annotations.ghosts).toMatchObject([{ label: 'Next key', time: Math.fround(1 / 30) }]);
  expect(state.annotations.trails[0].mark).toEqual({ time: 0, label: 'Frame 0' });
});

const placeOf = ({ rig, pose }, name) => worldPosition(pose, rig.nodes.names.indexOf(name));

test('a key that is not a number takes away the limb in the engine alone', async () => {
  const { state, view, inFrame } = await shown('key-invalid', (doll) => {
    doll.track('Arm.R').values[12] = [Number.NaN, 0, 0, 1];
  });
  expect(state.columns.map(({ label }) => label)).toEqual(['As authored', 'Keys as stored']);
  expect(['Hand.R', 'Hand.L'].map((name) => placeOf(view, name).every(Number.isFinite))).toEqual([false, true]);
  expect(inFrame(placeOf(new Poser().pose(state)[0].view, 'Hand.R'))).toBe(true);
});

test('a quaternion that is too long stretches the limb as the usual formula does', async () => {
  const long = [0, 0, 0.9, 1.1];
  const { view, rig } = await shown('key-invalid', (doll) => {
    doll.key('Arm.R', 'rotation', [0], [long]);
  });
  const [arm, elbow] = ['Arm.R', 'Elbow.R'].map((name) => placeOf(view, name));
  const rest = createView(rig);
  const bone = vec3.subtract([], placeOf(rest, 'Elbow.R'), placeOf(rest, 'Arm.R'));
  expect(vec3.distance(arm, elbow)).toBeCloseTo(vec3.length(vec3.transformMat3([], bone, mat3.fromQuat([], long))), 5);
  expect(vec3.distance(arm, elbow)).toBeGreaterThan(2 * vec3.length(bone));
});

test('a key that is out of order is reached late, part of the way along its segment', async () => {
  const { view, rig } = await shown('key-order', (doll) => {
    const places = [0, 1, 2, 3].map((x) => [x, 0.8, 0]);
    doll.key('Hips', 'translation', [0, 20, 10, 30], places);
  });
  const xs = [10, 19, 21, 30].map((frame) => {
    poseView(view, rig.clips[0], frame / 30);
    return placeOf(view, 'Hips')[0];
  });
  expect(xs).toEqual([0.5, 0.95, 2.55, 3].map((x) => expect.closeTo(x, 4)));
});

test('a slot past the end of the list takes its share of the vertex to the origin', async () => {
  const { finding, state, view } = await shown('joint-index-out-of-range', (doll) => {
    Object.assign(doll.patch('Hips', 1)[0], { slots: [0, 99], weights: [0.25, 0.75] });
  });
  const at = { part: 0, vertex: finding.vertices[0] };
  const authored = anchorPosition(new Poser().pose(state)[0].view, at);
  expect(anchorPosition(view, at)).toEqual(authored.map((metres) => expect.closeTo(metres / 4, 5)));
});

test.each([
  ['bind-pose-mismatch', FLAWS['bind-pose-mismatch']],
  ['joint-order', FLAWS['joint-order']],
  ['inverse-bind-invalid', (doll) => doll.matrices[doll.list.indexOf('Hand.R')].fill(0)],
  ['inverse-bind-invalid', (doll) => doll.matrices[doll.list.indexOf('Hand.R')].fill(Number.NaN)],
  ['inverse-bind-count', (doll) => doll.matrices.pop()],
])('%s has a ghost where the sound skin is', async (rule, flaw) => {
  const { state } = await shown(rule, flaw);
  const ghost = poseGhost(new Poser(), state.annotations.ghosts[0], new Poser().pose(state)[0], state).view;
  const sound = createView((await new Doll().open()).rig);
  poseView(sound, state.columns[0].clip, state.time);
  const expected = fastPositions(sound, 0);
  expect(Math.max(...fastPositions(ghost, 0).map((metres, at) => Math.abs(metres - expected[at])))).toBeLessThan(1e-3);
});

test('lines meet the faces that testing every one finds', async () => {
  const view = createView((await new Doll().open()).rig);
  const [positions, { indices }] = [fastPositions(view, 0), view.rig.parts[0].geometry];
  const faces = [...Array(indices.length / 3).keys()];
  const met = (point, direction) =>
    faces.filter((face) => meetRay(point, direction, positions, indices, face, [0, 0, 0]) < Infinity).length;
  const skin = new PosedSkin(view, 0);
  // Off round numbers, where the doll has its edges.
  const between = (min, max) => fc.integer({ min, max }).map((cm) => cm / 100 + 1e-4 * Math.PI);
  const points = fc.array(fc.tuple(between(-20, 20), between(0, 160), between(-20, 20)), {
    size: 'max',
    maxLength: 40,
  });
  const property = fc.property(points, between(0, 36000), (lines, yaw) => {
    const side = { ...HOME_ORBIT, yaw };
    const { back } = axesOf(side);
    expect(skin.crossingsOf(lines, side).map(({ before, behind }) => [before.length, behind.length])).toEqual(
      lines.map((point) => [met(point, back), met(point, vec3.negate([], back))]),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
});
