import type { Asset, ModelFile } from '../../asset/asset.js';
import { OUTPUT_TYPES } from '../../asset/components.js';
import { alignSigns } from '../../curve/slerp.js';
import { enforceLimit } from '../../limits.js';
import { IDENTITY_MATRIX, Z_UP_TO_Y_UP } from '../../math/transform.js';
import { DEFAULT_FRAME_RATE } from '../../rig/frames.js';
import { ImportedScene } from '../import/scene.js';
import { conventionsOf } from './conventions.js';
import { type Bvh, parseBvh } from './parse.js';
import { transformAt } from './pose.js';

/** A skeleton without a mesh, and one clip, named after the file. Nodes are numbered in the file's order. */
export function readBvh(file: ModelFile): Asset {
  const bvh = parseBvh(file.bytes);
  const { unit, isZUp, added, rest } = conventionsOf(bvh);
  const scene = new ImportedScene(file, unit.metres);
  scene.notices.push(...bvh.notices);
  scene.note('BVH states no unit or up axis, so they are inferred', `${unit.name}, ${isZUp ? 'Z' : 'Y'} up`);
  for (const [joint, { name, parent }] of bvh.joints.entries()) {
    scene.addNode(name, rest[joint]);
    if (parent >= 0) scene.attach(parent, joint);
  }
  if (bvh.frames > 0) addClip(scene, bvh, added);
  return scene.finish({ format: 'bvh', frameRate: bvh.frameRate }, isZUp ? Z_UP_TO_Y_UP : IDENTITY_MATRIX);
}

const PROPERTIES = { position: 'translation', rotation: 'rotation', scale: 'scale' } as const;

function addClip(scene: ImportedScene, bvh: Bvh, added: readonly boolean[]): void {
  const { builder, file } = scene;
  const { frames, joints } = bvh;
  const frameRate = bvh.frameRate ?? DEFAULT_FRAME_RATE;
  enforceLimit('clipSeconds', (frames - 1) / frameRate);
  const targets = joints.flatMap(({ channels }, node) =>
    [...new Set(channels.map(({ kind }) => PROPERTIES[kind]))].map((path) => ({ node, path })),
  );
  const widthOf = (path: string): number => (path === 'rotation' ? 4 : 3);
  for (const { path } of targets) scene.spend('keyValues', frames * widthOf(path));
  const times = Float32Array.from({ length: frames }, (_, frame) => frame / frameRate);
  const input = builder.addAccessor(times, 'SCALAR', { bounds: true });
  const samplers = targets.map(({ node, path }) => {
    const width = widthOf(path);
    const values = new Float32Array(frames * width);
    const factor = path === 'translation' ? scene.metresPerUnit : 1;
    for (let frame = 0; frame < frames; frame++) {
      const value = transformAt(bvh, node, frame, added[node])[path];
      for (let i = 0; i < width; i++) values[frame * width + i] = value[i] * factor;
    }
    if (path === 'rotation') alignSigns(values);
    return { input, output: builder.addAccessor(values, OUTPUT_TYPES[path]), interpolation: 'LINEAR' as const };
  });
  const channels = targets.map((target, sampler) => ({ sampler, target }));
  builder.add('animations', { name: file.name.replace(/\.[^.]*$/, ''), samplers, channels });
}
