import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { PNG } from 'pngjs';
import { bytesOf, HeadlessViewport } from '../../main/headless/headless-viewport.js';
import { scratchFolder } from '../fixtures/cli.js';
import { webp } from '../fixtures/images.js';
import { buildTube } from '../fixtures/tube.js';

const folder = scratchFolder(test.afterAll);
const REQUEST = { width: 120, height: 120, columns: [{ clip: 0, method: 'file' }], time: 0.5, bare: true };

/** A tube that is red where it is lit and, by its shade colour times its shade texture, blue where it is not. */
function writeToon(version, shift = 0) {
  const builder = buildTube({ normalMap: webp([128, 128, 255]) });
  const [cyan, white] = [webp([0, 255, 255]), webp([255, 255, 255])].map((image) =>
    builder.add('textures', { source: builder.addImage(image) }),
  );
  const toon = {
    shadeColorFactor: [1, 0, 1],
    shadeMultiplyTexture: { index: cyan },
    shadingShiftTexture: { index: white, scale: shift },
    shadingToonyFactor: 1,
  };
  const properties = {
    shader: 'VRM/MToon',
    floatProperties: { _ShadeToony: 1 },
    vectorProperties: { _Color: [1, 0, 0, 1], _ShadeColor: [1, 0, 1, 1] },
    textureProperties: { _ShadeTexture: cyan },
  };
  const extensions = { KHR_materials_unlit: {}, ...(version === 1 && { VRMC_materials_mtoon: toon }) };
  const { json } = builder;
  json.materials = [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] }, extensions }];
  json.extensions = version === 0 ? { VRM: { materialProperties: [properties] } } : { VRMC_vrm: {} };
  json.extensionsUsed = Object.keys({ ...extensions, ...json.extensions });
  const path = join(folder, `toon-${version}-${shift}.vrm`);
  writeFileSync(path, builder.toGlb());
  return path;
}

for (const renderer of ['webgl2', 'webgpu'] as const) {
  test(`MToon has two tones on ${renderer}, and each version of VRM is seen from its front`, async () => {
    const viewport = await HeadlessViewport.start(renderer, true);
    const draw = async (path) => {
      await viewport.open(path);
      const { url, camera } = await viewport.call('drawPicture', { ...REQUEST, camera: { from: 'front' } });
      const { data } = PNG.sync.read(bytesOf(url));
      const pure = (own, other) =>
        data.filter((_, at) => at % 4 === 0 && data[at + own] > 250 && data[at + other] + data[at + 1] < 120).length;
      return { lit: pure(0, 2), shaded: pure(2, 0), yaw: camera.yaw };
    };
    try {
      for (const version of [0, 1]) {
        const { lit, shaded, yaw } = await draw(writeToon(version));
        expect(yaw).toBe(version === 0 ? 180 : 0);
        expect(shaded).toBeGreaterThan(50);
        expect(lit).toBeGreaterThan(shaded);
      }
      expect((await draw(writeToon(1, -2))).lit).toBe(0);
    } finally {
      await viewport.close();
    }
  });
}
