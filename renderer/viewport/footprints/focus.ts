import { solePosition } from '../../../shared/analysis/gait/feet.js';
import { worldPosition } from '../../../shared/inspect/explain-joint.js';
import { HOME_ORBIT } from '../camera.js';
import { difference, type Focus, placeFocus, type Shot } from '../findings/focus.js';
import { footprintsOf } from './prints.js';

/** The camera's pitch in degrees, and the least that is in view in lengths of a leg. A gap shows from low and close by. */
const LOOKS = { slide: { pitch: 28, context: 1.5 }, gap: { pitch: 12, context: 1.2 } };

/** The planted feet with their prints, side on to the way that they go. */
export function footprintFocus(shot: Shot): Focus {
  const { finding, posing, posed } = shot;
  const footprints = footprintsOf(posed.column, posing);
  if (!footprints) return placeFocus(shot);
  const { kind, legs, travel, groundVelocity } = footprints.footing;
  const planted = footprints.prints.filter(({ isPlanted }) => isPlanted);
  const prints = planted.flatMap(({ outline, skid }) => [...outline, ...skid]);
  const soles = planted.flatMap(({ contact }) => contact.foot.sole.map((point) => solePosition(posed.view, point)));
  const isSlide = finding.rule === 'foot-slide';
  const { pitch, context } = isSlide ? LOOKS.slide : LOOKS.gap;
  const [x, z] = kind === 'travels' ? travel : groundVelocity;
  // From the side that the foot is on.
  const [foot, hips] = [finding.nodes[0], legs.hips].map((node) => worldPosition(posed.view.pose, node));
  const out = difference(foot, hips);
  const sign = out[0] * z - out[2] * x < 0 ? -1 : 1;
  const yaw = kind === 'stands' ? HOME_ORBIT.yaw : (Math.atan2(sign * z, -sign * x) * 180) / Math.PI;
  return {
    annotations: { footprints: true },
    vertices: [],
    framed: [...prints, ...soles, ...(isSlide ? [hips] : [])].flat(),
    side: { ...HOME_ORBIT, yaw, pitch },
    context: context * legs.length,
  };
}
