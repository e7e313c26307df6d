import { vec3 } from 'gl-matrix';
import { worldPosition } from '../../../shared/inspect/explain-joint.js';
import type { Point } from '../../../shared/math/bounds.js';
import { clamp } from '../../../shared/math/clamp.js';
import { nodeName } from '../../../shared/rig/rig.js';
import { along, type Lens } from '../camera.js';
import type { PosedColumn } from '../poser.js';
import type { Staging } from '../staging.js';
import { jointColour } from '../surfaces/joint-colours.js';
import { cssOf } from '../surfaces/ramps.js';
import { NameLayer } from './names.js';
import {
  AXIS_INKS,
  type Box,
  distanceToSegment,
  drawDot,
  fillShape,
  INK,
  type Pen,
  type Pixel,
  strokePath,
  tracePath,
} from './pen.js';

/** Pixels. */
const REACH = { joint: 7, bone: 3.5 };
const AXIS_LENGTH = 16;

/** One pane's skeleton as it lies on screen. */
export class SkeletonOverlay {
  /** The nodes on show, parents first. */
  private readonly pixels = new Map<number, Point>();

  constructor(
    private readonly lens: Lens,
    private readonly posed: PosedColumn,
    private readonly staging: Staging,
  ) {
    const { skeleton } = posed.column.character;
    const selected = staging.node !== null && skeleton.roles[staging.node] !== 'mesh' ? [staging.node] : [];
    // The selected joint shows even when the skeleton does not.
    for (const node of staging.overlays.skeleton ? [...skeleton.bones, ...selected] : selected) {
      const pixel = staging.hidden?.[node] ? null : lens.project(worldPosition(posed.view.pose, node));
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
      const fromJoint = Math.hypot(at[0] - pixel[0], at[1] - pixel[1]) / REACH.joint;
      if (fromJoint <= 1) consider(node, fromJoint);
      const parent = this.parentOf(node);
      if (parent && !controls[node]) consider(parent.node, 1 + distanceToSegment(at, parent.pixel, pixel) / REACH.bone);
    }
    return picked;
  }

  draw(pen: Pen, hovered: number | null): void {
    const { node: selected, shading, overlays } = this.staging;
    const { skeleton, controls } = this.posed.column.character;
    const { roles, children } = skeleton;
    const isJoint = (node: number): boolean => roles[node] === 'joint';
    const inkOf = (node: number): string => {
      if (node === selected) return INK.accent;
      if (node === hovered) return '#fff';
      if (controls[node]) return INK.control;
      return shading === 'joints' ? cssOf(jointColour(node)) : roles[node] === 'socket' ? INK.socket : INK.bone;
    };
    // A joint's dot is sized by its shortest bone, so that fingers do not become one blob.
    const shortest = new Map<number, number>();
    for (const [node, pixel] of this.pixels) {
      const parent = this.parentOf(node);
      if (!parent) continue;
      // A control's link to its parent is no bone, and a fan of them from the root would hide the real ones.
      if (controls[node]) {
        if (node === selected || node === hovered) drawTether(pen, parent.pixel, pixel, INK.control);
        continue;
      }
      const length = Math.hypot(pixel[0] - parent.pixel[0], pixel[1] - parent.pixel[1]);
      for (const end of [node, parent.node]) shortest.set(end, Math.min(shortest.get(end) ?? length, length));
      // An empty socket that ends a chain only marks where the last bone ends.
      const tethered = roles[node] === 'socket' && (children[node].length > 0 || children[parent.node].some(isJoint));
      pen.globalAlpha = tethered || parent.node === selected || parent.node === hovered ? 0.95 : 0.5;
      if (tethered) drawTether(pen, parent.pixel, pixel, INK.socket);
      else drawBone(pen, parent.pixel, pixel, length, inkOf(parent.node));
    }
    pen.globalAlpha = 0.9;
    for (const [node, pixel] of this.pixels) {
      if (overlays.axes) this.drawAxes(pen, node, pixel);
      if (controls[node]) drawCross(pen, pixel, inkOf(node));
      else drawDot(pen, pixel, clamp((shortest.get(node) ?? 30) / 8, 1.2, 3), inkOf(node));
    }
    pen.globalAlpha = 1;
    for (const node of [hovered, selected]) {
      const pixel = this.pixels.get(node ?? -1);
      if (pixel && node !== null) drawDot(pen, pixel, 4, inkOf(node));
    }
  }

  /** Drawn last, and clear of the boxes that other overlays have taken. */
  drawNames(pen: Pen, hovered: number | null, obstacles: readonly Box[]): void {
    const { node: selected, overlays } = this.staging;
    const names = new NameLayer(pen, this.lens.rect, obstacles);
    for (const node of new Set([selected, hovered, ...(overlays.names ? this.pixels.keys() : [])])) {
      const pixel = this.pixels.get(node ?? -1);
      if (!pixel || node === null) continue;
      const name = nodeName(this.posed.view.rig, node);
      if (node === selected || node === hovered) names.tag(name, pixel, node === selected ? INK.accent : INK.text);
      else names.offer(name, pixel);
    }
  }

  private parentOf(node: number): { node: number; pixel: Point } | null {
    const parent = this.posed.column.character.skeleton.boneParents[node];
    const pixel = this.pixels.get(parent);
    return pixel ? { node: parent, pixel } : null;
  }

  private drawAxes(pen: Pen, node: number, pixel: Point): void {
    const { pose } = this.posed.view;
    for (const [axis, ink] of AXIS_INKS.entries()) {
      const direction = vec3.normalize([0, 0, 0], pose.worlds.subarray(node * 16 + axis * 4));
      const tip = this.lens.project(
        along(worldPosition(pose, node), direction, AXIS_LENGTH * this.lens.pixelSize(pixel[2])),
      );
      if (tip) strokePath(pen, [pixel, tip], ink, 1.25);
    }
  }
}

/** A kite, widest near the parent, as in authoring tools. */
function drawBone(pen: Pen, from: Pixel, to: Pixel, length: number, colour: string): void {
  if (length < 1) return;
  const [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  const half = clamp(length * 0.07, 0.8, 3.5);
  const waist = Math.min(length * 0.18, 14);
  const side = (sign: number): Pixel => [
    from[0] + dx * waist - dy * half * sign,
    from[1] + dy * waist + dx * half * sign,
  ];
  tracePath(pen, [from, side(1), to, side(-1), from]);
  fillShape(pen, colour);
}

function drawTether(pen: Pen, from: Pixel, to: Pixel, colour: string): void {
  pen.setLineDash([3, 3]);
  strokePath(pen, [from, to], colour, 1);
  pen.setLineDash([]);
}

function drawCross(pen: Pen, [x, y]: Pixel, colour: string): void {
  for (const [dx, dy] of [
    [3, 0],
    [0, 3],
  ])
    strokePath(
      pen,
      [
        [x - dx, y - dy],
        [x + dx, y + dy],
      ],
      colour,
      1,
    );
}
