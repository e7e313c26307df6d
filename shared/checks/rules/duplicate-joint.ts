import { nodeName } from '../../rig/rig.js';
import type { Rule } from '../rule.js';

export const duplicateJoint: Rule = {
  id: 'duplicate-joint',
  check({ rig }, report) {
    for (const [skin, { name, joints }] of rig.skins.entries()) {
      const slotsOf = new Map<number, number[]>();
      for (const [slot, node] of joints.entries()) slotsOf.set(node, [...(slotsOf.get(node) ?? []), slot]);
      for (const [node, slots] of slotsOf) {
        if (slots.length < 2) continue;
        report({
          subject: [name, nodeName(rig, node)],
          message: `${nodeName(rig, node)} fills slots ${slots.join(' and ')} of ${name}.`,
          fix: 'Give every joint a name of its own and export again.',
          magnitude: slots.length - 1,
          nodes: [node],
          skin,
          view: 'weights',
          pose: 'rest',
        });
      }
    }
  },
};
