import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { drawOrder } from '../../shared/rig/draw-order.js';
import type { Part, Primitive } from '../../shared/rig/rig.js';
import { createSkinned, isMirrored, skinPart } from '../../shared/skin/skin.js';
import type { MaterialSet } from './materials.js';
import { renderQueueOf } from './mtoon.js';
import type { Paint, Pane, RenderRequest } from './render-request.js';
import { GpuSkin, sameData } from './skinning/gpu-skin.js';
import { skinBindings } from './skinning/plugin.js';
import { InspectMaterials } from './surfaces/inspect-shader.js';

/** The Babylon meshes of one view: one a part, in mesh space, with an identity world matrix. */
export class ViewMeshes {
  skin: GpuSkin;
  private readonly meshes: readonly Mesh[];
  /** By part, made on first use. */
  private readonly wires: Mesh[] = [];
  private readonly paints: Float32Array[] = [];
  private readonly inspect: InspectMaterials;
  private drawn: Pane | null = null;
  /** By part: the indices that a fade has put in place of its own, and those own ones. */
  private readonly fadedIndices = new Map<number, { readonly shown: Uint32Array; readonly own: Uint32Array }>();
  private matched: readonly Part[] = [];

  constructor(
    private readonly scene: Scene,
    private source: Pane,
    private readonly materials: MaterialSet,
    private readonly layerMask: number,
  ) {
    this.skin = new GpuSkin(scene, source.view);
    this.inspect = new InspectMaterials(scene, source.surface.kind === 'ghost');
    this.meshes = source.view.rig.parts.map(({ geometry }, part) =>
      this.adopt(createMesh(scene, geometry, materials.get(geometry.material), source.reference === true), part),
    );
  }

  /** Whether these meshes can draw the pane: it may differ in its weights, skins, method and target. */
  serves({ view, materials, reference }: Pane): boolean {
    if (materials !== this.source.materials || reference !== this.source.reference) return false;
    const [own, other] = [this.source.view.rig.parts, view.rig.parts];
    // A hidden pane asks on every frame, so the answer is kept.
    if (other !== own && other !== this.matched && !sameData(own.map(vertexDataOf), other.map(vertexDataOf)))
      return false;
    this.matched = other;
    return true;
  }

  update(pane: Pane, request: RenderRequest): void {
    const { view, surface } = pane;
    if (view !== this.source.view) this.reskin(pane);
    const moved = pane.poseStamp !== this.drawn?.poseStamp;
    if (moved) this.skin.upload();
    const repaint = 'paint' in surface && (surface !== this.drawn?.surface || (surface.live && moved));
    this.inspect.update(surface, request.orbit);
    for (const [part, mesh] of this.meshes.entries()) {
      const { node, geometry } = view.rig.parts[part];
      if (moved) {
        mesh.sideOrientation = isMirrored(view, part)
          ? Constants.MATERIAL_ClockWiseSideOrientation
          : Constants.MATERIAL_CounterClockWiseSideOrientation;
        if (pane.reference) this.skinOnCpu(part);
      }
      if (repaint) this.paint(part, surface.paint);
      const own = this.materials.get(geometry.material);
      mesh.material = surface.kind === 'shaded' ? own : this.inspect.inPlaceOf(own, surface);
      const indices = fadedIndicesOf(pane, part);
      this.setIndices(part, indices);
      const visible = !pane.hidden?.[node] && !view.pose.hidden[node] && (indices ?? geometry.indices).length > 0;
      const wired =
        visible &&
        surface.kind !== 'ghost' &&
        (request.wire || surface.kind === 'wireframe') &&
        geometry.topology === 'triangles';
      mesh.setEnabled(visible);
      if (wired) this.wires[part] ??= this.createWire(part);
      this.wires[part]?.setEnabled(wired);
    }
    this.drawn = pane;
  }

  /** Whether a part's back faces are drawn. */
  isTwoSided(part: number): boolean {
    return this.meshes[part]?.material?.backFaceCulling === false;
  }

  hide(): void {
    for (const mesh of [...this.wires, ...this.meshes]) mesh?.setEnabled(false);
  }

  dispose(): void {
    for (const resource of [...this.wires, ...this.meshes, this.skin, this.inspect]) resource?.dispose();
  }

  private adopt(mesh: Mesh, part: number): Mesh {
    mesh.layerMask = this.layerMask;
    mesh.isPickable = false;
    mesh.freezeWorldMatrix();
    this.bindSkin(mesh, part);
    return mesh;
  }

  private bindSkin(mesh: Mesh, part: number): void {
    const { view, reference } = this.source;
    const [duals, tails] = [view.usesDuals, this.skin.hasTails(part)];
    const before = skinBindings.get(mesh);
    // Both are shader defines, which Babylon caches for each mesh.
    if (before && (before.duals !== duals || before.tails !== tails)) mesh.resetDrawCache();
    if (!reference) skinBindings.set(mesh, { duals, tails, bind: (effect) => this.skin.bind(effect, part) });
  }

  /** Keeps the meshes, and replaces only the skinning data. */
  private reskin(pane: Pane): void {
    const before = this.skin;
    this.skin = new GpuSkin(this.scene, pane.view, before);
    before.dispose(this.skin);
    this.source = pane;
    this.drawn = null;
    for (const meshes of [this.meshes, this.wires])
      for (const [part, mesh] of meshes.entries()) if (mesh) this.bindSkin(mesh, part);
  }

  /** Without indices, the part gets all its triangles back. With none in them, it is only switched off. */
  private setIndices(part: number, shown: Uint32Array | undefined): void {
    const before = this.fadedIndices.get(part);
    if (shown === before?.shown || shown?.length === 0) return;
    const own = before?.own ?? (this.meshes[part].getIndices() as Uint32Array);
    this.meshes[part].setIndices(shown ?? own);
    if (shown) this.fadedIndices.set(part, { shown, own });
    else this.fadedIndices.delete(part);
  }

  private createWire(part: number): Mesh {
    const wire = new Mesh('wire', this.scene);
    this.meshes[part].geometry?.applyToMesh(wire);
    wire.material = this.inspect.wire;
    return this.adopt(wire, part);
  }

  private paint(part: number, paint: Paint): void {
    const mesh = this.meshes[part];
    this.paints[part] ??= new Float32Array(mesh.getTotalVertices() * 4);
    const data = this.paints[part];
    paint(part, data);
    const buffer = mesh.getVertexBuffer('paint');
    if (buffer) buffer.update(data);
    else mesh.setVerticesBuffer(new VertexBuffer(this.scene.getEngine(), data, 'paint', { updatable: true, size: 4 }));
  }

  private skinOnCpu(part: number): void {
    const { view } = this.source;
    const skinned = createSkinned(view.rig.parts[part].geometry);
    skinPart(view, part, skinned);
    const arrays = { position: skinned.positions, normal: skinned.normals, tangent: skinned.tangents };
    for (const [kind, data] of Object.entries(arrays)) if (data) this.meshes[part].getVertexBuffer(kind)?.update(data);
  }
}

const NO_INDICES = new Uint32Array(0);

/** Undefined where the pane draws the whole part. */
const fadedIndicesOf = ({ fades, surface }: Pane, part: number): Uint32Array | undefined =>
  surface.kind === 'ghost' ? fades && (fades.get(part)?.faded ?? NO_INDICES) : fades?.get(part)?.solid;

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
function createMesh(scene: Scene, geometry: Primitive, material: Material, reference: boolean): Mesh {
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
  mesh.alphaIndex = renderQueueOf(material) ?? mesh.alphaIndex;
  mesh.overrideRenderingFillMode = FILL_MODES[geometry.topology];
  return mesh;
}

/** A part's geometry, less what a change of weights rewrites. */
const vertexDataOf = ({ geometry: { influences, weightStep, accessors, ...rest } }: Part): object => rest;
