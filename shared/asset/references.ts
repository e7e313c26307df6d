// Where a glTF document refers to its accessors, buffer views, textures and images.
import { isJsonObject } from '../json-object.js';
import type { GltfJson } from './schema.js';

/** One index in the document: `holder[key]`. */
export interface Reference {
  readonly holder: Record<string, number>;
  readonly key: string;
}

export const MESHOPT_EXTENSIONS = ['EXT_meshopt_compression', 'KHR_meshopt_compression'] as const;

/** Extensions that hold no such index, or whose indices are listed here. */
const KNOWN_EXTENSIONS =
  /^(KHR_(draco_mesh_compression|mesh_quantization|animation_pointer|xmp.*|node_.*)|EXT_mesh_gpu_instancing|VRM|VRMC_.*)$|_(materials?|texture|meshopt)_|_lights_punctual/;

/** False when an extension may hold indices that cannot be found, so that no entry may change its number. */
export const knowsAllReferences = (json: GltfJson): boolean =>
  (json.extensionsUsed ?? []).every((name) => KNOWN_EXTENSIONS.test(name));

export function referencesIn(
  holder: object | undefined,
  keys: readonly string[] = Object.keys(holder ?? {}),
): Reference[] {
  const record = (holder ?? {}) as Record<string, number>;
  return keys.filter((key) => typeof record[key] === 'number').map((key) => ({ holder: record, key }));
}

export function accessorReferences(json: GltfJson): Reference[] {
  type Instanced = { EXT_mesh_gpu_instancing?: { attributes?: object } } | undefined;
  return [
    ...(json.meshes ?? [])
      .flatMap((mesh) => mesh.primitives)
      .flatMap((primitive) => [
        ...referencesIn(primitive, ['indices']),
        ...[primitive.attributes, ...(primitive.targets ?? [])].flatMap((attributes) => referencesIn(attributes)),
      ]),
    ...(json.skins ?? []).flatMap((skin) => referencesIn(skin, ['inverseBindMatrices'])),
    ...(json.animations ?? [])
      .flatMap((animation) => animation.samplers ?? [])
      .flatMap((sampler) => referencesIn(sampler, ['input', 'output'])),
    ...(json.nodes ?? []).flatMap((node) =>
      referencesIn((node.extensions as Instanced)?.EXT_mesh_gpu_instancing?.attributes),
    ),
  ];
}

/** Every `bufferView` property outside `extras`: by convention, extensions use that name too. */
export function viewReferences(json: GltfJson): Reference[] {
  const references: Reference[] = [];
  const pending: object[] = [json];
  for (let holder = pending.pop(); holder; holder = pending.pop()) {
    references.push(...referencesIn(holder, ['bufferView']));
    for (const [key, child] of Object.entries(holder)) {
      if (key !== 'extras' && typeof child === 'object' && child !== null) pending.push(child);
    }
  }
  return references;
}

/** Every glTF material extension names its texture slots "…Texture". */
export function textureReferences(material: object): Reference[] {
  return Object.entries(material).flatMap(([key, child]) => {
    if (key === 'extras' || !isJsonObject(child)) return [];
    return key.endsWith('Texture') ? referencesIn(child, ['index']) : textureReferences(child);
  });
}

/** A texture's own image, and those that its extensions offer instead. */
export const imageReferences = (texture: Record<string, unknown>): Reference[] =>
  [texture, ...Object.values(texture.extensions ?? {})].flatMap((holder) => referencesIn(holder, ['source']));

export const indicesOf = (references: readonly Reference[]): Set<number> =>
  new Set(references.map(({ holder, key }) => holder[key]));

/** The list without those entries, with the references renumbered to suit. */
export function without<T>(list: readonly T[], dropped: ReadonlySet<number>, references: readonly Reference[]): T[] {
  let kept = 0;
  const numbers = list.map((_, at) => (dropped.has(at) ? -1 : kept++));
  // Read first, since an editor may have put one object in two places.
  const renumbered = references.map(({ holder, key }) => numbers[holder[key]] ?? holder[key]);
  for (const [at, { holder, key }] of references.entries()) holder[key] = renumbered[at];
  return list.filter((_, at) => !dropped.has(at));
}
