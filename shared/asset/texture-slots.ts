import { isJsonObject } from '../json-object.js';
import type { GltfJson } from './schema.js';

/** Babylon has this many UV sets. */
export const UV_SETS = 6;
const ALPHA_MODES: readonly unknown[] = ['OPAQUE', 'MASK', 'BLEND'];

/**
 * What a factor becomes when the map that it multiplies is dropped. These maps are mostly black under a factor of 1,
 * which alone would make the whole surface glow white, or turn it to dark metal.
 */
const WITHOUT_MAP = {
  emissiveTexture: { emissiveFactor: [0, 0, 0] },
  metallicRoughnessTexture: { metallicFactor: 0 },
  specularGlossinessTexture: { specularFactor: [0.04, 0.04, 0.04], glossinessFactor: 0 },
};

type Slot = { index?: number; texCoord?: number } | null;

/**
 * A copy of the materials whose slots use the textures that `textureFor` gives, and are dropped where it gives none.
 * So is anything else for which Babylon would refuse every material of the file.
 */
export function relinkTextures(
  materials: GltfJson['materials'],
  textureFor: (texture: number) => number | undefined,
): GltfJson['materials'] {
  const relinked = (slot: Slot): Slot | undefined => {
    const index = textureFor(slot?.index ?? -1);
    return typeof index !== 'number' || Number(slot?.texCoord) >= UV_SETS ? undefined : { ...slot, index };
  };
  const relink = (key: string, value: unknown): unknown => {
    if (key === 'extras' || value === null || (key === 'alphaMode' && !ALPHA_MODES.includes(value))) return undefined;
    // Every glTF material extension names its texture slots "…Texture".
    if (key.endsWith('Texture')) return relinked(value as Slot);
    if (!isJsonObject(value)) return value;
    const lost = Object.entries(WITHOUT_MAP).filter(([slot]) => value[slot] && !relinked(value[slot] as Slot));
    return Object.assign({}, value, ...lost.map(([, factors]) => factors));
  };
  return JSON.parse(JSON.stringify(materials ?? [], relink));
}
