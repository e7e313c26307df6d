// The three and babylon profiles against the libraries themselves, each loading the same GLB and playing its clip.
import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
// The loader asks on a timer whether the scene is ready, which throws if there is no default material to be had.
import '@babylonjs/core/Materials/standardMaterial.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import { pbrVertexShader } from '@babylonjs/core/Shaders/pbr.vertex.js';
import { bonesVertex } from '@babylonjs/core/Shaders/ShadersInclude/bonesVertex.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import { mat4, vec3, vec4 } from 'gl-matrix';
import { AnimationMixer, Vector3 } from 'three';
import { GLTFLoader } from 'three/examples/jsm/loaders/GLTFLoader.js';
import { describe, expect, test } from 'vitest';
import { skinPositions } from '../../shared/skin/skin.js';
import { createTargetView } from '../../shared/skin/targets/create-target.js';
import { findProfile } from '../../shared/skin/targets/engines.js';
import { poseView } from '../../shared/skin/view.js';
import { rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';

Logger.LogLevels = Logger.WarningLogLevel | Logger.ErrorLogLevel;

const TIME = 0.5;
const TOLERANCE = 5e-6;

/** Rotates each vertex's run by a different amount, so that the first influences are not the largest. */
function shuffle(tube) {
  for (const key of ['slots', 'weights']) {
    tube[key] = tube[key].map((_, i, all) => {
      const vertex = Math.floor(i / tube.perVertex);
      return all[vertex * tube.perVertex + ((i + vertex) % tube.perVertex)];
    });
  }
}
const reweigh = (change) => (tube) => {
  tube.weights = tube.weights.map((weight, i) => change(weight, i));
};
const tubeOf = (influences, edit) => buildTube({ joints: 12, rings: 9, sides: 5, influences, edit });

function withByteWeights() {
  let bytes = new Uint8Array();
  const builder = tubeOf(4, (tube) => {
    bytes = Uint8Array.from(tube.weights, (weight) => weight * 230);
  });
  builder.json.meshes[0].primitives[0].attributes.WEIGHTS_0 = builder.addAccessor(bytes, 'VEC4', { normalized: true });
  return builder;
}

/** Each rig, and the libraries that draw it visibly unlike the authored skin. */
const RIGS = [
  ['4 influences', tubeOf(4), []],
  ['6 unsorted influences', tubeOf(6, shuffle), ['three']],
  ['11 unsorted influences', tubeOf(11, shuffle), ['three', 'babylon']],
  [
    'sums from 0.6 to 1.4',
    tubeOf(
      4,
      reweigh((weight, i) => weight * (0.6 + ((i >> 2) % 9) / 10)),
    ),
    [],
  ],
  [
    'zeros among the weights',
    tubeOf(
      7,
      reweigh((weight, i) => (i % 3 === 0 ? 0 : weight)),
    ),
    ['three'],
  ],
  [
    'negative weights',
    tubeOf(
      4,
      reweigh((weight, i) => (i % 4 === 3 ? -0.05 : weight)),
    ),
    ['three'],
  ],
  ['8-bit weights that sum to 0.9', withByteWeights(), ['three']],
];
const UNWEIGHTED = tubeOf(
  4,
  reweigh((weight, i) => (i >> 2 === 44 ? 0 : weight)),
);

async function ours(builder, id) {
  const rig = await rigOf(builder);
  const view = createTargetView(rig, findProfile(id));
  poseView(view, rig.clips[0], TIME);
  return skinPositions(view, 0);
}

function farthest(a, b) {
  expect(a.length).toBe(b.length);
  return a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
}

/** With the mesh node at the origin, `getVertexPosition` is the vertex shader's own sum. */
async function byThree(builder) {
  const { scene, animations } = await new GLTFLoader().parseAsync(builder.toGlb().buffer, '');
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(animations[0]).play();
  mixer.update(TIME);
  scene.updateMatrixWorld(true);
  const mesh = scene.getObjectByProperty('isSkinnedMesh', true);
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
    mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3())).toArray(),
  ).flat();
}

/** `helper` is `getPositionData`. `shader` is the vertex shader's xyzw, from the buffers and matrices it is given. */
async function byBabylon(builder) {
  const engine = new NullEngine();
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;
  const pluginOptions = { gltf: { skipMaterials: true, animationStartMode: 0 } };
  await AppendSceneAsync(builder.toGlb(), scene, { pluginExtension: '.glb', pluginOptions });
  scene.animationGroups[0].start().goToFrame(TIME * 60);
  const mesh = scene.meshes.find(({ skeleton }) => skeleton);
  mesh.skeleton.prepare(true);
  expect(mesh.computeWorldMatrix(true).isIdentity()).toBe(true);
  const matrices = mesh.skeleton.getTransformMatrices(mesh);
  const positions = mesh.getVerticesData('position');
  const shader = Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const blend = new Array(16).fill(0);
    for (let i = 0; i < mesh.numBoneInfluencers; i++) {
      const [slot, weight] = ['matricesIndices', 'matricesWeights'].map(
        (kind) => mesh.getVerticesData(i < 4 ? kind : `${kind}Extra`)[vertex * 4 + (i % 4)],
      );
      mat4.multiplyScalarAndAdd(blend, blend, matrices.subarray(slot * 16), weight);
    }
    return vec4.transformMat4([], [...positions.slice(vertex * 3, vertex * 3 + 3), 1], blend);
  });
  const helper = [...mesh.getPositionData(true)];
  engine.dispose();
  return { helper, shader };
}

describe('three.js', () => {
  test.each([...RIGS, ['a vertex with no weight', UNWEIGHTED, ['three']]])('%s', async (_, builder, unlike) => {
    const theirs = await byThree(builder);
    expect(farthest(await ours(builder, 'three'), theirs)).toBeLessThan(TOLERANCE);
    expect(farthest(await ours(builder, 'authored'), theirs) > 1e-4).toBe(unlike.includes('three'));
  });
});

describe('Babylon.js', () => {
  test('its shader carries the sum of the weights in w, to the perspective divide', () => {
    expect(bonesVertex.shader).toContain('finalWorld=finalWorld*influence;');
    expect(pbrVertexShader.shader).toContain('vec4 worldPos=finalWorld*vec4(positionUpdated,1.0);');
    expect(pbrVertexShader.shader).toContain('gl_Position=viewProjection*worldPos;');
  });

  test.each(RIGS)('%s', async (name, builder, unlike) => {
    const { helper, shader } = await byBabylon(builder);
    const drawn = shader.flatMap((xyzw) => vec3.scale([], xyzw, 1 / xyzw[3]));
    const positions = await ours(builder, 'babylon');
    expect(farthest(positions, drawn)).toBeLessThan(TOLERANCE);
    expect(farthest(await ours(builder, 'authored'), drawn) > 1e-4).toBe(unlike.includes('babylon'));
    // The CPU helper leaves out negative weights, which the shader uses.
    expect(farthest(positions, helper) < TOLERANCE).toBe(name !== 'negative weights');
  });

  test('a vertex with no weight has no position, and the profile says where it shows one', async () => {
    expect((await byBabylon(UNWEIGHTED)).shader[44].map(Math.abs)).toEqual([0, 0, 0, 0]);
    expect(farthest((await ours(UNWEIGHTED, 'babylon')).subarray(44 * 3, 45 * 3), [0, 0, 0])).toBeLessThan(TOLERANCE);
    expect(findProfile('babylon').assumptions.join()).toContain('shown at the origin');
  });
});
