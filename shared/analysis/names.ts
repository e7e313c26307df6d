// What the artist calls the parts of a rig.
import { pieceAt } from '../rig/pieces.js';
import { nodeName } from '../rig/rig.js';
import { type RigAnalysis, skeletonOf } from './analysis.js';

export function nameOf(analysis: RigAnalysis, node: number): string {
  const shown = skeletonOf(analysis).shown[node] ?? -1;
  return shown < 0 ? 'the scene' : nodeName(analysis.rig, shown);
}

/** The object's name as the artist knows it, which is the node's where there is one. A piece's has its file first. */
export function meshNameOf(analysis: RigAnalysis, part: number): string {
  const { rig } = analysis;
  const { node, mesh } = rig.parts[part];
  const name = rig.nodes.names[skeletonOf(analysis).shown[node]] || rig.meshes[mesh].name;
  const piece = pieceAt(rig, node);
  return piece ? `${piece.name}/${name}` : name;
}

/** Skins are seldom named by anyone, so one goes by the mesh that wears it. */
export function skinNameOf(analysis: RigAnalysis, skin: number): string {
  const part = analysis.rig.parts.findIndex((candidate) => candidate.skin === skin);
  return part < 0 ? analysis.rig.skins[skin].name : meshNameOf(analysis, part);
}
