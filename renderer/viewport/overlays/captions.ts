// The viewport's HUD: legend, pane labels and axes. It is on the canvas, so saved pictures have it.
import { formatLength } from '../../../shared/text.js';
import { axisViewOf, type PaneCamera } from '../camera.js';
import { gridCellOf } from '../grid.js';
import type { Legend } from '../render-request.js';
import { cssOf, rampColour } from '../surfaces/colours.js';
import {
  AXIS_COLOURS,
  COLOURS,
  type Context2D,
  drawBackdrop,
  drawDot,
  drawText,
  fillRect,
  fitText,
  font,
  strokePath,
} from './canvas.js';

const MARGIN = 12;
const PADDING = 10;
const RAMP_WIDTH = 210;

/** At the bottom right of a viewport of that size. */
export function drawLegend(
  ctx: Context2D,
  { title, scale, swatches = [] }: Legend,
  width: number,
  height: number,
): void {
  ctx.font = font(400);
  const chips = swatches.map(({ colour, label }) => ({ colour, label: fitText(ctx, label, 150) }));
  const chipWidths = chips.map(({ label }) => ctx.measureText(label).width + 24);
  ctx.font = font(600);
  const heading = fitText(ctx, title, 300);
  const chipsWidth = chipWidths.reduce((sum, chip) => sum + chip, 0);
  const inner = Math.max(ctx.measureText(heading).width, scale ? chipsWidth + RAMP_WIDTH : chipsWidth - 10);
  const tall = 12 + (scale ? 34 : chips.length > 0 ? 20 : 0);
  const [left, top] = [width - MARGIN - PADDING - inner, height - MARGIN - PADDING - tall];
  drawBackdrop(ctx, left - PADDING, top - PADDING, inner + 2 * PADDING, tall + 2 * PADDING);
  ctx.fillStyle = COLOURS.text;
  ctx.fillText(heading, left, top + 6);

  ctx.font = font(400);
  let x = left;
  for (const [index, { colour, label }] of chips.entries()) {
    fillRect(ctx, colour, x, top + 20, 10, 10);
    ctx.fillStyle = COLOURS.faint;
    ctx.fillText(label, x + 14, top + 25.5);
    x += chipWidths[index];
  }
  if (!scale) return;
  const span = left + inner - x;
  const gradient = ctx.createLinearGradient(x, 0, x + span, 0);
  for (let stop = 0; stop <= 64; stop++) gradient.addColorStop(stop / 64, cssOf(rampColour(scale.ramp, stop / 64)));
  fillRect(ctx, gradient, x, top + 20, span, 10);
  ctx.fillStyle = COLOURS.faint;
  for (const [index, label] of scale.labels.entries()) {
    const fraction = index / (scale.labels.length - 1);
    ctx.textAlign = fraction === 0 ? 'left' : fraction === 1 ? 'right' : 'center';
    ctx.fillText(label, x + span * fraction, top + 41);
  }
  ctx.textAlign = 'left';
}

/** The legend in words, for a screen reader. */
export function describeLegend({ title, scale, swatches = [] }: Legend): string {
  return [title, ...swatches.map(({ label }) => label), ...(scale?.labels ?? [])].join(', ');
}

export function drawPaneLabel(ctx: Context2D, { rect }: PaneCamera, label: string): void {
  ctx.font = font(600, 12);
  const text = fitText(ctx, label, rect.width - 120);
  const width = ctx.measureText(text).width;
  const x = rect.left + (rect.width - width) / 2;
  drawBackdrop(ctx, x - PADDING, MARGIN, width + 2 * PADDING, 24);
  ctx.fillStyle = COLOURS.text;
  ctx.fillText(text, x, MARGIN + 12.5);
  if (rect.left > 0) fillRect(ctx, COLOURS.shadow, rect.left - 1, 0, 2, rect.height);
}

/** Seen level and without perspective the grid has no area, yet that is when feet are judged against it. */
export function drawGroundLine(ctx: Context2D, camera: PaneCamera): void {
  const { orbit, rect } = camera;
  const origin = orbit.orthographic && orbit.pitch === 0 ? camera.project([0, 0, 0]) : null;
  if (!origin) return;
  fillRect(ctx, 'rgb(204 204 204 / 0.35)', rect.left, Math.round(origin[1]), rect.width, 1);
}

/** The world's axes at the bottom left, and what a grid cell measures. */
export function drawAxisIndicator(ctx: Context2D, camera: PaneCamera, grid: boolean, front: number): void {
  const [x, y] = [MARGIN + 30, camera.rect.height - MARGIN - 48];
  ctx.font = font(700, 9);
  ctx.textAlign = 'center';
  for (const axis of [0, 1, 2].sort((a, b) => camera.back[a] - camera.back[b])) {
    const tip = [x + camera.right[axis] * 23, y - camera.up[axis] * 23] as const;
    strokePath(ctx, [[x, y], tip], AXIS_COLOURS[axis], 1.5);
    drawDot(ctx, tip, 6.5, AXIS_COLOURS[axis]);
    ctx.fillStyle = '#111';
    ctx.fillText('XYZ'[axis], tip[0], tip[1] + 0.5);
  }
  ctx.textAlign = 'left';
  ctx.font = font(400);
  const view = axisViewOf(camera.orbit, front);
  const projection = camera.orbit.orthographic && (view ? `Orthographic, ${view}` : 'Orthographic');
  const notes = [grid && `Grid ${formatLength(gridCellOf(camera.orbit))}`, projection];
  drawText(ctx, notes.filter(Boolean).join(' · '), MARGIN, camera.rect.height - MARGIN - 5, COLOURS.faint);
}
