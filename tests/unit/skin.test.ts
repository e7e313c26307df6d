import fc from 'fast-check';
import { mat3, mat4, quat, vec3 } from 'gl-matrix';
import { describe, expect, test } from 'vitest';
import { composeMatrix, decomposeMatrix, ROTATION, TRANSFORM_SIZE } from '../../shared/math/transform.js';
import { createSkinned, isMirrored, skinPart, skinPositions } from '../../shared/skin/skin.js';
import { createView, poseView, updateView } from '../../shared/skin/view.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

const METHODS = ['linear', 'dual-quaternion'] as const;
const number = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((n) => n / 1000);
const triple = (of) => fc.tuple(of, of, of);
const signedScale = fc.tuple(number(0.2, 3), fc.boolean()).map(([size, flip]) => (flip ? -size : size));
const transform = fc
  .tuple(triple(number(-5, 5)), triple(number(-180, 180)), triple(signedScale), triple(number(-1, 1)))
  .map(([move, angles, scale, shear]) => [...move, ...quat.fromEuler([], ...angles), ...scale, ...shear]);
const matrixOf = (values) => {
  const out = new Float64Array(16);
  composeMatrix(values, 0, out, 0);
  return out;
};
const farthest = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
const at = (array, vertex, size = 3) => [...array.subarray(vertex * size, vertex * size + 3)];
async function bent(options, method = 'linear') {
  const rig = await rigOf(buildTube(options));
  const view = createView(rig, method);
  poseView(view, rig.clips[0], 1);
  return view;
}

test('a matrix with shear, mirroring or a zero scale survives decomposition', () => {
  fc.assert(
    fc.property(transform, fc.subarray([7, 8, 9]), (values, zeroed) => {
      const matrix = matrixOf(values.map((value, i) => (zeroed.includes(i) ? 0 : value)));
      expect(farthest(matrixOf(decomposeMatrix(matrix)), matrix)).toBeLessThan(1e-9);
    }),
  );
});

describe.each(METHODS)('%s skinning', (method) => {
  test('moves the skin by whatever moves all its joints, and normals by the inverse transpose', async () => {
    const rig = await rigOf(buildTube({ influences: 3, rings: 5, sides: 5 }));
    const geometry = { ...rig.parts[0].geometry, tangents: Float32Array.from({ length: 100 }, (_, i) => i % 2) };
    const view = createView({ ...rig, parts: [{ ...rig.parts[0], geometry }] }, method);
    const out = createSkinned(geometry);
    fc.assert(
      fc.property(transform, (values) => {
        view.pose.locals.set(values, 0);
        updateView(view);
        skinPart(view, 0, out);
        const matrix = matrixOf(values);
        const mirrored = mat4.determinant(matrix) < 0;
        const direction = (v, by) => vec3.normalize([], vec3.transformMat3([], v, by));
        expect(isMirrored(view, 0)).toBe(mirrored);
        for (let vertex = 0; vertex < 25; vertex += 3) {
          expect(
            farthest(at(out.positions, vertex), vec3.transformMat4([], at(geometry.positions, vertex), matrix)),
          ).toBeLessThan(2e-5);
          expect(
            farthest(at(out.normals, vertex), direction(at(geometry.normals, vertex), mat3.normalFromMat4([], matrix))),
          ).toBeLessThan(1e-4);
          expect(farthest(at(out.tangents, vertex, 4), direction([0, 1, 0], mat3.fromMat4([], matrix)))).toBeLessThan(
            1e-4,
          );
          expect(out.tangents[vertex * 4 + 3]).toBe(mirrored ? -1 : 1);
        }
      }),
    );
  });

  test('reads slots through each skin’s own list', async () => {
    const builder = buildTube({ secondSkin: true, influences: 3 });
    const [first, second] = builder.json.meshes.map((mesh) => mesh.primitives[0].attributes);
    second.POSITION = first.POSITION;
    const rig = await rigOf(builder);
    const view = createView(rig, method);
    poseView(view, rig.clips[0], 1);
    expect([...rig.skins[1].joints]).toEqual([3, 2, 1, 0]);
    expect(farthest(skinPositions(view, 0), skinPositions(view, 1))).toBeLessThan(1e-6);
    expect(farthest(skinPositions(view, 0), rig.parts[0].geometry.positions)).toBeGreaterThan(0.5);
  });

  test('divides weights by their sum, and counts a slot past the list or a NaN for nothing', async () => {
    const edit = (tube) => {
      tube.weights = tube.weights.map((weight, i) => [weight * 0.5, weight * 0.5, 0.3, Number.NaN][i % 4]);
      tube.slots = tube.slots.map((slot, i) => (i % 4 === 2 ? 200 : slot));
    };
    const [flawed, sound] = [await bent({ edit }, method), await bent({}, method)];
    expect(farthest(skinPositions(flawed, 0), skinPositions(sound, 0))).toBeLessThan(1e-6);
    expect(flawed.rig.parts[0].geometry.influences.slots[2]).toBe(200);
  });

  test('ignores the mesh node’s transform, except for a vertex with no weight', async () => {
    const builder = buildTube({ edit: (tube) => tube.weights.fill(0, 0, 4) });
    builder.json.nodes.find((node) => node.name === 'Tube').translation = [10, 0, 0];
    const positions = skinPositions(createView(await rigOf(builder), method), 0);
    expect(positions[0]).toBeCloseTo(10.2, 5);
    expect(positions[3]).toBeLessThan(0.2);
  });
});

test('a 120° twist halves a linear skin’s girth, and leaves a dual quaternion one whole', async () => {
  const rig = await rigOf(buildTube({ joints: 2, rings: 3 }));
  const girths = METHODS.map((method) => {
    const view = createView(rig, method);
    view.pose.locals.set(quat.fromEuler([], 0, 120, 0), TRANSFORM_SIZE + ROTATION);
    updateView(view);
    const [x, , z] = at(skinPositions(view, 0), 16);
    return Math.hypot(x, z);
  });
  expect(girths[0]).toBeCloseTo(0.1, 6);
  expect(girths[1]).toBeCloseTo(0.2, 6);
});

test('a morph is applied before skinning', async () => {
  const edit = (tube) => {
    tube.positions = tube.positions.map(
      (p, i, all) => p + tube.normals[i] * 0.15 * Math.sin((Math.PI * all[i - (i % 3) + 1]) / 2),
    );
  };
  expect(farthest(skinPositions(await bent({ morph: true }), 0), skinPositions(await bent({ edit }), 0))).toBeLessThan(
    1e-6,
  );
});

test('a socket carries its rigid child', async () => {
  const view = await bent({ socket: true });
  const part = view.rig.parts.findIndex(({ node }) => view.rig.nodes.names[node] === 'Prop');
  const local = mat4.fromRotationTranslationScale([], quat.fromEuler([], 60, 0, 0), [0, 0.5, 0], [0.4, 0.4, 0.4]);
  const world = mat4.multiply([], view.pose.worlds.subarray(3 * 16, 4 * 16), local);
  expect(view.rig.parts[part].skin).toBe(-1);
  expect(farthest(at(skinPositions(view, part), 0), vec3.transformMat4([], [0.2, 0, 0], world))).toBeLessThan(1e-6);
});

test('the twelfth influence counts', async () => {
  const edit = (tube) => {
    tube.weights = tube.weights.map((_, i) => Number(i % 12 === 11));
    tube.slots = tube.slots.map((_, i) => i % 12);
  };
  const view = await bent({ joints: 12, influences: 12, edit });
  const expected = vec3.transformMat4([], [0.2, 0, 0], view.palettes[0].matrices.subarray(11 * 16));
  expect(farthest(at(skinPositions(view, 0), 0), expected)).toBeLessThan(1e-6);
  expect(Math.abs(expected[0] - 0.2)).toBeGreaterThan(0.1);
});
