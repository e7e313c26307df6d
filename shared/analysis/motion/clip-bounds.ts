// The box that holds the skin through all clips. Engines cull a skinned mesh by the one that it has at rest.

import { maxBy } from '../../groups.js';
import { type Bounds, emptyBounds, enclose } from '../../math/bounds.js';
import type { Clip } from '../../rig/clip.js';
import { frameCount } from '../../rig/frames.js';
import { cached } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import type { Displacement } from '../sweep/displacement.js';
import { AT_REST, type ClipTime, framesOf, withinSweepLimits } from '../sweep/frames.js';
import { createSkinner, type Skinner, weightsBinding } from '../sweep/skinner.js';
import { sweep } from '../sweep/sweep.js';
import { soundWeightsOf } from '../weights/flaws.js';
import { clipOffsetsOf } from './offsets.js';
import { proxyVerticesOf } from './proxy-skin.js';
import { scaleFaultsOf } from './scale-faults.js';

/** As a fraction of the model's size. Any arm swings out of the box, but the body is then still in view. */
const MAX_OUTSIDE = 0.6;

export interface ClipBounds {
  /** In world space, for the rest pose and every clip. */
  readonly needed: Bounds;
  /** How far the skin gets outside its box at rest. */
  readonly displacement: Displacement;
  /** Those that take it far out. */
  readonly clips: ReadonlySet<Clip>;
}

/** How far a box reaches along -x, -y, -z, +x, +y and +z. */
const reachesOf = ({ min, max }: Bounds): number[] => [...min.map((part) => -part), ...max];

function boundsAt(skinner: Skinner, frame: ClipTime, bounds = emptyBounds()): Bounds {
  skinner.skinAt(frame);
  return enclose(bounds, skinner.positions[0]);
}

export const clipBoundsOf = cached((analysis): ClipBounds | null => {
  const { rig } = analysis;
  if (rig.clips.length === 0 || !rig.parts.some(({ skin }) => skin >= 0)) return null;
  const { partOf, size } = bindSpaceMeshOf(analysis);
  const binding = weightsBinding(analysis, soundWeightsOf(analysis));
  const skinnerOf = (vertices: readonly number[]): Skinner =>
    createSkinner(analysis, [
      { binding, vertices: vertices.filter((v) => rig.parts[partOf[v]].skin >= 0), withMorphs: true },
    ]);

  // The outermost vertices of each joint find the frames that reach farthest, and the whole skin is measured at those.
  const proxy = skinnerOf(proxyVerticesOf(analysis));
  const atRest = reachesOf(boundsAt(proxy, AT_REST));
  // No vertex has a finite place at rest, so there is no box to leave.
  if (!atRest.every(Number.isFinite)) return null;
  const farthest = atRest.map(() => ({ metres: 0, clipTime: AT_REST }));
  const clips = new Set<Clip>();
  const misplaced = new Set(
    [...scaleFaultsOf(analysis), ...clipOffsetsOf(analysis).filter(({ harmless }) => !harmless)].map(
      ({ clip }) => clip,
    ),
  );
  const frames = framesOf(withinSweepLimits(analysis, rig.clips, frameCount).filter((clip) => !misplaced.has(clip)));
  sweep(analysis.progress, frames, (clipTime) => {
    for (const [side, reach] of reachesOf(boundsAt(proxy, clipTime)).entries()) {
      const metres = reach - atRest[side];
      if (metres > farthest[side].metres) farthest[side] = { metres, clipTime };
      if (metres > MAX_OUTSIDE * size && clipTime.clip) clips.add(clipTime.clip);
    }
  });
  if (clips.size === 0) return null;
  const whole = skinnerOf([...partOf.keys()]);
  const needed = farthest.reduce((bounds, { clipTime }) => boundsAt(whole, clipTime, bounds), boundsAt(whole, AT_REST));
  return { needed, displacement: maxBy(farthest, ({ metres }) => metres), clips };
});
