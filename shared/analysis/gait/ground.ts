// Gaits and idles that stand above the floor, or in it.
import { median, quantile, rangeOf } from '../../groups.js';
import { cached } from '../analysis.js';
import { isNamedGroundGait, isNamedIdle } from '../motion/clip-names.js';
import { clipOffsetsOf } from '../motion/offsets.js';
import { type Footing, floorOf } from './contacts.js';
import { judgedFootingsOf } from './judged.js';
import { isLevel, pacesAgree, pacesOf } from './paces.js';
import { slideIn } from './slides.js';

export interface OffFloor {
  readonly footing: Footing;
  /** Metres above the floor, or below it if negative. */
  readonly height: number;
}

// Lengths are fractions of the visible length of a leg.

/** About the thickness of a sole: a gap that shows against a shadow. */
const NOTICED = 0.025;
/** The fraction of that by which the feet miss the floor at their nearest. */
const MIN_CLEARANCE = 0.8;
/** Joints alone give the height of the soles no better than this. */
const UNKNOWN_SOLE = 0.035;
/** A model whose soles rest this near to height 0 was built to stand there. */
const ON_ORIGIN = 0.05;
/** A body that stands farther off is on a seat, a mount or a ledge. */
const MAX_STANDING = 0.15;
/** Feet that bob or drift by more are in the air. */
const STILL = { height: 0.012, slide: 0.07 };
/** The posture of a body that stands. With its legs drawn up or its toes pointed, it jumps or hangs. */
const STANDING = { least: 0.8, most: 1.02 };
/** Seconds. A shorter clip that stands still is a pose. */
const MIN_IDLE = 0.5;

/** Whether the clip is sure to be meant for the floor, wherever it plays. */
function belongsOnFloor(footing: Footing, height: number): boolean {
  const { kind, clip, contacts, loops, posture } = footing;
  const { visibleLength } = footing.legs;
  if (kind !== 'stands') {
    const hasOddFoot = slideIn(footing)?.speeds !== undefined;
    return isNamedGroundGait(clip) || (isLevel(footing) && (hasOddFoot || pacesAgree(pacesOf(footing))));
  }
  const isStill = contacts.every(
    ({ heights, slide }) => rangeOf(heights) < STILL.height * visibleLength && slide < STILL.slide * visibleLength,
  );
  const looksIdle = loops && clip.end - clip.start >= MIN_IDLE && posture > STANDING.least && posture < STANDING.most;
  return isStill && Math.abs(height) < MAX_STANDING * visibleLength && (isNamedIdle(clip) || looksIdle);
}

export const offFloorOf = cached((analysis): OffFloor[] => {
  const footings = judgedFootingsOf(analysis);
  if (footings.length === 0) return [];
  const { floor: rest, visibleLength } = footings[0].legs;
  const noticed = (NOTICED + (analysis.rig.parts.length > 0 ? 0 : UNKNOWN_SOLE)) * visibleLength;
  const farOff = new Set(clipOffsetsOf(analysis).flatMap(({ clip, offset }) => (offset[1] === 0 ? [] : clip)));
  // Whoever places a model that rests at another height goes by its clips.
  const usual = median(footings.map(({ height }) => height));
  const isUsual = ({ height }: Footing): boolean => Math.abs(height - usual) < noticed;
  const goesByClips =
    Math.abs(rest) > ON_ORIGIN * visibleLength && footings.filter(isUsual).length * 2 > footings.length;
  return footings.flatMap((footing) => {
    const floor = floorOf(footing);
    const height = footing.height - floor;
    const heights = footing.contacts.flatMap((contact) => contact.heights);
    // A gait that stands on the floor for part of each step does not float, and one whose toes alone dig in does not sink.
    const clearance = height > 0 ? quantile(heights, 0.15) - floor : floor - quantile(heights, 0.75);
    const isOff = Math.abs(height) > noticed && clearance > noticed * MIN_CLEARANCE;
    const isExcused = farOff.has(footing.clip) || (goesByClips && isUsual(footing));
    return isOff && !isExcused && belongsOnFloor(footing, height) ? { footing, height } : [];
  });
});
