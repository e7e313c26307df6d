import { lodMismatchesOf } from '../analysis/lod/mismatches.js';
import { namesOf } from '../checks/wording.js';
import { transferFromFirstLevel } from '../edit/transfer-lod.js';
import { lodName } from '../rig/levels.js';
import { AT_PRIMITIVE, defineRepair, guess } from './repair.js';

export const lodMismatch = defineRepair({
  request: AT_PRIMITIVE,
  offers: () => [guess('Transfer weights', 'Gives the meshes that are off the weights of the first level.')],
  patch(analysis, requests) {
    const isNamed = (node: number): boolean => requests.some(({ mesh }) => mesh === analysis.rig.nodes.meshes[node]);
    const nodes = lodMismatchesOf(analysis).flatMap(({ meshNodes }) => (meshNodes.some(isNamed) ? meshNodes : []));
    if (nodes.length === 0) return { changes: [] };
    return {
      ...transferFromFirstLevel(analysis, nodes),
      changes: [`Gave ${namesOf(analysis, nodes)} the weights of ${lodName(0)}.`],
    };
  },
});
