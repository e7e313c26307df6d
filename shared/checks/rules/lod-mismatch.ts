import { lodMismatchesOf } from '../../analysis/lod/mismatches.js';
import { nameOf } from '../../analysis/names.js';
import { lodName } from '../../rig/levels.js';
import type { Rule } from '../rule.js';
import { agree, displacementFields, mainPart, namesOf, percent, upTo, vertexFields } from '../wording.js';

/** With this fraction of its skin off, a level is another figure, which shows from any distance. */
const SEVERE_AREA = 0.1;

export const lodMismatch: Rule<'lod-mismatch'> = {
  id: 'lod-mismatch',
  check(analysis, report) {
    for (const { lod, displacement, ties, fraction, meshNodes } of lodMismatchesOf(analysis)) {
      const vertices = ties.map(({ vertex }) => vertex);
      const [{ joint }] = ties;
      report({
        subject: [lodName(lod)],
        message: `${namesOf(analysis, meshNodes)} ${agree(meshNodes.length, 'parts', 'part')} from ${lodName(0)} by ${upTo(analysis, displacement)}, most near ${nameOf(analysis, joint)}. Then ${percent(fraction)} of ${lodName(lod)} is off, and jumps when the game changes level.`,
        fix: 'Give the level the weights of the first. Maya: bind it to the same joints, then Skin > Copy Skin Weights, by closest point. Blender: Weights > Transfer Weights, by nearest face interpolated.',
        severe: fraction >= SEVERE_AREA,
        magnitude: displacement.metres,
        nodes: [joint, ...meshNodes],
        ...vertexFields(analysis, mainPart(analysis, vertices), vertices),
        ...displacementFields(analysis, displacement),
        view: 'shaded',
      });
    }
  },
};
