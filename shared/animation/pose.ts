import { composeMatrix, multiplyAffine, ROTATION, SCALE, TRANSFORM_SIZE, TRANSLATION } from '../math/transform.js';
import type { Rig } from '../rig/rig.js';
import { type Clip, sampleTrack, type Track } from './clip.js';

/** The state of every node, by node number. Doubles, so that long chains do not gather rounding error. */
export interface Pose {
  /** Transforms relative to the parent, laid out as in math/transform.ts. */
  readonly locals: Float64Array;
  /** Morph weights; a node's run starts at `rig.nodes.morphStarts[node]`. */
  readonly morphs: Float64Array;
  /** 4×4 world matrices, derived from `locals` by `updateWorlds`. */
  readonly worlds: Float64Array;
}

export const PROPERTY_OFFSETS = { translation: TRANSLATION, rotation: ROTATION, scale: SCALE } as const;

/** The property's components where nothing animates them. */
export function restValueOf({ nodes }: Rig, { node, property }: Pick<Track, 'node' | 'property'>): number[] {
  if (property === 'weights')
    return [...nodes.restMorphs.subarray(nodes.morphStarts[node], nodes.morphStarts[node + 1])];
  const start = node * TRANSFORM_SIZE + PROPERTY_OFFSETS[property];
  return [...nodes.restLocals.subarray(start, start + (property === 'rotation' ? 4 : 3))];
}

/** A new pose, at rest. */
export function createPose(rig: Rig): Pose {
  const { restLocals, restMorphs, count } = rig.nodes;
  const pose = { locals: restLocals.slice(), morphs: restMorphs.slice(), worlds: new Float64Array(count * 16) };
  updateWorlds(rig, pose);
  return pose;
}

/** Sets locals and morphs to the clip at that time, and to rest where it has no track or there is no clip. */
export function samplePose(rig: Rig, clip: Clip | null, seconds: number, pose: Pose): void {
  pose.locals.set(rig.nodes.restLocals);
  pose.morphs.set(rig.nodes.restMorphs);
  if (!clip) return;
  for (let i = 0; i < clip.tracks.length; i++) {
    const track = clip.tracks[i];
    if (track.property === 'weights') sampleTrack(track, seconds, pose.morphs, rig.nodes.morphStarts[track.node]);
    else sampleTrack(track, seconds, pose.locals, track.node * TRANSFORM_SIZE + PROPERTY_OFFSETS[track.property]);
  }
}

export function updateWorlds(rig: Rig, pose: Pose): void {
  const { order, parents } = rig.nodes;
  const { locals, worlds } = pose;
  for (let i = 0; i < order.length; i++) {
    const node = order[i];
    composeMatrix(locals, node * TRANSFORM_SIZE, worlds, node * 16);
    if (parents[node] >= 0) multiplyAffine(worlds, parents[node] * 16, worlds, node * 16, worlds, node * 16);
  }
}
