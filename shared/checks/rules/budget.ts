import { budgetUsesOf } from '../../analysis/costs.js';
import { BUDGETS, type BudgetName, formatCost } from '../../rig/requirements.js';
import type { Rule } from '../rule.js';

const FIXES: Readonly<Record<BudgetName, string>> = {
  triangles: 'Delete hidden faces, and reduce the rest. Maya: Mesh > Reduce. Blender: the Decimate modifier.',
  vertices: 'Reduce the mesh, or use fewer UV seams and hard edges, each of which doubles its vertices.',
  joints:
    'Take out joints that move no skin. Maya: Skin > Edit Influences > Remove Unused. Blender: Only Deform Bones.',
  influences: 'Limit the weights. Maya: Skin > Set Max Influences. Blender: Weights > Limit Total.',
  materials: 'Join materials, with their textures in one atlas.',
  morphs: 'Delete the morphs that the game does not use, and those on meshes that they do not move.',
  textureMemory: 'Halve the largest textures, which saves three quarters of each, or compress them as KTX2.',
};

export const budget: Rule<'budget'> = {
  id: 'budget',
  check(analysis, report) {
    for (const { name, used, limit, partial } of budgetUsesOf(analysis, analysis.requirements.budgets)) {
      if (used > limit) {
        report({
          subject: [BUDGETS[name]],
          message: `${BUDGETS[name]}: ${formatCost(name, used)}, which is ${formatCost(name, used - limit)} over the budget of ${formatCost(name, limit)}.`,
          fix: FIXES[name],
          magnitude: used,
          nodes: [],
          view: name === 'influences' ? 'influences' : 'shaded',
          pose: 'rest',
        });
      } else if (partial) analysis.leaveOut('Texture memory is not known, since a texture could not be read.');
    }
  },
};
