import { createTarget } from '../../skin/targets/create-target.js';
import { USUAL_ENGINE } from '../../skin/targets/engines.js';
import { flawedVertices, storedInfluences } from '../analysis/flawed-vertices.js';
import { maxBy } from '../analysis/groups.js';
import type { Rule } from '../rule.js';
import { describeVertices, harmFields, partSubject, rounded, upTo, vertexFields } from '../wording.js';

const AS_STORED = createTarget({ ...USUAL_ENGINE, id: 'stored', label: '', influences: Infinity, renormalise: 'none' });

export const weightSum: Rule = {
  id: 'weight-sum',
  check(context, report) {
    const sumOf = (vertex: number): number =>
      storedInfluences(context, vertex).reduce((sum, { weight }) => sum + weight, 0);
    // Every reader of the other formats normalises.
    const isGltf = context.rig.source.format === 'gltf';
    for (const { part, vertices, nodes, harm } of flawedVertices(context, 'sum', AS_STORED)) {
      const sum = sumOf(maxBy(vertices, (vertex) => Math.abs(sumOf(vertex) - 1)));
      const miss = Math.abs(sum - 1);
      report({
        subject: partSubject(context, part),
        message: `The weights of ${describeVertices(context, part, vertices.length, nodes[0])} sum to as ${sum < 1 ? 'little' : 'much'} as ${rounded(sum, miss < 0.01 ? 5 : 3)}. Where they are not renormalised, the skin is off by ${upTo(context, harm)}, and by more the farther it is from the origin.`,
        fix: 'Maya: Skin > Normalize Weights. Blender: in Weight Paint, Weights > Normalize All, after any Limit Total.',
        // One model's length from the origin, the skin is off by this share of the model.
        harmless: !isGltf || miss < context.thresholds.visibleShare,
        magnitude: miss,
        nodes,
        ...vertexFields(context, part, vertices),
        ...harmFields(context, harm),
        view: 'weights',
      });
    }
  },
};
