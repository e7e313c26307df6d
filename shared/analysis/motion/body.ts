// The body that clips move, and where a clip puts it.

import { vec3 } from 'gl-matrix';
import { createPose, samplePose, updateWorlds } from '../../animation/pose.js';
import { listAt, maxOf, median, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { originAt, scaleAt } from '../../math/space.js';
import type { Clip } from '../../rig/clip.js';
import { frameCount, frameTimes } from '../../rig/frames.js';
import { nearestAbove, withAncestors } from '../../rig/hierarchy.js';
import { bodyNodeOf, isWithin } from '../../rig/skeleton.js';
import { cached, type RigAnalysis, restWorldsOf, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { withinSweepLimits } from '../sweep/frames.js';
import { storedWeightsOf } from '../weights/flaws.js';
import { weightedNodes } from '../weights/weights.js';
import { judgedClipsOf } from './track-keys.js';

/** The nodes that have skin, in rising order. */
export const weightedNodesOf = cached((analysis) => weightedNodes(storedWeightsOf(analysis), analysis.rig.nodes.count));

/** The nodes that have skin or a rigid mesh of their own. */
const carriersOf = cached((analysis): Set<number> => {
  const rigid = analysis.rig.parts.filter(({ skin }) => skin < 0).map(({ node }) => node);
  return new Set([...weightedNodesOf(analysis), ...rigid]);
});

/** By node: the nearest node above it that has skin or a mesh of its own, or -1. */
export const bodyAboveOf = cached(
  (analysis): Int32Array => nearestAbove(analysis.rig, (node) => carriersOf(analysis).has(node)),
);

/** By node: 1 if moving it moves something that is drawn. In a file of clips alone, any node may. */
export const movesSkinOf = cached((analysis): Uint8Array => {
  const { rig } = analysis;
  return withAncestors(rig, rig.parts.length > 0 ? carriersOf(analysis) : rig.nodes.order);
});

/** Fewer joints are a prop or a test scene, which has no proportions and no place of its own. */
const MIN_JOINTS = 5;

export interface Body {
  /** The hips, or whatever else the limbs hang from. */
  readonly hips: number;
  /** The hips and the nodes below them that move skin. */
  readonly joints: readonly number[];
}

/** As a fraction of the model's size: a chain of joints this long is a limb, and a shorter one an IK foot or a prop. */
const MIN_LIMB = 0.15;

/** Null where the file has no one character with a skeleton. */
export const bodyOf = cached((analysis): Body | null => {
  const { rig } = analysis;
  const { order, parents, count } = rig.nodes;
  const skeleton = skeletonOf(analysis);
  const { firsts, ends, allChildren } = skeleton;
  const { worlds, size } = bindSpaceMeshOf(analysis);
  const isJoint = new Set(skeleton.bones.filter((node) => movesSkinOf(analysis)[node]));
  const jointsFrom = (top: number): number[] =>
    [...order.subarray(firsts[top], ends[top])].filter((node) => isJoint.has(node));
  const isLimb = (top: number): boolean =>
    jointsFrom(top).some((node) => vec3.distance(originAt(worlds, node), originAt(worlds, top)) > MIN_LIMB * size);

  // A face and two hands can outweigh the legs, so the search starts at most of the skin and goes up past every limb.
  let hips =
    rig.parts.length > 0 ? bodyNodeOf(rig) : (order.findLast((node) => 2 * (ends[node] - firsts[node]) > count) ?? -1);
  if (hips < 0) return null;
  let joints = jointsFrom(hips).length;
  for (let below = hips, node = parents[hips]; node >= 0; below = node, node = parents[node]) {
    const others = [...listAt(allChildren, node)].filter((child) => child !== below);
    if (joints < MIN_JOINTS || others.some(isLimb)) hips = node;
    joints += Number(isJoint.has(node)) + sumBy(others, (child) => jointsFrom(child).length);
  }
  return joints >= MIN_JOINTS ? { hips, joints: jointsFrom(hips) } : null;
});

/** Whether the node is the hips or above them, so that its keys place the whole body. */
export const placesBody = (analysis: RigAnalysis, { hips }: Body, node: number): boolean =>
  isWithin(skeletonOf(analysis), hips, node);

/** The body in one pose, in world space. */
export interface Placement {
  readonly hips: Point;
  /** The height of its lowest joint. */
  readonly floor: number;
  readonly scale: number;
}

function placementIn({ hips, joints }: Body, worlds: Float64Array): Placement {
  const floor = -maxOf(joints, (node) => -worlds[node * 16 + 13], -Infinity);
  return { hips: originAt(worlds, hips), floor, scale: scaleAt(worlds, hips) };
}

/** At rest, and in the bind pose. Either may be the one that the clips were made for. */
export const homesOf = (analysis: RigAnalysis, body: Body): Placement[] =>
  [restWorldsOf(analysis), bindSpaceMeshOf(analysis).worlds].map((worlds) => placementIn(body, worlds));

/** A fault of place or size lasts through a clip, so that this many frames, evenly spread, show it as all would. */
const MAX_PATH_FRAMES = 120;

/** The clips whose place and size are judged. */
export const placedClipsOf = (analysis: RigAnalysis): Clip[] =>
  withinSweepLimits(analysis, judgedClipsOf(analysis), (clip) => Math.min(frameCount(clip), MAX_PATH_FRAMES));

/** About `count` of a clip's frames, evenly spread, with its first and last. */
export const spreadTimes = (clip: Clip, count: number): number[] =>
  frameTimes(clip, Math.ceil(frameCount(clip) / count));

const poseOf = cached(({ rig }) => createPose(rig));
const pathsOf = cached(() => new WeakMap<Clip, Placement[]>());

/** Where the body is from the clip's first frame to its last. */
export function pathOf(analysis: RigAnalysis, body: Body, clip: Clip): Placement[] {
  const known = pathsOf(analysis).get(clip);
  if (known) return known;
  const pose = poseOf(analysis);
  const path = spreadTimes(clip, MAX_PATH_FRAMES).map((time) => {
    samplePose(analysis.rig, clip, time, pose);
    updateWorlds(analysis.rig, pose);
    return placementIn(body, pose.worlds);
  });
  pathsOf(analysis).set(clip, path);
  return path;
}

/** The least that `distance` gives between any frame of the clip and either home. */
export function distanceFromHome(
  analysis: RigAnalysis,
  body: Body,
  clip: Clip,
  distance: (now: Placement, home: Placement) => number,
): number {
  const path = pathOf(analysis, body, clip);
  return Math.min(...homesOf(analysis, body).flatMap((home) => path.map((now) => distance(now, home))));
}

/** As a fraction of the model's size. A gait's lowest joint comes nearer to the floor than this, even on tiptoe. */
const MAX_HOVER = 0.12;
/** The hips of a body that hovers are off their height by at least this fraction of what its feet are. */
const MIN_HIPS_LIFT = 0.5;

/**
 * Metres by which the lowest that a clip gets is above the floor, or below it if negative. Zero where it stands on it.
 * The floor is where the feet are at home, or at height 0, since a model may rest with its hips at the origin.
 */
export function hoverOf(analysis: RigAnalysis, body: Body, clip: Clip): number {
  const path = pathOf(analysis, body, clip);
  const homes = homesOf(analysis, body);
  const lowest = Math.min(...path.map(({ floor }) => floor));
  const heights = [...homes.map(({ floor }) => lowest - floor), lowest];
  if (heights.some((height) => Math.abs(height) < MAX_HOVER * bindSpaceMeshOf(analysis).size)) return 0;
  // Where the hips keep their height, it is the limbs that are drawn up or let down.
  return (median(path.map(({ hips }) => hips[1])) - homes[0].hips[1]) / heights[0] > MIN_HIPS_LIFT ? heights[0] : 0;
}
