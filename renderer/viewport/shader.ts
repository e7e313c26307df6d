import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import type { Scene } from '@babylonjs/core/scene.js';

interface Stages {
  readonly vertexSource: string;
  readonly fragmentSource: string;
}

/** One of our own shaders, in both languages, since translating GLSL for WebGPU would need a download. */
export interface Shader {
  readonly name: string;
  readonly attributes: readonly string[];
  readonly uniforms: readonly string[];
  readonly samplers: readonly string[];
  readonly glsl: Stages;
  readonly wgsl: Stages;
}

export function createShaderMaterial(scene: Scene, shader: Shader, blended = false): ShaderMaterial {
  const { isWebGPU } = scene.getEngine();
  return new ShaderMaterial(shader.name, scene, isWebGPU ? shader.wgsl : shader.glsl, {
    attributes: [...shader.attributes],
    uniforms: [...shader.uniforms],
    samplers: [...shader.samplers],
    needAlphaBlending: blended,
    shaderLanguage: isWebGPU ? ShaderLanguage.WGSL : ShaderLanguage.GLSL,
  });
}
