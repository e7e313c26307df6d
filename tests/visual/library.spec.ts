import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { PNG } from 'pngjs';
import { startViewport } from '../../main/library/playwright.js';
import { comparePictures, picturesMatch } from '../../shared/picture.js';
import { scratchFolder } from '../fixtures/cli.js';
import { buildTube } from '../fixtures/tube.js';

const folder = scratchFolder(test.afterAll);

test('compareSkinning passes props that coincide, though rounding decides which is in front', async () => {
  const builder = buildTube();
  for (const [size, baseColorFactor] of [
    [1, [1, 0, 0, 1]],
    [1.13, [0, 1, 0, 1]],
  ] as const) {
    const corners = Float32Array.of(-1, -1, 0, 1, -1, 0, 0, 1, 0).map((value) => value * size);
    const POSITION = builder.addAccessor(corners, 'VEC3', { bounds: true });
    const material = builder.add('materials', { doubleSided: true, pbrMetallicRoughness: { baseColorFactor } });
    const mesh = builder.add('meshes', { primitives: [{ attributes: { POSITION }, material }] });
    const prop = builder.add('nodes', { mesh, translation: [0, 0, 0.3] });
    builder.json.nodes[2].children.push(prop);
  }
  writeFileSync(join(folder, 'props.glb'), builder.toGlb());

  const viewport = await startViewport();
  try {
    await viewport.open(join(folder, 'props.glb'));
    const { passed, message, gpu, cpu } = await viewport.compareSkinning({ clip: 0, time: 0.8 });
    expect(picturesMatch(comparePictures(PNG.sync.read(gpu), PNG.sync.read(cpu)))).toBe(false);
    expect(passed, message).toBe(true);
  } finally {
    await viewport.close();
  }
});
