import { offFloorOf } from '../../analysis/gait/ground.js';
import { maxBy } from '../../groups.js';
import { formatLength } from '../../text.js';
import type { Rule } from '../rule.js';
import { displacementFields } from '../wording.js';

export const groundContact: Rule<'ground-contact'> = {
  id: 'ground-contact',
  readsKeys: true,
  needsSoundSkin: true,
  check(analysis, report) {
    for (const { footing, height } of offFloorOf(analysis)) {
      const { clip, contacts, legs } = footing;
      const kind = height > 0 ? 'floats' : 'sinks';
      const metres = Math.abs(height);
      const shown = contacts.map(({ foot, times }) => ({ foot, times: times.filter((time) => time <= clip.end) }));
      const { foot, times } = maxBy(shown, (contact) => contact.times.length);
      report({
        kind,
        subject: [clip.name],
        group: [kind],
        message: `The planted feet are ${formatLength(metres)} ${height > 0 ? 'above' : 'below'} the floor in ${clip.name}, so the character ${kind}.`,
        fix: `Move the body ${height > 0 ? 'down' : 'up'} by that much: select the height curve of the hips or the root in the Graph Editor, with those of any IK feet. Maya: offset it in the value field, as with -=3. Blender: move it with G, Y. If the clip is from a character with other legs, retarget it.`,
        magnitude: metres,
        nodes: [foot.node, legs.hips],
        ...displacementFields(analysis, { metres, clipTime: { clip, time: times[times.length >> 1] } }),
        view: 'shaded',
      });
    }
  },
};
