// Draws a thumbnail without a GPU, so that a thousand of them cost the viewport nothing.
import type { Bitmap } from '../asset/images/png.js';
import { linearToSrgb, srgbToLinear } from '../math/colour.js';
import type { ThumbnailSurface } from './thumbnail-scene.js';

/** A unit vector towards the light: above and to the left of the eye. */
const LIGHT = [-0.36, 0.48, 0.8];
const [AMBIENT, DIRECT] = [0.3, 0.85];
/** Light that any surface reflects, so that black cloth keeps its shape. */
const SHEEN = 0.025;
/** How many times the picture may be covered. A character does so a few times, and torn skin without end. */
const MAX_OVERDRAW = 1000;

const LINEAR = Float32Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte / 255));

/** A square picture on a clear ground. `images` are the scene's, decoded, with null for any that could not be. */
export function rasterise(
  surfaces: readonly ThumbnailSurface[],
  images: readonly (Bitmap | null)[],
  size: number,
): Uint8ClampedArray<ArrayBuffer> {
  const depths = new Float32Array(size * size).fill(-Infinity);
  const colours = new Float32Array(size * size * 3);
  const rgba = new Float32Array(4);
  let budget = size * size * MAX_OVERDRAW;
  for (const { points, indices, winding, colour, cutoff, vertexColours, texture } of surfaces) {
    const image = texture && images[texture.image];
    let [a, b, c, wb, wc] = [0, 0, 0, 0, 0];
    const mix = (values: Float32Array, stride: number, k: number): number =>
      values[a * stride + k] * (1 - wb - wc) + values[b * stride + k] * wb + values[c * stride + k] * wc;
    for (let corner = 0; corner < indices.length && budget > 0; corner += 3) {
      [a, b, c] = [indices[corner], indices[corner + 1], indices[corner + 2]];
      const [x, y, z] = [points[a * 3], points[a * 3 + 1], points[a * 3 + 2]];
      const [bx, by, bz] = [points[b * 3] - x, points[b * 3 + 1] - y, points[b * 3 + 2] - z];
      const [cx, cy, cz] = [points[c * 3] - x, points[c * 3 + 1] - y, points[c * 3 + 2] - z];
      const [nx, ny, nz] = [by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx];
      if (!nz || !Number.isFinite(nz) || nz * winding < 0) continue;
      const facing = (Math.sign(nz) * (nx * LIGHT[0] + ny * LIGHT[1] + nz * LIGHT[2])) / Math.hypot(nx, ny, nz);
      const light = AMBIENT + DIRECT * Math.max(0, facing);
      const sheen = SHEEN * Math.max(0, facing) ** 4;
      const left = Math.max(0, Math.ceil((x + Math.min(0, bx, cx)) * size - 0.5));
      const right = Math.min(size, (x + Math.max(0, bx, cx)) * size - 0.5 + 1e-6);
      const top = Math.min(size, (y + Math.max(0, by, cy)) * size - 0.5 + 1e-6);
      for (let row = Math.max(0, Math.ceil((y + Math.min(0, by, cy)) * size - 0.5)); row < top; row++) {
        for (let column = left; column < right; column++, budget--) {
          const px = (column + 0.5) / size - x;
          const py = (row + 0.5) / size - y;
          wb = (px * cy - py * cx) / nz;
          wc = (py * bx - px * by) / nz;
          const pixel = (size - 1 - row) * size + column;
          const depth = z + bz * wb + cz * wc;
          if (wb < 0 || wc < 0 || wb + wc > 1 || depth <= depths[pixel]) continue;
          for (let k = 0; k < 4; k++) rgba[k] = colour[k] * (vertexColours ? mix(vertexColours, 4, k) : 1);
          if (image) tint(rgba, image, mix(texture.uvs, 2, 0), mix(texture.uvs, 2, 1));
          if (rgba[3] < cutoff) continue;
          depths[pixel] = depth;
          for (let k = 0; k < 3; k++) colours[pixel * 3 + k] = rgba[k] * light + sheen;
        }
      }
    }
  }
  const pixels = new Uint8ClampedArray(size * size * 4);
  for (let pixel = 0; pixel < depths.length; pixel++) {
    if (depths[pixel] === -Infinity) continue;
    for (let k = 0; k < 3; k++) pixels[pixel * 4 + k] = 255 * linearToSrgb(colours[pixel * 3 + k]);
    pixels[pixel * 4 + 3] = 255;
  }
  return pixels;
}

/** Multiplies by the nearest texel. The image repeats. */
function tint(rgba: Float32Array, { width, height, pixels }: Bitmap, u: number, v: number): void {
  const at = 4 * (Math.floor((v - Math.floor(v)) * height) * width + Math.floor((u - Math.floor(u)) * width));
  for (let k = 0; k < 3; k++) rgba[k] *= LINEAR[pixels[at + k]];
  rgba[3] *= pixels[at + 3] / 255;
}
