// Plays a Unity clip's muscle curves on a humanoid, by baking them to tracks.

import { PROPERTY_OFFSETS, restValueOf } from '../../animation/pose.js';
import { alignSigns } from '../../curve/slerp.js';
import { enforceLimit } from '../../limits.js';
import { TRANSFORM_SIZE } from '../../math/transform.js';
import { type Clip, straightTrack, type Track } from '../../rig/clip.js';
import { frameCount, frameTimes } from '../../rig/frames.js';
import { withAncestors } from '../../rig/hierarchy.js';
import type { Rig } from '../../rig/rig.js';
import { Poser } from '../poser.js';
import { type Avatar, avatarOf } from './avatar.js';
import { BODY_CURVE, musclePoses, playedName, rootCurvesOf, unchangedTimes } from './curves.js';
import { muscleSolver } from './solve.js';

/** Between frames, muscles and quaternions take different paths, so a slower clip gets keys between its frames. */
const MIN_BAKED_RATE = 24;
/** A T-pose this near the rest, as a fraction of the value, is the rest as a .meta rounds it. */
const SAME_VALUE = 1e-4;

interface Target {
  readonly node: number;
  readonly property: keyof typeof PROPERTY_OFFSETS;
}

const idOf = ({ node, property }: Pick<Track, 'node' | 'property'>): string => `${node} ${property}`;
const widthOf = ({ property }: Target): number => (property === 'rotation' ? 4 : 3);

/**
 * The clip with its muscles baked, and each of their curves marked with its joint. Other tracks keep their places.
 * After an edit, give the clip from `before` it: only the frames that differ are then solved again.
 */
export function playMuscles(rig: Rig, clip: Clip, before?: Clip): Clip {
  const avatar = clip.muscles && avatarOf(rig);
  if (!avatar) return clip;
  const hips = avatar.bones[0].node;
  const names = [...rootCurvesOf(clip).keys()];
  const jointOf = new Map([
    ...avatar.bones.flatMap(({ node, muscles }) => muscles.flat().map(({ name }) => [name, node] as const)),
    ...names.flatMap((name) => (BODY_CURVE.test(name) ? [[name, hips] as const] : [])),
  ]);
  // A clip that does not place the body, such as a hand's gesture, is for a mask. It leaves all other bones at rest.
  const keyed = new Set(names.flatMap((name) => jointOf.get(name) ?? []));
  const moving = keyed.has(hips)
    ? movingTargets(rig, avatar)
    : [...keyed].map((node): Target => ({ node, property: 'rotation' }));
  const tracks = new Map(clip.tracks.map((track) => [idOf(track), track]));
  const held = keyed.has(hips) ? heldTracks(rig, avatar, clip.start) : [];
  for (const track of [...held, ...bake(rig, avatar, clip, moving, before)]) tracks.set(idOf(track), track);
  const namedCurves = clip.namedCurves?.map((named) => {
    const joint = named.path === '' ? jointOf.get(playedName(clip, named.property)) : undefined;
    return joint === named.joint ? named : { ...named, joint };
  });
  return { ...clip, tracks: [...tracks.values()], namedCurves };
}

/** Human bones turn. The hips, and a node that hangs apart from the bone that carries it, also slide. */
function movingTargets(rig: Rig, { bones, carriers }: Avatar): Target[] {
  const turning = new Set(bones.map(({ node }) => node));
  return [...rig.nodes.order].flatMap((node): Target[] => {
    const slides = node === bones[0].node || carriers[node] !== rig.nodes.parents[node];
    const properties = slides
      ? (['translation', 'rotation'] as const)
      : turning.has(node)
        ? (['rotation'] as const)
        : [];
    return properties.map((property) => ({ node, property }));
  });
}

/** 1 for each node that the Avatar poses: those that muscles move, and all above them. Other curves leave these alone. */
export const avatarNodes = (rig: Rig, avatar: Avatar): Uint8Array =>
  withAncestors(
    rig,
    movingTargets(rig, avatar).map(({ node }) => node),
  );

/** These hold the Avatar's nodes in the T-pose, where that is not their rest. */
function heldTracks(rig: Rig, avatar: Avatar, start: number): Track[] {
  return [...avatarNodes(rig, avatar).entries()].flatMap(([node, isPosed]) =>
    (isPosed ? (['translation', 'rotation', 'scale'] as const) : []).flatMap((property) => {
      const rest = restValueOf(rig, { node, property });
      const at = node * TRANSFORM_SIZE + PROPERTY_OFFSETS[property];
      const value = Float32Array.from(avatar.tPose.locals.subarray(at, at + rest.length));
      const isRest = (sign: number): boolean =>
        rest.every((x, i) => Math.abs(x - value[i] * sign) <= Math.hypot(...rest) * SAME_VALUE);
      return isRest(1) || (property === 'rotation' && isRest(-1))
        ? []
        : straightTrack(node, property, Float32Array.of(start), value);
    }),
  );
}

function bake(rig: Rig, avatar: Avatar, clip: Clip, targets: readonly Target[], before?: Clip): Track[] {
  const span = { ...clip, frameRate: clip.frameRate * Math.ceil(MIN_BAKED_RATE / clip.frameRate) };
  enforceLimit('trackFrames', frameCount(span));
  const times = Float32Array.from(new Set(frameTimes(span)));
  enforceLimit('keyValues', targets.length * 4 * times.length);
  const earlier = new Map(before?.tracks.map((track) => [idOf(track), track.curves[0]]));
  const kept = targets.map((target) => earlier.get(idOf(target)));
  const isReusable = before && kept.every((curve) => curve?.times.length === times.length);
  const isUnchanged = isReusable ? unchangedTimes(before, clip) : null;
  const values = targets.map(
    (target, at) => (isUnchanged && kept[at]?.values.slice()) || new Float32Array(times.length * widthOf(target)),
  );

  const poser = new Poser(rig, avatar.tPose, avatar.carriers, avatar.bones[0].node);
  const [solve, poseAt] = [muscleSolver(avatar), musclePoses(clip)];
  for (const [key, seconds] of times.entries()) {
    if (isUnchanged?.(seconds)) continue;
    const { turns, hips } = solve(poseAt(seconds));
    poser.pose(turns, hips);
    for (const [at, { node, property }] of targets.entries()) {
      const value = property === 'rotation' ? poser.localRotation(node) : poser.localTranslation(node);
      values[at].set(value, key * value.length);
    }
  }
  return targets.map(({ node, property }, at) =>
    straightTrack(node, property, times, property === 'rotation' ? alignSigns(values[at]) : values[at]),
  );
}
