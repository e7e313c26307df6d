import { isCharacter, MORPH_SETS, missingNames } from '../../analysis/required-names.js';
import type { Rule } from '../rule.js';
import { listed } from '../wording.js';

export const missingMorph: Rule<'missing-morph'> = {
  id: 'missing-morph',
  check({ rig, requirements: { requiredMorphs } }, report) {
    if (requiredMorphs.length === 0 || !isCharacter(rig)) return;
    const has = [
      ...rig.parts.flatMap(({ node, mesh }) => (rig.nodes.levels[node] === 0 ? rig.meshes[mesh].morphNames : [])),
      ...rig.expressions.flatMap(({ name, binds }) => (binds.length > 0 ? name : [])),
    ];
    const namesIn = (entry: string): readonly string[] => MORPH_SETS.get(entry.toLowerCase()) ?? [entry];
    const all = requiredMorphs.flatMap(namesIn);
    for (const entry of new Set(requiredMorphs)) {
      const wanted = namesIn(entry);
      const missing = missingNames(wanted, has, all);
      if (missing.length === 0) continue;
      const names = listed(
        missing.map(({ name, near }) => `"${name}"${near ? ` (the nearest name is "${near}")` : ''}`),
      );
      report({
        subject: [entry],
        message:
          wanted.length > 1
            ? `It lacks ${missing.length} of the ${wanted.length} morphs of the ${entry} set: ${names}.`
            : `It lacks the required morph ${names}.`,
        fix: "Export each under exactly that name. Maya: rename the target in the Shape Editor. Blender: rename the shape key. In a VRM, bind the preset's expression.",
        magnitude: missing.length,
        nodes: [],
        view: 'shaded',
        pose: 'rest',
      });
    }
  },
};
