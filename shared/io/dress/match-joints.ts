// Which nodes of a piece are the body's own joints.
import { vrmBonesOf } from '../../asset/vrm.js';
import { jointNodesOf, withAncestors, withDescendants } from '../../rig/hierarchy.js';
import { matchNodes, type NamedTree, NO_MATCH } from '../../rig/match-names.js';
import type { OpenedFile, Rig } from '../../rig/rig.js';

/**
 * By node of the piece: its node on the body, or a negative number. Two VRMs pair their humanoid bones by their tables.
 * All else goes by name, as in an engine.
 */
export function matchJoints(piece: OpenedFile, body: OpenedFile): Int32Array {
  const [ours, theirs] = [piece, body].map(({ asset }) => vrmBonesOf(asset.json));
  const paired = new Map([...ours].flatMap(([bone, node]) => (theirs.has(bone) ? [[node, theirs.get(bone)]] : [])));
  const taken = new Set(paired.values());

  const [pieceJoints, bodyJoints] = [piece.rig, body.rig].map(jointNodesOf);
  const [inPiece, inBody] = [withDescendants(piece.rig, pieceJoints), withDescendants(body.rig, bodyJoints)];
  // A piece may list a root that the body's skins leave out.
  const aboveBody = withAncestors(body.rig, bodyJoints);
  const isBare = ({ nodes }: Rig, node: number): boolean => nodes.meshes[node] < 0;
  const isOurs = (node: number): boolean =>
    pieceJoints.has(node) || (isBare(piece.rig, node) && (inPiece[node] === 1 || pieceJoints.size === 0));
  const isTheirs = (node: number): boolean =>
    bodyJoints.size === 0 || inBody[node] ? body.rig.nodes.skins[node] < 0 : aboveBody[node] === 1;
  const named = matchNodes(
    treeOf(piece.rig, (node) => isOurs(node) && !paired.has(node)),
    treeOf(body.rig, (node) => isTheirs(node) && !taken.has(node)),
  );
  // Without a skin, a piece's Armature would pass for a joint, and its axes and unit for a joint's.
  const isArmature = (match: number): boolean => pieceJoints.size === 0 && aboveBody[match] === 1 && !inBody[match];
  return named.map((match, node) => paired.get(node) ?? (isArmature(match) ? NO_MATCH : match));
}

function treeOf({ nodes, source }: Rig, canMatch: (node: number) => boolean): NamedTree {
  const inserted = new Set(source.insertedNodes);
  return {
    names: nodes.names.map((name, node) => (canMatch(node) && !inserted.has(node) ? name : '')),
    parents: nodes.parents,
  };
}
