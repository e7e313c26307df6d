// Footprints: where each contact near the playhead lies on the floor.
import { vec2 } from 'gl-matrix';
import { type Contact, type Footing, floorOf, footingOf } from '../../../shared/analysis/gait/contacts.js';
import type { FloorVector } from '../../../shared/analysis/gait/gait.js';
import { maxBy } from '../../../shared/groups.js';
import type { Point } from '../../../shared/math/bounds.js';
import { meanPoint } from '../../../shared/math/space.js';
import type { Column, Posing } from '../viewport-state.js';

/** In world space. */
export interface Footprint {
  readonly contact: Contact;
  /** Whether the foot is on it at the playhead. */
  readonly isPlanted: boolean;
  /** On the floor, where the foot lands. */
  readonly outline: readonly Point[];
  /** Where the middle of the sole goes from there, as it skates. */
  readonly skid: readonly Point[];
}

export interface Footprints {
  readonly footing: Footing;
  readonly prints: readonly Footprint[];
  /** Metres by which the feet stand above the floor, or below it if negative. */
  readonly height: number;
}

/** Prints show for this many seconds before their foot lands and after it lifts. */
const SECONDS = 1.2;
/** They show within this many lengths of a leg from the planted one, so that a run's do not leave the picture. */
const REACH = 2.5;
/** As a fraction of a leg's length: a print is at least this wide, though its sole be a point or a single joint. */
const LEAST_WIDTH = 0.05;
/** The same: parts of the foot that are higher than this above its sole leave no print. */
const SOLE_DEPTH = 0.08;
/** Corners of an outline. */
const CORNERS = 24;

/** The sole from above: its convex hull, from the point that is outermost in each direction, with rounded corners. */
function outlineOf(sole: readonly Point[], length: number): FloorVector[] {
  const lowest = Math.min(...sole.map(([, y]) => y));
  const points = sole.filter(([, y]) => y < lowest + SOLE_DEPTH * length).map(([x, , z]): FloorVector => [x, z]);
  return Array.from({ length: CORNERS }, (_, corner) => {
    const way = [Math.cos, Math.sin].map((part) => part((2 * Math.PI * corner) / CORNERS));
    const reaches = points.map((point) => vec2.dot(point, way));
    const margin = Math.max(0, LEAST_WIDTH * length - (Math.max(...reaches) - Math.min(...reaches))) / 2;
    const outermost = points[maxBy([...points.keys()], (at) => reaches[at])];
    return vec2.scaleAndAdd([0, 0], outermost, way, margin) as FloorVector;
  });
}

/** Null where the view plays no gait and does not stand. Under a gait in place, the prints go by with the ground. */
export function footprintsOf({ character, clip, shift = 0 }: Column, posing: Posing): Footprints | null {
  const footing = clip && posing.basis === 'clip' ? footingOf(character.rig, clip) : null;
  if (!footing) return null;
  const { kind, loops, contacts, groundVelocity, travel, speed, legs } = footing;
  const now = posing.time + shift;
  const floor = floorOf(footing);
  const cycle = footing.clip.end - footing.clip.start;
  const seconds = kind === 'stands' ? Infinity : Math.min(SECONDS, (REACH * legs.length) / speed);
  const prints = (loops && kind !== 'stands' ? [-2, -1, 0, 1] : [0]).flatMap((lap) =>
    contacts.flatMap((contact): Footprint[] => {
      const { times, slips, print } = contact;
      const [since, left] = [now - lap * cycle - times[0], times[times.length - 1] + lap * cycle - now];
      if (since < -seconds || left < -seconds) return [];
      const [dx, dz] = [0, 1].map(
        (axis) => groundVelocity[axis] * since + (kind === 'travels' ? travel[axis] * lap : 0),
      );
      const outline = outlineOf(print, legs.length).map(([x, z]): Point => [x + dx, floor, z + dz]);
      const [x, , z] = meanPoint(outline);
      const skid = slips.map((slip): Point => [x + slip[0], floor, z + slip[1]]);
      const slack = (times[1] - times[0]) / 2;
      return [{ contact, isPlanted: since > -slack && left > -slack, outline, skid }];
    }),
  );
  return { footing, prints, height: footing.height - floor };
}
