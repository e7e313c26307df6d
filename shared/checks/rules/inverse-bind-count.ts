import { counted } from '../../text.js';
import type { Rule } from '../rule.js';

export const inverseBindCount: Rule = {
  id: 'inverse-bind-count',
  check({ rig }, report) {
    for (const [skin, { name, joints, storedInverseBinds: stored }] of rig.skins.entries()) {
      if (stored === null || stored >= joints.length) continue;
      report({
        subject: [name],
        message: `${name} lists ${counted(joints.length, 'joint')} but stores ${counted(stored, 'inverse bind matrix', 'inverse bind matrices')}.`,
        fix: 'Export again with the whole skeleton selected.',
        magnitude: joints.length - stored,
        nodes: [...joints.subarray(stored, stored + 4)],
        skin,
        view: 'weights',
        pose: 'rest',
      });
    }
  },
};
