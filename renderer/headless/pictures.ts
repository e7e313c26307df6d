// Turns a request for a picture into the ViewportState that the window would have, and captures it.

import type { CoversResponse } from '../../main/service/background-protocol.js';
import type { ColumnRequest, DrawnPicture, Encoding, PictureRequest } from '../../main/service/headless-protocol.js';
import type { Model } from '../../main/service/protocol.js';
import { NO_HAND_POSE } from '../../shared/animation/hand-pose.js';
import type { Finding } from '../../shared/checks/finding.js';
import { RAMP_SETS } from '../../shared/curve/ramps.js';
import type { OverlayName, ViewName } from '../../shared/picture.js';
import { frontYawOf } from '../../shared/rig/rig.js';
import { meshesOffIn } from '../../shared/rig/shown-meshes.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import { post, requestPacket } from '../service.js';
import { type Character, characterOf } from '../viewport/character.js';
import type { Composition } from '../viewport/composition.js';
import { viewOfFinding } from '../viewport/finding-view.js';
import type { Context2D } from '../viewport/overlays/canvas.js';
import { pollUntil } from '../viewport/poll.js';
import type { Poser } from '../viewport/poser.js';
import type { Viewport, ViewportSize } from '../viewport/viewport.js';
import type { Column, Posing, Shading, ViewportState } from '../viewport/viewport-state.js';
import { PLAIN_VIEW } from '../viewport/viewport-state.js';
import { fitCamera } from './fit-camera.js';

/** Does not compile while the window has a shading that VIEW_NAMES lacks. */
export type EveryShadingIsNamed<Named extends ViewName = Shading> = Named;

export const sizeOf = ({ width, height, pixelRatio = 1 }: Encoding): ViewportSize => ({ width, height, pixelRatio });

export function encode(canvas: HTMLCanvasElement, { quality }: Encoding): string {
  return quality === undefined ? canvas.toDataURL('image/png') : canvas.toDataURL('image/webp', quality);
}

/** An empty canvas, scaled so that it is drawn on in CSS pixels. */
export function createContext2D({ width, height, pixelRatio }: ViewportSize): Context2D {
  const size = { width: Math.round(width * pixelRatio), height: Math.round(height * pixelRatio) };
  const ctx = Object.assign(document.createElement('canvas'), size).getContext('2d') as Context2D;
  ctx.scale(pixelRatio, pixelRatio);
  ctx.lineJoin = ctx.lineCap = 'round';
  ctx.textBaseline = 'middle';
  return ctx;
}

export class PictureRenderer {
  /** By model, made on first use: verifying the skinning needs none. */
  private readonly characters: Character[] = [];
  /** Of the first model. */
  private covers: ViewportState['covers'] = null;
  /** By their JSON. A profile arrives as a new object each time, which the Poser would take for a new target. */
  private readonly targets = new Map<string, TargetProfile>();

  constructor(
    private readonly viewport: Viewport,
    private readonly poser: Poser,
    private readonly models: readonly Model[],
  ) {}

  /** Fetches what the request's view needs besides the model. Call it before `stateFor`. */
  async prepare({ view }: PictureRequest): Promise<void> {
    if (view !== 'poke-through' || this.covers) return;
    const [{ document, rig }] = this.models;
    const request = post({ target: 'authored', off: meshesOffIn(rig) });
    this.covers = (await requestPacket<CoversResponse>(`documents/${document.id}/covers`, request)).covers;
  }

  async draw(request: PictureRequest): Promise<DrawnPicture> {
    await this.prepare(request);
    const viewState = this.stateFor(request, [request.time ?? 0]);
    if (!request.bare) return this.capture(viewState, request);
    const { ctx } = await this.captureScene(viewState, sizeOf(request));
    return { url: encode(ctx.canvas, request), camera: viewState.orbit };
  }

  drawFinding(finding: Finding, target: TargetProfile | null, encoding: Encoding, model = 0): Promise<DrawnPicture> {
    const aspect = encoding.width / encoding.height;
    return this.capture(viewOfFinding(this.character(model), finding, this.known(target), aspect), encoding);
  }

  /** At the first of `times`, with a camera that fits them all. */
  stateFor(request: PictureRequest, times: readonly number[], follow = false): ViewportState {
    const { camera = {}, overlays = [], width, height } = request;
    const { poser } = this;
    const columns = request.columns.map((column) => this.column(column));
    const posing: Posing = { columns, basis: request.bind ? 'bind' : 'clip', time: times[0], hand: NO_HAND_POSE };
    // Lazily, since the Poser poses in place.
    function* poses() {
      for (const time of times) yield poser.pose({ ...posing, time });
    }
    const shows = (name: OverlayName): boolean => overlays.includes(name);
    // With no mesh, the skeleton is all that there is to see. Names and axes are drawn on it.
    const skeleton =
      columns[0].character.rig.parts.length === 0 || (['skeleton', 'names', 'axes'] as const).some(shows);
    const front = frontYawOf(columns[0].character.rig);
    return {
      ...PLAIN_VIEW,
      ...posing,
      orbit: 'distance' in camera ? camera : fitCamera(camera, poses(), width / columns.length / height, front, follow),
      follow,
      shading: request.view ?? 'shaded',
      ramps: RAMP_SETS[request.ramps ?? 'spectrum'],
      differenceRange: request.differenceRange ?? null,
      covers: this.covers,
      overlays: {
        skeleton,
        names: shows('names'),
        axes: shows('axes'),
        wire: shows('wire'),
        grid: shows('grid'),
        ghosts: shows('ghosts'),
        trails: shows('trails'),
        footprints: shows('footprints'),
      },
      node: request.node ?? null,
    };
  }

  /** What the GPU draws and any skeleton, without the legend, labels and axes of `composition`. */
  async captureScene(
    viewState: ViewportState,
    size: ViewportSize,
  ): Promise<{ ctx: Context2D; composition: Composition }> {
    const { viewport } = this;
    const ctx = createContext2D(size);
    await pollUntil(() => {
      if (!viewport.capture(viewState, size)) return false;
      ctx.drawImage(viewport.renderer.engine.getRenderingCanvas() as HTMLCanvasElement, 0, 0, size.width, size.height);
      return true;
    });
    const composition = viewport.composition as Composition;
    composition.drawSceneOverlays(ctx, null);
    return { ctx, composition };
  }

  private async capture(viewState: ViewportState, encoding: Encoding): Promise<DrawnPicture> {
    const canvas = await pollUntil(() => this.viewport.capture(viewState, sizeOf(encoding)));
    return { url: encode(canvas, encoding), camera: viewState.orbit };
  }

  private character(model: number): Character {
    this.characters[model] ??= characterOf(this.models[model]);
    return this.characters[model];
  }

  private known(target: TargetProfile | null): TargetProfile | null {
    if (!target) return null;
    const key = JSON.stringify(target);
    if (!this.targets.has(key)) this.targets.set(key, target);
    return this.targets.get(key) ?? target;
  }

  private column({ label = '', model = 0, clip, method, target = null, counterparts, lod }: ColumnRequest): Column {
    const character = this.character(model);
    const index = clip === 'range-of-motion' ? character.rig.clips.length : (clip ?? -1);
    return {
      label,
      character,
      clip: character.clips[index] ?? null,
      method,
      target: this.known(target),
      counterparts,
      lod,
    };
  }
}
