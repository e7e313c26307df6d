/** sRGB colour, roughness and metalness. */
const MATERIALS = {
  Skin: [0xf0b48c, 0.6, 0],
  Hair: [0x6b3620, 0.5, 0],
  Eyes: [0x20141a, 0.25, 0],
  Glint: [0xffffff, 0.3, 0],
  Mouth: [0x7c2a2c, 0.6, 0],
  Tunic: [0x2b9a9a, 0.8, 0],
  Trousers: [0x3d4a6e, 0.85, 0],
  Linen: [0xf2e6cc, 0.85, 0],
  Leather: [0x8a5330, 0.55, 0],
  Sole: [0x46291b, 0.7, 0],
  Cape: [0xe0533a, 0.8, 0],
  Brass: [0xf5c04e, 0.35, 0.6],
  Steel: [0xdbe4ee, 0.32, 0.6],
  Jacket: [0xd9a441, 0.75, 0],
} as const;

export type MaterialName = keyof typeof MATERIALS;

export const MATERIAL_NAMES = Object.keys(MATERIALS) as MaterialName[];

export function gltfMaterial(name: MaterialName): { name: string; pbrMetallicRoughness: object } {
  const [colour, roughnessFactor, metallicFactor] = MATERIALS[name];
  const linear = [16, 8, 0].map((shift) => Number(((((colour >> shift) & 255) / 255) ** 2.2).toFixed(4)));
  return { name, pbrMetallicRoughness: { baseColorFactor: [...linear, 1], roughnessFactor, metallicFactor } };
}
