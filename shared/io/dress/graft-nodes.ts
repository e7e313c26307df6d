// Hangs a piece's meshes and its own joints in the body's hierarchy. Its copy of the body's skeleton is left behind.
import type { mat4 } from 'gl-matrix';
import { createPose } from '../../animation/pose.js';
import { copyJson } from '../../asset/json.js';
import { entryOf, type GltfJson, type GltfNode } from '../../asset/schema.js';
import { inverseOrIdentity, product, scaleAt, worldAt } from '../../math/space.js';
import { composeMatrix, identityMatrix, NO_TRANSFORM, TRANSFORM_SIZE, trsOf } from '../../math/transform.js';
import { withAncestors, withDescendants } from '../../rig/hierarchy.js';
import type { OpenedFile, Rig } from '../../rig/rig.js';
import { keepExtension } from './entry-copier.js';
import { scaling } from './fit-skeleton.js';

/** Where a node of the piece is on the dressed character. */
export interface Seat {
  /** -1 is the scene. */
  readonly node: number;
  /** From the space of the piece's node to that of `node`. */
  readonly frame: mat4;
}

export interface Grafted {
  /** By node of the piece. One that is left behind sits on the nearest above it that is not. */
  readonly seats: readonly Seat[];
  /** From each new node to the piece's node that it copies. Their `mesh` and `skin` still have the piece's numbers. */
  readonly added: ReadonlyMap<number, number>;
}

/** `shared` has the seats of the joints that the body has too. `placement` takes the piece's world to the body's. */
export function graftNodes(
  json: GltfJson,
  body: Rig,
  { asset, rig }: OpenedFile,
  shared: ReadonlyMap<number, Seat>,
  placement: mat4,
): Grafted {
  const { parents, order, restLocals } = rig.nodes;
  const holders = new Set(rig.parts.map(({ node }) => node));
  const listed = new Set([...holders].flatMap((node) => [...(rig.skins[rig.nodes.skins[node]]?.joints ?? [])]));
  const isOwn = ownNodesOf(rig, holders, listed, shared);

  const added = new Map<number, number>();
  const nodes = json.nodes ?? [];
  const add = (from: number, parent: number, local: mat4): number => {
    const { name, extras, extensions, mesh, skin, weights } = copyJson(entryOf(asset.json.nodes, from, 'node'));
    const node: GltfNode = { name, extras, extensions, ...(holders.has(from) && { mesh, skin, weights }) };
    keepExtension(node, 'KHR_node_visibility');
    const number = nodes.push({ ...node, ...transformOf(local) }) - 1;
    const scene = json.scenes?.[json.scene ?? 0] ?? json.scenes?.[0];
    if (parent >= 0) nodes[parent].children = [...(nodes[parent].children ?? []), number];
    else if (scene) scene.nodes = [...(scene.nodes ?? []), number];
    added.set(number, from);
    return number;
  };

  // glTF wants all of a skin's joints under one root.
  let root = shared.values().next().value?.node ?? -1;
  while (body.nodes.parents[root] >= 0) root = body.nodes.parents[root];
  const toRoot = inverseOrIdentity(worldAt(createPose(body).worlds, root));

  const seats: Seat[] = [];
  for (const node of order) {
    const above = seats[parents[node]] ?? { node: -1, frame: placement };
    const local = identityMatrix();
    composeMatrix(restLocals, node * TRANSFORM_SIZE, local, 0);
    let seat = shared.get(node) ?? { node: above.node, frame: product(above.frame, local) };
    if (isOwn(node)) {
      if (seat.node < 0 && listed.has(node)) seat = { node: root, frame: product(toRoot, seat.frame) };
      // A joint takes the body's unit. A mesh's vertices stay as stored, so its node carries the scale.
      const frame = scaling(holders.has(node) || seat.node < 0 ? 1 : scaleAt(above.frame) || 1);
      seat = { node: add(node, seat.node, product(seat.frame, inverseOrIdentity(frame))), frame };
    } else if (holders.has(node)) add(node, seat.node, seat.frame);
    seats[node] = seat;
  }
  return { seats, added };
}

/** The piece's own joints with all below them, and its meshes with their groups. Not an Armature, a camera or a light. */
function ownNodesOf(
  rig: Rig,
  holders: ReadonlySet<number>,
  listed: ReadonlySet<number>,
  shared: ReadonlyMap<number, Seat>,
): (node: number) => boolean {
  const [aboveShared, aboveListed, aboveMesh] = [shared.keys(), listed, holders].map((top) => withAncestors(rig, top));
  const onBody = withDescendants(rig, shared.keys());
  const ownJoints = [...listed].filter((node) => !aboveShared[node]);
  // Without a skin, nothing tells a skirt's joints from other nodes.
  const belowOwn = listed.size > 0 ? withDescendants(rig, ownJoints) : onBody;
  return (node) => {
    if (shared.has(node)) return false;
    if (listed.has(node)) return true;
    if (aboveShared[node]) return false;
    return Boolean(belowOwn[node] || (aboveListed[node] ? onBody[node] : aboveMesh[node]));
  };
}

/** What is nearer than this to no transform is rounding in the products of doubles. */
const ROUNDING = 1e-12;

function transformOf(local: mat4): Partial<GltfNode> {
  const trs = trsOf(local);
  const properties = ['translation', 'rotation', 'scale'] as const;
  const moved = properties.filter((key) => trs[key].some((v, at) => Math.abs(v - NO_TRANSFORM[key][at]) > ROUNDING));
  return Object.fromEntries(moved.map((key) => [key, trs[key]]));
}
