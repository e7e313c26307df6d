import type { Pose } from '../animation/pose.js';
import { multiplyAffine } from '../math/transform.js';
import type { Skin } from '../rig/rig.js';
import { DUAL_SIZE, splitMatrix } from './dual-quaternion.js';

/** One skin at one frame, in slot order. It takes mesh space to world space: the mesh node's transform has no part. */
export interface Palette {
  /** 4×4 a slot: node world matrix × inverse bind. */
  readonly matrices: Float32Array;
  /** The same matrices split for dual quaternion blending. Up to date only where that method is in use. */
  readonly duals: Float32Array;
}

export function createPalette(skin: Skin): Palette {
  return {
    matrices: new Float32Array(skin.joints.length * 16),
    duals: new Float32Array(skin.joints.length * DUAL_SIZE),
  };
}

export function updatePalette(skin: Skin, pose: Pose, withDuals: boolean, palette: Palette): void {
  for (let slot = 0; slot < skin.joints.length; slot++) {
    multiplyAffine(pose.worlds, skin.joints[slot] * 16, skin.inverseBinds, slot * 16, palette.matrices, slot * 16);
    if (withDuals) splitMatrix(palette.matrices, slot, palette.duals);
  }
}
