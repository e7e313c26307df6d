import { isCharacter, missingNames } from '../../analysis/required-names.js';
import type { Rule } from '../rule.js';

export const missingClip: Rule<'missing-clip'> = {
  id: 'missing-clip',
  check({ rig, requirements: { requiredClips, unboundClips } }, report) {
    if (!isCharacter(rig)) return;
    const fields = { magnitude: 1, nodes: [], view: 'shaded', pose: 'rest' } as const;
    const names = rig.clips.map(({ name }) => name);
    for (const { name, near } of missingNames(requiredClips, names, requiredClips)) {
      report({
        ...fields,
        kind: 'required',
        subject: [name],
        message: `The required clip "${name}" is missing.${near ? ` The nearest name is "${near}".` : ''}`,
        fix: 'Export it under exactly that name. Maya: name it in the Game Exporter. Blender: name the action, and stash it.',
      });
    }
    for (const { name, reason } of unboundClips) {
      report({
        ...fields,
        kind: 'unbound',
        subject: [name, 'File'],
        message: `The config's clip file ${name} does not play on this character. ${reason}`,
        fix: 'Rig the character to the skeleton of that file, or give it other "clips" under "overrides" in the config.',
      });
    }
  },
};
