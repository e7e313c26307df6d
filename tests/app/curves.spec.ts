import { join } from 'node:path';
import { animText, presetsText } from '../fixtures/anim.js';
import { buildTube } from '../fixtures/tube.js';
import { editorOf } from './curve-editor.js';
import { expect, test } from './fixture.js';

// Each test takes many steps, and a busy machine draws every one of them slowly.
test.slow();

const SWING = animText({
  m_EulerCurves: [
    {
      path: 'Armature/Joint0/Joint1',
      keys: [
        [0, [0, 0, 0]],
        [0.5, [0, 0, 40]],
        [1, [0, 0, 0]],
      ],
    },
  ],
  m_FloatCurves: [
    {
      path: 'Lamp',
      attribute: 'm_Intensity',
      classID: 108,
      keys: [
        [0, 1],
        [1, 2],
      ],
    },
  ],
});

test('a tangent dragged in a dropped .anim moves the character live, and both saved files play the same', async ({
  open,
  write,
  window,
  page,
  scratch,
}) => {
  const editor = editorOf(window);
  const tube = buildTube({ rings: 5, sides: 4 }).toGlb();
  const bend = async () => Number(await window.field('Rotation Z').inputValue());
  const motion = async () => {
    await window.selectClip('Wave');
    await window.press('Shift+ArrowLeft');
    await window.selectNode('Joint1');
    await window.tab('Selection');
    const angles = [];
    for (const seconds of [0.2, 0.7, 0.9]) {
      await window.type('Frame', seconds * Number(await window.field('Frames a second').inputValue()));
      angles.push(await bend());
    }
    return angles;
  };
  const save = async (item: string, name: string) => {
    const [download] = await Promise.all([page.waitForEvent('download'), window.choose('Save curves', item)]);
    await download.saveAs(join(scratch, name));
    return join(scratch, name);
  };
  await page.evaluate(() => delete globalThis.showSaveFilePicker);

  await open('tube.glb', tube);
  await window.drop(await write('swing.anim', SWING));
  await expect(window.notices).toContainText('1 name unbound: Lamp');
  await window.press('Shift+ArrowLeft', 'k');
  await expect(editor.channel('Lamp')).toContainText('unbound');
  const before = await motion();
  // Unity's Z turns the other way.
  expect(before).toEqual([-14.08, -25.92, -4.16]);

  await window.type('Frame', 42);
  await editor.press('ArrowRight', 'ArrowLeft');
  await expect(editor.selection).toHaveText('Rotation Z, key 2 of 3, at frame 30: 40°');
  const [x, y] = await editor.outHandle();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x, y + 30, { steps: 2 });
  await expect.poll(bend).toBeGreaterThan(before[1] + 3);
  await page.mouse.up();
  const after = await motion();
  expect(after[0]).toBeLessThan(before[0] - 3);

  const [anim, glb] = [await save('Save clip as .anim…', 'saved.anim'), await save('Save as GLB…', 'saved.glb')];
  await window.press('Control+z');
  await expect.poll(bend).toBe(before[2]);
  // The added clip is unsaved work too, which opening another file would ask about.
  await window.press('Control+z');
  await expect(window.button('File: tube.glb')).toBeVisible();

  await open('fresh.glb', tube);
  await window.drop(anim);
  expect(await motion()).toEqual(after);
  await window.press('Control+z');
  await expect(window.button('File: fresh.glb')).toBeVisible();
  await window.drop(glb);
  await window.opened('saved.glb');
  for (const [at, angle] of (await motion()).entries()) expect(angle).toBeCloseTo(after[at], 1);
});

test('a lone .anim says why nothing moves, and its keys can be added, moved, stepped, weighted and baked', async ({
  open,
  window,
  page,
}) => {
  const editor = editorOf(window);
  await open(
    'glow.anim',
    animText({
      m_FloatCurves: [
        {
          path: 'Lamp',
          attribute: 'm_Intensity',
          classID: 108,
          keys: [
            [0, 0],
            [0.5, 2],
            [1, 1],
          ],
        },
      ],
    }),
  );
  await expect(window.notices).toContainText('holds only curves, so no character moves');

  await editor.press('ArrowRight');
  const first = await editor.selectedKey();
  await editor.press('ArrowRight');
  const middle = await editor.selectedKey();
  const frame = (middle[0] - first[0]) / 30;
  await window.drag(middle, [6.3 * frame, 2]);
  await expect(editor.selection).toHaveText('m_Intensity, key 2 of 3, at frame 36: 2');
  await editor.press('Control+z');
  await expect(editor.selection).toHaveText('m_Intensity, key 2 of 3, at frame 30: 2');

  await page.mouse.dblclick((first[0] + middle[0]) / 2, (first[1] + middle[1]) / 2);
  await expect(editor.selection).toHaveText('m_Intensity, key 2 of 4, at frame 15: 1');
  await window.type('Key frame', 40);
  // What is typed goes to its own key, even when the next click is on another.
  await window.field('Key value').fill('0,5');
  await page.mouse.click(middle[0], middle[1]);
  await expect(editor.selection).toHaveText('m_Intensity, key 3 of 4, at frame 40: 0.5');
  const [x, y] = await editor.selectedKey();
  await page.mouse.click(x, y, { button: 'right' });
  await page.getByRole('menuitem', { name: 'Delete keys' }).click();
  await window.drag([first[0] - 12, first[1] + 10], [middle[0] - first[0] + 24, middle[1] - first[1] - 20]);
  await expect(editor.selection).toHaveText('2 keys selected');

  await window.choose('Bake', 'Within an error');
  await expect(editor.root.getByRole('status', { name: 'Bake' })).toContainText(
    /baked to \d+ texels\. Worst error 0\.00[12]/,
  );
  await window.choose('Tangents', 'Constant');
  await expect(editor.root.getByRole('status', { name: 'Bake' })).toContainText('out of reach, because of a step');
  await window.choose('Bake', 'As Unity’s TextureCurve');
  await expect(editor.root.getByRole('status', { name: 'Bake' })).toContainText('128 texels');
  await window.type('Frame', 29);
  await expect(editor.channel('m_Intensity')).toContainText('0.000');

  await window.choose('Tangents', 'Free');
  await window.choose('Tangents', 'Weighted');
  await editor.press('Escape', 'ArrowRight');
  await expect(window.field('Out weight')).toHaveValue('0.33');
  await window.drag(await editor.outHandle(), [15 * frame, 0]);
  await expect(window.field('Out weight')).toHaveValue('0.83');

  await window.drag(middle, [-50, 20], 'middle');
  await expect.poll(async () => Math.round(middle[0] - (await editor.selectedKey())[0])).toBe(50);
  await page.mouse.move(first[0], first[1]);
  await page.mouse.wheel(0, 200);
  await expect.poll(async () => middle[0] - (await editor.selectedKey())[0]).toBeGreaterThan(100);
  await editor.press('a');
  await expect.poll(async () => Math.abs(middle[0] - (await editor.selectedKey())[0])).toBeLessThan(1);

  // A loop is back at its first value at its last key.
  await window.choose('Wrap', 'Loop after');
  await window.type('Frame', 60);
  await expect(editor.channel('m_Intensity')).toContainText('0.000');
});

test('muscle curves and presets are listed, searched and drawn', async ({ open, window, page }) => {
  const editor = editorOf(window);
  const muscles = Array.from({ length: 300 }, (_, i) => ({
    path: '',
    attribute: `Muscle${i} Front-Back`,
    classID: 95,
    keys: [
      [0, 0],
      [1, i],
    ],
  }));
  await open('walk.anim', animText({ m_FloatCurves: muscles }));
  await expect(window.notices).toContainText('Open its character');
  await expect(editor.channel('Muscle1 Front-Back')).toBeVisible();
  expect(await editor.root.getByRole('option').count()).toBeLessThan(40);
  await page.getByRole('searchbox', { name: 'Search curves' }).fill('muscle299');
  await editor.press('ArrowRight', 'ArrowRight', 'Enter');
  await expect(editor.selection).toHaveText('Muscle299 Front-Back, key 2 of 2, at frame 60: 299');
  await expect(window.field('Frame')).toHaveValue('60');

  await open(
    'easing.curves',
    presetsText([
      {
        name: 'Ease in',
        keys: [
          [0, 0],
          [1, 1, 2],
        ],
      },
    ]),
  );
  await expect(editor.channel('Ease in')).toBeVisible();
  await editor.press('ArrowRight', 'ArrowRight');
  await expect(editor.selection).toHaveText('Ease in, key 2 of 2, at 1: 1');
});

test('a quaternion is edited in degrees, a morph by its name, and the range of motion not at all', async ({
  open,
  window,
}) => {
  const editor = editorOf(window);
  await open('tube.glb', buildTube({ rings: 5, sides: 4, morph: true }).toGlb());
  await window.press('k');
  await window.selectNode('Tube');
  await editor.press('ArrowRight', 'ArrowRight');
  await expect(editor.selection).toContainText(/Bulge, key 2 of 3, .*: 0.5/);

  await window.selectNode('Joint1');
  await window.tab('Selection');
  await editor.channel('Rotation Z').click();
  await editor.press('ArrowRight', 'ArrowRight', 'Enter');
  await window.type('Key value', 75);
  await expect(window.field('Rotation Z')).toHaveValue('75.00');
  await expect(window.field('Rotation Y')).toHaveValue('15.00');
  await window.choose('Rotation order', 'ZYX');
  await expect(editor.channel('Rotation Z')).toContainText('ZYX');
  await expect(window.field('Key value')).not.toHaveValue('75.00');
  await window.type('Key value', 20);
  await expect(editor.channel('Rotation Z')).toContainText('20.0°');
  await window.button('Quaternion').click();
  await expect(editor.channel('Rotation W')).toBeVisible();

  await window.selectClip('Range of motion');
  await expect(editor.root).toContainText('read-only');
  await editor.press('ArrowRight');
  const selected = await editor.selection.textContent();
  await editor.press('Delete', 'Control+ArrowUp');
  await expect(window.field('Key value')).toBeDisabled();
  await expect(editor.selection).toHaveText(selected);
});

test('an edited ramp colours the skin live on both back ends, is remembered, and can be reset', async ({
  open,
  window,
  page,
}) => {
  const editor = editorOf(window);
  // The ramp's top is red, and with its blue raised it is magenta. Its legend has far fewer pixels than the skin.
  const magenta = async () => (await window.findPixels((r, g, b) => r > 130 && b > 130 && g < 70)).length;
  const showRamp = async () => {
    await window.selectNode('Joint0');
    await window.choose('Curves of', 'Weight ramp');
  };
  await open('tube.glb', buildTube({ influences: 1 }).toGlb());
  await window.press('k');
  await showRamp();
  expect(await magenta()).toBe(0);

  await editor.channel('Blue').click();
  await editor.press('ArrowRight');
  const [, top] = await editor.selectedKey();
  await editor.press('ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowRight');
  const [x, y] = await editor.selectedKey();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x, top, { steps: 2 });
  await expect.poll(magenta).toBeGreaterThan(1000);
  await page.mouse.up();

  const saved = page.waitForResponse((response) => response.request().postData()?.includes('webgpu'));
  await window.choose('Renderer', 'WebGPU');
  await saved;
  await page.reload();
  await expect(window.button('Renderer: WebGPU')).toBeVisible();
  await window.opened('tube.glb');
  await showRamp();
  expect(await magenta()).toBeGreaterThan(1000);
  await window.button('Reset ramp').click();
  await expect.poll(magenta).toBe(0);
});
