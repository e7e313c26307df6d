// All that a view draws, as one mesh, and the faces that parallel lines meet in it. A few hundred lines are asked of
// each pose, so passing over the triangles is several times quicker than building a tree of them.
import { vec3 } from 'gl-matrix';
import { countBefore } from '../../../shared/curve/lookup.js';
import { Clusters, getOrInsert, startsOf } from '../../../shared/groups.js';
import type { VertexRef } from '../../../shared/inspect/explain-vertex.js';
import { diagonalOf, emptyBounds, enclose, type Point } from '../../../shared/math/bounds.js';
import { PointGrid } from '../../../shared/math/point-grid.js';
import { isFiniteAt, pointAt } from '../../../shared/math/space.js';
import { meetRay } from '../../../shared/math/triangle.js';
import type { Primitive } from '../../../shared/rig/rig.js';
import { fastPositions } from '../../../shared/skin/fast.js';
import type { View } from '../../../shared/skin/view.js';
import { axesOf, type Orbit } from '../camera.js';

/** Faces this near a point, as a fraction of the model's size, are its own and hide nothing. */
const CLEARANCE = 1e-3;
/** Vertices this near, as a fraction of their part's size, are of one piece. */
const WELD = 1e-5;
/** Lines in one pass. Each takes two bits of a 32-bit outcode. */
const BATCH = 16;
/** Slots are stored in 16 bits. */
const SLOTS = 2 ** 16;

/** A corner of each face on the line through a point: between it and a distant eye, and beyond it. */
export interface Crossings {
  readonly before: VertexRef[];
  readonly behind: VertexRef[];
}

const weights: Point = [0, 0, 0];

const piecesByGeometry = new WeakMap<Primitive, Clusters>();

function findPieces({ positions, indices, vertexCount }: Primitive): Clusters {
  const joined = new Clusters(vertexCount);
  for (let at = 0; at < indices.length; at++) joined.join(indices[at], indices[at - (at % 3)]);
  const grid = new PointGrid(positions, diagonalOf(enclose(emptyBounds(), positions)) * WELD || 1);
  for (let at = 0; at < vertexCount; at++) {
    if (!isFiniteAt(positions, at)) continue;
    const twin = grid.nearest(pointAt(positions, at));
    if (twin < 0) grid.add(at);
    else joined.join(at, twin);
  }
  return joined;
}

export class PosedSkin {
  private readonly positions: Float32Array;
  private readonly triangles: Uint32Array;
  /** By part: its first vertex. */
  private readonly starts: Uint32Array;
  /** By vertex: where one of its faces starts in `triangles`, or -1. */
  private readonly faces: Int32Array;
  /** By vertex: the lines that it is right of, and above those bits the lines that it is above. */
  private readonly outcodes: Int32Array;

  /** `size` is the model's, in metres. */
  constructor(
    private readonly view: View,
    private readonly size: number,
  ) {
    const { parts } = view.rig;
    const starts = startsOf(parts.map(({ geometry }) => geometry.vertexCount));
    const drawn = parts.map(({ node, geometry }) =>
      geometry.topology !== 'triangles' || view.pose.hidden[node] ? 0 : geometry.indices.length,
    );
    const positions = new Float32Array(starts[parts.length] * 3);
    const triangles = new Uint32Array(startsOf(drawn)[parts.length]);
    const faces = new Int32Array(starts[parts.length]).fill(-1);
    let end = 0;
    for (const [part, { geometry }] of parts.entries()) {
      fastPositions(view, part, positions.subarray(starts[part] * 3, starts[part + 1] * 3));
      for (let at = 0; at < drawn[part] - (drawn[part] % 3); at++, end++) {
        triangles[end] = starts[part] + geometry.indices[at];
        faces[triangles[end]] = end - (end % 3);
      }
    }
    [this.starts, this.positions, this.faces] = [starts, positions, faces];
    this.triangles = triangles.subarray(0, end);
    this.outcodes = new Int32Array(faces.length);
  }

  positionOf({ part, vertex }: VertexRef): Point {
    return pointAt(this.positions, this.starts[part] + vertex);
  }

  /** Of one of its faces. Zero where it has none. */
  normalOf({ part, vertex }: VertexRef): vec3 {
    const face = this.faces[this.starts[part] + vertex];
    if (face < 0) return [0, 0, 0];
    const [a, b, c] = [0, 1, 2].map((corner) => pointAt(this.positions, this.triangles[face + corner]));
    return vec3.normalize(a, vec3.cross(a, vec3.subtract(b, b, a), vec3.subtract(c, c, a)));
  }

  /** For each point, as seen from that side. */
  crossingsOf(points: readonly Point[], side: Orbit): Crossings[] {
    const { right, up, back } = axesOf(side);
    const forward = vec3.negate([0, 0, 0], back) as Point;
    const crossings = points.map((): Crossings => ({ before: [], behind: [] }));
    const meet = (line: number, face: number): void => {
      const [before, behind] = [back, forward].map((direction) =>
        meetRay(points[line], direction, this.positions, this.triangles, face / 3, weights),
      );
      const distance = Math.min(before, behind);
      if (!(distance < Infinity && distance > this.size * CLEARANCE)) return;
      const part = this.starts.findLastIndex((start) => start <= this.triangles[face]);
      crossings[line][before < behind ? 'before' : 'behind'].push({
        part,
        vertex: this.triangles[face] - this.starts[part],
      });
    };
    for (let first = 0; first < points.length; first += BATCH) {
      const batch = points.slice(first, first + BATCH);
      this.outcodes.fill(0);
      this.addOutcodes(batch, right, 0);
      this.addOutcodes(batch, up, BATCH);
      this.forEachStraddling((line, face) => meet(first + line, face));
    }
    return crossings;
  }

  /** Numbers the connected piece that the vertex is of, such as a sleeve or a lock of hair. */
  pieceOf({ part, vertex }: VertexRef): number {
    const { geometry } = this.view.rig.parts[part];
    return this.starts[part] + getOrInsert(piecesByGeometry, geometry, () => findPieces(geometry)).find(vertex);
  }

  /** Numbers the skin of that piece which mainly follows the same joint, such as a forearm. No piece has that number. */
  limbOf(ref: VertexRef): number {
    const influences = this.view.influences[ref.part];
    return -1 - this.pieceOf(ref) * SLOTS - (influences?.slots[ref.vertex * influences.perVertex] ?? 0);
  }

  private addOutcodes(points: readonly Point[], axis: Point, shift: number): void {
    const { positions, outcodes } = this;
    const [x, y, z] = axis;
    const places = points.map((point) => vec3.dot(point, axis));
    const sorted = Float64Array.from(places).sort();
    // By how many of the points lie before a vertex: their bits.
    const codes = Int32Array.from([...sorted, Infinity], (limit) =>
      places.reduce((bits, place, line) => bits | (Number(place < limit) << (line + shift)), 0),
    );
    const [low, high, all] = [sorted[0], sorted[points.length - 1], codes[points.length]];
    for (let vertex = 0, at = 0; vertex < outcodes.length; vertex++, at += 3) {
      const place = positions[at] * x + positions[at + 1] * y + positions[at + 2] * z;
      if (place > low) outcodes[vertex] |= place > high ? all : codes[countBefore(sorted, place)];
    }
  }

  /** A face can meet a line only if it has corners on both sides of it, along both axes. */
  private forEachStraddling(visit: (line: number, face: number) => void): void {
    const { triangles, outcodes } = this;
    for (let face = 0; face < triangles.length; face += 3) {
      const first = outcodes[triangles[face]];
      const differing = (first ^ outcodes[triangles[face + 1]]) | (first ^ outcodes[triangles[face + 2]]);
      for (let lines = differing & (differing >>> BATCH), line = 0; lines !== 0; lines >>= 1, line++)
        if (lines & 1) visit(line, face);
    }
  }
}
