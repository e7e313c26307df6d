import fc from 'fast-check';
import { quat } from 'gl-matrix';
import { describe, expect, it } from 'vitest';
import { bakeCurve, bakeLikeUnity, sampleBaked } from '../../shared/curve/bake.js';
import { packCurves } from '../../shared/curve/compute-shader.js';
import { playable } from '../../shared/curve/curve.js';
import { valueAt } from '../../shared/curve/evaluate.js';
import { controlPoints, curveOf, keysOf } from '../../shared/curve/keys.js';
import { findKey, lookUpKey, walkToKey } from '../../shared/curve/lookup.js';
import { editCurve } from '../../shared/curve/operations.js';
import { EULER_ORDERS, eulerToQuaternion, quaternionToEuler } from '../../shared/math/euler.js';
import { anyCurve, PROBE_TIMES } from '../fixtures/curves.js';

const points = (pairs, shared = {}, wraps = {}) =>
  curveOf(
    pairs.map(([time, value]) => ({ time, value, ...shared })),
    wraps,
  );
const valuesAt = (curve, times) => times.map((time) => valueAt(curve, time));
const near = (numbers, digits = 5) => numbers.map((number) => expect.closeTo(number, digits));

describe('evaluation', () => {
  it('answers for no keys, one key and equal times', () => {
    expect(valuesAt(points([]), [-1, 1])).toEqual([0, 0]);
    expect(valuesAt(points([[1, 7]], {}, { preWrap: 'loop', postWrap: 'loop' }), [0, 1, 2])).toEqual([7, 7, 7]);
    const doubled = points([1, 1, 2, 2, 3, 3].map((time, value) => [time, value]));
    expect(valuesAt(doubled, [0, 1, 2, 3, Number.NaN])).toEqual([0, 0, 3, 5, 0]);
  });

  it.each([
    ['clamp', [0, 4, 4, 4]],
    ['loop', [3, 0, 1, 0]],
    ['ping-pong', [1, 4, 3, 0]],
  ])('wraps by %s', (wrap, expected) => {
    const ramp = points(
      [
        [1, 0],
        [2, 4],
      ],
      { inTangent: 4, outTangent: 4 },
      { preWrap: wrap, postWrap: wrap },
    );
    expect(valuesAt(ramp, [0.75, 2, 2.25, 3])).toEqual(near(expected));
  });

  it('holds the first value of a step, but flattens an infinite tangent that is a flaw', () => {
    for (const tangent of [{ outTangent: Infinity }, { inTangent: -Infinity }]) {
      const step = points(
        [
          [0, 1],
          [1, 2],
        ],
        tangent,
      );
      expect(valuesAt(playable(step), [0, 0.5, 0.999, 1])).toEqual([1, 1, 1, 2]);
      expect(valueAt(playable({ ...step, tangentModes: undefined }), 0.5)).toBe(1.5);
    }
  });

  it('lies on the Bezier of its control points, at any weights', () =>
    fc.assert(
      fc.property(anyCurve({ steps: false }), fc.integer({ min: 1, max: 99 }), (curve, percent) => {
        const keys = keysOf(curve);
        const u = percent / 100.3;
        const basis = [(1 - u) ** 3, 3 * u * (1 - u) ** 2, 3 * u * u * (1 - u), u ** 3];
        for (let at = 1; at < keys.length; at++) {
          const controls = controlPoints(keys[at - 1], keys[at]);
          const [time, value] = [0, 1].map((axis) => controls.reduce((sum, p, i) => sum + p[axis] * basis[i], 0));
          expect(valueAt(curve, time)).toBeCloseTo(value, 5);
        }
      }),
    ));

  it('finds the same key as binary search', () => {
    const gap = fc.oneof(
      fc.constant(0),
      fc.integer({ min: -7, max: 3 }).map((power) => 10 ** power),
    );
    fc.assert(
      fc.property(fc.integer({ min: -50, max: 50 }), fc.array(gap, { maxLength: 200, size: 'max' }), (start, gaps) => {
        let time = start;
        const times = Float32Array.from(gaps, (next) => {
          time += next;
          return time;
        });
        const queries = [...times].flatMap((t, at) => [t, t - 1e-9, t + 1e-9, (t + times[at + 1]) / 2, t * 0.7]);
        const all = [...queries, -Infinity, Infinity];
        const keys = all.map((t) => findKey(times, t));
        expect(all.map((t) => lookUpKey(times, Float64Array.of(t)))).toEqual(keys);
        if (times.length > 0) expect(all.map((t, at) => walkToKey(times, t, keys.at(at - 1)))).toEqual(keys);
      }),
    );
  });

  it('turns Euler angles into quaternions and back, first letter first', () => {
    const angle = fc.oneof(fc.integer({ min: -700, max: 700 }), fc.constantFrom(90, -90));
    fc.assert(
      fc.property(fc.tuple(angle, angle, angle), fc.constantFrom(...EULER_ORDERS), (angles, order) => {
        const q = new Float64Array(4);
        eulerToQuaternion(angles, order, q, 0);
        const expected = [...order].reduceRight(
          (turn, axis) => quat[`rotate${axis}`](turn, turn, (angles['XYZ'.indexOf(axis)] * Math.PI) / 180),
          [0, 0, 0, 1],
        );
        expect([...q]).toEqual(near(expected));
        expect(quaternionToEuler(q, order, angles)).toEqual(near(angles, 3));
      }),
    );
  });
});

describe('editing', () => {
  const hill = points([
    [0, 0],
    [1, 1],
    [3, 9],
    [4, 2],
  ]);
  const all = [0, 1, 2, 3];
  const withMode = (mode) => editCurve(hill, { type: 'mode', keys: all, side: 'both', mode });

  it.each([
    ['auto', [1, 2.5, -1.5, -7]],
    ['clamped-auto', [0, 4 / 3, 0, 0]],
    ['linear', [1, 4, -7, 0]],
  ])('sets %s tangents', (mode, tangents) => expect([...withMode(mode).outTangents]).toEqual(near(tangents)));

  it("stores Unity's numbers for the modes", () => {
    const modes = ['auto', 'clamped-auto', 'linear', 'constant', 'free'];
    expect(modes.map((mode) => withMode(mode).tangentModes[1])).toEqual([34, 136, 69, 103, 0]);
  });

  it('keeps auto tangents up to date when keys move or go', () => {
    const moved = editCurve(withMode('auto'), { type: 'move', keys: [1], time: 0, value: 2 });
    expect([...moved.inTangents]).toEqual(near([3, 3, -2, -7]));
    expect([...editCurve(moved, { type: 'delete', keys: [2] }).inTangents]).toEqual(near([3, 4 / 3, -1 / 3]));
  });

  it('reorders a key that passes another, and replaces one that it lands on', () => {
    expect([...editCurve(hill, { type: 'move', keys: [0], time: 2, value: 0 }).values]).toEqual([1, 0, 9, 2]);
    expect([...editCurve(hill, { type: 'move', keys: [0], time: 3, value: 0 }).values]).toEqual([1, 0, 2]);
  });

  it('turns both handles of a key until it is broken', () => {
    const turn = { type: 'tangent', key: 1, side: 'out', tangent: 5, weight: 7 };
    expect(keysOf(editCurve(withMode('auto'), turn))[1]).toMatchObject({ inTangent: 5, inMode: 'free', outWeight: 1 });
    const broken = editCurve(hill, { type: 'break', keys: [1], broken: true });
    expect(keysOf(editCurve(broken, turn))[1]).toMatchObject({ inTangent: 0, outTangent: 5, inWeight: null });
  });

  it('refuses a key that is not there, and the loss of the last', () => {
    expect(() => editCurve(hill, { type: 'delete', keys: [4] })).toThrow('no key 4');
    expect(() => editCurve(hill, { type: 'delete', keys: all })).toThrow('at least one key');
  });

  it('adds a key without changing the shape, even at the next edit', () =>
    fc.assert(
      fc.property(
        anyCurve(),
        fc.integer({ min: -20, max: 320 }),
        fc.constantFrom('free', 'auto', 'linear'),
        (given, at, mode) => {
          const curve =
            mode === 'free'
              ? given
              : editCurve(given, { type: 'mode', keys: [...given.times.keys()], side: 'both', mode });
          const time = at / 100 + 0.003;
          const added = editCurve(curve, { type: 'add', time });
          expect(added.times.length).toBe(curve.times.length + 1);
          const touched = editCurve(added, {
            type: 'move',
            keys: [added.times.indexOf(Math.fround(time))],
            time: 0,
            value: 0,
          });
          // Two handles of weight 1 make a vertical, where a rounded time means another value.
          const times = PROBE_TIMES.map((t) => t + 0.004);
          expect(valuesAt(touched, times)).toEqual(near(valuesAt(curve, times), 2.7));
        },
      ),
    ));
});

describe('baking', () => {
  it('stores both ends, and keeps its error everywhere', () =>
    fc.assert(
      fc.property(
        anyCurve({ steps: false, weighted: false }),
        fc.constantFrom('float32', 'unorm16'),
        (curve, precision) => {
          const baked = bakeCurve(curve, { error: 0.01, precision });
          expect(baked.obstacle).toBeNull();
          expect([baked.texels[0], baked.texels.at(-1)]).toEqual(near([curve.values[0], curve.values.at(-1)], 3));
          const errors = PROBE_TIMES.map((time) => Math.abs(sampleBaked(baked, time) - valueAt(curve, time)));
          expect(Math.max(...errors)).toBeLessThanOrEqual(Math.min(0.0101, baked.worstError * 1.03 + 1e-6));
        },
      ),
      { numRuns: 25 },
    ));

  const line = points(
    [
      [0, 0],
      [1, 1],
    ],
    { inTangent: 1, outTangent: 1 },
    { postWrap: 'loop' },
  );
  const ease = points([
    [0, 0],
    [1, 1],
  ]);

  it('picks the narrowest width, once', () => {
    expect([...bakeCurve(line).texels]).toEqual([0, 1]);
    // The error of a chord is |f''| h² / 8, and f'' reaches 6.
    expect(bakeCurve(ease, { error: 1e-4 }).width).toBe(88);
    expect(bakeCurve(ease, { error: 1e-4 })).toBe(bakeCurve(ease, { error: 1e-4 }));
  });

  it('puts texels on the corners of a straight-sided curve', () => {
    const keys = [0, 1 / 7, 5 / 7, 1].map((time, at) => ({ time, value: at % 2 }));
    const zigzag = { ...curveOf(keys), interpolation: 'linear' };
    expect(bakeCurve(zigzag)).toMatchObject({ width: 8, obstacle: null, worstError: expect.closeTo(0, 5) });
  });

  it('says what makes an error unreachable', () => {
    const step = bakeCurve(
      points(
        [
          [0, 0],
          [0.5, 1],
          [1, 1],
        ],
        { outTangent: Infinity },
      ),
    );
    expect(step).toMatchObject({ obstacle: 'step', worstTime: expect.closeTo(0.5, 3) });
    expect(bakeCurve(ease, { error: 1e-6, precision: 'unorm16' }).obstacle).toBe('precision');
    expect(bakeCurve(ease, { width: 4 }).obstacle).toBe('width');
  });

  it("reproduces Unity's TextureCurve", () => {
    const identity = bakeLikeUnity({ ...line, postWrap: 'clamp' });
    expect(identity).toMatchObject({ width: 128, worstError: expect.closeTo(1 / 128, 5) });
    expect(sampleBaked(identity, 1)).toBe(127 / 128);
    expect(
      sampleBaked(
        bakeLikeUnity(
          points([
            [0.25, 1],
            [0.75, 0],
          ]),
          { loop: true },
        ),
        0.9,
      ),
    ).toBeCloseTo(0.216, 3);
    expect(bakeLikeUnity(points([])).texels[5]).toBe(0);
    expect(bakeLikeUnity(points([[0, 0.1]])).texels[5]).toBe(0.0999755859375);
  });

  it('packs only finite numbers for the GPU', () =>
    fc.assert(fc.property(anyCurve(), (curve) => packCurves([curve, points([])]).keys.every(Number.isFinite))));
});
