import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { GltfBuilder } from '../../shared/formats/gltf/builder.js';
import { MaterialSet } from './materials.js';
import { skinBindings } from './skinning/plugin.js';

/**
 * Loads and compiles one material while the window is empty. Babylon fetches its loader's and shaders' code, and
 * decodes its BRDF texture, on first use, which would otherwise come between a drop and its first frame.
 */
export async function warmUp(scene: Scene): Promise<void> {
  const builder = new GltfBuilder();
  builder.add('materials', { pbrMetallicRoughness: {} });
  builder.json.extras = { notices: [] };
  const materials = await MaterialSet.load(scene, builder.toGlb(), () => {});
  // It is never drawn. It stays, and so does its shader, which serves any skinned mesh without textures.
  const mesh = new Mesh('warm-up', scene);
  for (const kind of ['position', 'normal']) mesh.setVerticesData(kind, [0, 0, 1]);
  mesh.setEnabled(false);
  mesh.material = materials.get(0);
  skinBindings.set(mesh, () => {});
  await mesh.material.forceCompilationAsync(mesh);
}
