import { writeFile } from 'node:fs/promises';
import { vertexPosition } from '../../shared/inspect/explain-vertex.js';
import { renumberNodes } from '../fixtures/renumber.js';
import { buildTube } from '../fixtures/tube.js';
import { faceFront, tubeExtent, viewAt } from './expected.js';
import { expect, test } from './fixture.js';

/** The same tube as an exporter might write it next: one more clip before the old, and its nodes in reverse. */
function reExported() {
  const tube = buildTube();
  const { json } = tube;
  json.nodes[4].name = 'Rig';
  renumberNodes(tube, [5, 4, 3, 2, 1, 0]);
  json.animations.unshift({ ...json.animations[0], name: 'Another' });
  return tube.toGlb();
}

test('a re-export keeps camera, clip, frame and selection, and half a file changes nothing', async ({
  window,
  open,
  page,
}) => {
  const tube = buildTube();
  const path = await open('tube.glb', tube.toGlb());
  await window.type('Frame', 9);
  const view = await viewAt(tube, 9);
  const pixelOf = await faceFront(window, view);
  await page.mouse.click(...pixelOf(vertexPosition(view, { part: 0, vertex: 68 })));
  await window.selectNode('Joint1');
  await window.drag(await window.point(0.8, 0.3), [60, 30]);
  const before = await tubeExtent(window);
  const expectSameWork = async () => {
    await expect(window.field('Frame')).toHaveValue('9');
    await expect(page.getByRole('option', { name: 'Bend' })).toHaveAttribute('aria-selected', 'true');
    await expect(window.row('Joint1')).toHaveAttribute('aria-selected', 'true');
    await expect(page.getByRole('heading', { name: 'Vertex 68' })).toBeVisible();
    expect(await tubeExtent(window)).toEqual(before);
  };

  const next = reExported();
  await writeFile(path, next.subarray(0, next.length / 2));
  await expect(page.getByRole('alert')).toContainText('The last good version stays on show.');
  await expectSameWork();
  await writeFile(path, next);
  await expect(window.row('Rig')).toBeVisible();
  await expect(page.getByRole('alert')).toBeHidden();
  await expectSameWork();
});

test('a change to a side file reloads the model', async ({ window, open, write }) => {
  const { json, buffers } = buildTube().toAsset('tube');
  json.buffers[0].uri = 'tube.bin';
  await write('tube.bin', buffers[0]);
  await open('tube.gltf', JSON.stringify(json));
  await window.tab('Model');
  await expect(window.fact('Height')).toHaveText('2 m');
  const taller = buildTube({ edit: (tube) => tube.positions.splice(-2, 1, 3) });
  await write('tube.bin', taller.toAsset('tube').buffers[0]);
  await expect(window.fact('Height')).toHaveText('3 m');
});
