import { vec3 } from 'gl-matrix';
import { followersOf, localChannels, worldChannels } from '../../shared/inspect/explain-joint.js';
import { matrixAt } from '../../shared/math/transform.js';
import { skinPositions } from '../../shared/skin/skin.js';
import { buildTube } from '../fixtures/tube.js';
import { coloursAt, expectNumbers, faceFront, viewAt } from './expected.js';
import { expect, test } from './fixture.js';

const rowsOf = (matrix) => [0, 1, 2, 3].map((row) => [0, 4, 8, 12].map((column) => matrix[column + row]));

test('a click on the posed surface explains a vertex, and its rows select joints', async ({ window, open, page }) => {
  const tube = buildTube({ secondSkin: true, influences: 3 });
  await open('tube.glb', tube.toGlb());
  await window.type('Frame', 10);
  const view = await viewAt(tube, 10);
  const pixelOf = await faceFront(window, view);
  // On the twin, whose slots are not its node numbers.
  const vertex = 10 * 16 + 4;
  const { geometry } = view.rig.parts[1];
  const [stored, position] = [geometry.positions, skinPositions(view, 1)].map((all) => [
    ...all.subarray(vertex * 3, vertex * 3 + 3),
  ]);
  await page.mouse.click(...pixelOf(position));
  await expect(page.getByRole('heading', { name: `Vertex ${vertex}` })).toBeVisible();
  await expectNumbers(window, 'Vertex position', [stored, position], 3);

  const rows = page.getByRole('list', { name: 'Influences' }).getByRole('button');
  await expect(rows).toHaveCount(3);
  for (const i of [0, 1, 2]) {
    const [slot, weight] = [geometry.influences.slots, geometry.influences.weights].map((all) => all[vertex * 4 + i]);
    await expect(rows.nth(i)).toContainText(`${slot} → ${3 - slot} → Joint${3 - slot}${weight.toFixed(4)}`);
    const alone = vec3.transformMat4([], stored, matrixAt(view.palettes[1].matrices, slot));
    const shown = (await rows.nth(i).locator('.alone').textContent()).split(/\s+/).map(Number);
    expect(shown).toEqual(alone.map((value) => expect.closeTo(value, 3)));
  }
  await expect(page.getByText('Sum of weights')).toContainText('1.0000');
  await rows.first().click();
  await expect(window.row('Joint1')).toHaveAttribute('aria-selected', 'true');
  await page.mouse.click(...(await window.point(0.95, 0.1)));
  await expect(rows).toHaveCount(0);
});

test('a bone shows through the mesh, and a click on it explains its joint', async ({ window, open, page }) => {
  const tube = buildTube();
  await open('tube.glb', tube.toGlb());
  await window.type('Frame', 10);
  const view = await viewAt(tube, 10);
  const pixelOf = await faceFront(window, view);
  const [world, next] = [2, 3].map((joint) => worldChannels(view.pose, joint));
  const joint = pixelOf(world.translation);
  const [[, , covered]] = await coloursAt(window, joint);
  await page.getByTitle('Skeleton (X)').click();
  expect((await coloursAt(window, joint))[0][2]).toBeGreaterThan(covered + 40);
  for (const overlay of ['Joint names', 'Joint axes']) {
    const before = await window.picture();
    await window.choose('Overlays', overlay);
    expect((await window.picture()).data.equals(before.data), overlay).toBe(false);
  }

  await page.mouse.click(...pixelOf(vec3.lerp([], world.translation, next.translation, 0.5)));
  await expect(window.row('Joint2')).toHaveAttribute('aria-selected', 'true');
  await expectNumbers(window, 'Local transform', Object.values(localChannels(view.pose, 2)));
  await expectNumbers(window, 'World transform', Object.values(world));
  await expectNumbers(window, 'Inverse bind matrix', rowsOf(matrixAt(view.rig.skins[0].inverseBinds, 2)), 3);
  await expectNumbers(window, 'Skinning matrix', rowsOf(matrixAt(view.palettes[0].matrices, 2)), 3);
  await expect(window.fact('Rest from bind')).toHaveText('The same');
  const { vertices, heaviest, heaviestAt } = followersOf(view.rig, 2);
  await expect(window.fact('Followed by')).toHaveText(`${vertices} vertices, up to ${heaviest.toFixed(4)}`);
  await window.fact('Followed by').getByRole('button').press('Enter');
  await expect(page.getByRole('heading', { name: `Vertex ${heaviestAt.vertex}` })).toBeVisible();
});

test('bind, rest and clip are three poses, and the joints that differ are listed', async ({ window, open, page }) => {
  const tube = buildTube();
  tube.json.nodes[3].translation = [0.25, 0.5, 0];
  await open('tube.glb', tube.toGlb());
  await window.tab('Model');
  await expect(window.fact('Height')).toHaveText('2 m');
  await expect(window.fact('Vertices')).toHaveText('400');
  const moved = page.getByRole('region', { name: 'Rest against bind' }).getByRole('listitem');
  await expect(moved).toHaveText(['Joint325 cm, 0.0°']);
  await moved.click();
  await window.tab('Selection');
  await expect(window.fact('Rest from bind')).toHaveText('25 cm, 0.0°');
  await window.type('Frame', 24);
  const played = worldChannels((await viewAt(tube, 24)).pose, 3).translation;
  for (const [basis, position] of Object.entries({ Bind: [0, 1.5, 0], Rest: [0.25, 1.5, 0], Clip: played })) {
    await window.button(basis).click();
    await expectNumbers(window, 'World transform', [position, null, null], 3);
  }
});
