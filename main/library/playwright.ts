// import { … } from 'rigscope/playwright'
import { InputError } from '../../shared/errors.js';
import { PIXEL_TOLERANCE, picturesMatch } from '../../shared/picture.js';
import type { Rig } from '../../shared/rig/rig.js';
import { POSITION_TOLERANCE } from '../../shared/skin/view.js';
import { loadRig } from '../files/load-rig.js';
import { clipIdOf, HeadlessViewport } from '../headless/headless-viewport.js';
import type { PoseRequest } from '../service/headless-protocol.js';
import { type PoseChoice, resolvePose } from './pose.js';

export interface ViewportOptions {
  /** The default is `webgl2`. */
  readonly renderer?: 'webgl2' | 'webgpu';
  /** Draws with the machine's GPU, where it has one. The default is software, whose pixels do not depend on a driver. */
  readonly gpu?: boolean;
  /** Also draws images from outside the model's folder and project. */
  readonly outsideImages?: boolean;
}

export interface Shot extends PoseChoice {
  /** Degrees round the model, from its front. The default is 30. The camera frames the posed model. */
  readonly yaw?: number;
}

/** One pose drawn twice: skinned by the vertex shader, and from vertices that the CPU skinned. */
export interface SkinningComparison {
  /** Whether the positions and the pixels both agree. Two blank pictures do not. */
  readonly passed: boolean;
  /** The figures below and their limits in a sentence, for an assertion's message. */
  readonly message: string;
  /** The farthest that a GPU vertex is from the CPU's, as a fraction of the posed model's diagonal. */
  readonly positionError: number;
  readonly modelPixels: number;
  /** Where the whole pictures differ too much, the sum over each mesh drawn alone, as `rigscope verify` counts. */
  readonly differingPixels: number;
  /** PNG files. */
  readonly gpu: Buffer;
  readonly cpu: Buffer;
}

/** Rigscope's viewport in a headless Chromium of its own. Await each call before making the next. */
export interface Viewport {
  /** Replaces the open model. It also gets the clips of each file in `anims`. */
  open(path: string, anims?: readonly string[]): Promise<Rig>;
  /** A PNG file of the model alone. `skinning` says who moves the vertices, by default the GPU. */
  screenshot(pose?: Shot & { readonly skinning?: 'gpu' | 'cpu' }): Promise<Buffer>;
  compareSkinning(pose?: Shot): Promise<SkinningComparison>;
  close(): Promise<void>;
}

const YAW = 30;

/** Takes a few seconds, so start one for all the tests of a file. */
export async function startViewport({
  renderer = 'webgl2',
  gpu = false,
  outsideImages,
}: ViewportOptions = {}): Promise<Viewport> {
  const headless = await HeadlessViewport.start(renderer, !gpu);
  let rig: Rig | null = null;
  const requestFor = (pose: Shot): PoseRequest => {
    if (!rig) throw new InputError('No model is open. Call open first.');
    const { clip, time } = resolvePose(rig, pose);
    return { clip: clipIdOf(rig, clip), time, method: pose.method ?? 'file', target: pose.target };
  };
  return {
    async open(path, anims = []) {
      rig = null;
      const opened = await loadRig(path, anims, { requirements: false });
      await headless.open(path, anims, outsideImages);
      rig = opened.rig;
      return rig;
    },
    async screenshot({ skinning = 'gpu', yaw = YAW, ...pose } = {}) {
      await headless.call('drawSkinning', { ...requestFor(pose), skinning, camera: { yaw } });
      return headless.page.screenshot();
    },
    async compareSkinning({ yaw = YAW, ...pose } = {}) {
      const request = requestFor(pose);
      const { fraction } = await headless.call('measurePositions', request);
      const { pixels, ...pictures } = await headless.compareSkinning(request, yaw);
      const allowed = Math.floor(pixels.modelPixels * PIXEL_TOLERANCE);
      return {
        passed: fraction <= POSITION_TOLERANCE && picturesMatch(pixels),
        message:
          `GPU and CPU vertices are up to ${fraction.toPrecision(2)} of the model's size apart (${POSITION_TOLERANCE} allowed), ` +
          `and ${pixels.differingPixels} of its ${pixels.modelPixels} pixels differ (${allowed} allowed).`,
        positionError: fraction,
        ...pixels,
        ...pictures,
      };
    },
    close: () => headless.close(),
  };
}
