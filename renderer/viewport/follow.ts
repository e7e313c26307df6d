import { vec3 } from 'gl-matrix';
import { worldPosition } from '../../shared/inspect/explain-joint.js';
import type { Point } from '../../shared/math/bounds.js';
import type { Orbit } from './camera.js';
import type { PosedColumn } from './poser.js';

/** How far the body has travelled over the ground since rest. Height is left out, so that a jump reads as one. */
export function travelOf({ column: { character }, view }: PosedColumn): Point {
  if (character.bodyNode < 0) return [0, 0, 0];
  const [now, rest] = [view.pose, character.restPose].map((pose) => worldPosition(pose, character.bodyNode));
  return [now[0] - rest[0] || 0, 0, now[2] - rest[2] || 0];
}

export function shifted(orbit: Orbit, by: Point, times = 1): Orbit {
  return { ...orbit, target: vec3.scaleAndAdd([0, 0, 0], orbit.target, by, times) as Point };
}
