import { Constants } from '@babylonjs/core/Engines/constants.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { drawOrder } from '../../shared/rig/draw-order.js';
import type { Primitive } from '../../shared/rig/rig.js';

const UV_KINDS = ['uv', 'uv2', 'uv3', 'uv4', 'uv5', 'uv6'];
const FILL_MODES = {
  triangles: null,
  lines: Constants.MATERIAL_LineListDrawMode,
  points: Constants.MATERIAL_PointListDrawMode,
};

/** With fewer triangles, a better order saves too little to be worth finding. */
const DENSE_TRIANGLES = 100_000;
const drawOrders = new WeakMap<Primitive, Uint32Array>();

/** Only an opaque surface looks the same in any order. */
function indicesOf(geometry: Primitive, mayReorder: boolean): Uint32Array {
  const { topology, indices, vertexCount } = geometry;
  if (!mayReorder || topology !== 'triangles' || indices.length < DENSE_TRIANGLES * 3) return indices;
  const ordered = drawOrders.get(geometry) ?? drawOrder(indices, vertexCount);
  drawOrders.set(geometry, ordered);
  return ordered;
}

/** A reference mesh takes its vertices from the CPU, and keeps the file's order of triangles. */
export function createMesh(scene: Scene, geometry: Primitive, material: Material, reference: boolean): Mesh {
  const mesh = new Mesh('part', scene);
  // Babylon's bounds describe the unskinned mesh, so nothing may use them.
  mesh.doNotSyncBoundingInfo = true;
  mesh.setVerticesData('position', geometry.positions, reference);
  if (geometry.normals) mesh.setVerticesData('normal', geometry.normals, reference);
  if (geometry.normals && geometry.tangents) mesh.setVerticesData('tangent', geometry.tangents, reference);
  if (geometry.colours) mesh.setVerticesData('color', geometry.colours);
  for (const [set, uvs] of geometry.uvSets.slice(0, UV_KINDS.length).entries())
    mesh.setVerticesData(UV_KINDS[set], uvs);
  mesh.hasVertexAlpha = geometry.colours !== null && material.transparencyMode !== 0 && geometry.material >= 0;
  mesh.setIndices(indicesOf(geometry, !reference && !material.needAlphaBlendingForMesh(mesh)));
  mesh.overrideRenderingFillMode = FILL_MODES[geometry.topology];
  return mesh;
}
