// The muscle curves of a Unity clip, as its settings have them play.
import { quat } from 'gl-matrix';
import type { Curve } from '../../curve/curve.js';
import { valueAt } from '../../curve/evaluate.js';
import { NO_TURN } from '../../math/turns.js';
import type { Clip } from '../../rig/clip.js';
import type { MusclePose } from './solve.js';

export const BODY_CURVE = /^Root[TQ]\.[xyzw]$/;

/** A mirrored clip stores the same curves as the one that it mirrors. */
export const playedName = ({ muscles }: Clip, name: string): string =>
  muscles?.isMirrored ? name.replace(/^(Left|Right)/, (side) => (side === 'Left' ? 'Right' : 'Left')) : name;

/** By the name that each plays under. */
export const rootCurvesOf = (clip: Clip): Map<string, Curve> =>
  new Map(
    clip.namedCurves?.flatMap(({ path, property, curve }) =>
      path === '' && curve.times.length > 0 ? [[playedName(clip, property), curve] as const] : [],
    ),
  );

export function musclePoses(clip: Clip): (seconds: number) => MusclePose {
  const curves = rootCurvesOf(clip);
  const { isMirrored, keepsStart } = clip.muscles ?? {};
  const read = (name: string, seconds: number, absent = 0): number => {
    const curve = curves.get(name);
    return curve ? valueAt(curve, seconds) : absent;
  };
  const [startX, startZ] = ['x', 'z'].map((axis) => (keepsStart ? 0 : read(`RootT.${axis}`, clip.start)));
  // Unity's space is a mirror image of ours, so mirroring a clip undoes the conversion.
  const sign = isMirrored ? 1 : -1;
  return (seconds) => {
    const [x, y, z, w] = [...'xyzw'].map((axis) => read(`RootQ.${axis}`, seconds));
    return {
      valueOf: (name) => read(name, seconds) * (isMirrored && name.endsWith('Left-Right') ? -1 : 1),
      bodyPosition: [
        (read('RootT.x', seconds) - startX) * sign,
        read('RootT.y', seconds, 1),
        read('RootT.z', seconds) - startZ,
      ],
      bodyRotation: x || y || z || w ? quat.normalize([0, 0, 0, 1], [x, y * sign, z * sign, w]) : NO_TURN,
    };
  };
}

/** Gives a test of whether an edit left the pose at a time as it was. Null where it may have changed them all. */
export function unchangedTimes(before: Clip, clip: Clip): ((seconds: number) => boolean) | null {
  const [old, now] = [before, clip].map(rootCurvesOf);
  if (before.start !== clip.start || before.end !== clip.end || [...old.keys()].join() !== [...now.keys()].join())
    return null;
  const changed = [...now].filter(([name, curve]) => old.get(name) !== curve);
  const agree = (curves: typeof changed, seconds: number): boolean =>
    curves.every(([name, curve]) => valueAt(curve, seconds) === valueAt(old.get(name) ?? curve, seconds));
  // Every frame is placed relative to the first.
  return agree(
    changed.filter(([name]) => BODY_CURVE.test(name)),
    clip.start,
  )
    ? (seconds) => agree(changed, seconds)
    : null;
}
