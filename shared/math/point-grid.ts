import type { Point } from './bounds.js';
import { distanceAt } from './space.js';

/** Finds the points of a flat xyz array that lie within one radius of a place, in constant time. */
export class PointGrid {
  private readonly heads: Int32Array;
  private readonly links: Int32Array;
  private readonly cell: number;

  constructor(
    private readonly points: ArrayLike<number>,
    private readonly radius: number,
  ) {
    const count = points.length / 3;
    this.heads = new Int32Array(2 ** Math.ceil(Math.log2(2 * count + 2))).fill(-1);
    this.links = new Int32Array(count);
    this.cell = 4 * radius;
  }

  add(index: number): void {
    const { points, cell } = this;
    const at = index * 3;
    const bucket = this.bucket(
      Math.floor(points[at] / cell),
      Math.floor(points[at + 1] / cell),
      Math.floor(points[at + 2] / cell),
    );
    this.links[index] = this.heads[bucket];
    this.heads[bucket] = index;
  }

  /** The nearest added point within the radius that `accept` allows, or -1. */
  nearest(place: Point, accept?: (index: number) => boolean): number {
    const { points, cell, radius } = this;
    const x = Math.floor((place[0] - radius) / cell);
    const y = Math.floor((place[1] - radius) / cell);
    const z = Math.floor((place[2] - radius) / cell);
    // The search box is smaller than a cell, so it reaches into at most one more along each axis.
    const reach =
      Number(place[0] + radius >= (x + 1) * cell) +
      Number(place[1] + radius >= (y + 1) * cell) * 2 +
      Number(place[2] + radius >= (z + 1) * cell) * 4;
    let best = -1;
    let least = radius;
    for (let corner = 0; corner < 8; corner++) {
      if (corner & ~reach) continue;
      const bucket = this.bucket(x + (corner & 1), y + ((corner >> 1) & 1), z + (corner >> 2));
      for (let index = this.heads[bucket]; index >= 0; index = this.links[index]) {
        const distance = distanceAt(points, index, place, 0);
        if (!(distance <= least && (!accept || accept(index)))) continue;
        best = index;
        least = distance;
      }
    }
    return best;
  }

  private bucket(x: number, y: number, z: number): number {
    const mixed = Math.imul(x, 0x9e3779b1) ^ Math.imul(y, 0x85ebca77) ^ Math.imul(z, 0xc2b2ae3d);
    return (mixed ^ (mixed >>> 15)) & (this.heads.length - 1);
  }
}
