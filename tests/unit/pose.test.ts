// The tuned per-frame code against the plain forms of the same maths.
import fc from 'fast-check';
import { mat4, quat } from 'gl-matrix';
import { expect, test } from 'vitest';
import { PROPERTY_OFFSETS } from '../../shared/animation/pose.js';
import { NO_TANGENTS } from '../../shared/curve/curve.js';
import { slerp } from '../../shared/curve/slerp.js';
import { composeMatrix, IDENTITY_MATRIX, matrixAt, TRANSFORM_SIZE } from '../../shared/math/transform.js';
import { createClip, createTrack, sampleTrack, straightTrack } from '../../shared/rig/clip.js';
import { createView, poseView, updateView } from '../../shared/skin/view.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

const rig = await rigOf(buildTube({ rings: 2, sides: 3, secondSkin: true, socket: true }));
const number = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((n) => n / 1000);
const numbers = (length, min, max) => fc.array(number(min, max), { minLength: length, maxLength: length });
const farthest = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);

test('a pose holds what its tracks give one by one, whichever of them share a table', () => {
  // The last two agree in their length, ends and middle.
  const AXES = [[1], [0, 0, 1, 1, 2, 2], [0, 2], [0, 0.5, 1, 1.5, 2], [0, 0.25, 1, 1.5, 2]];
  const track = fc
    .record({
      node: fc.nat(3),
      property: fc.constantFrom('translation', 'rotation', 'scale'),
      times: fc.constantFrom(...AXES),
      values: numbers(24, -1, 1),
      isConstant: fc.boolean(),
      extra: fc.constantFrom({}, {}, {}, { interpolation: 'step' }, { postWrap: 'loop' }),
    })
    .map(({ node, property, times, values, isConstant, extra }) => {
      const [interpolation, width] = property === 'rotation' ? ['slerp', 4] : ['linear', 3];
      const keys = {
        times: Float32Array.from(times),
        values: Float32Array.from({ length: times.length * width }, (_, at) => values[isConstant ? at % width : at]),
      };
      const curve = { interpolation, width, ...keys, inTangents: NO_TANGENTS, outTangents: NO_TANGENTS, ...extra };
      return createTrack(node, property, [curve]);
    });
  const time = fc.oneof(number(-1, 3), fc.constantFrom(0, 0.5, 1, 2, Number.NaN, Infinity));
  const view = createView(rig);
  fc.assert(
    fc.property(fc.array(track, { maxLength: 12, size: 'max' }), fc.array(time), (all, times) => {
      // They take turns with the rest pose, so that none may leave anything behind.
      const clips = [all, all.slice(3)].map((tracks) => createClip('Clip', 'file', tracks, 30));
      for (const [at, seconds] of times.entries()) {
        const clip = [clips[0], clips[0], clips[1], null][at % 4];
        const expected = rig.nodes.restLocals.slice();
        for (const one of clip?.tracks ?? []) {
          sampleTrack(one, seconds, expected, one.node * TRANSFORM_SIZE + PROPERTY_OFFSETS[one.property]);
        }
        poseView(view, clip, seconds);
        expect(farthest(view.pose.locals, expected)).toBe(0);
      }
    }),
  );
});

test('world matrices and palettes are the products that they stand for', () => {
  const view = createView(rig);
  fc.assert(
    fc.property(numbers(view.pose.locals.length, -1, 1), (locals) => {
      view.pose.locals.set(locals);
      updateView(view);
      const worldOf = (node) => {
        const local = new Float64Array(16);
        composeMatrix(locals, node * TRANSFORM_SIZE, local, 0);
        return rig.nodes.parents[node] < 0 ? local : mat4.multiply(local, worldOf(rig.nodes.parents[node]), local);
      };
      for (const node of rig.nodes.order) {
        expect(farthest(matrixAt(view.pose.worlds, node), worldOf(node))).toBeLessThan(1e-12);
      }
      for (const [skin, { joints, inverseBinds }] of rig.skins.entries()) {
        for (const [slot, node] of joints.entries()) {
          const expected = mat4.multiply([], worldOf(node), matrixAt(inverseBinds, slot));
          expect(farthest(matrixAt(view.palettes[skin].matrices, slot), expected)).toBeLessThan(1e-5);
        }
      }
    }),
  );
});

test('a rig of more nodes and slots than the kernel has room for poses, and leaves a small one as it was', async () => {
  const small = createView(rig);
  poseView(small, rig.clips[0], 1);
  const before = structuredClone([small.pose, small.palettes]);
  const large = createView(await rigOf(buildTube({ joints: 1100, rings: 2, sides: 3 })));
  // It rests in its bind pose.
  const identities = large.palettes[0].matrices.map((_, at) => IDENTITY_MATRIX[at % 16]);
  expect(identities.length).toBe(1100 * 16);
  expect(farthest(large.palettes[0].matrices, identities)).toBeLessThan(1e-4);
  // A joint list may repeat its nodes, and so outgrow the kernel after the hierarchy has been through it.
  const [{ joints, inverseBinds }] = rig.skins;
  const repeated = (array) =>
    array.constructor.from({ length: array.length * 2000 }, (_, at) => array[at % array.length]);
  const skins = [{ ...rig.skins[0], joints: repeated(joints), inverseBinds: repeated(inverseBinds) }];
  const { matrices } = createView({ ...rig, skins, parts: [] }).palettes[0];
  expect(farthest(matrices, repeated(createView(rig).palettes[0].matrices))).toBe(0);
  poseView(small, rig.clips[0], 1);
  expect([small.pose, small.palettes]).toEqual(before);
});

test('slerp turns at a steady rate, by its series for near keys and by sines for far ones', () => {
  fc.assert(
    fc.property(numbers(3, -180, 180), number(0.01, 179), number(0, 1), (angles, degrees, share) => {
      const from = quat.fromEuler([], ...angles);
      const turned = (by) => quat.rotateY([], from, (by * degrees * Math.PI) / 180);
      const out = new Float64Array(4);
      const keys = Float64Array.of(...from, ...quat.scale([], turned(1), -2));
      slerp(keys, 0, 4, Float64Array.of(share), out, Int32Array.of(0));
      expect(farthest(out, turned(share))).toBeLessThan(1e-12);
    }),
  );
});

test('a rotation above the node multiplies the sampled one from the left', () => {
  fc.assert(
    fc.property(numbers(4, -1, 1), numbers(4, -1, 1), (parentTurn, key) => {
      const values = Float32Array.from(key);
      const out = new Float64Array(5);
      sampleTrack({ ...straightTrack(0, 'rotation', Float32Array.of(0), values), parentTurn }, 0, out, 1);
      expect(farthest(out, [0, ...quat.multiply([], parentTurn, values)])).toBeLessThan(1e-12);
    }),
  );
});
