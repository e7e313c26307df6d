import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { skinSurfaceOf } from '../../analysis/surface.js';
import { median, sampleEvenly } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { meanPoint, pointAt } from '../../math/space.js';
import { faceNormal } from '../../math/triangle.js';
import { TriangleBvh } from '../../math/triangle-bvh.js';
import { lengthOf, vector } from '../../math/vector.js';

/** Enough to put several on each finger. */
const MAX_SAMPLES = 6000;
const RAYS = 24;
/** The fraction of the rays from inside that meet the skin. The rest leave by a cuff or a hem. */
const ENCLOSED = 0.75;

/** Evenly over the sphere, on a Fibonacci spiral. */
const DIRECTIONS = Array.from({ length: RAYS }, (_, ray): Point => {
  const height = (2 * ray + 1) / RAYS - 1;
  const [radius, angle] = [Math.sqrt(1 - height ** 2), (ray + 1) * Math.PI * (3 - Math.sqrt(5))];
  return [radius * Math.cos(angle), height, radius * Math.sin(angle)];
});

export interface SkinSample {
  readonly position: Point;
  readonly area: number;
}

export interface SkinProbe {
  readonly samples: readonly SkinSample[];
  /** The usual distance to the skin round a place, or 0 outside it. */
  radiusAt(place: Point): number;
  /** The distance to the skin along a unit direction, or Infinity. */
  reach(from: Point, direction: Point): number;
}

/** Of all skinned parts, with weights or without. It needs no closed or consistently wound mesh. */
export function probeSkin(analysis: RigAnalysis): SkinProbe {
  const { positions } = bindSpaceMeshOf(analysis);
  const { triangles } = skinSurfaceOf(analysis);
  const bvh = new TriangleBvh(positions, triangles);
  const reach = (from: Point, direction: Point): number => bvh.raycast(from, direction, Infinity)?.distance ?? Infinity;
  const firsts = Array.from({ length: triangles.length / 3 }, (_, triangle) => triangle * 3);
  return {
    samples: sampleEvenly(firsts, MAX_SAMPLES).map((at) => {
      const [a, b, c] = triangles.subarray(at, at + 3);
      return {
        position: meanPoint([a, b, c].map((vertex) => pointAt(positions, vertex))),
        area: lengthOf(faceNormal(positions, triangles, at / 3, vector())) / 2,
      };
    }),
    reach,
    radiusAt(place) {
      const distances = DIRECTIONS.map((direction) => reach(place, direction));
      return distances.filter(Number.isFinite).length >= ENCLOSED * RAYS ? median(distances) : 0;
    },
  };
}

export const encloses = (probe: SkinProbe, place: Point): boolean => probe.radiusAt(place) > 0;
