import { fileNameAt } from '../../rig/pieces.js';
import { nodeName, type Rig } from '../../rig/rig.js';
import { meshesOffIn } from '../../rig/shown-meshes.js';
import type { Rule } from '../rule.js';
import { listed } from '../wording.js';

export const importNote: Rule<'import-note'> = {
  id: 'import-note',
  check({ rig }, report) {
    const off = offNotes(rig);
    for (const message of new Set([...rig.source.notes, ...rig.notices, ...off])) {
      report({
        // Counts within a note change from one export to the next.
        subject: [message.replace(/\d[\d,.]*\b/g, 'N')],
        message,
        fix: off.includes(message)
          ? 'Switch them on to have them checked.'
          : 'The checks cannot judge what was left out. If it matters, bake it in Maya or Blender, or export it with the model.',
        magnitude: 1,
        nodes: [],
        view: 'shaded',
        pose: 'rest',
      });
    }
  },
};

/** A report must not pass for one of the whole character. */
function offNotes(rig: Rig): string[] {
  const names = meshesOffIn(rig).map((node) => `${fileNameAt(rig, node)}/${nodeName(rig, node)}`);
  return names.length > 0 ? [`Switched off, and so not checked: ${listed(names)}.`] : [];
}
