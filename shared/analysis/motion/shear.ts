// Shear that a clip makes by scaling a joint unevenly above joints that turn.

import { vec3 } from 'gl-matrix';
import { createPose, samplePose, updateWorlds } from '../../animation/pose.js';
import { maxOf } from '../../groups.js';
import { SCALE, TRANSFORM_SIZE } from '../../math/transform.js';
import type { Clip, Track } from '../../rig/clip.js';
import { frameCount } from '../../rig/frames.js';
import { nearestAbove } from '../../rig/hierarchy.js';
import { cached, type RigAnalysis, restWorldsOf } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { type ClipTime, framesOf, withinSweepLimits } from '../sweep/frames.js';
import { MIN_SCALE } from '../sweep/metrics/joint-scale.js';
import { sweep } from '../sweep/sweep.js';
import { movesSkinOf } from './body.js';
import { judgedClipsOf, keysOf } from './track-keys.js';

/** Axes within this ratio of each other shear what is below them by under 5°. */
const EVEN = 1.09;
/** Radians: 5°. Less shear than this goes unseen. */
const MIN_SHEAR = 0.087;

export interface Shear {
  /** The node that the clip scales. */
  readonly scaled: number;
  /** The joint below it that is sheared most, and by how many radians its axes are then off square. */
  readonly sheared: number;
  readonly angle: number;
  readonly clipTime: ClipTime;
  readonly scale: readonly number[];
  /** All in which a joint is sheared. */
  readonly clips: ReadonlySet<Clip>;
}

/** The worst of the file. */
export const animatedShearOf = cached((analysis): Shear | null => {
  const { rig } = analysis;
  const { listed } = bindSpaceMeshOf(analysis);
  const pose = createPose(rig);
  const clips = new Set<Clip>();
  let worst: Shear | null = null;
  for (const clip of withinSweepLimits(analysis, judgedClipsOf(analysis), frameCount)) {
    const uneven = new Set(clip.tracks.filter((track) => scalesUnevenly(analysis, track)).map(({ node }) => node));
    if (uneven.size === 0) continue;
    const above = nearestAbove(rig, (node) => uneven.has(node));
    const joints = rig.nodes.order.filter((node) => above[node] >= 0 && listed[node] && movesSkinOf(analysis)[node]);
    // Shear that is there at rest has a finding of its own.
    const atRest = Array.from(joints, (node) => shearAt(restWorldsOf(analysis), node));
    sweep(analysis.progress, framesOf([clip]), (clipTime) => {
      samplePose(rig, clip, clipTime.time, pose);
      updateWorlds(rig, pose);
      for (const [at, sheared] of joints.entries()) {
        const angle = shearAt(pose.worlds, sheared) - atRest[at];
        if (!(angle > MIN_SHEAR)) continue;
        clips.add(clip);
        if (worst && angle <= worst.angle + SAME_ANGLE) continue;
        const scaled = above[sheared];
        const from = scaled * TRANSFORM_SIZE + SCALE;
        worst = { scaled, sheared, angle, clipTime, scale: [...pose.locals.subarray(from, from + 3)], clips };
      }
    });
  }
  return worst;
});

/** Joints that inherit one shear differ only by rounding, and the topmost is the one to name. */
const SAME_ANGLE = 1e-6;

function scalesUnevenly(analysis: RigAnalysis, track: Track): boolean {
  if (track.property !== 'scale') return false;
  const { values } = keysOf(analysis, track);
  for (let at = 0; at < values.length; at += 3) {
    const x = Math.abs(values[at]);
    const y = Math.abs(values[at + 1]);
    const z = Math.abs(values[at + 2]);
    if (Math.max(x, y, z) > EVEN * Math.min(x, y, z)) return true;
  }
  return false;
}

/** Radians by which the two axes that are least square miss a right angle. Zero for a joint that is flattened to hide it. */
function shearAt(worlds: Float64Array, node: number): number {
  const axes = [0, 4, 8].map((at) => worlds.subarray(node * 16 + at, node * 16 + at + 3));
  const lengths = axes.map((axis) => vec3.length(axis));
  if (!(Math.min(...lengths) > MIN_SCALE * Math.max(...lengths))) return 0;
  return maxOf([0, 1, 2], (at) => Math.abs(Math.PI / 2 - vec3.angle(axes[at], axes[(at + 1) % 3])));
}
