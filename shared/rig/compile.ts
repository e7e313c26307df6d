import { AccessorReader } from '../asset/accessors.js';
import type { Asset } from '../asset/asset.js';
import { isStoredHidden } from '../asset/extensions.js';
import { entryOf, type GltfJson, type GltfNode } from '../asset/schema.js';
import { vrmExpressionsOf } from '../asset/vrm/expressions.js';
import { springBonesOf } from '../asset/vrm/spring-bones.js';
import { InputError, reading } from '../errors.js';
import { sumBy } from '../groups.js';
import { enforceLimit } from '../limits.js';
import { decomposeMatrix, IDENTITY_MATRIX, IDENTITY_TRANSFORM, SHEAR, TRANSFORM_SIZE } from '../math/transform.js';
import { compileClips } from './compile-clips.js';
import { compileConstraints } from './compile-constraints.js';
import { compileMeshes } from './compile-meshes.js';
import { findLevels, readLodNodes, scenesOfNodes } from './levels.js';
import type { Mesh, Nodes, Part, Primitive, Rig, Skin } from './rig.js';

/** Validates the Asset's references once, so that code which runs every frame can trust the Rig's arrays. */
export function compileRig(asset: Asset): Promise<Rig> {
  return reading(asset.name, async () => {
    const reader = await AccessorReader.open(asset);
    const notices = [...asset.notices];
    const meshes = compileMeshes(asset, reader, notices);
    const nodes = compileNodes(asset.json, meshes, (bytes) => reader.reserve(bytes));
    const skins = compileSkins(asset, reader);
    const clips = compileClips(asset, reader, nodes, notices);
    const parts = listParts(nodes, meshes, reader);
    return {
      name: asset.name,
      source: asset.source,
      nodes,
      skins,
      meshes,
      parts: parts.filter(({ node }) => nodes.inScene[node]),
      otherParts: parts.filter(({ node }) => !nodes.inScene[node]),
      clips,
      expressions: vrmExpressionsOf(asset.json),
      constraints: compileConstraints(asset.json, nodes, notices),
      springBones: springBonesOf(asset.json),
      notices: [...new Set(notices)],
    };
  });
}

function compileSkins({ json }: Asset, reader: AccessorReader): Skin[] {
  const skins = json.skins ?? [];
  const slotCount = sumBy(skins, ({ joints }) => joints.length);
  enforceLimit('slots', slotCount);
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

/** About what the Rig, a view and the page keep for one part. */
const PART_BYTES = 1024;

function listParts(nodes: Nodes, meshes: readonly Mesh[], reader: AccessorReader): Part[] {
  const drawn = meshes.map((mesh) => [...mesh.primitives.entries()].filter(([, { vertexCount }]) => vertexCount > 0));
  const holders = [...nodes.order].filter((node) => nodes.meshes[node] >= 0);
  // A small file can use one mesh thousands of times, and every use is posed and drawn.
  const overUses = (measure: (geometry: Primitive) => number): number => {
    const ofMesh = drawn.map((entries) => sumBy(entries, ([, geometry]) => measure(geometry)));
    return sumBy(holders, (node) => ofMesh[nodes.meshes[node]]);
  };
  const posedVertices = overUses(({ vertexCount }) => vertexCount);
  enforceLimit('posedVertices', posedVertices);
  reader.reserve(overUses(({ indices, influences }) => PART_BYTES + indices.byteLength + influences.slots.byteLength));
  return holders.flatMap((node) => {
    const mesh = nodes.meshes[node];
    return drawn[mesh].map(([primitive, geometry]) => {
      return { node, mesh, primitive, skin: geometry.influences.perVertex > 0 ? nodes.skins[node] : -1, geometry };
    });
  });
}

function compileNodes(json: GltfJson, meshes: readonly Mesh[], reserve: (bytes: number) => void): Nodes {
  const nodes = json.nodes ?? [];
  const count = nodes.length;
  enforceLimit('nodes', count);
  const { parents, order, inScene } = compileHierarchy(json);

  const restLocals = new Float64Array(count * TRANSFORM_SIZE);
  const morphStarts = new Uint32Array(count + 1);
  for (const [index, node] of nodes.entries()) {
    restLocals.set(restTransform(node), index * TRANSFORM_SIZE);
    if (node.skin !== undefined) entryOf(json.skins, node.skin, 'skin');
    const morphCount = node.mesh === undefined ? 0 : entryOf(meshes, node.mesh, 'mesh').morphNames.length;
    reserve(morphCount * 8);
    morphStarts[index + 1] = morphStarts[index] + morphCount;
  }
  const restMorphs = new Float64Array(morphStarts[count]);
  for (const [index, node] of nodes.entries()) {
    const weights = node.weights ?? json.meshes?.[node.mesh ?? -1]?.weights ?? [];
    restMorphs.set(weights.slice(0, morphStarts[index + 1] - morphStarts[index]), morphStarts[index]);
  }
  return {
    count,
    names: nodes.map((node) => node.name ?? ''),
    parents,
    order,
    inScene,
    ...findLevels(json, { parents, order }),
    meshes: Int32Array.from(nodes, (node) => node.mesh ?? -1),
    skins: Int32Array.from(nodes, (node) => node.skin ?? -1),
    restLocals,
    morphStarts,
    restMorphs,
    restHidden: Uint8Array.from(nodes, (node) => Number(isStoredHidden(node))),
  };
}

function compileHierarchy(json: GltfJson): Pick<Nodes, 'parents' | 'order' | 'inScene'> {
  const { nodes = [], scenes = [] } = json;
  const parents = findParents(nodes);
  const order = sortDepthFirst(nodes, parents);
  for (const root of (scenes[json.scene ?? 0] ?? scenes[0])?.nodes ?? []) entryOf(nodes, root, 'node');
  // A file without scenes is a library of nodes, and shows them all.
  const scenesOf = scenesOfNodes(json, { parents, order });
  const inScene = Uint8Array.from(scenesOf, (scene) => Number(scene === 0));

  // A level of MSFT_lod is stored as a root in no scene, and drawn under the parent of the node that it replaces.
  const isPlaced = (node: number): boolean => scenesOf[node] < scenes.length;
  const adopted = [...readLodNodes(json)].filter(
    ([node, { replaces }]) => parents[node] < 0 && !isPlaced(node) && parents[replaces] >= 0 && isPlaced(replaces),
  );
  if (adopted.length === 0) return { parents, order, inScene };
  const linked = nodes.map((node) => ({ ...node, children: [...(node.children ?? [])] }));
  for (const [node, { replaces }] of adopted) {
    parents[node] = parents[replaces];
    linked[parents[node]].children.push(node);
  }
  return { parents, order: sortDepthFirst(linked, parents), inScene };
}

function restTransform(node: GltfNode): number[] {
  if (node.matrix) return decomposeMatrix(node.matrix);
  const { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = node;
  return [...translation, ...rotation, ...scale, ...IDENTITY_TRANSFORM.slice(SHEAR)];
}

const label = (nodes: readonly GltfNode[], node: number): string =>
  nodes[node].name ? `${node} (${nodes[node].name})` : `${node}`;

function findParents(nodes: readonly GltfNode[]): Int32Array {
  const parents = new Int32Array(nodes.length).fill(-1);
  for (const [parent, { children = [] }] of nodes.entries()) {
    for (const child of children) {
      entryOf(nodes, child, 'node');
      if (parents[child] >= 0 && parents[child] !== parent) {
        throw new InputError(
          `Node ${label(nodes, child)} has two parents, ${label(nodes, parents[child])} and ${label(nodes, parent)}. Export it again.`,
        );
      }
      parents[child] = parent;
    }
  }
  return parents;
}

/** With a stack of its own, because a rope's chain can be deeper than the call stack. */
function sortDepthFirst(nodes: readonly GltfNode[], parents: Int32Array): Uint32Array {
  const order = new Set<number>();
  const stack = [...nodes.keys()].filter((node) => parents[node] < 0).reverse();
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    order.add(node);
    for (const child of [...new Set(nodes[node].children)].reverse()) stack.push(child);
  }
  let unreached = nodes.findIndex((_, node) => !order.has(node));
  if (unreached >= 0) {
    // It may only hang below the cycle: climbing this far must end inside it.
    for (let step = 0; step < nodes.length; step++) unreached = parents[unreached];
    throw new InputError(
      `Node ${label(nodes, unreached)} is its own ancestor: the hierarchy has a cycle. Export it again.`,
    );
  }
  return Uint32Array.from(order);
}
