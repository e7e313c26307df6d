import { VrmDoll } from '../fixtures/vrm.js';
import { expect, test } from './fixture.js';

test('a VRM has expression sliders, and its spring bones and constraints are marked', async ({
  window,
  open,
  page,
}) => {
  const doll = new VrmDoll(0);
  doll.vertices[0].offset = [0, 0.01, 0];
  doll.constrain('Hand.R', 'rotation', 'Elbow.R', { weight: 0.5 });
  doll.vrm = {
    blendShapeMaster: { blendShapeGroups: [{ presetName: 'joy', binds: [{ mesh: 0, index: 0, weight: 80 }] }] },
    secondaryAnimation: { boneGroups: [{ bones: [doll.nodeNumber('Head')] }] },
  };
  await open('doll.vrm', doll.toBuilder().toGlb());

  await window.tab('Morphs');
  await window.type('Morph 0 weight', 0.1);
  await page.getByRole('slider', { name: 'happy expression' }).press('End');
  await expect(window.field('Morph 0 weight')).toHaveValue('0.80');
  await window.button('Undo expression happy').click();
  await expect(window.field('Morph 0 weight')).toHaveValue('0.10');
  await window.type('happy expression weight', 0.5);
  await window.button('Reset morphs').click();
  await expect(window.field('happy expression weight')).toHaveValue('0.00');

  await expect(page.getByLabel('Spring bone, not simulated')).toHaveCount(1);
  await window.selectNode('Hand.R');
  await window.tab('Selection');
  await expect(page.getByText('it turns with Elbow.R, at 50%')).toBeVisible();
});
