import { lodDoll, stiffKnee } from '../fixtures/lod-doll.js';
import { expect, test } from './fixture.js';

test('one level of detail is drawn at a time, and a finding opens on its own', async ({ open, window, page }) => {
  const builder = lodDoll(stiffKnee).toBuilder();
  const { nodes, meshes, scenes } = builder.json;
  // The first reduction is red, and in no scene.
  const [full, ...reduced] = scenes[0].nodes.slice(1);
  scenes[0].nodes.length = 2;
  nodes[full].extensions = { MSFT_lod: { ids: reduced } };
  const red = { pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 } };
  meshes[1].primitives[0].material = builder.add('materials', red);
  await open('doll.glb', builder.toGlb());
  const [left] = await window.point(0);
  const [right] = await window.point(1);
  /** Where the red pixels are, as fractions of the viewport's width. */
  const redPlaces = async () =>
    (await window.findPixels((r, g, b) => r > 100 && g < r / 4 && b < r / 4)).map(([x]) => (x - left) / (right - left));
  expect(await redPlaces()).toEqual([]);

  await window.choose('Level of detail', 'Side by side');
  const middle = await redPlaces();
  expect(middle.length).toBeGreaterThan(200);
  expect(middle.filter((x) => x < 1 / 3 || x > 2 / 3)).toEqual([]);

  await page.getByText('Body_LOD1 does not move as').click();
  await expect(window.button('Level of detail: LOD 1')).toBeVisible();
  const beside = await redPlaces();
  expect(beside.length).toBeGreaterThan(200);
  expect(beside.filter((x) => x < 0.5)).toEqual([]);
});
