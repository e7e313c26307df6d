import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { person } from '../fixtures/person.js';
import { expect, test } from './fixture.js';

test('the figure shows the map, and corrections go into the config', async ({ open, window, page, scratch }) => {
  await open('hero.glb', person().builder.toGlb());
  const dot = (name) => page.getByRole('radio', { name, exact: true });
  const stored = async () => JSON.parse(await readFile(join(scratch, 'rigscope.config.json'), 'utf8')).overrides;
  await window.tab('Humanoid');
  await expect(page.getByText(/bones, from its joints' names\./)).toBeVisible();
  await dot('Hips: hips').click();
  await page.keyboard.press('ArrowDown');
  await expect(dot('Spine: spine')).toBeFocused();
  await expect(page.getByRole('treeitem', { selected: true })).toContainText('spine');
  await window.selectNode('neck');
  await expect(dot('Neck: neck')).toBeChecked();

  // The neck takes the head's joint, so the map waits for another head.
  await page.getByRole('option', { name: 'head Head' }).click();
  await expect(page.getByText('Not kept yet: Head must have a joint.')).toBeVisible();
  await dot('Head: no joint, required').click();
  await page.getByRole('searchbox', { name: 'Find a joint to assign' }).fill('headEnd');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await expect(page.getByText(/with the config's corrections/)).toBeVisible();
  await expect(dot('Head: headEnd, corrected')).toBeChecked();
  expect(await stored()).toEqual([{ files: 'hero.glb', humanoid: { neck: 'head', head: 'headEnd' } }]);

  await window.button('Not a humanoid').click();
  await expect(page.getByText('Not a humanoid, as the config says.')).toBeVisible();
  await window.button('Reset all').click();
  await expect(dot('Neck: neck')).toBeVisible();
  expect(await stored()).toEqual([]);
});
