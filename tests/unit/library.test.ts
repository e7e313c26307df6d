import { expect, test } from 'vitest';
import * as library from '../../main/library/index.js';
import { opened } from '../fixtures/re-export.js';
import { buildTube } from '../fixtures/tube.js';

const { createView, InputError, poseView, skinPositions } = library;

test('a view is posed by a name or an index, and by a time or a frame', async () => {
  const { rig } = await opened(buildTube());
  const view = createView(rig);
  const rest = skinPositions(view, 0);
  poseView(view, rig.clips[0], 0.5);
  const bent = skinPositions(view, 0);
  expect(bent).not.toEqual(rest);
  expect(skinPositions(createView(rig, { clip: 'Bend', time: 0.5 }), 0)).toEqual(bent);
  expect(skinPositions(createView(rig, { clip: 0, frame: rig.clips[0].frameRate / 2 }), 0)).toEqual(bent);
  for (const pose of [{ time: 1 }, { clip: 'Run' }, { clip: 0, time: 1, frame: 1 }, { clip: 0, time: Number.NaN }]) {
    expect(() => createView(rig, pose)).toThrow(InputError);
  }
});

test('options that would leave a rule out are refused', async () => {
  const tube = await opened(buildTube());
  const poses = await library.recordPoses(tube);
  for (const call of [
    (options) => library.runChecks(tube, options),
    (options) => library.diffFiles(tube, tube, options),
    (options) => library.recordPoses(tube, options),
    (options) => library.comparePoses(poses, tube, options),
  ]) {
    await expect(call({ target: 'unity' })).rejects.toThrow('Give the target as findProfile("unity").');
    await expect(call({ severities: { pops: 'error' } })).rejects.toThrow('Did you mean "pop"?');
    await expect(call({ severities: { pop: 'eror' } })).rejects.toThrow('Did you mean "error"?');
    await expect(call({ thresholds: { popDegrees: Number.NaN } })).rejects.toThrow(InputError);
  }
  await expect(library.diffFiles(tube, tube, { tolerance: Number.NaN })).rejects.toThrow(InputError);
  expect(() => createView(tube.rig, { target: 'unity' })).toThrow(InputError);
  expect(() => createView(tube.rig, { method: 'dualQuaternion' })).toThrow('Did you mean "dual-quaternion"?');
});

test('a threshold that is undefined has its default', async () => {
  const { findings } = await library.runChecks(await library.loadRig('samples/figure-flawed.glb'), {
    thresholds: { popDegrees: undefined },
  });
  expect(findings.filter(({ rule }) => rule === 'pop')).toMatchObject([{ subject: 'Idle / Head' }]);
});

test('every export is documented', async () => {
  const { default: page } = await import('../../docs/library.md?raw');
  expect(Object.keys(library).filter((name) => !new RegExp(`[\` ]${name}[\`(]`).test(page))).toEqual([]);
});
