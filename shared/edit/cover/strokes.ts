// Two smooth, local changes to a garment's weights, as an artist would paint them.

import { vec3 } from 'gl-matrix';
import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { cornersOver } from '../../analysis/cover/cover.js';
import { NEGLIGIBLE, verticesOf } from '../../analysis/cover/poke-finder.js';
import type { Sighting } from '../../analysis/cover/sightings.js';
import { deformationOf } from '../../analysis/deformation/deformation.js';
import type { Skinner } from '../../analysis/sweep/skinner.js';
import { addWeight, type Blend, blendAt, blendDistance, meanBlend } from '../../analysis/weights/weights.js';
import { listAt, sumBy } from '../../groups.js';
import { inverseOrIdentity, pointAt, product, transformed } from '../../math/space.js';
import { matrixAt } from '../../math/transform.js';
import { faceNormal } from '../../math/triangle.js';
import { normalize, vector } from '../../math/vector.js';
import { heaviestOf } from '../influences.js';
import { brush, type Garment, TIGHT } from './garment.js';

/** By point of the garment: its new blend. */
export type Painted = ReadonlyMap<number, Blend>;

/** Tight cloth whose weights differ by more than this from those beneath is part of the same mistake as its neighbours. */
const MISWEIGHTED = 0.1;
/** The most weight that one push moves, and among how many joints. */
const PUSH = { weight: 0.15, joints: 4 };

/** The points of the garment that lie over these pokes. */
export function pointsOver({ cover, pointOf, vertices, beneath }: Garment, pokes: readonly Sighting[]): Set<number> {
  const shown = new Set(verticesOf(cover, pokes));
  const corners = pokes.flatMap(({ probes }) => probes.flatMap((probe) => [...cornersOver(cover, probe)]));
  const over = [...beneath].flatMap(([point, { vertex }]) => (shown.has(vertex) ? point : []));
  return new Set([...corners.map((vertex) => pointOf[vertex]), ...over].filter((point) => vertices.has(point)));
}

/** `brush`, as far as each point is free to change. */
function strokeOf(garment: Garment, seeds: Iterable<number>, radius: number): [point: number, strength: number][] {
  return [...brush(garment, seeds, radius)].map(([point, strength]) => [
    point,
    strength * (1 - (garment.held.get(point) ?? 0)),
  ]);
}

/** Blends towards the weights beneath: round the seeds, and for as far as the cloth is weighted amiss. */
export function followBeneath(
  analysis: RigAnalysis,
  garment: Garment,
  seeds: Iterable<number>,
  radius: number,
): Painted {
  const { weights } = deformationOf(analysis);
  const { beneath, neighbours, cover } = garment;
  const amiss = new Set(seeds);
  for (const point of amiss) {
    for (const next of listAt(neighbours, point)) {
      const under = amiss.has(next) ? undefined : beneath.get(next);
      if (
        under &&
        under.gap < 2 * TIGHT * cover.size &&
        blendDistance(blendAt(weights, next), under.blend) > MISWEIGHTED
      )
        amiss.add(next);
    }
  }
  return new Map(
    strokeOf(garment, amiss, radius).map(([point, strength]) => {
      const blend: Blend = new Map();
      for (const [node, weight] of blendAt(weights, point)) addWeight(blend, node, weight * (1 - strength));
      for (const [node, weight] of beneath.get(point)?.blend ?? blendAt(weights, point))
        addWeight(blend, node, weight * strength);
      return [point, blend];
    }),
  );
}

/**
 * Shifts weight, over each poke, to the joints that would carry the cloth outwards in that frame, by the least that
 * clears it. That helps where the weights beneath are not enough, as under a coarse garment. `skinner` skins as painted.
 */
export function pushOut(
  analysis: RigAnalysis,
  garment: Garment,
  painted: Painted,
  pokes: readonly Sighting[],
  skinner: Skinner,
  radius: number,
): Painted {
  const { cover, beneath } = garment;
  const { worlds } = bindSpaceMeshOf(analysis);
  const blendOf = (point: number): Blend => painted.get(point) ?? blendAt(deformationOf(analysis).weights, point);
  const shifts = new Map<number, { sum: Blend; strength: number }>();
  for (const poke of pokes) {
    skinner.skinAt(poke.clipTime);
    const outwards = normalize(faceNormal(skinner.positions[0], cover.triangles, cover.over[poke.probes[0]], vector()));
    const seeds = [...pointsOver(garment, [poke])];
    const nearby = meanBlend(seeds.flatMap((point) => [blendOf(point), beneath.get(point)?.blend ?? blendOf(point)]));
    const joints = [...heaviestOf(nearby, PUSH.joints).keys()];
    const moves = joints.map((node) =>
      product(matrixAt(skinner.view.pose.worlds, node), inverseOrIdentity(matrixAt(worlds, node))),
    );
    const lift = poke.depth + 2 * NEGLIGIBLE * cover.size;
    for (const [point, strength] of strokeOf(garment, seeds, radius)) {
      const heights = moves.map((move) => vec3.dot(outwards, transformed(move, pointAt(cover.positions, point))));
      const mean = sumBy(heights, (height) => height) / heights.length;
      // Damped least squares: where the joints hardly differ, no weight would be enough, and none is moved.
      const scale =
        (strength * lift) / (sumBy(heights, (height) => (height - mean) ** 2) + (lift / PUSH.weight / 2) ** 2);
      const shift = shifts.get(point) ?? { sum: new Map(), strength: 0 };
      for (const [at, node] of joints.entries()) addWeight(shift.sum, node, scale * (heights[at] - mean));
      shifts.set(point, { sum: shift.sum, strength: shift.strength + strength });
    }
  }
  const pushed = new Map(painted);
  for (const [point, { sum, strength }] of shifts) {
    const blend = new Map(blendOf(point));
    for (const [node, weight] of sum) addWeight(blend, node, weight / Math.max(1, strength));
    pushed.set(point, blend);
  }
  return pushed;
}
