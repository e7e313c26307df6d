// The poses that weights are fitted to.

import { cached, type RigAnalysis } from '../../analysis/analysis.js';
import { correctedSkinsOf } from '../../analysis/bind/diagnosis.js';
import { AT_REST, framesOf, motionOf, rangeOfMotion } from '../../analysis/sweep/frames.js';
import { sampleEvenly } from '../../groups.js';
import { jointMotionSteps } from '../../humanoid/joint-motion.js';
import { createView, poseView } from '../../skin/view.js';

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

export function posesOf(analysis: RigAnalysis, skin: number): Poses {
  const poses = posesBySkin(analysis).get(skin) ?? samplePoses(analysis, skin);
  posesBySkin(analysis).set(skin, poses);
  return poses;
}

function samplePoses(analysis: RigAnalysis, skin: number): Poses {
  const clips = motionOf(analysis);
  const hasClips = clips === analysis.rig.clips;
  const peaks = rangeOfMotion(analysis).flatMap((clip) =>
    jointMotionSteps(analysis.rig).map(({ peak }) => ({ clip, time: peak })),
  );
  const frames = [AT_REST, ...sampleEvenly(hasClips ? framesOf(clips) : peaks, MAX_FRAMES)];
  const extremes = hasClips ? sampleEvenly(peaks, MAX_EXTREMES) : [];
  const view = createView({ ...analysis.rig, skins: [correctedSkinsOf(analysis)[skin]], parts: [] });
  const palettes = [...frames, ...extremes].map(({ clip, time }) => {
    poseView(view, clip, time);
    return view.palettes[0].matrices.slice();
  });
  const shares = new Float64Array(palettes.length).fill(RANGE_OF_MOTION_WEIGHT / extremes.length);
  return { played: frames.length, shares: shares.fill(1 / frames.length, 0, frames.length), palettes };
}
