import type { Pose } from '../animation/pose.js';
import type { Clip } from '../rig/clip.js';
import type { Influences, Part, Rig } from '../rig/rig.js';

/** A way of skinning: how many influences, which ones, at what precision. */
export interface Target {
  readonly id: string;
  readonly label: string;
  /**
   * The influences that move a skinned part. CPU and GPU use them as they are, without dividing by their sum, so:
   * every slot with a weight is inside the skin's list, and each vertex lists its heaviest first and its zeros last.
   * A vertex with only zeros follows its mesh node.
   */
  influences(rig: Rig, part: Part): Influences;
  /** Changes a pose that has just been sampled from the clip at that time into the one that the engine would show. */
  replay?(rig: Rig, clip: Clip | null, seconds: number, pose: Pose): void;
}

/** As authoring tools skin: every influence counts, divided by the vertex's sum. */
export const AS_AUTHORED: Target = {
  id: 'authored',
  label: 'As authored',
  influences(rig, part) {
    const { perVertex, slots: rawSlots, weights: rawWeights } = part.geometry.influences;
    const slotCount = rig.skins[part.skin].joints.length;
    const slots = new Uint16Array(rawSlots.length);
    const weights = new Float32Array(rawWeights.length);
    for (let start = 0; start < weights.length; start += perVertex) {
      let end = start;
      let sum = 0;
      for (let i = start; i < start + perVertex; i++) {
        const weight = rawWeights[i];
        if (weight === 0 || rawSlots[i] >= slotCount || !Number.isFinite(weight)) continue;
        sum += weight;
        // Insertion sort: runs are short, and equal weights keep their order.
        let at = end++;
        for (; at > start && weights[at - 1] < weight; at--) {
          weights[at] = weights[at - 1];
          slots[at] = slots[at - 1];
        }
        weights[at] = weight;
        slots[at] = rawSlots[i];
      }
      for (let i = start; i < end; i++) weights[i] = sum > 0 ? weights[i] / sum : 0;
    }
    return { perVertex, slots, weights };
  },
};
