import fc from 'fast-check';
import { mat4, vec3 } from 'gl-matrix';
import { describe, expect, it } from 'vitest';
import { storedBindPose } from '../../shared/animation/bind-pose.js';
import {
  applyHandPose,
  isPosed,
  NO_HAND_POSE,
  offsetTo,
  withMorph,
  withOffset,
} from '../../shared/animation/hand-pose.js';
import { createPose, samplePose } from '../../shared/animation/pose.js';
import { localChannels } from '../../shared/inspect/explain-joint.js';
import { degreesBetween, degreesOf, quaternionOf } from '../../shared/math/euler.js';
import { matrixAt } from '../../shared/math/transform.js';
import { skinPositions } from '../../shared/skin/skin.js';
import { createView, updateView } from '../../shared/skin/view.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

const near = (values, digits = 4) => Array.from(values, (value) => expect.closeTo(value, digits));
const triple = (min, max) => fc.array(fc.double({ min, max, noNaN: true }), { minLength: 3, maxLength: 3 });
const angle = fc.oneof(fc.integer({ min: -720, max: 720 }), fc.constantFrom(-180, -90, 0, 90, 180, 270));
const angles = fc.tuple(angle, angle, angle);

describe('Euler angles', () => {
  it('turn about X first, then Y, then Z', () => {
    expect(vec3.transformQuat([], [0, 1, 0], quaternionOf([90, 90, 0]))).toEqual(near([1, 0, 0]));
    expect(vec3.transformQuat([], [0, 0, 1], quaternionOf([0, 90, 90]))).toEqual(near([0, 1, 0]));
  });

  it('give the rotation back, at gimbal lock too', () => {
    fc.assert(
      fc.property(angles, (degrees) => {
        const found = degreesOf(quaternionOf(degrees));
        expect(Math.abs(found[1])).toBeLessThanOrEqual(90);
        expect(degreesBetween(quaternionOf(found), quaternionOf(degrees))).toBeLessThan(1e-4);
      }),
      { numRuns: 500 },
    );
  });

  it('read as they were typed', () => {
    fc.assert(
      fc.property(angles, (degrees) => {
        expect(degreesOf(quaternionOf(degrees), degrees)).toEqual(near(degrees));
      }),
      { numRuns: 500 },
    );
  });

  it('put the whole turn on X for a float32 key at gimbal lock', () => {
    expect(degreesOf(Float32Array.from(quaternionOf([35, 90, 0])))).toEqual(near([35, 90, 0], 3));
  });

  it('measure the short way round', () => {
    expect(degreesBetween(quaternionOf([0, 0, 170]), quaternionOf([0, 0, -170]))).toBeCloseTo(20, 6);
  });
});

describe('posing by hand', () => {
  it('reaches any typed value from any frame', async () => {
    const rig = await rigOf(buildTube({ jointScale: [1, 2, 0.5] }));
    const time = fc.double({ min: 0, max: 1, noNaN: true });
    fc.assert(
      fc.property(time, triple(-5, 5), angles, triple(0.1, 4), (seconds, translation, degrees, scale) => {
        const pose = createPose(rig);
        samplePose(rig, rig.clips[0], seconds, pose);
        let hand = NO_HAND_POSE;
        for (const [property, value] of Object.entries({ translation, rotation: quaternionOf(degrees), scale }))
          hand = withOffset(hand, 2, offsetTo(pose, 2, property, value));
        applyHandPose(rig, hand, pose);
        expect(localChannels(pose, 2, degrees)).toEqual({
          translation: near(translation),
          degrees: near(degrees, 2),
          scale: near(scale),
        });
      }),
    );
  });

  it('replaces a morph, and leaves earlier poses as they were', async () => {
    const rig = await rigOf(buildTube({ morph: true }));
    const pose = createPose(rig);
    applyHandPose(rig, withMorph(NO_HAND_POSE, 0, 0.7), pose);
    expect([...pose.morphs]).toEqual([0.7]);
    const moved = withOffset(NO_HAND_POSE, 1, { translation: [1, 0, 0] });
    expect([NO_HAND_POSE, moved, withOffset(moved, 1, null)].map(isPosed)).toEqual([false, true, false]);
  });
});

describe('the bind pose', () => {
  const boundPositions = (rig, part = 0) => {
    const view = createView(rig);
    view.pose.locals.set(storedBindPose(rig).locals);
    updateView(view);
    return [...skinPositions(view, part)];
  };
  const small = { rings: 5, sides: 3 };

  it('undoes any posing of the rest pose, for every skin', async () => {
    const joint = fc.record({ translation: triple(-1, 1), rotation: angles.map(quaternionOf), scale: triple(0.5, 2) });
    await fc.assert(
      fc.asyncProperty(fc.array(joint, { minLength: 3, maxLength: 3 }), async (joints) => {
        const tube = buildTube({ ...small, secondSkin: true });
        for (const [i, transform] of joints.entries()) Object.assign(tube.json.nodes[i + 1], transform);
        // Where most joints agree on another place for the mesh, that is where it was bound.
        tube.json.nodes[2].translation[0] += 3;
        tube.json.nodes[3].translation[0] += 3;
        const rig = await rigOf(tube);
        for (const part of [0, 1]) expect(boundPositions(rig, part)).toEqual(near(rig.parts[part].geometry.positions));
      }),
      { numRuns: 30 },
    );
  });

  it('is the rest pose when an up axis and a unit are folded into the matrices', async () => {
    const rig = await rigOf(buildTube(small));
    const folded = mat4.fromRotationTranslationScale([], quaternionOf([-90, 0, 0]), [0, 3, 0], [100, 100, 100]);
    for (const slot of [0, 1, 2, 3]) {
      const matrix = matrixAt(rig.skins[0].inverseBinds, slot);
      mat4.multiply(matrix, matrix, folded);
    }
    expect([...storedBindPose(rig).worlds]).toEqual(near(createPose(rig).worlds));
  });

  it('leaves a joint at rest whose matrix has no inverse', async () => {
    const rig = await rigOf(buildTube(small));
    matrixAt(rig.skins[0].inverseBinds, 2).fill(0);
    matrixAt(rig.skins[0].inverseBinds, 3).fill(Number.NaN);
    expect([...storedBindPose(rig).worlds]).toEqual(near(createPose(rig).worlds));
  });
});
