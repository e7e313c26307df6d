// New weights for a region: from a weighted surface where that matches, and from the skeleton elsewhere.
import { vec3 } from 'gl-matrix';
import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { facesOf } from '../../analysis/geometry/shells.js';
import { skinSurfaceOf } from '../../analysis/surface.js';
import { storedWeightsOf } from '../../analysis/weights/flaws.js';
import { type Blend, blendAt } from '../../analysis/weights/weights.js';
import { listAt } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { pointAt } from '../../math/space.js';
import { type Anchor, diffuse } from './diffuse.js';
import type { Region } from './region.js';
import { boneAnchor, type Seat } from './seats.js';
import { SourceSurface } from './source-surface.js';

/** Fractions of the way to a point's bone. A body lies between its clothes and that bone; a button lies close on its coat, and a lining closer. */
const [BODY_REACH, LAYER_REACH, LINING_REACH] = [0.8, 0.2, 0.1];
/** A shell with this many times the area is what another lies on. Two of a size may as well be the halves of a hinge. */
const LARGER = 3;

/** By point: the weights of a source vertex in the same place, if there is one. They keep a seam closed. */
export function heldAnchors(
  analysis: RigAnalysis,
  region: Region,
  isSource: (vertex: number) => boolean,
): (Anchor | undefined)[] {
  const { vertices } = skinSurfaceOf(analysis);
  return region.vertices.map((first) => {
    const source = listAt(vertices, first).find(isSource);
    return source === undefined ? undefined : { blend: sourceBlend(analysis, source), blur: 0 };
  });
}

/**
 * By point. `fixed` gives what is decided already: an anchor, null for a point that only follows its neighbours, or
 * undefined where the sources and the skeleton are to be asked.
 */
export function weigh(
  analysis: RigAnalysis,
  region: Region,
  seats: readonly Seat[],
  isSource: (vertex: number) => boolean,
  fixed: readonly (Anchor | null | undefined)[],
): Blend[] {
  const { corners } = facesOf(analysis);
  const faces = corners.filter((_, at) => [0, 1, 2].every((corner) => isSource(corners[at - (at % 3) + corner])));
  const body = new SourceSurface(bindSpaceMeshOf(analysis).positions, faces, (vertex) => sourceBlend(analysis, vertex));
  const unmatched: number[] = [];
  const anchors = seats.map((seat, point) => {
    if (fixed[point] !== undefined) return fixed[point];
    if (seat.isRigid) return boneAnchor(seat);
    const match = body.match(pointAt(region.positions, point), seat, BODY_REACH);
    if (!match) unmatched.push(point);
    return match ?? boneAnchor(seat);
  });
  const blends = diffuse(region, anchors);
  const layered = followLayers(region, seats, unmatched, blends);
  return layered.size > 0
    ? diffuse(
        region,
        anchors.map((anchor, point) => layered.get(point) ?? anchor),
      )
    : blends;
}

/** A rigid part is wholly on its node. */
function sourceBlend(analysis: RigAnalysis, vertex: number): Blend {
  const { skin, node } = analysis.rig.parts[bindSpaceMeshOf(analysis).partOf[vertex]];
  return skin < 0 ? new Map([[node, 1]]) : blendAt(storedWeightsOf(analysis), vertex);
}

/**
 * Weights spread only along the surface, so layers would part. A belt or a button follows the larger shell that it lies
 * on, and a lining the outside of its garment.
 */
function followLayers(
  { positions, triangles, shells, areas }: Region,
  seats: readonly Seat[],
  points: readonly number[],
  blends: readonly Blend[],
): Map<number, Anchor> {
  const sizes = new Float64Array(shells.length);
  for (const [point, shell] of shells.entries()) sizes[shell] += areas[point];
  const largest = sizes.reduce((most, size) => Math.max(most, size), 0);
  const anchors = new Map<number, Anchor>();
  let surface: SourceSurface | undefined;
  for (const point of points) {
    const seat = seats[point];
    const least = LARGER * sizes[shells[point]];
    if (!seat.facesIn && least > largest) continue;
    surface ??= new SourceSurface(positions, triangles, (other) => blends[other]);
    const position = pointAt(positions, point);
    const inwards = vec3.negate([0, 0, 0], seat.normal) as Point;
    const isOutside = (other: number): boolean =>
      shells[other] === shells[point] &&
      !seats[other].facesIn &&
      vec3.dot(vec3.sub([0, 0, 0], pointAt(positions, other), position), inwards) > 0;
    const match = seat.facesIn
      ? surface.match(position, { ...seat, normal: inwards }, LINING_REACH, isOutside)
      : surface.match(position, seat, LAYER_REACH, (other) => sizes[shells[other]] >= least);
    if (match) anchors.set(point, match);
  }
  return anchors;
}
