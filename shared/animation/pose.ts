import { valueAt } from '../curve/evaluate.js';
import { ROTATION, SCALE, TRANSFORM_SIZE, TRANSLATION } from '../math/transform.js';
import { type Clip, sampleTrack, type Track } from '../rig/clip.js';
import type { Constraints, Nodes, Rig } from '../rig/rig.js';
import { solveConstraint } from './constraints.js';
import { matrixKernel } from './kernel/matrices.js';
import { type Packed, packedOf, sampleTable } from './key-tables.js';

/** The state of every node, by node number. Doubles, so that long chains do not gather rounding error. */
export interface Pose {
  /** Transforms relative to the parent, laid out as in math/transform.ts. */
  readonly locals: Float64Array;
  /** Morph weights; a node's run starts at `rig.nodes.morphStarts[node]`. */
  readonly morphs: Float64Array;
  /** 1 for a node that is not drawn, since the file or the clip hides it or a node above it. It is posed all the same. */
  readonly hidden: Uint8Array;
  /** 4×4 world matrices, derived from `locals` by `updateWorlds`. */
  readonly worlds: Float64Array;
}

export const PROPERTY_OFFSETS = { translation: TRANSLATION, rotation: ROTATION, scale: SCALE } as const;

/** The property's components where nothing animates them. */
export function restValueOf({ nodes }: Rig, { node, property }: Pick<Track, 'node' | 'property'>): number[] {
  if (property === 'weights')
    return [...nodes.restMorphs.subarray(nodes.morphStarts[node], nodes.morphStarts[node + 1])];
  const start = node * TRANSFORM_SIZE + PROPERTY_OFFSETS[property];
  const { restLocals } = nodes;
  const value = [restLocals[start], restLocals[start + 1], restLocals[start + 2]];
  if (property === 'rotation') value.push(restLocals[start + 3]);
  return value;
}

/** A new pose, at rest as the file stores it: no constraint is solved. */
export function createPose(rig: Rig): Pose {
  const { restLocals, restMorphs, count } = rig.nodes;
  const pose = {
    locals: restLocals.slice(),
    morphs: restMorphs.slice(),
    hidden: new Uint8Array(count),
    worlds: new Float64Array(count * 16),
  };
  sampleHidden(rig, null, 0, pose.hidden);
  composeWorlds(rig, pose);
  return pose;
}

/** What is the same in every frame of one clip on one hierarchy. In many clips, that is most tracks. */
interface Base {
  tracks: readonly Track[];
  packed: Packed;
  readonly locals: Float64Array;
  readonly hidden: Uint8Array;
}

/** For the clip that was last sampled, so that memory does not grow with the clips. */
const bases = new WeakMap<Nodes, Base>();
const NO_TRACKS: readonly Track[] = [];

function baseOf(rig: Rig, tracks: readonly Track[]): Base {
  const base = bases.get(rig.nodes) ?? createBase(rig);
  if (base.tracks !== tracks) {
    base.packed = packedOf(tracks, offsetOf);
    base.tracks = tracks;
    base.locals.set(rig.nodes.restLocals);
    sampleTable(base.packed.constants, 0, base.locals);
  }
  return base;
}

function createBase(rig: Rig): Base {
  const { restLocals, count } = rig.nodes;
  const hidden = new Uint8Array(count);
  sampleHidden(rig, null, 0, hidden);
  const base = { tracks: NO_TRACKS, packed: packedOf(NO_TRACKS, offsetOf), locals: restLocals.slice(), hidden };
  bases.set(rig.nodes, base);
  return base;
}

/** Sets all but `worlds` to the clip at that time, and to rest where it has no track or there is no clip. */
export function samplePose(rig: Rig, clip: Clip | null, seconds: number, pose: Pose): void {
  const { locals, morphs, hidden } = pose;
  const base = baseOf(rig, clip?.tracks ?? NO_TRACKS);
  locals.set(base.locals);
  if (morphs.length > 0) morphs.set(rig.nodes.restMorphs);
  if (clip?.visibility) sampleHidden(rig, clip, seconds, hidden);
  else hidden.set(base.hidden);
  const { tables, unpacked } = base.packed;
  for (let i = 0; i < tables.length; i++) sampleTable(tables[i], seconds, locals);
  for (let i = 0; i < unpacked.length; i++) {
    const track = unpacked[i];
    if (track.property === 'weights') sampleTrack(track, seconds, morphs, rig.nodes.morphStarts[track.node]);
    else sampleTrack(track, seconds, locals, offsetOf(track));
  }
}

/** The clip as `samplePose` plays it. */
export const packedClipOf = ({ tracks }: Clip): Packed => packedOf(tracks, offsetOf);

/** Writes `Pose.hidden`. */
export function sampleHidden({ nodes }: Rig, clip: Clip | null, seconds: number, hidden: Uint8Array): void {
  hidden.set(nodes.restHidden);
  const tracks = clip?.visibility;
  for (let i = 0; tracks && i < tracks.length; i++)
    hidden[tracks[i].node] = Number(valueAt(tracks[i].curve, seconds) === 0);
  if (!hidden.includes(1)) return;
  const { order, parents } = nodes;
  for (let i = 0; i < order.length; i++) if (parents[order[i]] >= 0) hidden[order[i]] |= hidden[parents[order[i]]];
}

/** Where a track that moves a node writes in `locals`. Comparing is far quicker than a look-up by name. */
const offsetOf = ({ node, property }: Track): number =>
  node * TRANSFORM_SIZE + (property === 'rotation' ? ROTATION : property === 'scale' ? SCALE : TRANSLATION);

/** Brings `worlds` up to date with `locals`, in which constraints first replace the rotations of their nodes. */
export function updateWorlds(rig: Rig, pose: Pose): void {
  compose(rig.nodes, rig.constraints.order, rig.constraints.solved, pose);
}

/** As `updateWorlds` without constraints, for a pose that the file states, such as the bind pose. */
export function composeWorlds(rig: Rig, pose: Pose): void {
  compose(rig.nodes, rig.nodes.order, NO_CONSTRAINTS, pose);
}

const NO_CONSTRAINTS: Constraints['solved'] = [];

function compose(nodes: Nodes, order: Uint32Array, solved: Constraints['solved'], pose: Pose): void {
  const kernel = matrixKernel(nodes.count);
  kernel.loadNodes(order, nodes.parents, pose.locals);
  let done = 0;
  for (let i = 0; i < solved.length; i++) {
    kernel.compose(done, solved[i].after);
    done = solved[i].after;
    solveConstraint(nodes, solved[i], kernel.locals.all, kernel.worlds.all);
  }
  kernel.compose(done, order.length);
  kernel.worlds.copyTo(pose.worlds);
  if (solved.length > 0) kernel.locals.copyTo(pose.locals);
}
