import { describe, expect, test } from 'vitest';
import { findProfile } from '../../../shared/skin/targets/engines.js';
import { check, Doll, FRAMES, onlyAlarm, onlyInfo } from '../../fixtures/doll.js';

const swell = (peak) => (frame) => peak * Math.sin((Math.PI * frame) / FRAMES) ** 2;
const frames = [...Array(FRAMES + 1).keys()];

describe('collapse', () => {
  const twisted = (degrees, options = {}) => {
    const doll = new Doll(options);
    doll.turn('Elbow.L', [1, 0, 0], swell(degrees));
    return doll;
  };

  test.each([1, 3, 4, 12])('a twist leaves the cosine of half its angle, with %i rings a bone', async (rings) => {
    const doll = twisted(170, { rings });
    const finding = await onlyAlarm(doll, 'collapse');
    expect(finding).toMatchObject({ frame: 15, nodes: ['Elbow.L', 'Arm.L'].map((name) => doll.nodeNumber(name)) });
    expect(finding.magnitude).toBeCloseTo(1 - Math.cos((85 * Math.PI) / 180), 2);
    expect(finding.message).toMatch(/twists 170° against Arm.L/);
  });

  test('tells a fold from a twist', async () => {
    const doll = new Doll();
    doll.turn('Knee.L', [1, 0, 0], swell(176));
    expect((await onlyAlarm(doll, 'collapse')).message).toMatch(/bends 176°/);
  });

  test('ordinary turns, a limb scaled away and dual quaternions are sound', async () => {
    const doll = twisted(90);
    doll.turn('Knee.L', [1, 0, 0], swell(140));
    doll.key(
      'Arm.R',
      'scale',
      frames,
      frames.map((frame) => Array(3).fill(1 - swell(1)(frame))),
    );
    expect(await onlyInfo(doll, 'collapse')).toEqual([]);
    const opened = await twisted(170).open();
    opened.rig.parts[0].geometry.dualShares = new Float32Array(opened.rig.parts[0].geometry.vertexCount).fill(1);
    expect(await onlyInfo(opened, 'collapse')).toEqual([]);
  });

  test('a target without dual quaternions shows the twist that they hide', async () => {
    const opened = await twisted(170).open();
    opened.rig.parts[0].geometry.dualShares = new Float32Array(opened.rig.parts[0].geometry.vertexCount).fill(1);
    const { of } = await check(opened, { target: findProfile('godot') });
    expect(of('collapse')).toMatchObject([{ severity: 'warning', frame: 15 }]);
  });

  test('the skin between two thighs is no limb', async () => {
    const doll = new Doll();
    // The left leg's lower half hangs from the right thigh, so that a ring lies between the two.
    for (const vertex of doll.patch('Thigh.L', 0, 3))
      doll.weigh(vertex, { [vertex.at < 1 ? 'Thigh.L' : 'Thigh.R']: 1 });
    doll.turn('Thigh.L', [0, 1, 0], swell(88));
    doll.turn('Thigh.R', [0, 1, 0], swell(-88));
    expect((await check(doll)).of('collapse')).toEqual([]);
  });

  test('without clips it goes through the range of motion', async () => {
    const doll = new Doll();
    doll.tracks = [];
    expect(await onlyInfo(doll, 'collapse')).toEqual([]);
    const found = (await check(doll, { thresholds: { collapseLoss: 0.2 } })).of('collapse');
    expect(found[0]).toMatchObject({
      severity: 'warning',
      pose: 'range-of-motion',
      message: expect.stringMatching(/range of motion \(/),
    });
    expect(found[0].clip).toBeUndefined();
  });
});

describe('stretch', () => {
  const pulled = (metres, options = {}) => {
    const doll = new Doll(options);
    doll.key(
      'Hand.L',
      'translation',
      frames,
      frames.map((frame) => [0.25 + swell(metres)(frame), 0, 0]),
    );
    return doll;
  };

  test.each([2, 4, 16])('finds a hand pulled away, with %i rings a bone', async (rings) => {
    const doll = pulled(1.5, { rings });
    const finding = await onlyAlarm(doll, 'stretch');
    expect(finding).toMatchObject({ frame: 15, nodes: ['Hand.L', 'Elbow.L'].map((name) => doll.nodeNumber(name)) });
  });

  test.each(['L', 'R'])(
    'a waiver of either side covers a tear that ties, where %s is worse by a hair',
    async (worse) => {
      const doll = new Doll();
      doll.tracks = [];
      for (const [side, x] of Object.entries({ L: 1, R: -1 })) {
        for (const vertex of doll.patch('Hips', 3).filter(({ position }) => position[0] * x > 0.01))
          doll.weigh(vertex, { [`Arm.${side}`]: 1 });
        const pull = swell(side === worse ? 1.5001 : 1.5);
        const values = frames.map((frame) => [x * (0.15 + pull(frame)), 0.1, 0]);
        doll.key(`Arm.${side}`, 'translation', frames, values);
      }
      const [{ subject, aliases, magnitude }, ...others] = (await check(doll)).of('stretch');
      expect(others).toEqual([]);
      expect(subject).toBe(`Arm.${worse} / Chest`);
      expect(aliases).toEqual([{ subject: `Arm.${worse === 'L' ? 'R' : 'L'} / Chest`, magnitude }]);
    },
  );

  test('a little give, and a limb that is scaled up, are sound', async () => {
    const doll = pulled(0.1);
    doll.key(
      'Arm.R',
      'scale',
      frames,
      frames.map((frame) => Array(3).fill(1 + swell(6)(frame))),
    );
    expect(await onlyInfo(doll, 'stretch')).toEqual([]);
  });

  test.each([true, false])('a tear in a pose that the body can take fails, with clips: %s', async (hasClips) => {
    const doll = new Doll();
    if (!hasClips) doll.tracks = [];
    // The clips swing the leg too little to show this.
    for (const vertex of doll.patch('Thigh.L', 3)) doll.weigh(vertex, { Hips: 1 });
    const { of } = await check(doll, { severities: { 'stray-weight': 'off' } });
    expect(of('stretch')[0]).toMatchObject({ severity: 'error', pose: 'range-of-motion' });
  });

  test('an ear may be stretched for effect', async () => {
    const doll = pulled(1.5);
    doll.node('Hand.L').label = 'Ear';
    expect(await onlyInfo(doll, 'stretch')).toHaveLength(1);
  });

  test('a foot that hangs from the root does not tear in the range of motion', async () => {
    const doll = Object.assign(new Doll(), { tracks: [] });
    Object.assign(doll.node('Foot.L'), { parent: 'Armature', translation: [0.1, 0.28, 0], label: 'Target.L' });
    expect((await check(doll)).alarms.filter(({ rule }) => rule === 'stretch')).toEqual([]);
  });

  test('the frame of a pop is left to that rule', async () => {
    const doll = new Doll();
    doll.key(
      'Hand.L',
      'translation',
      frames,
      frames.map((frame) => [frame === 15 ? 2 : 0.25, 0, 0]),
    );
    await onlyAlarm(doll, 'pop');
  });
});
