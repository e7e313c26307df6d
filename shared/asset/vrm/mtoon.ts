// MToon, the toon material of VRM, in VRM 1.0's terms.
import * as z from 'zod/mini';
import { clamp } from '../../math/clamp.js';
import { srgbToLinear } from '../../math/colour.js';
import type { GltfJson } from '../schema.js';
import { extensionOf, index, maybe, orElse } from './lenient.js';

export const MTOON = 'VRMC_materials_mtoon';

type Material = NonNullable<GltfJson['materials']>[number];

const colour = z.array(z.number()).check(z.minLength(3));
const slot = { index, texCoord: maybe(index), extensions: maybe(z.looseObject({})) };
const mtoon = z.object({
  /** Linear. */
  shadeColorFactor: orElse(colour, [0, 0, 0]),
  shadeMultiplyTexture: maybe(z.object(slot)),
  shadingShiftFactor: orElse(z.number(), 0),
  shadingShiftTexture: maybe(z.object({ ...slot, scale: orElse(z.number(), 1) })),
  shadingToonyFactor: orElse(z.number(), 0.9),
  transparentWithZWrite: orElse(z.boolean(), false),
  renderQueueOffsetNumber: orElse(z.number(), 0),
});

/** The part of the extension that is drawn, with its defaults filled in. */
export type MToon = z.output<typeof mtoon>;

/** Unity's render queue for a blended material with no offset. Higher ones are drawn later. */
export const baseQueueOf = (writesDepth: boolean): number => (writesDepth ? 2501 : 3000);

const byName = <T extends z.ZodMiniType>(value: T) => orElse(z.record(z.string(), maybe(value)), {});
const unityMaterial = z.object({
  shader: z.literal('VRM/MToon'),
  renderQueue: orElse(z.number(), -1),
  floatProperties: byName(z.number()),
  vectorProperties: byName(z.array(z.number()).check(z.length(4))),
  textureProperties: byName(index),
});
const vrm0 = z.object({ materialProperties: z.array(maybe(unityMaterial)) });

/** The materials for drawing. Each MToon one has a whole `MToon` as its extension, and is no longer marked unlit. */
export function materialsWithMToon(json: GltfJson): Material[] {
  const properties = extensionOf(json, 'VRM', vrm0)?.materialProperties;
  return (json.materials ?? []).map((stored, at) => {
    const material = properties?.[at] ? fromUnity(stored, properties[at]) : stored;
    const toon = extensionOf(material, MTOON, mtoon);
    if (!material.extensions) return material;
    // Unlit is the fallback for viewers that lack MToon, and would drop its emission and its normal map.
    const extensions = { ...material.extensions, [MTOON]: toon, ...(toon && { KHR_materials_unlit: undefined }) };
    return { ...material, extensions };
  });
}

/** By `_BlendMode`. The last also writes depth. */
const ALPHA_MODES = ['OPAQUE', 'MASK', 'BLEND', 'BLEND'];

/** VRM 0.x keeps the properties of Unity's shader. The glTF material is a fallback, which supplies what they lack. */
function fromUnity(material: Material, properties: z.output<typeof unityMaterial>): Material {
  const { renderQueue, floatProperties: floats, vectorProperties: vectors, textureProperties: textures } = properties;
  // The main texture's tiling serves all. Unity's V runs up.
  const [u, v, width, height] = vectors._MainTex ?? [0, 0, 1, 1];
  const extensions = { KHR_texture_transform: { offset: [u, 1 - v - height], scale: [width, height] } };
  const textureOf = (name: string): { index: number; extensions: typeof extensions } | undefined =>
    textures[name] === undefined ? undefined : { index: textures[name], extensions };
  const linear = (rgba: number[]): number[] => rgba.map((value, at) => (at < 3 ? srgbToLinear(value) : value));

  // The cosines, between normal and light, at which the shade ends and full light starts.
  const dark = floats._ShadeShift ?? 0;
  const lit = 1 + (dark - 1) * clamp(floats._ShadeToony ?? 0.9, 0, 1);
  const transparentWithZWrite = floats._BlendMode === 3;
  const toon: MToon = {
    shadeColorFactor: linear(vectors._ShadeColor ?? DEFAULT_SHADE),
    shadeMultiplyTexture: textureOf('_ShadeTexture'),
    shadingShiftFactor: -(dark + lit) / 2,
    shadingShiftTexture: undefined,
    shadingToonyFactor: 1 - (lit - dark) / 2,
    transparentWithZWrite,
    renderQueueOffsetNumber: renderQueue < 0 ? 0 : renderQueue - baseQueueOf(transparentWithZWrite),
  };
  const base = (material.pbrMetallicRoughness ?? {}) as Record<string, unknown>;
  return {
    ...material,
    pbrMetallicRoughness: {
      baseColorFactor: vectors._Color ? linear(vectors._Color) : base.baseColorFactor,
      baseColorTexture: textureOf('_MainTex') ?? base.baseColorTexture,
    },
    emissiveFactor: vectors._EmissionColor?.slice(0, 3) ?? material.emissiveFactor,
    emissiveTexture: textureOf('_EmissionMap') ?? material.emissiveTexture,
    alphaMode: ALPHA_MODES[floats._BlendMode ?? -1] ?? material.alphaMode,
    alphaCutoff: floats._Cutoff ?? material.alphaCutoff,
    doubleSided: floats._CullMode === undefined ? material.doubleSided : floats._CullMode === 0,
    extensions: { [MTOON]: toon },
  };
}

/** That of Unity's shader, in sRGB. */
const DEFAULT_SHADE = [0.97, 0.81, 0.86];
