import { readFileSync } from 'node:fs';
import { validateBytes } from 'gltf-validator';
import { describe, expect, test } from 'vitest';
import { timeOfFrame } from '../../shared/rig/frames.js';
import { posedBounds, skinPositions } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';

const bytesOf = (name) => new Uint8Array(readFileSync(new URL(`../../samples/${name}`, import.meta.url)));
const [sound, flawed] = await Promise.all(
  ['figure.glb', 'figure-flawed.glb'].map((name) => rigOfFile(memoryFile(name, bytesOf(name)))),
);
const farthest = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
const clipOf = (rig, name) => rig.clips.find((clip) => clip.name === name);
const framesOf = (clip) => Array.from({ length: Math.round(clip.end * 30) + 1 }, (_, frame) => timeOfFrame(frame, 30));
const keysOf = (rig, clip, joint) =>
  clipOf(rig, clip).tracks.find((track) => rig.nodes.names[track.node] === joint).curves[0].values;

function verticesOf(rig) {
  return rig.parts
    .filter((part) => part.skin >= 0)
    .flatMap(({ skin, geometry: { vertexCount, positions, influences } }) =>
      Array.from({ length: vertexCount }, (_, vertex) => ({
        at: [...positions.subarray(vertex * 3, vertex * 3 + 3)],
        weights: Object.fromEntries(
          [0, 1, 2, 3]
            .map((i) => vertex * 4 + i)
            .filter((i) => influences.weights[i] > 0)
            .map((i) => [rig.nodes.names[rig.skins[skin].joints[influences.slots[i]]], influences.weights[i]]),
        ),
      })),
    );
}

/** How many vertices are weighted unlike an earlier one in the same place. */
function splitSeams(vertices) {
  const first = new Map(vertices.toReversed().map(({ at, weights }) => [at.join(), JSON.stringify(weights)]));
  return vertices.filter(({ at, weights }) => first.get(at.join()) !== JSON.stringify(weights)).length;
}

describe('figure.glb', () => {
  test('is under 1.2 MB, and the Khronos validator has no error or warning', async () => {
    const bytes = bytesOf('figure.glb');
    expect(bytes.length).toBeLessThan(1.2e6);
    const { issues } = await validateBytes(bytes, { maxIssues: 0 });
    expect(issues.messages.filter((message) => message.severity < 2)).toEqual([]);
  });

  test('stands 1.7 m tall on the ground, bound as it rests', () => {
    const view = createView(sound);
    const { min, max } = posedBounds(view);
    expect(min[1]).toBeCloseTo(0, 3);
    expect(max[1]).toBeCloseTo(1.7, 1);
    for (const [index, { skin, geometry }] of sound.parts.entries()) {
      if (skin >= 0) expect(farthest(skinPositions(view, index), geometry.positions)).toBeLessThan(1e-5);
    }
  });

  test('has two skins on one skeleton, a prop on a socket, and named morphs', () => {
    const [body, cape] = sound.skins.map((skin) => [...skin.joints]);
    const chest = sound.nodes.names.indexOf('Chest');
    expect(cape.length).toBeLessThan(body.length);
    expect([body.indexOf(chest), cape.indexOf(chest)]).toEqual([2, 4]);
    const socket = sound.nodes.parents[sound.parts.find((part) => part.skin < 0).node];
    expect([...body, ...cape]).not.toContain(socket);
    expect(sound.nodes.names[sound.nodes.parents[socket]]).toBe('Hand.R');
    expect(sound.meshes.flatMap((mesh) => mesh.morphNames)).toEqual(['Blink', 'Smile']);
  });

  test('is symmetric in shape and weights, with closed seams', () => {
    const vertices = verticesOf(sound);
    const place = (at) => at.map((value) => Math.round(value * 1e4) + 0).join();
    const byPlace = new Map(vertices.map(({ at, weights }) => [place(at), weights]));
    const across = (joint) => joint.replace(/\.[LR]$/, (side) => (side === '.L' ? '.R' : '.L'));
    const unmatched = vertices.filter(({ at: [x, y, z], weights }) => {
      const twin = byPlace.get(place([-x, y, z]));
      return !twin || Object.entries(weights).some(([joint, w]) => Math.abs(w - (twin[across(joint)] ?? 0)) > 1e-3);
    });
    expect(unmatched).toEqual([]);
    expect(splitSeams(vertices)).toBe(0);
  });

  test.each(['Wave', 'Idle', 'Walk', 'Jump'])('%s loops at 30 fps, and the soles stay out of the ground', (name) => {
    const clip = clipOf(sound, name);
    expect(clip).toMatchObject({ start: 0, frameRate: 30, frameRateBasis: 'inferred' });
    for (const { values, width } of clip.tracks.map((track) => track.curves[0])) {
      expect(values.slice(-width)).toEqual(values.slice(0, width));
    }
    const view = createView(sound);
    const soles = sound.parts.findLastIndex(({ geometry }) =>
      geometry.positions.some((v, i) => i % 3 === 1 && v === 0),
    );
    const lowest = framesOf(clip).map((seconds) => {
      poseView(view, clip, seconds);
      return Math.min(...skinPositions(view, soles).filter((_, i) => i % 3 === 1));
    });
    expect(Math.min(...lowest)).toBeGreaterThan(-0.008);
    if (name !== 'Jump') expect(Math.max(...lowest)).toBeLessThan(0.008);
  });
});

describe('figure-flawed.glb', () => {
  test('is legal glTF but for its unweighted vertices', async () => {
    const { issues } = await validateBytes(bytesOf('figure-flawed.glb'), { maxIssues: 0 });
    const codes = issues.messages.filter((message) => message.severity < 2).map((message) => message.code);
    expect([...new Set(codes)]).toEqual(['ACCESSOR_WEIGHTS_NON_NORMALIZED']);
  });

  test('has stray weights, an unweighted patch and a split seam', () => {
    const vertices = verticesOf(flawed);
    expect(vertices.filter(({ weights }) => weights['Foot.R'] && weights['Fingers2.L']).length).toBeGreaterThan(5);
    expect(vertices.filter(({ weights }) => Object.keys(weights).length === 0).length).toBeGreaterThan(5);
    expect(splitSeams(vertices)).toBeGreaterThan(5);
  });

  test('has a pop, a loop gap and a wrung forearm', () => {
    const changedFrames = (clip, joint) => {
      const [good, bad] = [sound, flawed].map((rig) => keysOf(rig, clip, joint));
      return [...framesOf(clipOf(sound, clip)).keys()].filter(
        (frame) => farthest(good.subarray(frame * 4, frame * 4 + 4), bad.subarray(frame * 4)) > 0.15,
      );
    };
    expect(changedFrames('Idle', 'Head')).toEqual([40]);
    expect(changedFrames('Walk', 'Chest')).toContain(32);
    expect(changedFrames('Walk', 'Chest')).not.toContain(0);
    expect(changedFrames('Wave', 'LowerArm.L')).toContain(30);
  });
});
