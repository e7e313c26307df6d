// Lines of sight from probes, and other questions about the layers in one pose.

import { getOrInsert } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { distanceAt } from '../../math/space.js';
import { faceNormal, meetRay } from '../../math/triangle.js';
import { type Accept, type Hit, TriangleBvh } from '../../math/triangle-bvh.js';
import { cross, dotOf, lengthOf, normalize, vector } from '../../math/vector.js';
import type { Layers } from './layers.js';

/** As a fraction of the model's size: how far a line starts above its probe, so as not to meet the probe's own faces. */
const CLEARANCE = 1e-4;

/** `count` directions round +z, at this many degrees from it. */
const ring = (count: number, degrees: number, turn: number): Float64Array[] =>
  Array.from({ length: count }, (_, at) => {
    const [tilt, angle] = [(degrees * Math.PI) / 180, turn + (2 * Math.PI * at) / count];
    return Float64Array.of(Math.sin(tilt) * Math.cos(angle), Math.sin(tilt) * Math.sin(angle), Math.cos(tilt));
  });

/** Round the normal. What shows only at a flatter angle is too foreshortened to notice. */
const SIGHT_LINES = [...ring(1, 0, 0), ...ring(4, 45, 0.3), ...ring(7, 65, 0.9)];
/** A probe shows from this many lines, which stand for about a tenth of all directions. */
const SHOWS_FROM = 3;
/** Where the first lines are all blocked, the flatter ones would look into a crevice at best. */
const FIRST_LINES = 5;

const weights: Point = [0, 0, 0];

export class Sight {
  readonly bvh: TriangleBvh;
  private readonly positions: Float64Array;
  /** By probe, for each of its first lines: the face that last blocked it. */
  private readonly blockers: Uint32Array;
  private readonly origin = vector();
  /** The probe's normal, and two directions across it. */
  private readonly normal = vector();
  private readonly across = [vector(), vector()];
  private readonly line = vector();
  private readonly facesAlong: Accept = (face) => dotOf(this.normalOf(face), this.normal) > 0;
  private readonly facesAgainst: Accept = (face) => dotOf(this.normalOf(face), this.normal) < 0;

  /** It starts in the bind pose. */
  constructor(private readonly layers: Layers) {
    this.bvh = new TriangleBvh(layers.positions, layers.triangles);
    this.positions = this.bvh.positions;
    this.blockers = new Uint32Array(layers.probes.length * FIRST_LINES);
  }

  pose(positions: Float32Array): void {
    this.bvh.moveTo(positions);
  }

  /** The first face along the probe's normal that faces the same way, or with `side` -1 the other way. */
  over(probe: number, reach: number, side = 1): Hit | null {
    if (reach < 0 || !this.standAt(probe)) return null;
    return this.bvh.raycast(this.origin, this.normal, reach, side > 0 ? this.facesAlong : this.facesAgainst);
  }

  /** No line of sight gets out. */
  isEnclosed(probe: number): boolean {
    return this.lookFrom(probe) && SIGHT_LINES.every((_, line) => this.isBlocked(probe, line));
  }

  shows(probe: number): boolean {
    if (!this.lookFrom(probe)) return false;
    for (let at = 0, open = 0; at < (open > 0 ? SIGHT_LINES.length : FIRST_LINES); at++) {
      if (!this.isBlocked(probe, at) && ++open === SHOWS_FROM) return true;
    }
    return false;
  }

  /** True only of a probe that does not show: faces that have hidden it before still do. It needs no search. */
  staysHidden(probe: number): boolean {
    if (!this.lookFrom(probe)) return true;
    for (let line = 0; line < FIRST_LINES; line++) if (!this.meetsKnown(probe, this.aim(line))) return false;
    return true;
  }

  /** Whether the surface passes through one of these faces between a probe and its neighbour. */
  crosses(probe: number, neighbour: number, faces: Accept): boolean {
    const { positions, origin, line, layers } = this;
    for (let axis = 0; axis < 3; axis++) {
      origin[axis] = positions[layers.probes[probe] * 3 + axis];
      line[axis] = positions[layers.probes[neighbour] * 3 + axis] - origin[axis];
    }
    const length = lengthOf(line);
    return this.bvh.anyHit(origin, normalize(line), length, faces) !== null;
  }

  private normalOf(triangle: number): Float64Array {
    return faceNormal(this.positions, this.layers.triangles, triangle, this.line);
  }

  /** Sets `origin` and `normal`. False where the probe faces no way, as on a sheet that has a face for each side. */
  private standAt(probe: number): boolean {
    const { faces, probes, size } = this.layers;
    const { normal, origin, line, positions } = this;
    normal[0] = normal[1] = normal[2] = 0;
    let area = 0;
    for (let at = faces.starts[probe]; at < faces.starts[probe + 1]; at++) {
      area += lengthOf(this.normalOf(faces.items[at]));
      for (let axis = 0; axis < 3; axis++) normal[axis] += line[axis];
    }
    if (!(lengthOf(normal) > area / 10)) return false;
    normalize(normal);
    for (let axis = 0; axis < 3; axis++)
      origin[axis] = positions[probes[probe] * 3 + axis] + normal[axis] * CLEARANCE * size;
    return true;
  }

  /** Also sets `across`, by a neighbour, so that the lines turn with the surface however the model faces. */
  private lookFrom(probe: number): boolean {
    if (!this.standAt(probe)) return false;
    const { normal, origin, across, positions } = this;
    const beside = this.cornerBeside(probe);
    for (let axis = 0; axis < 3; axis++) across[0][axis] = positions[beside * 3 + axis] - origin[axis];
    cross(normal, normalize(cross(normal, across[0], across[0])), across[1]);
    return true;
  }

  private cornerBeside(probe: number): number {
    const { faces, probes, triangles, positions } = this.layers;
    const first = faces.items[faces.starts[probe]] * 3;
    const away = (corner: number): number => distanceAt(positions, triangles[corner], positions, probes[probe]);
    return triangles[away(first) > away(first + 1) ? first : first + 1];
  }

  private aim(number: number): Float64Array {
    const { line, across, normal } = this;
    const local = SIGHT_LINES[number];
    for (let axis = 0; axis < 3; axis++)
      line[axis] = local[0] * across[0][axis] + local[1] * across[1][axis] + local[2] * normal[axis];
    return line;
  }

  /** One face often blocks several lines, and the same ones from frame to frame. */
  private meetsKnown(probe: number, line: Float64Array): boolean {
    const { origin, positions, blockers, layers } = this;
    for (let at = probe * FIRST_LINES; at < (probe + 1) * FIRST_LINES; at++) {
      if (meetRay(origin, line, positions, layers.triangles, blockers[at], weights) < Infinity) return true;
    }
    return false;
  }

  private isBlocked(probe: number, line: number): boolean {
    if (this.meetsKnown(probe, this.aim(line))) return true;
    const hit = this.bvh.anyHit(this.origin, this.line, Infinity);
    if (hit && line < FIRST_LINES) this.blockers[probe * FIRST_LINES + line] = hit.triangle;
    return hit !== null;
  }
}

const sights = new WeakMap<Layers, Sight>();

/** One is shared, since it takes long to build, so pose it before asking anything. */
export const sightOf = (layers: Layers): Sight => getOrInsert(sights, layers, () => new Sight(layers));
