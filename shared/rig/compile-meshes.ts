import { InputError } from '../errors.js';
import type { Asset } from '../formats/asset.js';
import type { AccessorReader } from '../formats/gltf/accessors.js';
import { COMPONENTS, WIDTHS } from '../formats/gltf/components.js';
import type { GltfPrimitive } from '../formats/gltf/schema.js';
import { enforceLimit } from '../limits.js';
import { compileMorphs, type MorphDeltas } from './compile-morphs.js';
import type { Influences, Mesh, Primitive } from './rig.js';
import { unroll } from './topology.js';

export function compileMeshes(asset: Asset, reader: AccessorReader): Mesh[] {
  const dualShares = new Map(
    asset.source.dualShares.map((entry) => [`${entry.mesh}/${entry.primitive}`, entry.shares]),
  );
  return (asset.json.meshes ?? []).map((mesh, index) => {
    const name = mesh.name || `Mesh ${index}`;
    const morphCount = mesh.primitives.reduce((most, { targets = [] }) => Math.max(most, targets.length), 0);
    // By convention the names are on the mesh; VRM 0 puts them on its primitives.
    const names = [mesh, ...mesh.primitives]
      .map((owner) => (owner.extras as { targetNames?: unknown } | undefined)?.targetNames)
      .find(Array.isArray);
    return {
      name,
      morphNames: Array.from({ length: morphCount }, (_, morph) => String(names?.[morph] || `Morph ${morph}`)),
      primitives: mesh.primitives.map((primitive, at) =>
        compilePrimitive(reader, primitive, name, dualShares.get(`${index}/${at}`) ?? null),
      ),
    };
  });
}

function compilePrimitive(
  reader: AccessorReader,
  primitive: GltfPrimitive,
  meshName: string,
  dualShares: Float32Array | null,
): Primitive {
  const { attributes } = primitive;
  const hasPositions = attributes.POSITION !== undefined;
  if (hasPositions) enforceLimit('posedVertices', reader.describe(attributes.POSITION).count);
  const vertexCount = hasPositions ? Math.floor(reader.stored(attributes.POSITION).length / 3) : 0;
  const read = (semantic: string, width: number, from: Record<string, number> = attributes): Float32Array | null => {
    const accessor = from[semantic];
    if (accessor === undefined || !hasPositions) return null;
    const { type } = reader.describe(accessor);
    const values = reader.floats(accessor);
    if (WIDTHS[type] !== width || values.length < vertexCount * width) {
      throw new InputError(
        `${semantic} of ${meshName} has ${values.length / WIDTHS[type]} values of type ${type}, where ${vertexCount} of ${width} numbers are needed. Export it again.`,
      );
    }
    return values.length === vertexCount * width ? values : values.subarray(0, vertexCount * width);
  };

  const uvSets: Float32Array[] = [];
  for (let uvs = read('TEXCOORD_0', 2); uvs; uvs = read(`TEXCOORD_${uvSets.length}`, 2)) uvSets.push(uvs);
  const opaque = attributes.COLOR_0 !== undefined && reader.describe(attributes.COLOR_0).type === 'VEC3';
  const colours = read('COLOR_0', opaque ? 3 : 4);
  const sets = Object.keys(attributes)
    .flatMap((semantic) => /^JOINTS_(\d+)$/.exec(semantic)?.[1] ?? [])
    .filter((set) => `WEIGHTS_${set}` in attributes)
    .sort((a, b) => Number(a) - Number(b));
  const weightSteps = sets.map((set) => {
    const { componentType, normalized } = reader.describe(attributes[`WEIGHTS_${set}`]);
    return normalized && componentType !== 5126 ? 1 / COMPONENTS[componentType].one : 0;
  });
  // Primitives can share accessors, so what is derived from them counts towards the limit too.
  const targets = primitive.targets ?? [];
  reader.reserve(vertexCount * (sets.length * 24 + (opaque ? 16 : 0) + targets.length * 4));

  const positions = read('POSITION', 3) ?? new Float32Array(0);
  const deltas = targets.map(
    (target): MorphDeltas => [read('POSITION', 3, target), read('NORMAL', 3, target), read('TANGENT', 3, target)],
  );
  return {
    vertexCount,
    ...unroll(
      primitive.mode ?? 4,
      readSequence(reader, hasPositions ? primitive.indices : undefined, vertexCount, meshName),
    ),
    material: primitive.material ?? -1,
    positions,
    normals: read('NORMAL', 3),
    tangents: read('TANGENT', 4),
    uvSets,
    colours: colours && opaque ? withAlpha(colours) : colours,
    influences: interleave(
      sets.map((set) => [read(`JOINTS_${set}`, 4), read(`WEIGHTS_${set}`, 4)]),
      vertexCount,
    ),
    weightStep: Math.max(0, ...weightSteps),
    dualShares,
    morphs: compileMorphs(deltas, vertexCount),
    accessors: attributes,
  };
}

function readSequence(
  reader: AccessorReader,
  accessor: number | undefined,
  vertexCount: number,
  meshName: string,
): Uint32Array {
  const stored = accessor === undefined ? null : reader.stored(accessor);
  reader.reserve((stored?.length ?? vertexCount) * 4);
  const sequence = new Uint32Array(stored?.length ?? vertexCount);
  for (let i = 0; i < sequence.length; i++) {
    sequence[i] = stored ? stored[i] : i;
    if (sequence[i] >= vertexCount) {
      throw new InputError(
        `A face of ${meshName} uses vertex ${sequence[i]}, but there are ${vertexCount}. Export it again.`,
      );
    }
  }
  return sequence;
}

function withAlpha(rgb: Float32Array): Float32Array {
  const rgba = new Float32Array((rgb.length / 3) * 4).fill(1);
  for (let i = 0; i < rgb.length; i++) rgba[i + Math.floor(i / 3)] = rgb[i];
  return rgba;
}

/** Joins sets of four, each a pair of slots and weights, into one run a vertex. */
function interleave(sets: readonly (readonly (Float32Array | null)[])[], vertexCount: number): Influences {
  const perVertex = sets.length * 4;
  const slots = new Uint16Array(vertexCount * perVertex);
  const weights = new Float32Array(vertexCount * perVertex);
  for (const [set, [setSlots, setWeights]] of sets.entries()) {
    if (!setSlots || !setWeights) continue;
    for (let i = 0; i < vertexCount * 4; i++) {
      const at = (i >> 2) * perVertex + set * 4 + (i & 3);
      // A value that 16 bits cannot hold must stay out of range, not wrap round into the list.
      slots[at] = setSlots[i] >= 0 && setSlots[i] < 0xffff ? setSlots[i] : 0xffff;
      weights[at] = setWeights[i];
    }
  }
  return { perVertex, slots, weights };
}
