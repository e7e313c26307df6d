// How much of each face's front and back is in sight from outside, by drawing the bind pose from all round.
import { vec3 } from 'gl-matrix';
import { buildLists, listAt, maxOf } from '../../groups.js';
import { type Bounds, centreOf, diagonalOf, emptyBounds, enclose, type Point } from '../../math/bounds.js';
import { clamp } from '../../math/clamp.js';
import { crossed, unit } from '../../math/turns.js';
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

/** The axes of an icosahedron, which are evenly spread. Each is drawn from both ends, so a card shows both sides alike. */
const AXES = [1.618, -1.618].flatMap((v): Point[] => [
  [0, 1, v],
  [1, v, 0],
  [v, 0, 1],
]);

export const exposureOf = cached((analysis): Exposure => {
  const { positions, levels } = bindSpaceMeshOf(analysis);
  const { corners, numbers } = facesOf(analysis);
  const { bounds, extents } = measureFaces(positions, corners);
  const [front, back] = [new Float64Array(numbers.length), new Float64Array(numbers.length)];
  if (!(extents > 0 && extents < Infinity)) return { front, back };
  const diagonal = diagonalOf(bounds);
  const pixels = Math.floor(clamp(diagonal * Math.sqrt(PIXEL_BUDGET / extents), PIXELS.least, PIXELS.most));
  // Levels are never seen together, so each is drawn alone.
  const byLevel = buildLists(maxOf([...analysis.rig.nodes.levels], (level) => level) + 1, (add) => {
    for (let face = 0; face < numbers.length; face++) add(levels[corners[face * 3]], face);
  });
  const drawings = [...new Set(analysis.rig.nodes.levels)]
    .map((level) => ({ faces: listAt(byLevel, level), covered: 0 }))
    .filter(({ faces }) => faces.length > 0);
  const projected = new Float64Array(positions.length);
  for (const axis of AXES) {
    project(positions, centreOf(bounds), axis, pixels / diagonal, pixels / 2, projected);
    for (const drawing of drawings)
      drawing.covered += tally(draw(projected, corners, drawing.faces, pixels), front, back);
  }
  const covered = maxOf(drawings, (drawing) => drawing.covered, 1);
  for (let face = 0; face < numbers.length; face++) {
    front[face] /= covered;
    back[face] /= covered;
  }
  return { front, back };
});

/** The box round the faces, and the sum of their sides' squared lengths. */
function measureFaces(positions: Float64Array, corners: Uint32Array): { bounds: Bounds; extents: number } {
  const used = new Float64Array(positions.length).fill(Number.NaN);
  let extents = 0;
  for (let at = 0; at < corners.length; at++) {
    const from = corners[at] * 3;
    const to = corners[at % 3 === 2 ? at - 2 : at + 1] * 3;
    for (let axis = 0; axis < 3; axis++) {
      used[from + axis] = positions[from + axis];
      extents += (positions[from + axis] - positions[to + axis]) ** 2;
    }
  }
  return { bounds: enclose(emptyBounds(), used), extents };
}

/** Adds a drawing's pixels to those of each face, and returns how many are covered. */
function tally(seen: Int32Array, front: Float64Array, back: Float64Array): number {
  let covered = 0;
  for (let pixel = 0; pixel < seen.length; pixel++) {
    if (seen[pixel] === 0) continue;
    (seen[pixel] > 0 ? front : back)[Math.abs(seen[pixel]) - 1]++;
    covered++;
  }
  return covered;
}

/** To pixels right and up, and towards the eye. */
function project(
  positions: Float64Array,
  centre: Point,
  direction: Point,
  scale: number,
  middle: number,
  out: Float64Array,
): void {
  const toward = unit(direction);
  const right = unit(crossed([0, 1, 0], toward));
  for (const [row, axis] of [right, crossed(toward, right), toward].entries()) {
    const scaled = Float64Array.from(axis, (value) => value * scale);
    projectOnto(scaled, middle - vec3.dot(scaled, centre), positions, row, out);
  }
}

function projectOnto(axis: Float64Array, shift: number, positions: Float64Array, row: number, out: Float64Array): void {
  for (let at = 0; at < positions.length; at += 3)
    out[at + row] = axis[0] * positions[at] + axis[1] * positions[at + 1] + axis[2] * positions[at + 2] + shift;
}

/** By pixel, from the eye and then from the opposite side: the nearest face's number plus 1, negated for its back, or 0. */
function draw(points: Float64Array, corners: Uint32Array, faces: Uint32Array, pixels: number): Int32Array {
  const seen = new Int32Array(2 * pixels * pixels);
  const nearest = new Float64Array(seen.length).fill(-Infinity);
  for (let i = 0; i < faces.length; i++) {
    const face = faces[i];
    const a = corners[face * 3] * 3;
    const b = corners[face * 3 + 1] * 3;
    const c = corners[face * 3 + 2] * 3;
    const right = Math.min(pixels - 1, Math.max(points[a], points[b], points[c]));
    const left = Math.max(0, Math.ceil(Math.min(points[a], points[b], points[c])));
    // Most faces of a fine mesh fall between pixels.
    if (left > right) continue;
    const top = Math.min(pixels - 1, Math.max(points[a + 1], points[b + 1], points[c + 1]));
    const bottom = Math.max(0, Math.ceil(Math.min(points[a + 1], points[b + 1], points[c + 1])));
    const bx = points[b] - points[a];
    const by = points[b + 1] - points[a + 1];
    const cx = points[c] - points[a];
    const cy = points[c + 1] - points[a + 1];
    const area = bx * cy - by * cx;
    for (let y = bottom | 0; y <= top; y++) {
      for (let x = left | 0; x <= right; x++) {
        const u = ((x - points[a]) * cy - (y - points[a + 1]) * cx) / area;
        const v = ((y - points[a + 1]) * bx - (x - points[a]) * by) / area;
        if (!(u >= 0 && v >= 0 && u + v <= 1)) continue;
        const depth = points[a + 2] + u * (points[b + 2] - points[a + 2]) + v * (points[c + 2] - points[a + 2]);
        for (let side = 1, pixel = (y * pixels + x) * 2; side >= -1; side -= 2, pixel++) {
          const isBack = side * area < 0;
          const nearness = side * depth - (isBack ? BACK_BIAS : 0);
          if (nearness <= nearest[pixel]) continue;
          nearest[pixel] = nearness;
          seen[pixel] = isBack ? -1 - face : face + 1;
        }
      }
    }
  }
  return seen;
}
