import { mat3, mat4, vec3 } from 'gl-matrix';
import { packInfluences } from '../../asset/components.js';
import type { GltfPrimitive } from '../../asset/schema.js';
import { InputError } from '../../errors.js';
import { enforceLimit } from '../../limits.js';
import { clamp } from '../../math/clamp.js';
import { srgbToLinear } from '../../math/colour.js';
import { determinantAt, identityMatrix } from '../../math/transform.js';
import { FaceNormals } from './face-normals.js';
import {
  type CornerValues,
  type PointInfluences,
  type PolygonMesh,
  type Surface,
  type Welded,
  weld,
} from './polygon-mesh.js';
import type { ImportedScene } from './scene.js';
import { writeMorphs } from './write-morphs.js';

/** Returns the glTF mesh's index, or -1 when it has no triangle. */
export function writeMesh(scene: ImportedScene, mesh: PolygonMesh): number {
  const surfaces = mesh.surfaces.filter(({ triangles }) => triangles.length > 0);
  if (surfaces.length === 0) {
    scene.note('Meshes without polygons are left out', mesh.name);
    return -1;
  }
  const primitives: GltfPrimitive[] = [];
  const index = scene.builder.add('meshes', {
    name: mesh.name,
    primitives,
    ...(mesh.morphs.length > 0 && {
      weights: mesh.morphs.map(({ restWeight }) => restWeight),
      extras: { targetNames: mesh.morphs.map(({ name }) => name) },
    }),
  });
  for (const surface of surfaces) {
    const layers = [surface.normals ?? [], surface.uvSets, surface.colours ?? []].flat();
    scene.spend('decodedBytes', surface.triangles.length * layers.length * 8);
    const welded = weld(surface.triangles, surface.points, layers);
    const { dualShares } = mesh;
    const shares = dualShares && Float32Array.from(welded.points, (point) => dualShares[point]);
    if (shares?.some((weight) => weight > 0)) {
      scene.dualShares.push({ mesh: index, primitive: primitives.length, shares });
    }
    scene.controlPoints.push({ mesh: index, primitive: primitives.length, points: welded.points });
    primitives.push(writePrimitive(scene, mesh, surface, welded));
  }
  return index;
}

function writePrimitive(scene: ImportedScene, mesh: PolygonMesh, surface: Surface, welded: Welded): GltfPrimitive {
  const { builder, metresPerUnit } = scene;
  const { corners, points, indices } = welded;
  const toMetres = mat4.fromScaling(identityMatrix(), [metresPerUnit, metresPerUnit, metresPerUnit]);
  const transform = mat4.multiply(toMetres, toMetres, mesh.transform);
  const mirrored = determinantAt(transform, 0) < 0;
  if (mirrored) for (let at = 0; at < indices.length; at += 3) indices.subarray(at + 1, at + 3).reverse();

  const positions = transformPoints(mesh.positions, points, transform);
  if (!positions) {
    throw new InputError(`${mesh.name} has a vertex whose position is missing or not a number. Export it again.`);
  }
  const attributes: Record<string, number> = { POSITION: builder.addAccessor(positions, 'VEC3', { bounds: true }) };

  const linear = mat3.fromMat4(new Float64Array(9), transform);
  const normals = surface.normals && gather(surface.normals, corners, 3, 0);
  if (normals) {
    // Cofactors are the inverse transpose times the determinant.
    const cofactors = mat3.transpose(new Float64Array(9), mat3.adjoint(new Float64Array(9), linear));
    if (mirrored) mat3.multiplyScalar(cofactors, cofactors, -1);
    if (!transformNormals(normals, cofactors, positions, indices)) {
      scene.note('Missing or zero normals are rebuilt from the faces', mesh.name);
    }
    attributes.NORMAL = builder.addAccessor(normals, 'VEC3');
  }
  for (const [set, layer] of surface.uvSets.entries()) {
    const uvs = gather(layer, corners, 2, 0);
    for (let v = 1; v < uvs.length; v += 2) uvs[v] = 1 - uvs[v];
    attributes[`TEXCOORD_${set}`] = builder.addAccessor(uvs, 'VEC2');
  }
  if (surface.colours) {
    const colours = gather(surface.colours, corners, 4, 1).map((value, i) => {
      const clamped = clamp(value, 0, 1);
      return i % 4 === 3 ? clamped : srgbToLinear(clamped);
    });
    attributes.COLOR_0 = builder.addAccessor(colours, 'VEC4');
  }
  if (mesh.influences) Object.assign(attributes, writeInfluences(scene, mesh.influences, points));
  return {
    attributes,
    indices: builder.addAccessor(points.length < 0xffff ? new Uint16Array(indices) : indices, 'SCALAR'),
    ...(surface.material !== undefined && { material: surface.material }),
    ...(mesh.morphs.length > 0 && {
      targets: writeMorphs(scene, mesh.morphs, linear, { points, indices, positions, normals }),
    }),
  };
}

/** xyz for each of `points`. Null where one is not finite. */
function transformPoints(stored: ArrayLike<number>, points: Uint32Array, transform: mat4): Float32Array | null {
  const positions = new Float32Array(points.length * 3);
  const vector = new Float64Array(3);
  for (let vertex = 0; vertex < points.length; vertex++) {
    for (let axis = 0; axis < 3; axis++) vector[axis] = stored[points[vertex] * 3 + axis];
    vec3.transformMat4(vector, vector, transform);
    for (let axis = 0; axis < 3; axis++) {
      positions[vertex * 3 + axis] = vector[axis];
      if (!Number.isFinite(positions[vertex * 3 + axis])) return null;
    }
  }
  return positions;
}

/** `width` numbers a vertex, with `fallback` where the file has none. */
function gather(layer: CornerValues, corners: Uint32Array, width: number, fallback: number): Float32Array {
  const out = new Float32Array(corners.length * width).fill(fallback);
  for (let vertex = 0; vertex < corners.length; vertex++) {
    for (let i = 0; i < Math.min(width, layer.size); i++) {
      const value = Math.fround(layer.values[layer.indices[corners[vertex]] * layer.stride + i]);
      if (Number.isFinite(value)) out[vertex * width + i] = value;
    }
  }
  return out;
}

/** Transforms normals in place, to unit length. Returns false if some had no direction, and took their faces'. */
function transformNormals(normals: Float32Array, matrix: mat3, positions: Float32Array, indices: Uint32Array): boolean {
  let faces: FaceNormals | undefined;
  const normal = new Float64Array(3);
  for (let at = 0; at < normals.length; at += 3) {
    vec3.transformMat3(normal, vec3.set(normal, normals[at], normals[at + 1], normals[at + 2]), matrix);
    if (!(vec3.length(normal) > 0)) {
      faces ??= new FaceNormals(normals.length / 3, indices);
      faces.sum(normal, positions, at / 3);
    }
    if (vec3.length(normal) > 0) vec3.normalize(normal, normal);
    else vec3.set(normal, 0, 1, 0);
    for (let axis = 0; axis < 3; axis++) normals[at + axis] = normal[axis];
  }
  return faces === undefined;
}

/** Every influence with its raw weight, heaviest first, in as many sets of four as the surface needs. */
function writeInfluences(
  scene: ImportedScene,
  influences: PointInfluences,
  points: Uint32Array,
): Record<string, number> {
  const perVertex = points.reduce((count, point) => Math.max(count, influences[point]?.size ?? 0), 1);
  enforceLimit('influences', perVertex);
  scene.spend('decodedBytes', points.length * perVertex * 24);
  const heaviestFirst = (vertex: number): number[][] =>
    [...(influences[points[vertex]] ?? [])].sort((a, b) => b[1] - a[1]);
  const sets = packInfluences(points.length, perVertex, heaviestFirst);
  return Object.fromEntries(sets.map(([semantic, values]) => [semantic, scene.builder.addAccessor(values, 'VEC4')]));
}
