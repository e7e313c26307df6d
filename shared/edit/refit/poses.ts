// The poses that weights are fitted to.

import { cached, type RigAnalysis } from '../../analysis/analysis.js';
import { correctedSkinsOf } from '../../analysis/bind/diagnosis.js';
import { AT_REST, framesOf, motionOf, rangeOfMotion } from '../../analysis/sweep/frames.js';
import { pickRows } from '../../analysis/sweep/skinner.js';
import { createPose, samplePose, updateWorlds } from '../../animation/pose.js';
import { getOrInsert, sampleEvenly } from '../../groups.js';
import { jointMotionSteps } from '../../humanoid/joint-motion.js';
import { matrixAt } from '../../math/transform.js';
import { jointNodesOf } from '../../rig/hierarchy.js';
import { createPalette, writePalettes } from '../../skin/palette.js';

/** Frames are much like their neighbours, so more would cost time and change little. */
const MAX_FRAMES = 160;
const MAX_EXTREMES = 48;
/** What the range of motion counts for, all told, beside the clips. It decides where the clips leave joints still. */
const RANGE_OF_MOTION_WEIGHT = 0.002;

export interface Poses {
  /** The first `played` are from the clips, and the rest from the range of motion. */
  readonly played: number;
  /** By pose: how much it counts. */
  readonly shares: Float64Array;
  /** By pose: the skin's palette. */
  readonly palettes: readonly Float32Array[];
}

const posesBySkin = cached(() => new Map<number, Poses>());

export const posesOf = (analysis: RigAnalysis, skin: number): Poses =>
  getOrInsert(posesBySkin(analysis), skin, () => {
    const { played, shares, places, poses } = jointPosesOf(analysis);
    const own = correctedSkinsOf(analysis)[skin];
    const rows = Array.from(own.joints, (node) => places.get(node) ?? 0);
    const renumbered = { ...own, joints: Uint32Array.from(rows.keys()) };
    const palette = createPalette(own);
    const palettes = poses.map((pose) => {
      writePalettes([renumbered], pickRows(pose.worlds, 16, rows), false, [palette]);
      return palette.matrices.slice();
    });
    return { played, shares, palettes };
  });

/** The model is posed once for all its skins. Each pose keeps only the joints' world matrices, by their `places`. */
const jointPosesOf = cached((analysis) => {
  const clips = motionOf(analysis);
  const hasClips = clips === analysis.rig.clips;
  const peaks = rangeOfMotion(analysis).flatMap((clip) =>
    jointMotionSteps(analysis.rig).map(({ peak }) => ({ clip, time: peak })),
  );
  const frames = [AT_REST, ...sampleEvenly(hasClips ? framesOf(clips) : peaks, MAX_FRAMES)];
  const extremes = hasClips ? sampleEvenly(peaks, MAX_EXTREMES) : [];
  const { rig } = analysis;
  const joints = [...jointNodesOf({ ...rig, skins: correctedSkinsOf(analysis) })];
  const pose = createPose(rig);
  const poses = [...frames, ...extremes].map(({ clip, time }) => {
    samplePose(rig, clip, time, pose);
    updateWorlds(rig, pose);
    const worlds = new Float64Array(joints.length * 16);
    for (const [place, node] of joints.entries()) worlds.set(matrixAt(pose.worlds, node), place * 16);
    return { ...pose, worlds };
  });
  const shares = new Float64Array(poses.length).fill(RANGE_OF_MOTION_WEIGHT / extremes.length);
  const places = new Map(joints.map((node, place) => [node, place]));
  return { played: frames.length, shares: shares.fill(1 / frames.length, 0, frames.length), places, poses };
});
