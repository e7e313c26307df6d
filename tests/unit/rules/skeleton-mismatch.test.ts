import { mat4, quat, vec3 } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { masterOf } from '../../../shared/analysis/master/master.js';
import { RULE_IDS } from '../../../shared/checks/catalogue.js';
import { NO_REQUIREMENTS } from '../../../shared/rig/requirements.js';
import { skinPositions } from '../../../shared/skin/skin.js';
import { createView } from '../../../shared/skin/view.js';
import { check, Doll } from '../../fixtures/doll.js';
import { baked, rebind, sleeve, withCuff } from '../../fixtures/pieces.js';

const severities = Object.fromEntries(RULE_IDS.filter((id) => id !== 'skeleton-mismatch').map((id) => [id, 'off']));
const turn = (axis, degrees) => quat.setAxisAngle([], axis, (degrees * Math.PI) / 180);

function doll(options = {}) {
  const made = new Doll(options);
  made.nodes.push({ name: 'Grip', parent: 'Hand.R', translation: [-0.1, 0, 0.03] });
  made.nodes.push({ name: 'Foot.L_end', parent: 'Foot.L', translation: [0, -0.25, 0] });
  return made;
}

async function against(file, master = doll()) {
  const requirements = { ...NO_REQUIREMENTS, master: masterOf(await master.open()) };
  return (await check({ ...(await file.open()), requirements }, { severities })).findings;
}

async function only(file, master?) {
  const findings = await against(file, master);
  expect(findings.map(({ message }) => message)).toHaveLength(1);
  return findings[0];
}

const edited = (edit, made = doll()) => {
  edit(made);
  return made;
};
const clipOnly = (made = doll()) => Object.assign(made, { vertices: [], triangles: [] });
const remove = (made, name) => Object.assign(made, { nodes: made.nodes.filter((node) => node.name !== name) });

/** Turns a joint's axes, and leaves all else where it is. */
function reorient(made, name, by) {
  const back = quat.invert([], by);
  made.node(name).rotation = quat.mul([], made.node(name).rotation ?? [0, 0, 0, 1], by);
  for (const child of made.nodes.filter(({ parent }) => parent === name)) {
    child.translation = vec3.transformQuat([], child.translation, back);
    child.rotation = quat.mul([], back, child.rotation ?? [0, 0, 0, 1]);
  }
  return rebind(made);
}

/** What an engine does with a clip that keys the master's rest pose. */
async function played(made) {
  const positionsOf = async () => skinPositions(createView((await made.open()).rig), 0);
  const before = await positionsOf();
  for (const { name, translation, rotation } of doll().nodes.slice(1))
    Object.assign(made.node(name), { translation, rotation, scale: undefined });
  const after = await positionsOf();
  const gapAt = (at) => vec3.distance(before.subarray(at * 3), after.subarray(at * 3));
  return Math.max(...made.vertices.map((_, at) => gapAt(at)));
}

describe('skeleton-mismatch', () => {
  const labelled = (label) =>
    edited((made) => {
      for (const node of made.nodes) node.label = label(node.name);
    });
  test.each([
    ['the master itself', doll()],
    ['another order', doll({ reversed: true })],
    ['a namespace', labelled((name) => `hero:${name}`)],
    ['a prefix', labelled((name) => `Hero_${name.replace('.', '_')}`)],
    ['an extra leaf', withCuff(doll())],
    ['no end joint', remove(doll(), 'Foot.L_end')],
    ['a garment', sleeve(doll())],
    ['a unit on the wrapper', baked(doll({ scale: 0.01 }), mat4.fromScaling([], [100, 100, 100]))],
    ['an up axis on the wrapper', doll({ rotation: turn([1, 0, 0], 90) })],
    ['a clip file', clipOnly()],
    [
      'a clip file with a placeholder mesh',
      edited((made) =>
        Object.assign(remove(made, 'Grip'), { vertices: made.vertices.slice(0, 3), triangles: [[0, 1, 2]] }),
      ),
    ],
    ['a clip file with a scaled wrapper', clipOnly(doll({ scale: 100 }))],
    [
      'a clip file that rests on a frame',
      edited((made) => (made.node('Arm.L').rotation = turn([0.6, 0, 0.8], 50)), clipOnly()),
    ],
  ])('%s is no mismatch', async (_, file) => {
    expect(await against(file)).toEqual([]);
  });

  test('a hundredfold size is a unit in another format, and a fault in the same one', async () => {
    const large = doll({ scale: 100 });
    expect(await only(large)).toMatchObject({ kind: 'scale', severity: 'error' });
    large.source = { ...large.source, format: 'fbx' };
    expect(await against(large)).toEqual([]);
  });

  test("another size is one finding, measured against the skin at the master's", async () => {
    const finding = await only(baked(doll(), mat4.fromScaling([], [1.2, 1.2, 1.2])));
    expect(finding.message).toContain(': the skeleton × 1.2.');
    expect(finding.metres).toBeCloseTo(
      0.2 * Math.max(...doll().vertices.map(({ position }) => vec3.length(position))),
      4,
    );
  });

  test('a bare skeleton can be the master', async () => {
    expect(await against(doll(), Object.assign(clipOnly(), { tracks: [] }))).toEqual([]);
  });

  test('a missing socket is an error', async () => {
    const finding = await only(remove(doll(), 'Grip'));
    expect(finding).toMatchObject({ kind: 'missing', severity: 'error', subject: 'missing / Grip' });
  });

  test('a garment with part of the skeleton needs no socket', async () => {
    const made = sleeve(doll(), 'Arm.R');
    for (const name of ['Thigh', 'Knee', 'Foot'].flatMap((stem) => [`${stem}.L`, `${stem}.R`])) {
      made.unlist(name, 'Hips');
      remove(made, name);
    }
    expect(await only(remove(remove(made, 'Grip'), 'Foot.L_end'))).toMatchObject({ kind: 'missing', severity: 'info' });
  });

  test('a missing joint counts where there is skin to bend', async () => {
    const handless = (made) => {
      made.unlist('Hand.L', 'Elbow.L');
      made.tracks = [];
      return remove(made, 'Hand.L');
    };
    expect(await only(handless(doll()))).toMatchObject({ kind: 'missing', severity: 'error' });
    expect(await only(handless(sleeve(doll(), 'Arm.R')))).toMatchObject({ kind: 'missing', severity: 'info' });
  });

  test.each(['Forearm.L', 'elbow.L'])('%s is one finding, in a clip file too', async (label) => {
    for (const made of [doll(), clipOnly()]) {
      made.node('Elbow.L').label = label;
      expect(await only(made)).toMatchObject({
        kind: 'renamed',
        severity: 'error',
        nodes: [made.nodeNumber('Elbow.L')],
      });
    }
  });

  test('another parent is one finding, though the joint has kept its place', async () => {
    const made = doll();
    Object.assign(made.node('Arm.L'), { parent: 'Spine', translation: [0.15, 0.35, 0] });
    expect((await only(made)).message).toContain('Arm.L is under Spine instead of Chest');
  });

  test.each([
    ['axes', 'Elbow.L by 90°', (made) => reorient(made, 'Elbow.L', turn([1, 0, 0], 90))],
    ['axes', 'Elbow.L by 90°', (made) => reorient(made, 'Elbow.L', turn([0, 0, 1], 90))],
    ['rest-pose', 'Arm.L by 40°', (made) => (made.node('Arm.L').rotation = turn([0, 0, 1], -40))],
    ['proportions', 'Elbow.L by 5 cm', (made) => (made.node('Elbow.L').translation[0] += 0.05)],
    ['scale', 'Arm.L × 1.3', (made) => (made.node('Arm.L').scale = [1.3, 1.3, 1.3])],
  ])('%s: %s is one finding, as large as playing by name makes it', async (kind, words, edit) => {
    const made = rebind(edited(edit));
    const finding = await only(made);
    expect(finding).toMatchObject({ kind, message: expect.stringContaining(`: ${words}.`) });
    expect(finding.metres / (await played(made))).toBeCloseTo(1, 1);
  });

  test('a socket that is turned or moved is found, though no skin follows it', async () => {
    expect(await only(reorient(doll(), 'Grip', turn([0, 1, 0], 90)))).toMatchObject({ kind: 'axes' });
    const moved = await only(edited((made) => (made.node('Grip').translation[1] += 0.02)));
    expect(moved).toMatchObject({ kind: 'proportions', severity: 'warning', metres: 0.02 });
  });

  test('a clip file has the lengths of its bones only where it keys them', async () => {
    const made = edited((each) => (each.node('Knee.L').translation[1] -= 0.1), clipOnly());
    expect(await against(made)).toEqual([]);
    made.key('Knee.L', 'translation', [0], [made.node('Knee.L').translation]);
    expect(await only(made)).toMatchObject({ kind: 'proportions', metres: 0.1 });
  });

  test('a clip file with other axes is found', async () => {
    expect(await only(reorient(clipOnly(), 'Elbow.L', turn([0, 0, 1], 90)))).toMatchObject({ kind: 'axes' });
  });

  test('another skeleton is one finding', async () => {
    const made = baked(doll(), mat4.fromXRotation([], 1));
    for (const [at, node] of made.nodes.entries()) node.label = `bone${at}`;
    expect(await only(made)).toMatchObject({ kind: 'other-skeleton', severity: 'error' });
  });
});
