import type { View } from '../../shared/skin/view.js';
import type { Orbit } from './camera.js';
import type { Surface } from './surfaces/surface.js';

/** One view, drawn in its own column of the viewport. */
export interface Pane {
  readonly view: View;
  /** Must change whenever the view's pose has. */
  readonly poseStamp: number;
  /** The Model's GLB of materials. */
  readonly materials: Uint8Array<ArrayBuffer>;
  readonly surface: Surface;
  /** 1 for each node whose meshes are hidden. */
  readonly hidden?: Uint8Array | null;
  /** Draws vertices that the CPU skinned, through Babylon's own shaders: the picture that the GPU's must match. */
  readonly reference?: boolean;
}

/** All that the GPU draws. The window and the headless page both describe their pictures this way. */
export interface Shot {
  readonly panes: readonly Pane[];
  readonly orbit: Orbit;
  /** The model's rough size in metres, so that none of it is clipped. */
  readonly reach: number;
  readonly grid: boolean;
  readonly wire: boolean;
}
