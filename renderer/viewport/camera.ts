// The one camera, as plain values. Babylon's cameras, the overlays and picking all derive from it.
import { quat, vec3 } from 'gl-matrix';
import type { Ray } from '../../shared/inspect/pick.js';
import { type Bounds, centreOf, diagonalOf, emptyBounds, enclose, type Point } from '../../shared/math/bounds.js';
import { clamp } from '../../shared/math/clamp.js';

export interface Orbit {
  /** The point turned about, in world space. */
  readonly target: Point;
  /** Degrees about +Y. At 0 the camera is on +Z, facing a glTF character's front. */
  readonly yaw: number;
  /** Degrees above the ground. */
  readonly pitch: number;
  readonly distance: number;
  readonly orthographic: boolean;
}

/** A pane's place in the viewport, in CSS pixels. */
export interface Rect {
  readonly left: number;
  readonly width: number;
  readonly height: number;
}

/** Vertical, in radians. Close to a portrait lens, so that proportions read true. */
export const FIELD_OF_VIEW = (32 * Math.PI) / 180;
const HALF_HEIGHT = Math.tan(FIELD_OF_VIEW / 2);
/** The near plane, as a fraction of the distance. */
export const NEAR_FRACTION = 0.005;

export const HOME_ORBIT: Orbit = { target: [0, 0.9, 0], yaw: 28, pitch: 12, distance: 4.5, orthographic: false };

export const AXIS_VIEWS = {
  front: { yaw: 0, pitch: 0 },
  back: { yaw: 180, pitch: 0 },
  right: { yaw: 90, pitch: 0 },
  left: { yaw: -90, pitch: 0 },
  top: { yaw: 0, pitch: 90 },
  bottom: { yaw: 0, pitch: -90 },
} as const;
export type AxisView = keyof typeof AXIS_VIEWS;

/** A direction that is given from the character's front, in world space. `front` is from `frontYawOf`. */
export const facing = <T extends Pick<Orbit, 'yaw'>>(view: T, front: number): T => ({ ...view, yaw: view.yaw + front });

/** The axis view that the camera is turned to, if any. */
export function axisViewOf({ yaw, pitch }: Orbit, front: number): AxisView | null {
  const views = Object.keys(AXIS_VIEWS) as AxisView[];
  return views.find((view) => AXIS_VIEWS[view].yaw + front === yaw && AXIS_VIEWS[view].pitch === pitch) ?? null;
}

export function orientationOf({ yaw, pitch }: Orbit): quat {
  return quat.rotateX(
    [0, 0, 0, 1],
    quat.setAxisAngle([0, 0, 0, 1], [0, 1, 0], (yaw * Math.PI) / 180),
    (-pitch * Math.PI) / 180,
  );
}

/** Unit vectors in world space. `back` points from the target to the eye. */
export function axesOf(orbit: Orbit): { right: Point; up: Point; back: Point } {
  const orientation = orientationOf(orbit);
  const turned = (axis: Point): Point => vec3.transformQuat(axis, axis, orientation) as Point;
  return { right: turned([1, 0, 0]), up: turned([0, 1, 0]), back: turned([0, 0, 1]) };
}

export const along = (from: Readonly<vec3>, direction: Readonly<vec3>, length: number): Point =>
  vec3.scaleAndAdd([0, 0, 0], from, direction, length) as Point;

/** Half the world height that is in view at the target. */
export const halfHeightOf = (orbit: Orbit): number => orbit.distance * HALF_HEIGHT;

/** The camera seen through one pane: converts between world space and viewport pixels. */
export class PaneCamera {
  readonly eye: Point;
  readonly right: Point;
  readonly up: Point;
  readonly back: Point;

  constructor(
    readonly orbit: Orbit,
    readonly rect: Rect,
  ) {
    ({ right: this.right, up: this.up, back: this.back } = axesOf(orbit));
    this.eye = along(orbit.target, this.back, orbit.distance);
  }

  /** Pixel x, pixel y and depth. Null behind the camera, and for a point that is not finite. */
  project(point: Readonly<vec3>): Point | null {
    const offset = vec3.subtract([0, 0, 0], point, this.eye);
    const depth = -vec3.dot(offset, this.back);
    if (!Number.isFinite(depth) || (!this.orbit.orthographic && depth < this.orbit.distance * NEAR_FRACTION))
      return null;
    const pixel = this.pixelSize(depth);
    const { left, width, height } = this.rect;
    return [
      left + width / 2 + vec3.dot(offset, this.right) / pixel,
      height / 2 - vec3.dot(offset, this.up) / pixel,
      depth,
    ];
  }

  /** The world size of one pixel at a depth. */
  pixelSize(depth: number = this.orbit.distance): number {
    return (2 * HALF_HEIGHT * (this.orbit.orthographic ? this.orbit.distance : depth)) / this.rect.height;
  }

  /** The point under a pixel, at the target's depth. */
  unproject(x: number, y: number): Point {
    const { left, width, height } = this.rect;
    const across = along(this.orbit.target, this.right, (x - left - width / 2) * this.pixelSize());
    return along(across, this.up, (height / 2 - y) * this.pixelSize());
  }

  /** An orthographic ray starts `reach` behind the eye, since that camera also sees what is behind it. */
  ray(x: number, y: number, reach: number): Ray {
    const through = this.unproject(x, y);
    const origin = this.orbit.orthographic ? along(through, this.back, this.orbit.distance + reach) : this.eye;
    const direction = vec3.subtract([0, 0, 0], through, origin);
    return { origin, direction: vec3.normalize(direction, direction) as Point };
  }
}

/** Turns by a drag in pixels. Leaving an axis view brings perspective back. */
export function orbited(orbit: Orbit, dx: number, dy: number): Orbit {
  return {
    ...orbit,
    yaw: orbit.yaw - dx * 0.4,
    pitch: clamp(orbit.pitch + dy * 0.4, -90, 90),
    orthographic: orbit.orthographic && (orbit.yaw % 90 !== 0 || orbit.pitch % 90 !== 0),
  };
}

/** Slides so that what is at the target follows a drag in pixels. */
export function panned(camera: PaneCamera, orbit: Orbit, dx: number, dy: number): Orbit {
  return {
    ...orbit,
    target: along(along(orbit.target, camera.right, -dx * camera.pixelSize()), camera.up, dy * camera.pixelSize()),
  };
}

/** Scales the distance, keeping the point `offset` from the target where it is on screen. */
export function zoomed(orbit: Orbit, factor: number, offset: Readonly<vec3> = [0, 0, 0]): Orbit {
  const distance = clamp(orbit.distance * factor, 1e-7, 1e9);
  return { ...orbit, distance, target: along(orbit.target, offset, 1 - distance / orbit.distance) };
}

/** The box's eight corners. */
export const cornersOf = ({ min, max }: Bounds): Point[] =>
  Array.from({ length: 8 }, (_, corner) => min.map((low, axis) => (corner & (1 << axis) ? max[axis] : low)) as Point);

/** A copy that reaches at least `radius` from its centre along each axis. */
export function grownTo(bounds: Bounds, radius: number): Bounds {
  const [low, high] = [-radius, radius].map((by) => along(centreOf(bounds), [1, 1, 1], by));
  return enclose(emptyBounds(), [...bounds.min, ...bounds.max, ...low, ...high]);
}

/** Centres on the box and backs off until all its corners are in view. `aspect` is width over height. */
export function framed(orbit: Orbit, bounds: Bounds, aspect: number, margin = 1.12): Orbit {
  const target = centreOf(bounds);
  if (diagonalOf(bounds) === 0) return { ...orbit, target };
  const { right, up, back } = axesOf(orbit);
  let distance = diagonalOf(bounds) * 0.1;
  for (const corner of cornersOf(bounds)) {
    const offset = vec3.subtract(corner, corner, target);
    const extent = Math.max(Math.abs(vec3.dot(offset, up)), Math.abs(vec3.dot(offset, right)) / aspect);
    distance = Math.max(distance, (extent * margin) / HALF_HEIGHT + (orbit.orthographic ? 0 : vec3.dot(offset, back)));
  }
  return { ...orbit, target, distance };
}

/** As `framed`, for xyz triples: their outline is centred on screen, and fills the pane's width or its height. */
export function framedOn(orbit: Orbit, points: ArrayLike<number>, aspect: number, margin = 1.22): Orbit {
  const bounds = enclose(emptyBounds(), points);
  const [centre, size] = [centreOf(bounds), diagonalOf(bounds)];
  if (size === 0) return { ...orbit, target: centre };
  const { right, up, back } = axesOf(orbit);
  // From the centre, along the camera's axes. Without perspective, being nearer the eye changes nothing.
  const [xs, ys, zs]: number[][] = [[], [], []];
  for (let at = 0; at < points.length; at += 3) {
    const offset: Point = [points[at] - centre[0], points[at + 1] - centre[1], points[at + 2] - centre[2]];
    if (!offset.every(Number.isFinite)) continue;
    xs.push(vec3.dot(offset, right));
    ys.push(vec3.dot(offset, up));
    zs.push(orbit.orthographic ? 0 : vec3.dot(offset, back));
  }
  const most = (value: (i: number) => number): number => {
    let best = -Infinity;
    for (let i = 0; i < zs.length; i++) best = Math.max(best, value(i));
    return best;
  };
  // Two opposite sides of the frustum each touch a point, and meet at the eye.
  const distanceFor = (across: number[], slope: number): number =>
    (most((i) => zs[i] + across[i] / slope) + most((i) => zs[i] - across[i] / slope)) / 2;
  const slope = HALF_HEIGHT / margin;
  const distance = Math.max(distanceFor(xs, slope * aspect), distanceFor(ys, slope), most((i) => zs[i]) + size * 0.1);
  // Bisects for the shift that leaves the same room on both sides.
  const shiftFor = (across: number[]): number => {
    let shift = 0;
    for (let step = size / 4; step > size * 1e-5; step /= 2) {
      const seen = (i: number): number => (across[i] - shift) / (distance - zs[i]);
      shift += step * Math.sign(most(seen) - most((i) => -seen(i)));
    }
    return shift;
  };
  return { ...orbit, distance, target: along(along(centre, right, shiftFor(xs)), up, shiftFor(ys)) };
}
