// Automatic framing for headless pictures.

import { vec3 } from 'gl-matrix';
import type { CameraFit } from '../../main/service/headless-protocol.js';
import { worldPosition } from '../../shared/inspect/explain-joint.js';
import { nodeBounds } from '../../shared/inspect/extent.js';
import type { Point } from '../../shared/math/bounds.js';
import type { CameraName } from '../../shared/picture.js';
import { fastPositions } from '../../shared/skin/fast.js';
import {
  AXIS_VIEWS,
  type AxisView,
  along,
  axesOf,
  cornersOf,
  facing,
  grownTo,
  HOME_ORBIT,
  halfHeightOf,
  type Orbit,
  zoomed,
} from '../viewport/camera.js';
import { orbitOnto } from '../viewport/finding-view.js';
import type { PosedColumn } from '../viewport/poser.js';
import { rootMotionOf } from '../viewport/poser.js';

const DIRECTIONS: Readonly<Record<CameraName | AxisView, Partial<Orbit>>> = { 'three-quarter': {}, ...AXIS_VIEWS };

/** The least that is in view on each side of a framed node, as a fraction of the model's size. */
const MIN_REACH = 0.04;

/** How much wider than the model the picture is. */
const MARGIN = { whole: 1.1, node: 1.5 };

/**
 * One camera that fits every pose that `poses` yields, from a direction that is relative to `front`.
 * `aspect` is one pane's. With `follow`, it is the
 * camera before root motion is added.
 */
export function fitCamera(
  aim: CameraFit,
  poses: Iterable<readonly PosedColumn[]>,
  aspect: number,
  front: number,
  follow = false,
): Orbit {
  if ('vertex' in aim) {
    const [posed] = poses;
    return orbitOnto(posed[posed.length - 1], aim.vertex, aspect);
  }
  const { from = 'three-quarter', node, zoom = 1 } = aim;
  const named = typeof from === 'string';
  const orthographic = aim.orthographic ?? (named && from in AXIS_VIEWS);
  const orbit = facing({ ...HOME_ORBIT, ...(named ? DIRECTIONS[from] : from), orthographic }, front);
  const fit = new FrustumFit(orbit, aspect, node === undefined ? MARGIN.whole : MARGIN.node);
  for (const posed of poses) {
    const travel: Point = follow ? rootMotionOf(posed[0]) : [0, 0, 0];
    const subjects = node === undefined ? posed.flatMap(wholeOf) : [cornersAround(posed[posed.length - 1], node)];
    for (const points of subjects) fit.add(points, travel);
  }
  return zoomed(fit.orbit(), 1 / zoom);
}

/** The skin, or the nodes where there is none. */
function wholeOf({ view }: PosedColumn): ArrayLike<number>[] {
  const { parts, nodes } = view.rig;
  if (parts.length > 0) return parts.map((_, part) => fastPositions(view, part));
  return Array.from(nodes.order, (node) => worldPosition(view.pose, node));
}

function cornersAround({ column, view }: PosedColumn, node: number): number[] {
  return cornersOf(grownTo(nodeBounds(view, node), column.character.size * MIN_REACH)).flat();
}

/** Fits the frustum's four side planes to points. Fitting their bounding box would leave a third of a picture empty. */
export class FrustumFit {
  /** Right, up and back. */
  private readonly axes: readonly Point[];
  /** Half the width and height that may be filled, one metre from the eye. */
  private readonly slopes: readonly number[];
  /** Plane offsets: right, left, top, bottom, then the nearest and farthest depth. */
  private readonly reaches = new Float64Array(6).fill(Number.NEGATIVE_INFINITY);

  constructor(
    private readonly from: Orbit,
    aspect: number,
    margin: number,
  ) {
    const { right, up, back } = axesOf(from);
    this.axes = [right, up, back];
    this.slopes = [aspect, 1].map((fraction) => (halfHeightOf({ ...from, distance: 1 }) * fraction) / margin);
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
