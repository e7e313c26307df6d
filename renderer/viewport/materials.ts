import type { AssetContainer } from '@babylonjs/core/assetContainer.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import type { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
// Transmission is left out: it redraws the scene into a second target, and hides the surface under inspection.
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_anisotropy.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_clearcoat.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_emissive_strength.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_ior.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_iridescence.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_pbrSpecularGlossiness.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_sheen.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_specular.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_unlit.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_texture_transform.js';
import { messageOf } from '../../shared/errors.js';
import { SkinningPlugin } from './skinning/plugin.js';

/** A file's PBR materials, each skinned by our plugin. */
export class MaterialSet {
  private readonly plain: PBRMaterial;

  private constructor(
    scene: Scene,
    private readonly container: AssetContainer | null,
    private readonly materials: readonly Material[],
  ) {
    // glTF's own default is rough metal, on which form is hard to read.
    this.plain = new PBRMaterial('plain', scene);
    this.plain.albedoColor = new Color3(0.55, 0.55, 0.55);
    this.plain.metallic = 0;
    this.plain.roughness = 0.6;
    for (const material of [...materials, this.plain]) new SkinningPlugin(material);
  }

  /** `glb` holds only materials. Where they cannot be loaded, `onNotice` says why and the model is drawn plain. */
  static async load(
    scene: Scene,
    glb: Uint8Array<ArrayBuffer>,
    onNotice: (text: string) => void,
  ): Promise<MaterialSet> {
    const materials: Material[] = [];
    try {
      const container = await LoadAssetContainerAsync(glb, scene, {
        pluginExtension: '.glb',
        pluginOptions: {
          gltf: {
            loadOnlyMaterials: true,
            loadAllMaterials: true,
            onMaterialLoaded: (material) => materials.push(material),
          },
        },
      });
      container.addAllToScene();
      return new MaterialSet(scene, container, materials);
    } catch (error) {
      for (const material of materials) material.dispose(false, true);
      onNotice(`The model is drawn without its materials, which could not be loaded (${messageOf(error)}).`);
      return new MaterialSet(scene, null, []);
    }
  }

  get(index: number): Material {
    return this.materials[index] ?? this.plain;
  }

  dispose(): void {
    this.container?.dispose();
    this.plain.dispose();
  }
}
