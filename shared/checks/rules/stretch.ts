import { findStretches, isSevereTear, isTear } from '../../analysis/deformation/stretches.js';
import { meshNameOf, nameOf } from '../../analysis/names.js';
import { withCoincident } from '../../analysis/surface.js';
import { formatLength } from '../../text.js';
import type { Rule } from '../rule.js';
import { deformationGap, displacementFields, mainPart, otherClips, rounded, vertexFields, when } from '../wording.js';

export const stretch: Rule<'stretch'> = {
  id: 'stretch',
  needsSoundSkin: true,
  check(analysis, report, skip) {
    const gap = deformationGap(analysis);
    if (gap) skip(gap);
    for (const span of findStretches(analysis)) {
      const { nodes, ratio, growth, clipTime, stretched, clips, tied } = span;
      const part = mainPart(analysis, stretched);
      const [lower, upper] = nodes.map((node) => nameOf(analysis, node));
      report({
        subject: [lower, upper],
        aliases: tied.map((other) => ({ subject: other.map((node) => nameOf(analysis, node)), magnitude: growth })),
        message: `${meshNameOf(analysis, part)} stretches to ${rounded(ratio, 2)} times its length between ${upper} and ${lower} ${when(analysis, clipTime)}, where an edge grows by ${formatLength(growth)}.${otherClips(clips, clipTime)}`,
        fix: 'Spread the blend between the two joints over more of the surface, or move them apart less. Maya: Skin > Smooth Skin Weights. Blender: in Weight Paint, Weights > Smooth.',
        harmless: !isTear(analysis, span),
        severe: isSevereTear(analysis, span),
        magnitude: growth,
        nodes,
        ...vertexFields(analysis, part, withCoincident(analysis, stretched)),
        ...displacementFields(analysis, { metres: growth, clipTime }),
        view: 'stretch',
      });
    }
  },
};
