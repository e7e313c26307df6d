import { buildTube } from '../fixtures/tube.js';
import { expect, test } from './fixture.js';

test('a file opened from disk is shown', async ({ window, open }) => {
  await open('tube.glb', buildTube().toGlb());
  await expect(window.row('Joint0')).toBeVisible();
});
