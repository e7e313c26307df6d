// The stretches of a clip in which something shows through, for the timeline.

import type { Clip } from '../../rig/clip.js';
import type { RigAnalysis } from '../analysis.js';
import { asTarget } from '../deformation/deformation.js';
import { framesOf } from '../sweep/frames.js';
import { storedBinding } from '../sweep/skinner.js';
import { isWorthFixing, isWorthListing } from './poke-throughs.js';
import { type Sighting, sweepPokes, wholeSkinner } from './sightings.js';

/** Seconds of its first and last frame. */
export interface PokeSpan {
  readonly start: number;
  readonly end: number;
  /** Whether as much shows as the rule warns of. */
  readonly worthFixing: boolean;
}

/** With the weights as stored, since those are what the viewport draws. */
export function findPokeSpans(analysis: RigAnalysis, clip: Clip): PokeSpan[] {
  const frames = framesOf([clip]).sort((a, b) => a.time - b.time);
  const before = new Map(frames.map((frame, at) => [frame.time, frames[at - 1]?.time]));
  const skinner = wholeSkinner(analysis, asTarget(analysis, storedBinding(analysis, analysis.rig.skins)));
  const spans: PokeSpan[] = [];
  const visit = (sightings: readonly Sighting[]): void => {
    if (!sightings.some((sighting) => isWorthListing(analysis, sighting))) return;
    const { time } = sightings[0].clipTime;
    const worthFixing = sightings.some((sighting) => isWorthFixing(analysis, sighting));
    const last = spans.at(-1);
    if (last && last.end === before.get(time) && last.worthFixing === worthFixing)
      spans[spans.length - 1] = { ...last, end: time };
    else spans.push({ start: time, end: time, worthFixing });
  };
  sweepPokes(analysis, frames, visit, { skinner });
  return spans;
}
