import { clamp } from '../../../shared/math/clamp.js';

// Overlays are drawn flat, on a canvas over the scene: they show through the mesh, and look the same on any GPU.
export type Context2D = CanvasRenderingContext2D;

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

export const COLOURS = {
  accent: '#ffb13d',
  alarm: '#ff3df0',
  /** Ghosts and trails, on either side of the playhead. They differ without red and green. */
  before: '#3fb4ff',
  after: '#b6f04a',
  bone: '#dfe3ea',
  control: '#9d8fe8',
  socket: '#5fdcc8',
  spring: '#f29ac0',
  text: '#e6e8ec',
  faint: '#a4a9b3',
  shadow: 'rgb(12 13 16 / 0.85)',
  backdrop: 'rgb(22 23 27 / 0.82)',
} as const;

export const AXIS_COLOURS = ['#f2565c', '#7ed04a', '#4f8ef7'] as const;

export const font = (weight: number, size = 11): string =>
  `${weight} ${size}px "Inter Variable", system-ui, sans-serif`;

export function tracePath(ctx: Context2D, points: readonly Pixel[]): void {
  ctx.beginPath();
  for (const [x, y] of points) ctx.lineTo(x, y);
}

/** A line with a dark edge, so that it reads on any surface. */
export function strokePath(ctx: Context2D, points: readonly Pixel[], colour: string, width: number): void {
  tracePath(ctx, points);
  ctx.strokeStyle = 'rgb(12 13 16 / 0.5)';
  ctx.lineWidth = width + 1.5;
  ctx.stroke();
  ctx.strokeStyle = colour;
  ctx.lineWidth = width;
  ctx.stroke();
}

/** Fills the present path, and edges it in shadow. */
export function fillShape(ctx: Context2D, colour: string): void {
  ctx.strokeStyle = ctx.fillStyle = COLOURS.shadow;
  ctx.lineWidth = 1.5;
  ctx.stroke();
  ctx.fillStyle = colour;
  ctx.fill();
}

export function drawDot(ctx: Context2D, [x, y]: Pixel, radius: number, colour: string): void {
  ctx.beginPath();
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
  fillShape(ctx, colour);
}

export function fillRect(
  ctx: Context2D,
  colour: string | CanvasGradient,
  ...rect: [number, number, number, number]
): void {
  ctx.fillStyle = colour;
  ctx.fillRect(...rect);
}

export function drawText(ctx: Context2D, text: string, x: number, y: number, colour: string): void {
  ctx.strokeStyle = COLOURS.shadow;
  ctx.lineWidth = 3;
  ctx.strokeText(text, x, y);
  ctx.fillStyle = colour;
  ctx.fillText(text, x, y);
}

export function drawBackdrop(ctx: Context2D, x: number, y: number, width: number, height: number): void {
  ctx.beginPath();
  ctx.roundRect(x, y, width, height, 6);
  ctx.fillStyle = COLOURS.backdrop;
  ctx.fill();
}

/** Cuts text to a width in the context's font, with an ellipsis. */
export function fitText(ctx: Context2D, text: string, width: number): string {
  let kept = text.slice(0, 200);
  if (kept === text && ctx.measureText(text).width <= width) return text;
  while (kept && ctx.measureText(`${kept}…`).width > width) kept = kept.slice(0, -1);
  return `${kept}…`;
}

export function distanceToSegment([x, y]: Pixel, from: Pixel, to: Pixel): number {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const fraction = clamp(((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
  return Math.hypot(x - from[0] - fraction * dx, y - from[1] - fraction * dy);
}
