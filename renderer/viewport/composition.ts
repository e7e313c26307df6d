import type { VertexRef } from '../../shared/inspect/explain-vertex.js';
import { explainVertex, vertexPosition } from '../../shared/inspect/explain-vertex.js';
import { pickVertex } from '../../shared/inspect/pick.js';
import { frontYawOf } from '../../shared/rig/rig.js';
import { NO_ANNOTATIONS } from './annotations.js';
import { PaneCamera } from './camera.js';
import { drawFootprints } from './footprints/draw.js';
import { footprintsOf } from './footprints/prints.js';
import { ghostsOf, withGhosts } from './ghosts.js';
import { drawBox, drawGaps, drawTrail } from './overlays/annotations.js';
import type { Context2D, Pixel } from './overlays/canvas.js';
import { type Box, COLOURS, drawDot, fillShape, squareAround, strokePath } from './overlays/canvas.js';
import { drawAxisIndicator, drawGroundLine, drawLegend, drawPaneLabel } from './overlays/captions.js';
import { Gizmo } from './overlays/gizmo.js';
import { drawMaster, withMaster } from './overlays/master.js';
import { SkeletonOverlay } from './overlays/skeleton.js';
import type { PosedColumn } from './poser.js';
import { rootMotionOf, shifted } from './poser.js';
import type { Legend, Pane, RenderRequest } from './render-request.js';
import { cssOf, jointColour } from './surfaces/colours.js';
import type { ShadingMaterial } from './surfaces/shadings.js';
import type { TrailPath } from './trails.js';
import { drawsNode, stateForColumn, type ViewportState } from './viewport-state.js';

/** What the pointer is over, or is dragging. */
export interface Hover {
  readonly pane: number;
  readonly node: number | null;
  readonly handle: number | null;
}

/** What is drawn in one pane besides its pose. */
interface PaneContent extends ShadingMaterial {
  readonly layers: readonly Pane[];
  readonly trails: readonly TrailPath[];
}

interface PaneOverlays {
  readonly camera: PaneCamera;
  readonly skeleton: SkeletonOverlay;
  readonly gizmo: Gizmo | null;
}

/** One frame of the viewport: the RenderRequest for the GPU, the overlays above it, and what lies under a pixel. */
export class Composition {
  readonly request: RenderRequest;
  readonly legend: Legend | null;
  /** Of the views side by side. */
  readonly labels: readonly string[];
  readonly panes: readonly PaneOverlays[];
  /** The whole viewport as one pane. */
  readonly camera: PaneCamera;
  /** All that the overlays depend on, or null where they follow the pose. */
  readonly stillOverlays: readonly unknown[] | null;
  /** By pane. */
  private readonly paneStates: readonly ViewportState[];

  constructor(
    viewState: ViewportState,
    private readonly posed: readonly PosedColumn[],
    private readonly contents: readonly PaneContent[],
    width: number,
    height: number,
  ) {
    const { follow, overlays } = viewState;
    this.paneStates = posed.map(({ column }) => stateForColumn(column, viewState));
    const orbit = follow && posed.length > 0 ? shifted(viewState.orbit, rootMotionOf(posed[0])) : viewState.orbit;
    this.request = {
      panes: posed.map(({ column, view, poseStamp }, index) => ({
        view,
        poseStamp,
        materials: column.character.materials,
        surface: contents[index].surface,
        layers: contents[index].layers,
        fades: this.paneStates[index].annotations.fades,
        hidden: this.paneStates[index].hidden,
      })),
      orbit,
      reach: posed[0]?.column.character.size ?? 1,
      grid: overlays.grid,
      wire: overlays.wire,
    };
    const master = (overlays.master || viewState.annotations.master) && posed.at(-1)?.column.character.master;
    this.legend = withMaster(withGhosts(contents.at(-1)?.legend ?? null, ghostsOf(viewState)), master || null);
    this.labels = posed.map(({ column }) => column.label).filter(Boolean);
    this.camera = new PaneCamera(orbit, { left: 0, width, height });
    const onPose =
      this.paneStates.some((pane) => pane.overlays.skeleton) ||
      viewState.node !== null ||
      viewState.vertex !== null ||
      viewState.highlights.length > 0 ||
      overlays.trails ||
      overlays.footprints ||
      overlays.master ||
      viewState.annotations !== NO_ANNOTATIONS;
    this.stillOverlays = onPose ? null : [orbit, overlays.grid, this.legend, posed.length, ...this.labels];
    this.panes = posed.map((column, index) => {
      const camera = new PaneCamera(orbit, {
        left: (index * width) / posed.length,
        width: width / posed.length,
        height,
      });
      const { node, tool } = this.paneStates[index];
      const gizmo = node === null || tool === 'select' ? null : new Gizmo(camera, column.view, node, tool);
      return { camera, skeleton: new SkeletonOverlay(camera, column, this.paneStates[index]), gizmo };
    });
  }

  /** What lies over the model: skeleton, vertex marks, annotations, gizmo and names. */
  drawSceneOverlays(ctx: Context2D, hover: Hover | null): void {
    ctx.lineJoin = ctx.lineCap = 'round';
    ctx.textBaseline = 'middle';
    for (const [index, { camera, skeleton, gizmo }] of this.panes.entries()) {
      const here = hover?.pane === index ? hover : null;
      ctx.save();
      ctx.beginPath();
      ctx.rect(camera.rect.left, 0, camera.rect.width, camera.rect.height);
      ctx.clip();
      if (this.request.grid) drawGroundLine(ctx, camera);
      skeleton.draw(ctx, here?.node ?? null);
      const marks = drawVertices(ctx, camera, this.posed[index], this.paneStates[index]);
      const { annotations, overlays, time } = this.paneStates[index];
      const footprints =
        (overlays.footprints || annotations.footprints) &&
        footprintsOf(this.posed[index].column, this.paneStates[index]);
      if (annotations.box) drawBox(ctx, camera, annotations.box);
      const master = (overlays.master || annotations.master) && this.posed[index].column.character.master;
      const tags = [
        ...(master ? drawMaster(ctx, camera, master) : []),
        ...(footprints ? drawFootprints(ctx, camera, footprints) : []),
        ...this.contents[index].trails.flatMap((trail) => drawTrail(ctx, camera, trail, time)),
        ...drawGaps(ctx, camera, this.posed[index].view, annotations.gaps),
      ];
      gizmo?.draw(ctx, here?.handle ?? null);
      skeleton.drawNames(ctx, here?.node ?? null, [...marks, ...(gizmo?.boxes ?? [])], tags);
      ctx.restore();
    }
  }

  /** The same, with the pane labels, the legend and the axis indicator. */
  drawOverlays(ctx: Context2D, hover: Hover | null): void {
    const { width, height } = this.camera.rect;
    this.drawSceneOverlays(ctx, hover);
    for (const [index, { column }] of this.posed.entries())
      if (column.label) drawPaneLabel(ctx, this.panes[index].camera, column.label);
    if (this.legend) drawLegend(ctx, this.legend, width, height);
    if (this.panes.length > 0)
      drawAxisIndicator(ctx, this.camera, this.request.grid, frontYawOf(this.posed[0].view.rig));
  }

  /** Null while no model is shown. A handle wins over a bone. */
  hoverAt(at: Pixel): Hover | null {
    const pane = this.panes.findLastIndex(({ camera }, index) => index === 0 || at[0] >= camera.rect.left);
    if (pane < 0) return null;
    const handle = this.panes[pane].gizmo?.pick(at) ?? null;
    return { pane, handle, node: handle === null ? this.panes[pane].skeleton.pick(at) : null };
  }

  vertexAt(pane: number, [x, y]: Pixel, isTwoSided: (part: number) => boolean): VertexRef | null {
    const { view } = this.posed[pane];
    return pickVertex(view, this.panes[pane].camera.ray(x, y, this.request.reach * 10), (part) =>
      this.paneStates[pane].hidden?.[view.rig.parts[part].node] ? 'none' : isTwoSided(part) ? 'both' : 'front',
    );
  }
}

/** More dots than this would only hide the mesh. */
const MAX_DOTS = 3000;

/**
 * Marks the highlighted vertices, and the selected one with where each of its joints alone would put it.
 * Returns the screen-space bounding boxes of the selected one's marks.
 */
function drawVertices(
  ctx: Context2D,
  camera: PaneCamera,
  { column, view }: PosedColumn,
  { highlights, vertex: selected }: ViewportState,
): Box[] {
  const isDrawn = ({ part }: { part: number }): boolean => drawsNode(column, view.rig.parts[part].node);
  const total = highlights.reduce((sum, { vertices }) => sum + vertices.length, 0);
  for (const { part, vertices } of highlights.filter(isDrawn)) {
    for (let i = 0; i < vertices.length; i += Math.ceil(total / MAX_DOTS)) {
      const pixel = camera.project(vertexPosition(view, { part, vertex: vertices[i] }));
      if (pixel) drawDot(ctx, pixel, total > 200 ? 1.5 : 2.5, COLOURS.alarm);
    }
  }
  if (!selected || !isDrawn(selected)) return [];
  const { position, influences } = explainVertex(view, selected);
  const pixel = camera.project(position);
  if (!pixel) return [];
  const boxes = [squareAround(pixel, 8)];
  for (const { alone, node } of influences) {
    const pulled = alone && camera.project(alone);
    if (!pulled || node === null) continue;
    const colour = cssOf(jointColour(node));
    strokePath(ctx, [pixel, pulled], colour, 1.25);
    drawDot(ctx, pulled, 3, colour);
    boxes.push(squareAround(pulled, 5));
  }
  // Square, so that it is never taken for a joint.
  ctx.beginPath();
  ctx.rect(pixel[0] - 4, pixel[1] - 4, 8, 8);
  fillShape(ctx, '#fff');
  return boxes;
}
