// Puts another file's meshes on a character's skeleton.

import { mat4 } from 'gl-matrix';
import type { Asset, Piece, Source } from '../../asset/asset.js';
import { copyJson } from '../../asset/json.js';
import { enforceCounts } from '../../asset/measure.js';
import { entryOf, type GltfJson } from '../../asset/schema.js';
import { vrmMaterialsOf } from '../../asset/vrm.js';
import { freeName } from '../../edit/clip-list.js';
import { InputError, reading } from '../../errors.js';
import { product } from '../../math/space.js';
import { IDENTITY_MATRIX, matrixAt } from '../../math/transform.js';
import { compileRig } from '../../rig/compile.js';
import { nodeName, type OpenedFile } from '../../rig/rig.js';
import { EntryCopier, extensionsIn, type GrowingAsset } from './entry-copier.js';
import { type Grafted, graftNodes } from './graft-nodes.js';
import { seatJoints } from './seat-joints.js';

/**
 * The character wearing the meshes of the piece's default scene, with their materials, morphs and any joints of their
 * own. All that the body has keeps its number, and its Rig keeps its clips. Meshes without weights come in where they
 * stand. Throws a ReadError that names the piece where it has no mesh, or is skinned to another skeleton.
 */
export function dress(body: OpenedFile, piece: OpenedFile): Promise<OpenedFile> {
  return reading(piece.asset.name, async () => {
    const name = freeName(
      piece.rig.name,
      new Set([body.rig.name, ...(body.rig.source.pieces ?? []).map((worn) => worn.name)]),
    );
    const asset = dressAsset(body, piece, name);
    enforceCounts(asset.json);
    const notices = [...body.rig.notices, ...piece.rig.notices.map((notice) => `${name}: ${notice}`)];
    return { asset, rig: { ...(await compileRig(asset)), clips: body.rig.clips, notices } };
  });
}

function dressAsset(body: OpenedFile, piece: OpenedFile, name: string): Asset {
  const { rig } = piece;
  if (body.rig.nodes.count === 0) throw new InputError(`${body.rig.name} has no character to wear it.`);
  if (rig.parts.length === 0) throw new InputError('It has no mesh to wear. Export it with its meshes.');
  const { placement, meshWorlds, shared } = seatJoints(piece, body);
  const skinned = rig.parts.find(({ skin }) => skin >= 0);
  if (skinned && shared.size === 0) {
    const names = Array.from(rig.skins[skinned.skin].joints.subarray(0, 3), (node) => nodeName(rig, node));
    throw new InputError(
      `None of its joints matches one of ${body.rig.name} by name. It has joints such as ${names.join(', ')}.`,
    );
  }

  const { json, buffers, images, outsideImages = [] } = body.asset;
  const to: GrowingAsset = {
    json: copyJson(json),
    buffers: [...buffers],
    images: [...images],
    outsideImages: [...outsideImages],
  };
  const copier = new EntryCopier(piece.asset, to);
  const grafted = graftNodes(to.json, body.rig, piece, shared, placement);
  const skins = copier.copied('skins');
  for (const number of grafted.added.keys()) {
    const node = entryOf(to.json.nodes, number, 'node');
    if (node.mesh !== undefined) node.mesh = copier.mesh(node.mesh);
    if (node.skin === undefined) continue;
    if (!skins.has(node.skin)) skins.set(node.skin, copySkin(copier, piece, node.skin, grafted));
    node.skin = skins.get(node.skin);
  }
  declareExtensions(to.json, piece.asset.json);
  copyVrmMaterials(to.json, piece.asset.json, copier);

  const worn = body.asset.source.pieces ?? [];
  const added: Piece = {
    name,
    format: rig.source.format,
    nodes: [...grafted.added.keys()],
    images: [...copier.copied('images').values()],
    skins: [...skins].map(([from, skin]) => ({ skin, meshWorld: Float64Array.from(meshWorlds[from]) })),
  };
  const source = { ...joinSources(body.asset.source, rig.source, name, grafted, copier), pieces: [...worn, added] };
  return { ...body.asset, ...to, json: copyJson(to.json), source };
}

/** Its inverse binds stay as stored, unless the joints' units or axes differ from the body's. */
function copySkin(copier: EntryCopier, { asset, rig }: OpenedFile, skin: number, { seats }: Grafted): number {
  const { name, extras, joints, inverseBindMatrices: stored } = entryOf(asset.json.skins, skin, 'skin');
  const copy = { name, extras, joints: joints.map((node) => seats[node].node) };
  if (joints.every((node) => mat4.equals(seats[node].frame, IDENTITY_MATRIX)))
    return copier.add('skins', {
      ...copy,
      inverseBindMatrices: stored === undefined ? stored : copier.accessor(stored),
    });
  const matrices = rig.skins[skin].inverseBinds.slice();
  for (const [slot, node] of joints.entries())
    matrices.set(product(seats[node].frame, matrixAt(matrices, slot)), slot * 16);
  const bufferView = copier.addView(new Uint8Array(matrices.buffer));
  const accessor = copier.add('accessors', { bufferView, componentType: 5126, count: joints.length, type: 'MAT4' });
  return copier.add('skins', { ...copy, inverseBindMatrices: accessor });
}

/** Those of the piece's extensions that came with it. Quantisation has no object of its own to tell by. */
function declareExtensions(json: GltfJson, piece: GltfJson): void {
  const has = extensionsIn(json);
  const came = (name: string): boolean => name === 'KHR_mesh_quantization' || has(name);
  for (const list of ['extensionsUsed', 'extensionsRequired'] as const) {
    const names = piece[list]?.filter(came) ?? [];
    if (names.length > 0) json[list] = [...new Set([...(json[list] ?? []), ...names])];
  }
}

/** VRM 0.x keeps each material's shader in a list of its own, which its readers expect to be as long. */
function copyVrmMaterials(json: GltfJson, piece: GltfJson, copier: EntryCopier): void {
  const [ours, theirs] = [json, piece].map(vrmMaterialsOf);
  if (!ours) return;
  for (const [from, material] of copier.copied('materials')) {
    const maps = { keywordMap: {}, tagMap: {}, floatProperties: {}, vectorProperties: {} };
    const stored = theirs?.[from] ?? { name: json.materials?.[material].name, shader: 'VRM_USE_GLTFSHADER', ...maps };
    const textures = Object.entries(theirs?.[from]?.textureProperties ?? {}).filter(([, at]) => piece.textures?.[at]);
    const textureProperties = Object.fromEntries(textures.map(([slot, texture]) => [slot, copier.texture(texture)]));
    if (ours.length === material) ours.push({ ...stored, textureProperties });
  }
}

/** What an importer recorded of the piece, under the new numbers. */
function joinSources(body: Source, source: Source, name: string, { added }: Grafted, copier: EntryCopier): Source {
  const numbers = new Map([...added].map(([node, from]) => [from, node]));
  const meshes = copier.copied('meshes');
  const copied = <T extends { readonly mesh: number }>(entries: readonly T[] = []): T[] =>
    entries.map((entry) => ({ ...entry, mesh: meshes.get(entry.mesh) ?? -1 })).filter(({ mesh }) => mesh >= 0);
  return {
    ...body,
    insertedNodes: [...body.insertedNodes, ...source.insertedNodes.flatMap((node) => numbers.get(node) ?? [])],
    dualShares: [...body.dualShares, ...copied(source.dualShares)],
    ...(source.controlPoints && { controlPoints: [...(body.controlPoints ?? []), ...copied(source.controlPoints)] }),
    notes: [...body.notes, ...source.notes.map((note) => `${name}: ${note}`)],
  };
}
