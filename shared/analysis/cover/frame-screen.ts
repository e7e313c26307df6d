// Which frames can tell the rule anything new, from the heights of the probes alone.

import type { Clip } from '../../rig/clip.js';
import type { Cover } from './cover.js';
import { heightOf, NEGLIGIBLE } from './poke-finder.js';
import { sightOf } from './sight.js';

/**
 * No patch has more volume than all the probes that are in front of their cover, so a frame with too little is passed
 * over at no risk. Once a clip has earned a pair of meshes its warning, only the worst frame is left to find. That is
 * looked for where some probe stands out further than it yet has in that clip.
 */
export class FrameScreen {
  private clip: Clip | null = null;
  /** In this clip: the pairs that have their warning. */
  readonly settled = new Set<number>();
  /** By place in `movable`: its pair, its present height, and its greatest in the clip's frames that were wanted. */
  private readonly pairs: Float64Array;
  private readonly heights: Float32Array;
  private readonly highest: Float32Array;

  /** `least` is the volume that matters, in m³. */
  constructor(
    private readonly cover: Cover,
    private readonly least: number,
    pairOf: (probe: number) => number,
  ) {
    this.pairs = Float64Array.from(cover.movable, pairOf);
    this.heights = new Float32Array(cover.movable.length);
    this.highest = new Float32Array(cover.movable.length);
  }

  isWanted(positions: Float32Array, clip: Clip | null): boolean {
    const { cover, heights, highest, pairs, settled } = this;
    if (clip !== this.clip) {
      this.clip = clip;
      settled.clear();
      highest.fill(0);
    }
    const step = NEGLIGIBLE * cover.size;
    let volume = 0;
    let isHigher = false;
    for (let at = 0; at < heights.length; at++) {
      heights[at] = heightOf(cover, positions, cover.movable[at]);
      if (!(heights[at] > 0)) continue;
      if (!settled.has(pairs[at])) volume += heights[at] * cover.areas[cover.movable[at]];
      else if (heights[at] > highest[at] + step) isHigher = true;
    }
    if (!isHigher && volume < this.least) return false;
    for (let at = 0; at < heights.length; at++) if (heights[at] > highest[at]) highest[at] = heights[at];
    return this.mayShowEnough(positions);
  }

  private mayShowEnough(positions: Float32Array): boolean {
    const { cover, heights } = this;
    const sight = sightOf(cover);
    sight.pose(positions);
    let volume = 0;
    for (let at = 0; at < heights.length && volume < this.least; at++) {
      const probe = cover.movable[at];
      if (heights[at] > 0 && !sight.staysHidden(probe)) volume += heights[at] * cover.areas[probe];
    }
    return volume >= this.least;
  }
}
