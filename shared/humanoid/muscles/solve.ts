// One frame of a muscle clip, as the turn of each bone from the T-pose.
import { quat, vec3 } from 'gl-matrix';
import { about, chained, crossed, minus, NO_TURN, plus, turned, undone, unit } from '../../math/turns.js';
import type { HumanBone } from '../human-bones.js';
import type { Avatar } from './avatar.js';

export interface MusclePose {
  /** A curve's value by its name, and 0 for one that the clip lacks. Ordinary clips go well past -1 and 1. */
  valueOf(muscle: string): number;
  /** The centre of mass, in units of its height in the T-pose. It is in the body's frame, as the rotation is. */
  readonly bodyPosition: vec3;
  /** Of the whole trunk, and not of the hips. */
  readonly bodyRotation: quat;
}

/** The results are in world space, as a Poser takes them. */
export function muscleSolver({
  bones,
  frame,
  floor,
}: Avatar): (pose: MusclePose) => { turns: Map<number, quat>; hips: vec3 } {
  const corners = (['leftUpperLeg', 'rightUpperLeg', 'leftUpperArm', 'rightUpperArm'] satisfies HumanBone[]).map(
    (name) => bones.findIndex(({ bone }) => bone === name),
  );
  const trunkOf = (positions: readonly vec3[]): quat => {
    const [leftLeg, rightLeg, leftArm, rightArm] = corners.map((at) => positions[at]);
    const up = unit(plus(minus(leftArm, leftLeg), minus(rightArm, rightLeg)));
    const forward = unit(crossed(plus(minus(leftLeg, rightLeg), minus(leftArm, rightArm)), up));
    return quat.normalize([0, 0, 0, 1], quat.fromMat3([0, 0, 0, 1], [...crossed(up, forward), ...up, ...forward]));
  };
  const centreOf = (positions: readonly vec3[]): vec3 =>
    bones.reduce<vec3>((sum, { weight }, at) => vec3.scaleAndAdd(sum, sum, positions[at], weight), [0, 0, 0]);
  const standing = bones.map(({ position }) => position);
  const [standingTrunk, height] = [trunkOf(standing), centreOf(standing)[1]];
  const fromWorld = undone(frame);

  return ({ valueOf: valueOfMuscle, bodyPosition, bodyRotation }) => {
    // First with the hips as in the T-pose.
    const [passed, shown, positions] = [[] as quat[], [] as quat[], [] as vec3[]];
    for (const { parent, position, axes, muscles, zero, twistShare } of bones) {
      const [twist, side, hinge] = muscles.map((own) => {
        let degrees = 0;
        for (const { name, range } of own) {
          const value = valueOfMuscle(name);
          degrees += value * (value < 0 ? -range[0] : range[1]);
        }
        return (degrees * Math.PI) / 180;
      });
      // The swing's vector is the sum of the tangents of the half angles. Taken times both cosines, it passes 180°.
      const [sideCosine, hingeCosine] = [Math.cos(side / 2), Math.cos(hinge / 2)];
      const [x, y, z] = plus(
        plus([0, 0, 0], axes[1], Math.sin(side / 2) * hingeCosine),
        axes[2],
        Math.sin(hinge / 2) * sideCosine,
      );
      const swing = quat.normalize([0, 0, 0, 1], [x, y, z, sideCosine * hingeCosine]);
      const swung = chained(passed[parent] ?? NO_TURN, chained(zero, swing));
      positions.push(
        parent < 0 ? position : plus(positions[parent], turned(passed[parent], minus(position, standing[parent]))),
      );
      passed.push(chained(swung, about(axes[0], twist)));
      shown.push(chained(swung, about(axes[0], twist * twistShare)));
    }
    const hipsTurn = chained(bodyRotation, chained(standingTrunk, undone(trunkOf(positions))));
    const hips = plus(turned(hipsTurn, minus(positions[0], centreOf(positions))), bodyPosition, height);
    const toWorld = chained(frame, hipsTurn);
    return {
      turns: new Map(bones.map(({ node }, at) => [node, chained(toWorld, chained(shown[at], fromWorld))])),
      hips: turned(frame, plus(hips, [0, floor, 0])),
    };
  };
}
