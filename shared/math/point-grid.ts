import type { Point } from './bounds.js';
import { isFiniteAt, pointAt } from './space.js';

/** More points than this within one radius would make each search there slow. */
const MAX_IN_RADIUS = 48;

/** A spatial hash. It finds the points of a flat xyz array within one radius of a position, in constant time. */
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

  /** A grid of these points, without those that are not finite or that come after `MAX_IN_RADIUS` others near them. */
  static of(points: ArrayLike<number>, members: Iterable<number>, radius: number): PointGrid {
    const grid = new PointGrid(points, radius);
    for (const member of members) {
      if (!isFiniteAt(points, member)) continue;
      let near = 0;
      grid.forEachNear(points, member, () => near++);
      if (near < MAX_IN_RADIUS) grid.add(member);
    }
    return grid;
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
  nearest(position: Point, accept?: (index: number) => boolean): number {
    const { points, cell, radius } = this;
    const x = Math.floor((position[0] - radius) / cell);
    const y = Math.floor((position[1] - radius) / cell);
    const z = Math.floor((position[2] - radius) / cell);
    // The search box is smaller than a cell, so it reaches into at most one more along each axis.
    const reach =
      Number(position[0] + radius >= (x + 1) * cell) +
      Number(position[1] + radius >= (y + 1) * cell) * 2 +
      Number(position[2] + radius >= (z + 1) * cell) * 4;
    let best = -1;
    let least = radius;
    for (let corner = 0; corner < 8; corner++) {
      if (corner & ~reach) continue;
      const bucket = this.bucket(x + (corner & 1), y + ((corner >> 1) & 1), z + (corner >> 2));
      for (let index = this.heads[bucket]; index >= 0; index = this.links[index]) {
        const awayX = points[index * 3] - position[0];
        const awayY = points[index * 3 + 1] - position[1];
        const awayZ = points[index * 3 + 2] - position[2];
        const distance = Math.sqrt(awayX * awayX + awayY * awayY + awayZ * awayZ);
        if (!(distance <= least && (!accept || accept(index)))) continue;
        best = index;
        least = distance;
      }
    }
    return best;
  }

  /** Of the added points within the radius of point `index` of `points`, the one of least finite cost, or -1. */
  cheapest(points: ArrayLike<number>, index: number, costOf: (member: number) => number): number {
    let best = -1;
    let least = Infinity;
    if (!isFiniteAt(points, index)) return best;
    this.forEachNear(points, index, (member) => {
      const cost = costOf(member);
      if (cost < least || (cost === least && member < best)) [best, least] = [member, cost];
    });
    return best;
  }

  private forEachNear(points: ArrayLike<number>, index: number, visit: (member: number) => void): void {
    this.nearest(pointAt(points, index), (member) => {
      visit(member);
      return false;
    });
  }

  private bucket(x: number, y: number, z: number): number {
    const mixed = Math.imul(x, 0x9e3779b1) ^ Math.imul(y, 0x85ebca77) ^ Math.imul(z, 0xc2b2ae3d);
    return (mixed ^ (mixed >>> 15)) & (this.heads.length - 1);
  }
}
