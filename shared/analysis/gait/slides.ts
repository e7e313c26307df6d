// Planted feet that skate by enough for a player to see.
import { vec2 } from 'gl-matrix';
import { maxBy, median } from '../../groups.js';
import { cached } from '../analysis.js';
import { isNamedIdle } from '../motion/clip-names.js';
import { type Contact, type Footing, floorOf } from './contacts.js';
import { judgedFootingsOf } from './judged.js';
import { isLevel, type Pace, pacesAgree, pacesOf, secondsOf, speedRatio } from './paces.js';

export interface Slide {
  /** `travel`: the root motion does not fit the stride. `foot`: no one speed would plant all the feet. */
  readonly kind: 'travel' | 'foot';
  readonly footing: Footing;
  /** The worst. */
  readonly contact: Contact;
  /** Metres a second, where one foot has a speed of its own: that, and the nearest of the others'. */
  readonly speeds?: readonly [own: number, other: number];
}

/** As a fraction of the visible length of a leg: about half a shoe. */
const NOTICED = 0.12;
/** The same for a slide with no cause but loose keys, which hand-keyed gaits all have. */
const NOTICED_LOOSE = 0.25;
/** The same for an idle, if all its feet drift. */
const NOTICED_STANDING = 0.07;
/** Seconds. The eye does not follow a foot that is down for less. */
const MIN_SECONDS = 0.18;
/** Root motion is wrong if it misses the speed of the feet by this fraction, and that of each foot by half of it. */
const TRAVEL_MISFIT = 0.15;
/** Of four feet or more, keyed by hand, one may happen to fit a root motion that misses the rest by this much. */
const GROSS_MISFIT = 0.35;
/** A foot is the odd one if every other's speed differs from its own by this fraction of the faster. */
const FOOT_MISFIT = 0.22;
/** It must also differ by this many times the interquartile range of either's speed, or neither has a speed to speak of. */
const OVER_WAVER = 1.2;
/** The fastest of the other feet goes at less than this many times the speed of the slowest. */
const OTHERS_AGREE = 1.35;
/** As a fraction of the visible length of a leg. Feet that step this far from the floor are on stairs or a ladder. */
const NEAR_FLOOR = 0.12;

function hasWrongTravel({ kind, speed, travelSpeed, legs }: Footing, paces: readonly Pace[]): boolean {
  const misfit = travelSpeed - speed;
  return (
    kind === 'travels' &&
    Math.abs(misfit) > TRAVEL_MISFIT * speed &&
    Math.abs(misfit) * median(paces.map(({ seconds }) => seconds)) > NOTICED * legs.visibleLength &&
    ((Math.abs(misfit) > GROSS_MISFIT * speed && paces.length > 2) ||
      paces.every((pace) => (travelSpeed - pace.speed) * Math.sign(misfit) > (TRAVEL_MISFIT / 2) * speed))
  );
}

/** Fore and hind legs that are keyed by hand often differ, and nobody minds. One foot on its own is a limp. */
function findOddFoot(footing: Footing, paces: readonly Pace[]): Slide | undefined {
  const odd = paces.flatMap((pace) => {
    const others = paces.filter((other) => other !== pace);
    const nearest = maxBy(others, ({ speed }) => -Math.abs(speed - pace.speed));
    const misfit = Math.abs(pace.speed - nearest.speed);
    const isOdd =
      pace.seconds > MIN_SECONDS &&
      speedRatio(others) < OTHERS_AGREE &&
      pace.worst.slide > NOTICED * footing.legs.visibleLength &&
      misfit > FOOT_MISFIT * Math.max(pace.speed, nearest.speed) &&
      misfit > OVER_WAVER * Math.max(pace.waver, nearest.waver);
    return isOdd ? [{ kind: 'foot', footing, contact: pace.worst, speeds: [pace.speed, nearest.speed] } as const] : [];
  });
  const isOnFloor = Math.abs(footing.height - floorOf(footing)) < NEAR_FLOOR * footing.legs.visibleLength;
  return isOnFloor && isLevel(footing) ? maxBy(odd, ({ contact }) => contact.slide) : undefined;
}

export function slideIn(footing: Footing): Slide | undefined {
  const { kind, clip, contacts, legs } = footing;
  const contact = maxBy(contacts, ({ slide }) => slide);
  const skates: Slide = { kind: 'foot', footing, contact };
  // Any other clip that never lifts a foot may be a twist or a shuffle.
  if (kind === 'stands') {
    const allDrift = contacts.every(({ slide }) => slide > NOTICED_STANDING * legs.visibleLength);
    return isNamedIdle(clip) && (allDrift || contact.slide > NOTICED * legs.visibleLength) ? skates : undefined;
  }
  const paces = pacesOf(footing);
  if (hasWrongTravel(footing, paces)) return { ...skates, kind: 'travel' };
  const usual = median(contacts.map((each) => (secondsOf(each) > MIN_SECONDS ? each.slide : 0)));
  // Only root motion promises that the feet stay put.
  const isLoose = kind === 'travels' && pacesAgree(paces) && usual > NOTICED_LOOSE * legs.visibleLength;
  return findOddFoot(footing, paces) ?? (isLoose ? skates : undefined);
}

export const slidesOf = cached((analysis): Slide[] =>
  judgedFootingsOf(analysis).flatMap((footing) => slideIn(footing) ?? []),
);

/** When the foot has skated farthest, on the clip's own axis. */
export function worstTimeOf({ clip }: Footing, { times, slips }: Contact): number {
  const time = times[maxBy([...times.keys()], (at) => vec2.length(slips[at]))];
  return time > clip.end + (times[1] - times[0]) / 2 ? time - (clip.end - clip.start) : Math.min(time, clip.end);
}
