import { Doll } from '../fixtures/doll.js';
import { expect, test } from './fixture.js';

test("the window checks a character against its config's master, clips and budgets, and follows a change", async ({
  window,
  open,
  write,
  page,
}) => {
  const master = new Doll();
  master.nodes.push({ name: 'Grip', parent: 'Hand.L', translation: [0.1, 0.1, 0] });
  await write('master.glb', master.toBuilder().toGlb());
  await write('run.glb', Object.assign(new Doll(), { vertices: [], clipName: 'Run' }).toBuilder().toGlb());
  const config = { skeleton: 'master.glb', clips: ['run.glb'], requiredClips: ['Run'], budgets: { joints: 10 } };
  await write('rigscope.config.json', JSON.stringify({ version: 1, ...config }));
  await open('doll.glb', new Doll().toBuilder().toGlb());

  const finding = page.getByText('Part of the master skeleton is missing.');
  await finding.click();
  await expect(page.getByText('Over budget: joints.')).toBeVisible();
  await expect(page.getByText('The clip Run is missing.')).toBeHidden();
  const blue = async () => (await window.findPixels((r, g, b) => r < 90 && g > 160 && b > 235)).length;
  await expect.poll(blue).toBeGreaterThan(100);

  await write('master.glb', new Doll().toBuilder().toGlb());
  await expect(finding).toBeHidden();
  await page.getByRole('tab', { name: 'Model' }).click();
  await expect(page.getByRole('region', { name: 'Budgets' })).toContainText('15 of 10');
});
