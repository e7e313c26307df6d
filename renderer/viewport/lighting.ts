// Procedural studio lighting, so that nothing is downloaded.
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { ImageProcessingConfiguration } from '@babylonjs/core/Materials/imageProcessingConfiguration.js';
import '@babylonjs/core/Materials/Textures/baseTexture.polynomial.js';
import { RawCubeTexture } from '@babylonjs/core/Materials/Textures/rawCubeTexture.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CubeMapToSphericalPolynomialTools } from '@babylonjs/core/Misc/HighDynamicRange/cubemapToSphericalPolynomial.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { vec3 } from 'gl-matrix';
import { axesOf, type Orbit } from './camera.js';

const CUBE_SIZE = 32;

/** Towards each light, in camera space: they turn with the camera, so that the side in view is always lit. */
const LIGHTS = [
  { from: [-0.5, 0.65, 0.6], colour: [1, 0.97, 0.92], intensity: 1.9 },
  { from: [0.75, 0.35, -0.55], colour: [0.8, 0.88, 1], intensity: 1.3 },
] as const;

/** Linear radiance from 0 to 1: a dark floor, a bright ceiling, and three soft boxes for metal to reflect. */
function radiance(direction: vec3): number {
  const [x, y, z] = vec3.normalize(direction, direction);
  const sky = 0.09 + 0.4 / (1 + Math.exp(-4 * (y - 0.1)));
  const boxes = Math.max(0, Math.cos(3 * Math.atan2(x, z))) ** 2 * Math.exp(-(((y - 0.4) / 0.3) ** 2));
  return Math.min(1, sky + 0.55 * boxes);
}

/** The direction through a point of a cube face; u runs right and v down, from −1 to 1. */
const FACES: readonly ((u: number, v: number) => vec3)[] = [
  (u, v) => [1, -v, -u],
  (u, v) => [-1, -v, u],
  (u, v) => [u, 1, v],
  (u, v) => [u, -1, -v],
  (u, v) => [u, -v, 1],
  (u, v) => [-u, -v, -1],
];

function createEnvironment(scene: Scene): RawCubeTexture {
  const coordinate = (texel: number): number => ((texel + 0.5) / CUBE_SIZE) * 2 - 1;
  const faces = FACES.map((directionAt) => {
    const texels = new Uint8Array(CUBE_SIZE * CUBE_SIZE * 4).fill(255);
    for (let i = 0; i < CUBE_SIZE * CUBE_SIZE; i++) {
      const value = radiance(directionAt(coordinate(i % CUBE_SIZE), coordinate(Math.floor(i / CUBE_SIZE))));
      texels.fill(Math.round(255 * value ** (1 / 2.2)), i * 4, i * 4 + 3);
    }
    return texels;
  });
  const [format, type] = [Constants.TEXTUREFORMAT_RGBA, Constants.TEXTURETYPE_UNSIGNED_BYTE];
  const texture = new RawCubeTexture(scene, faces, CUBE_SIZE, format, type, true);
  const [right, left, up, down, front, back] = faces;
  texture.sphericalPolynomial = CubeMapToSphericalPolynomialTools.ConvertCubeMapToSphericalPolynomial({
    ...{ right, left, up, down, front, back },
    ...{ size: CUBE_SIZE, format, type, gammaSpace: true },
  });
  return texture;
}

/** Lights the scene, and returns the call that turns the lights with the camera. */
export function createLighting(scene: Scene): (orbit: Orbit) => void {
  scene.environmentTexture = createEnvironment(scene);
  scene.environmentIntensity = 1.35;
  // This tone mapper leaves base colours as painted.
  scene.imageProcessingConfiguration.toneMappingEnabled = true;
  scene.imageProcessingConfiguration.toneMappingType = ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL;
  const lights = LIGHTS.map(({ colour, intensity }) => {
    const light = new DirectionalLight('light', Vector3.Down(), scene);
    light.diffuse = Color3.FromArray(colour);
    light.intensity = intensity;
    return light;
  });
  return (orbit) => {
    const { right, up, back } = axesOf(orbit);
    for (const [i, { from }] of LIGHTS.entries()) {
      const component = (axis: number): number => -vec3.dot(from, [right[axis], up[axis], back[axis]]);
      lights[i].direction.set(component(0), component(1), component(2)).normalize();
    }
  };
}

/** The first and brightest of the lights. */
export const keyLightOf = (scene: Scene): DirectionalLight => scene.lights[0] as DirectionalLight;
