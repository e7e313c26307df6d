// Plays both files, and measures how far each pair of vertices diverges and why.

import { visibleMetres } from '../analysis/bind-space-mesh.js';
import { SOCKET_REACH, socketsOf } from '../analysis/sockets.js';
import { AT_REST, type ClipTime } from '../analysis/sweep/frames.js';
import { sweep } from '../analysis/sweep/sweep.js';
import { samplePose, updateWorlds } from '../animation/pose.js';
import { getOrInsert } from '../groups.js';
import { TRANSFORM_SIZE } from '../math/transform.js';
import type { Clip } from '../rig/clip.js';
import { updatePalettes } from '../skin/view.js';
import type { Comparison } from './comparison.js';
import { matrixGap } from './pose-transfer.js';
import { carriersOf, createPositions, gapAt, placeVertices } from './side.js';
import { type Stop, stopsOf } from './stops.js';

/** The farthest that something diverges. `clipTime` is the new file's, and `pair` is -1 while nothing has. */
export interface Peak {
  metres: number;
  pair: number;
  clipTime: ClipTime;
}

/** What the skeleton or the morph weights do differently in one clip. */
export interface Motion extends Peak {
  /** The pairs that it separates by more than the tolerance. */
  readonly pairs: Set<number>;
  /** New nodes that move differently although their parents do not, at the peak. */
  nodes: number[];
}

export interface SocketMotion {
  metres: number;
  clipTime: ClipTime;
  /** New nodes. */
  readonly nodes: Set<number>;
}

export interface Measured {
  /** By pair: how far its own cause separates it, where it does. */
  readonly own: ReadonlyMap<number, Peak>;
  /** By new clip, with the range of motion among them and null for the rest pose. */
  readonly motions: ReadonlyMap<Clip | null, Motion>;
  /** By new clip, where a socket is farther than the tolerance from where it was. */
  readonly sockets: ReadonlyMap<Clip, SocketMotion>;
  readonly worst: Peak;
  readonly poses: number;
}

export const noPeak = (): Peak => ({ metres: 0, pair: -1, clipTime: AT_REST });

/** Morph weights that differ by less move no vertex by a tolerance. */
const SAME_MORPH = 1e-6;

export function measure(comparison: Comparison, onProgress: (done: number) => void): Measured {
  const { before, after, transfer, pairs, causes, tolerance, nodeMap } = comparison;
  const { size } = before.bindMesh;
  const visible = visibleMetres(before);
  const selection = (chosen: number[]) => ({
    chosen,
    old: Uint32Array.from(new Set(chosen.map((pair) => pairs[pair].old))),
    now: Uint32Array.from(new Set(chosen.map((pair) => pairs[pair].now))),
  });
  const all = selection([...pairs.keys()]);
  const suspect = selection(all.chosen.filter((pair) => causes[pair] !== 'none'));
  const [oldAt, followedAt, nowAt] = [createPositions(before), createPositions(before), createPositions(after)];
  const carriers = carriersOf(before);
  const carrying = before.rig.nodes.order.filter((node) => carriers[node]);
  const [played, followed] = [before.view.pose, transfer.view.pose];
  const nodeGap = (node: number): number => matrixGap(played.worlds, node, followed.worlds, node, size);
  const morphDiffers = (weight: number, morph: number): boolean =>
    Math.abs(weight - followed.morphs[morph]) > SAME_MORPH;

  const own = new Map<number, Peak>();
  const motions = new Map<Clip | null, Motion>();
  const worst = noPeak();
  // The range of motion comes last, and speaks only of what the file's own poses have not shown.
  const raise = (peak: Peak, metres: number, pair: number, clipTime: ClipTime): boolean => {
    const shown =
      peak.metres > tolerance && clipTime.clip?.origin === 'generated' && peak.clipTime.clip !== clipTime.clip;
    if (shown || metres <= peak.metres) return false;
    peak.metres = metres;
    peak.pair = pair;
    peak.clipTime = clipTime;
    return true;
  };

  const keptSockets = socketsOf(before).filter((node) => transfer.newNodes[node] >= 0);
  const sockets = new Map<Clip, SocketMotion>();
  const measureSockets = (stop: Stop, least: number): void => {
    if (!stop.clip || stop.clip.origin === 'generated') return;
    for (const node of keptSockets) {
      const metres = matrixGap(played.worlds, node, followed.worlds, node, SOCKET_REACH * size);
      if (!(metres > least)) continue;
      const motion = getOrInsert(sockets, stop.clip, () => ({ metres, clipTime: stop, nodes: new Set<number>() }));
      motion.nodes.add(transfer.newNodes[node]);
      if (metres > motion.metres) [motion.metres, motion.clipTime] = [metres, stop];
    }
  };

  const stops = stopsOf(comparison);
  sweep(onProgress, stops, (stop) => {
    poseBoth(comparison, stop);
    const floor = stop.between ? Math.max(visible, tolerance) : 0;
    measureSockets(stop, Math.max(floor, tolerance));
    // Where the skeletons agree, only the pairs that are skinned differently can diverge.
    const slack = Math.max(floor, tolerance) / 4;
    const agree = carrying.every((node) => nodeGap(node) <= slack) && !played.morphs.some(morphDiffers);
    const { chosen, old, now } = agree ? suspect : all;
    if (chosen.length === 0 || (agree && stop.between)) return;
    for (const view of [before.view, transfer.view, after.view]) updatePalettes(view);
    placeVertices(before.view, before.bindMesh, old, oldAt);
    placeVertices(after.view, after.bindMesh, now, nowAt);
    if (!agree) placeVertices(transfer.view, before.bindMesh, suspect.old, followedAt);

    const motion = motions.get(stop.clip) ?? { ...noPeak(), pairs: new Set(), nodes: [] };
    motions.set(stop.clip, motion);
    for (const pair of chosen) {
      const { old: a, now: b } = pairs[pair];
      const total = gapAt(oldAt, a, nowAt, b, size);
      if (total <= floor) continue;
      raise(worst, total, pair, stop);
      // Two changes can undo each other, so neither is blamed for more than the two do together.
      let moved = total;
      if (causes[pair] !== 'none') {
        const peak = own.get(pair) ?? noPeak();
        own.set(pair, peak);
        raise(peak, agree ? total : Math.min(total, gapAt(followedAt, a, nowAt, b, size)), pair, stop);
        moved = agree ? 0 : Math.min(total, gapAt(oldAt, a, followedAt, a, size));
      }
      raise(motion, moved, pair, stop);
      if (moved > tolerance) motion.pairs.add(pair);
    }
    if (motion.clipTime === stop) motion.nodes = firstToDiffer();
  });
  return { own, motions, sockets, worst, poses: stops.length };

  function firstToDiffer(): number[] {
    const { parents, morphStarts } = before.rig.nodes;
    const differs = (node: number): boolean => node >= 0 && !(nodeGap(node) <= tolerance);
    const morphs = (node: number): boolean =>
      played.morphs
        .subarray(morphStarts[node], morphStarts[node + 1])
        .some((weight, at) => morphDiffers(weight, morphStarts[node] + at));
    return [...nodeMap.keys()]
      .filter((node) => nodeMap[node] >= 0)
      .filter((node) => (differs(nodeMap[node]) && !differs(parents[nodeMap[node]])) || morphs(nodeMap[node]))
      .sort((a, b) => nodeGap(nodeMap[b]) - nodeGap(nodeMap[a]));
  }
}

/** World matrices of the new file, the old file and the pose transfer. Palettes are left for those who need them. */
function poseBoth({ before, after, transfer, nodeMap }: Comparison, { clip, time, old }: Stop): void {
  const { pose } = after.view;
  samplePose(after.rig, clip, time, pose);
  if (clip?.origin === 'generated') {
    // Only the joints that both files have can bend in both.
    for (const { node } of clip.tracks) {
      const at = node * TRANSFORM_SIZE;
      if (nodeMap[node] < 0) pose.locals.set(after.rig.nodes.restLocals.subarray(at, at + TRANSFORM_SIZE), at);
    }
    // First, so that the rotations which constraints set are copied too.
    updateWorlds(after.rig, pose);
    transfer.copyRotations(pose, before.view.pose);
  } else {
    samplePose(before.rig, old.clip, old.time, before.view.pose);
    updateWorlds(before.rig, before.view.pose);
    updateWorlds(after.rig, pose);
  }
  transfer.follow(pose);
}
