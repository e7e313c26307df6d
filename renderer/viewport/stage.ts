import { Camera } from '@babylonjs/core/Cameras/camera.js';
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import { Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Viewport } from '@babylonjs/core/Maths/math.viewport.js';
import { Scene } from '@babylonjs/core/scene.js';
import type { Backend } from '../../main/service/headless-protocol.js';
import { BACKGROUND } from '../../shared/picture.js';
import { along, axesOf, FIELD_OF_VIEW, halfHeightOf, NEAR_SHARE, orientationOf } from './camera.js';
import { DrawnView } from './drawn-view.js';
import { createEngine, whenLost } from './engine.js';
import { createGrid } from './grid.js';
import { MaterialSet } from './materials.js';
import type { Pane, Shot } from './shot.js';
import { lightStudio } from './studio.js';
import { until } from './until.js';

export interface StageEvents {
  /** Something is drawn differently from what the file asks. */
  onNotice(text: string): void;
  /** The GPU was reset, and this stage will draw nothing more. */
  onLost(): void;
}

/** The Babylon scene. It draws Shots, and only when asked. */
export class Stage {
  readonly scene: Scene;
  /** By pane. */
  readonly views: DrawnView[] = [];
  private readonly cameras: TargetCamera[] = [];
  /** A promise while a set is loading. */
  private readonly materialSets = new Map<Uint8Array, MaterialSet | Promise<void>>();
  private readonly turnLamps: ReturnType<typeof lightStudio>;
  private readonly placeGrid: ReturnType<typeof createGrid>;
  private shaderError: string | null = null;
  /** Why it draws no more, or null while it does. */
  private ending: string | null = null;

  private constructor(
    readonly engine: AbstractEngine,
    private readonly events: StageEvents,
  ) {
    const scene = new Scene(engine);
    this.scene = scene;
    scene.detachControl();
    scene.useRightHandedSystem = true;
    scene.clearColor = Color4.FromHexString(`${BACKGROUND}ff`);
    // Babylon's bounds describe the unskinned mesh.
    scene.skipFrustumClipping = true;
    this.turnLamps = lightStudio(scene);
    this.placeGrid = createGrid(scene);
    engine.onEffectErrorObservable.add(({ errors }) => {
      this.shaderError = errors;
    });
    void whenLost(engine).then(() => {
      if (this.ending) return;
      this.ending = 'The GPU was reset.';
      events.onLost();
    });
  }

  static async create(canvas: HTMLCanvasElement, backend: Backend, events: StageEvents): Promise<Stage> {
    return new Stage(await createEngine(canvas, backend), events);
  }

  /**
   * Draws the shot at a size in device pixels. While textures or shaders are still on their way, it leaves the last
   * picture standing and returns false: ask again shortly. It throws once the stage is lost or disposed of.
   */
  draw(shot: Shot, width: number, height: number): boolean {
    if (!this.prepare(shot, width / height)) return false;
    this.engine.setSize(width, height);
    this.engine.beginFrame();
    this.scene.render(false, true);
    this.engine.endFrame();
    return true;
  }

  async whenDrawn(shot: Shot, width: number, height: number): Promise<void> {
    await until(() => this.draw(shot, width, height));
  }

  /** Resolves once `views` hold the shot's poses, without drawing. */
  async whenPrepared(shot: Shot, aspect: number): Promise<void> {
    await until(() => this.prepare(shot, aspect));
  }

  /** No event follows. */
  dispose(): void {
    this.ending ??= 'The renderer was changed.';
    // Babylon's loader cannot be stopped, and would go on to make materials and textures on an engine that is gone.
    void Promise.allSettled([...this.materialSets.values()]).then(() => this.engine.dispose());
  }

  private prepare(shot: Shot, aspect: number): boolean {
    if (this.ending) throw new Error(this.ending);
    if (!this.requestMaterials(shot)) return false;
    this.arrangeViews(shot);
    this.arrangeCameras(shot, aspect);
    this.turnLamps(shot.orbit);
    this.placeGrid(shot.grid ? shot.orbit : null);
    if (this.scene.isReady(false)) return true;
    if (this.shaderError) throw new Error(`A shader did not compile: ${this.shaderError}`);
    return false;
  }

  private requestMaterials({ panes }: Shot): boolean {
    for (const { materials } of panes) {
      if (this.materialSets.has(materials)) continue;
      this.materialSets.set(materials, this.loadMaterials(materials));
    }
    return panes.every(({ materials }) => this.materialSets.get(materials) instanceof MaterialSet);
  }

  private async loadMaterials(glb: Pane['materials']): Promise<void> {
    const onNotice = (text: string): void => {
      if (!this.ending) this.events.onNotice(text);
    };
    this.materialSets.set(glb, await MaterialSet.load(this.scene, glb, onNotice));
  }

  private arrangeViews(shot: Shot): void {
    for (const surplus of this.views.splice(shot.panes.length)) surplus.dispose();
    for (const [index, pane] of shot.panes.entries()) {
      if (!this.views[index]?.serves(pane)) {
        const next = new DrawnView(this.scene, pane, this.materialSets.get(pane.materials) as MaterialSet, 1 << index);
        this.views[index]?.dispose();
        this.views[index] = next;
      }
      this.views[index].update(pane, shot);
    }
    for (const [glb, set] of this.materialSets) {
      if (set instanceof Promise || shot.panes.some((pane) => pane.materials === glb)) continue;
      set.dispose();
      this.materialSets.delete(glb);
    }
  }

  private arrangeCameras({ panes, orbit, reach }: Shot, aspect: number): void {
    const count = Math.max(1, panes.length);
    while (this.cameras.length < count) this.cameras.push(new TargetCamera('camera', Vector3.Zero(), this.scene));
    const cameras = this.cameras.slice(0, count);
    const top = halfHeightOf(orbit);
    for (const [index, camera] of cameras.entries()) {
      camera.layerMask = 1 << index;
      camera.viewport = new Viewport(index / count, 0, 1 / count, 1);
      camera.position.fromArray(along(orbit.target, axesOf(orbit).back, orbit.distance));
      camera.rotationQuaternion = Quaternion.FromArray(orientationOf(orbit));
      camera.fov = FIELD_OF_VIEW;
      camera.mode = orbit.orthographic ? Camera.ORTHOGRAPHIC_CAMERA : Camera.PERSPECTIVE_CAMERA;
      [camera.orthoTop, camera.orthoBottom] = [top, -top];
      [camera.orthoRight, camera.orthoLeft] = [(top * aspect) / count, (-top * aspect) / count];
      // In perspective, depth precision depends on the near plane alone, so the far one can be generous.
      camera.maxZ = (orbit.distance + reach) * (orbit.orthographic ? 10 : 1000);
      camera.minZ = orbit.orthographic ? -camera.maxZ : orbit.distance * NEAR_SHARE;
    }
    this.scene.activeCamera = cameras[0];
    this.scene.activeCameras = cameras;
  }
}
