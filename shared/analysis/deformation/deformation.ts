// What the deformation rules look at: the skin with all other causes taken out.

import { groupBy, type Lists } from '../../groups.js';
import { jointMotionClip, jointMotionSteps } from '../../humanoid/joint-motion.js';
import { isPlayed } from '../../rig/clip.js';
import { createTarget } from '../../skin/targets/create-target.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { flipsOf } from '../motion/flips.js';
import { brokenKeysOf, disordersOf } from '../motion/key-errors.js';
import { overshootsOf } from '../motion/overshoots.js';
import { popsOf } from '../motion/pops.js';
import { misscaledSpansOf } from '../motion/scale-faults.js';
import { linkPoints, skinSurfaceOf } from '../surface.js';
import { type ClipTime, distinctFramesOf, sweptClipsOf } from '../sweep/frames.js';
import type { Binding } from '../sweep/skinner.js';
import { weightsBinding } from '../sweep/skinner.js';
import { missingJointsOf } from '../weights/missing-joints.js';
import { seamsOf, weldByWeights } from '../weights/seams.js';
import { stiffJointsOf } from '../weights/stiff-joints.js';
import type { Weights } from '../weights/weights.js';

export interface Deformation {
  readonly weights: Weights;
  readonly binding: Binding;
  /** Between vertices that stand for all those with their place and weights. */
  readonly neighbours: Lists;
  /** Every frame that no clip rule has found fault with. */
  readonly frames: readonly ClipTime[];
}

export const deformationOf = cached((analysis): Deformation => {
  const { weights } = seamsOf(analysis);
  const faults = groupBy(
    [
      ...brokenKeysOf(analysis),
      ...disordersOf(analysis),
      ...flipsOf(analysis).played,
      ...popsOf(analysis).filter(({ kind }) => kind !== 'jump'),
      ...overshootsOf(analysis),
      ...misscaledSpansOf(analysis),
    ],
    (fault) => fault.clip,
  );
  const frames = sweptClipsOf(analysis).flatMap((clip) => {
    // Sorted by start, one pass over frames and faults together finds the frames inside any of them.
    const ahead = (faults.get(clip) ?? []).toSorted((a, b) => b.from - a.from);
    let until = Number.NEGATIVE_INFINITY;
    return distinctFramesOf([clip]).filter(({ time }) => {
      while (ahead.length > 0 && ahead[ahead.length - 1].from <= time)
        until = Math.max(until, ahead.pop()?.to ?? until);
      return time > until && isPlayed(clip, time);
    });
  });
  const surface = skinSurfaceOf(analysis);
  const twins = weldByWeights(analysis, weights);
  const isWhole = twins.every((twin, vertex) => twin === surface.pointOf[vertex]);
  const neighbours = isWhole ? surface.neighbours : linkPoints(surface.triangles, twins);
  return { weights, binding: asTarget(analysis, weightsBinding(analysis, weights)), neighbours, frames };
});

/** The extremes of the range of motion that a body can take. */
export function reachablePoses({ rig }: RigAnalysis): ClipTime[] {
  const clip = jointMotionClip(rig);
  return jointMotionSteps(rig).flatMap(({ peak, reachable }) => (reachable ? { clip, time: peak } : []));
}

/** The binding as the target skins it, with the influences that it keeps and by a method that it has. */
export function asTarget({ rig, target }: RigAnalysis, binding: Binding): Binding {
  if (!target) return binding;
  const { influences: importInfluences } = createTarget(target);
  return {
    skins: binding.skins,
    method: target.dualQuaternions ? 'file' : 'linear',
    influences(index, vertices, places) {
      const part = rig.parts[index];
      const influences = binding.influences(index, vertices, places);
      return importInfluences(rig, {
        ...part,
        geometry: { ...part.geometry, vertexCount: vertices.length, influences },
      });
    },
  };
}

/** The joints that hold skin which belongs to another, so that it creases or tears for that reason. */
export const holdersOf = cached(
  (analysis) => new Set([...missingJointsOf(analysis), ...stiffJointsOf(analysis)].map(({ holder }) => holder)),
);
