import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { quat, vec3 } from 'gl-matrix';
import { expect, test } from 'vitest';
import { compileKernels, KERNEL_MODULES } from '../../scripts/build-kernel.js';
import { ROTATION, TRANSFORM_SIZE } from '../../shared/math/transform.js';
import { fastPositions, getKernel } from '../../shared/skin/fast.js';
import { EdgeScreen } from '../../shared/skin/kernel/edge-screen.js';
import { skinPositions } from '../../shared/skin/skin.js';
import { createView, poseView, updateView } from '../../shared/skin/view.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

const METHODS = ['linear', 'dual-quaternion', 'file'] as const;
const { batch, capacity } = getKernel();

function expectSame(view, part = 0) {
  const [plain, fast] = [skinPositions(view, part), fastPositions(view, part)];
  const size = plain.reduce((most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most), 1);
  const agrees = (value, i) =>
    Number.isFinite(value) ? Math.abs(value - fast[i]) <= 4e-6 * size : !Number.isFinite(fast[i]);
  expect(plain.findIndex((value, i) => !agrees(value, i))).toBe(-1);
}

/** The tube's rig with random vertices in its first part, and `morphCount` morphs that each move a share of them. */
function scramble(rig, random, { vertexCount, perVertex, morphCount = 0, density = 0.5 }) {
  const floats = (length, of) => Float32Array.from({ length }, of);
  const entries = Array.from({ length: vertexCount }, () =>
    Array.from({ length: morphCount }, (_, morph) => morph).filter(() => random() < density),
  );
  const starts = new Uint32Array(vertexCount + 1);
  for (const [vertex, own] of entries.entries()) starts[vertex + 1] = starts[vertex] + own.length;
  const deltas = floats(starts[vertexCount] * 3, () => (random() - 0.5) / morphCount);
  const geometry = {
    ...rig.parts[0].geometry,
    vertexCount,
    positions: floats(vertexCount * 3, () => random() * 4 - 2),
    influences: {
      perVertex,
      // Some slots are past the list's end, and some vertices have no weight.
      slots: Uint16Array.from({ length: vertexCount * perVertex }, () => random() * (rig.skins[0].joints.length + 1)),
      weights: floats(vertexCount * perVertex, () => (random() < 0.4 ? 0 : random())),
    },
    dualShares: floats(vertexCount, () => Math.min(1, Math.max(0, random() * 2 - 0.5))),
    morphs: morphCount ? { starts, morphs: Uint32Array.from(entries.flat()), positions: deltas } : null,
  };
  const { node } = rig.parts[0];
  const nodes = {
    ...rig.nodes,
    morphStarts: rig.nodes.morphStarts.map((_, at) => (at > node ? morphCount : 0)),
    restMorphs: Float64Array.from({ length: morphCount }, () => (random() < 0.3 ? 0 : random() * 2 - 0.5)),
  };
  return { ...rig, nodes, parts: [{ ...rig.parts[0], geometry }, ...rig.parts.slice(1)] };
}

function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

const tube = await rigOf(buildTube({ joints: 5, rings: 3, sides: 3, secondSkin: true, socket: true }));

test('the committed kernels are what their source compiles to', async () => {
  for (const module of KERNEL_MODULES) {
    const committed = readFileSync(module, 'utf8').replaceAll('\r\n', '\n');
    expect(committed, 'Run `npm run kernel`.').toBe(await compileKernels(module));
  }
}, 60_000);

test('the kernel matches the reference for any method, pose, morphs and influence count', () => {
  const shape = fc.record({
    vertexCount: fc.oneof({ arbitrary: fc.integer({ min: 1, max: 40 }), weight: 6 }, fc.constantFrom(batch, batch + 1)),
    perVertex: fc.integer({ min: 1, max: 13 }),
    morphCount: fc.nat(4),
  });
  fc.assert(
    fc.property(shape, fc.constantFrom(...METHODS), fc.integer({ min: 1, max: 2 ** 30 }), (sizes, method, seed) => {
      const random = seeded(seed);
      const view = createView(scramble(tube, random, sizes), method);
      const signed = (size) => (random() * 2 - 1) * size;
      for (let node = 0; node < tube.nodes.count; node++) {
        const rotation = quat.fromEuler([], signed(180), signed(180), signed(180));
        const scale = [0, 1, 2].map(() => (1 + signed(0.3)) * (random() < 0.1 ? -1 : 1));
        const local = [signed(1), signed(1), signed(1), ...rotation, ...scale, signed(0.2), 0, signed(0.2)];
        view.pose.locals.set(local, node * TRANSFORM_SIZE);
      }
      updateView(view);
      for (const part of view.rig.parts.keys()) expectSame(view, part);
    }),
  );
});

test.each([
  ['influences', { vertexCount: 700, perVertex: 200 }],
  ['morph entries', { vertexCount: 700, perVertex: 4, morphCount: 200, density: 1 }],
  ['morphs, even for one vertex,', { vertexCount: 2, perVertex: 4, morphCount: capacity + 1, density: 1 }],
])('more %s than a batch has room for give the same skin', (_, sizes) => {
  const view = createView(scramble(tube, seeded(7), sizes));
  poseView(view, tube.clips[0], 1);
  expectSame(view);
});

test.each(METHODS)(
  'weights that a target leaves undivided count as they are, in runs and out of them (%s)',
  (method) => {
    const random = seeded(11);
    const rig = scramble(tube, random, { vertexCount: batch + 50, perVertex: 5 });
    // Few kinds of vertex, so that neighbours often differ only in one slot, in their count, or in a lone weight.
    const WEIGHTS = [[], [1], [0.5], [2 ** -20], [1, 0.5], [1, -0.25], [0.5, 0.2, 0.1], [0.3, 0.3, 0.2, 0.2, 0.1]];
    const { slots, weights } = rig.parts[0].geometry.influences;
    slots.set(slots.map(() => (random() < 0.9 ? 1 : 2)));
    weights.fill(0);
    for (let at = 0; at < weights.length; at += 5) weights.set(WEIGHTS[Math.floor(random() * WEIGHTS.length)], at);
    const view = createView(rig, method, {
      id: 'raw',
      label: 'Raw',
      influences: (_, part) => part.geometry.influences,
    });
    for (const seconds of [0.4, 1]) {
      poseView(view, tube.clips[0], seconds);
      expectSame(view);
    }
  },
);

test('at half a turn, dual quaternions take the side that the reference takes', async () => {
  const view = createView(await rigOf(buildTube({ rings: 9, sides: 3 })), 'dual-quaternion');
  const random = seeded(3);
  for (let round = 0; round < 200; round++) {
    view.pose.locals.set(quat.fromEuler([], random() * 360, random() * 360, 0), ROTATION);
    view.pose.locals.set([0, 1, 0, 0], 2 * TRANSFORM_SIZE + ROTATION);
    updateView(view);
    expectSame(view);
  }
});

test.each(METHODS)('a joint or vertex that is not finite spoils only its own skin (%s)', (method) => {
  const view = createView(scramble(tube, seeded(5), { vertexCount: 60, perVertex: 2, morphCount: 2 }), method);
  view.rig.parts[0].geometry.positions.fill(Number.NaN, 30, 33);
  view.palettes[0].matrices.fill(Number.NaN, 0, 16);
  view.palettes[0].duals.fill(Number.NaN, 0, 20);
  expect(skinPositions(view, 0).filter(Number.isFinite).length).toBeGreaterThan(60);
  expectSame(view);
});

test('the edge screen passes a group exactly when one of its edges is stretched', () => {
  const sizes = fc.array(fc.nat(9), { minLength: 1 });
  fc.assert(
    fc.property(sizes, fc.integer({ min: 1, max: 2 ** 30 }), (counts, seed) => {
      const random = seeded(seed);
      const starts = Uint32Array.from([0, ...counts.keys()], (_, at) => counts.slice(0, at).reduce((a, b) => a + b, 0));
      const ends = Uint32Array.from({ length: starts.at(-1) * 2 }, () => random() * 20);
      const lengths = Float64Array.from({ length: starts.at(-1) }, () => 0.1 + random());
      const screen = new EdgeScreen({ starts, ends, lengths }, 20);
      screen.positions.set(screen.positions.map(random));
      const pointAt = (end) => screen.positions.subarray(ends[end] * 3);
      const ratios = lengths.map((length, edge) => vec3.distance(pointAt(edge * 2), pointAt(edge * 2 + 1)) / length);
      for (const group of counts.keys()) {
        const most = Math.max(0, ...ratios.subarray(starts[group], starts[group + 1]));
        expect(screen.mayExceed(group, most * (1 - 1e-12))).toBe(most > 0);
        expect(screen.mayExceed(group, most * 1.001)).toBe(false);
      }
    }),
  );
});
