// Normals and morph offsets. Polygons are never rewritten, since every other layer of the mesh counts their corners.
import { mat3, vec3 } from 'gl-matrix';
import { sameData } from '../../../edit/data-writer.js';
import { getOrInsert, groupBy } from '../../../groups.js';
import type { Point } from '../../../math/bounds.js';
import { distanceAt, pointAt } from '../../../math/space.js';
import type { Morphs, Primitive } from '../../../rig/rig.js';
import { geometricMatrix } from '../local-transform.js';
import type { FbxMesh } from '../read.js';
import { arrayOf, childOf, type FbxRecord } from '../record.js';
import { cannotWrite } from './document-editor.js';
import type { Job } from './write-back.js';

interface Versions {
  readonly then: Primitive;
  readonly now: Primitive;
  readonly points: Uint32Array;
}

export function writeGeometries(job: Job): void {
  const { before, shown } = job;
  for (const instances of groupBy(job.meshes, ({ geometry }) => geometry).values()) {
    instances.some((mesh) => {
      const index = before.nodes.meshes[mesh.node];
      const primitives = mesh.controlPoints.map((points, at): Versions => {
        const [then, now] = [before, shown].map((rig) => rig.meshes[index].primitives[at]);
        if (sameData(then.indices, now.indices)) return { then, now, points };
        throw cannotWrite(`The flipped faces of ${mesh.model.name}`, 'its polygons stay as stored');
      });
      const linear = mat3.fromMat4(new Float64Array(9), geometricMatrix(mesh.model));
      return [writeNormals, writeOffsets].filter((write) => write(job, mesh, primitives, linear)).length > 0;
    });
  }
}

/** Returns whether any had changed. `linear` is the geometric transform that reading baked in. */
function writeNormals({ editor }: Job, mesh: FbxMesh, primitives: readonly Versions[], linear: mat3): boolean {
  const layer = mesh.surfaces[0].normals;
  const element = childOf(mesh.geometry.record, 'LayerElementNormal');
  if (!layer || !element) return false;
  const toFile = mat3.transpose(new Float64Array(9), linear);
  const isMirrored = mat3.determinant(linear) < 0;
  const changed = new Map<number, vec3>();
  for (const [primitive, { then, now }] of primitives.entries()) {
    if (!then.normals || !now.normals || sameData(then.normals, now.normals)) continue;
    for (const [at, corner] of mesh.surfaces[primitive].triangles.entries()) {
      // Under a mirror, reading swapped the last two corners of each triangle.
      const vertex = then.indices[isMirrored ? at + [0, 1, -1][at % 3] : at];
      if (distanceAt(then.normals, vertex, now.normals, vertex) === 0) continue;
      const normal = vec3.transformMat3([0, 0, 0], pointAt(now.normals, vertex), toFile);
      changed.set(corner, vec3.normalize(normal, normal));
    }
  }
  if (changed.size === 0) return false;

  const corners = Array.from(layer.indices, (entry, corner) => changed.get(corner) ?? pointAt(layer.values, entry));
  const inPlace = Float64Array.from(layer.values);
  for (const [corner, normal] of changed) {
    const at = layer.indices[corner] * 3;
    if (at >= 0 && at + 3 <= inPlace.length) inPlace.set(normal, at);
  }
  if (corners.every((normal, corner) => vec3.equals(normal, pointAt(inPlace, layer.indices[corner])))) {
    editor.set(element, ['Normals', [inPlace]]);
    return true;
  }
  // Corners that shared a normal no longer do, so each gets its own.
  editor.set(element, ['MappingInformationType', ['ByPolygonVertex']]);
  editor.set(element, ['ReferenceInformationType', ['Direct']]);
  editor.set(element, ['Normals', [Float64Array.from(corners.flatMap((normal) => Array.from(normal, (x) => x || 0)))]]);
  for (const name of ['NormalsIndex', 'NormalsW']) editor.remove(childOf(element, name));
  return true;
}

function offsetsAt(morphs: Morphs | null, vertex: number): Map<number, Point> {
  const offsets = new Map<number, Point>();
  for (let at = morphs?.starts[vertex] ?? 0; morphs && at < morphs.starts[vertex + 1]; at++) {
    offsets.set(morphs.morphs[at], pointAt(morphs.positions, at));
  }
  return offsets;
}

function writeOffsets(job: Job, mesh: FbxMesh, primitives: readonly Versions[], linear: mat3): boolean {
  const toFile = mat3.invert(new Float64Array(9), linear) ?? linear;
  /** By morph, then by control point. */
  const changed = new Map<number, Map<number, vec3>>();
  for (const { then, now, points } of primitives) {
    if (!then.morphs || (now.morphs && sameData(then.morphs.positions, now.morphs.positions))) continue;
    for (const [vertex, point] of points.entries()) {
      const [old, offsets] = [offsetsAt(then.morphs, vertex), offsetsAt(now.morphs, vertex)];
      for (const morph of new Set([...old.keys(), ...offsets.keys()])) {
        const offset = offsets.get(morph) ?? [0, 0, 0];
        if (vec3.exactEquals(offset, old.get(morph) ?? [0, 0, 0])) continue;
        const inFile = vec3.transformMat3([0, 0, 0], offset, toFile);
        getOrInsert(changed, morph, () => new Map()).set(point, vec3.scale(inFile, inFile, 1 / job.metresPerUnit));
      }
    }
  }
  const shapes = mesh.channels.flatMap(({ shapes, object, perVertex }) =>
    shapes.map(({ record }) => ({ record, scaledBy: perVertex ? object.record : undefined })),
  );
  for (const [morph, offsets] of changed) writeShape(job, shapes[morph].record, shapes[morph].scaledBy, offsets);
  return changed.size > 0;
}

/** `scaledBy` is the channel, where it has a percentage for each entry of the shape. */
function writeShape(
  { editor }: Job,
  shape: FbxRecord,
  scaledBy: FbxRecord | undefined,
  offsets: ReadonlyMap<number, vec3>,
): void {
  const [points, deltas, normals] = ['Indexes', 'Vertices', 'Normals'].map((name) => [...arrayOf(shape, name)]);
  const percents = [...arrayOf(scaledBy, 'FullWeights')];
  const entries = new Map(points.map((point, entry) => [point, entry]));
  const { length } = points;
  for (const [point, offset] of offsets) {
    const entry = entries.get(point) ?? points.push(point) - 1;
    percents[entry] ||= 100;
    for (let axis = 0; axis < 3; axis++) deltas[entry * 3 + axis] = (offset[axis] * 100) / percents[entry];
  }
  const padded = (numbers: readonly number[], size: number): Float64Array =>
    Float64Array.from({ length: points.length * size }, (_, at) => numbers[at] ?? 0);
  editor.set(shape, ['Vertices', [padded(deltas, 3)]]);
  if (scaledBy) editor.set(scaledBy, ['FullWeights', [padded(percents, 1)]]);
  if (points.length === length) return;
  editor.set(shape, ['Indexes', [Int32Array.from(points)]], 'Vertices');
  if (normals.length > 0) editor.set(shape, ['Normals', [padded(normals, 3)]]);
}
