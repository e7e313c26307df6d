// How far a target's skin is from the authored one, or from its own after a repair.

import { jointMotionClip } from '../humanoid/joint-motion.js';
import type { Clip } from '../rig/clip.js';
import { withoutOtherParts } from '../rig/levels.js';
import type { OpenedFile, Rig } from '../rig/rig.js';
import { createTargetView } from '../skin/targets/create-target.js';
import type { TargetProfile } from '../skin/targets/profile.js';
import { createView, dualWeightOf, type Method, type View } from '../skin/view.js';
import { createAnalysis, type RigAnalysis } from './analysis.js';
import { bindSpaceMeshOf } from './bind-space-mesh.js';
import { displacementIn, unmoved } from './sweep/displacement.js';
import { AT_REST, framesBetween } from './sweep/frames.js';
import { storedBinding } from './sweep/skinner.js';
import { addWeight, type Blend } from './weights/weights.js';

export interface WorstDifference {
  /** An index into the clips searched, or null for the rest pose. */
  readonly clip: number | null;
  readonly time: number;
  readonly part: number;
  readonly vertex: number;
  readonly metres: number;
}

/** Weights that differ by less than this differ only by float32 rounding. */
const SAME_WEIGHT = 2e-7;

/**
 * Where the target's skin is farthest from the authored one, at rest and in every frame of the clips, or null when they
 * never part. `method` is the authored skin's. The target uses it too, if it can.
 */
export function findWorstDifference(
  analysis: RigAnalysis,
  clips: readonly Clip[] = analysis.rig.clips,
  method: Method = 'file',
): WorstDifference | null {
  const { rig, target } = analysis;
  return worstBetween(analysis, [createView(rig, method), createTargetView(rig, target, method)], clips);
}

/** The file's clips or, where it has none, the range of motion. Either way they are numbered as in the window. */
export const clipsToSearch = (rig: Rig): readonly Clip[] =>
  rig.clips.length > 0 ? rig.clips : [jointMotionClip(rig) ?? []].flat();

/** The same for the target's skin before and after a change of weights. Null where it gets the same ones from both. */
export function findWorstChange(before: OpenedFile, after: Rig, target: TargetProfile): WorstDifference | null {
  if (after.parts === before.rig.parts) return null;
  const rigs = [before.rig, after].map(withoutOtherParts);
  const views = rigs.map((rig) => createTargetView(rig, target, 'file'));
  return worstBetween(createAnalysis({ ...before, rig: rigs[0] }, { target }), views, clipsToSearch(before.rig));
}

function worstBetween(analysis: RigAnalysis, views: readonly View[], clips: readonly Clip[]): WorstDifference | null {
  const { starts, partOf } = bindSpaceMeshOf(analysis);
  const vertices = [...partOf.keys()].filter((vertex) =>
    differs(views, partOf[vertex], vertex - starts[partOf[vertex]]),
  );
  const [first, second] = views.map((view) => ({
    ...storedBinding({ ...analysis, rig: view.rig }, view.rig.skins, view.target),
    method: view.method,
  }));
  const frames = [AT_REST, ...clips.flatMap((clip) => framesBetween(clip, clip.start, clip.end))];
  const [{ metres, clipTime, vertex }] = displacementIn(analysis, [unmoved(vertices)], [first, second], frames, true);
  analysis.progress(1);
  if (vertex === undefined) return null;
  const part = partOf[vertex];
  return {
    clip: clipTime.clip && clips.indexOf(clipTime.clip),
    time: clipTime.time,
    part,
    vertex: vertex - starts[part],
    metres,
  };
}

/** Whether two views give the vertex other weights, or blend them by another method. */
function differs(views: readonly View[], part: number, vertex: number): boolean {
  const change: Blend = new Map();
  for (const [side, view] of views.entries()) {
    const influences = view.influences[part];
    if (!influences) return false;
    const { perVertex, slots, weights } = influences;
    for (let i = vertex * perVertex; i < (vertex + 1) * perVertex && weights[i] !== 0; i++) {
      addWeight(change, slots[i], side === 0 ? weights[i] : -weights[i]);
    }
  }
  // One joint alone moves a vertex the same way by either method.
  if (change.size > 1 && dualWeightOf(views[0], part, vertex) !== dualWeightOf(views[1], part, vertex)) return true;
  return [...change.values()].some((weight) => Math.abs(weight) > SAME_WEIGHT);
}
