// The pieces of a cover whose weights may change, and what lies beneath them.

import { type RigAnalysis, skeletonOf } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { type Cover, cornersOver } from '../../analysis/cover/cover.js';
import { maySwing } from '../../analysis/cover/layer-test.js';
import { deformationOf } from '../../analysis/deformation/deformation.js';
import { mainNodeOf } from '../../analysis/weights/carriers.js';
import { weldByWeights } from '../../analysis/weights/seams.js';
import { areDistant } from '../../analysis/weights/strays.js';
import { addWeight, type Blend, blendAt, blendDistance, blendOnTriangle } from '../../analysis/weights/weights.js';
import { getOrInsert, groupBy, type Lists, listAt, sumBy } from '../../groups.js';
import { distanceAt, pointAt } from '../../math/space.js';
import { type Hit, TriangleBvh } from '../../math/triangle-bvh.js';
import { isWithin } from '../../rig/skeleton.js';

// Lengths are fractions of the model's size.
/** Cloth that is nearer than this to what it covers moves with it. Further off it hangs, as a skirt does. */
export const TIGHT = 0.015;
/** Enough to spread a leg's weight some five rings round a skirt. */
const SMOOTHING_PASSES = 24;
/** A button or a lining whose weights differ from the garment's by more than this is not meant to move with it. */
const RIDES = 0.3;

/** What is under a point of the garment. */
export interface Beneath {
  /** The nearest vertex there, and the metres to the surface. */
  readonly vertex: number;
  readonly gap: number;
  blend: Blend;
}

/** A point is the first of the vertices that have one place and one blend, so that seams stay shut. */
export interface Garment {
  readonly cover: Cover;
  /** By vertex. */
  readonly pointOf: Int32Array;
  /** By point. */
  readonly vertices: ReadonlyMap<number, readonly number[]>;
  readonly neighbours: Lists;
  readonly beneath: ReadonlyMap<number, Beneath>;
  /** By point: how far it must keep its weights, from 0 to 1. It must where it is joined to another surface, or swings. */
  readonly held: Map<number, number>;
  /** By vertex of a small piece of the same mesh, such as a button: the point that it sits on. */
  readonly riders: ReadonlyMap<number, number>;
}

export function garmentOf(analysis: RigAnalysis, cover: Cover, outerPieces: ReadonlySet<number>): Garment {
  const { pieces, probes, members, over, positions, triangles, size } = cover;
  const { weights, neighbours } = deformationOf(analysis);
  const { partOf } = bindSpaceMeshOf(analysis);
  const covered = [...probes.keys()].filter(
    (probe) => over[probe] >= 0 && outerPieces.has(pieces[cornersOver(cover, probe)[0]]),
  );
  const innerPieces = new Set(covered.map((probe) => pieces[probes[probe]]));
  // Of a piece that covers itself, only what is covered is the inner surface.
  const underItself = new Set(
    covered.flatMap((probe) => (outerPieces.has(pieces[probes[probe]]) ? [...listAt(members, probe)] : [])),
  );
  const isOuter = (vertex: number): boolean => outerPieces.has(pieces[vertex]) && !underItself.has(vertex);
  const isInner = (vertex: number): boolean => innerPieces.has(pieces[vertex]) && !isOuter(vertex);
  const nearestOn = (includes: (vertex: number) => boolean): ((vertex: number, reach: number) => Beneath | null) => {
    const own = triangles.filter((_, at) => includes(triangles[at - (at % 3)]));
    const bvh = new TriangleBvh(positions, own);
    return (vertex, reach) => {
      const hit = bvh.closest(pointAt(positions, vertex), reach);
      return hit && describeHit(analysis, own, hit);
    };
  };

  const pointOf = weldByWeights(analysis, weights);
  const all = [...pointOf.keys()].filter((vertex) => pointOf[vertex] >= 0);
  const vertices = groupBy(all.filter(isOuter), (vertex) => pointOf[vertex]);
  const below = nearestOn(isInner);
  const beneath = new Map<number, Beneath>();
  for (const point of vertices.keys()) {
    const under = below(point, Infinity);
    if (under) beneath.set(point, { ...under, blend: withoutOtherLimbs(analysis, point, under.blend) });
  }
  const pinned = new Set(
    all.filter((vertex) => !isOuter(vertex) && vertices.has(pointOf[vertex])).map((vertex) => pointOf[vertex]),
  );
  for (const point of vertices.keys())
    if (listAt(neighbours, point).some((next) => !vertices.has(next))) pinned.add(point);

  const nodeOf = (vertex: number): number => analysis.rig.parts[partOf[vertex]].node;
  const meshes = new Set([...vertices.values()].map(([vertex]) => nodeOf(vertex)));
  const onGarment = nearestOn(isOuter);
  const riders = new Map<number, number>();
  for (const vertex of all) {
    if (!meshes.has(nodeOf(vertex)) || isInner(vertex) || vertices.has(pointOf[vertex])) continue;
    const seat = onGarment(vertex, TIGHT * size);
    if (seat && blendDistance(seat.blend, blendAt(weights, vertex)) < RIDES) riders.set(vertex, pointOf[seat.vertex]);
  }
  const garment = { cover, pointOf, vertices, neighbours, beneath, held: new Map<number, number>(), riders };
  loosen(garment);
  const nearPinned = brush(garment, pinned, (TIGHT * size) / 2);
  const worn = new Set([...beneath.values()].flatMap(({ vertex }) => [...blendAt(weights, vertex).keys()]));
  const swings = new Map<number, boolean>();
  for (const point of vertices.keys()) {
    const swinging = sumBy([...blendAt(weights, point)], ([node, weight]) =>
      getOrInsert(swings, node, () => !worn.has(node) && maySwing(analysis, node, analysis.rig.clips)) ? weight : 0,
    );
    garment.held.set(point, Math.max(swinging, nearPinned.get(point) ?? 0));
  }
  return garment;
}

function describeHit(analysis: RigAnalysis, triangles: Uint32Array, hit: Hit): Beneath {
  const { triangle, corners, distance } = hit;
  const blend = blendOnTriangle(triangles, hit, (vertex) => blendAt(deformationOf(analysis).weights, vertex));
  return { vertex: triangles[triangle * 3 + corners.indexOf(Math.max(...corners))], gap: distance, blend };
}

/** A trouser leg may lie nearest to the other thigh. For that share of the blend, the point keeps its own weights. */
function withoutOtherLimbs(analysis: RigAnalysis, point: number, under: Blend): Blend {
  const skeleton = skeletonOf(analysis);
  const own = blendAt(deformationOf(analysis).weights, point);
  const host = mainNodeOf(own);
  const blend: Blend = new Map();
  for (const [node, weight] of under) {
    const isOther =
      host >= 0 &&
      areDistant(skeleton, node, host) &&
      !isWithin(skeleton, node, host) &&
      !isWithin(skeleton, host, node);
    for (const [joint, share] of isOther ? own : [[node, 1]]) addWeight(blend, joint, weight * share);
  }
  return blend;
}

/** Blurs what is beneath loose cloth by as far as it hangs off, or a skirt would split between the legs. */
function loosen({ beneath, neighbours, cover: { positions, size } }: Garment): void {
  const loose = [...beneath]
    .filter(([, { gap }]) => gap > TIGHT * size)
    .map(([point, under]) => ({ point, under, nearest: under.blend }));
  for (let pass = 0; pass < SMOOTHING_PASSES; pass++) {
    for (const { point, under, nearest } of loose) {
      const sum = new Map(nearest);
      let total = 1;
      for (const next of listAt(neighbours, point)) {
        const pull = ((under.gap - TIGHT * size) / distanceAt(positions, point, positions, next)) ** 2;
        const blend = beneath.get(next)?.blend;
        if (!blend || !Number.isFinite(pull)) continue;
        for (const [node, weight] of blend) addWeight(sum, node, weight * pull);
        total += pull;
      }
      under.blend = new Map([...sum].map(([node, weight]) => [node, weight / total]));
    }
  }
}

/** By point: 1 within `radius` metres of the seeds, along the garment, and easing to 0 at twice that. */
export function brush(
  { neighbours, vertices, cover: { positions } }: Garment,
  seeds: Iterable<number>,
  radius: number,
): Map<number, number> {
  const distances = new Map([...seeds].map((seed) => [seed, 0]));
  // A point that is reached by a shorter way goes back to the end of the queue.
  const queue = new Set(distances.keys());
  for (const point of queue) {
    queue.delete(point);
    for (const next of listAt(neighbours, point)) {
      const distance = (distances.get(point) ?? 0) + distanceAt(positions, point, positions, next);
      if (!vertices.has(next) || distance >= (distances.get(next) ?? 2 * radius)) continue;
      distances.set(next, distance);
      queue.add(next);
    }
  }
  const ease = (t: number): number => t * t * (3 - 2 * t);
  return new Map([...distances].map(([point, distance]) => [point, ease(Math.min(1, 2 - distance / radius))]));
}
