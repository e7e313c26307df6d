import fc from 'fast-check';
import { quat, vec3 } from 'gl-matrix';
import { describe, expect, it } from 'vitest';
import { tPoseOf } from '../../shared/humanoid/t-pose.js';
import { degreesBetween, quaternionOf } from '../../shared/math/euler.js';
import { originAt } from '../../shared/math/space.js';
import { rotationOf } from '../../shared/math/transform.js';
import { rigOf } from '../fixtures/load.js';
import { A_POSE, onBothSides, type PersonOptions, person, stride } from '../fixtures/person.js';

/** Every joint must be where the generator's own T-pose has it, and turned as it is there. */
async function expectTPose(options: PersonOptions, degrees = 0.2) {
  const { builder, bones, nodes, worldsIn } = person(options);
  const tPose = tPoseOf(await rigOf(builder), bones);
  const truth = worldsIn({});
  for (const [name, node] of Object.entries<number>(nodes)) {
    expect(degreesBetween(tPose.rotations[node], rotationOf(truth[node])), name).toBeLessThan(degrees);
    expect(vec3.distance(tPose.positions[node], originAt(truth[node])), name).toBeLessThan(degrees / 50);
  }
  return tPose;
}

describe('the T-pose', () => {
  it('undoes lowered arms, bent elbows, turned palms and curled fingers, in any joint axes', async () => {
    const angle = (min, max) => fc.integer({ min, max });
    const property = fc.asyncProperty(
      fc.tuple(fc.nat(999), angle(-80, 20), angle(-90, -25), angle(-80, 80), angle(-80, 0)),
      async ([axes, drop, elbow, palm, curl]) => {
        const arms = { UpperArm: [palm / 2, 0, drop], LowerArm: [0, elbow, 0], Hand: [palm, 0, 10] };
        await expectTPose({
          axes,
          rest: onBothSides({ ...arms, RingProximal: [0, 0, curl], RingDistal: [0, 0, curl] }),
        });
      },
    );
    await fc.assert(property, { numRuns: 20 });
  });

  it('closes spread legs and leaves the feet flat on the floor, attached or not', async () => {
    const shift = [0, 0.87 * (Math.cos(Math.PI / 18) - 1), 0];
    const rest = { shift, ...onBothSides({ UpperLeg: [0, 0, 10], Foot: [0, 0, -10] }) };
    for (const detachedFeet of [false, true]) {
      const { legLength, floor } = await expectTPose({ axes: 1, rest, detachedFeet });
      expect([legLength, floor]).toEqual([expect.closeTo(0.87, 5), 0]);
    }
  });

  it('levels the feet of a capture whose legs are splayed', async () => {
    const shift = [0, 0.87 * (Math.cos(Math.PI / 9) - 1), 0];
    await expectTPose({ axes: 1, bind: null, rest: { shift, ...onBothSides({ UpperLeg: [0, 0, 20] }) } });
  });

  it.each([
    ['faces backwards', [0, 180, 0]],
    ['is turned', [0, 30, 0]],
    ['is Z-up', [90, 0, 0]],
    ['lies on its side', [0, 0, 90]],
  ])('has the frame of a character that %s', async (_, degrees) => {
    const rotation = quaternionOf(degrees);
    const { frame } = await expectTPose({ axes: 2, rest: A_POSE, rotation });
    expect(Math.abs(quat.dot(frame, rotation))).toBeCloseTo(1, 6);
  });

  it('starts from the bind pose where the rest is a frame of a clip', async () => {
    await expectTPose({ axes: 3, rest: { ...stride(0.2), shift: [0, 0, 0], head: [20, 40, 0] }, bind: A_POSE });
  });

  it('finds it from the clip in a file that has only that', async () => {
    await expectTPose({ axes: 4, rest: stride(0.2), bind: null, motion: stride }, 2);
  });
});
