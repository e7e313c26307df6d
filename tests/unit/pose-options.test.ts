import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { loadPosedView } from '../../main/cli/pose-options.js';
import { skinPositions } from '../../shared/skin/skin.js';
import { scratchFolder } from '../fixtures/cli.js';
import { buildTube } from '../fixtures/tube.js';

const folder = scratchFolder(afterAll);
const model = join(folder, 'tube.glb');
const builder = buildTube({ joints: 6, influences: 6, rings: 13, sides: 6 });
writeFileSync(model, builder.toGlb());
writeFileSync(
  join(folder, 'rigscope.config.json'),
  JSON.stringify({ version: 1, target: 'phone', targets: { phone: { influences: 1 } } }),
);
const positions = async (options) => skinPositions(await loadPosedView(model, options), 0);

test('--target picks a built-in or custom target, and without it the skin is as authored', async () => {
  const counts = [];
  for (const target of [undefined, 'authored', 'three', 'phone']) {
    const { perVertex, weights } = (await loadPosedView(model, { target })).influences[0];
    counts.push(weights.subarray(0, perVertex).filter(Boolean).length);
  }
  expect(counts).toEqual([6, 6, 4, 1]);
});

test('a target without dual quaternions skins linearly, and says so', async () => {
  const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
  const pose = { clip: 'Bend', time: 1, target: 'godot' };
  expect(await positions({ ...pose, method: 'dual-quaternion' })).toEqual(await positions(pose));
  expect(stderr.mock.calls).toEqual([['Godot 4 has no dual quaternion skinning, so the skin is linear.']]);
  stderr.mockRestore();
});

test('--clip names the range-of-motion clip', async () => {
  const moved = await positions({ clip: 'range-of-motion', frame: 5 });
  expect(moved).not.toEqual(await positions({}));
  expect(moved).toEqual(await positions({ clip: 'Range of motion', frame: 5 }));
  await expect(positions({ clip: 'Walk' })).rejects.toThrow('It has: 0 Bend. --clip range-of-motion plays');
});

test('--anim attaches clips after the file’s own, and the first plays unless --clip names another', async () => {
  const anim = [2, 3].map((width) => {
    const path = join(folder, `swell ${width}.glb`);
    writeFileSync(path, buildTube({ joints: 6, rings: 2, jointScale: [width, 1, 1] }).toGlb());
    return path;
  });
  const byIndex = await Promise.all(['0', '1', '2'].map((clip) => positions({ anim, clip, time: 1 })));
  expect(new Set(byIndex.map(String)).size).toBe(3);
  expect(byIndex[0]).toEqual(await positions({ clip: 'Bend', time: 1 }));
  expect(await positions({ anim, time: 1 })).toEqual(byIndex[1]);
});
