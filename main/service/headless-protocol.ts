// What renderer/headless.html offers, as `window.rigscope`, to a program that drives it.
import type { Point } from '../../shared/math/bounds.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import type { Method } from '../../shared/skin/view.js';

export type Backend = 'webgl2' | 'webgpu';

export interface PoseRequest {
  /** An index into the Rig's clips, or null for the rest pose. */
  readonly clip: number | 'range-of-motion' | null;
  /** Seconds. */
  readonly time: number;
  readonly method: Method;
  readonly target?: TargetProfile | null;
}

/** Where the camera stands, relative to the posed model. Giving one from an earlier picture repeats it exactly. */
export interface Framing {
  readonly centre: Point;
  /** The posed model's diagonal, in metres. */
  readonly diagonal: number;
  /** Degrees. */
  readonly yaw: number;
  readonly distance: number;
}

export interface ProofRequest extends PoseRequest {
  /** Who moves the vertices: our vertex shader, or the CPU reference. */
  readonly skinning: 'gpu' | 'cpu';
  /** Either a direction to frame the model from, or a whole framing. */
  readonly camera: { readonly yaw: number } | Framing;
}

export interface PositionError {
  /** The farthest that a vertex on the GPU is from the CPU's, as a share of the posed model's diagonal. */
  readonly share: number;
  readonly part: number;
  readonly vertex: number;
}

export interface HeadlessPage {
  /** Rejects when that back end cannot start. Resolves to the name of the GPU. */
  start(backend: Backend): Promise<string>;
  /** Fetches a document that the service has open. */
  open(id: string): Promise<void>;
  /** Draws the model alone, on the plain background, filling the page. */
  drawProof(request: ProofRequest): Promise<Framing>;
  /** Reads the GPU's positions back, through the same shader code that draws. */
  measurePositions(request: PoseRequest): Promise<PositionError>;
  /** How many of Babylon's own skinning and animation objects exist. */
  countBabylonRigObjects(): number;
}
