// The side from which a fault is best seen, and the skin that still hides it from there.

import { vec3 } from 'gl-matrix';
import { groupBy, maxBy, sampleEvenly, sumBy } from '../../../shared/groups.js';
import type { VertexRef } from '../../../shared/inspect/explain-vertex.js';
import type { Point } from '../../../shared/math/bounds.js';
import { frontYawOf } from '../../../shared/rig/rig.js';
import type { View } from '../../../shared/skin/view.js';
import type { Fade } from '../annotations.js';
import { axesOf, facing, HOME_ORBIT, type Orbit } from '../camera.js';
import { PosedSkin } from './posed-skin.js';

/** Degrees of yaw from the usual view, which comes first: the camera turns only for a reason. */
const TURNS = [0, -56, 45, -105, 90, -150, 135, 180];
/** What each later turn must gain, as a fraction of the score. */
const TURN_COST = 0.06;
/** From above a body is harder to read, and from below the floor harder still. */
const PITCHES = [
  { pitch: HOME_ORBIT.pitch, ease: 1 },
  { pitch: 42, ease: 0.75 },
  { pitch: -22, ease: 0.6 },
];
const SIDES = TURNS.flatMap((turn, rank) =>
  PITCHES.map(({ pitch, ease }) => ({
    side: { ...HOME_ORBIT, yaw: HOME_ORBIT.yaw + turn, pitch },
    ease: ease / (1 + rank * TURN_COST),
  })),
);
/** Rays from each side, and from the chosen one. */
const RAYS = { choosing: 16, fading: 96 };
/** A fault behind skin that can be faded is worth this much of one in plain sight. */
const BEHIND_FADED = 0.4;
/** A fault with more of the body behind it is worth this much of one that stands out against the background. */
const AGAINST_BODY = 0.65;
/** Skin seen edge on, or a move seen end on, keeps this much of its worth. */
const EDGE_ON = 0.3;
/** A ring round a limb shows half of itself at best. Where less than this shows, the limb itself is faded. */
const LEAST_SEEN = 0.15;
/** The fraction of a fault's near side that is enough to see it by. */
const ENOUGH_SEEN = 0.7;

export interface Sight {
  readonly side: Orbit;
  readonly fades: ReadonlyMap<number, Fade>;
}

/**
 * `vertices` are those at fault, and `moves` the world-space vectors that should be seen side on. `size` is the model's,
 * in metres.
 */
export function findSight(view: View, size: number, vertices: readonly VertexRef[], moves: readonly Point[]): Sight {
  const sideOn = (back: Point): number =>
    sumBy(moves, (move) => vec3.length(vec3.cross([0, 0, 0], move, back)) || 0) /
      sumBy(moves, (move) => vec3.length(move) || 0) || 0;
  const sides = SIDES.map(({ side: turned, ease }) => {
    const side = facing(turned, frontYawOf(view.rig));
    return { side, merit: worth(sideOn(axesOf(side).back)) * ease };
  });
  if (vertices.length === 0) return { side: maxBy(sides, ({ merit }) => merit).side, fades: new Map() };

  const skin = new PosedSkin(view, size);
  const placed = vertices.filter((ref) => skin.positionOf(ref).every(Number.isFinite));
  const ownLimbs = new Set(vertices.map((ref) => skin.limbOf(ref)));
  const isOwn = (face: VertexRef): boolean => ownLimbs.has(skin.limbOf(face));
  const side = clearestSide(skin, sampleEvenly(placed, RAYS.choosing), isOwn, sides);

  const points = sampleEvenly(placed, RAYS.fading).map((ref) => skin.positionOf(ref));
  const rays = skin.crossingsOf(points, side).map(({ before }) => before);
  const nearSide = rays.filter((faces) => !faces.some(isOwn));
  const hiders = (nearSide.length < LEAST_SEEN * rays.length ? rays : nearSide).flat();
  // Where little is hidden, as by a fingertip, the skin is better left whole.
  const isHidden = rays.filter((faces) => faces.length === 0).length < ENOUGH_SEEN * Math.max(1, nearSide.length);
  return { side, fades: isHidden ? fadesOf(view, skin, vertices, hiders) : new Map() };
}

/** Sides are tried by what they would score with nothing in the way, until none that is left could win. */
function clearestSide(
  skin: PosedSkin,
  probes: readonly VertexRef[],
  isOwn: (face: VertexRef) => boolean,
  sides: readonly { readonly side: Orbit; readonly merit: number }[],
): Orbit {
  const points = probes.map((ref) => skin.positionOf(ref));
  const candidates = sides.map(({ side, merit }) => {
    const worths = probes.map((ref) => merit * worth(Math.abs(vec3.dot(skin.normalOf(ref), axesOf(side).back)) || 0));
    return { side, worths, most: sumBy(worths, (each) => each) };
  });
  let best = { side: sides[0].side, score: 0 };
  for (const { side, worths, most } of candidates.sort((a, b) => b.most - a.most)) {
    if (most <= best.score) break;
    const score = sumBy([...skin.crossingsOf(points, side).entries()], ([probe, { before, behind }]) => {
      const clear = before.length === 0 ? 1 : before.some(isOwn) ? 0 : BEHIND_FADED;
      return clear * (behind.every(isOwn) ? 1 : AGAINST_BODY) * worths[probe];
    });
    if (score > best.score) best = { side, score };
  }
  return best.side;
}

const worth = (squareness: number): number => EDGE_ON + (1 - EDGE_ON) * squareness;

/** Another part fades whole, another piece too, and the fault's own piece by limb. The faces at fault stay. */
function fadesOf(
  { rig }: View,
  skin: PosedSkin,
  vertices: readonly VertexRef[],
  hiders: readonly VertexRef[],
): Map<number, Fade> {
  const ownPieces = new Set(vertices.map((ref) => skin.pieceOf(ref)));
  const regionOf = (ref: VertexRef): number =>
    ownPieces.has(skin.pieceOf(ref)) ? skin.limbOf(ref) : skin.pieceOf(ref);
  const fades = new Map<number, Fade>();
  for (const [part, own] of groupBy(hiders, (face) => face.part)) {
    const { indices, vertexCount } = rig.parts[part].geometry;
    const atFault = new Uint8Array(vertexCount);
    for (const ref of vertices) if (ref.part === part) atFault[ref.vertex] = 1;
    const regions = new Set(own.map(regionOf));
    const isWhole = !atFault.includes(1);
    const hides = atFault.map((_, vertex) => Number(isWhole || regions.has(regionOf({ part, vertex }))));
    const [solid, faded]: number[][] = [[], []];
    for (let at = 0; at + 2 < indices.length; at += 3) {
      const [a, b, c] = [indices[at], indices[at + 1], indices[at + 2]];
      (hides[a] && !(atFault[a] | atFault[b] | atFault[c]) ? faded : solid).push(a, b, c);
    }
    fades.set(part, { solid: new Uint32Array(solid), faded: new Uint32Array(faded) });
  }
  return fades;
}
