// Other position keys for the root or the hips, that fit a gait's travel to its stride or stand it on the floor.
import { mat3, vec3 } from 'gl-matrix';
import { restValueOf } from '../../animation/pose.js';
import { type Curve, mapCurve } from '../../curve/curve.js';
import { maxOf } from '../../groups.js';
import { pointAt, worldAt } from '../../math/space.js';
import type { Track } from '../../rig/clip.js';
import { isWithin } from '../../rig/skeleton.js';
import { poseView } from '../../skin/view.js';
import { type RigAnalysis, skeletonOf } from '../analysis.js';
import { type ClipCorrection, correctedClip, scaleAndShift } from '../motion/clip-correction.js';
import { keysOf, meanValue } from '../motion/track-keys.js';
import { type Footing, footingOf } from './contacts.js';

/** A position track, with the space of its keys as it is on the clip's first frame. */
interface Mover {
  readonly track: Track;
  readonly toWorld: mat3;
  /** One metre up, in that space. */
  readonly up: vec3;
}

function moversOf({ rig }: RigAnalysis, { clip, legs: { view } }: Footing): Mover[] {
  poseView(view, clip, clip.start);
  return clip.tracks.flatMap((track) => {
    if (track.property !== 'translation') return [];
    const toWorld = mat3.fromMat4([], worldAt(view.pose.worlds, rig.nodes.parents[track.node]));
    const toLocal = mat3.invert([], toWorld);
    return toLocal ? { track, toWorld, up: vec3.transformMat3([0, 0, 0], [0, 1, 0], toLocal) } : [];
  });
}

/** Hips that go less than this fraction as far as their root only sway. */
const MIN_SHARE = 0.2;

/** Scales the keys that carry the body, along the floor and from where they start. */
function scaleTravel(analysis: RigAnalysis, footing: Footing, factor: number): ClipCorrection {
  const distanceOf = ({ track, toWorld }: Mover): number => {
    const { times, values } = keysOf(analysis, track);
    const places = Array.from(times, (_, key) => vec3.transformMat3([0, 0, 0], pointAt(values, key), toWorld));
    return maxOf(places, (place) => vec3.distance(place, places[0]));
  };
  const movers = moversOf(analysis, footing).filter(({ track }) =>
    isWithin(skeletonOf(analysis), footing.legs.hips, track.node),
  );
  const least = MIN_SHARE * maxOf(movers, distanceOf);
  const scaled = ({ track, up }: Mover): Curve[] => {
    const factors = Array.from(up, (part) => factor + ((1 - factor) * part ** 2) / vec3.squaredLength(up));
    const shift = pointAt(keysOf(analysis, track).values, 0).map((start, axis) => start * (1 - factors[axis]));
    return track.stored.map((curve, at) => {
      const scale = (value: number[]): void => {
        for (const axis of value.keys()) value[axis] *= factors[at + axis];
      };
      return mapCurve(curve, scale, shift.slice(at));
    });
  };
  return new Map(movers.filter((mover) => distanceOf(mover) > least).map((mover) => [mover.track, scaled(mover)]));
}

/** The hips' surge is scaled with their travel, which skews the first measure of the speed. A second takes that out. */
export function fitTravel(analysis: RigAnalysis, footing: Footing): ClipCorrection {
  const factorOf = (measured: Footing | null): number =>
    measured?.kind === 'travels' ? measured.speed / measured.travelSpeed : 1;
  const rough = correctedClip(footing.clip, scaleTravel(analysis, footing, factorOf(footing)));
  return scaleTravel(analysis, footing, factorOf(footing) * factorOf(footingOf(analysis.rig, rough)));
}

/** A root holds the offset if its own height above rest is within this fraction of it. */
const SAME_HEIGHT = 0.5;

/** Lowers the body by `height` metres. */
export function lowerBody(analysis: RigAnalysis, footing: Footing, height: number): ClipCorrection {
  const skeleton = skeletonOf(analysis);
  const { hips, feet } = footing.legs;
  const carried = [hips, ...feet.map(({ node }) => node)];
  const movers = moversOf(analysis, footing)
    .filter(({ track }) => carried.some((node) => isWithin(skeleton, node, track.node)))
    .sort((a, b) => skeleton.firsts[a.track.node] - skeleton.firsts[b.track.node]);
  const holdsOffset = ({ track, toWorld }: Mover): boolean => {
    const own = vec3.subtract([0, 0, 0], meanValue(analysis, track), restValueOf(analysis.rig, track));
    return Math.abs(vec3.transformMat3(own, own, toWorld)[1] / height - 1) < SAME_HEIGHT;
  };
  // A root that is on the floor stays there. Where no one node carries all, the hips and each IK foot move.
  const whole = movers.filter(({ track }) => carried.every((node) => isWithin(skeleton, node, track.node)));
  const one = whole.find(holdsOffset) ?? whole.at(-1);
  const isTop = (mover: Mover): boolean =>
    !movers.some((other) => other !== mover && isWithin(skeleton, mover.track.node, other.track.node));
  const moved = one
    ? [one]
    : movers.some(({ track }) => isWithin(skeleton, hips, track.node))
      ? movers.filter(isTop)
      : [];
  return new Map(moved.map(({ track, up }) => [track, scaleAndShift(track, 1, vec3.scale([0, 0, 0], up, -height))]));
}
