// Rigscope, three.js and Babylon, each playing the first clip of one GLB through its own loader and its usual calls.
import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import '@babylonjs/core/Materials/standardMaterial.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/loaders/glTF/2.0/index.js';
import { MeshoptDecoder } from 'meshoptimizer';
import { AnimationMixer, MeshBasicMaterial, Vector3 } from 'three';
import { GLTFLoader } from 'three/examples/jsm/loaders/GLTFLoader.js';
import type { Rig } from '../../shared/rig/rig.js';
import { fastPositions } from '../../shared/skin/fast.js';
import type { Target } from '../../shared/skin/target.js';
import { createView, type Method, poseView } from '../../shared/skin/view.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';

Logger.LogLevels = Logger.ErrorLogLevel;

/** Seconds between frames: Babylon's constant step. It falls between the keys, so that everything is interpolated. */
const STEP = 0.016;

export interface Player {
  /** Samples the next frame, and updates the hierarchy and the palettes. */
  pose(): void;
  /** Every position, in the present pose. */
  skin(): ArrayLike<number>[];
}

export const rigscopePlayer = async (glb: Uint8Array) => rigPlayer(await rigOfFile(memoryFile('model.glb', glb)));

export function rigPlayer(rig: Rig, method: Method = 'linear', target?: Target) {
  const view = createView(rig, method, target);
  const clip = rig.clips[0] ?? null;
  const outs = rig.parts.map(({ geometry }) => new Float32Array(geometry.positions.length));
  // A frozen array holds numbers ready to pass, so that what is allocated is the library's and not this caller's.
  const length = Math.max(1, Math.floor((clip?.end ?? 0) / STEP));
  const times = Object.freeze(Array.from({ length }, (_, frame) => (frame + 1) * STEP));
  let frame = 0;
  return {
    rig,
    pose: () => poseView(view, clip, times[frame++ % length]),
    skin: () => outs.map((out, part) => fastPositions(view, part, out)),
  };
}

export async function threePlayer(glb: Uint8Array): Promise<Player> {
  // Node cannot decode images, so no material is read.
  const loader = new GLTFLoader().register(() => ({
    name: 'plain',
    loadMaterial: async () => new MeshBasicMaterial(),
  }));
  loader.setMeshoptDecoder(MeshoptDecoder);
  const { scene, animations } = await loader.parseAsync(new Uint8Array(glb).buffer, '');
  const mixer = new AnimationMixer(scene);
  if (animations[0]) mixer.clipAction(animations[0]).play();
  const meshes = scene.getObjectsByProperty('isMesh', true);
  const skeletons = [...new Set(meshes.flatMap((mesh) => mesh.skeleton ?? []))];
  const outs = meshes.map((mesh) => new Float32Array(mesh.geometry.attributes.position.count * 3));
  const point = new Vector3();
  return {
    pose() {
      mixer.update(STEP);
      scene.updateMatrixWorld();
      for (const skeleton of skeletons) skeleton.update();
    },
    skin: () =>
      outs.map((out, at) => {
        for (let vertex = 0; vertex * 3 < out.length; vertex++) {
          meshes[at].getVertexPosition(vertex, point).toArray(out, vertex * 3);
        }
        return out;
      }),
  };
}

export async function babylonPlayer(glb: Uint8Array): Promise<Player> {
  const scene = new Scene(new NullEngine());
  scene.useRightHandedSystem = true;
  scene.useConstantAnimationDeltaTime = true;
  await AppendSceneAsync(glb, scene, { pluginExtension: '.glb', pluginOptions: { gltf: { skipMaterials: true } } });
  // Its first step is to time 0.
  scene.animate();
  const meshes = scene.meshes.filter((mesh) => mesh.getTotalVertices() > 0);
  const outs = meshes.map((mesh) => new Float32Array(mesh.getTotalVertices() * 3));
  return {
    pose() {
      scene.animate();
      for (const skeleton of scene.skeletons) skeleton.prepare(true);
    },
    skin: () =>
      meshes.map((mesh, at) => {
        outs[at].set(mesh.getVerticesData('position'));
        return mesh.getPositionData(true, true, outs[at]);
      }),
  };
}
