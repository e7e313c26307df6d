import { getOrInsert } from '../../groups.js';
import { clamp } from '../../math/clamp.js';
import type { Influences, Primitive, Rig } from '../../rig/rig.js';
import type { Target } from '../target.js';
import { createView, type Method, type View } from '../view.js';
import { replay } from './playback.js';
import { profileFor, type Skinning, type TargetProfile } from './profile.js';
import { playStoredKeys } from './stored-keys.js';

/**
 * All-zero weights make a zero matrix, which puts the vertex at the origin. To CPU and GPU skinning all zeros mean
 * "follow the mesh node", so this stands in: within a millionth of the way there, and still with a normal.
 */
const TO_ORIGIN = 2 ** -20;

export function createTarget(profile: TargetProfile): Target {
  const importers = new Map<string, TargetProfile>();
  const importerOf = ({ source: { format } }: Rig): TargetProfile =>
    getOrInsert(importers, format, () => profileFor(profile, format));
  return {
    id: profile.id,
    label: profile.label,
    influences: (rig, part) => importInfluences(part.geometry, rig.skins[part.skin].joints.length, importerOf(rig)),
    replay(rig, clip, seconds, pose) {
      if (profile.storedKeys && clip) playStoredKeys(rig, clip, seconds, pose);
      replay(rig, clip, pose, importerOf(rig));
    },
  };
}

/** A view as that engine would draw it, at rest: linear, whatever is asked, if it has no more. Null is as authored. */
export function createTargetView(rig: Rig, profile: TargetProfile | null, method: Method = 'file'): View {
  if (!profile) return createView(rig, method);
  return createView(rig, profile.dualQuaternions ? method : 'linear', createTarget(profile));
}

function importInfluences(geometry: Primitive, slotCount: number, skinning: Skinning): Influences {
  const raw = geometry.influences;
  // Runs stay a multiple of four long, as the file's are.
  const perVertex = Math.min(raw.perVertex, Math.ceil(skinning.influences / 4) * 4);
  const slots = new Uint16Array(geometry.vertexCount * perVertex);
  const weights = new Float32Array(slots.length);
  const read = skinning.keep === 'first' ? Math.min(raw.perVertex, skinning.influences) : raw.perVertex;
  const steps = stepsOf(skinning, geometry);
  const runSlots = new Uint16Array(read);
  const run = new Float64Array(read);

  for (let vertex = 0; perVertex > 0 && vertex < geometry.vertexCount; vertex++) {
    const from = vertex * raw.perVertex;
    let count = 0;
    for (let i = from; i < from + read; i++) {
      const weight = raw.weights[i];
      if (weight === 0 || raw.slots[i] >= slotCount || !Number.isFinite(weight)) continue;
      let at = count++;
      for (; at > 0 && run[at - 1] < weight; at--) {
        run[at] = run[at - 1];
        runSlots[at] = runSlots[at - 1];
      }
      run[at] = weight;
      runSlots[at] = raw.slots[i];
    }
    count = Math.min(count, skinning.influences);
    while (skinning.minWeight > 0 && count > 1 && run[count - 1] < skinning.minWeight) count--;
    renormalise(run, count, skinning.renormalise);
    if (steps > 0) quantise(run, count, steps, skinning.rounding);

    const start = vertex * perVertex;
    let end = start;
    for (let i = 0; i < count; i++) {
      if (Math.fround(run[i]) === 0) continue;
      slots[end] = runSlots[i];
      weights[end++] = run[i];
    }
    if (end === start && skinning.unweighted !== 'mesh' && slotCount > 0) {
      slots[start] = raw.slots[from] < slotCount ? raw.slots[from] : 0;
      weights[start] = skinning.unweighted === 'origin' ? TO_ORIGIN : 1;
    }
  }
  return { perVertex, slots, weights };
}

/** The whole number that stands for a weight of 1, or 0 for floats. */
function stepsOf({ weightBits }: Skinning, { weightStep }: Primitive): number {
  if (weightBits === 'file') return weightStep && Math.round(1 / weightStep);
  return weightBits === 32 ? 0 : 2 ** weightBits - 1;
}

function renormalise(run: Float64Array, count: number, by: Skinning['renormalise']): void {
  if (by === 'none') return;
  let sum = 0;
  for (let i = 0; i < count; i++) sum += by === 'sum' ? run[i] : Math.abs(run[i]);
  for (let i = 0; i < count; i++) run[i] = sum > 0 ? run[i] / sum : 0;
}

/** Keeps a weight that sits on a step, but for float32 rounding, from falling to the step below. */
const ON_STEP = 1 + 2 ** -22;

function quantise(run: Float64Array, count: number, steps: number, rounding: Skinning['rounding']): void {
  let lost = 0;
  for (let i = 0; i < count; i++) {
    const exact = clamp(run[i], 0, 1) * steps;
    const whole = rounding === 'nearest' ? Math.round(exact) : Math.floor(exact * ON_STEP);
    lost += exact - whole;
    run[i] = whole / steps;
  }
  if (rounding === 'keep-sum' && count > 0) run[0] += Math.round(lost) / steps;
}
