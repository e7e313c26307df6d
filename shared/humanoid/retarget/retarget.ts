// Plays a clip of one humanoid on another. docs/humanoids.md gives the method.
import { mat4, quat } from 'gl-matrix';
import { PROPERTY_OFFSETS, restValueOf } from '../../animation/pose.js';
import { enforceLimit } from '../../limits.js';
import { TRANSFORM_SIZE } from '../../math/transform.js';
import { chained, minus, plus, turned, undone } from '../../math/turns.js';
import { type Clip, straightTrack, type Track } from '../../rig/clip.js';
import { frameCount, frameTimes } from '../../rig/frames.js';
import { DIGITS, onSide, SIDES } from '../human-bones.js';
import { Poser } from '../poser.js';
import { type Driver, driversOf } from './drivers.js';
import { footingsOf } from './feet.js';
import type { Figure, Space } from './figure.js';
import { borrowedRotations } from './likeness.js';
import { Motion, uprightSpace } from './motion.js';
import { type TwistSharing, twistSharingOf } from './twist.js';

type Property = keyof typeof PROPERTY_OFFSETS;

/** Values that differ by less than this, relative to their size, are the same to a float32 key. */
export const ROUNDING = 1e-5;

/** Does once what all the clips of one pair of skeletons share. */
export class Retargeter {
  private readonly drivers: ReadonlyMap<number, Driver>;
  private readonly twists: readonly TwistSharing[];
  private readonly poser: Poser;
  private readonly space: Space;
  private readonly borrowed: ReadonlyMap<number, quat>;
  private keyValues = 0;

  constructor(
    private readonly from: Figure,
    private readonly to: Figure,
  ) {
    this.drivers = driversOf(from, to);
    this.twists = twistSharingOf(to);
    this.poser = new Poser(to.rig, to.tPose.pose, to.tPose.carriers, to.bones.hips as number);
    this.space = uprightSpace(to);
    this.borrowed = borrowedRotations(from, to);
  }

  /**
   * The tracks of the body, with a key on every frame, and the matrix that stands the source where the character is.
   * `played` has the nodes that follow the source, as opposed to those that are only held still.
   */
  retarget(clip: Clip): { tracks: Track[]; played: Set<number>; placement: number[] } {
    const { from, to, poser, space } = this;
    this.keyValues += frameCount(clip) * this.drivers.size * 4;
    enforceLimit('keyValues', this.keyValues);
    const times = frameTimes(clip);
    const motion = new Motion(from, clip, this.borrowed);
    const hips = to.bones.hips as number;
    const isDetached = (node: number): boolean =>
      node === hips || to.tPose.carriers[node] !== to.rig.nodes.parents[node];
    const fromTPose = undone(to.space.frame);
    const keys = { rotation: new Map<number, Float32Array>(), translation: new Map<number, Float32Array>() };

    for (const [frame, { pelvis, legs }] of footingsOf(motion, to, times).entries()) {
      motion.seek(times[frame]);
      const turns = new Map<number, quat>();
      for (const [node, driver] of this.drivers) turns.set(node, driver(motion));
      for (const [i, side] of SIDES.entries()) {
        turns.set(to.bones[`${side}UpperLeg`] as number, legs[i][0]);
        turns.set(to.bones[`${side}LowerLeg`] as number, legs[i][1]);
      }
      const inBody = plus(pelvis, turned(turns.get(hips) as quat, minus(to.places[hips], to.pelvis)));
      const hipsPlace = plus(space.origin, turned(space.frame, inBody));
      for (const [node, turn] of turns) turns.set(node, chained(space.frame, chained(turn, fromTPose)));
      for (const share of this.twists) share(turns);
      poser.pose(turns, hipsPlace);

      if (frame === 0) {
        for (const node of poser.moved) {
          if (turns.has(node) || isDetached(node)) keys.rotation.set(node, new Float32Array(times.length * 4));
          if (isDetached(node)) keys.translation.set(node, new Float32Array(times.length * 3));
        }
      }
      for (const [node, values] of keys.translation) values.set(poser.localTranslation(node), frame * 3);
      for (const [node, values] of keys.rotation) writeRotation(values, frame, poser.localRotation(node));
    }

    const keyTimes = Float32Array.from(times);
    const tracks = (['rotation', 'translation'] as const).flatMap((property) =>
      [...keys[property]].map(([node, values]) => straightTrack(node, property, keyTimes, values)),
    );
    const held = this.heldTracks(clip, (node, property) => property !== 'scale' && keys[property].has(node));
    return { tracks: [...tracks, ...held], played: new Set(keys.rotation.keys()), placement: this.placementOf(motion) };
  }

  /** The turns start from the T-pose, and a clip from the rest pose. These tracks make up the difference. */
  private heldTracks({ start }: Clip, isKeyed: (node: number, property: Property) => boolean): Track[] {
    const { rig, bones, tPose } = this.to;
    // Fingers that the source lacks look better as they were modelled than straight.
    const digits = new Set(SIDES.flatMap((side) => onSide(side, DIGITS.flat()).map((bone) => bones[bone])));
    return [...rig.nodes.order].flatMap((node) =>
      (['translation', 'rotation', 'scale'] as const).flatMap((property) => {
        const rest = restValueOf(rig, { node, property });
        const at = node * TRANSFORM_SIZE + PROPERTY_OFFSETS[property];
        const value = (digits.has(node) ? tPose.stance : tPose).pose.locals.subarray(at, at + rest.length);
        const sign = property === 'rotation' && quat.dot(value, rest) < 0 ? -1 : 1;
        const gap = Math.hypot(...rest.map((each, i) => each - sign * value[i]));
        if (isKeyed(node, property) || !(gap > ROUNDING * Math.max(1, Math.hypot(...rest)))) return [];
        return straightTrack(node, property, Float32Array.of(start), Float32Array.from(value));
      }),
    );
  }

  private placementOf({ space }: Motion): number[] {
    const scale = this.to.tPose.legLength / this.from.tPose.legLength;
    const turn = chained(this.space.frame, undone(space.frame));
    const shift = plus(this.space.origin, turned(turn, space.origin), -scale);
    return mat4.fromRotationTranslationScale([], turn, shift, [scale, scale, scale]) as number[];
  }
}

/** Of unit length, and on the side of the key before, since Unity blends a quaternion's numbers one by one. */
function writeRotation(values: Float32Array, frame: number, rotation: quat): void {
  let dot = 0;
  for (let i = 0; frame > 0 && i < 4; i++) dot += rotation[i] * values[frame * 4 - 4 + i];
  const factor = (dot < 0 ? -1 : 1) / quat.length(rotation);
  for (let i = 0; i < 4; i++) values[frame * 4 + i] = rotation[i] * factor;
}
