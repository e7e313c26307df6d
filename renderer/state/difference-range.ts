// Keeps the heat map's legend true to the two views that it compares.

import { shallow } from 'zustand/vanilla/shallow';
import { maxOf, sampleEvenly } from '../../shared/groups.js';
import { frameTimes } from '../../shared/rig/frames.js';
import { fastPositions } from '../../shared/skin/fast.js';
import { rangeFor } from '../viewport/finding-view.js';
import { type PosedColumn, Poser } from '../viewport/poser.js';
import { clipOf, getState, type State, setState, subscribe } from './store.js';
import { comparesSkins, poser, posingOf } from './viewport-state.js';

/** Enough moments of a clip to scale a legend by, and few enough to skin at a click. A pause on a worse one widens it. */
const SAMPLED_FRAMES = 12;
/** As a fraction of the model's size. A ramp any finer would paint float32 rounding. */
const FINEST_RANGE = 1e-3;
/** A range has two digits, so a distance may pass it by this factor and still be the one that it was made from. */
const ROUNDING = 1.05;

/** Metres between the first view and the others, at the vertex where that is greatest. */
function greatestDistance([first, ...others]: readonly PosedColumn[]): number {
  const from = first.view.rig.parts.map((_, part) => fastPositions(first.view, part));
  let squared = 0;
  for (const { view, column } of others) {
    for (const part of view.rig.parts.keys()) {
      const to = fastPositions(view, part);
      const pairs = column.counterparts?.[part];
      for (let vertex = 0; vertex * 3 < to.length; vertex++) {
        const there = from[pairs ? pairs[vertex * 2] : part];
        const at = pairs ? pairs[vertex * 2 + 1] : vertex;
        let sum = 0;
        for (let axis = 0; there && axis < 3; axis++) sum += (to[vertex * 3 + axis] - there[at * 3 + axis]) ** 2;
        if (sum > squared && Number.isFinite(sum)) squared = sum;
      }
    }
  }
  return Math.sqrt(squared);
}

function distanceOverClip(state: State): number {
  const [posing, clip, spare] = [posingOf(state), clipOf(state), new Poser()];
  const sampled = clip && state.basis === 'clip' ? sampleEvenly(frameTimes(clip), SAMPLED_FRAMES) : [];
  return maxOf([state.time, ...sampled], (time) => greatestDistance(spare.pose({ ...posing, time })));
}

const comparedIn = (state: State): unknown[] => {
  const { character, comparison, target, method, clip, basis, shading } = state;
  return [character?.rig, comparison, target, method, clip, basis, shading];
};

/** A range that an action sets along with the views, such as that of the worst frame, is left as it is. */
export function keepDifferenceInRange(): void {
  subscribe((state, previous) => {
    const { character, shading, differenceRange: range, playing, time, hand } = state;
    if (!character || shading !== 'difference' || state !== getState()) return;
    const isGiven = range !== null && range !== previous.differenceRange;
    const isStale = range === null || !shallow(comparedIn(state), comparedIn(previous));
    const paused = !playing && (previous.playing || time !== previous.time || hand !== previous.hand);
    if (isGiven || !(isStale || paused) || !comparesSkins(state)) return;
    const metres = isStale ? distanceOverClip(state) : greatestDistance(poser.pose(posingOf(state)));
    if (isStale || metres > range * ROUNDING)
      setState({ differenceRange: rangeFor(Math.max(metres, character.size * FINEST_RANGE)) });
  });
}
