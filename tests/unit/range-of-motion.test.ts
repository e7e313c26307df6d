import { vec3 } from 'gl-matrix';
import { describe, expect, it } from 'vitest';
import { distinctFramesOf, framesOf } from '../../shared/analysis/sweep/frames.js';
import { createPose, samplePose, updateWorlds } from '../../shared/animation/pose.js';
import { sumBy } from '../../shared/groups.js';
import { jointMotionClip, jointMotionSteps } from '../../shared/humanoid/joint-motion.js';
import {
  rangeOfMotionAt,
  rangeOfMotionClip,
  rangeOfMotionFor,
  rangeOfMotionSteps,
} from '../../shared/humanoid/range-of-motion.js';
import { originAt } from '../../shared/math/space.js';
import { rigOf } from '../fixtures/load.js';
import { A_POSE, onBothSides, type PersonOptions, person } from '../fixtures/person.js';

async function figure(options: PersonOptions) {
  const { builder, nodes } = person(options);
  const rig = await rigOf(builder);
  const placesAt = (seconds: number, clip = rangeOfMotionClip(rig)) => {
    const pose = createPose(rig);
    samplePose(rig, clip, seconds, pose);
    updateWorlds(rig, pose);
    return Object.fromEntries(Object.entries<number>(nodes).map(([name, node]) => [name, originAt(pose.worlds, node)]));
  };
  const steps = rangeOfMotionSteps(rig).slice(jointMotionSteps(rig).length);
  const peakOf = (name: string) => placesAt(steps.find(({ label }) => label === `Whole body: ${name}`).peak);
  return { rig, steps, placesAt, peakOf };
}

const gap = (a, b) => Math.max(...Object.keys(a).map((name) => vec3.distance(a[name], b[name])));

describe("a humanoid's everyday motion", () => {
  it.each<PersonOptions>([{}, { thigh: 0.3, shin: 0.35, spines: 1, rest: A_POSE, axes: 3, detachedFeet: true }])(
    'takes each pose on the floor: %j',
    async (options) => {
      const { steps, placesAt, peakOf } = await figure(options);
      expect(steps).toHaveLength(8);
      for (let time = steps[0].peak; time < steps[7].peak; time += 2 / 30) {
        const at = placesAt(time);
        const lift = Math.min(
          ...['left', 'right'].flatMap((side) => [at[`${side}Foot`][1] - 0.08, at[`${side}Toes`][1] - 0.01]),
        );
        expect(lift).toBeGreaterThan(-0.005);
        if (time < steps[1].start || time > steps[1].end) expect(lift).toBeLessThan(0.005);
      }
      const [walk, squat, kneel, reach, crossed, fist] = [
        'walk',
        'squat',
        'kneel',
        'reach overhead',
        'arms crossed',
        'fist',
      ].map(peakOf);
      expect(walk.leftFoot[2] - walk.rightFoot[2]).toBeGreaterThan(0.3);
      expect(walk.leftHand[2]).toBeLessThan(walk.rightHand[2]);
      expect(squat.leftUpperLeg[1]).toBeLessThan(squat.leftLowerLeg[1]);
      expect(kneel.rightLowerLeg[1]).toBeCloseTo(0.05, 1);
      expect(kneel.leftFoot[1]).toBeCloseTo(0.08, 2);
      expect(reach.leftHand[1]).toBeGreaterThan(reach.headEnd[1]);
      expect(crossed.leftHand[0]).toBeLessThan(crossed.rightHand[0]);
      expect(vec3.distance(fist.leftIndexEnd, fist.leftHand)).toBeLessThan(0.09);
    },
  );

  it('is the same in any joint axes and rest pose', async () => {
    const [plain, other] = await Promise.all([{}, { axes: 7, rest: A_POSE }].map(figure));
    for (const name of ['run', 'sit', 'fist']) expect(gap(plain.peakOf(name), other.peakOf(name))).toBeLessThan(0.005);
  });

  it('follows the single joints, which it leaves as they are, and ends at rest', async () => {
    const { rig, steps, placesAt } = await figure({ rest: A_POSE, detachedFeet: true });
    for (const { peak } of jointMotionSteps(rig))
      expect(gap(placesAt(peak), placesAt(peak, jointMotionClip(rig)))).toBeLessThan(1e-6);
    for (const time of [steps[0].start, steps[7].end])
      expect(gap(placesAt(time), placesAt(0, null))).toBeLessThan(1e-6);
    expect(rangeOfMotionClip(rig).end).toBe(rangeOfMotionClip(rig).tracks[0].curves[0].times.at(-1));
    expect(rangeOfMotionClip(rig).end).toBe(steps[7].end);
    expect(rangeOfMotionAt(rig, steps[2].peak).label).toBe('Whole body: squat');
  });

  it('is the same at chosen times, on keys or between them, when it is made for those alone', async () => {
    const { rig, steps, placesAt } = await figure({ rest: A_POSE, detachedFeet: true });
    const times = steps.flatMap(({ start, peak, end }) => [start + 0.01, (start + peak) / 2, peak, end - 0.01]);
    const sparse = rangeOfMotionFor(rig, times);
    for (const time of times) expect(gap(placesAt(time), placesAt(time, sparse))).toBeLessThan(1e-6);
    const keysOf = ({ tracks }) => sumBy(tracks, ({ curves }) => curves[0].times.length);
    expect(keysOf(sparse)).toBeLessThan(keysOf(rangeOfMotionClip(rig)) / 2);
  });

  it('raises the arms past a wide head', async () => {
    const [plain, wide] = await Promise.all([{}, { headWidth: 1 }].map(figure));
    const spreadOf = ({ leftHand, leftUpperArm }) => (leftHand[0] - leftUpperArm[0]) / (leftHand[1] - leftUpperArm[1]);
    expect(spreadOf(plain.peakOf('reach overhead'))).toBeLessThan(0.4);
    expect(spreadOf(wide.peakOf('reach overhead'))).toBeGreaterThan(1.5);
  });

  it('is not given to a quadruped', async () => {
    const rest = { hips: [90, 0, 0], ...onBothSides({ UpperLeg: [-90, 0, 0], UpperArm: [0, -90, 0] }) };
    expect((await figure({ rest })).steps).toEqual([]);
  });
});

it('leaves out of a sweep only the frames whose pose it has had', async () => {
  const { rig, placesAt } = await figure({ detachedFeet: true });
  const clip = jointMotionClip(rig);
  const [all, kept] = [framesOf, distinctFramesOf].map((list) => list([clip]).map(({ time }) => placesAt(time, clip)));
  expect(kept.length).toBeLessThan(0.51 * all.length);
  for (const pose of all) expect(kept.some((other) => gap(pose, other) < 1e-6)).toBe(true);
});
