import { animText, muscleCurves } from '../fixtures/anim.js';
import { bvhText, STEP } from '../fixtures/bvh.js';
import { person } from '../fixtures/person.js';
import { editorOf } from './curve-editor.js';
import { expect, test } from './fixture.js';

test('a dropped BVH opens by itself', async ({ window, write, page }) => {
  await window.drop(await write('step.bvh', bvhText(STEP)));
  await window.opened('step.bvh');
  await expect(page.getByRole('option', { name: 'step' })).toBeVisible();
});

test("an edit to a joint's muscle turns it, and undo turns it back", async ({ open, write, window }) => {
  const editor = editorOf(window);
  const m_FloatCurves = muscleCurves({ 'RootT.y': 1, 'Head Nod Down-Up': [0, 0.5] });
  await open('person.glb', person().builder.toGlb());
  await window.drop(await write('nod.anim', animText({ m_FloatCurves })));
  await expect(window.notices).toContainText('guess at the T-pose');
  await window.press('Shift+ArrowLeft', 'k');
  await window.selectNode('head');
  await window.tab('Selection');
  await editor.press('ArrowRight', 'ArrowRight', 'Enter');
  await expect(editor.selection).toContainText('Head Nod Down-Up, key 2 of 2');
  await expect(window.field('Rotation X')).toHaveValue('-20.00');
  await window.type('Key value', -1);
  await expect(window.field('Rotation X')).toHaveValue('40.00');
  await editor.press('Control+z');
  await expect(window.field('Rotation X')).toHaveValue('-20.00');
});
