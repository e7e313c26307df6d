// A BVH's joints at one frame, in the file's own units and axes.
import { quat, vec3 } from 'gl-matrix';
import type { Point } from '../../math/bounds.js';
import type { Bvh } from './parse.js';

export interface BvhTransform {
  readonly translation: Point;
  readonly rotation: [number, number, number, number];
  readonly scale: Point;
}

const ROTATE = [quat.rotateX, quat.rotateY, quat.rotateZ];

/** The joint with its channels at no frame. */
export const zeroTransform = ({ joints }: Bvh, joint: number): BvhTransform => ({
  translation: [...joints[joint].offset],
  rotation: [0, 0, 0, 1],
  scale: [1, 1, 1],
});

/** Rotation channels are listed outermost first. A position takes the place of the offset, unless it is `added`. */
export function transformAt(bvh: Bvh, joint: number, frame: number, added: boolean): BvhTransform {
  const transform = zeroTransform(bvh, joint);
  const { translation, rotation, scale } = transform;
  for (const { kind, axis, column } of bvh.joints[joint].channels) {
    const value = bvh.rows[frame * bvh.width + column];
    if (kind === 'rotation') ROTATE[axis](rotation, rotation, (value * Math.PI) / 180);
    else if (kind === 'scale') scale[axis] = value;
    else translation[axis] = value + (added ? translation[axis] : 0);
  }
  return transform;
}

/** Each joint's place in the world. Scale is passed over. */
export function positionsOf({ joints }: Bvh, locals: readonly BvhTransform[]): Point[] {
  const [positions, rotations] = [[] as Point[], [] as quat[]];
  for (const [joint, { translation, rotation }] of locals.entries()) {
    const { parent } = joints[joint];
    const above = rotations[parent] ?? [0, 0, 0, 1];
    const offset = vec3.transformQuat([0, 0, 0], translation, above);
    positions.push(vec3.add(offset, offset, positions[parent] ?? [0, 0, 0]) as Point);
    rotations.push(quat.multiply([0, 0, 0, 1], above, rotation));
  }
  return positions;
}
