// Each coarser level of detail as it lies on the first in the bind pose, and how far it may part from that in motion.
import { vec3 } from 'gl-matrix';
import { groupBy, maxOf, sumBy } from '../../groups.js';
import { distanceAt, originAt, pointAt } from '../../math/space.js';
import { faceNormal } from '../../math/triangle.js';
import { type Hit, TriangleBvh } from '../../math/triangle-bvh.js';
import { lengthOf, vector } from '../../math/vector.js';
import { withAncestors } from '../../rig/hierarchy.js';
import { lodCountOf, lodOf } from '../../rig/levels.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf, NOTICEABLE, visibleMetres } from '../bind-space-mesh.js';
import { surfaceOf } from '../surface.js';
import { hasSoundWeights, storedWeightsOf } from '../weights/flaws.js';
import { straysOf } from '../weights/strays.js';
import { addWeight, type Blend, blendAt, blendDistance } from '../weights/weights.js';

/** A vertex of a coarser level, and the nearest point of the first. */
export interface Tie {
  readonly vertex: number;
  /** The square metres of its level that it stands for. */
  readonly area: number;
  readonly hit: Hit;
  /** The joint that the first level follows most there. */
  readonly joint: number;
  /** All that it follows there, but for details. */
  readonly needs: readonly number[];
  /** Metres: their gap in the bind pose, what dropped details can add to that, and the level's tolerance. */
  readonly slack: number;
}

export interface CoarseLevel {
  readonly lod: number;
  readonly ties: readonly Tie[];
  /** Square metres. */
  readonly area: number;
  /** Metres. Skin that is off by less does not show from as far away as the level is used. */
  readonly tolerance: number;
}

/** A level is shown where its faces are a few pixels wide, so nobody sees it part by this fraction of their width. */
const COARSENESS = 0.5;
/** A joint is a detail, such as a finger, a toe or a jaw, if its skin ends within this fraction of the model's size. */
const DETAIL_REACH = 0.08;
/** So is one that moves less than this fraction of the skin, such as a strap or a lock of hair. */
const DETAIL_AREA = 0.01;

/** Weights that differ by less than this fraction are the same ones, taken a little aside. */
const SAME_MIX = 0.1;

const trianglesOf = cached((analysis) => {
  const { partOf } = bindSpaceMeshOf(analysis);
  const { rig } = analysis;
  const { triangles } = surfaceOf(analysis);
  const nodeAt = (corner: number): number => rig.parts[partOf[triangles[corner]]].node;
  const drawn = [...triangles.keys()].filter((corner) => rig.nodes.lastLods[nodeAt(corner)] >= 0);
  const byLod = groupBy(drawn, (corner) => lodOf(rig, nodeAt(corner)));
  return Array.from({ length: lodCountOf(rig) }, (_, lod) =>
    Uint32Array.from(byLod.get(lod) ?? [], (at) => triangles[at]),
  );
});

/** Three vertices each. */
export const firstLevelOf = (analysis: RigAnalysis): Uint32Array => trianglesOf(analysis)[0];

/** By vertex: a third of the area of its faces. */
function areasOf(analysis: RigAnalysis, triangles: Uint32Array): Map<number, number> {
  const { positions } = bindSpaceMeshOf(analysis);
  const areas = new Map<number, number>();
  const normal = vector();
  for (let at = 0; at < triangles.length; at += 3) {
    const third = lengthOf(faceNormal(positions, triangles, at / 3, normal)) / 6;
    for (const vertex of triangles.subarray(at, at + 3)) areas.set(vertex, (areas.get(vertex) ?? 0) + third);
  }
  return areas;
}

/** A rigid part is wholly on its node. */
function blendOf(analysis: RigAnalysis, vertex: number): Blend {
  const { skin, node } = analysis.rig.parts[bindSpaceMeshOf(analysis).partOf[vertex]];
  return skin < 0 ? new Map([[node, 1]]) : blendAt(storedWeightsOf(analysis), vertex);
}

/** By node: whether the first level has so little on it, and on the nodes below, that a coarser one may do without them. */
const detailsOf = cached((analysis): boolean[] => {
  const { positions, worlds, size } = bindSpaceMeshOf(analysis);
  const { count, parents } = analysis.rig.nodes;
  const origins = Array.from({ length: count }, (_, node) => originAt(worlds, node));
  const [reaches, moved] = [new Float64Array(count), new Float64Array(count)];
  let total = 0;
  for (const [vertex, area] of areasOf(analysis, firstLevelOf(analysis))) {
    total += area;
    for (const [joint, weight] of blendOf(analysis, vertex)) {
      moved[joint] += weight * area;
      reaches[joint] = Math.max(reaches[joint], weight * distanceAt(positions, vertex, origins[joint], 0));
    }
  }
  for (const node of analysis.rig.nodes.order.toReversed()) {
    const parent = parents[node];
    if (parent < 0 || moved[node] === 0) continue;
    moved[parent] += moved[node];
    reaches[parent] = Math.max(reaches[parent], reaches[node] + vec3.distance(origins[node], origins[parent]));
  }
  return origins.map((_, node) => reaches[node] < DETAIL_REACH * size || moved[node] < DETAIL_AREA * total);
});

export const coarseLevelsOf = cached((analysis): CoarseLevel[] => {
  if (lodCountOf(analysis.rig) === 1) return [];
  const bvh = new TriangleBvh(bindSpaceMeshOf(analysis).positions, firstLevelOf(analysis));
  return trianglesOf(analysis).flatMap((triangles, lod) =>
    lod > 0 && triangles.length > 0 ? tieLevel(analysis, lod, triangles, bvh) : [],
  );
});

/** Whether a blend is these weights, normalised: what is left of a vertex's when a level allows fewer influences. */
function isSameMix(blend: Blend, weights: readonly (readonly [node: number, weight: number])[]): boolean {
  const sum = sumBy(weights, ([, weight]) => weight);
  return blendDistance(blend, new Map(weights.map(([node, weight]) => [node, weight / sum]))) < SAME_MIX;
}

function tieLevel(analysis: RigAnalysis, lod: number, triangles: Uint32Array, bvh: TriangleBvh): CoarseLevel {
  const { positions, partOf, worlds } = bindSpaceMeshOf(analysis);
  const { rig } = analysis;
  const [first, areas, isDetail] = [firstLevelOf(analysis), areasOf(analysis, triangles), detailsOf(analysis)];
  const vertices = [...areas.keys()];
  const area = sumBy([...areas.values()], (own) => own);
  const faceWidth = Math.sqrt((2 * area) / (triangles.length / 3));
  const tolerance = NOTICEABLE * visibleMetres(analysis) + COARSENESS * faceWidth;
  const isSound = (vertex: number): boolean => hasSoundWeights(analysis, vertex);
  const strays = new Set(straysOf(analysis).strays.flatMap((stray) => stray.vertices));
  const isFlawed = (vertex: number): boolean => !isSound(vertex) || strays.has(vertex);
  const weightedParts = new Set(vertices.filter(isSound).map((vertex) => partOf[vertex]));
  const followed = new Set(vertices.filter(isSound).flatMap((vertex) => [...blendOf(analysis, vertex).keys()]));
  const influences = maxOf(vertices, (vertex) => blendOf(analysis, vertex).size, 1);
  const kept = withAncestors(rig, followed);
  // By node: the highest of the dropped details that it hangs from, about which its skin can swing unfollowed.
  const pivots = new Int32Array(rig.nodes.count).fill(-1);
  for (const node of rig.nodes.order) {
    const above = pivots[rig.nodes.parents[node]] ?? -1;
    if (isDetail[node] && !kept[node]) pivots[node] = above < 0 ? node : above;
  }

  const ties = vertices.flatMap((vertex): Tie | [] => {
    // Holes in the weights have a rule of their own. The first level is no measure where it is absent or flawed.
    const place = pointAt(positions, vertex);
    const hit = isSound(vertex) || !weightedParts.has(partOf[vertex]) ? bvh.closest(place, tolerance) : null;
    if (!hit || first.subarray(hit.triangle * 3, hit.triangle * 3 + 3).some(isFlawed)) return [];
    const under: Blend = new Map();
    for (const [corner, fraction] of hit.corners.entries()) {
      for (const [node, weight] of fraction > 0 ? blendOf(analysis, first[hit.triangle * 3 + corner]) : [])
        addWeight(under, node, weight * fraction);
    }
    const heaviest = [...under].sort((a, b) => b[1] - a[1]);
    if (heaviest.length > influences && isSameMix(blendOf(analysis, vertex), heaviest.slice(0, influences))) return [];
    const swing = sumBy(heaviest, ([node, weight]) =>
      pivots[node] < 0 ? 0 : 2 * weight * vec3.distance(place, originAt(worlds, pivots[node])),
    );
    const [[joint]] = heaviest;
    const needs = [...under.keys()].filter((node) => !isDetail[node]);
    return { vertex, area: areas.get(vertex) ?? 0, hit, joint, needs, slack: hit.distance + swing + tolerance };
  });
  return { lod, ties, area, tolerance };
}
