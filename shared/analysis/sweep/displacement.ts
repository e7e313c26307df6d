// How far a flaw moves the skin, and when.

import { append, startsOf } from '../../groups.js';
import { isReachable } from '../../humanoid/range-of-motion.js';
import type { RigAnalysis } from '../analysis.js';
import { correctedSkinsOf } from '../bind/diagnosis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { scaleFaultsOf } from '../motion/scale-faults.js';
import { AT_REST, type ClipTime, distinctFramesOf, motionOf, rangeOfMotion, sweptClipsOf } from './frames.js';
import { DISTANCE } from './metrics/distance.js';
import { type Binding, createSkinner, storedBinding } from './skinner.js';
import { sweepMetric } from './sweep.js';

export interface Displacement {
  readonly metres: number;
  readonly clipTime: ClipTime;
  /** The vertex that is farthest off, where any is. */
  readonly vertex?: number;
}

export interface DisplacementOptions {
  /**
   * Metres. A group that the clips leave within this is tried on the range of motion too, since the game may move
   * joints that these clips do not.
   */
  readonly least?: number;
  /** Leaves out the poses that a body cannot be relied on to take, unless nothing is known of how this one moves. */
  readonly reachable?: boolean;
}

/** A vertex under one binding, and the vertex that it should stay with under the other. */
export type Pair = readonly [number, number];

export const unmoved = (vertices: readonly number[]): Pair[] => vertices.map((vertex) => [vertex, vertex]);

/** A frame must be worse than the rest pose by more than rounding, so that a constant offset is reported at rest. */
const WORSE = 1.001;

/** For each group, the farthest that any of its pairs part, at rest and over the clips. */
export function maxDisplacement(
  analysis: RigAnalysis,
  groups: readonly (readonly Pair[])[],
  bindings: readonly [Binding, Binding],
  { least = 0, reachable = false }: DisplacementOptions = {},
): Displacement[] {
  if (groups.length === 0) return [];
  const clips = motionOf(analysis);
  const taken = (all: ClipTime[]): ClipTime[] =>
    reachable ? all.filter((frame) => isReachable(analysis.rig, frame)) : all;
  // Keys in another scale pull every joint apart, and would make any flaw look huge.
  const misscaled = new Set(scaleFaultsOf(analysis).map(({ clip }) => clip));
  const moving = distinctFramesOf(sweptClipsOf(analysis).filter((clip) => !misscaled.has(clip)));
  const known = taken(moving);
  const frames = [AT_REST, ...(known.length > 0 ? known : moving)];
  const displacements = displacementIn(analysis, groups, bindings, frames);
  const slight =
    clips === analysis.rig.clips ? [...displacements.keys()].filter((at) => displacements[at].metres < least) : [];
  if (slight.length === 0) return displacements;
  const again = slight.map((at) => groups[at]);
  for (const [i, displacement] of displacementIn(
    analysis,
    again,
    bindings,
    taken(distinctFramesOf(rangeOfMotion(analysis))),
  ).entries()) {
    if (displacement.metres >= least) displacements[slight[i]] = displacement;
  }
  return displacements;
}

/** For each group, the farthest that any of its pairs part in these frames, with every vertex skinned at each. */
export function displacementIn(
  analysis: RigAnalysis,
  groups: readonly (readonly Pair[])[],
  bindings: readonly [Binding, Binding],
  frames: readonly ClipTime[],
  withMorphs = false,
): Displacement[] {
  const displacements: Displacement[] = groups.map(() => ({ metres: 0, clipTime: AT_REST }));
  const pairs = groups.flat();
  if (pairs.length === 0) return displacements;
  const skinner = createSkinner(
    analysis,
    bindings.map((binding, side) => ({ binding, withMorphs, vertices: pairs.map((pair) => pair[side]) })),
  );
  const starts = startsOf(groups.map((group) => group.length));
  sweepMetric(analysis, skinner, DISTANCE, { starts }, frames, (clipTime, values) => {
    for (let group = 0; group < groups.length; group++) {
      const metres = values[group * 2];
      if (!(metres > displacements[group].metres * (displacements[group].clipTime.clip ? 1 : WORSE))) continue;
      displacements[group] = { metres, clipTime, vertex: pairs[values[group * 2 + 1]][0] };
    }
  });
  return displacements;
}

/** Some slots of one skin. */
export interface Slots {
  readonly skin: number;
  readonly slots: readonly number[];
}

/** For each group of slots, how far its vertices are from where the corrected skin has them. */
export function slotDisplacement(
  analysis: RigAnalysis,
  groups: readonly Slots[],
  frames?: readonly ClipTime[],
): Displacement[] {
  if (groups.length === 0) return [];
  const { rig } = analysis;
  const { starts } = bindSpaceMeshOf(analysis);
  const groupsOfSlots = rig.skins.map(() => new Map<number, number[]>());
  for (const [group, { skin, slots }] of groups.entries()) {
    for (const slot of slots) append(groupsOfSlots[skin], slot, group);
  }
  const members = groups.map(() => new Set<number>());
  for (const [part, { skin, geometry }] of rig.parts.entries()) {
    const { perVertex, slots, weights } = geometry.influences;
    for (let i = 0; skin >= 0 && i < slots.length; i++) {
      if (!(weights[i] > 0)) continue;
      for (const group of groupsOfSlots[skin].get(slots[i]) ?? []) {
        members[group].add(starts[part] + Math.floor(i / perVertex));
      }
    }
  }
  const pairs = members.map((vertices) => unmoved([...vertices]));
  const bindings = [storedBinding(analysis, rig.skins), storedBinding(analysis, correctedSkinsOf(analysis))] as const;
  return frames ? displacementIn(analysis, pairs, bindings, frames) : maxDisplacement(analysis, pairs, bindings);
}
