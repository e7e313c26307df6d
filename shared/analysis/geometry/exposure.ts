// How much of each face's front and back is in sight from outside, by drawing the bind pose from all round.
import { vec3 } from 'gl-matrix';
import { groupBy, maxOf } from '../../groups.js';
import { centreOf, diagonalOf, emptyBounds, enclose, type Point } from '../../math/bounds.js';
import { clamp } from '../../math/clamp.js';
import { distanceAt } from '../../math/space.js';
import { cached } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { facesOf } from './shells.js';

/** By face: fractions of all that is in sight of the character, with neither side culled. */
export interface Exposure {
  readonly front: Float64Array;
  readonly back: Float64Array;
}

/** Pixels across the model's diagonal: about 1.5 cm each on a person. */
const PIXELS = { most: 160, least: 16 };
/** Pixels tested in one view. A heap of large faces is drawn more coarsely, to keep within it. */
const PIXEL_BUDGET = 2e7;
/** In pixels. A back must be this much nearer to hide a front, so that faces which are doubled show their front. */
const BACK_BIAS = 0.05;

/** The corners of an icosahedron: evenly spread, and in opposite pairs, so that a card shows both sides alike. */
const DIRECTIONS = [1, -1].flatMap((u) =>
  [1.618, -1.618].flatMap((v): Point[] => [
    [0, u, v],
    [u, v, 0],
    [v, 0, u],
  ]),
);

export const exposureOf = cached((analysis): Exposure => {
  const { positions, levels } = bindSpaceMeshOf(analysis);
  const { corners, numbers } = facesOf(analysis);
  const bounds = emptyBounds();
  let extents = 0;
  for (let at = 0; at < corners.length; at++) {
    enclose(bounds, positions.subarray(corners[at] * 3, corners[at] * 3 + 3));
    extents += distanceAt(positions, corners[at], positions, corners[at % 3 === 2 ? at - 2 : at + 1]) ** 2;
  }
  const [front, back] = [new Float64Array(numbers.length), new Float64Array(numbers.length)];
  if (!(extents > 0 && extents < Infinity)) return { front, back };
  const diagonal = diagonalOf(bounds);
  const pixels = Math.floor(clamp(diagonal * Math.sqrt(PIXEL_BUDGET / extents), PIXELS.least, PIXELS.most));
  // Levels are never seen together, so each is drawn alone.
  const drawings = [...groupBy(numbers.keys(), (face) => levels[corners[face * 3]]).values()].map((faces) => ({
    faces,
    covered: 0,
  }));
  for (const direction of DIRECTIONS) {
    const projected = project(positions, centreOf(bounds), direction, pixels / diagonal, pixels / 2);
    for (const drawing of drawings) {
      for (const seen of draw(projected, corners, drawing.faces, pixels)) {
        if (seen === 0) continue;
        (seen > 0 ? front : back)[Math.abs(seen) - 1]++;
        drawing.covered++;
      }
    }
  }
  const covered = maxOf(drawings, (drawing) => drawing.covered);
  const fraction = (count: number): number => count / (covered || 1);
  return { front: front.map(fraction), back: back.map(fraction) };
});

/** To pixels right and up, and towards the eye. */
function project(
  positions: Float64Array,
  centre: Point,
  direction: Point,
  scale: number,
  middle: number,
): Float64Array {
  const toward = vec3.normalize([0, 0, 0], direction);
  const right = vec3.normalize([0, 0, 0], vec3.cross([0, 0, 0], [0, 1, 0], toward));
  const axes = [right, vec3.cross([0, 0, 0], toward, right), toward];
  const projected = new Float64Array(positions.length);
  for (const [row, axis] of axes.entries()) {
    const [x, y, z] = vec3.scale([0, 0, 0], axis, scale);
    const shift = middle - vec3.dot([x, y, z], centre);
    for (let at = 0; at < positions.length; at += 3)
      projected[at + row] = x * positions[at] + y * positions[at + 1] + z * positions[at + 2] + shift;
  }
  return projected;
}

/** By pixel: the nearest face's number plus 1, negated for its back, or 0. */
function draw(points: Float64Array, corners: Uint32Array, faces: readonly number[], pixels: number): Int32Array {
  const seen = new Int32Array(pixels * pixels);
  const nearest = new Float64Array(seen.length).fill(-Infinity);
  for (const face of faces) {
    const at = face * 3;
    const a = corners[at] * 3;
    const b = corners[at + 1] * 3;
    const c = corners[at + 2] * 3;
    const right = Math.min(pixels - 1, Math.max(points[a], points[b], points[c]));
    const top = Math.min(pixels - 1, Math.max(points[a + 1], points[b + 1], points[c + 1]));
    const left = Math.max(0, Math.ceil(Math.min(points[a], points[b], points[c])));
    const bottom = Math.max(0, Math.ceil(Math.min(points[a + 1], points[b + 1], points[c + 1])));
    const bx = points[b] - points[a];
    const by = points[b + 1] - points[a + 1];
    const cx = points[c] - points[a];
    const cy = points[c + 1] - points[a + 1];
    const area = bx * cy - by * cx;
    const depthAtA = points[a + 2] - (area < 0 ? BACK_BIAS : 0);
    for (let y = bottom; y <= top; y++) {
      for (let x = left; x <= right; x++) {
        const u = ((x - points[a]) * cy - (y - points[a + 1]) * cx) / area;
        const v = ((y - points[a + 1]) * bx - (x - points[a]) * by) / area;
        if (!(u >= 0 && v >= 0 && u + v <= 1)) continue;
        const depth = depthAtA + u * (points[b + 2] - points[a + 2]) + v * (points[c + 2] - points[a + 2]);
        if (depth <= nearest[y * pixels + x]) continue;
        nearest[y * pixels + x] = depth;
        seen[y * pixels + x] = Math.sign(area) * (face + 1);
      }
    }
  }
  return seen;
}
