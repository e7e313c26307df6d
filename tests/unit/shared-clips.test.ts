import { expect, test } from 'vitest';
import { receiveClip, shareClip } from '../../main/workers/shared-clips.js';
import { createPose, samplePose } from '../../shared/animation/pose.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

const arraysIn = (data): Uint8Array[] =>
  ArrayBuffer.isView(data)
    ? [data as Uint8Array]
    : typeof data === 'object'
      ? Object.values(data ?? {}).flatMap(arraysIn)
      : [];

test('a clip plays the same on both sides once it is shared, and takes none of its file along', async () => {
  const builder = buildTube({ joints: 3, morph: true });
  const { samplers, channels } = builder.json.animations[0];
  // A cubic track goes in no table.
  const input = builder.addAccessor(Float32Array.of(0, 1), 'SCALAR', { bounds: true });
  const output = builder.addAccessor(
    Float32Array.from({ length: 18 }, (_, at) => at / 9),
    'VEC3',
  );
  channels.push({
    target: { node: 1, path: 'scale' },
    sampler: samplers.push({ input, output, interpolation: 'CUBICSPLINE' }) - 1,
  });
  const rig = await rigOf(builder);
  const posesOf = (clip) =>
    [0, 0.3, 0.5, 0.9, 2].map((time) => {
      const pose = createPose(rig);
      samplePose(rig, clip, time, pose);
      return pose;
    });
  const [clip] = rig.clips;
  const expected = posesOf(clip);

  const received = structuredClone(shareClip(clip));
  receiveClip(received);
  expect([received.tables.length, received.clip.tracks.length]).not.toContain(0);
  expect(arraysIn(received).filter(({ buffer }) => !(buffer instanceof SharedArrayBuffer))).toEqual([]);
  expect(posesOf(received.clip)).toEqual(expected);
  expect(posesOf(clip)).toEqual(expected);
});
