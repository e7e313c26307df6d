import { mat4, quat } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { dress } from '../../../shared/io/dress/dress.js';
import { findMeshNodes, withoutMeshes } from '../../../shared/rig/shown-meshes.js';
import { check, Doll, onlyAlarm, onlyInfo } from '../../fixtures/doll.js';
import { baked, openAs, rebind, sleeve, withCuff } from '../../fixtures/pieces.js';

const wear = async (piece, body = new Doll()) =>
  dress(await body.open(), await openAs('sleeve.glb', piece.toBuilder()));
const ALONE = { severities: { 'poke-through': 'off' } };
const node = (name) => new Doll().nodeNumber(name);

describe('piece-mismatch', () => {
  test('a piece that fits has no finding, whatever its unit and facing', async () => {
    const turned = mat4.scale([], mat4.fromYRotation([], Math.PI), [100, 100, 100]);
    expect(await onlyInfo(await wear(baked(sleeve(), turned)), 'piece-mismatch')).toEqual([]);
  });

  test('a piece for a longer upper arm names the elbow alone, and how far the skin moves', async () => {
    const piece = sleeve();
    piece.node('Elbow.L').translation[0] += 0.05;
    const finding = await onlyAlarm(await wear(rebind(piece)), 'piece-mismatch', ALONE);
    expect(finding).toMatchObject({ kind: 'bind-pose', piece: 'sleeve.glb', nodes: [node('Elbow.L')], mesh: 1 });
    expect(finding.metres).toBeCloseTo(0.05, 4);
    expect(finding.message).toMatch(/^sleeve.glb .*: Elbow.L by 5 cm\. .* up to 5 cm\.$/);
  });

  test('a joint with another roll twists the piece', async () => {
    const piece = sleeve();
    piece.node('Hand.L').rotation = quat.setAxisAngle([], [1, 0, 0], Math.PI / 3);
    const finding = await onlyAlarm(await wear(rebind(piece)), 'piece-mismatch', ALONE);
    expect(finding.message).toContain('Hand.L by 60°');
    // The chord of 60° is the sleeve's radius.
    expect(finding.metres).toBeCloseTo(0.065, 4);
  });

  test('a joint that differs where the piece has no skin is no fault', async () => {
    const piece = sleeve();
    piece.node('Knee.R').translation[1] -= 0.1;
    expect(await onlyInfo(await wear(rebind(piece)), 'piece-mismatch')).toEqual([]);
  });

  test("a flaw of the body's that the piece shares is reported once, as the body's", async () => {
    const [body, piece] = [new Doll(), sleeve()];
    for (const doll of [body, piece]) doll.node('Hand.L').translation[1] += 0.1;
    const { of } = await check(await wear(piece, body));
    expect([of('piece-mismatch').length, of('bind-pose-mismatch').length]).toEqual([0, 1]);
  });

  test("a joint under another name is told from a joint of the piece's own", async () => {
    const piece = withCuff();
    piece.node('Hand.L').label = 'Bone.007';
    const { of } = await check(await wear(piece));
    expect(of('piece-mismatch')).toMatchObject([
      { kind: 'renamed-joints', severity: 'warning', message: expect.stringContaining('Bone.007 for Hand.L'), clip: 0 },
      { kind: 'own-joints', severity: 'info', message: expect.stringContaining('lacks: Cuff.') },
    ]);
  });
});

test('weights that do not sum to 1 are judged by the format of the file that has them', async () => {
  const piece = sleeve();
  for (const vertex of piece.vertices) vertex.weights = vertex.weights.map((weight) => weight * 2);
  for (const [format, severity] of [
    ['gltf', 'warning'],
    ['fbx', 'info'],
  ]) {
    piece.source = { ...piece.source, format };
    const { of } = await check(await dress(await new Doll().open(), await piece.open()));
    expect(of('weight-sum').map((finding) => finding.severity)).toEqual([severity]);
  }
});

test("another rule's finding names the piece, and goes when that is switched off", async () => {
  const piece = sleeve();
  for (const vertex of piece.patch('Arm.L', 2)) piece.weigh(vertex, {});
  const { asset, rig } = await wear(piece);
  const [finding] = (await check({ asset, rig })).of('unweighted-vertex');
  expect(finding).toMatchObject({ piece: 'sleeve.glb', message: expect.stringContaining('sleeve.glb/Sleeve') });
  const { findings } = await check({ asset, rig: withoutMeshes(rig, findMeshNodes(rig, ['sleeve.glb'])) });
  const bare = await check(new Doll());
  expect(findings.filter(({ rule }) => rule !== 'import-note')).toEqual(bare.findings);
  expect(findings.map(({ message }) => message)).toContain('Switched off, and so not checked: sleeve.glb/Sleeve.');
});
