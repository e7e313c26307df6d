// The side from which a fault is best seen, and the skin that still hides it from there.

import { vec3 } from 'gl-matrix';
import { Clusters, getOrInsert, groupBy, maxBy, sampleEvenly, startsOf, sumBy } from '../../../shared/groups.js';
import type { VertexRef } from '../../../shared/inspect/explain-vertex.js';
import { diagonalOf, emptyBounds, enclose, type Point } from '../../../shared/math/bounds.js';
import { PointGrid } from '../../../shared/math/point-grid.js';
import { isFiniteAt, pointAt } from '../../../shared/math/space.js';
import { TriangleBvh } from '../../../shared/math/triangle-bvh.js';
import { frontYawOf } from '../../../shared/rig/rig.js';
import { fastPositions } from '../../../shared/skin/fast.js';
import type { View } from '../../../shared/skin/view.js';
import type { Fade } from '../annotations.js';
import { along, axesOf, facing, HOME_ORBIT, type Orbit } from '../camera.js';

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
/** Surfaces that a ray is followed through: skin, a few layers of clothes, and hair cards. */
const MAX_LAYERS = 12;
/** A ray starts this far from its vertex, as a fraction of the model's size, so that it misses that vertex's own faces. */
const CLEARANCE = 1e-3;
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
/** Vertices this near, as a fraction of their part's size, are of one piece. */
const WELD = 1e-5;

export interface Sight {
  readonly side: Orbit;
  readonly fades: ReadonlyMap<number, Fade>;
}

/** All that is drawn, as one mesh. */
class PosedSkin {
  readonly positions: Float32Array;
  readonly triangles: Uint32Array;
  /** By part: its first vertex. */
  readonly starts: Uint32Array;
  readonly bvh: TriangleBvh;
  private readonly pieces = new Map<number, Clusters>();

  constructor(
    private readonly view: View,
    private readonly size: number,
  ) {
    const { parts } = view.rig;
    this.starts = startsOf(parts.map(({ geometry }) => geometry.vertexCount));
    this.positions = new Float32Array(this.starts[parts.length] * 3);
    const triangles: number[] = [];
    for (const [part, { node, geometry }] of parts.entries()) {
      const positions = fastPositions(view, part);
      this.positions.set(positions, this.starts[part] * 3);
      if (geometry.topology !== 'triangles' || view.pose.hidden[node]) continue;
      for (let at = 0; at + 2 < geometry.indices.length; at += 3) {
        const corners = geometry.indices.subarray(at, at + 3);
        if (corners.every((vertex) => isFiniteAt(positions, vertex)))
          for (const vertex of corners) triangles.push(this.starts[part] + vertex);
      }
    }
    this.triangles = Uint32Array.from(triangles);
    this.bvh = new TriangleBvh(this.positions, this.triangles);
  }

  positionOf({ part, vertex }: VertexRef): Point {
    return pointAt(this.positions, this.starts[part] + vertex);
  }

  /** Of the nearest face. Zero where there is none. */
  normalAt(point: Point): vec3 {
    const hit = this.bvh.closest(point, this.size * CLEARANCE);
    if (!hit) return [0, 0, 0];
    const [a, b, c] = [0, 1, 2].map((corner) => pointAt(this.positions, this.triangles[hit.triangle * 3 + corner]));
    return vec3.normalize(a, vec3.cross(a, vec3.subtract(b, b, a), vec3.subtract(c, c, a)));
  }

  /** A corner of each face between the point and a distant eye. */
  facesBefore(point: Point, back: Point): VertexRef[] {
    const faces: VertexRef[] = [];
    for (let travelled = 0; faces.length < MAX_LAYERS; ) {
      travelled += this.size * CLEARANCE;
      const hit = this.bvh.raycast(along(point, back, travelled), back, Infinity);
      if (!hit) break;
      const corner = this.triangles[hit.triangle * 3];
      const part = this.starts.findLastIndex((start) => start <= corner);
      faces.push({ part, vertex: corner - this.starts[part] });
      travelled += hit.distance;
    }
    return faces;
  }

  /** Names the connected piece that the vertex is of, such as a sleeve or a lock of hair. */
  pieceOf({ part, vertex }: VertexRef): string {
    const clusters = getOrInsert(this.pieces, part, () => {
      const { positions, indices, vertexCount } = this.view.rig.parts[part].geometry;
      const joined = new Clusters(vertexCount);
      const grid = new PointGrid(positions, diagonalOf(enclose(emptyBounds(), positions)) * WELD || 1);
      for (let at = 0; at < vertexCount; at++) {
        if (!isFiniteAt(positions, at)) continue;
        const twin = grid.nearest(pointAt(positions, at));
        if (twin < 0) grid.add(at);
        else joined.join(at, twin);
      }
      for (let at = 0; at < indices.length; at++) joined.join(indices[at], indices[at - (at % 3)]);
      return joined;
    });
    return `${part} ${clusters.find(vertex)}`;
  }

  /** Names the skin of that piece which mainly follows the same joint, such as a forearm. */
  limbOf(ref: VertexRef): string {
    const influences = this.view.influences[ref.part];
    return `${this.pieceOf(ref)} ${influences?.slots[ref.vertex * influences.perVertex]}`;
  }
}

/**
 * `vertices` are those at fault, and `moves` the world-space vectors that should be seen side on. `size` is the model's,
 * in metres.
 */
export function findSight(view: View, size: number, vertices: readonly VertexRef[], moves: readonly Point[]): Sight {
  const sideOn = (back: Point): number =>
    sumBy(moves, (move) => vec3.length(vec3.cross([0, 0, 0], move, back)) || 0) /
      sumBy(moves, (move) => vec3.length(move) || 0) || 0;
  const sides = SIDES.map(({ side, ease }) => ({ side: facing(side, frontYawOf(view.rig)), ease }));
  const bestSide = (seenFrom: (back: Point) => number): Orbit =>
    maxBy(sides, ({ side, ease }) => {
      const { back } = axesOf(side);
      return seenFrom(back) * worth(sideOn(back)) * ease;
    }).side;
  if (vertices.length === 0) return { side: bestSide(() => 1), fades: new Map() };

  const skin = new PosedSkin(view, size);
  const points = vertices.map((ref) => skin.positionOf(ref)).filter((point) => point.every(Number.isFinite));
  const ownLimbs = new Set(vertices.map((ref) => skin.limbOf(ref)));
  const isOwn = (face: VertexRef): boolean => ownLimbs.has(skin.limbOf(face));
  const probes = sampleEvenly(points, RAYS.choosing).map((point) => ({ point, normal: skin.normalAt(point) }));
  const side = bestSide((back) =>
    sumBy(probes, ({ point, normal }) => {
      const faces = skin.facesBefore(point, back);
      const clear = faces.length === 0 ? 1 : faces.some(isOwn) ? 0 : BEHIND_FADED;
      const behind = skin.facesBefore(point, vec3.negate([0, 0, 0], back) as Point);
      return clear * (behind.every(isOwn) ? 1 : AGAINST_BODY) * worth(Math.abs(vec3.dot(normal, back)));
    }),
  );

  const rays = sampleEvenly(points, RAYS.fading).map((point) => skin.facesBefore(point, axesOf(side).back));
  const nearSide = rays.filter((faces) => !faces.some(isOwn));
  const hiders = (nearSide.length < LEAST_SEEN * rays.length ? rays : nearSide).flat();
  // Where little is hidden, as by a fingertip, the skin is better left whole.
  const isHidden = rays.filter((faces) => faces.length === 0).length < ENOUGH_SEEN * Math.max(1, nearSide.length);
  return { side, fades: isHidden ? fadesOf(view, skin, vertices, hiders) : new Map() };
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
  const regionOf = (ref: VertexRef): string =>
    ownPieces.has(skin.pieceOf(ref)) ? skin.limbOf(ref) : skin.pieceOf(ref);
  const fades = new Map<number, Fade>();
  for (const [part, own] of groupBy(hiders, (face) => face.part)) {
    const { indices } = rig.parts[part].geometry;
    const atFault = new Set(vertices.flatMap((ref) => (ref.part === part ? ref.vertex : [])));
    const regions = new Set(own.map(regionOf));
    const [solid, faded]: number[][] = [[], []];
    for (let at = 0; at + 2 < indices.length; at += 3) {
      const corners = indices.subarray(at, at + 3);
      const hides =
        atFault.size === 0 ||
        (regions.has(regionOf({ part, vertex: corners[0] })) && !corners.some((vertex) => atFault.has(vertex)));
      (hides ? faded : solid).push(...corners);
    }
    fades.set(part, { solid: Uint32Array.from(solid), faded: Uint32Array.from(faded) });
  }
  return fades;
}
