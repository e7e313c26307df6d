// Both formats key single numbers with Bézier handles and extrapolation. Babylon's FBX module evaluates such curves.
import type { FBXCurveData, FBXExtrapolation, FBXKeyframe } from '@babylonjs/loaders/FBX/interpreter/animationCurve.js';
import type { Timing } from './clips.js';

export interface KeyedCurve {
  readonly timing: Timing;
  readonly data: FBXCurveData;
}

/** `keys` are in order, and there is at least one. */
export function keyedCurve(
  keys: FBXKeyframe[],
  preExtrapolation: FBXExtrapolation,
  postExtrapolation: FBXExtrapolation,
): KeyedCurve {
  const jumps: Timing['jumps'][number][] = [];
  let smooth = false;
  for (let i = 1; i < keys.length; i++) {
    const from = keys[i - 1];
    const to = keys[i];
    if (from.interpolation !== 'constant' && from.time < to.time) {
      smooth ||= from.value !== to.value || from.rightDy !== 0 || to.leftDy !== 0;
    } else if (from.value !== to.value) {
      jumps.push(from.constantMode === 'next' ? { time: from.time, on: 'leaving' } : { time: to.time, on: 'arriving' });
    }
  }
  return {
    data: { channel: '', keys, preExtrapolation, postExtrapolation },
    timing: {
      times: keys.map(({ time }) => time),
      jumps,
      shape: smooth ? 'curved' : jumps.length > 0 ? 'stepped' : 'constant',
      endless: preExtrapolation.mode !== 'constant' || postExtrapolation.mode !== 'constant',
    },
  };
}
