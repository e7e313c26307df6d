// What a character costs a game, in the terms of a config's budgets.

import { isTextureLeftOut } from '../asset/asset.js';
import { imageSizeOf, imageTypeOf } from '../asset/images/image-type.js';
import { IMAGE_CHOICES } from '../asset/materials.js';
import { relinkTextures } from '../asset/texture-slots.js';
import { materialsWithMToon } from '../asset/vrm/mtoon.js';
import { sumBy } from '../groups.js';
import { BUDGET_NAMES, type Budgets, type BudgetUse } from '../rig/requirements.js';
import type { OpenedFile } from '../rig/rig.js';
import { totalsOf } from './totals.js';

/** The smaller copies of a texture add a third. */
const WITH_MIPMAPS = 4 / 3;
/** Bytes a pixel. A KTX2 image stays compressed on the GPU, as BC7 or ASTC does, and any other is RGBA. */
const PIXEL_BYTES = { compressed: 1, plain: 4 };

/** Each budget that is set, against the first level of detail of the default scene. */
export function budgetUsesOf({ asset, rig }: OpenedFile, budgets: Budgets): BudgetUse[] {
  const names = BUDGET_NAMES.filter((name) => typeof budgets[name] === 'number');
  if (names.length === 0 || rig.parts.length === 0) return [];
  const parts = rig.parts.filter(({ node }) => rig.nodes.levels[node] === 0);
  const skins = new Set(parts.map(({ skin }) => skin));
  const totals = totalsOf(rig);
  const joints = new Set([...skins].flatMap((skin) => [...(rig.skins[skin]?.joints ?? [])])).size;
  const counts = { ...totals, joints, influences: totals.mostInfluences };
  return names.map((name) => ({
    name,
    limit: budgets[name] as number,
    ...(name === 'textureMemory' ? textureMemoryOf({ asset, rig: { ...rig, parts } }) : { used: counts[name] }),
  }));
}

/** In MiB. An image that several materials use counts once. */
function textureMemoryOf({ asset, rig }: OpenedFile): Pick<BudgetUse, 'used' | 'partial'> {
  const drawn = new Set(rig.parts.map(({ geometry }) => geometry.material));
  const images = new Set<Uint8Array>();
  relinkTextures(
    materialsWithMToon(asset.json)?.filter((_, material) => drawn.has(material)),
    (number) => {
      const texture = asset.json.textures?.[number];
      const extensions = texture?.extensions as Record<string, { source?: number } | undefined> | undefined;
      // An engine takes the form that is smallest on the GPU.
      const forms = IMAGE_CHOICES.map((name) => asset.images[(name ? extensions?.[name] : texture)?.source ?? -1]);
      const bytes = forms.findLast((form) => form instanceof Uint8Array);
      if (bytes) images.add(bytes);
      return number;
    },
  );
  const bytes = sumBy([...images], (image) => {
    const [width, height] = imageSizeOf(image) ?? [0, 0];
    return width * height * PIXEL_BYTES[imageTypeOf(image) === 'image/ktx2' ? 'compressed' : 'plain'];
  });
  const used = Number(((bytes * WITH_MIPMAPS) / 2 ** 20).toPrecision(4));
  return { used, ...(asset.notices.some(isTextureLeftOut) && { partial: true }) };
}
