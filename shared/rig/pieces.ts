// Which file each part of a dressed character came from.
import type { Piece, Source } from '../asset/asset.js';
import type { Rig } from './rig.js';

/** The piece that brought this node. None for the body's own. */
export const pieceAt = ({ source }: Rig, node: number): Piece | undefined =>
  source.pieces?.find(({ nodes }) => node >= nodes[0] && node <= nodes[nodes.length - 1]);

/** Whether any of it came through an importer, and so may hold what glTF forbids until it is exported. */
export const isImported = ({ format, pieces = [] }: Source): boolean =>
  format !== 'gltf' || pieces.some((piece) => piece.format !== 'gltf');

export const fileNameAt = (rig: Rig, node: number): string => pieceAt(rig, node)?.name ?? rig.name;

export const formatAt = (rig: Rig, node: number): Source['format'] => (pieceAt(rig, node) ?? rig.source).format;
