// Writes a figure as GLB.

import { mat4, type quat } from 'gl-matrix';
import { GltfBuilder } from '../../shared/asset/builder.js';
import { OUTPUT_TYPES } from '../../shared/asset/components.js';
import type { GltfAccessor, GltfPrimitive } from '../../shared/asset/schema.js';
import type { TrackProperty } from '../../shared/rig/clip.js';
import { timeOfFrame } from '../../shared/rig/frames.js';
import { type BakedClip, FRAME_RATE } from './clips.js';
import type { Figure, Surface } from './figure.js';
import { gltfMaterial, MATERIAL_NAMES } from './materials.js';
import { JOINTS, type Joint, nodeOf, onHand, parentOf } from './skeleton.js';
import { along, inverse, minus, mirrored, type Point, product, turn, turned, X, Y } from './space.js';
import type { Weights } from './weights.js';

const BODY_JOINTS = JOINTS.map((joint) => joint.name).filter((name) => !name.startsWith('Cape'));
const CAPE_JOINTS = ['Cape1', 'Cape2', 'Cape3', 'Neck', 'Chest'];

const SOCKET: Joint = {
  name: 'Grip.R',
  parent: 'Hand.R',
  head: mirrored(onHand(0.085, -0.038, 0)),
  orientation: product(turn(X, 90), turn(Y, 42)),
};

export function writeFigure({ meshes, clips }: Figure): Uint8Array {
  const builder = new GltfBuilder();
  for (const name of MATERIAL_NAMES) builder.add('materials', gltfMaterial(name));
  const skeleton = [...JOINTS, SOCKET];
  const addMesh = (name: keyof Figure['meshes'], joints: readonly string[], skin?: number): number => {
    const targetNames = Object.keys(meshes[name][0].morphs ?? {});
    const primitives = meshes[name].map((surface) => addPrimitive(builder, surface, joints));
    const mesh = builder.add('meshes', { name, primitives, extras: targetNames.length ? { targetNames } : undefined });
    return builder.add('nodes', { name, mesh, skin });
  };
  for (const joint of skeleton) {
    const children = skeleton.flatMap((child, node) => (child.parent === joint.name ? [node] : []));
    builder.add('nodes', {
      name: joint.name,
      translation: turned(minus(joint.head, parentOf(joint).head), inverse(parentOf(joint).orientation)),
      rotation: localRotation(joint),
      children: children.length > 0 ? children : undefined,
    });
  }
  const sword = addMesh('Sword', []);
  Object.assign(builder.json.nodes?.[skeleton.indexOf(SOCKET)] ?? {}, { children: [sword] });
  const [bodySkin, capeSkin] = [addSkin(builder, 'Body', BODY_JOINTS), addSkin(builder, 'Cape', CAPE_JOINTS)];
  const face = addMesh('Face', BODY_JOINTS, bodySkin);
  const roots = [nodeOf('Hips'), addMesh('Body', BODY_JOINTS, bodySkin), face, addMesh('Cape', CAPE_JOINTS, capeSkin)];
  roots.push(addMesh('Jacket', BODY_JOINTS, bodySkin));
  builder.json.scene = builder.add('scenes', { nodes: roots });
  for (const clip of clips) addClip(builder, clip, face);
  return builder.toGlb();
}

/** `posed` is a rotation about the world's axes at rest. */
const localRotation = (joint: Joint, posed: quat = [0, 0, 0, 1]): number[] => [
  ...product(inverse(parentOf(joint).orientation), posed, joint.orientation),
];

function addFloats(
  builder: GltfBuilder,
  rows: readonly (readonly number[])[],
  type: GltfAccessor['type'],
  bounds = false,
): number {
  return builder.addAccessor(Float32Array.from(rows.flat()), type, { bounds });
}

function addSkin(builder: GltfBuilder, name: string, names: readonly string[]): number {
  const joints = names.map(nodeOf);
  const matrices = joints.map((node) => {
    const world = mat4.fromRotationTranslation(new Array(16), JOINTS[node].orientation, JOINTS[node].head);
    return [...(mat4.invert(world, world) ?? [])];
  });
  return builder.add('skins', { name, joints, inverseBindMatrices: addFloats(builder, matrices, 'MAT4') });
}

function addPrimitive(builder: GltfBuilder, surface: Surface, joints: readonly string[]): GltfPrimitive {
  const { points, normals, tints, weights, morphs } = surface;
  const attributes: Record<string, number> = {
    POSITION: addFloats(builder, points, 'VEC3', true),
    NORMAL: addFloats(builder, normals, 'VEC3'),
  };
  if (tints) {
    const bytes = Uint8Array.from(
      tints.flatMap((tint) => [...tint, 1]),
      (value) => Math.round(value * 255),
    );
    attributes.COLOR_0 = builder.addAccessor(bytes, 'VEC4', { normalized: true });
  }
  if (weights) {
    const rows = weights.map((entry) => quantise(entry, joints));
    attributes.JOINTS_0 = builder.addAccessor(Uint8Array.from(rows.flatMap((row) => row.slots)), 'VEC4');
    attributes.WEIGHTS_0 = builder.addAccessor(Uint16Array.from(rows.flatMap((row) => row.steps)), 'VEC4', {
      normalized: true,
    });
  }
  const deltas = (to: Point[], from: Point[]): Point[] => to.map((point, vertex) => minus(point, from[vertex]));
  return {
    attributes,
    indices: builder.addAccessor(Uint16Array.from(surface.triangles.flat()), 'SCALAR'),
    material: MATERIAL_NAMES.indexOf(surface.material),
    targets:
      morphs &&
      Object.values(morphs).map((shape) => ({
        POSITION: addFloats(builder, deltas(shape.points, points), 'VEC3', true),
        NORMAL: addFloats(builder, deltas(shape.normals, normals), 'VEC3'),
      })),
  };
}

/** Four 16-bit weights, largest first, which takes up the rounding so that they sum to exactly 1. */
function quantise(weights: Weights, joints: readonly string[]): { slots: number[]; steps: number[] } {
  const entries = Object.entries(weights).sort((a, b) => b[1] - a[1]);
  const steps = [0, 1, 2, 3].map((at) => Math.round((entries[at]?.[1] ?? 0) * 0xffff));
  if (entries.length > 0) steps[0] = 0xffff - steps[1] - steps[2] - steps[3];
  return { steps, slots: steps.map((step, at) => (step > 0 ? joints.indexOf(entries[at][0]) : 0)) };
}

function addClip(builder: GltfBuilder, { name, frames }: BakedClip, face: number): void {
  const times = frames.map((_, frame) => [timeOfFrame(frame, FRAME_RATE)]);
  const input = addFloats(builder, times, 'SCALAR', true);
  const track = (
    node: number,
    path: TrackProperty,
    valueAt: (frame: BakedClip['frames'][number]) => readonly number[],
  ) => ({ node, path, output: addFloats(builder, frames.map(valueAt), OUTPUT_TYPES[path]) });
  const tracks = [
    track(0, 'translation', ({ hipsShift }) => along(JOINTS[0].head, hipsShift)),
    ...JOINTS.map((joint, node) => track(node, 'rotation', ({ turns }) => localRotation(joint, turns[joint.name]))),
    track(face, 'weights', ({ morphs }) => morphs),
  ];
  builder.add('animations', {
    name,
    channels: tracks.map(({ node, path }, sampler) => ({ sampler, target: { node, path } })),
    samplers: tracks.map(({ output }) => ({ input, output })),
  });
}
