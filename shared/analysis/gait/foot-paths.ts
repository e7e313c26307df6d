// Where the soles and the hips go in a clip.
import { vec3 } from 'gl-matrix';
import { maxBy, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { inverseOrIdentity, meanPoint, originAt, pointAt, worldAt } from '../../math/space.js';
import type { Clip } from '../../rig/clip.js';
import { poseView } from '../../skin/view.js';
import { type Foot, type Legs, solePosition } from './feet.js';

/** A run's foot is down for a few frames only, so a short clip is sampled between its frames too. */
const MIN_SAMPLES = 48;
/** Samples a second that show every step. Capture at a higher rate adds only noise. */
const MAX_RATE = 30;

export function sampleCountOf({ start, end, frameRate }: Clip): number {
  const frames = Math.max(1, Math.round((end - start) * Math.min(frameRate, MAX_RATE)));
  return frames * Math.ceil(MIN_SAMPLES / frames) + 1;
}

/** Each array is by sample, in world space. */
export interface FootPath {
  readonly foot: Foot;
  /** xyz for each point of the sole. */
  readonly soles: readonly Float32Array[];
  /** The middle of the sole, and the height of its lowest point. */
  readonly centres: readonly Point[];
  readonly heights: readonly number[];
}

export interface FootPaths {
  /** Evenly spaced, from the clip's start to its end. */
  readonly times: readonly number[];
  readonly hips: readonly Point[];
  /** The cosine of the angle by which the hips lean from their rest pose. */
  readonly uprightness: readonly number[];
  readonly feet: readonly FootPath[];
}

export function followFeet({ view, hips, feet }: Legs, clip: Clip): FootPaths {
  poseView(view, null, 0);
  const toLocal = inverseOrIdentity(worldAt(view.pose.worlds, hips));
  const count = sampleCountOf(clip);
  const times = Array.from({ length: count }, (_, at) => clip.start + ((clip.end - clip.start) * at) / (count - 1));
  const samples = times.map((time) => {
    poseView(view, clip, time);
    const world = worldAt(view.pose.worlds, hips);
    const up = [0, 1, 2].map((row) => sumBy([0, 1, 2], (i) => world[i * 4 + row] * toLocal[4 + i]));
    return {
      hips: originAt(world),
      uprightness: up[1] / vec3.length(up),
      feet: feet.map((foot) => {
        const points = foot.sole.map((point) => solePosition(view, point));
        const sole = new Float32Array(points.length * 3);
        for (let at = 0; at < sole.length; at++) sole[at] = points[Math.floor(at / 3)][at % 3];
        return { sole, centre: meanPoint(points), height: maxBy(points, (point) => -point[1])[1] };
      }),
    };
  });
  return {
    times,
    hips: samples.map((sample) => sample.hips),
    uprightness: samples.map((sample) => sample.uprightness),
    feet: feet.map((foot, at) => ({
      foot,
      soles: samples.map((sample) => sample.feet[at].sole),
      centres: samples.map((sample) => sample.feet[at].centre),
      heights: samples.map((sample) => sample.feet[at].height),
    })),
  };
}

export const soleAt = ({ foot, soles }: FootPath, sample: number): Point[] =>
  foot.sole.map((_, point) => pointAt(soles[sample], point));
