import { composedWorlds } from '../animation/kernel/matrices.js';
import { composeWorlds, createPose, type Pose, samplePose, updateWorlds } from '../animation/pose.js';
import { getOrInsert } from '../groups.js';
import type { Point } from '../math/bounds.js';
import { multiplyAffine } from '../math/transform.js';
import type { Clip } from '../rig/clip.js';
import type { Influences, Rig } from '../rig/rig.js';
import { createPalette, type Palette, writePalettes } from './palette.js';
import { AS_AUTHORED, type Target } from './target.js';

/** `file` is the file's own method: linear for glTF, while other formats may choose or blend per vertex. */
export type Method = 'file' | 'linear' | 'dual-quaternion';

/** How far a GPU vertex may be from the CPU's, as a fraction of the posed model's diagonal. */
export const POSITION_TOLERANCE = 1e-5;

/** A Rig, a pose, a method and a target: all that it takes to place every vertex. */
export interface View {
  readonly rig: Rig;
  readonly pose: Pose;
  readonly method: Method;
  readonly target: Target;
  /** By part: what the target makes of its influences. Null for a rigid part. */
  readonly influences: readonly (Influences | null)[];
  /** By skin. */
  readonly palettes: readonly Palette[];
  readonly usesDuals: boolean;
}

/** A new view, at rest. */
export function createView(rig: Rig, method: Method = 'file', target: Target = AS_AUTHORED): View {
  // Parts that repeat one primitive under equally long joint lists share their influences.
  const shared = new Map<string, Influences>();
  const influences = rig.parts.map((part) => {
    if (part.skin < 0) return null;
    const key = `${part.mesh}/${part.primitive}/${rig.skins[part.skin].joints.length}`;
    return getOrInsert(shared, key, () => target.influences(rig, part));
  });
  const usesDuals =
    method === 'file' ? rig.parts.some((part) => part.geometry.dualShares) : method === 'dual-quaternion';
  const palettes = rig.skins.map(createPalette);
  const view = { rig, pose: createPose(rig), method, target, influences, palettes, usesDuals };
  updateView(view);
  return view;
}

/** Brings world matrices and palettes up to date with the pose's local transforms. */
export function updateView(view: View): void {
  updateWorlds(view.rig, view.pose);
  writePalettes(view.rig.skins, composedWorlds(), view.usesDuals, view.palettes);
}

/** As `updateView` without constraints, which could move the skin out of its bind pose. */
export function updateBoundView(view: View): void {
  composeWorlds(view.rig, view.pose);
  updatePalettes(view);
}

/** Moves the whole posed view in world space, until it is next updated. */
export function translateView(view: View, offset: Point): void {
  const { worlds } = view.pose;
  for (let at = 12; at < worlds.length; at += 16)
    for (let axis = 0; axis < 3; axis++) worlds[at + axis] += offset[axis];
  updatePalettes(view);
}

/** The same for any affine 4×4 matrix. */
export function placeView(view: View, matrix: readonly number[]): void {
  const { worlds } = view.pose;
  placement.set(matrix);
  for (let at = 0; at < worlds.length; at += 16) multiplyAffine(placement, 0, worlds, at, worlds, at);
  updatePalettes(view);
}

const placement = new Float64Array(16);

/** Brings palettes up to date with world matrices that were written directly. */
export function updatePalettes(view: View): void {
  writePalettes(view.rig.skins, view.pose.worlds, view.usesDuals, view.palettes);
}

/** Puts the view at a time in a clip, or at rest without one. */
export function poseView(view: View, clip: Clip | null, seconds: number): void {
  samplePose(view.rig, clip, seconds, view.pose);
  view.target.replay?.(view.rig, clip, seconds, view.pose);
  updateView(view);
}

/** How much of a vertex's motion is dual quaternion, from 0 to 1. */
export function dualWeightOf(view: View, part: number, vertex: number): number {
  if (view.method === 'file') return view.rig.parts[part].geometry.dualShares?.[vertex] ?? 0;
  return view.method === 'dual-quaternion' ? 1 : 0;
}
