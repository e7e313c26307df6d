// Where a coarser level of detail parts from the first in motion.
import { groupBy, maxBy, startsOf, sumBy } from '../../groups.js';
import { isReachable } from '../../humanoid/range-of-motion.js';
import { pointAt } from '../../math/space.js';
import { TriangleBvh } from '../../math/triangle-bvh.js';
import type { Clip } from '../../rig/clip.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { correctedSkinsOf } from '../bind/diagnosis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { scaleFaultsOf } from '../motion/scale-faults.js';
import type { Displacement } from '../sweep/displacement.js';
import { AT_REST, type ClipTime, distinctFramesOf, hasMotion, rangeOfMotion, sweptClipsOf } from '../sweep/frames.js';
import { PARTING, partingOf, type Ties } from '../sweep/metrics/parting.js';
import { createSkinner, storedBinding } from '../sweep/skinner.js';
import { sweepMetric } from '../sweep/sweep.js';
import { type CoarseLevel, coarseLevelsOf, firstLevelOf, type Tie } from './levels.js';

export interface LodMismatch {
  readonly lod: number;
  /** From the first level's surface, beyond their gap at rest, in the frame where most skin is farthest off. */
  readonly displacement: Displacement;
  /** Those that are off in that frame, the farthest first, and their fraction of the level's area. */
  readonly ties: readonly Tie[];
  readonly fraction: number;
  /** The nodes of the meshes that are off in any frame. */
  readonly meshNodes: readonly number[];
}

/** Decimation leaves a few vertices astray, as between the thighs. Less than this fraction of a level's area is no more than that. */
const LEAST_AREA = 0.01;

export const lodMismatchesOf = cached((analysis): LodMismatch[] => {
  const levels = coarseLevelsOf(analysis).filter(({ ties }) => ties.length > 0);
  if (levels.length === 0) return [];
  // Keys in another scale pull every joint apart, and would part any two sets of weights.
  const misscaled = new Set(scaleFaultsOf(analysis).map(({ clip }) => clip));
  const clips = sweptClipsOf(analysis).filter((clip) => !misscaled.has(clip));
  const played = [AT_REST, ...reachableIn(analysis, clips)];
  // The game may move joints that these clips do not.
  const others = hasMotion(analysis) ? reachableIn(analysis, rangeOfMotion(analysis)) : [];
  return levels.flatMap(
    (level) => findMismatch(analysis, level, played) ?? findMismatch(analysis, level, others) ?? [],
  );
});

/** All their frames, where nothing is known of how this body moves. */
function reachableIn({ rig }: RigAnalysis, clips: readonly Clip[]): ClipTime[] {
  const frames = distinctFramesOf(clips);
  const reachable = frames.filter((frame) => isReachable(rig, frame));
  return reachable.length > 0 ? reachable : frames;
}

/**
 * Every frame is searched for where the skin of each joint parts most from its place on the first level. Skin that has
 * only slid along the surface looks the same, so those frames are then measured to the nearest point of that.
 */
function findMismatch(analysis: RigAnalysis, level: CoarseLevel, frames: readonly ClipTime[]): LodMismatch | null {
  if (frames.length === 0) return null;
  const groups = [...groupBy(level.ties, ({ joint }) => joint).values()];
  const ties = groups.flat();
  const first = firstLevelOf(analysis);
  const surface = [...new Set(first)].sort((a, b) => a - b);
  const places = new Map(surface.map((vertex, place) => [vertex, place]));
  const triangles = first.map((vertex) => places.get(vertex) ?? 0);
  // Both by one method, so that only their weights differ.
  const binding = { ...storedBinding(analysis, correctedSkinsOf(analysis)), method: 'linear' } as const;
  const skinner = createSkinner(analysis, [
    { binding, vertices: ties.map(({ vertex }) => vertex) },
    { binding, vertices: surface },
  ]);
  const input: Ties = {
    starts: startsOf(groups.map(({ length }) => length)),
    corners: Uint32Array.from(
      ties.flatMap(({ hit }) => [...triangles.subarray(hit.triangle * 3, hit.triangle * 3 + 3)]),
    ),
    fractions: Float32Array.from(ties.flatMap(({ hit }) => hit.corners)),
    slacks: Float32Array.from(ties, ({ slack }) => slack),
  };
  const peaks = groups.map(() => ({ metres: 0, clipTime: AT_REST }));
  sweepMetric(analysis, skinner, PARTING, input, frames, (clipTime, values) => {
    for (const [group, metres] of values.entries())
      if (metres > peaks[group].metres) peaks[group] = { metres, clipTime };
  });

  const fractionOf = (some: readonly { tie: Tie }[]): number => sumBy(some, ({ tie }) => tie.area) / level.area;
  const [own, full] = skinner.positions;
  let bvh: TriangleBvh | undefined;
  const found = [...new Set(peaks.flatMap(({ metres, clipTime }) => (metres > 0 ? clipTime : [])))].flatMap(
    (clipTime) => {
      skinner.skinAt(clipTime);
      const parted = ties.flatMap((tie, at) => (partingOf(input, skinner.positions, at) > 0 ? { tie, at } : []));
      if (fractionOf(parted) < LEAST_AREA) return [];
      bvh ??= new TriangleBvh(full, triangles);
      bvh.moveTo(full);
      const off = parted.flatMap(({ tie, at }) => {
        const distance = bvh?.closest(pointAt(own, at), Infinity)?.distance ?? 0;
        return distance > tie.slack ? { tie, metres: distance - tie.hit.distance } : [];
      });
      return fractionOf(off) < LEAST_AREA ? [] : { clipTime, off: off.sort((a, b) => b.metres - a.metres) };
    },
  );
  if (found.length === 0) return null;
  const { clipTime, off } = maxBy(found, (frame) => sumBy(frame.off, ({ tie, metres }) => tie.area * metres));
  const { partOf } = bindSpaceMeshOf(analysis);
  const nodeOf = ({ tie }: { tie: Tie }): number => analysis.rig.parts[partOf[tie.vertex]].node;
  return {
    lod: level.lod,
    displacement: { metres: off[0].metres, clipTime },
    ties: off.map(({ tie }) => tie),
    fraction: fractionOf(off),
    meshNodes: [...new Set([off, ...found.map((frame) => frame.off)].flat().map(nodeOf))],
  };
}
