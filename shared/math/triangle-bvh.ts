// A bounding volume hierarchy over triangles, for closest points and rays. A segment is a triangle with two equal corners.

import type { Lists } from '../groups.js';
import type { Point } from './bounds.js';
import { meetRay, nearestOnTriangle } from './triangle.js';

export interface Hit {
  readonly triangle: number;
  readonly distance: number;
  /** The barycentric weights of its three corners there. */
  readonly corners: Point;
}

/** Which triangles a search may find. It must not itself search. */
export type Accept = (triangle: number) => boolean;

/** Fewer triangles are quicker to test than to split. */
const LEAF_SIZE = 6;
/** So many centres of a node's triangles tell along which axis to split it. */
const AXIS_SAMPLES = 16;

/** Rounding must not take a ray past a box that has no thickness. */
const SLACK = 1 + 1e-12;

// Searches never nest, so they share these. The stack holds nodes yet to visit, and how far off each is.
const stack = new Uint32Array(64);
const stackDistances = new Float64Array(64);
const weights: Point = [0, 0, 0];

export class TriangleBvh {
  /** Triangle numbers, leaf by leaf. */
  private readonly order: Uint32Array;
  /** Their corners, in that order. */
  private readonly corners: Uint32Array;
  /** Node n has the children 2n and 2n + 1. The nodes from this number on are the leaves, which share the triangles evenly. */
  private readonly leaves: number;
  /** By leaf: its triangles' vertices, each once. */
  private readonly vertices: Lists;
  /** By node: min xyz, then max xyz. */
  private readonly boxes: Float64Array;

  /** `triangles` has three indices each into `positions`, which is not copied. One that is not finite is never found. */
  constructor(
    private readonly positions: ArrayLike<number>,
    triangles: ArrayLike<number>,
  ) {
    const count = triangles.length / 3;
    this.order = new Uint32Array(count);
    this.leaves = 2 ** Math.ceil(Math.log2(Math.max(1, count / LEAF_SIZE)));
    this.boxes = new Float64Array(12 * this.leaves);
    const centres = new Float32Array(count * 3);
    for (let triangle = 0; triangle < count; triangle++) {
      this.order[triangle] = triangle;
      for (let at = triangle * 3; at < triangle * 3 + 3; at++) {
        for (let axis = 0; axis < 3; axis++) centres[triangle * 3 + axis] += positions[triangles[at] * 3 + axis];
      }
    }
    for (let span = this.leaves; span > 1; span /= 2) {
      for (let leaf = 0; leaf < this.leaves; leaf += span) {
        const [from, to] = [this.startOf(leaf), this.startOf(leaf + span)];
        const axis = widestAxis(this.order, centres, from, to);
        partition(this.order, centres, axis, from, to - 1, this.startOf(leaf + span / 2));
      }
    }
    this.corners = new Uint32Array(count * 3);
    for (let at = 0; at < count; at++) {
      for (let corner = 0; corner < 3; corner++) this.corners[at * 3 + corner] = triangles[this.order[at] * 3 + corner];
    }
    this.vertices = this.listVertices();
    this.refit();
  }

  /** Call after the positions have changed. Searches stay quick for as long as neighbours stay near each other. */
  refit(): void {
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
        const x = positions[items[at] * 3];
        const y = positions[items[at] * 3 + 1];
        const z = positions[items[at] * 3 + 2];
        if (!Number.isFinite(x + y + z)) continue;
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
    return this.search(point, null, reach, accept, false);
  }

  /** The first triangle within `reach` along a ray, from either side. `direction` is of unit length. */
  raycast(origin: Point, direction: Point, reach: number, accept?: Accept): Hit | null {
    return this.search(origin, direction, reach, accept, false);
  }

  /** Whether `raycast` would find any, which is quicker to tell. */
  blocks(origin: Point, direction: Point, reach: number, accept?: Accept): boolean {
    return this.search(origin, direction, reach, accept, true) !== null;
  }

  private listVertices(): Lists {
    const { corners, leaves } = this;
    const starts = new Uint32Array(leaves + 1);
    const items = new Uint32Array(corners.length);
    let count = 0;
    for (let leaf = 0, at = 0; leaf < leaves; leaf++) {
      for (const end = this.startOf(leaf + 1) * 3; at < end; at++) {
        let known = starts[leaf];
        while (known < count && items[known] !== corners[at]) known++;
        if (known === count) items[count++] = corners[at];
      }
      starts[leaf + 1] = count;
    }
    return { starts, items: items.slice(0, count) };
  }

  private startOf(leaf: number): number {
    return Math.floor((leaf * this.order.length) / this.leaves);
  }

  /** Along the direction, or with none in any. */
  private search(
    from: Point,
    direction: Point | null,
    reach: number,
    accept: Accept | undefined,
    anyWillDo: boolean,
  ): Hit | null {
    const { boxes, corners, leaves, order, positions } = this;
    const x = from[0];
    const y = from[1];
    const z = from[2];
    // Finite, so that a ray in the plane of a box's side gives no NaN.
    const perX = direction ? 1 / (direction[0] || 1e-300) : 0;
    const perY = direction ? 1 / (direction[1] || 1e-300) : 0;
    const perZ = direction ? 1 / (direction[2] || 1e-300) : 0;
    let best: Hit | null = null;
    let limit = Math.min(reach, Number.MAX_VALUE);
    stack[0] = 1;
    stackDistances[0] = 0;
    for (let size = 1; size > 0; ) {
      const node = stack[--size];
      if (stackDistances[size] > limit) continue;
      if (node >= leaves) {
        for (let at = this.startOf(node - leaves), end = this.startOf(node - leaves + 1); at < end; at++) {
          if (accept && !accept(order[at])) continue;
          const distance = direction
            ? meetRay(from, direction, positions, corners, at, weights)
            : nearestOnTriangle(from, positions, corners, at, weights);
          if (!(distance <= limit)) continue;
          best = { triangle: order[at], distance, corners: [weights[0], weights[1], weights[2]] };
          if (anyWillDo) return best;
          limit = distance;
        }
        continue;
      }
      const base = size;
      for (let child = node * 2; child < node * 2 + 2; child++) {
        const lowX = boxes[child * 6] - x;
        const lowY = boxes[child * 6 + 1] - y;
        const lowZ = boxes[child * 6 + 2] - z;
        const highX = boxes[child * 6 + 3] - x;
        const highY = boxes[child * 6 + 4] - y;
        const highZ = boxes[child * 6 + 5] - z;
        let distance: number;
        if (direction) {
          distance = Math.max(
            (perX > 0 ? lowX : highX) * perX,
            (perY > 0 ? lowY : highY) * perY,
            (perZ > 0 ? lowZ : highZ) * perZ,
          );
          const leave = Math.min(
            (perX > 0 ? highX : lowX) * perX || Infinity,
            (perY > 0 ? highY : lowY) * perY || Infinity,
            (perZ > 0 ? highZ : lowZ) * perZ || Infinity,
          );
          if (leave < 0 || distance > leave * SLACK) continue;
        } else {
          const awayX = Math.max(0, lowX, -highX);
          const awayY = Math.max(0, lowY, -highY);
          const awayZ = Math.max(0, lowZ, -highZ);
          distance = Math.sqrt(awayX * awayX + awayY * awayY + awayZ * awayZ);
        }
        if (!(distance <= limit)) continue;
        // The nearer child goes on top, so that it may rule out the other.
        let at = size++;
        if (at > base && distance > stackDistances[base]) {
          stack[at] = stack[base];
          stackDistances[at--] = stackDistances[base];
        }
        stack[at] = child;
        stackDistances[at] = distance;
      }
    }
    return best;
  }
}

function widestAxis(order: Uint32Array, centres: Float32Array, from: number, to: number): number {
  const step = Math.ceil((to - from) / AXIS_SAMPLES);
  let widest = 0;
  for (let axis = 0, most = 0; axis < 3; axis++) {
    let min = Infinity;
    let max = -Infinity;
    for (let at = from; at < to; at += step) {
      min = Math.min(min, centres[order[at] * 3 + axis]);
      max = Math.max(max, centres[order[at] * 3 + axis]);
    }
    if (!(max - min > most)) continue;
    most = max - min;
    widest = axis;
  }
  return widest;
}

/** Quickselect: afterwards no centre before `nth` is greater along the axis than one after it. */
function partition(
  order: Uint32Array,
  centres: Float32Array,
  axis: number,
  first: number,
  last: number,
  nth: number,
): void {
  for (let low = first, high = last; low < high; ) {
    const pivot = centres[order[nth] * 3 + axis];
    let i = low;
    let j = high;
    while (i <= j) {
      while (centres[order[i] * 3 + axis] < pivot) i++;
      while (centres[order[j] * 3 + axis] > pivot) j--;
      if (i > j) break;
      const held = order[i];
      order[i++] = order[j];
      order[j--] = held;
    }
    if (j < nth) low = i;
    if (nth < i) high = j;
  }
}
