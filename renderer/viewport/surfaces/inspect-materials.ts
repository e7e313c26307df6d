import type { Material } from '@babylonjs/core/Materials/material.js';
import type { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import type { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Vector2, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Orbit } from '../camera.js';
import { createShaderMaterial } from '../shader.js';
import { createDataTexture } from '../skinning/data-texture.js';
import { skinBindings } from '../skinning/plugin.js';
import { INSPECT, MODES } from './inspect-shader.js';
import { bakeRamp, RAMP_TEXELS, type Ramp } from './ramps.js';
import type { Surface } from './surface.js';

/** How far wires are lifted, as a share of their distance. */
const WIRE_LIFT = 6e-4;

/** The materials with which one view is inspected. */
export class InspectMaterials {
  readonly wire: ShaderMaterial;
  private readonly oneSided: ShaderMaterial;
  private readonly twoSided: ShaderMaterial;
  private readonly texture: RawTexture;
  private ramp: Ramp | null = null;

  constructor(scene: Scene) {
    this.texture = createDataTexture(scene, new Float32Array(RAMP_TEXELS * 4));
    const create = (blended: boolean): ShaderMaterial => {
      const material = createShaderMaterial(scene, INSPECT, blended);
      material.setTexture('ramp', this.texture).setVector2('lift', new Vector2(1, 0));
      material.onBindObservable.add((mesh) => skinBindings.get(mesh)?.bind(material.getEffect()));
      return material;
    };
    this.oneSided = create(false);
    this.twoSided = create(false);
    this.twoSided.backFaceCulling = false;
    this.wire = create(true);
    this.wire.wireframe = true;
  }

  /** Culls as the file's material does, or an inside-out outline shell would hide the whole character. */
  inPlaceOf(material: Material): ShaderMaterial {
    return material.backFaceCulling ? this.oneSided : this.twoSided;
  }

  update(surface: Surface, orbit: Orbit): void {
    if ('ramp' in surface && surface.ramp !== this.ramp) {
      this.ramp = surface.ramp;
      this.texture.update(bakeRamp(surface.ramp));
    }
    if (surface.kind !== 'shaded') {
      const greyZero = surface.kind === 'ramp' && surface.greyZero;
      const style = new Vector3(
        MODES[surface.kind],
        Number(greyZero),
        surface.kind === 'distance' ? surface.metres : 1,
      );
      for (const material of [this.oneSided, this.twoSided]) material.setVector3('style', style);
    }
    this.wire.setVector3('style', new Vector3(surface.kind === 'hollow' ? MODES.lightWire : MODES.darkWire, 0, 1));
    this.wire.setVector2(
      'lift',
      orbit.orthographic ? new Vector2(1, orbit.distance * WIRE_LIFT) : new Vector2(1 - WIRE_LIFT, 0),
    );
  }

  dispose(): void {
    for (const resource of [this.oneSided, this.twoSided, this.wire, this.texture]) resource.dispose();
  }
}
