// A walk, a run and everyday postures for any humanoid, as keys from its rest pose and back to it.

import type { quat } from 'gl-matrix';
import { PROPERTY_OFFSETS, restValueOf } from '../../animation/pose.js';
import { smoothStep } from '../../math/smooth-step.js';
import { TRANSFORM_SIZE } from '../../math/transform.js';
import { chained, minus, plus, turned, undone } from '../../math/turns.js';
import { type Clip, straightTrack, type Track } from '../../rig/clip.js';
import { frameAt, timeOfFrame } from '../../rig/frames.js';
import type { Rig } from '../../rig/rig.js';
import { entriesOf } from '../human-bones.js';
import type { MotionStep } from '../joint-motion.js';
import { humanoidOf } from '../map/humanoid.js';
import { Poser } from '../poser.js';
import { type Figure, figureOf } from '../retarget/figure.js';
import { ROUNDING } from '../retarget/retarget.js';
import { twistSharingOf } from '../retarget/twist.js';
import { actionsOf, mixed, type Posture } from './postures.js';
import { pelvisOf, turnsOf } from './turns.js';

/** In frames: the way from standing into an action, and back. */
const EASE_FRAMES = 12;
const KEY_SPACING = 2;

export interface EverydayMotion {
  readonly steps: readonly MotionStep[];
  /** With every key or, which is far quicker, with only those that it takes to play these times. */
  tracksFor(seconds?: readonly number[]): Track[];
}

/** It starts where `before` ends. Null for a rig that is no humanoid. */
export function everydayMotion(rig: Rig, before: Clip): EverydayMotion | null {
  const humanoid = humanoidOf(rig);
  const figure = humanoid && figureOf(rig, humanoid.bones);
  if (!figure) return null;
  const { standing, actions } = actionsOf(figure);
  const timeOf = (frames: number): number =>
    timeOfFrame(frameAt(before.end, before.frameRate) + frames, before.frameRate);
  const nodes = Object.values(figure.bones);
  const postures = new Map<number, () => Posture>();
  const steps: MotionStep[] = [];
  // The first and last steps also take the body from its rest pose, and back.
  let start = EASE_FRAMES;
  for (const { label, cycles, frames, at } of actions) {
    const length = Math.max(1, cycles) * frames + 2 * EASE_FRAMES;
    for (let frame = 0; frame <= length; frame += KEY_SPACING) {
      const share = smoothStep([0, EASE_FRAMES], Math.min(frame, length - frame));
      postures.set(start + frame, () => mixed(standing, at(1 + (frame - EASE_FRAMES) / frames), share));
    }
    const [first, last] = [steps.length === 0, steps.length === actions.length - 1];
    const [from, peak, end] = [first ? 0 : start, start + length / 2, start + length + (last ? EASE_FRAMES : 0)].map(
      timeOf,
    );
    steps.push({ label: `Whole body: ${label}`, nodes, reachable: true, start: from, peak, end });
    start += length;
  }
  const tracksFor = (seconds?: readonly number[]): Track[] => {
    const wanted = seconds?.map((time) => (time - timeOf(0)) * before.frameRate);
    const keys = [0, ...postures.keys(), start + EASE_FRAMES];
    const kept = [...postures].filter(
      (_, at) => wanted?.some((frame) => frame > keys[at] && frame < keys[at + 2]) ?? true,
    );
    const times = Float32Array.from([0, ...kept.map(([key]) => key), start + EASE_FRAMES], timeOf);
    const posed = localsOf(
      figure,
      kept.map(([, posture]) => posture()),
    );
    return tracksOf(rig, times, [rig.nodes.restLocals, ...posed, rig.nodes.restLocals]);
  };
  return { steps, tracksFor };
}

/** Each posture as a Pose's `locals`. */
function localsOf(figure: Figure, postures: readonly Posture[]): Float64Array[] {
  const { rig, bones, tPose, space, places } = figure;
  const hips = bones.hips as number;
  const poser = new Poser(rig, tPose.pose, tPose.carriers, hips);
  const twists = twistSharingOf(figure);
  return postures.map((posture) => {
    const byBone = turnsOf(figure, posture);
    const turns = new Map<number, quat>();
    for (const [bone, node] of entriesOf(bones)) {
      const turn = byBone.get(bone);
      if (turn) turns.set(node, chained(space.frame, chained(turn, undone(space.frame))));
    }
    for (const share of twists) share(turns);
    const place = plus(
      pelvisOf(figure, posture, byBone),
      turned(byBone.get('hips') as quat, minus(places[hips], figure.pelvis)),
    );
    poser.pose(turns, plus(space.origin, turned(space.frame, place)));
    const locals = tPose.pose.locals.slice();
    poser.write(locals);
    return locals;
  });
}

/** For each property that leaves its rest value. */
function tracksOf(rig: Rig, times: Float32Array, keys: readonly Float64Array[]): Track[] {
  return [...rig.nodes.order].flatMap((node) =>
    (['translation', 'rotation', 'scale'] as const).flatMap((property) => {
      const rest = restValueOf(rig, { node, property });
      const at = node * TRANSFORM_SIZE + PROPERTY_OFFSETS[property];
      const values = new Float32Array(keys.length * rest.length);
      const least = ROUNDING * Math.max(1, Math.hypot(...rest));
      let moves = false;
      for (let key = 0, to = 0; key < keys.length; key++) {
        for (let i = 0; i < rest.length; i++, to++) {
          values[to] = keys[key][at + i];
          moves ||= Math.abs(values[to] - rest[i]) > least;
        }
      }
      return moves ? straightTrack(node, property, times, values) : [];
    }),
  );
}
