import type { AssetContainer } from '@babylonjs/core/assetContainer.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { sliceOf } from '../../shared/asset/asset.js';
import { joinGlb, splitGlb } from '../../shared/asset/glb.js';
import { DAMAGED_IMAGE, imageSizeOf } from '../../shared/asset/images/image-type.js';
import type { GltfJson } from '../../shared/asset/schema.js';
import { relinkTextures } from '../../shared/asset/texture-slots.js';
import { messageOf } from '../../shared/errors.js';
import { firstFew } from '../../shared/text.js';
import { registerMToon } from './mtoon.js';
import { SkinningPlugin } from './skinning/plugin.js';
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

registerMToon();

/** A file's PBR materials, each skinned by our plugin. */
export class MaterialSet {
  private readonly plain: PBRMaterial;

  private constructor(
    scene: Scene,
    private readonly container: AssetContainer | null,
    private readonly materials: readonly PBRMaterial[],
  ) {
    // glTF's own default is rough metal, on which form is hard to read.
    this.plain = new PBRMaterial('plain', scene);
    this.plain.albedoColor = new Color3(0.55, 0.55, 0.55);
    this.plain.metallic = 0;
    this.plain.roughness = 0.6;
    for (const material of [...materials, this.plain]) {
      // glTF's own model. Babylon's default takes longer to reach the same colour, as no diffuse roughness is loaded.
      material.brdf.baseDiffuseModel = Constants.MATERIAL_DIFFUSE_MODEL_LAMBERT;
      new SkinningPlugin(material);
    }
  }

  /**
   * `glb` is from `extractMaterials`. `onNotice` hears of textures that are left out or, where the materials cannot be
   * loaded at all, why the model is drawn plain.
   */
  static async load(
    scene: Scene,
    glb: Uint8Array<ArrayBuffer>,
    onNotice: (text: string) => void,
  ): Promise<MaterialSet> {
    const file = new MaterialFile(glb);
    const engine = scene.getEngine();
    // Under WebGL, Babylon scales such an image down.
    if (engine.isWebGPU) file.dropLargerThan(engine.getCaps().maxTextureSize);
    try {
      // Finding the damaged images decodes them all, so it waits until there is a need.
      const set = await MaterialSet.parse(scene, file.bytes).catch(async () => {
        await file.dropUndecodable();
        return MaterialSet.parse(scene, file.bytes);
      });
      if (file.notices.length > 0) onNotice(firstFew(file.notices));
      return set;
    } catch (error) {
      onNotice(`The model is drawn without its materials, which could not be loaded (${messageOf(error)}).`);
      return new MaterialSet(scene, null, []);
    }
  }

  private static async parse(scene: Scene, glb: Uint8Array): Promise<MaterialSet> {
    const materials: PBRMaterial[] = [];
    const textures: BaseTexture[] = [];
    try {
      const container = await LoadAssetContainerAsync(glb, scene, {
        pluginExtension: '.glb',
        pluginOptions: {
          gltf: {
            loadOnlyMaterials: true,
            loadAllMaterials: true,
            onMaterialLoaded: (material) => materials.push(material as PBRMaterial),
            onTextureLoaded: (texture) => textures.push(texture),
          },
        },
      });
      container.addAllToScene();
      return new MaterialSet(scene, container, materials);
    } catch (error) {
      // Not a material's own way of disposing of its textures, which would take the scene's shared ones too.
      for (const resource of [...materials, ...textures]) resource.dispose();
      throw error;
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

/** A GLB from `extractMaterials`, less the images that this browser or GPU cannot show. */
class MaterialFile {
  /** A sentence for each image that is left out, here or by the service. */
  readonly notices: string[];
  private readonly json: GltfJson;
  private readonly binary: Uint8Array;
  private readonly images: readonly Uint8Array[];
  private readonly dropped = new Set<number | undefined>();

  constructor(private readonly glb: Uint8Array) {
    const { json, binary } = splitGlb(glb);
    this.json = JSON.parse(new TextDecoder().decode(json));
    this.binary = binary ?? new Uint8Array(0);
    this.notices = (this.json.extras as { notices: string[] }).notices;
    // The file has one buffer view for each image, and no other.
    this.images = (this.json.bufferViews ?? []).map((view) => sliceOf([binary], view));
  }

  get bytes(): Uint8Array {
    if (this.dropped.size === 0) return this.glb;
    const { materials, textures = [] } = this.json;
    const kept = (texture: number): number | undefined =>
      this.dropped.has(textures[texture].source) ? undefined : texture;
    return joinGlb({ ...this.json, materials: relinkTextures(materials, kept) }, this.binary);
  }

  dropLargerThan(side: number): void {
    for (const [image, bytes] of this.images.entries()) {
      if (!imageSizeOf(bytes)?.some((length) => length > side)) continue;
      this.drop(image, `This GPU takes at most ${side.toLocaleString('en-US')} pixels along one side.`);
    }
  }

  async dropUndecodable(): Promise<void> {
    for (const [image, bytes] of this.images.entries()) {
      await createImageBitmap(new Blob([bytes as Uint8Array<ArrayBuffer>])).then(
        (bitmap) => bitmap.close(),
        () => this.drop(image, DAMAGED_IMAGE),
      );
    }
  }

  private drop(image: number, reason: string): void {
    if (!this.dropped.has(image)) this.notices.push(`Texture ${this.json.images?.[image].name} is left out. ${reason}`);
    this.dropped.add(image);
  }
}
