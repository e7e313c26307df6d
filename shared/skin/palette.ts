import type { Pose } from '../animation/pose.js';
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

/** `multiplyAffine`, written out so that it reads each world matrix once and sees one kind of each array. */
export function updatePalette(skin: Skin, pose: Pose, withDuals: boolean, palette: Palette): void {
  const { joints, inverseBinds } = skin;
  const { worlds } = pose;
  const { matrices, duals } = palette;
  for (let slot = 0; slot < joints.length; slot++) {
    const from = joints[slot] * 16;
    const ax = worlds[from];
    const ay = worlds[from + 1];
    const az = worlds[from + 2];
    const bx = worlds[from + 4];
    const by = worlds[from + 5];
    const bz = worlds[from + 6];
    const cx = worlds[from + 8];
    const cy = worlds[from + 9];
    const cz = worlds[from + 10];
    const tx = worlds[from + 12];
    const ty = worlds[from + 13];
    const tz = worlds[from + 14];
    for (let column = 0, at = slot * 16; column < 4; column++, at += 4) {
      const x = inverseBinds[at];
      const y = inverseBinds[at + 1];
      const z = inverseBinds[at + 2];
      const w = column === 3 ? 1 : 0;
      matrices[at] = ax * x + bx * y + cx * z + tx * w;
      matrices[at + 1] = ay * x + by * y + cy * z + ty * w;
      matrices[at + 2] = az * x + bz * y + cz * z + tz * w;
      matrices[at + 3] = w;
    }
  }
  if (withDuals) for (let slot = 0; slot < joints.length; slot++) splitMatrix(matrices, slot, duals);
}
