import { InputError, reading } from '../errors.js';
import type { Asset } from '../formats/asset.js';
import { AccessorReader } from '../formats/gltf/accessors.js';
import { entryOf } from '../formats/gltf/schema.js';
import { enforceLimit } from '../limits.js';
import { IDENTITY_MATRIX } from '../math/transform.js';
import { compileClips } from './compile-clips.js';
import { compileMeshes } from './compile-meshes.js';
import { compileNodes } from './compile-nodes.js';
import type { Mesh, Nodes, Part, Rig, Skin } from './rig.js';

/** Validates the Asset's references once, so that code which runs every frame can trust the Rig's arrays. */
export function compileRig(asset: Asset): Promise<Rig> {
  return reading(asset.name, async () => {
    const reader = await AccessorReader.open(asset);
    const notices = [...asset.notices];
    const meshes = compileMeshes(asset, reader);
    const nodes = compileNodes(asset.json, meshes, (bytes) => reader.reserve(bytes));
    const skins = compileSkins(asset, reader);
    const clips = compileClips(asset, reader, nodes, notices);
    return {
      name: asset.name,
      source: asset.source,
      nodes,
      skins,
      meshes,
      parts: listParts(nodes, meshes),
      clips,
      notices,
    };
  });
}

function compileSkins({ json }: Asset, reader: AccessorReader): Skin[] {
  const skins = json.skins ?? [];
  enforceLimit(
    'slots',
    skins.reduce((total, skin) => total + skin.joints.length, 0),
  );
  return skins.map(({ name, joints, inverseBindMatrices: accessor }, index) => {
    for (const joint of joints) entryOf(json.nodes, joint, 'node');
    if (accessor !== undefined && reader.describe(accessor).type !== 'MAT4') {
      throw new InputError(`The inverse bind matrices of skin ${index} are not 4×4 matrices. Export it again.`);
    }
    const stored = accessor === undefined ? null : reader.floats(accessor);
    const inverseBinds = new Float32Array(joints.length * 16);
    for (const slot of joints.keys()) inverseBinds.set(IDENTITY_MATRIX, slot * 16);
    if (stored) inverseBinds.set(stored.subarray(0, inverseBinds.length));
    return {
      name: name || `Skin ${index}`,
      joints: Uint32Array.from(joints),
      inverseBinds,
      storedInverseBinds: stored && stored.length / 16,
    };
  });
}

function listParts(nodes: Nodes, meshes: readonly Mesh[]): Part[] {
  const parts: Part[] = [];
  let vertices = 0;
  for (const node of nodes.order) {
    const mesh = nodes.meshes[node];
    if (mesh < 0 || !nodes.inScene[node]) continue;
    for (const [primitive, geometry] of meshes[mesh].primitives.entries()) {
      if (geometry.vertexCount === 0) continue;
      vertices += geometry.vertexCount;
      enforceLimit('posedVertices', vertices);
      parts.push({ node, mesh, primitive, skin: geometry.influences.perVertex > 0 ? nodes.skins[node] : -1, geometry });
    }
  }
  return parts;
}
