import { createAnalysis } from '../analysis/analysis.js';
import { isUnitOf } from '../analysis/master/mismatch.js';
import { pairWithMaster } from '../analysis/master/pairing.js';
import type { Point } from '../math/bounds.js';
import { minus, plus } from '../math/turns.js';
import type { Master } from '../rig/requirements.js';
import type { OpenedFile } from '../rig/rig.js';

/** The master skeleton at its own size, standing where a character does. */
export interface MasterOverlay {
  readonly name: string;
  readonly joints: readonly { name: string; parent: number; place: Point; missing: boolean }[];
}

export function masterOverlayOf(opened: OpenedFile, master: Master): MasterOverlay {
  const { joints, nodes, origin, ratio } = pairWithMaster(createAnalysis(opened), master);
  const scale = isUnitOf(opened.rig, master, ratio) ? 1 : 1 / ratio;
  return {
    name: master.name,
    joints: joints.map(({ name, parent, place, role }, joint) => ({
      name,
      parent,
      place: plus(origin, minus(place, origin), scale) as Point,
      missing: nodes[joint] < 0 && role !== 'end',
    })),
  };
}
