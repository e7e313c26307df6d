// What a gait's contacts have in common, foot by foot.
import { groupBy, maxBy, median, quantile } from '../../groups.js';
import type { Contact, Footing } from './contacts.js';

export const secondsOf = ({ times }: Contact): number => times[times.length - 1] - times[0];

/** One foot over all its contacts. */
export interface Pace {
  readonly worst: Contact;
  /** Metres a second: the median, and the interquartile range. */
  readonly speed: number;
  readonly waver: number;
  /** How long it is usually planted. */
  readonly seconds: number;
}

export function pacesOf({ contacts }: Footing): Pace[] {
  return [...groupBy(contacts, ({ foot }) => foot).values()].map((own) => {
    const speeds = own.flatMap((contact) => contact.speeds);
    return {
      worst: maxBy(own, ({ slide }) => slide),
      speed: median(speeds),
      waver: quantile(speeds, 0.75) - quantile(speeds, 0.25),
      seconds: median(own.map(secondsOf)),
    };
  });
}

/** Of feet that scramble, or flail in the air, the fastest goes more than this many times as fast as the slowest. */
const MAX_SPEED_RATIO = 1.6;

export function speedRatio(paces: readonly Pace[]): number {
  const speeds = paces.map(({ speed }) => Math.abs(speed));
  return Math.max(...speeds) / Math.min(...speeds);
}

export const pacesAgree = (paces: readonly Pace[]): boolean => speedRatio(paces) < MAX_SPEED_RATIO;

/** As a fraction of the visible length of a leg. Feet that go back through the air, or down stairs, spread by more. */
const MAX_SPREAD = 0.06;

/** Whether the planted feet keep to one height. */
export function isLevel({ contacts, legs }: Footing): boolean {
  const heights = contacts.flatMap((contact) => contact.heights);
  return quantile(heights, 0.9) - quantile(heights, 0.1) < MAX_SPREAD * legs.visibleLength;
}
