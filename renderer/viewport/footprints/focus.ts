import { solePosition } from '../../../shared/analysis/gait/feet.js';
import { difference, type Focus, placeFocus, type Shot } from '../findings/focus.js';
import { footprintsOf } from './prints.js';

/** The least that is in view, in lengths of a leg. */
const SLIDE_CONTEXT = 2;
const GAP_CONTEXT = 1;

/** The planted feet with their prints. A slide is seen side on, with the legs that make it; a gap, from close by. */
export function footprintFocus(shot: Shot): Focus {
  const { finding, posing, posed } = shot;
  const footprints = footprintsOf(posed.column, posing);
  if (!footprints) return placeFocus(shot);
  const { length, feet } = footprints.footing.legs;
  const own = feet.find(({ node }) => node === finding.nodes[0]);
  const planted = footprints.prints.filter(({ isPlanted }) => isPlanted);
  const prints = planted.flatMap(({ outline, skid }) => [...outline, ...skid]);
  const soles = planted.flatMap(({ contact }) => contact.foot.sole.map((point) => solePosition(posed.view, point)));
  const skids = planted
    .filter(({ contact }) => contact.foot === own)
    .map(({ skid }) => difference(skid[skid.length - 1], skid[0]));
  const isSlide = finding.rule === 'foot-slide';
  return {
    annotations: { footprints: true },
    vertices: (own?.sole ?? []).filter((point) => typeof point !== 'number'),
    framed: [...prints, ...soles].flat(),
    moves: isSlide ? skids : [],
    context: (isSlide ? SLIDE_CONTEXT : GAP_CONTEXT) * length,
  };
}
