// MToon on one of Babylon's PBR materials, which still supplies the lit colour, alpha, normal map and emission.
import { ImageProcessingConfiguration } from '@babylonjs/core/Materials/imageProcessingConfiguration.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import type { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { UniformBuffer } from '@babylonjs/core/Materials/uniformBuffer.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { IGLTFLoaderExtension } from '@babylonjs/loaders/glTF/2.0/glTFLoaderExtension.js';
import { registerGLTFExtension } from '@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js';
import type { ITextureInfo } from '@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js';
import { UV_SETS } from '../../shared/asset/texture-slots.js';
import { baseQueueOf, MTOON, type MToon } from '../../shared/asset/vrm/mtoon.js';
import { keyLightOf } from './lighting.js';

const PLUGIN = 'RigscopeMToon';

/** The name in the shader of each of MToon's own textures. */
const MAPS = { shadeMultiplyTexture: 'toonShadeMap', shadingShiftTexture: 'toonShiftMap' } as const;
type MapName = (typeof MAPS)[keyof typeof MAPS];

const UNIFORMS = [
  { name: 'toonLight', size: 3, type: 'vec3' },
  { name: 'toonShade', size: 3, type: 'vec3' },
  // The shift, the scale of its map, and half the width of the border between the tones.
  { name: 'toonRamp', size: 3, type: 'vec3' },
  ...Object.values(MAPS).map((name) => ({ name: `${name}Matrix`, size: 16, type: 'mat4' })),
];

/** In cosines. A border of no width would divide by zero. */
const MIN_HALF_WIDTH = 1e-3;

/** A map's define is 0 without a texture, and else the number of its UV set, from 1. */
const defineOf = (map: MapName): string => map.toUpperCase();

function fragmentCode(wgsl: boolean): Record<string, string> {
  const [float, vec3, vec4, uniforms] = wgsl ? ['var', 'var', 'vec4f', 'uniforms.'] : ['float', 'vec3', 'vec4', ''];
  const declare = (map: MapName): string =>
    `#if ${defineOf(map)} > 0\n${wgsl ? `var ${map}Sampler: sampler;\nvar ${map}: texture_2d<f32>;` : `uniform sampler2D ${map};`}\n#endif`;
  /** The statement, with the map's colour in place of `$`, for each UV set that the map may use. */
  const withTexel = (map: MapName, statement: string): string =>
    Array.from({ length: UV_SETS }, (_, set) => {
      const uv = `(${uniforms}${map}Matrix * ${vec4}(${wgsl ? 'fragmentInputs.' : ''}vMainUV${set + 1}, 1.0, 0.0)).xy`;
      const texel = wgsl ? `textureSample(${map}, ${map}Sampler, ${uv})` : `texture2D(${map}, ${uv})`;
      return `#if ${defineOf(map)} == ${set + 1}\n${statement.replace('$', texel)}\n#endif`;
    }).join('\n');
  return {
    CUSTOM_FRAGMENT_DEFINITIONS: Object.values(MAPS).map(declare).join('\n'),
    CUSTOM_FRAGMENT_BEFORE_FINALCOLORCOMPOSITION: `
${vec3} shadeTone = ${uniforms}toonShade;
#ifdef TOON_SHADE_GAMMA
${withTexel('toonShadeMap', `shadeTone *= ${wgsl ? 'toLinearSpaceVec3' : 'toLinearSpace'}($.rgb);`)}
#else
${withTexel('toonShadeMap', 'shadeTone *= $.rgb;')}
#endif
${float} towardsLight = dot(normalW, ${uniforms}toonLight) + ${uniforms}toonRamp.x;
${withTexel('toonShiftMap', `towardsLight += $.r * ${uniforms}toonRamp.y;`)}
finalDiffuse = mix(shadeTone, surfaceAlbedo, clamp(0.5 + 0.5 * towardsLight / ${uniforms}toonRamp.z, 0.0, 1.0));`,
  };
}

/** Shades between the lit and the shade colour, by the key light alone. */
class MToonPlugin extends MaterialPluginBase {
  readonly maps = new Map<MapName, BaseTexture>();

  constructor(
    material: PBRMaterial,
    readonly toon: MToon,
  ) {
    const defines = Object.fromEntries(Object.values(MAPS).map((map) => [defineOf(map), 0]));
    super(material, PLUGIN, 210, { ...defines, TOON_SHADE_GAMMA: false }, true, true);
    material.unlit = true;
    // Without the scene's tone mapper, which allows for a gloss that MToon lacks and so darkens it.
    material.imageProcessingConfiguration = new ImageProcessingConfiguration();
    material.forceDepthWrite = toon.transparentWithZWrite;
  }

  override getClassName(): string {
    return 'RigscopeMToonPlugin';
  }

  override isCompatible(): boolean {
    return true;
  }

  override isReadyForSubMesh(): boolean {
    return [...this.maps.values()].every((texture) => texture.isReadyOrNotBlocking());
  }

  override prepareDefinesBeforeAttributes(defines: MaterialDefines): void {
    for (const [map, { coordinatesIndex }] of this.maps) {
      defines[defineOf(map)] = coordinatesIndex + 1;
      defines[`MAINUV${coordinatesIndex + 1}`] = defines._needUVs = true;
    }
    defines.TOON_SHADE_GAMMA = this.maps.get('toonShadeMap')?.gammaSpace === true;
  }

  override prepareDefines(defines: MaterialDefines): void {
    // MToon ignores vertex colours.
    defines.VERTEXCOLOR = defines.VERTEXALPHA = false;
  }

  override getUniforms(): { ubo: typeof UNIFORMS; fragment: string } {
    return { ubo: UNIFORMS, fragment: UNIFORMS.map(({ name, type }) => `uniform ${type} ${name};`).join('\n') };
  }

  override getSamplers(samplers: string[]): void {
    samplers.push(...Object.values(MAPS));
  }

  override bindForSubMesh(buffer: UniformBuffer, scene: Scene): void {
    const { shadeColorFactor: shade, shadingShiftFactor, shadingShiftTexture, shadingToonyFactor } = this.toon;
    const { x, y, z } = keyLightOf(scene).direction;
    buffer.updateFloat3('toonLight', -x, -y, -z);
    buffer.updateFloat3('toonShade', shade[0], shade[1], shade[2]);
    const halfWidth = Math.max(1 - shadingToonyFactor, MIN_HALF_WIDTH);
    buffer.updateFloat3('toonRamp', shadingShiftFactor, shadingShiftTexture?.scale ?? 0, halfWidth);
    for (const [map, texture] of this.maps) {
      buffer.updateMatrix(`${map}Matrix`, texture.getTextureMatrix());
      buffer.setTexture(map, texture);
    }
  }

  override getCustomCode(shaderType: string, language?: ShaderLanguage): Record<string, string> | null {
    return shaderType === 'fragment' ? fragmentCode(language === ShaderLanguage.WGSL) : null;
  }
}

/** Has Babylon's loader read the extension, in the form that `extractMaterials` gives it. */
export function registerMToon(): void {
  registerGLTFExtension(
    MTOON,
    true,
    (loader): IGLTFLoaderExtension => ({
      name: MTOON,
      enabled: true,
      dispose() {},
      loadMaterialPropertiesAsync(context, stored, material) {
        const toon: MToon | undefined = stored.extensions?.[MTOON];
        if (!toon) return null;
        const plugin = new MToonPlugin(material as PBRMaterial, toon);
        const maps = Object.entries(MAPS).map(async ([slot, map]) => {
          const info = toon[slot as keyof typeof MAPS] as ITextureInfo | undefined;
          const nonColorData = map === 'toonShiftMap';
          if (info)
            plugin.maps.set(map, await loader.loadTextureInfoAsync(`${context}/${slot}`, { ...info, nonColorData }));
        });
        return Promise.all([loader.loadMaterialPropertiesAsync(context, stored, material), ...maps]).then(() => {});
      },
    }),
  );
}

/** Of blended surfaces, those with a higher number are drawn later. Undefined for a material that is not MToon. */
export function renderQueueOf(material: Material): number | undefined {
  const toon = material.pluginManager?.getPlugin<MToonPlugin>(PLUGIN)?.toon;
  return toon && baseQueueOf(toon.transparentWithZWrite) + toon.renderQueueOffsetNumber;
}
