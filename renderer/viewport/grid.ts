import { Vector4 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Orbit } from './camera.js';
import { createShaderMaterial, type Shader } from './shader.js';

// `area` holds the centre's x and z, the radius at which the grid has faded out, and the side of a small cell.
// Lines thin out as they crowd together on screen. The X axis is red and the Z axis blue.
const GRID: Shader = {
  name: 'grid',
  attributes: ['position'],
  uniforms: ['viewProjection', 'area'],
  samplers: [],
  glsl: {
    vertexSource: /* glsl */ `
attribute vec3 position;
uniform mat4 viewProjection;
uniform vec4 area;
varying vec4 vGround;
void main() {
  vec2 ground = area.xy + position.xz * area.z;
  vGround = vec4(ground / area.w, position.xz);
  gl_Position = viewProjection * vec4(ground.x, -2e-4 * area.z, ground.y, 1.0);
}`,
    fragmentSource: /* glsl */ `
varying vec4 vGround;
float lines(vec2 cells, vec2 pixel) {
  vec2 cover = clamp(1.0 - abs(fract(cells + 0.5) - 0.5) / pixel, 0.0, 1.0) * (1.0 - smoothstep(0.08, 0.35, pixel));
  return max(cover.x, cover.y);
}
void main() {
  vec2 pixel = fwidth(vGround.xy);
  vec2 axes = clamp(1.2 - abs(vGround.xy) / pixel, 0.0, 1.0);
  vec4 colour = vec4(vec3(0.8), max(0.1 * lines(vGround.xy, pixel), 0.24 * lines(vGround.xy / 10.0, pixel / 10.0)));
  colour = mix(mix(colour, vec4(0.3, 0.52, 0.95, 0.6), axes.x), vec4(0.92, 0.3, 0.33, 0.6), axes.y);
  gl_FragColor = vec4(colour.rgb, colour.a * (1.0 - smoothstep(0.1, 1.0, length(vGround.zw))));
}`,
  },
  wgsl: {
    vertexSource: /* wgsl */ `
attribute position: vec3f;
uniform viewProjection: mat4x4f;
uniform area: vec4f;
varying vGround: vec4f;
@vertex
fn main(input: VertexInputs) -> FragmentInputs {
  let ground = uniforms.area.xy + vertexInputs.position.xz * uniforms.area.z;
  vertexOutputs.vGround = vec4f(ground / uniforms.area.w, vertexInputs.position.xz);
  vertexOutputs.position = uniforms.viewProjection * vec4f(ground.x, -2e-4 * uniforms.area.z, ground.y, 1.0);
}`,
    fragmentSource: /* wgsl */ `
varying vGround: vec4f;
fn lines(cells: vec2f, pixel: vec2f) -> f32 {
  let cover = saturate(1.0 - abs(fract(cells + 0.5) - 0.5) / pixel) * (1.0 - smoothstep(vec2f(0.08), vec2f(0.35), pixel));
  return max(cover.x, cover.y);
}
@fragment
fn main(input: FragmentInputs) -> FragmentOutputs {
  let ground = fragmentInputs.vGround;
  let pixel = fwidth(ground.xy);
  let axes = saturate(1.2 - abs(ground.xy) / pixel);
  var colour = vec4f(vec3f(0.8), max(0.1 * lines(ground.xy, pixel), 0.24 * lines(ground.xy / 10.0, pixel / 10.0)));
  colour = mix(mix(colour, vec4f(0.3, 0.52, 0.95, 0.6), axes.x), vec4f(0.92, 0.3, 0.33, 0.6), axes.y);
  fragmentOutputs.color = vec4f(colour.rgb, colour.a * (1.0 - smoothstep(0.1, 1.0, length(ground.zw))));
}`,
  },
};

/** The side of a small cell, in metres: a power of ten that suits the camera's distance. */
export function gridCellOf(orbit: Orbit): number {
  return 10 ** Math.floor(Math.log10(orbit.distance / 12));
}

/** An endless ground at y = 0. Returns the call that places it under the camera, or hides it given null. */
export function createGrid(scene: Scene): (orbit: Orbit | null) => void {
  const material = createShaderMaterial(scene, GRID, true);
  material.backFaceCulling = false;
  material.disableDepthWrite = true;
  const mesh = new Mesh('grid', scene);
  mesh.setVerticesData('position', [-1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1]);
  mesh.setIndices([0, 1, 2, 0, 2, 3]);
  mesh.material = material;
  mesh.alphaIndex = -1;
  return (orbit) => {
    mesh.setEnabled(orbit !== null);
    if (!orbit) return;
    const [x, y, z] = orbit.target;
    material.setVector4('area', new Vector4(x, z, orbit.distance * 1.1 + Math.abs(y), gridCellOf(orbit)));
  };
}
