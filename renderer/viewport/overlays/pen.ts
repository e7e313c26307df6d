import { clamp } from '../../../shared/math/clamp.js';

// Overlays are drawn flat, on a canvas over the scene: they show through the mesh, and look the same on any GPU.
export type Pen = CanvasRenderingContext2D;

/** A place on screen, in CSS pixels. Further entries are ignored. */
export type Pixel = readonly [x: number, y: number, ...rest: number[]];

/** An upright rectangle on screen, by its centre and half its sides. */
export interface Box {
  readonly x: number;
  readonly y: number;
  readonly halfWidth: number;
  readonly halfHeight: number;
}

export const squareAround = ([x, y]: Pixel, reach: number): Box => ({ x, y, halfWidth: reach, halfHeight: reach });

export const INK = {
  x: '#f2565c',
  y: '#7ed04a',
  z: '#4f8ef7',
  accent: '#ffb13d',
  alarm: '#ff3df0',
  bone: '#dfe3ea',
  control: '#9d8fe8',
  socket: '#5fdcc8',
  text: '#e6e8ec',
  faint: '#a4a9b3',
  shadow: 'rgb(12 13 16 / 0.85)',
  plate: 'rgb(22 23 27 / 0.82)',
} as const;

export const AXIS_INKS = [INK.x, INK.y, INK.z] as const;

export const font = (weight: number, size = 11): string =>
  `${weight} ${size}px "Inter Variable", system-ui, sans-serif`;

export function tracePath(pen: Pen, points: readonly Pixel[]): void {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** A line with a dark edge, so that it reads on any surface. */
export function strokePath(pen: Pen, points: readonly Pixel[], colour: string, width: number): void {
  tracePath(pen, points);
  pen.strokeStyle = 'rgb(12 13 16 / 0.5)';
  pen.lineWidth = width + 1.5;
  pen.stroke();
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** Fills the present path, and edges it in shadow. */
export function fillShape(pen: Pen, colour: string): void {
  pen.strokeStyle = pen.fillStyle = INK.shadow;
  pen.lineWidth = 1.5;
  pen.stroke();
  pen.fillStyle = colour;
  pen.fill();
}

export function drawDot(pen: Pen, [x, y]: Pixel, radius: number, colour: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  fillShape(pen, colour);
}

export function drawText(pen: Pen, text: string, x: number, y: number, colour: string): void {
  pen.strokeStyle = INK.shadow;
  pen.lineWidth = 3;
  pen.strokeText(text, x, y);
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

export function drawPlate(pen: Pen, x: number, y: number, width: number, height: number): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, 6);
  pen.fillStyle = INK.plate;
  pen.fill();
}

/** Cuts text to a width in the pen's font, with an ellipsis. */
export function fitText(pen: Pen, text: string, width: number): string {
  let kept = text.slice(0, 200);
  if (kept === text && pen.measureText(text).width <= width) return text;
  while (kept && pen.measureText(`${kept}…`).width > width) kept = kept.slice(0, -1);
  return `${kept}…`;
}

export function distanceToSegment([x, y]: Pixel, from: Pixel, to: Pixel): number {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const share = clamp(((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
  return Math.hypot(x - from[0] - share * dx, y - from[1] - share * dy);
}
