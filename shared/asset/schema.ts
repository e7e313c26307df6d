// The parts of glTF 2.0 that posing reads. Objects are loose, and the parsed JSON itself is what an Asset keeps,
// so unknown properties and extensions survive.
import * as z from 'zod/mini';
import { InputError } from '../errors.js';
import { enforceLimit } from '../limits.js';
import { counted } from '../text.js';

const index = z.int().check(z.minimum(0));
const maybe = z.optional;
const list = <T extends z.ZodMiniType>(item: T) => maybe(z.array(item));
/** Zod copies what it checks. This lets go of each entry's copy at once, where a list may hold most of a large file. */
const longList = <T extends z.ZodMiniType>(item: T) =>
  list(
    z.pipe(
      item,
      z.transform(() => null),
    ),
  );
const numbers = (length: number) => maybe(z.array(z.number()).check(z.length(length)));
const name = maybe(z.nullable(z.string()));
const attributes = z.record(z.string(), index);

const accessor = z.looseObject({
  bufferView: maybe(index),
  byteOffset: maybe(index),
  componentType: z.literal([5120, 5121, 5122, 5123, 5125, 5126]),
  normalized: maybe(z.boolean()),
  count: index,
  type: z.enum(['SCALAR', 'VEC2', 'VEC3', 'VEC4', 'MAT2', 'MAT3', 'MAT4']),
  sparse: maybe(
    z.looseObject({
      count: index,
      indices: z.looseObject({
        bufferView: index,
        byteOffset: maybe(index),
        componentType: z.literal([5121, 5123, 5125]),
      }),
      values: z.looseObject({ bufferView: index, byteOffset: maybe(index) }),
    }),
  ),
});

const meshopt = z.looseObject({
  buffer: index,
  byteOffset: maybe(index),
  byteLength: index,
  byteStride: index,
  count: index,
  mode: z.enum(['ATTRIBUTES', 'TRIANGLES', 'INDICES']),
  filter: maybe(z.enum(['NONE', 'OCTAHEDRAL', 'QUATERNION', 'EXPONENTIAL', 'COLOR'])),
});

const bufferView = z.looseObject({
  buffer: index,
  byteOffset: maybe(index),
  byteLength: index,
  byteStride: maybe(index),
  extensions: maybe(
    z.looseObject({ EXT_meshopt_compression: maybe(meshopt), KHR_meshopt_compression: maybe(meshopt) }),
  ),
});

const primitive = z.looseObject({
  attributes,
  indices: maybe(index),
  material: maybe(index),
  mode: maybe(z.literal([0, 1, 2, 3, 4, 5, 6])),
  targets: list(attributes),
  extensions: maybe(
    z.looseObject({ KHR_draco_mesh_compression: maybe(z.looseObject({ bufferView: index, attributes })) }),
  ),
});

const node = z.looseObject({
  name,
  children: list(index),
  mesh: maybe(index),
  skin: maybe(index),
  matrix: numbers(16),
  translation: numbers(3),
  rotation: numbers(4),
  scale: numbers(3),
  weights: list(z.number()),
});

const animation = z.looseObject({
  name,
  channels: list(z.looseObject({ sampler: index, target: z.looseObject({ node: maybe(index), path: z.string() }) })),
  samplers: list(
    z.looseObject({ input: index, output: index, interpolation: maybe(z.enum(['STEP', 'LINEAR', 'CUBICSPLINE'])) }),
  ),
});

const gltf = z.looseObject({
  asset: z.looseObject({ version: z.union([z.string(), z.number()]), generator: name }),
  extensionsUsed: list(z.string()),
  extensionsRequired: list(z.string()),
  scene: maybe(index),
  scenes: list(z.looseObject({ nodes: list(index) })),
  nodes: list(node),
  meshes: list(z.looseObject({ name, primitives: z.array(primitive), weights: list(z.number()) })),
  skins: list(z.looseObject({ name, joints: z.array(index), inverseBindMatrices: maybe(index) })),
  animations: longList(animation),
  accessors: longList(accessor),
  bufferViews: longList(bufferView),
  buffers: list(z.looseObject({ uri: maybe(z.string()), byteLength: maybe(index) })),
  images: list(z.looseObject({ name, uri: maybe(z.string()), bufferView: maybe(index), mimeType: maybe(z.string()) })),
  materials: list(z.looseObject({ name })),
  textures: list(z.looseObject({ source: maybe(index), sampler: maybe(index) })),
  samplers: list(z.looseObject({})),
});

export type GltfJson = z.input<typeof gltf>;
export type GltfAccessor = z.infer<typeof accessor>;
export type GltfBufferView = z.infer<typeof bufferView>;
export type GltfPrimitive = z.infer<typeof primitive>;
export type GltfNode = z.infer<typeof node>;
export type GltfAnimation = z.infer<typeof animation>;
export type GltfChannelTarget = NonNullable<GltfAnimation['channels']>[number]['target'];
export type GltfSampler = NonNullable<GltfAnimation['samplers']>[number];

const versioned = z.object({ asset: z.object({ version: z.union([z.string(), z.number()]) }) });
/** glTF 1.0 may leave out its version, and keeps its nodes by name. */
const unversioned = z.object({ nodes: z.record(z.string(), z.object({})) });

/**
 * Returns `json` itself, once it is known to have the shape of glTF 2.0. Properties that only say "nothing" in an
 * illegal way are removed from it, and `notices` gains a sentence about them.
 */
export function checkGltfJson(json: unknown, notices: string[]): GltfJson {
  const header = z.safeParse(versioned, json);
  const version = header.data?.asset.version ?? (z.safeParse(unversioned, json).success ? '1.0' : undefined);
  if (version === undefined) throw new InputError('This JSON is not glTF: it has no "asset" with a version.');
  if (!/^2(\.|$)/.test(String(version))) {
    throw new InputError(`It is glTF ${version}, and Rigscope reads glTF 2. Export it again as glTF 2.0.`);
  }
  for (const list of Object.values(json as object)) if (Array.isArray(list)) enforceLimit('listEntries', list.length);
  let issues = z.safeParse(gltf, json).error?.issues ?? [];
  const removed = issues.filter(({ path }) => removeBlank(json, path));
  if (removed.length > 0) {
    const first = removed[0].path.join('/');
    notices.push(
      `Read without ${counted(removed.length, 'illegal blank property', 'illegal blank properties')}, such as ${first}.`,
    );
    issues = z.safeParse(gltf, json).error?.issues ?? [];
  }
  const [issue] = issues;
  if (issue) {
    const expected = issue.code === 'invalid_type' ? ` (expected ${issue.expected})` : '';
    throw new InputError(`Its glTF property ${issue.path.join('/')} is missing or wrong${expected}. Export it again.`);
  }
  return json as GltfJson;
}

/** Some exporters write null, -1 or [] for a property that they mean to leave out, and engines read past it. */
function removeBlank(json: unknown, path: readonly PropertyKey[]): boolean {
  type Owner = Record<PropertyKey, unknown> | undefined;
  const owner = path.slice(0, -1).reduce((parent: Owner, key) => parent?.[key] as Owner, json as Owner);
  const key = path.at(-1);
  if (!owner || typeof key !== 'string') return false;
  const value = owner[key];
  // A morph target is a map of accessors, with no room for extras.
  const blank = value === null || value === -1 || (Array.isArray(value) && value.length === 0) || key === 'extras';
  return blank && delete owner[key];
}

/** The entry that an index in the file refers to. `what` is the singular name of the list. */
export function entryOf<T>(entries: readonly T[] | undefined, at: number, what: string): T {
  const entry = entries?.[at];
  if (entry === undefined) {
    throw new InputError(`It refers to ${what} ${at}, but has only ${entries?.length ?? 0}. Export it again.`);
  }
  return entry;
}

/** The top-level arrays whose entries other entries refer to by index. */
export type ListName = Exclude<keyof typeof gltf.shape, 'asset' | 'scene' | 'extensionsUsed' | 'extensionsRequired'>;
