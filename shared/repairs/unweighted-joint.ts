import * as z from 'zod/mini';
import { stiffJointsOf } from '../analysis/weights/stiff-joints.js';
import { namesOf } from '../checks/wording.js';
import { shareWeights } from '../edit/bind/share-weights.js';
import { setWeights } from '../edit/influences.js';
import { describeByMesh } from './places.js';
import { defineRepair, guess } from './repair.js';

export const unweightedJoint = defineRepair({
  request: z.object({ nodes: z.array(z.int()) }),
  // A harmless one is a control, or skin that was not meant to bend.
  offers: ({ severity }) =>
    severity === 'info'
      ? []
      : [guess('Weight the skin', 'Gives the skin round these joints to them, and blends it smoothly.')],
  patch(analysis, requests) {
    const named = new Set(requests.flatMap(({ nodes }) => nodes));
    const joints = stiffJointsOf(analysis).filter(({ node }) => named.has(node));
    if (joints.length === 0) return { changes: [] };
    const { influences } = setWeights(analysis, shareWeights(analysis, joints));
    const names = namesOf(
      analysis,
      joints.map(({ node }) => node),
    );
    return {
      influences,
      changes: describeByMesh(analysis, influences.keys()).map((some) => `Weighted ${some} to ${names}.`),
    };
  },
});
