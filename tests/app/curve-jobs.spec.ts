// Jobs in the curve editor, from the first key press to the saved file.
import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { PNG } from 'pngjs';
import { animText, presetsText } from '../fixtures/anim.js';
import { buildTube } from '../fixtures/tube.js';
import { editorOf } from './curve-editor.js';
import { expect, test } from './fixture.js';

const line = (from, to) => [
  [0, from],
  [1, to],
];
const SLIDE = animText({ m_PositionCurves: [{ path: 'Armature/Joint0', keys: line([0, 0, 0], [1, 2, 0]) }] });
const PRESETS = presetsText([{ name: 'Ease', keys: line(0, 1) }]);

async function downloaded(page: Page, act: () => Promise<unknown>) {
  await page.evaluate(() => delete globalThis.showSaveFilePicker);
  const [download] = await Promise.all([page.waitForEvent('download'), act()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

test('Ctrl+S saves what is being typed, and Ctrl+Z works from a field', async ({ open, window, page }) => {
  const editor = editorOf(window);
  const value = window.field('Key value');
  await open('easing.curves', PRESETS);
  await editor.press('ArrowRight', 'ArrowRight');
  await value.fill('1,000');
  await value.press('Control+s');
  await expect(window.notices.filter({ hasText: 'not a clear number' })).toBeVisible();
  await value.fill('7.25');
  const { name, bytes } = await downloaded(page, () => value.press('Control+s'));
  expect([name, bytes.includes('value: 7.25')]).toEqual(['easing-edited.curves', true]);

  await value.fill('3');
  await value.press('Control+z');
  await expect(value).toHaveValue('7.2500');
  await value.press('Control+z');
  await expect(value).toHaveValue('1.0000');
});

test('a whole turn typed into a quaternion is played, and keys are copied and pasted', async ({ open, window }) => {
  const editor = editorOf(window);
  const still = line([0, 0, 0, 1], [0, 0, 0, 1]);
  await open('spin.anim', animText({ m_RotationCurves: [{ path: 'Top', keys: still }] }));
  await editor.channel('Rotation Y').click();
  await editor.press('ArrowRight', 'ArrowRight');
  await window.type('Key value', 360);
  await expect(editor.selection).toHaveText('Rotation Y, key 13 of 13, at frame 60: 360°');
  await window.type('Frame', 30);
  await expect(editor.channel('Rotation Y')).toContainText('180.0°');
  await expect(editor.channel('Rotation X')).toHaveText(/X0.0°/);

  await editor.press('Control+a', 'Control+c', 'Control+z');
  await expect(editor.channel('Rotation Y')).toHaveText(/Y0.0°/);
  await editor.channel('Rotation Z').click();
  await editor.press('Control+v');
  await expect(editor.selection).toHaveText('13 keys selected');
  await window.type('Frame', 60);
  await expect(editor.channel('Rotation Z')).toContainText('180.0°');
  await expect(editor.channel('Rotation Y')).toHaveText(/Y0.0°/);

  await window.type('Frame', 0);
  await editor.press('Escape', 'ArrowRight');
  await window.type('Key value', 200);
  await expect(window.notices.filter({ hasText: 'A quaternion stores no count of turns' })).toBeVisible();
});

test('Unity files open after each other and with their model, and an edited axis saves with notes on what is lost', async ({
  open,
  write,
  window,
  page,
}) => {
  const editor = editorOf(window);
  await open('first.anim', SLIDE);
  const [slide, presets] = [await write('slide.anim', SLIDE), await write('easing.curves', PRESETS)];
  await window.drop(slide);
  await window.opened('slide.anim');
  await window.drop(slide, await write('tube.glb', buildTube({ rings: 5, sides: 4 }).toGlb()));
  await window.opened('tube.glb');
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText('Wave');
  await window.drop(presets);
  await window.opened('easing.curves');
  await window.drop(slide);
  await window.opened('slide.anim');

  await editor.channel('Position X').click();
  await window.choose('Wrap', 'Loop after');
  await editor.press('ArrowRight', 'ArrowRight', 'Control+ArrowRight');
  const { bytes } = await downloaded(page, () => editor.press('Control+s'));
  expect(bytes.toString()).toContain('m_PostInfinity: 1');

  const note = (text: string) => window.notices.filter({ hasText: text });
  await window.choose('Tangents', 'Linear');
  await downloaded(page, () => editor.press('Control+s'));
  await expect(note('tangent modes such as Linear are saved as free tangents')).toBeVisible();
  // Back at frame 60, the key is one that every axis has, until it is deleted.
  await editor.press('Control+ArrowLeft');
  await downloaded(page, () => editor.press('Control+s'));
  await expect(note('each axis gets a key')).toBeHidden();
  await editor.press('Delete');
  await downloaded(page, () => editor.press('Control+s'));
  await expect(note('each axis gets a key wherever another has one')).toBeVisible();

  await window.type('Frame', 30);
  await editor.press('s', 'Control+x');
  await window.type('Frame', 45);
  await editor.press('Control+v');
  await expect(editor.selection).toContainText('Position X, key 2 of 3, at frame 45');
});

test('a curve, a colour and a ramp are saved as textures', async ({ open, window, page }) => {
  const channels = [...'rgba'].map((suffix, at) => ({
    path: 'Lamp',
    attribute: `m_Color.${suffix}`,
    classID: 108,
    keys: line(at === 0 ? 1 : 0, at === 0 ? 0 : 1),
  }));
  await open('glow.anim', animText({ m_FloatCurves: channels }));
  const bake = async (item: string) => {
    const { name, bytes } = await downloaded(page, () => window.choose('Bake', item));
    const { width, height, depth, data } = PNG.sync.read(bytes);
    return [name, width, height, depth, ...data.subarray(0, 4), ...data.subarray(-4)];
  };
  expect(await bake('Save colour strip as PNG…')).toEqual([
    'Lamp m_Color.png',
    128,
    1,
    8,
    255,
    0,
    0,
    0,
    0,
    255,
    255,
    255,
  ]);
  expect(await bake('Save curve as PNG…')).toEqual([
    'Lamp m_Color.r.png',
    expect.any(Number),
    1,
    16,
    255,
    255,
    255,
    255,
    0,
    0,
    0,
    255,
  ]);
  await expect(window.notices.filter({ hasText: 'seconds 0 to 1, values 0 to 1' })).toBeVisible();
  const json = await downloaded(page, () => window.choose('Bake', 'Save curve as JSON…'));
  const { texels, ...facts } = JSON.parse(json.bytes.toString());
  expect([json.name, texels[0], texels.at(-1)]).toEqual(['Lamp m_Color.r.json', 1, 0]);
  expect(facts).toMatchObject({ version: 1, path: 'Lamp', start: 0, end: 1, width: texels.length });
  await window.choose('Curves of', 'Weight ramp');
  expect(await bake('Save colour strip as PNG…')).toEqual([
    'Weight ramp.png',
    128,
    1,
    8,
    31,
    60,
    255,
    255,
    255,
    35,
    20,
    255,
  ]);
});

test('in a small window every tool shows, and selecting a key leaves the graph in place', async ({
  open,
  window,
  page,
}) => {
  const editor = editorOf(window);
  await page.setViewportSize({ width: 1024, height: 700 });
  await open('tube.glb', buildTube({ rings: 5, sides: 4 }).toGlb());
  await window.press('k');
  const before = await editor.graph.boundingBox();
  await editor.press('ArrowRight', 'ArrowRight');
  await window.choose('Tangents', 'Weighted');
  expect(await editor.graph.boundingBox()).toEqual(before);
  await window.choose('Bake', 'Within an error');
  expect(await editor.root.locator('.curve-tools').evaluate((bar) => bar.scrollWidth - bar.clientWidth)).toBe(0);

  await window.choose('Skinning method', 'Dual quaternion');
  await window.choose('View', 'Face orientation');
  const toolbar = page.locator('.toolbar');
  const cut = (labels: Element[]) => labels.filter((label) => label.scrollWidth > label.clientWidth).length;
  expect(await toolbar.locator('button span').evaluateAll(cut)).toBe(0);
  expect(await toolbar.evaluate((bar) => bar.scrollWidth - bar.clientWidth)).toBe(0);
});

test('undoing an edit of another clip goes to that clip, and says so', async ({ open, window, page }) => {
  const tube = buildTube({ rings: 5, sides: 4 });
  tube.json.animations.push({ ...tube.json.animations[0], name: 'Other' });
  await open('tube.glb', tube.toGlb());
  await window.press('k');
  await editorOf(window).press('ArrowRight', 'Control+ArrowUp');
  for (const [key, said] of [
    ['Control+z', /Undid “.+” in Bend/],
    ['Control+y', /Redid “.+” in Bend/],
  ] as const) {
    await window.selectClip('Other');
    await window.press(key);
    await expect(page.getByRole('option', { name: 'Bend', exact: true })).toHaveAttribute('aria-selected', 'true');
    await expect(window.notices).toContainText(said);
  }
});
