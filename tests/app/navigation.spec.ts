import { readFile } from 'node:fs/promises';
import { PNG } from 'pngjs';
import { buildTube } from '../fixtures/tube.js';
import { isTube, tubeExtent } from './expected.js';
import { expect, test } from './fixture.js';

/** From the front it is 0.9 m wide, from the side 0.4 m, and 2 m tall. */
const twins = () => buildTube({ secondSkin: true }).toGlb();

test('axis views, both presets and the keyboard move the camera', async ({ window, open, page }) => {
  await open('tube.glb', twins());
  await window.press('a');
  const shape = ({ width, height }) => width / height;
  await window.choose('Camera', 'Right');
  expect(shape(await tubeExtent(window))).toBeCloseTo(0.2, 1);
  await window.press('Numpad7');
  expect(shape(await tubeExtent(window))).not.toBeCloseTo(0.2, 1);
  await window.press('Numpad1');
  const front = await tubeExtent(window);
  expect(shape(front)).toBeCloseTo(0.45, 1);

  const after = async (modifier, button, by, frameAll) => {
    if (modifier) await page.keyboard.down(modifier);
    await window.drag(await window.point(0.2, 0.5), by, button);
    if (modifier) await page.keyboard.up(modifier);
    const extent = await tubeExtent(window);
    await window.press('Numpad1', frameAll);
    return extent;
  };
  const expectPreset = async (frameAll, orbit, pan, zoom) => {
    expect(shape(await after(...orbit, [225, 0], frameAll))).toBeCloseTo(0.2, 1);
    expect(Math.abs((await after(...pan, [80, 0], frameAll)).left - front.left - 80)).toBeLessThan(2);
    expect((await after(...zoom, [0, 139], frameAll)).height / front.height).toBeCloseTo(0.5, 1);
  };
  await expectPreset('a', ['Alt', 'left'], ['Alt', 'middle'], ['Alt', 'right']);
  await window.choose('Settings', 'Blender');
  await expectPreset('Home', [null, 'middle'], ['Shift', 'middle'], ['Control', 'middle']);
  await window.press('ArrowRight', 'ArrowRight', 'ArrowLeft');
  await expect(window.field('Frame')).toHaveValue('1');
  await window.press('ArrowLeft');

  await page.mouse.wheel(0, 300);
  await expect.poll(async () => (await tubeExtent(window)).height).toBeLessThan(front.height * 0.8);
  await window.press('Home', '-', '-', ...Array(6).fill('Control+ArrowLeft'));
  const turned = await tubeExtent(window);
  expect([shape(turned), turned.height < front.height * 0.85]).toEqual([expect.closeTo(0.2, 1), true]);
});

test('the shortcut sheet follows the preset, and a picture is saved as it is seen', async ({ window, open, page }) => {
  await open('tube.glb', twins());
  await window.press('?');
  const sheet = page.getByRole('dialog', { name: 'Shortcuts' });
  const keyOf = (label) => sheet.locator('p', { has: page.getByText(label, { exact: true }) }).locator('kbd');
  await expect(keyOf('Move')).toHaveText('W');
  await sheet.getByRole('button', { name: 'Blender' }).click();
  await expect(keyOf('Move')).toHaveText('G');
  await expect(keyOf('Add key')).toHaveText(['S', 'I', 'Insert']);
  await page.keyboard.press('Escape');
  await expect(window.viewport).toBeFocused();

  await window.type('Frame', 7);
  const [download] = await Promise.all([page.waitForEvent('download'), window.button('Save picture').click()]);
  expect(download.suggestedFilename()).toBe('tube Bend 7.png');
  const { data } = PNG.sync.read(await readFile(await download.path()));
  let saved = 0;
  for (let at = 0; at < data.length; at += 4) if (isTube(data[at], data[at + 1], data[at + 2])) saved++;
  expect(saved / (await window.findPixels(isTube)).length).toBeCloseTo(1, 1);
});

test('layout and settings are remembered', async ({ window, open, page, host }) => {
  await open('tube.glb', twins());
  const divider = page.getByRole('separator', { name: 'Resize the outliner' });
  const { x } = await divider.boundingBox();
  await window.drag([x, 300], [90, 0]);
  await window.choose('Settings', 'Colour-blind safe');
  await page.getByTitle('Skeleton (X)').click();
  const stored = async () => (await page.request.get(new URL('api/settings', host.url).href)).json();
  await expect.poll(stored).toMatchObject({ skeleton: true });

  await page.reload();
  await expect(window.button('File: tube.glb')).toBeVisible();
  await expect(page.getByTitle('Skeleton (X)')).toHaveAttribute('aria-pressed', 'true');
  expect(Math.abs((await divider.boundingBox()).x - x - 90)).toBeLessThan(2);
  await window.button('Settings').click();
  await expect(page.getByRole('menuitemradio', { name: 'Colour-blind safe' })).toBeChecked();
});

test('Tab reaches every panel, and each stop has a name', async ({ window, open, page }) => {
  await open('tube.glb', twins());
  await window.button('File: tube.glb').focus();
  const stops = [];
  while (stops.at(-1) !== 'Playhead' && stops.length < 100) {
    await page.keyboard.press('Tab');
    stops.push(await page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent));
  }
  expect(stops).toEqual(
    expect.arrayContaining(['Search nodes', 'Hierarchy', 'Clips', 'Viewport', 'Move', 'Frame', 'Playhead']),
  );
  expect(stops).not.toContain('');
});

test('only a tap on Alt alone is left to the menu bar', async ({ window, open, page }) => {
  await open('tube.glb', twins());
  await page.evaluate(() => {
    globalThis.taken = [];
    addEventListener('keyup', (event) => event.key === 'Alt' && globalThis.taken.push(event.defaultPrevented));
  });
  await window.press('Alt+H', 'Alt', 'Alt+Shift+R', 'Alt');
  expect(await page.evaluate(() => globalThis.taken)).toEqual([true, false, true, false]);
});
