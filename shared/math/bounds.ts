export type Point = [x: number, y: number, z: number];

/** An axis-aligned box. It is empty while min exceeds max. */
export interface Bounds {
  readonly min: Point;
  readonly max: Point;
}

export function emptyBounds(): Bounds {
  return { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
}

export const isEmpty = (bounds: Bounds): boolean => bounds.min[0] > bounds.max[0];

/** Grows the box around xyz triples, skipping any that is not finite. */
export function enclose(bounds: Bounds, points: ArrayLike<number>): Bounds {
  const { min, max } = bounds;
  for (let at = 0; at < points.length; at += 3) {
    const x = points[at];
    const y = points[at + 1];
    const z = points[at + 2];
    if (!Number.isFinite(x + y + z)) continue;
    if (x < min[0]) min[0] = x;
    if (y < min[1]) min[1] = y;
    if (z < min[2]) min[2] = z;
    if (x > max[0]) max[0] = x;
    if (y > max[1]) max[1] = y;
    if (z > max[2]) max[2] = z;
  }
  return bounds;
}

export function sizeOf(bounds: Bounds): Point {
  return isEmpty(bounds) ? [0, 0, 0] : (bounds.max.map((max, axis) => max - bounds.min[axis]) as Point);
}

export function centreOf(bounds: Bounds): Point {
  return isEmpty(bounds) ? [0, 0, 0] : (bounds.max.map((max, axis) => (max + bounds.min[axis]) / 2) as Point);
}

export const diagonalOf = (bounds: Bounds): number => Math.hypot(...sizeOf(bounds));
