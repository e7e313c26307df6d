import { enforceLimit } from '../../limits.js';

/** A corner, seen flat, with the outline running anticlockwise. */
interface Point2 {
  readonly corner: number;
  readonly x: number;
  readonly y: number;
}

/** Twice the triangle's area, positive where it runs anticlockwise. */
const cross = (a: Point2, b: Point2, c: Point2): number => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
const coincide = (a: Point2, b: Point2): boolean => a.x === b.x && a.y === b.y;

/**
 * Appends a polygon's triangles to `out` as corner numbers, keeping its winding. A convex polygon becomes a fan from
 * its first corner, as in engines. `points` gives each corner's place in `positions`.
 */
export function triangulate(
  positions: ArrayLike<number>,
  points: ArrayLike<number>,
  outline: readonly number[],
  holes: readonly (readonly number[])[],
  out: number[],
): void {
  let corners = outline;
  if (outline.length > 3 || (outline.length === 3 && holes.length > 0)) {
    const flatten = projection(positions, points, outline);
    let ring = outline.map(flatten);
    const convex = ring.every((_, i) => cross(ring[i], ring[(i + 1) % ring.length], ring[(i + 2) % ring.length]) > 0);
    if (!convex || holes.length > 0) {
      enforceLimit('concaveCorners', outline.length + holes.flat().length);
      // Rightmost first, so that no hole still to come lies across a bridge.
      const flatHoles = holes.filter((hole) => hole.length > 2).map((hole) => fromRightmost(hole.map(flatten)));
      for (const hole of flatHoles.sort((a, b) => b[0].x - a[0].x)) ring = bridge(ring, hole);
      corners = clipEars(ring, out);
    }
  }
  for (let i = 2; i < corners.length; i++) out.push(corners[0], corners[i - 1], corners[i]);
}

/** Looks down the axis that the polygon faces most, found by Newell's method. */
function projection(
  positions: ArrayLike<number>,
  points: ArrayLike<number>,
  outline: readonly number[],
): (corner: number) => Point2 {
  const at = (corner: number, axis: number): number => positions[points[corner] * 3 + (axis % 3)];
  let [facing, largest] = [0, 0];
  for (let axis = 0; axis < 3; axis++) {
    let area = 0;
    for (let i = 0; i < outline.length; i++) {
      const a = outline[i];
      const b = outline[(i + 1) % outline.length];
      area += (at(a, axis + 1) - at(b, axis + 1)) * (at(a, axis + 2) + at(b, axis + 2));
    }
    if (Math.abs(area) > Math.abs(largest)) [facing, largest] = [axis, area];
  }
  return (corner) => ({ corner, x: at(corner, facing + 1), y: at(corner, facing + 2) * Math.sign(largest) });
}

/** A hole's corners, clockwise from the rightmost. */
function fromRightmost(hole: Point2[]): Point2[] {
  const area = hole.reduce((sum, corner, i) => sum + cross(hole[0], corner, hole[(i + 1) % hole.length]), 0);
  if (area > 0) hole.reverse();
  const first = hole.reduce((best, corner, i) => (corner.x > hole[best].x ? i : best), 0);
  return [...hole.slice(first), ...hole.slice(0, first)];
}

/** Joins a hole to the ring by a slit to the nearest corner on its right that it can see. */
function bridge(ring: readonly Point2[], hole: readonly Point2[]): Point2[] {
  const [from] = hole;
  const distance = (i: number): number => Math.hypot(ring[i].x - from.x, ring[i].y - from.y);
  const visible = (i: number): boolean => {
    const [before, to, after] = [-1, 0, 1].map((step) => ring[(i + step + ring.length) % ring.length]);
    const sides = [cross(before, to, from) > 0, cross(to, after, from) > 0];
    if (!(cross(before, to, after) > 0 ? sides.every(Boolean) : sides.some(Boolean))) return false;
    return !ring.some((a, k) => {
      const b = ring[(k + 1) % ring.length];
      return cross(from, to, a) * cross(from, to, b) < 0 && cross(a, b, from) * cross(a, b, to) < 0;
    });
  };
  const candidates = [...ring.keys()].filter((i) => ring[i].x >= from.x).sort((a, b) => distance(a) - distance(b));
  const at = candidates.find(visible) ?? 0;
  return [...ring.slice(0, at + 1), ...hole, from, ...ring.slice(at)];
}

/** Returns the corners left over: the last triangle, or more where the polygon crosses itself. */
function clipEars(ring: Point2[], out: number[]): number[] {
  for (let at = 1, misses = 0; ring.length > 3 && misses < ring.length; at %= ring.length) {
    const [a, b, c] = [ring[(at + ring.length - 1) % ring.length], ring[at], ring[(at + 1) % ring.length]];
    const inside = (p: Point2): boolean =>
      cross(a, b, p) >= 0 && cross(b, c, p) >= 0 && cross(c, a, p) >= 0 && ![a, b, c].some((q) => coincide(p, q));
    if (cross(a, b, c) > 0 && !ring.some(inside)) {
      out.push(a.corner, b.corner, c.corner);
      ring.splice(at, 1);
      misses = 0;
    } else misses++;
    at++;
  }
  return ring.map(({ corner }) => corner);
}
