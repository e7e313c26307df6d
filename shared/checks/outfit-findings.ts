// What dressing a character, and switching its meshes off, means for any rule's findings.
import type { RigAnalysis } from '../analysis/analysis.js';
import { pieceAt } from '../rig/pieces.js';
import type { Finding } from './finding.js';
import type { Draft } from './rule.js';

type Place = Pick<Draft, 'mesh' | 'skin' | 'nodes' | 'message' | 'piece'>;

/** Names the piece, since the artist has to know which file to open. */
export function pieceFields({ rig }: RigAnalysis, { mesh, skin, nodes, message, piece }: Place): Partial<Finding> {
  if (!rig.source.pieces?.length || piece) return {};
  const holder = rig.parts.find((part) => (mesh === undefined ? part.skin === skin : part.mesh === mesh));
  const name = pieceAt(rig, holder?.node ?? nodes[0])?.name;
  return name ? { piece: name, message: message.includes(name) ? message : `${message} It is in ${name}.` } : {};
}

/** A skin or mesh outlasts its parts, and a rule may still find fault with it. */
export function withoutSwitchedOff({ rig }: RigAnalysis, drafts: readonly Draft[]): readonly Draft[] {
  if (!rig.switchedOff) return drafts;
  const all = [...rig.switchedOff.parts, ...rig.switchedOff.otherParts];
  const isOff = (key: 'skin' | 'mesh', number: number | undefined): boolean =>
    all.some((part) => part[key] === number) && !rig.parts.some((part) => part[key] === number);
  return drafts.filter(({ skin, mesh }) => !isOff('skin', skin) && !isOff('mesh', mesh));
}
