// The bind pose as the checks use it, and how far two poses differ.

import { vec3 } from 'gl-matrix';
import { storedBindPose } from '../../animation/bind-pose.js';
import type { Pose } from '../../animation/pose.js';
import { degreesBetween } from '../../math/euler.js';
import { originAt } from '../../math/space.js';
import { matrixAt, rotationOf } from '../../math/transform.js';
import { cached } from '../analysis.js';
import { correctedSkinsOf } from './diagnosis.js';

/** With the faults of joint lists and matrices corrected, so that one fault does not distort every other measure. */
export const correctedBindPoseOf = cached((analysis) =>
  storedBindPose({ ...analysis.rig, skins: correctedSkinsOf(analysis) }),
);

/** How far a node is from itself in another pose, in world space. */
export interface PoseGap {
  readonly node: number;
  readonly metres: number;
  readonly degrees: number;
}

export function gapBetween(a: Pose, b: Pose, node: number): PoseGap {
  const [from, to] = [a, b].map((pose) => rotationOf(matrixAt(pose.worlds, node)));
  return {
    node,
    metres: vec3.distance(originAt(a.worlds, node), originAt(b.worlds, node)),
    degrees: degreesBetween(from, to),
  };
}

export const isStill = (gap: PoseGap, modelSize: number): boolean =>
  gap.metres <= STILL.share * modelSize && gap.degrees <= STILL.degrees;

/** The nodes that stand elsewhere in the second pose, the farthest first. */
export function movedNodes(a: Pose, b: Pose, nodes: readonly number[], modelSize: number): PoseGap[] {
  return nodes
    .map((node) => gapBetween(a, b, node))
    .filter((gap) => !isStill(gap, modelSize))
    .sort((one, other) => other.metres - one.metres || other.degrees - one.degrees);
}

/** Below these, a gap is the rounding of float32 matrices. The distance is a fraction of the model's size. */
const STILL = { share: 1e-4, degrees: 0.05 };
