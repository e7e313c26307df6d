import { Doll } from '../fixtures/doll.js';
import { sleeve } from '../fixtures/pieces.js';
import { expect, test } from './fixture.js';

test('a dropped piece is worn, switched, removed and undone, and another character still opens', async ({
  window,
  open,
  write,
  page,
}) => {
  const piece = sleeve();
  for (const vertex of piece.patch('Arm.L', 2)) piece.weigh(vertex, {});
  const builder = piece.toBuilder();
  const pbrMetallicRoughness = { baseColorFactor: [0, 1, 0, 1], metallicFactor: 0 };
  builder.json.meshes[0].primitives[0].material = builder.add('materials', { pbrMetallicRoughness });
  const green = async () => (await window.findPixels((r, g, b) => g > 2 * Math.max(r, b) && g > 80)).length;
  const row = page.getByRole('listbox', { name: 'Outfit' }).getByRole('option', { name: 'sleeve.glb' });
  const finding = page.getByText('Part of Sleeve stays behind.');

  await open('doll.glb', new Doll().toBuilder().toGlb());
  await window.drop(await write('sleeve.glb', builder.toGlb()));
  await expect(row).toBeChecked();
  await expect(finding).toBeVisible();
  expect(await green()).toBeGreaterThan(100);

  await row.getByRole('button', { name: 'Switch off' }).click();
  await expect(finding).toBeHidden();
  expect(await green()).toBe(0);

  await row.click();
  await page.keyboard.press('Delete');
  await expect(row).toBeHidden();
  for (const [key, count] of [
    ['Control+z', 1],
    ['Control+z', 0],
    ['Control+Shift+z', 1],
  ] as const) {
    await window.press(key);
    await expect(row).toHaveCount(count);
  }

  await window.drop(await write('twin.glb', new Doll().toBuilder().toGlb()));
  await window.button('Discard edits').click();
  await window.opened('twin.glb');
  await expect(row).toBeHidden();
});
