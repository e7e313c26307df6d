import { valueAt } from '../curve/evaluate.js';
import { IDENTITY_MATRIX, ROTATION, SCALE, SHEAR, TRANSFORM_SIZE, TRANSLATION } from '../math/transform.js';
import { type Clip, sampleTrack, type Track } from '../rig/clip.js';
import type { Rig } from '../rig/rig.js';
import { solveConstraint } from './constraints.js';
import { packedOf, sampleTable } from './key-tables.js';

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

/** Sets all but `worlds` to the clip at that time, and to rest where it has no track or there is no clip. */
export function samplePose(rig: Rig, clip: Clip | null, seconds: number, pose: Pose): void {
  const { locals, morphs } = pose;
  locals.set(rig.nodes.restLocals);
  morphs.set(rig.nodes.restMorphs);
  sampleHidden(rig, clip, seconds, pose.hidden);
  if (!clip) return;
  const { tables, unpacked } = packedOf(clip.tracks, offsetOf);
  for (let i = 0; i < tables.length; i++) sampleTable(tables[i], seconds, locals);
  for (let i = 0; i < unpacked.length; i++) {
    const track = unpacked[i];
    if (track.property === 'weights') sampleTrack(track, seconds, morphs, rig.nodes.morphStarts[track.node]);
    else sampleTrack(track, seconds, locals, offsetOf(track));
  }
}

/** The clip as `samplePose` plays it. */
export const packedClipOf = ({ tracks }: Clip): ReturnType<typeof packedOf> => packedOf(tracks, offsetOf);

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
  const { solved, order } = rig.constraints;
  let done = 0;
  for (let i = 0; i < solved.length; i++) {
    composeRun(rig, pose, order, done, solved[i].after);
    done = solved[i].after;
    solveConstraint(rig.nodes, solved[i], pose.locals, pose.worlds);
  }
  composeRun(rig, pose, order, done, order.length);
}

/** As `updateWorlds` without constraints, for a pose that the file states, such as the bind pose. */
export function composeWorlds(rig: Rig, pose: Pose): void {
  composeRun(rig, pose, rig.nodes.order, 0, rig.nodes.count);
}

/**
 * Each world matrix is its parent's × `composeMatrix` of its local transform. That is written out here, because this
 * runs for every node of every frame and is several times faster with its numbers in registers.
 */
function composeRun(rig: Rig, { locals, worlds }: Pose, order: Uint32Array, first: number, end: number): void {
  const { parents } = rig.nodes;
  for (let i = first; i < end; i++) {
    const node = order[i];
    const from = node * TRANSFORM_SIZE;
    const x = locals[from + ROTATION];
    const y = locals[from + ROTATION + 1];
    const z = locals[from + ROTATION + 2];
    const w = locals[from + ROTATION + 3];
    const lengthSquared = x * x + y * y + z * z + w * w;
    const k = lengthSquared > 0 ? 2 / lengthSquared : 0;
    const sx = locals[from + SCALE];
    const sy = locals[from + SCALE + 1];
    const sz = locals[from + SCALE + 2];
    // The local matrix has the columns a, b, c and t.
    const ax = (1 - k * (y * y + z * z)) * sx;
    const ay = k * (x * y + z * w) * sx;
    const az = k * (x * z - y * w) * sx;
    let bx = k * (x * y - z * w) * sy;
    let by = (1 - k * (x * x + z * z)) * sy;
    let bz = k * (y * z + x * w) * sy;
    let cx = k * (x * z + y * w) * sz;
    let cy = k * (y * z - x * w) * sz;
    let cz = (1 - k * (x * x + y * y)) * sz;
    const xy = locals[from + SHEAR];
    const xz = locals[from + SHEAR + 1];
    const yz = locals[from + SHEAR + 2];
    if (xy !== 0 || xz !== 0 || yz !== 0) {
      cx += ax * xz + bx * yz;
      cy += ay * xz + by * yz;
      cz += az * xz + bz * yz;
      bx += ax * xy;
      by += ay * xy;
      bz += az * xy;
    }
    const tx = locals[from + TRANSLATION];
    const ty = locals[from + TRANSLATION + 1];
    const tz = locals[from + TRANSLATION + 2];

    const parent = parents[node];
    const above = parent < 0 ? IDENTITY_MATRIX : worlds;
    const start = parent < 0 ? 0 : parent * 16;
    for (let row = 0, to = node * 16; row < 3; row++, to++) {
      const p = above[start + row];
      const q = above[start + row + 4];
      const r = above[start + row + 8];
      worlds[to] = p * ax + q * ay + r * az;
      worlds[to + 4] = p * bx + q * by + r * bz;
      worlds[to + 8] = p * cx + q * cy + r * cz;
      worlds[to + 12] = p * tx + q * ty + r * tz + above[start + row + 12];
    }
    worlds[node * 16 + 3] = worlds[node * 16 + 7] = worlds[node * 16 + 11] = 0;
    worlds[node * 16 + 15] = 1;
  }
}
