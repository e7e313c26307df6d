import type { Model } from '../../main/service/protocol.js';
import { storedBindPose } from '../../shared/animation/bind-pose.js';
import { createPose, type Pose } from '../../shared/animation/pose.js';
import { rangeOfMotionClip } from '../../shared/humanoid/range-of-motion.js';
import { sampledBounds } from '../../shared/inspect/extent.js';
import { type Bounds, diagonalOf } from '../../shared/math/bounds.js';
import type { Clip } from '../../shared/rig/clip.js';
import { lodCountOf, partsToDraw } from '../../shared/rig/levels.js';
import type { Part } from '../../shared/rig/rig.js';
import { bodyNodeOf, buildSkeleton, controlsOf, type Skeleton } from '../../shared/rig/skeleton.js';
import { createView } from '../../shared/skin/view.js';

/** One revision of a document, with what the page derives from it once. */
export interface Character extends Model {
  /** Those of its views: the Rig's own, and any levels of detail that are in no scene. */
  readonly parts: readonly Part[];
  readonly lodCount: number;
  readonly skeleton: Skeleton;
  /** 1 for each bone that moves no skin and only steers others. */
  readonly controls: Uint8Array;
  readonly restPose: Pose;
  readonly bindPose: Pose;
  /** The Rig's clips under their own indices, then the range of motion if the rig has one. */
  readonly clips: readonly Clip[];
  readonly restBounds: Bounds;
  /** The rest pose's diagonal, in metres. Never 0. */
  readonly size: number;
  /** The node that a following camera keeps in view, or -1. */
  readonly bodyNode: number;
}

/** The clip to show first. That is one which was opened with the character, or else an idle, which shows it best. */
export function openingClipOf(clips: readonly Clip[]): Clip | undefined {
  const idles = clips.filter((clip) => /idle/i.test(clip.name)).sort((a, b) => a.name.length - b.name.length);
  return (
    clips.find((clip) => clip.origin === 'attached') ??
    idles.at(0) ??
    clips.find((clip) => clip.end > clip.start) ??
    clips.at(0)
  );
}

export function characterOf(model: Model): Character {
  const { rig } = model;
  const restBounds = sampledBounds(createView(rig));
  const skeleton = buildSkeleton(rig);
  return {
    ...model,
    parts: partsToDraw(rig),
    lodCount: lodCountOf(rig),
    skeleton,
    controls: controlsOf(rig, skeleton),
    restPose: createPose(rig),
    bindPose: storedBindPose(rig),
    clips: rig.clips.concat(rangeOfMotionClip(rig) ?? []),
    restBounds,
    size: diagonalOf(restBounds) || 1,
    bodyNode: bodyNodeOf(rig),
  };
}
