import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { buildTube } from '../fixtures/tube.js';

const cwd = scratchFolder(test.afterAll);

test('verify holds the GPU to the CPU as a target skins, and an unreadable file stops no other', async () => {
  writeFileSync(join(cwd, 'tube.glb'), buildTube({ joints: 14, influences: 8 }).toGlb());
  const { status, stdout, stderr } = await rigscope(
    ['verify', 'gone.glb', 'tube.glb', '--target', 'bevy', '--software'],
    { cwd },
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining('rigscope: gone.glb: There is no such file.')]);
  expect(stdout).toMatch(/^tube.glb \(as Bevy.*webgl2/);
  expect(stdout).toMatch(/Bend, frame \d+ +linear +\S+ +\d+ of \d{5} +ok/);
  // Bevy has no dual quaternions, so the two poses are drawn once each.
  expect(stdout).toContain('The GPU matches the CPU in all 2 poses.');
});
