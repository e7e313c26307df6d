import type { RigAnalysis } from '../analysis/analysis.js';
import { createAnalysis } from '../analysis/analysis.js';
import { bindSpaceMeshOf, numberVertices, visibleMetres } from '../analysis/bind-space-mesh.js';
import { gapOf, trackDisplacement } from '../analysis/motion/track-displacement.js';
import { keysOf, sampleAt } from '../analysis/motion/track-keys.js';
import { type Displacement, maxDisplacement, unmoved } from '../analysis/sweep/displacement.js';
import { storedBinding } from '../analysis/sweep/skinner.js';
import type { FindingPose } from '../checks/finding.js';
import { clipTimeFields } from '../checks/wording.js';
import { bindMeshes, withEmptyWeights } from '../edit/bind/bind.js';
import type { RigPatch } from '../edit/patch.js';
import { applyPatch } from '../edit/patch.js';
import { InputError } from '../errors.js';
import { maxBy, sampleEvenly } from '../groups.js';
import { withAllParts } from '../rig/levels.js';
import type { OpenedFile, Rig } from '../rig/rig.js';
import { withoutMeshes } from '../rig/shown-meshes.js';
import { objectionTo, placeKindOf, type Refusal, type RepairOptions } from './guard.js';
import type { RepairRequest } from './offers.js';
import { repairOf } from './offers.js';
import type { RepairPatch } from './repair.js';

export interface Repaired {
  /** The same object where there was nothing to repair. */
  readonly opened: OpenedFile;
  /** A sentence each. Empty where there was nothing to repair. */
  readonly changes: string[];
  readonly moved: Moved | null;
}

/** A flaw may stand out only once a worse one is mended, as a joint's gap does in a loop. A further pass mends that too. */
const MAX_PASSES = 3;

/**
 * The file with findings of one rule repaired. `options` are those of the check. Refuses with an InputError, as it does
 * where the result would be no better, or worse in any other way.
 */
export async function applyRepairs(
  opened: OpenedFile,
  requests: readonly RepairRequest[],
  options: RepairOptions = {},
): Promise<Repaired> {
  const [{ rule }] = requests;
  const placeKind = placeKindOf(requests[0]);
  const places = requests.flatMap((request) => request.members ?? request);
  const off = (repairOf(rule).followsOutfit && options.off) || [];
  const shown = (file: OpenedFile): OpenedFile =>
    off.length > 0 ? { ...file, rig: withoutMeshes(file.rig, off) } : file;
  const source = shown(opened);
  const analysis = createAnalysis(source, options);
  const patches: RepairPatch[] = [];
  let [repaired, worn, objection]: [OpenedFile, OpenedFile, Refusal | null] = [opened, source, null];
  while (patches.length < MAX_PASSES) {
    const patch = repairOf(rule).patch(repaired === opened ? analysis : createAnalysis(worn, options), places);
    const next = patch.changes.length > 0 ? await applyPatch(repaired, withAllOn(worn.rig, patch)) : repaired;
    if (next === repaired) break;
    [repaired, worn] = [next, shown(next)];
    patches.push(patch);
    const moves = patches.map((each) => measureMoved(analysis, each, worn.rig));
    const moved = maxBy(moves, (each) => each?.metres ?? 0);
    const distances = { movedMetres: moved?.metres ?? 0, visibleMetres: visibleMetres(analysis) };
    const editedClips = patches.flatMap(({ curves }) => [...(curves?.keys() ?? [])]);
    const whole = off.length > 0 ? { source: opened, repaired } : undefined;
    objection = await objectionTo(
      { rule, placeKind, source, repaired: worn, whole, editedClips, ...distances },
      options,
    );
    if (!objection) return { opened: repaired, changes: patches.flatMap(({ changes }) => changes), moved };
  }
  if (objection) throw objection;
  return { opened, changes: [], moved: null };
}

/** A patch made for the meshes that are on, with its vertices numbered over all meshes. */
function withAllOn(rig: Rig, patch: RigPatch): RigPatch {
  if (!rig.switchedOff || !patch.influences) return patch;
  const [on, all] = [rig, withoutMeshes(rig, [])].map((each) => withAllParts(each).parts);
  const [{ starts, partOf }, whole] = [on, all].map(numberVertices);
  const startOf = new Map(all.map((part, at) => [part, whole.starts[at]]));
  const renumbered = (vertex: number): number =>
    vertex - starts[partOf[vertex]] + (startOf.get(on[partOf[vertex]]) ?? 0);
  return { ...patch, influences: new Map([...patch.influences].map(([vertex, row]) => [renumbered(vertex), row])) };
}

export const applyRepair = (opened: OpenedFile, request: RepairRequest, options?: RepairOptions): Promise<Repaired> =>
  applyRepairs(opened, [request], options);

/** The file with weights on every mesh that had none. There is no finding to judge it by. Refuses where it binds nothing. */
export async function applyBind(opened: OpenedFile): Promise<Repaired> {
  const analysis = createAnalysis(opened);
  const { changes, left, ...patch } = bindMeshes(analysis);
  if (changes.length === 0) throw new InputError(['No mesh needs weights.', ...left].join(' '));
  const bound = await applyPatch(opened, patch);
  return { opened: bound, changes: [...changes, ...left], moved: measureMoved(analysis, patch, bound.rig) };
}

/** Where the skin is farthest from where it was, as authored. */
export interface Moved {
  readonly metres: number;
  readonly pose: FindingPose;
  /** Its place in the Rig. Null at rest, and in the range of motion of a rig that has no clips. */
  readonly clip: number | null;
  readonly time: number;
}

/** As a fraction of the model's size: float32 skinning is no surer than this. */
const ROUNDING = 1e-5;

/** Null where no vertex moves. A clip that only starts earlier has moved none. */
function measureMoved(analysis: RigAnalysis, patch: RigPatch, after: Rig): Moved | null {
  const displacements = [...skinDisplacements(analysis, patch, after), ...trackDisplacements(analysis, patch, after)];
  const worst = maxBy(displacements, ({ metres }) => metres);
  if (!(worst?.metres > ROUNDING * bindSpaceMeshOf(analysis).size)) return null;
  const { pose, clip = null, time = 0 } = clipTimeFields(analysis, worst.clipTime);
  return { metres: worst.metres, pose, clip, time };
}

function skinDisplacements(before: RigAnalysis, patch: RigPatch, after: Rig): Displacement[] {
  const { influences, jointRemaps, newSkins = [] } = patch;
  const { partOf } = bindSpaceMeshOf(before);
  const bound = new Set(
    [...(influences?.keys() ?? [])].map((vertex) => partOf[vertex]).filter((part) => before.rig.parts[part].skin < 0),
  );
  // A part that was rigid moved as a skinned one without weights does.
  const analysis = bound.size > 0 ? withEmptyWeights(before, bound, newSkins) : before;
  const { parts, skins } = analysis.rig;
  // A shortened list keeps each vertex on its joints.
  const isReordered = (vertex: number): boolean => jointRemaps?.get(parts[partOf[vertex]].skin)?.slots === null;
  const vertices = [...(influences?.keys() ?? []), ...(jointRemaps ? [...partOf.keys()].filter(isReordered) : [])];
  if (vertices.length === 0) return [];
  const bindings = [
    storedBinding(analysis, skins),
    storedBinding({ ...analysis, rig: withAllParts(after) }, after.skins),
  ] as const;
  return maxDisplacement(analysis, [unmoved(vertices)], bindings);
}

/** A flip shows only between keys. */
const PROBES = [0, 0.25, 0.47, 0.5, 0.53, 0.75];
const MAX_PROBE_TIMES = 64;

function trackDisplacements(analysis: RigAnalysis, { curves }: RigPatch, after: Rig): Displacement[] {
  return analysis.rig.clips.flatMap((clip, index) => {
    const pairs = clip.tracks.flatMap((track, at) =>
      curves?.get(index)?.has(at) ? { track, corrected: after.clips[index].tracks[at] } : [],
    );
    const peaks = pairs.flatMap(({ track, corrected }) => {
      // A frame that is added has no earlier place to have moved from.
      const keys = [...keysOf(analysis, corrected).times].filter((time) => time <= clip.end);
      const times = keys.flatMap((time, key) =>
        PROBES.map((fraction) => time + ((keys[key + 1] ?? time) - time) * fraction),
      );
      const [then, now] = [track, corrected].map((version) => sampleAt(analysis, version, times));
      const gap = gapOf(analysis, track);
      const gaps = times.map((_, at) => gap(then, at, now, at));
      const widest = [...times.keys()].filter((at) => gaps[at] > 1e-5).sort((a, b) => gaps[b] - gaps[a]);
      return widest.slice(0, 3).map((at) => times[at]);
    });
    return sampleEvenly([...new Set(peaks)], MAX_PROBE_TIMES).map((time) => {
      const corrections = pairs.map(({ track, corrected }) => ({
        track,
        value: sampleAt(analysis, corrected, [time]),
      }));
      return { metres: trackDisplacement(analysis, clip, time, corrections), clipTime: { clip, time } };
    });
  });
}
