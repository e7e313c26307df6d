import { describe, expect, test } from 'vitest';
import { GLTF_SOURCE } from '../../../shared/asset/asset.js';
import { applyWaivers } from '../../../shared/config/waivers.js';
import { findProfile } from '../../../shared/skin/targets/engines.js';
import { check, Doll, onlyAlarm, onlyInfo } from '../../fixtures/doll.js';

/** Only the top joint moves, by one metre along X, so that distances can be worked out by hand. */
function slidingDoll(joint = 'Hips') {
  const doll = new Doll();
  const from = doll.node(joint).translation;
  doll.tracks = [];
  doll.clipName = 'Slide';
  doll.key(joint, 'translation', [0, 30], [from, [from[0] + 1, from[1], from[2]]]);
  return doll;
}

describe('unweighted-vertex', () => {
  test('says how far they stay behind, and when', async () => {
    const doll = slidingDoll();
    const patch = doll.patch('Arm.L', 1.25, 1.75);
    for (const vertex of patch) vertex.weights.fill(0);
    const finding = await onlyAlarm(doll, 'unweighted-vertex');
    expect(finding).toMatchObject({ vertices: doll.vertexNumbers(patch), clip: 0, frame: 30, time: 1 });
    expect(finding.metres).toBeCloseTo(1, 3);
    expect(finding.message).toMatch(/^27 vertices of Body near Elbow.L .* 1 m in Slide, frame 30/);
  });

  test('finds a whole piece, and a mesh with no weights at all', async () => {
    const doll = new Doll();
    for (const vertex of doll.patch('Thigh.R', 0, 3)) vertex.weights.fill(0);
    expect((await onlyAlarm(doll, 'unweighted-vertex')).nodes).toEqual([doll.nodeNumber('Knee.R')]);
    for (const vertex of doll.vertices) doll.weigh(vertex, {});
    expect((await onlyAlarm(doll, 'unweighted-vertex')).message).toMatch(/no weights at all/);
  });
});

describe('weight-sum', () => {
  const scaled = (factor, doll = slidingDoll()) => {
    for (const vertex of doll.patch('Hips', 3)) vertex.weights = vertex.weights.map((weight) => weight * factor);
    return doll;
  };

  test('gives the distance in an engine that does not renormalise', async () => {
    const finding = await onlyAlarm(scaled(0.9), 'weight-sum');
    expect(finding.magnitude).toBeCloseTo(0.1, 5);
    expect(finding.metres).toBeCloseTo(0.1 * Math.hypot(1.12, 1.55), 3);
  });

  test('rounding is nothing, and a slight miss is info', async () => {
    expect(await onlyInfo(scaled(0.999998), 'weight-sum')).toEqual([]);
    expect(await onlyInfo(scaled(0.999), 'weight-sum')).toHaveLength(1);
  });

  test('a miss of 2% shows only in a target that does not renormalise', async () => {
    expect(await onlyInfo(scaled(0.98), 'weight-sum')).toHaveLength(1);
    await onlyAlarm(scaled(0.98), 'weight-sum', { target: findProfile('bevy') });
    expect(await onlyInfo(scaled(0.5), 'weight-sum', { target: findProfile('three') })).toHaveLength(1);
  });

  test('allows for weights stored in bytes', async () => {
    const opened = await scaled(254 / 255).open();
    expect(await onlyInfo(opened, 'weight-sum')).toHaveLength(1);
    opened.rig.parts[0].geometry.weightStep = 1 / 255;
    expect(await onlyInfo(opened, 'weight-sum')).toEqual([]);
  });

  test.each(['fbx', 'collada'])('is info in %s', async (format) => {
    const doll = scaled(0.5);
    doll.source = { ...GLTF_SOURCE, format };
    expect(await onlyInfo(doll, 'weight-sum')).toHaveLength(1);
  });
});

describe('weight-invalid', () => {
  test.each([
    [[1.2, -0.2], /negative weights \(down to -0.2\)/],
    [[0.5, Number.NaN], /not numbers/],
    [[Infinity, 0.5], /not numbers/],
  ])('finds %j', async (weights, message) => {
    const doll = new Doll();
    const patch = doll.patch('Thigh.L', 1).slice(0, 3);
    for (const vertex of patch) vertex.weights = weights;
    const finding = await onlyAlarm(doll, 'weight-invalid');
    expect(finding).toMatchObject({ vertices: doll.vertexNumbers(patch), message: expect.stringMatching(message) });
  });
});

describe('stray-weight', () => {
  const strayed = (share, doll = slidingDoll('Foot.R')) => {
    for (const vertex of doll.patch('Arm.L', 2.75, 3)) doll.weigh(vertex, { 'Hand.L': 1 - share, 'Foot.R': share });
    return doll;
  };

  test.each([0.05, 0.35, 0.7, 1])('finds %f of a hand on a foot', async (share) => {
    const doll = strayed(share);
    const finding = (await check(doll)).of('stray-weight')[0];
    expect(finding).toMatchObject({
      severity: 'warning',
      subject: 'Body / Foot.R',
      nodes: [doll.nodeNumber('Foot.R')],
      vertices: doll.vertexNumbers(doll.patch('Arm.L', 2.75, 3)),
    });
    expect(finding.metres).toBeCloseTo(share, 3);
    expect(finding.message).toMatch(/near Hand.L follow Foot.R/);
    await onlyAlarm(strayed(share, new Doll()), 'stray-weight');
  });

  test('tries the range of motion where the clips leave both joints alone', async () => {
    expect((await onlyAlarm(strayed(0.3, slidingDoll()), 'stray-weight')).pose).toBe('range-of-motion');
  });

  test('weight shared with a bone close by is info until a clip parts the two', async () => {
    const shared = (doll) => {
      const inner = doll.patch('Thigh.L', 2)[4];
      inner.position[0] = 0;
      doll.weigh(inner, { 'Foot.L': 0.6, 'Foot.R': 0.4 });
      return doll;
    };
    expect(await onlyInfo(shared(slidingDoll()), 'stray-weight')).toHaveLength(1);
    expect((await check(shared(slidingDoll('Foot.R')))).of('stray-weight')).toMatchObject([{ severity: 'warning' }]);
  });

  test.each([
    ['Pinky1.L', 0.04, 'info'],
    ['Pinky1.L', 0.1, 'warning'],
    ['Pinky1.R', 0.04, 'warning'],
  ])('weight of %s on the left thumb, at %f, is %s', async (label, share, severity) => {
    const doll = strayed(share);
    doll.node('Hand.L').label = 'Thumb3.L';
    doll.node('Foot.R').label = label;
    expect((await check(doll)).of('stray-weight')).toMatchObject([{ severity }]);
  });

  test('a wide fall-off along a chain is sound', async () => {
    const doll = new Doll();
    const chain = ['Arm.L', 'Elbow.L', 'Hand.L'];
    for (const vertex of doll.patch('Arm.L', 0, 3)) {
      const share = 0.6 * 0.6 ** vertex.at;
      const own = chain[Math.min(2, Math.floor(vertex.at))];
      doll.weigh(vertex, { Hips: share, [own]: 1 - share });
    }
    expect((await check(doll)).of('stray-weight')).toEqual([]);
  });

  test('a foot that hangs from the root is sound', async () => {
    const doll = new Doll();
    for (const [side, x] of [
      ['L', 0.1],
      ['R', -0.1],
    ]) {
      Object.assign(doll.node(`Foot.${side}`), { parent: 'Armature', translation: [x, 0.28, 0] });
    }
    expect((await check(doll)).of('stray-weight')).toEqual([]);
    // So is a boot with weight on its own shin, but not on the other.
    for (const vertex of doll.patch('Thigh.L', 2.75)) doll.weigh(vertex, { 'Foot.L': 0.6, 'Knee.L': 0.4 });
    expect((await check(doll)).of('stray-weight')).toEqual([]);
    for (const vertex of doll.patch('Thigh.L', 2.75)) doll.weigh(vertex, { 'Foot.L': 0.6, 'Knee.R': 0.4 });
    expect((await check(doll)).of('stray-weight')).toHaveLength(1);
  });
});

describe('weight-asymmetry', () => {
  const lopsided = (doll = new Doll(), share = 1) => {
    for (const vertex of doll.patch('Arm.L', 1.5)) doll.weigh(vertex, { 'Arm.L': share, 'Elbow.L': 1 - share });
    doll.turn('Elbow.L', [0, 1, 0], (frame) => 50 * Math.sin((Math.PI * frame) / 30));
    return doll;
  };

  test('names both sides', async () => {
    const doll = lopsided();
    const finding = await onlyAlarm(doll, 'weight-asymmetry');
    expect(finding.vertices).toEqual(doll.vertexNumbers([...doll.patch('Arm.L', 1.5), ...doll.patch('Arm.R', 1.5)]));
  });

  test('each mesh has a finding about its own vertices, and a waiver of the whole model covers them all', async () => {
    const doll = lopsided();
    for (const limb of ['Thigh.L', 'Thigh.R']) doll.detach(limb, 0.5, 'Legs');
    for (const vertex of doll.patch('Thigh.L', 1.5, 1.5).concat(doll.patch('Thigh.L', 2.5))) {
      doll.weigh(vertex, { 'Thigh.L': 0.2, [vertex.at < 2 ? 'Knee.L' : 'Foot.L']: 0.8 });
    }
    const result = await check(doll);
    const [arms, legs] = result.of('weight-asymmetry');
    expect(arms).toMatchObject({ severity: 'warning', subject: 'Body', magnitude: 18 });
    expect(arms.message).toMatch(/^18 vertices of Body .* 100%, most on (Arm|Elbow)/);
    expect(legs).toMatchObject({ severity: 'info', subject: 'Legs', magnitude: 36 });
    expect(legs.message).toMatch(/^36 vertices of Legs .* 20%, most on (Thigh|Knee|Foot)/);
    const waived = (upTo) =>
      applyWaivers(result, [{ rule: 'weight-asymmetry', subject: 'Legs', upTo, reason: 'Meant' }], '').waived.length;
    expect([waived(54), waived(36)]).toEqual([2, 1]);
  });

  test('a slight difference is info', async () => {
    expect(await onlyInfo(lopsided(new Doll(), 0.2), 'weight-asymmetry')).toHaveLength(1);
  });

  test('says nothing where the mesh itself differs', async () => {
    const doll = lopsided();
    for (const vertex of doll.patch('Arm.L', 1.25, 1.75)) vertex.position[2] *= 1.3;
    expect(await onlyInfo(doll, 'weight-asymmetry')).toEqual([]);
  });
});
