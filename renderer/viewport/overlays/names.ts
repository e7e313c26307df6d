import type { Rect } from '../camera.js';
import { type Box, drawPlate, drawText, fitText, font, INK, type Pen, type Pixel } from './pen.js';

/** Pixels. */
const NAME_WIDTH = 160;
const GAP = 8;
/** How far from its joint a tag may stand: beside it, past a vertex marker, or outside a gizmo. */
const TAG_REACHES = [GAP, 24, 48, 84];

/** Joints' names in one pane. None covers another, or an obstacle. */
export class NameLayer {
  private readonly taken: Box[];

  constructor(
    private readonly pen: Pen,
    private readonly rect: Rect,
    obstacles: readonly Box[],
  ) {
    this.taken = [...obstacles];
    pen.font = font(500);
  }

  /** A name that must be read: on a plate, in the nearest free place around its joint. */
  tag(name: string, [x, y]: Pixel, ink: string): void {
    if (!this.isInside({ x, y, halfWidth: 0, halfHeight: 0 })) return;
    const text = fitText(this.pen, name, NAME_WIDTH);
    const [halfWidth, halfHeight] = [this.pen.measureText(text).width / 2 + 6, 9];
    const places = TAG_REACHES.flatMap((reach) => {
      const [aside, above] = [reach + halfWidth, reach + halfHeight];
      const offsets =
        reach === GAP
          ? [
              [aside, -above],
              [-aside, -above],
              [aside, above],
              [-aside, above],
            ]
          : [
              [0, -above],
              [0, above],
              [aside, 0],
              [-aside, 0],
            ];
      return offsets.map(([dx, dy]): Box => ({ x: x + dx, y: y + dy, halfWidth, halfHeight }));
    });
    const box = places.find((place) => this.isInside(place) && this.isFree(place)) ?? places[0];
    this.taken.push(box);
    drawPlate(this.pen, box.x - halfWidth, box.y - halfHeight, 2 * halfWidth, 2 * halfHeight);
    this.pen.fillStyle = ink;
    this.pen.fillText(text, box.x - halfWidth + 6, box.y + 0.5);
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
    const text = fitText(this.pen, name, NAME_WIDTH);
    const box = boxOf(this.pen.measureText(text).width);
    if (!this.isFree(box)) return;
    this.taken.push(box);
    drawText(this.pen, text, x + GAP, box.y, INK.text);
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
