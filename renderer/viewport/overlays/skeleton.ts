import { vec3 } from 'gl-matrix';
import { worldPosition } from '../../../shared/inspect/explain-joint.js';
import type { Point } from '../../../shared/math/bounds.js';
import { clamp } from '../../../shared/math/clamp.js';
import { nodeName } from '../../../shared/rig/rig.js';
import type { Rect } from '../camera.js';
import { along, type PaneCamera } from '../camera.js';
import type { PosedColumn } from '../poser.js';
import { cssOf, jointColour } from '../surfaces/colours.js';
import type { ViewportState } from '../viewport-state.js';
import type { Tag } from './annotations.js';
import {
  AXIS_COLOURS,
  type Box,
  COLOURS,
  type Context2D,
  distanceToSegment,
  drawBackdrop,
  drawDot,
  drawText,
  fillShape,
  fitText,
  font,
  type Pixel,
  squareAround,
  strokePath,
  tracePath,
} from './canvas.js';

/** Pixels. */
const HIT_RADIUS = { joint: 7, bone: 3.5 };
const AXIS_LENGTH = 16;
/** Kept free round a place that has a tag, so that no name covers the fault. */
const TAG_CLEARANCE = 20;

/** One pane's skeleton as it lies on screen. */
export class SkeletonOverlay {
  /** The nodes shown, parents first. */
  private readonly pixels = new Map<number, Point>();

  constructor(
    private readonly camera: PaneCamera,
    private readonly posed: PosedColumn,
    private readonly viewState: ViewportState,
  ) {
    const { skeleton } = posed.column.character;
    const selected = viewState.node !== null && skeleton.roles[viewState.node] !== 'mesh' ? [viewState.node] : [];
    // The selected joint shows even when the skeleton does not.
    for (const node of viewState.overlays.skeleton ? [...skeleton.bones, ...selected] : selected) {
      const pixel = viewState.hidden?.[node] ? null : camera.project(worldPosition(posed.view.pose, node));
      if (pixel) this.pixels.set(node, pixel);
    }
  }

  /** The joint at a pixel, or the one whose bone is there. */
  pick(at: Pixel): number | null {
    const { controls } = this.posed.column.character;
    let [picked, best]: [number | null, number] = [null, 2];
    const consider = (node: number, score: number): void => {
      if (score <= best) [picked, best] = [node, score];
    };
    for (const [node, pixel] of this.pixels) {
      const fromJoint = Math.hypot(at[0] - pixel[0], at[1] - pixel[1]) / HIT_RADIUS.joint;
      if (fromJoint <= 1) consider(node, fromJoint);
      const parent = this.parentOf(node);
      if (parent && !controls[node])
        consider(parent.node, 1 + distanceToSegment(at, parent.pixel, pixel) / HIT_RADIUS.bone);
    }
    return picked;
  }

  draw(ctx: Context2D, hovered: number | null): void {
    const { node: selected, shading, overlays } = this.viewState;
    const { rig, skeleton, controls } = this.posed.column.character;
    const { roles, children } = skeleton;
    const springs = new Set(rig.springBones);
    const isJoint = (node: number): boolean => roles[node] === 'joint';
    const colourOf = (node: number): string => {
      if (node === selected) return COLOURS.accent;
      if (node === hovered) return '#fff';
      if (controls[node]) return COLOURS.control;
      if (shading === 'joints') return cssOf(jointColour(node));
      return springs.has(node) ? COLOURS.spring : roles[node] === 'socket' ? COLOURS.socket : COLOURS.bone;
    };
    // A joint's dot is sized by its shortest bone, so that fingers do not become one blob.
    const shortest = new Map<number, number>();
    for (const [node, pixel] of this.pixels) {
      const parent = this.parentOf(node);
      if (!parent) continue;
      // A control's link to its parent is no bone, and a fan of them from the root would hide the real ones.
      if (controls[node]) {
        if (node === selected || node === hovered) drawDashedLine(ctx, parent.pixel, pixel, COLOURS.control);
        continue;
      }
      const length = Math.hypot(pixel[0] - parent.pixel[0], pixel[1] - parent.pixel[1]);
      for (const end of [node, parent.node]) shortest.set(end, Math.min(shortest.get(end) ?? length, length));
      // An empty socket that ends a chain only marks where the last bone ends.
      const dashed = roles[node] === 'socket' && (children[node].length > 0 || children[parent.node].some(isJoint));
      ctx.globalAlpha = dashed || parent.node === selected || parent.node === hovered ? 0.95 : 0.5;
      if (dashed) drawDashedLine(ctx, parent.pixel, pixel, COLOURS.socket);
      else drawBone(ctx, parent.pixel, pixel, length, colourOf(parent.node));
    }
    ctx.globalAlpha = 0.9;
    for (const [node, pixel] of this.pixels) {
      if (overlays.axes) this.drawAxes(ctx, node, pixel);
      if (controls[node]) drawCross(ctx, pixel, colourOf(node));
      else drawDot(ctx, pixel, clamp((shortest.get(node) ?? 30) / 8, 1.2, 3), colourOf(node));
    }
    ctx.globalAlpha = 1;
    for (const node of [hovered, selected]) {
      const pixel = this.pixels.get(node ?? -1);
      if (pixel && node !== null) drawDot(ctx, pixel, 4, colourOf(node));
    }
  }

  /** Drawn last, and clear of the boxes that other overlays have taken. `tags` get the first choice of place. */
  drawNames(ctx: Context2D, hovered: number | null, obstacles: readonly Box[], tags: readonly Tag[]): void {
    const { node: selected, overlays } = this.viewState;
    const names = new NameLayer(ctx, this.camera.rect, [
      ...obstacles,
      ...tags.map(({ pixel }) => squareAround(pixel, TAG_CLEARANCE)),
    ]);
    for (const { text, pixel } of tags) names.tag(text, pixel, COLOURS.text);
    for (const node of new Set([selected, hovered, ...(overlays.names ? this.pixels.keys() : [])])) {
      const pixel = this.pixels.get(node ?? -1);
      if (!pixel || node === null) continue;
      const name = nodeName(this.posed.view.rig, node);
      if (node === selected || node === hovered)
        names.tag(name, pixel, node === selected ? COLOURS.accent : COLOURS.text);
      else names.offer(name, pixel);
    }
  }

  private parentOf(node: number): { node: number; pixel: Point } | null {
    const parent = this.posed.column.character.skeleton.boneParents[node];
    const pixel = this.pixels.get(parent);
    return pixel ? { node: parent, pixel } : null;
  }

  private drawAxes(ctx: Context2D, node: number, pixel: Point): void {
    const { pose } = this.posed.view;
    for (const [axis, colour] of AXIS_COLOURS.entries()) {
      const direction = vec3.normalize([0, 0, 0], pose.worlds.subarray(node * 16 + axis * 4));
      const tip = this.camera.project(
        along(worldPosition(pose, node), direction, AXIS_LENGTH * this.camera.pixelSize(pixel[2])),
      );
      if (tip) strokePath(ctx, [pixel, tip], colour, 1.25);
    }
  }
}

/** A tapered bone shape, widest near the parent, as in authoring tools. */
function drawBone(ctx: Context2D, from: Pixel, to: Pixel, length: number, colour: string): void {
  if (length < 1) return;
  const [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  const half = clamp(length * 0.07, 0.8, 3.5);
  const waist = Math.min(length * 0.18, 14);
  const side = (sign: number): Pixel => [
    from[0] + dx * waist - dy * half * sign,
    from[1] + dy * waist + dx * half * sign,
  ];
  tracePath(ctx, [from, side(1), to, side(-1), from]);
  fillShape(ctx, colour);
}

function drawDashedLine(ctx: Context2D, from: Pixel, to: Pixel, colour: string): void {
  ctx.setLineDash([3, 3]);
  strokePath(ctx, [from, to], colour, 1);
  ctx.setLineDash([]);
}

function drawCross(ctx: Context2D, [x, y]: Pixel, colour: string): void {
  const at = (dx: number, dy: number): Pixel => [x + dx, y + dy];
  strokePath(ctx, [at(-3, 0), at(3, 0)], colour, 1);
  strokePath(ctx, [at(0, -3), at(0, 3)], colour, 1);
}

/** Pixels. */
const NAME_WIDTH = 160;
const GAP = 8;
/** How far from its joint a label may be placed: beside it, past a vertex marker, or outside a gizmo. */
const TAG_DISTANCES = [GAP, 24, 48, 84];

/** Joints' names in one pane. None covers another, or an obstacle. */
class NameLayer {
  private readonly taken: Box[];

  constructor(
    private readonly ctx: Context2D,
    private readonly rect: Rect,
    obstacles: readonly Box[],
  ) {
    this.taken = [...obstacles];
    ctx.font = font(500);
  }

  /** A name that must be read: on a backdrop, in the nearest free place around its joint. */
  tag(name: string, [x, y]: Pixel, colour: string): void {
    if (!this.isInside({ x, y, halfWidth: 0, halfHeight: 0 })) return;
    const text = fitText(this.ctx, name, NAME_WIDTH);
    const [halfWidth, halfHeight] = [this.ctx.measureText(text).width / 2 + 6, 9];
    const places = TAG_DISTANCES.flatMap((reach) => {
      const [aside, above] = [reach + halfWidth, reach + halfHeight];
      const at = (dx: number, dy: number): Box => ({ x: x + dx, y: y + dy, halfWidth, halfHeight });
      return reach === GAP
        ? [at(aside, -above), at(-aside, -above), at(aside, above), at(-aside, above)]
        : [at(0, -above), at(0, above), at(aside, 0), at(-aside, 0)];
    });
    const box = places.find((place) => this.isInside(place) && this.isFree(place)) ?? places[0];
    this.taken.push(box);
    drawBackdrop(this.ctx, box.x - halfWidth, box.y - halfHeight, 2 * halfWidth, 2 * halfHeight);
    this.ctx.fillStyle = colour;
    this.ctx.fillText(text, box.x - halfWidth + 6, box.y + 0.5);
  }

  /** A name that is left out, if there is no room beside its joint, until the camera comes closer. */
  offer(name: string, [x, y]: Pixel): void {
    const boxOf = (width: number): Box => ({
      x: x + GAP + width / 2,
      y: y - GAP,
      halfWidth: width / 2 + 2,
      halfHeight: 6.5,
    });
    // Measuring is slow, and most names of a crowded skeleton fail at their first letter.
    if (!this.isInside(boxOf(0)) || !this.isFree(boxOf(0))) return;
    const text = fitText(this.ctx, name, NAME_WIDTH);
    const box = boxOf(this.ctx.measureText(text).width);
    if (!this.isFree(box)) return;
    this.taken.push(box);
    drawText(this.ctx, text, x + GAP, box.y, COLOURS.text);
  }

  private isInside({ x, y, halfWidth, halfHeight }: Box): boolean {
    const { left, width, height } = this.rect;
    return (
      Math.abs(x - left - width / 2) + halfWidth <= width / 2 && Math.abs(y - height / 2) + halfHeight <= height / 2
    );
  }

  private isFree(box: Box): boolean {
    return this.taken.every(
      ({ x, y, halfWidth, halfHeight }) =>
        Math.abs(box.x - x) >= box.halfWidth + halfWidth || Math.abs(box.y - y) >= box.halfHeight + halfHeight,
    );
  }
}
