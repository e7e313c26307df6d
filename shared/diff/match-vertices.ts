// Finds each vertex in the other file, however either numbers, splits or welds its vertices.

import { skinSurfaceOf } from '../analysis/surface.js';
import type { Blend } from '../analysis/weights/weights.js';
import { append, maxBy } from '../groups.js';
import { describeLimit, LIMITS } from '../limits.js';
import { PointGrid } from '../math/point-grid.js';
import { distanceAt } from '../math/space.js';
import { invertMap } from '../rig/match-names.js';
import { poseView } from '../skin/view.js';
import { pairLevels } from './pairing.js';
import type { ProbePositions } from './pose-transfer.js';
import { blendOf, createPositions, gapAt, partAt, type Side, skinDrawn } from './side.js';

/** A vertex that is in no place of the other file may have moved this fraction of the model's size, widest last. */
const SEARCH_RADII = [0.002, 0.01, 0.05];

/** One file's side of the matching. */
export interface MatchedSide extends ProbePositions {
  readonly side: Side;
  /** By vertex: its canonical vertex, the first of its part that always moves with it, or -1 if it is not drawn. */
  readonly canonical: Int32Array;
  readonly distinct: readonly number[];
  /** By canonical vertex: its counterpart in the other file, or -1. */
  readonly others: Int32Array;
  /** By canonical vertex: 1 where that counterpart is in another place of the mesh. */
  readonly reshaped: Uint8Array;
  /** Positions in mesh space. */
  readonly stored: Float64Array;
}

export interface VertexPair {
  readonly old: number;
  readonly now: number;
  readonly reshaped: boolean;
}

export interface VertexMatch {
  readonly old: MatchedSide;
  readonly now: MatchedSide;
  /** Of canonical vertices. Coincident vertices that differ in only one file give several pairs with one end. */
  readonly pairs: readonly VertexPair[];
}

/** The weight that each node of the new file gains, or loses below zero. Old nodes that it lacks are under -1 - node. */
export function weightChanges(old: Blend, now: Blend, newNodes: Int32Array): Blend {
  const changes = new Map(now);
  for (const [node, weight] of old) {
    const key = newNodes[node] < 0 ? -1 - node : newNodes[node];
    changes.set(key, (changes.get(key) ?? 0) - weight);
  }
  return changes;
}

export const totalChange = (changes: Blend): number =>
  [...changes.values()].reduce((sum, change) => sum + Math.abs(change), 0);

/** Of an old vertex and a new one. */
type Test = (old: number, now: number) => boolean;
type Cost = (old: number, now: number) => number;

export function matchVertices(
  [before, after]: readonly Side[],
  probed: readonly ProbePositions[],
  nodeMap: Int32Array,
  radius: number,
): VertexMatch {
  const [old, now] = [createMatchedSide(before, probed[0]), createMatchedSide(after, probed[1])];
  const { size } = before.bindMesh;
  const newNodes = invertMap(nodeMap, before.rig.nodes.count);
  const apart = (a: number, b: number): number =>
    gapAt(old.morphed, a, now.morphed, b, size) + gapAt(old.unmorphed, a, now.unmorphed, b, size);
  const weightDistance = (a: number, b: number): number =>
    totalChange(weightChanges(blendOf(before, a), blendOf(after, b), newNodes)) * size;

  /** Pairs what is still open, both ways. */
  const search = (
    pointsOf: (matched: MatchedSide) => ArrayLike<number>,
    reach: number,
    costOf: Cost,
    reshaped = false,
  ): void => {
    const open = [old, now].map(({ distinct, others }) => distinct.filter((vertex) => others[vertex] < 0));
    if (open[0].length + open[1].length === 0) return;
    const points = [old, now].map(pointsOf);
    for (const [at, matched] of [old, now].entries()) {
      if (open[at].length === 0) continue;
      const grid = PointGrid.of(points[1 - at], reshaped ? open[1 - at] : [old, now][1 - at].distinct, reach);
      for (const vertex of open[at]) {
        matched.others[vertex] = grid.cheapest(points[at], vertex, (other) =>
          at === 0 ? costOf(vertex, other) : costOf(other, vertex),
        );
        matched.reshaped[vertex] = Number(reshaped);
      }
    }
  };

  const sameMesh = (a: number, b: number): boolean => nodeMap[partAt(after, b).node] === partAt(before, a).node;
  const unpairedMeshes = (a: number, b: number): boolean =>
    nodeMap[partAt(after, b).node] < 0 && newNodes[partAt(before, a).node] < 0;
  // Exporters merge and split meshes, but no vertex goes from one level of detail, or scene, to another.
  const levelMap = pairLevels(before.rig, after.rig, nodeMap);
  const sameLevel = (a: number, b: number): boolean =>
    before.bindMesh.levels[a] === levelMap.get(after.bindMesh.levels[b]) || sameMesh(a, b);
  const where =
    (allows: Test, costOf: Cost): Cost =>
    (a, b) =>
      allows(a, b) ? costOf(a, b) : Infinity;

  search(
    (matched) => matched.morphed,
    radius / 4,
    where(sameLevel, (a, b) => (apart(a, b) <= radius / 2 ? apart(a, b) + (sameMesh(a, b) ? 0 : radius) : Infinity)),
  );
  // The rest deform differently. Of those in one place, the counterpart is the one with the most similar weights.
  const bound = (matched: MatchedSide): Float64Array => matched.side.bindMesh.positions;
  const offset = (a: number, b: number): number => distanceAt(bound(old), a, bound(now), b);
  const byWeights = (a: number, b: number): number => weightDistance(a, b) + apart(a, b) / 100;
  // A broken bind can misplace the bind pose, and another format has another mesh space. One of the three holds.
  const searchInPlace = (allows: Test, sharesMeshSpace: Test): void => {
    search(
      bound,
      radius,
      where(allows, (a, b) => byWeights(a, b) + (offset(a, b) / radius) * size),
    );
    search((matched) => matched.stored, (maxCoordinate(old) || 1) * 1e-6, where(sharesMeshSpace, byWeights));
    search(({ side }) => atRest(side), radius, where(allows, byWeights));
  };
  // A mesh's own vertices come first, since any other that overlaps it has some in nearly the same places.
  searchInPlace(sameMesh, sameMesh);
  pairByNumber(old, now, nodeMap);
  searchInPlace(sameLevel, (a, b) => sameLevel(a, b) && unpairedMeshes(a, b));
  for (const reach of SEARCH_RADII) {
    const cost: Cost = (a, b) => offset(a, b) + weightDistance(a, b) * reach + (sameMesh(a, b) ? 0 : reach * size);
    search(bound, reach * size, where(sameLevel, cost), true);
  }

  const pairs: VertexPair[] = [];
  for (const vertex of now.distinct) {
    const other = now.others[vertex];
    if (other >= 0) pairs.push({ old: other, now: vertex, reshaped: now.reshaped[vertex] === 1 });
  }
  for (const vertex of old.distinct) {
    const other = old.others[vertex];
    if (other >= 0 && now.others[other] !== vertex)
      pairs.push({ old: vertex, now: other, reshaped: old.reshaped[vertex] === 1 });
  }
  return { old, now, pairs };
}

function atRest(side: Side): Float64Array {
  poseView(side.view, null, 0);
  return skinDrawn(side);
}

const maxCoordinate = ({ stored }: MatchedSide): number =>
  stored.reduce((max, value) => Math.max(max, Math.abs(value) || 0), 0);

function createMatchedSide(side: Side, { unmorphed, morphed }: ProbePositions): MatchedSide {
  const { partOf, starts } = side.bindMesh;
  const stored = createPositions(side);
  for (const [part, { geometry }] of side.rig.parts.entries()) stored.set(geometry.positions, starts[part] * 3);
  const canonical = findCanonical(side, [stored, unmorphed, morphed]);
  return {
    side,
    unmorphed,
    morphed,
    stored,
    canonical,
    distinct: side.drawn.filter((vertex) => canonical[vertex] === vertex),
    others: new Int32Array(partOf.length).fill(-1),
    reshaped: new Uint8Array(partOf.length),
  };
}

/** By drawn vertex, the first of its part that has the very same xyz in each of the arrays. Otherwise -1. */
function findCanonical({ drawn, bindMesh }: Side, arrays: readonly Float64Array[]): Int32Array {
  const { partOf } = bindMesh;
  const canonical = new Int32Array(partOf.length).fill(-1);
  const words = arrays.map(({ buffer, byteOffset, length }) => new Int32Array(buffer, byteOffset, length * 2));
  const same = (a: number, b: number): boolean => {
    for (const own of words) for (let k = 0; k < 6; k++) if (own[a * 6 + k] !== own[b * 6 + k]) return false;
    return partOf[a] === partOf[b];
  };
  const table = new Int32Array(2 ** Math.ceil(Math.log2(2 * drawn.length + 2))).fill(-1);
  for (const vertex of drawn) {
    let hash = partOf[vertex];
    for (const own of words) {
      for (let k = 0; k < 6; k++) hash = Math.imul(hash ^ (hash >>> 15) ^ own[vertex * 6 + k], 0x9e3779b1);
    }
    let at = (hash ^ (hash >>> 16)) & (table.length - 1);
    while (table[at] >= 0 && !same(table[at], vertex)) at = (at + 1) & (table.length - 1);
    if (table[at] < 0) table[at] = vertex;
    canonical[vertex] = table[at];
  }
  return canonical;
}

/** A sculpted mesh keeps its faces and its numbering, however far its vertices go. */
function pairByNumber(old: MatchedSide, now: MatchedSide, nodeMap: Int32Array): void {
  const oldParts = new Map(old.side.rig.parts.map(({ node, primitive }, part) => [`${node}/${primitive}`, part]));
  for (const [part, { node, primitive, geometry }] of now.side.rig.parts.entries()) {
    const oldPart = oldParts.get(`${nodeMap[node]}/${primitive}`);
    if (oldPart === undefined) continue;
    const { vertexCount, indices } = old.side.rig.parts[oldPart].geometry;
    if (vertexCount !== geometry.vertexCount || indices.length !== geometry.indices.length) continue;
    if (indices.some((vertex, at) => vertex !== geometry.indices[at])) continue;
    const ends = Array.from({ length: vertexCount }, (_, vertex) => [
      old.canonical[old.side.bindMesh.starts[oldPart] + vertex],
      now.canonical[now.side.bindMesh.starts[part] + vertex],
    ]).filter(([a, b]) => a >= 0 && b >= 0);
    // Faces that share no vertices have the same indices in any order, so what is already paired must agree.
    const known = ends.filter(([, b]) => now.others[b] >= 0);
    const agreeing = known.filter(([a, b]) => distanceAt(old.stored, a, old.stored, now.others[b]) === 0);
    if (agreeing.length < known.length / 2) continue;
    for (const [a, b] of ends) {
      if (old.others[a] < 0) [old.others[a], old.reshaped[a]] = [b, 1];
      if (now.others[b] < 0) [now.others[b], now.reshaped[b]] = [a, 1];
    }
  }
}

/**
 * Two lips that meet, and that swap their weights, each find a perfect counterpart in the other. This pairs the
 * corners of the faces there, where no old face in the same place moves as the new one does.
 */
export function pairsAcrossSeams({ old, now, pairs }: VertexMatch, apart: number): VertexPair[] {
  const { pointOf, triangles } = skinSurfaceOf(old.side);
  const split = new Set<number>();
  for (const vertex of old.distinct) {
    const first = old.canonical[pointOf[vertex]] ?? -1;
    if (first >= 0 && distanceAt(old.morphed, vertex, old.morphed, first) > apart) split.add(pointOf[vertex]);
  }
  if (split.size === 0) return [];

  /** The faces that touch such a place, by their places, with their corners in that order. */
  const facesOf = (corners: Uint32Array, canonical: Int32Array, placeOf: (vertex: number) => number) => {
    const faces = new Map<string, number[][]>();
    for (let at = 0; at < corners.length; at += 3) {
      const own = [canonical[corners[at]], canonical[corners[at + 1]], canonical[corners[at + 2]]];
      if (!own.some((vertex) => split.has(placeOf(vertex))) || own.includes(-1)) continue;
      own.sort((a, b) => placeOf(a) - placeOf(b));
      append(faces, own.map(placeOf).join(), own);
    }
    return faces;
  };
  const oldFaces = facesOf(triangles, old.canonical, (vertex) => pointOf[vertex]);
  const faces = facesOf(
    skinSurfaceOf(now.side).triangles,
    now.canonical,
    (vertex) => pointOf[now.others[vertex]] ?? -1,
  );
  const known = new Set(pairs.filter((pair) => split.has(pointOf[pair.old])).map((pair) => `${pair.old} ${pair.now}`));
  const found: VertexPair[] = [];
  for (const [places, own] of faces) {
    const twins = oldFaces.get(places);
    if (!twins) continue;
    for (const [nth, face] of own.entries()) {
      const gap = (twin: readonly number[], at: number): number =>
        distanceAt(old.morphed, twin[at], now.morphed, face[at]);
      if (twins[nth] && face.every((_, at) => gap(twins[nth], at) <= apart)) continue;
      if (twins.length > LIMITS.coincidentFaces.max) {
        now.side.leaveOut(
          `Faces that lie on each other were not told apart. The limit is ${describeLimit('coincidentFaces')}.`,
        );
        break;
      }
      const twin = maxBy(twins, (other) => -gap(other, 0) - gap(other, 1) - gap(other, 2));
      for (const [at, vertex] of face.entries()) {
        const key = `${twin[at]} ${vertex}`;
        if (!split.has(pointOf[twin[at]]) || !(gap(twin, at) > apart) || known.has(key)) continue;
        known.add(key);
        found.push({ old: twin[at], now: vertex, reshaped: now.reshaped[vertex] === 1 });
      }
    }
  }
  return found;
}
