// Where a piece stands on a body, and which of the body's joints carry it.
import { type mat4, vec3 } from 'gl-matrix';
import { storedBindPose } from '../../animation/bind-pose.js';
import { originAt, product, worldAt } from '../../math/space.js';
import { nearestAbove } from '../../rig/hierarchy.js';
import { pieceAt } from '../../rig/pieces.js';
import type { OpenedFile } from '../../rig/rig.js';
import { framesOf, type JointPair, placementOf } from './fit-skeleton.js';
import type { Seat } from './graft-nodes.js';
import { matchJoints } from './match-joints.js';

export interface Seating {
  /** From the piece's world to the body's. */
  readonly placement: mat4;
  /** By skin of the piece: from its mesh space to the body's world, where it was modelled. */
  readonly meshWorlds: readonly mat4[];
  /** By node of the piece, parents first: the joints that the body has too. */
  readonly shared: ReadonlyMap<number, Seat>;
}

/** In metres: two pieces' joints of one name are one joint if they are this close. Otherwise each skirt keeps its own. */
const SAME_PLACE = 1e-3;

export function seatJoints(piece: OpenedFile, body: OpenedFile): Seating {
  const matches = matchJoints(piece, body);
  const [ours, theirs] = [piece.rig, body.rig].map(storedBindPose);
  const pairsOf = (isPaired: (node: number) => boolean, placement?: mat4): Map<number, JointPair> => {
    const above = nearestAbove(piece.rig, isPaired);
    const pairs = new Map<number, JointPair>();
    for (const node of piece.rig.nodes.order.filter(isPaired)) {
      const world = worldAt(ours.worlds, node);
      pairs.set(node, {
        piece: placement ? product(placement, world) : world,
        body: worldAt(theirs.worlds, matches[node]),
        parent: pairs.get(above[node]),
      });
    }
    return pairs;
  };
  const isBodys = (node: number): boolean => matches[node] >= 0 && !pieceAt(body.rig, matches[node]);
  const [pieceVrm, bodyVrm] = [piece, body].map(({ rig }) => rig.source.vrm);
  // Only VRM 0.x faces -Z. A plain mesh without joints is taken to be modelled on the body as that stands.
  const hasFacing = pieceVrm !== undefined || matches.some((match) => match >= 0);
  const placement = placementOf([...pairsOf(isBodys).values()], hasFacing && (pieceVrm === 0) !== (bodyVrm === 0));

  const isInPlace = (node: number): boolean =>
    vec3.distance(originAt(product(placement, worldAt(ours.worlds, node))), originAt(theirs.worlds, matches[node])) <
    SAME_PLACE;
  const pairs = pairsOf((node) => isBodys(node) || (matches[node] >= 0 && isInPlace(node)), placement);
  const frames = framesOf([...pairs.values()]);
  return {
    placement,
    meshWorlds: ours.meshWorlds.map((world) => product(placement, world)),
    shared: new Map([...pairs.keys()].map((node, at) => [node, { node: matches[node], frame: frames[at] }])),
  };
}
