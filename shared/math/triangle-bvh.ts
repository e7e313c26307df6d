// A bounding volume hierarchy over triangles, for closest points and rays. A segment is a triangle with two equal corners.

import type { Lists } from '../groups.js';
import type { Point } from './bounds.js';
import { splitAtMedians } from './median-split.js';
import { meetRay, nearestOnTriangle } from './triangle.js';

export interface Hit {
  readonly triangle: number;
  readonly distance: number;
  /** The barycentric weights of its three corners there. */
  readonly corners: Point;
}

type Vector = Point | Float64Array;

/** Which triangles a search may find. It must not itself search. */
export type Accept = (triangle: number) => boolean;

/** Fewer triangles are quicker to test than to split. */
const LEAF_SIZE = 10;

/** Rounding must not take a ray past a box that has no thickness. */
const SLACK = 1 + 1e-12;

// Searches never nest, so they share these. The stack holds nodes yet to visit, and how far off each is.
const stack = new Int32Array(64);
const stackDistances = new Float64Array(64);
const weights: Point = [0, 0, 0];
const [origin, direction] = [new Float64Array(3), new Float64Array(3)];

export class TriangleBvh {
  /** Its own copy, so that the searches meet one kind of array. */
  readonly positions: Float64Array;
  /** Triangle numbers, leaf by leaf. */
  private readonly order: Uint32Array;
  /** Their corners, in that order. */
  private readonly corners: Uint32Array;
  /** Node n has the children 2n and 2n + 1. The nodes from this number on are the leaves, which share the triangles evenly. */
  private readonly leaves: number;
  /** By leaf: where in `order` it starts. One more entry marks the end. */
  private readonly starts: Uint32Array;
  /** By leaf: its triangles' vertices, each once. */
  private readonly vertices: Lists;
  /** By node: min xyz, then max xyz. */
  private readonly boxes: Float64Array;
  /** The boxes are fitted when the next search needs them. */
  private isStale = true;

  /** `triangles` has three indices each into `positions`. One that is not finite is never found. */
  constructor(positions: ArrayLike<number>, triangles: ArrayLike<number>) {
    this.positions = new Float64Array(positions);
    const count = triangles.length / 3;
    this.leaves = 1 << Math.ceil(Math.log2(Math.max(1, count / LEAF_SIZE)));
    this.starts = new Uint32Array(this.leaves + 1).map((_, leaf) => (leaf * count) / this.leaves);
    this.order = splitAtMedians(this.positions, triangles, this.starts);
    this.corners = cornersInOrder(triangles, this.order);
    this.vertices = this.listVertices();
    this.boxes = new Float64Array(12 * this.leaves);
  }

  /** Searches stay quick for as long as neighbours stay near each other. */
  moveTo(positions: ArrayLike<number>): void {
    this.positions.set(positions);
    this.isStale = true;
  }

  /** Leaves the root on the stack, and returns the stack's size. */
  private startSearch(): number {
    if (this.isStale) this.refit();
    this.isStale = false;
    stack[0] = 1;
    stackDistances[0] = 0;
    return 1;
  }

  private refit(): void {
    const { boxes, positions, leaves } = this;
    const { starts, items } = this.vertices;
    for (let leaf = 0, at = 0; leaf < leaves; leaf++) {
      let minX = Infinity;
      let minY = Infinity;
      let minZ = Infinity;
      let maxX = -Infinity;
      let maxY = -Infinity;
      let maxZ = -Infinity;
      for (const end = starts[leaf + 1]; at < end; at++) {
        const from = items[at] * 3;
        const x = positions[from];
        const y = positions[from + 1];
        const z = positions[from + 2];
        if (!(Math.abs(x + y + z) < Infinity)) continue;
        minX = Math.min(minX, x);
        minY = Math.min(minY, y);
        minZ = Math.min(minZ, z);
        maxX = Math.max(maxX, x);
        maxY = Math.max(maxY, y);
        maxZ = Math.max(maxZ, z);
      }
      const box = (leaves + leaf) * 6;
      boxes[box] = minX;
      boxes[box + 1] = minY;
      boxes[box + 2] = minZ;
      boxes[box + 3] = maxX;
      boxes[box + 4] = maxY;
      boxes[box + 5] = maxZ;
    }
    for (let box = (leaves - 1) * 6; box > 0; box -= 6) {
      for (let axis = 0; axis < 3; axis++) {
        boxes[box + axis] = Math.min(boxes[box * 2 + axis], boxes[box * 2 + 6 + axis]);
        boxes[box + 3 + axis] = Math.max(boxes[box * 2 + 3 + axis], boxes[box * 2 + 9 + axis]);
      }
    }
  }

  /** The nearest point within `reach`. */
  closest(point: Point, reach: number, accept?: Accept): Hit | null {
    const { boxes, corners, leaves, order, positions, starts } = this;
    const [x, y, z] = point;
    let best: Hit | null = null;
    let limit = Math.min(reach, Number.MAX_VALUE);
    for (let size = this.startSearch(); size > 0; ) {
      const node = stack[--size];
      if (stackDistances[size] > limit) continue;
      if (node >= leaves) {
        for (let at = starts[node - leaves]; at < starts[node - leaves + 1]; at++) {
          if (accept && !accept(order[at])) continue;
          const distance = nearestOnTriangle(point, positions, corners, at, weights);
          if (!(distance <= limit)) continue;
          best = { triangle: order[at], distance, corners: [weights[0], weights[1], weights[2]] };
          limit = distance;
        }
        continue;
      }
      for (let child = node * 2, base = size; child < node * 2 + 2; child++) {
        const awayX = Math.max(0, boxes[child * 6] - x, x - boxes[child * 6 + 3]);
        const awayY = Math.max(0, boxes[child * 6 + 1] - y, y - boxes[child * 6 + 4]);
        const awayZ = Math.max(0, boxes[child * 6 + 2] - z, z - boxes[child * 6 + 5]);
        const distance = Math.sqrt(awayX * awayX + awayY * awayY + awayZ * awayZ);
        if (distance <= limit) push(base, size++, child, distance);
      }
    }
    return best;
  }

  /** The first triangle within `reach` along a ray, from either side. `direction` is of unit length. */
  raycast(origin: Vector, direction: Vector, reach: number, accept?: Accept): Hit | null {
    return this.follow(origin, direction, reach, accept, false);
  }

  /** Any that `raycast` could find, which is quicker than the first. */
  anyHit(origin: Vector, direction: Vector, reach: number, accept?: Accept): Hit | null {
    return this.follow(origin, direction, reach, accept, true);
  }

  private listVertices(): Lists {
    const { corners, leaves } = this;
    const starts = new Uint32Array(leaves + 1);
    const items = new Uint32Array(corners.length);
    let count = 0;
    for (let leaf = 0, at = 0; leaf < leaves; leaf++) {
      for (const end = this.starts[leaf + 1] * 3; at < end; at++) {
        let known = starts[leaf];
        while (known < count && items[known] !== corners[at]) known++;
        if (known === count) items[count++] = corners[at];
      }
      starts[leaf + 1] = count;
    }
    return { starts, items: items.slice(0, count) };
  }

  private follow(
    from: Vector,
    along: Vector,
    reach: number,
    accept: Accept | undefined,
    anyWillDo: boolean,
  ): Hit | null {
    const { boxes, corners, leaves, order, positions, starts } = this;
    for (let axis = 0; axis < 3; axis++) {
      origin[axis] = from[axis];
      direction[axis] = along[axis];
    }
    const x = origin[0];
    const y = origin[1];
    const z = origin[2];
    // Finite, so that a ray in the plane of a box's side gives no NaN.
    const perX = 1 / (direction[0] || 1e-300);
    const perY = 1 / (direction[1] || 1e-300);
    const perZ = 1 / (direction[2] || 1e-300);
    // Which of a box's numbers is the side by which the ray enters. It leaves by the other.
    const inX = perX > 0 ? 0 : 3;
    const inY = perY > 0 ? 1 : 4;
    const inZ = perZ > 0 ? 2 : 5;
    let best: Hit | null = null;
    let limit = Math.min(reach, Number.MAX_VALUE);
    for (let size = this.startSearch(); size > 0; ) {
      const node = stack[--size];
      if (stackDistances[size] > limit) continue;
      if (node >= leaves) {
        for (let at = starts[node - leaves]; at < starts[node - leaves + 1]; at++) {
          const distance = meetRay(origin, direction, positions, corners, at, weights);
          if (!(distance <= limit) || (accept && !accept(order[at]))) continue;
          best = { triangle: order[at], distance, corners: [weights[0], weights[1], weights[2]] };
          if (anyWillDo) return best;
          limit = distance;
        }
        continue;
      }
      for (let child = node * 2, base = size; child < node * 2 + 2; child++) {
        const box = child * 6;
        const enter = Math.max(
          (boxes[box + inX] - x) * perX,
          (boxes[box + inY] - y) * perY,
          (boxes[box + inZ] - z) * perZ,
        );
        const leave = Math.min(
          (boxes[box + 3 - inX] - x) * perX || Infinity,
          (boxes[box + 5 - inY] - y) * perY || Infinity,
          (boxes[box + 7 - inZ] - z) * perZ || Infinity,
        );
        if (leave >= 0 && enter <= Math.min(limit, leave * SLACK)) push(base, size++, child, enter);
      }
    }
    return best;
  }
}

function cornersInOrder(triangles: ArrayLike<number>, order: Uint32Array): Uint32Array {
  const corners = new Uint32Array(triangles.length);
  for (let at = 0; at < order.length; at++) {
    for (let corner = 0; corner < 3; corner++) corners[at * 3 + corner] = triangles[order[at] * 3 + corner];
  }
  return corners;
}

/** A node's children go on the stack from `base`, with the nearer on top, so that it may rule out the other. */
function push(base: number, size: number, node: number, distance: number): void {
  let at = size;
  if (at > base && distance > stackDistances[base]) {
    stack[at] = stack[base];
    stackDistances[at--] = stackDistances[base];
  }
  stack[at] = node;
  stackDistances[at] = distance;
}
