import { vec3 } from 'gl-matrix';
import type { Point } from '../../shared/math/bounds.js';
import { along, axesOf, halfHeightOf, type Orbit } from '../viewport/camera.js';

/** Closes the four sides of the camera's view onto points. The box round them would leave a third of a picture empty. */
export class Fit {
  /** Right, up and back. */
  private readonly axes: readonly Point[];
  /** Half the width and height that may be filled, one metre from the eye. */
  private readonly slopes: readonly number[];
  /** How far out each side must lie: right, left, top, bottom, then the nearest and farthest depth. */
  private readonly reaches = new Float64Array(6).fill(Number.NEGATIVE_INFINITY);

  constructor(
    private readonly from: Orbit,
    aspect: number,
    margin: number,
  ) {
    const { right, up, back } = axesOf(from);
    this.axes = [right, up, back];
    this.slopes = [aspect, 1].map((share) => (halfHeightOf({ ...from, distance: 1 }) * share) / margin);
  }

  /** xyz triples, less `travel`. */
  add(points: ArrayLike<number>, travel: Point): void {
    const { axes, reaches, slopes } = this;
    const point: Point = [0, 0, 0];
    for (let at = 0; at < points.length; at += 3) {
      for (let axis = 0; axis < 3; axis++) point[axis] = points[at + axis] - travel[axis];
      const nearness = vec3.dot(point, axes[2]);
      if (!Number.isFinite(nearness)) continue;
      for (let axis = 0; axis < 3; axis++) {
        const out = vec3.dot(point, axes[axis]);
        const lean = axis === 2 || this.from.orthographic ? 0 : nearness * slopes[axis];
        reaches[axis * 2] = Math.max(reaches[axis * 2], lean + out);
        reaches[axis * 2 + 1] = Math.max(reaches[axis * 2 + 1], lean - out);
      }
    }
  }

  orbit(): Orbit {
    const { from, axes, reaches } = this;
    if (!Number.isFinite(reaches[0])) return from;
    const middles = axes.map((_, axis) => (reaches[axis * 2] - reaches[axis * 2 + 1]) / 2);
    const target = axes.reduce((point, direction, axis) => along(point, direction, middles[axis]), [0, 0, 0]);
    const needed = Math.max(
      ...this.slopes.map((slope, axis) => (reaches[axis * 2] + reaches[axis * 2 + 1]) / 2 / slope),
    );
    // Something long that points at the eye must not reach it.
    const distance = Math.max(from.orthographic ? needed : needed - middles[2], (reaches[4] - middles[2]) * 1.2);
    return { ...from, target, distance: distance || from.distance };
  }
}
