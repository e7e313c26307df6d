import { join } from 'node:path';
import { unweightedTube } from '../fixtures/flawed-tube.js';
import { buildTube } from '../fixtures/tube.js';
import { expect, test } from './fixture.js';

const sound = buildTube().toGlb();
const flawed = unweightedTube().toGlb();

test('a folder fills in, opens a file at its fault, and keeps its place over a re-export', async ({
  window,
  page,
  host,
  write,
  scratch,
}) => {
  for (let at = 0; at < 80; at++) await write(`cast/cut ${at}.glb`, sound.subarray(0, 100));
  await write('cast/x.glb', sound);
  await write('cast/z <b>.glb', flawed);
  await host.service.showPaths([join(scratch, 'cast')]);
  const grid = page.getByRole('listbox', { name: 'Files' });
  const tile = (name) => grid.getByRole('option', { name });
  await expect(tile('cut 0.glb: Unreadable')).toBeVisible();
  expect(await grid.getByRole('option').count()).toBeLessThan(60);

  await page.keyboard.press('End');
  await expect(tile('z <b>.glb: 1 error').locator('img')).toHaveJSProperty('naturalWidth', 320);
  const scrolled = await grid.evaluate(({ scrollTop }) => scrollTop);
  await page.getByRole('list', { name: 'Faults' }).getByRole('button').click();
  await expect(page.getByRole('button', { name: /Vertices without weights/, expanded: true })).toBeVisible();
  await expect(grid).toBeHidden();
  await window.button('Back to cast').click();
  await expect(grid).toBeFocused();
  await expect(grid).toHaveJSProperty('scrollTop', scrolled);

  await window.button('error Vertices without weights 1').click();
  await expect(grid.getByRole('option')).toHaveCount(1);
  await write('cast/x.glb', flawed);
  await expect(tile('x.glb: 1 error')).toBeVisible();
  await window.choose('File', 'Close');
  await expect(window.button('Try the sample')).toBeVisible();
});

test('a folder can be chosen or dropped, in place of a character', async ({ window, page, write, scratch }) => {
  for (const name of ['a/1.glb', 'a/deep/2.glb', 'b/3.glb', 'b/4.glb']) await write(name, sound);
  const choosing = page.waitForEvent('filechooser');
  await window.button('Open folder…').click();
  await (await choosing).setFiles(join(scratch, 'a'));
  await page.getByRole('option', { name: 'deep/2.glb: Passed' }).dblclick();
  await expect(window.button('File: 2.glb')).toBeVisible();
  await window.drop(join(scratch, 'b'));
  await expect(page.getByRole('option', { name: '4.glb: Passed' })).toBeVisible();
  await page.reload();
  await expect(page.getByRole('option')).toHaveCount(2);
});
