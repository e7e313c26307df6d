// Bones as line segments in the bind pose, and the search for the one that a point of skin belongs to.
import { vec3 } from 'gl-matrix';
import type { Point } from '../../math/bounds.js';
import { clamp } from '../../math/clamp.js';

/** A joint has one for each of its children. */
export interface Bone {
  readonly node: number;
  readonly head: Point;
  readonly tail: Point;
  /** How thick the body is round its head, middle and tail, where that is known. */
  readonly radii?: readonly number[];
}

export interface NearestBone {
  readonly bone: Bone;
  readonly distance: number;
  /** The cosine between the normal and the way from the bone: 1 where the skin has its back to it. */
  readonly facing: number;
}

/** Each end is drawn in by this fraction, so that two bones share the skin round their joint along the bisector. */
const INSET = 0.02;
/** Skin wraps its own bone, so one that lies along the skin counts as farther by this many times the distance. */
const ASLANT = 1.5;
/** One that the skin faces counts as farther still: the ribs do not follow the arm, nor a coat the hair. */
const IN_FRONT = 6;
/** A bone counts as nearer by this fraction of its radius, so that a large head is not shared with the arms under it. */
const THICKNESS = 0.5;

const STRIDE = 10;

export class BoneSearch {
  /** By bone: its start, the vector to its end, one over the square of that, and its radii. */
  private readonly segments: Float64Array;

  /** There must be a bone. */
  constructor(readonly bones: readonly Bone[]) {
    this.segments = Float64Array.from(
      bones.flatMap(({ head, tail, radii = [0, 0, 0] }) => {
        const [from, to] = [INSET, 1 - INSET].map((fraction) => vec3.lerp([0, 0, 0], head, tail, fraction));
        const along = vec3.sub([0, 0, 0], to, from);
        return [...from, ...along, 1 / (vec3.squaredLength(along) || 1), ...radii];
      }),
    );
  }

  /** Whichever way the skin faces. `facing` is for this normal. */
  nearest(position: Point, normal: Point = [0, 0, 0]): NearestBone {
    return this.search(position, normal, 0);
  }

  /** The bone that skin with this normal most likely lies round. */
  wrappedBy(position: Point, normal: Point): NearestBone {
    return this.search(position, normal, 1);
  }

  /** `bias` is 1 to heed the facing, or 0. */
  private search([px, py, pz]: Point, [nx, ny, nz]: Point, bias: number): NearestBone {
    const { segments } = this;
    const sureness = Math.hypot(nx, ny, nz);
    let [best, leastCost, distance, facing] = [0, Infinity, Infinity, 0];
    for (let at = 0; at < segments.length; at += STRIDE) {
      let x = px - segments[at];
      let y = py - segments[at + 1];
      let z = pz - segments[at + 2];
      const along = (x * segments[at + 3] + y * segments[at + 4] + z * segments[at + 5]) * segments[at + 6];
      const fraction = clamp(along, 0, 1);
      x -= fraction * segments[at + 3];
      y -= fraction * segments[at + 4];
      z -= fraction * segments[at + 5];
      const middle = segments[at + 8];
      const radius = middle + Math.abs(2 * fraction - 1) * (segments[fraction < 0.5 ? at + 7 : at + 9] - middle);
      const length = Math.sqrt(x * x + y * y + z * z);
      const depth = length - THICKNESS * radius;
      if (depth >= leastCost) continue;
      const cosine = (x * nx + y * ny + z * nz) / length || 0;
      const cost = depth + bias * length * (ASLANT * (sureness - cosine) + IN_FRONT * Math.max(0, -cosine));
      if (cost >= leastCost) continue;
      best = at / STRIDE;
      leastCost = cost;
      distance = length;
      facing = cosine;
    }
    return { bone: this.bones[best], distance, facing };
  }
}
