// How alike two humanoids' skeletons are, which decides whether the clips of one can play on the other as they are.
import { type quat, vec3 } from 'gl-matrix';
import { createPose } from '../../animation/pose.js';
import { degreesBetween } from '../../math/euler.js';
import { originAt } from '../../math/space.js';
import { chained, minus, undone } from '../../math/turns.js';
import { entriesOf, type HumanBone, parentBoneIn, REQUIRED_BONES } from '../human-bones.js';
import type { Figure } from './figure.js';
import { rotationAt } from './motion.js';

/** Lengths that differ by less than this, in leg lengths, show in no foot or hand. */
const SAME_LENGTH = 0.005;
/** Rest poses are one if no joint is further than this from its like, in leg lengths. */
const SAME_PLACE = 0.005;
/** In degrees: joint axes in one rest pose are the same within this. */
const SAME_AXES = 1;
/** In degrees: how far T-poses that were worked out from two different poses of one skeleton may disagree. */
const T_POSE_DOUBT = { neutral: 15, hinged: 35, free: 75 };

/** Bones that a level of detail may lack, and that clips move about. They do not make a skeleton another. */
const MINOR = /Eye|jaw|Toes|Thumb|Proximal|Intermediate|Distal/;

/**
 * `same`: one skeleton, at any size and in any rest pose. `axes`: one skeleton in one rest pose, whose joints' axes
 * differ. `other`: anything else. `matches` gives each node of `from` its namesake in `to`.
 */
export function likenessOf(from: Figure, to: Figure, matches: Int32Array): 'same' | 'axes' | 'other' {
  const pairs = entriesOf(from.bones).flatMap(([bone, node]) =>
    matches[node] >= 0 ? { bone, theirs: node, ours: matches[node] } : [],
  );
  const isNamedAlike =
    entriesOf(from.bones).every(([bone, node]) => MINOR.test(bone) || matches[node] >= 0) &&
    entriesOf(to.bones).every(([bone, node]) => MINOR.test(bone) || matches.includes(node));
  const scale = to.tPose.legLength / from.tPose.legLength;
  const isBuiltAlike = pairs.every(({ bone, theirs, ours }) => {
    const above = from.bones[parentBoneIn(from.bones, bone) ?? bone] as number;
    if (matches[above] < 0 || MINOR.test(bone)) return true;
    const length = vec3.distance(from.places[theirs], from.places[above]) * scale;
    return (
      Math.abs(length - vec3.distance(to.places[ours], to.places[matches[above]])) < SAME_LENGTH * to.tPose.legLength
    );
  });
  if (!isNamedAlike || !isBuiltAlike) return 'other';

  const [theirRest, ourRest] = [from, to].map(({ rig }) => createPose(rig).worlds);
  const [theirHips, ourHips] = [originAt(theirRest, pairs[0].theirs), originAt(ourRest, pairs[0].ours)];
  const restsAlike = pairs.every(({ theirs, ours }) => {
    const there = vec3.scale([0, 0, 0], minus(originAt(theirRest, theirs), theirHips), scale);
    return vec3.distance(there, minus(originAt(ourRest, ours), ourHips)) < SAME_PLACE * to.tPose.legLength;
  });
  if (!restsAlike) return hasAxesAlike(from, to) ? 'same' : 'other';
  const isTurned = pairs.some(
    ({ theirs, ours }) => degreesBetween(rotationAt(theirRest, theirs), rotationAt(ourRest, ours)) > SAME_AXES,
  );
  return isTurned ? 'axes' : 'same';
}

/** A bone's rotation in the T-pose, in body space. */
const attitudeOf = ({ tPose, bones }: Figure, bone: HumanBone): quat =>
  chained(undone(tPose.frame), rotationAt(tPose.pose.worlds, bones[bone] as number));

/** Whether the joints' axes follow one convention, as far as two T-poses can show. */
export function hasAxesAlike(from: Figure, to: Figure): boolean {
  const neutral = from.tPose.stance.neutral && to.tPose.stance.neutral;
  return REQUIRED_BONES.every((bone) => {
    // No elbow or knee shows how these are rolled.
    const doubt = /LowerArm|Hand|head/.test(bone) ? T_POSE_DOUBT.free : T_POSE_DOUBT[neutral ? 'neutral' : 'hinged'];
    return degreesBetween(attitudeOf(from, bone), attitudeOf(to, bone)) < doubt;
  });
}

/**
 * A source that has only frames of clips leaves the carriage of its spine, shoulders and head to be guessed. A
 * character with the same joint axes knows better. By node of `from`: its world rotation in the T-pose.
 */
export function borrowedRotations(from: Figure, to: Figure): Map<number, quat> {
  if (from.tPose.stance.neutral || !to.tPose.stance.neutral || !hasAxesAlike(from, to)) return new Map();
  const borrowed = entriesOf(from.bones).filter(
    ([bone]) =>
      to.bones[bone] !== undefined &&
      degreesBetween(attitudeOf(from, bone), attitudeOf(to, bone)) < T_POSE_DOUBT.hinged,
  );
  return new Map(borrowed.map(([bone, node]) => [node, chained(from.tPose.frame, attitudeOf(to, bone))]));
}
