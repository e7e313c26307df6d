import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { createSkinned, isMirrored, skinPart } from '../../shared/skin/skin.js';
import type { MaterialSet } from './materials.js';
import { createMesh } from './part-mesh.js';
import type { Pane, Shot } from './shot.js';
import { GpuSkin } from './skinning/gpu-skin.js';
import { skinBindings } from './skinning/plugin.js';
import { InspectMaterials } from './surfaces/inspect-materials.js';
import type { Paint } from './surfaces/surface.js';

/** The Babylon meshes of one view: one a part, in mesh space, with an identity world matrix. */
export class DrawnView {
  readonly skin: GpuSkin;
  private readonly meshes: readonly Mesh[];
  /** By part, made on first use. */
  private readonly wires: Mesh[] = [];
  private readonly paints: Float32Array[] = [];
  private readonly inspect: InspectMaterials;
  private drawn: Pane | null = null;

  constructor(
    private readonly scene: Scene,
    private readonly first: Pane,
    private readonly materials: MaterialSet,
    private readonly layerMask: number,
  ) {
    this.skin = new GpuSkin(scene, first.view);
    this.inspect = new InspectMaterials(scene);
    this.meshes = first.view.rig.parts.map(({ geometry }, part) =>
      this.adopt(createMesh(scene, geometry, materials.get(geometry.material), first.reference === true), part),
    );
  }

  /** Whether these meshes can go on to draw the pane. */
  serves(pane: Pane): boolean {
    return (
      pane.view === this.first.view &&
      pane.materials === this.first.materials &&
      pane.reference === this.first.reference
    );
  }

  update(pane: Pane, shot: Shot): void {
    const { view, surface } = pane;
    const moved = pane.poseStamp !== this.drawn?.poseStamp;
    if (moved) this.skin.upload();
    const repaint = 'paint' in surface && (surface !== this.drawn?.surface || (surface.live && moved));
    this.inspect.update(surface, shot.orbit);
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
      mesh.material = surface.kind === 'shaded' ? own : this.inspect.inPlaceOf(own);
      const visible = !pane.hidden?.[node] && geometry.indices.length > 0;
      const wired = visible && (shot.wire || surface.kind === 'hollow') && geometry.topology === 'triangles';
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

  dispose(): void {
    for (const resource of [...this.wires, ...this.meshes, this.skin, this.inspect]) resource?.dispose();
  }

  private adopt(mesh: Mesh, part: number): Mesh {
    mesh.layerMask = this.layerMask;
    mesh.isPickable = false;
    mesh.freezeWorldMatrix();
    const { view, reference } = this.first;
    const tails = this.skin.hasTails(part);
    if (!reference)
      skinBindings.set(mesh, { duals: view.usesDuals, tails, bind: (effect) => this.skin.bind(effect, part) });
    return mesh;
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
    const { view } = this.first;
    const skinned = createSkinned(view.rig.parts[part].geometry);
    skinPart(view, part, skinned);
    const arrays = { position: skinned.positions, normal: skinned.normals, tangent: skinned.tangents };
    for (const [kind, data] of Object.entries(arrays)) if (data) this.meshes[part].getVertexBuffer(kind)?.update(data);
  }
}
