// Lines of sight from probes, and other questions about the layers in one pose.

import { vec3 } from 'gl-matrix';
import { getOrInsert } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { distanceAt, pointAt } from '../../math/space.js';
import { type Accept, type Hit, TriangleBvh } from '../../math/triangle-bvh.js';
import { faceNormal } from '../geometry/shells.js';
import type { Layers } from './layers.js';

/** As a fraction of the model's size: how far a line starts above its probe, so as not to meet the probe's own faces. */
const CLEARANCE = 1e-4;

/** `count` directions round +z, at this many degrees from it. */
const ring = (count: number, degrees: number, turn: number): Point[] =>
  Array.from({ length: count }, (_, at) => {
    const [tilt, angle] = [(degrees * Math.PI) / 180, turn + (2 * Math.PI * at) / count];
    return [Math.sin(tilt) * Math.cos(angle), Math.sin(tilt) * Math.sin(angle), Math.cos(tilt)];
  });

/** Round the normal. What shows only at a flatter angle is too foreshortened to notice. */
const SIGHT_LINES: readonly Point[] = [[0, 0, 1], ...ring(4, 45, 0.3), ...ring(7, 65, 0.9)];
/** A probe shows from this many lines, which stand for about a tenth of all directions. */
const SHOWS_FROM = 3;
/** Where the first lines are all blocked, the flatter ones would look into a crevice at best. */
const FIRST_LINES = 5;

export class Sight {
  readonly bvh: TriangleBvh;
  private readonly positions: Float32Array;
  private readonly origin: Point = [0, 0, 0];
  /** The probe's normal, and two directions across it. */
  private readonly normal: Point = [0, 0, 0];
  private readonly across: [Point, Point] = [
    [0, 0, 0],
    [0, 0, 0],
  ];
  private readonly line: Point = [0, 0, 0];

  /** It starts in the bind pose. */
  constructor(private readonly layers: Layers) {
    this.positions = layers.positions.slice();
    this.bvh = new TriangleBvh(this.positions, layers.triangles);
  }

  pose(positions: Float32Array): void {
    this.positions.set(positions);
    this.bvh.refit();
  }

  /** The first face along the probe's normal that faces the same way, or with `side` -1 the other way. */
  over(probe: number, reach: number, side = 1): Hit | null {
    if (!this.standAt(probe)) return null;
    const faces = (triangle: number): boolean => side * vec3.dot(this.normalOf(triangle), this.normal) > 0;
    return this.bvh.raycast(this.origin, this.normal, reach, faces);
  }

  /** No line of sight gets out. */
  isEnclosed(probe: number): boolean {
    return this.standAt(probe) && SIGHT_LINES.every((line) => this.isBlocked(line));
  }

  shows(probe: number): boolean {
    if (!this.standAt(probe)) return false;
    for (let at = 0, open = 0; at < (open > 0 ? SIGHT_LINES.length : FIRST_LINES); at++) {
      if (!this.isBlocked(SIGHT_LINES[at]) && ++open === SHOWS_FROM) return true;
    }
    return false;
  }

  /** Whether the surface passes through one of these faces between a probe and its neighbour. */
  crosses(probe: number, neighbour: number, faces: Accept): boolean {
    const { positions, line } = this;
    const [from, to] = [this.layers.probes[probe], this.layers.probes[neighbour]];
    const origin = pointAt(positions, from);
    vec3.normalize(line, vec3.sub(line, pointAt(positions, to), origin));
    return this.bvh.blocks(origin, line, distanceAt(positions, from, positions, to), faces);
  }

  private normalOf(triangle: number): Point {
    const { triangles } = this.layers;
    const at = triangle * 3;
    return faceNormal(this.positions, triangles[at], triangles[at + 1], triangles[at + 2], this.line);
  }

  /** False where the probe faces no way, as on a sheet that has a face for each side. */
  private standAt(probe: number): boolean {
    const { faces, probes, size } = this.layers;
    const { normal, origin, across } = this;
    vec3.zero(normal);
    let area = 0;
    for (let at = faces.starts[probe]; at < faces.starts[probe + 1]; at++) {
      vec3.add(normal, normal, this.normalOf(faces.items[at]));
      area += vec3.length(this.line);
    }
    if (!(vec3.length(normal) > area / 10)) return false;
    vec3.normalize(normal, normal);
    vec3.scaleAndAdd(origin, pointAt(this.positions, probes[probe]), normal, CLEARANCE * size);
    // Towards a neighbour, so that the lines turn with the surface and the result is the same however the model faces.
    vec3.sub(across[0], pointAt(this.positions, this.cornerBeside(probe)), origin);
    vec3.normalize(across[0], vec3.cross(across[0], normal, across[0]));
    vec3.cross(across[1], normal, across[0]);
    return true;
  }

  private cornerBeside(probe: number): number {
    const { faces, probes, triangles, positions } = this.layers;
    const first = faces.items[faces.starts[probe]] * 3;
    const away = (corner: number): number => distanceAt(positions, triangles[corner], positions, probes[probe]);
    return triangles[away(first) > away(first + 1) ? first : first + 1];
  }

  private isBlocked(local: Point): boolean {
    const { line, across, normal } = this;
    for (let axis = 0; axis < 3; axis++)
      line[axis] = local[0] * across[0][axis] + local[1] * across[1][axis] + local[2] * normal[axis];
    return this.bvh.blocks(this.origin, line, Infinity);
  }
}

const sights = new WeakMap<Layers, Sight>();

/** One is shared, since it takes long to build, so pose it before asking anything. */
export const sightOf = (layers: Layers): Sight => getOrInsert(sights, layers, () => new Sight(layers));
