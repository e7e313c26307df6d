import { type Reference, referencesIn } from './references.js';
import type { GltfJson } from './schema.js';

/** VRM 1.0 moved each of the thumb's names one bone along. */
const THUMB_BONES: Readonly<Record<string, string>> = { Proximal: 'Metacarpal', Intermediate: 'Proximal' };

/** VRM 1.0's name for a bone of VRM 0.x, whose names are Unity's. */
export const fromOldBoneName = (name: string): string =>
  name.replace(/(?<=Thumb)(Proximal|Intermediate)/, (old) => THUMB_BONES[old]);

/** The humanoid table of a VRM or a .vrma: the node of each bone, under VRM 1.0's names. Empty for any other file. */
export function vrmBonesOf({ extensions, nodes = [] }: GltfJson): Map<string, number> {
  type Vrm = { humanoid?: { humanBones?: Record<string, { bone?: unknown; node?: unknown } | null> } } | undefined;
  const { VRM, VRMC_vrm_animation, VRMC_vrm = VRMC_vrm_animation } = (extensions ?? {}) as Record<string, Vrm>;
  const bones = new Map<string, number>();
  // VRM 0.x lists its bones, and VRM 1.0 keys them by name.
  for (const [key, entry] of Object.entries((VRMC_vrm ?? VRM)?.humanoid?.humanBones ?? {})) {
    const name = VRMC_vrm ? key : fromOldBoneName(String(entry?.bone));
    if (typeof entry?.node === 'number' && nodes[entry.node]) bones.set(name, entry.node);
  }
  return bones;
}

/** VRM 0.x's shader settings, by material. `textureProperties` holds texture numbers. */
export function vrmMaterialsOf({ extensions }: GltfJson): { textureProperties?: Record<string, number> }[] | undefined {
  const list = (extensions as { VRM?: { materialProperties?: unknown } } | undefined)?.VRM?.materialProperties;
  return Array.isArray(list) ? list : undefined;
}

export const vrmTextureReferences = (json: GltfJson): Reference[] =>
  (vrmMaterialsOf(json) ?? []).flatMap((material) => referencesIn(material?.textureProperties));
