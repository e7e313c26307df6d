import { matrixKernel } from '../animation/kernel/matrices.js';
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

/** `worlds` are as in a Pose, and `palettes` are by skin. */
export function writePalettes(
  skins: readonly Skin[],
  worlds: Float64Array,
  withDuals: boolean,
  palettes: readonly Palette[],
): void {
  if (skins.length === 0) return;
  let most = worlds.length / 16;
  for (let skin = 0; skin < skins.length; skin++) most = Math.max(most, skins[skin].joints.length);
  const kernel = matrixKernel(most);
  kernel.loadWorlds(worlds);
  for (let skin = 0; skin < skins.length; skin++) {
    const { matrices, duals } = palettes[skin];
    kernel.writePalette(skins[skin], matrices);
    if (withDuals) for (let slot = 0; slot * 16 < matrices.length; slot++) splitMatrix(matrices, slot, duals);
  }
}
