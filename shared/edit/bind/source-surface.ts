// What a weighted surface says of a point: where the two match in place and facing, the point takes its weights.
import { vec3 } from 'gl-matrix';
import { type Blend, blendOnTriangle } from '../../analysis/weights/weights.js';
import type { Point } from '../../math/bounds.js';
import { pointAt } from '../../math/space.js';
import { faceNormal } from '../../math/triangle.js';
import { TriangleBvh } from '../../math/triangle-bvh.js';
import { normalize, vector } from '../../math/vector.js';
import type { Anchor } from './diffuse.js';
import type { Seat } from './seats.js';

/** The cosine of the widest angle between normals that match, 45°. The other leg, and the ribs beside a sleeve, face away. */
const SAME_FACING = 0.7;
/** A point is past the surface's edge if it lies this far to the side for its height, and a little of its limb's radius more. */
const [SLOPE, SLACK] = [0.5, 0.1];
/** Weights are blurred by this fraction of the gap, so that tight clothes copy the body and loose ones even it out. */
const BLUR = 0.3;

export class SourceSurface {
  private readonly bvh: TriangleBvh;
  private readonly normals: Point[];

  /** `triangles` has three indices each into `positions`, anticlockwise from outside. */
  constructor(
    private readonly positions: Float64Array,
    private readonly triangles: Uint32Array,
    private readonly blendOf: (index: number) => Blend,
  ) {
    this.bvh = new TriangleBvh(positions, triangles);
    const normal = vector();
    this.normals = Array.from({ length: triangles.length / 3 }, (_, at) =>
      pointAt(normalize(faceNormal(positions, triangles, at, normal)), 0),
    );
  }

  /** `reach` is a fraction of the way to the point's bone. `accept` is asked about each triangle's first corner. */
  match(
    position: Point,
    { normal, distance }: Seat,
    reach: number,
    accept?: (index: number) => boolean,
  ): Anchor | null {
    const { positions, triangles, normals } = this;
    const least = SAME_FACING * vec3.length(normal);
    const hit = this.bvh.closest(
      position,
      reach * distance,
      (triangle) => (accept?.(triangles[triangle * 3]) ?? true) && vec3.dot(normals[triangle], normal) >= least,
    );
    if (!hit) return null;
    const height = Math.abs(
      vec3.dot(vec3.sub([0, 0, 0], position, pointAt(positions, triangles[hit.triangle * 3])), normals[hit.triangle]),
    );
    const aside = Math.sqrt(Math.max(0, hit.distance ** 2 - height ** 2));
    if (aside > SLOPE * height + SLACK * distance) return null;
    return { blend: blendOnTriangle(triangles, hit, this.blendOf), blur: BLUR * height + aside };
  }
}
