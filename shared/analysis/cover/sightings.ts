// Where covered surfaces come through, over the clips, the range of motion and the morphs.

import { append, groupBy } from '../../groups.js';
import { rangeOfMotionFor, rangeOfMotionSteps } from '../../humanoid/range-of-motion.js';
import { morphNamesOf } from '../../rig/rig.js';
import { poseView } from '../../skin/view.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { deformationOf } from '../deformation/deformation.js';
import { morphFaultsOf } from '../geometry/morph-range.js';
import { keysOf, tracksByNode } from '../motion/track-keys.js';
import { AT_REST, type ClipTime, hasMotion } from '../sweep/frames.js';
import { type Binding, createSkinner, type Skinner } from '../sweep/skinner.js';
import { sweep } from '../sweep/sweep.js';
import { type Cover, cornersOver, coversOf } from './cover.js';
import { findPokes, type Poke } from './poke-finder.js';

/** A poke, and when it shows. */
export interface Sighting extends Poke {
  readonly cover: Cover;
  readonly clipTime: ClipTime;
  /** At rest, the morph of the inner mesh that is at full weight. */
  readonly morph?: number;
  /** The parts of its deepest probe, and of the face that covered that. */
  readonly inner: number;
  readonly outer: number;
}

/** Every vertex, numbered as in the BindSpaceMesh. */
export const wholeSkinner = (analysis: RigAnalysis, binding: Binding): Skinner =>
  createSkinner(analysis, [{ binding, vertices: [...bindSpaceMeshOf(analysis).partOf.keys()], withMorphs: true }]);

const skinnerOf = cached((analysis) => wholeSkinner(analysis, deformationOf(analysis).binding));

export interface SweepOptions {
  /** Of all vertices. The default skins as the deformation rules do. */
  readonly skinner?: Skinner;
  readonly covers?: readonly Cover[];
  /** False passes over a frame, with no lines of sight. */
  isWanted?(cover: Cover, positions: Float32Array, clipTime: ClipTime): boolean;
}

/** Visits, in order, each of the frames in which something shows. */
export function sweepPokes(
  analysis: RigAnalysis,
  frames: readonly ClipTime[],
  visit: (sightings: readonly Sighting[]) => void,
  { skinner, covers = [...coversOf(analysis).values()], isWanted = () => true }: SweepOptions = {},
): void {
  if (covers.length === 0) return;
  const used = skinner ?? skinnerOf(analysis);
  sweep(analysis.progress, frames, (clipTime) => {
    used.skinAt(clipTime);
    const positions = drawnPositions(analysis, used);
    const found = covers
      .filter((cover) => isWanted(cover, positions, clipTime))
      .flatMap((cover) => findPokes(cover, positions).map((poke) => sighted(analysis, cover, poke, clipTime)));
    if (found.length > 0) visit(found);
  });
}

function drawnPositions(analysis: RigAnalysis, { view, positions: [positions] }: Skinner): Float32Array {
  const { starts } = bindSpaceMeshOf(analysis);
  for (const [part, { node }] of analysis.rig.parts.entries()) {
    if (view.pose.hidden[node]) positions.fill(Number.NaN, starts[part] * 3, starts[part + 1] * 3);
  }
  return positions;
}

function sighted(analysis: RigAnalysis, cover: Cover, poke: Poke, clipTime: ClipTime): Sighting {
  const { partOf } = bindSpaceMeshOf(analysis);
  const [probe] = poke.probes;
  return {
    ...poke,
    cover,
    clipTime,
    inner: partOf[cover.probes[probe]],
    outer: partOf[cornersOver(cover, probe)[0]],
  };
}

/**
 * The clips' sound frames, and the poses that a body can take, since the game may bend joints that the clips do not.
 * Each of those is also taken halfway, as a full bend may fold what shows out of sight.
 */
export function judgedFramesOf(analysis: RigAnalysis): ClipTime[] {
  const times = rangeOfMotionSteps(analysis.rig).flatMap(({ start, peak, reachable }) =>
    reachable ? [(start + peak) / 2, peak] : [],
  );
  const clip = rangeOfMotionFor(analysis.rig, times);
  const poses = times.map((time) => ({ clip, time }));
  return [...(hasMotion(analysis) ? deformationOf(analysis).frames : []), ...poses];
}

/** Each morph that moves a covered probe, at full weight and with its namesakes on other meshes, as a game would set it. */
export function morphPokes(analysis: RigAnalysis): Sighting[][] {
  const { rig } = analysis;
  const { partOf, starts } = bindSpaceMeshOf(analysis);
  const { morphStarts, order } = rig.nodes;
  const morphs = [...order].flatMap((node) => morphNamesOf(rig, node).map((name, morph) => ({ node, morph, name })));
  const namesakes = groupBy(morphs, ({ name }) => name);
  const isBroken = new Set(morphFaultsOf(analysis).map(({ node, morph }) => morphNamesOf(rig, node)[morph]));
  // One that a clip plays may be a corrective, which fits only the pose that it is played in.
  const isPlayed = ({ node, morph }: (typeof morphs)[number]): boolean =>
    (tracksByNode(analysis).get(node) ?? []).some(
      (track) =>
        track.property === 'weights' &&
        keysOf(analysis, track).values.some(
          (value, at) => value !== 0 && at % (morphStarts[node + 1] - morphStarts[node]) === morph,
        ),
    );

  return [...coversOf(analysis).values()].flatMap((cover) => {
    const moved = new Map<string, number[]>();
    for (const probe of cover.movable) {
      const vertex = cover.probes[probe];
      const { node, geometry } = rig.parts[partOf[vertex]];
      const own = vertex - starts[partOf[vertex]];
      for (const morph of geometry.morphs?.morphs.subarray(
        geometry.morphs.starts[own],
        geometry.morphs.starts[own + 1],
      ) ?? [])
        append(moved, morphNamesOf(rig, node)[morph], probe);
    }
    return [...moved].map(([name, probes]) => {
      const all = namesakes.get(name) ?? [];
      if (isBroken.has(name) || all.some(isPlayed)) return [];
      const skinner = skinnerOf(analysis);
      poseView(skinner.view, null, 0);
      for (const { node, morph } of all) skinner.view.pose.morphs[morphStarts[node] + morph] = 1;
      skinner.skin();
      return findPokes(cover, drawnPositions(analysis, skinner), probes).flatMap((poke) => {
        const sighting = sighted(analysis, cover, poke, AT_REST);
        const morph = morphNamesOf(rig, rig.parts[sighting.inner].node).indexOf(name);
        return morph < 0 ? [] : { ...sighting, morph };
      });
    });
  });
}
