import { type Slide, slidesOf, worstTimeOf } from '../../analysis/gait/slides.js';
import { nameOf } from '../../analysis/names.js';
import { formatLength, formatSpeed } from '../../text.js';
import type { Rule } from '../rule.js';
import { displacementFields } from '../wording.js';

function causeOf({ kind, footing: { speed, travelSpeed }, speeds }: Slide): string {
  if (kind === 'travel')
    return ` The root motion is ${formatSpeed(travelSpeed)}, but the feet step at ${formatSpeed(speed)}.`;
  if (!speeds) return '';
  const [own, other] = speeds.map(formatSpeed);
  return ` It steps at ${own} and another foot at ${other}, so no speed in the game plants both.`;
}

const FIXES = {
  travel:
    "Scale the root's travel to the stride. Maya: select its forward translate curve in the Graph Editor and scale it, as with *=0.8 in the value field. Blender: select its forward Location curve in the Graph Editor and scale it with S, Y.",
  foot: "Hold the foot with IK while it is planted, and bake again. In a cycle that plays in place, give each foot's forward curve the same straight slope while it is down: linear tangents in Maya, or Linear interpolation in Blender.",
};

export const footSlide: Rule<'foot-slide'> = {
  id: 'foot-slide',
  readsKeys: true,
  needsSoundSkin: true,
  check(analysis, report) {
    for (const slide of slidesOf(analysis)) {
      const { kind, footing, contact } = slide;
      const { clip } = footing;
      const { node } = contact.foot;
      report({
        kind,
        subject: [clip.name],
        group: [kind === 'travel' ? 'root motion' : 'planted feet'],
        message: `${nameOf(analysis, node)} skates ${formatLength(contact.slide)} while it is planted in ${clip.name}.${causeOf(slide)}`,
        fix: FIXES[kind],
        magnitude: contact.slide,
        nodes: [node],
        ...displacementFields(analysis, {
          metres: contact.slide,
          clipTime: { clip, time: worstTimeOf(footing, contact) },
        }),
        view: 'shaded',
      });
    }
  },
};
