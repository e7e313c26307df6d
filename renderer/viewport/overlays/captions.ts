// The fixed furniture of the viewport: legend, pane labels and axes. It is on the canvas, so saved pictures have it.
import { formatLength } from '../../../shared/text.js';
import { axisViewOf, type Lens } from '../camera.js';
import { gridCellOf } from '../grid.js';
import { cssOf, rampColour } from '../surfaces/ramps.js';
import type { Legend } from '../surfaces/surface.js';
import { AXIS_INKS, drawDot, drawPlate, drawText, fitText, font, INK, type Pen, strokePath } from './pen.js';

const MARGIN = 12;
const PADDING = 10;
const RAMP_WIDTH = 210;

/** At the bottom right of a viewport of that size. */
export function drawLegend(pen: Pen, { title, scale, swatches = [] }: Legend, width: number, height: number): void {
  pen.font = font(400);
  const chips = swatches.map(({ colour, label }) => ({ colour, label: fitText(pen, label, 150) }));
  const chipWidths = chips.map(({ label }) => pen.measureText(label).width + 24);
  pen.font = font(600);
  const heading = fitText(pen, title, 300);
  const chipsWidth = chipWidths.reduce((sum, chip) => sum + chip, 0);
  const inner = Math.max(pen.measureText(heading).width, scale ? chipsWidth + RAMP_WIDTH : chipsWidth - 10);
  const tall = 12 + (scale ? 34 : chips.length > 0 ? 20 : 0);
  const [left, top] = [width - MARGIN - PADDING - inner, height - MARGIN - PADDING - tall];
  drawPlate(pen, left - PADDING, top - PADDING, inner + 2 * PADDING, tall + 2 * PADDING);
  pen.fillStyle = INK.text;
  pen.fillText(heading, left, top + 6);

  pen.font = font(400);
  let x = left;
  for (const [index, { colour, label }] of chips.entries()) {
    pen.fillStyle = colour;
    pen.fillRect(x, top + 20, 10, 10);
    pen.fillStyle = INK.faint;
    pen.fillText(label, x + 14, top + 25.5);
    x += chipWidths[index];
  }
  if (!scale) return;
  const span = left + inner - x;
  const gradient = pen.createLinearGradient(x, 0, x + span, 0);
  for (let stop = 0; stop <= 64; stop++) gradient.addColorStop(stop / 64, cssOf(rampColour(scale.ramp, stop / 64)));
  pen.fillStyle = gradient;
  pen.fillRect(x, top + 20, span, 10);
  pen.fillStyle = INK.faint;
  for (const [index, label] of scale.labels.entries()) {
    const share = index / (scale.labels.length - 1);
    pen.textAlign = share === 0 ? 'left' : share === 1 ? 'right' : 'center';
    pen.fillText(label, x + span * share, top + 41);
  }
  pen.textAlign = 'left';
}

/** The legend in words, for a screen reader. */
export function describeLegend({ title, scale, swatches = [] }: Legend): string {
  return [title, ...swatches.map(({ label }) => label), ...(scale?.labels ?? [])].join(', ');
}

export function drawPaneLabel(pen: Pen, { rect }: Lens, label: string): void {
  pen.font = font(600, 12);
  const text = fitText(pen, label, rect.width - 120);
  const width = pen.measureText(text).width;
  const x = rect.left + (rect.width - width) / 2;
  drawPlate(pen, x - PADDING, MARGIN, width + 2 * PADDING, 24);
  pen.fillStyle = INK.text;
  pen.fillText(text, x, MARGIN + 12.5);
  pen.fillStyle = INK.shadow;
  if (rect.left > 0) pen.fillRect(rect.left - 1, 0, 2, rect.height);
}

/** Seen level and without perspective the grid has no area, yet that is when feet are judged against it. */
export function drawGroundLine(pen: Pen, lens: Lens): void {
  const { orbit, rect } = lens;
  const origin = orbit.orthographic && orbit.pitch === 0 ? lens.project([0, 0, 0]) : null;
  if (!origin) return;
  pen.fillStyle = 'rgb(204 204 204 / 0.35)';
  pen.fillRect(rect.left, Math.round(origin[1]), rect.width, 1);
}

/** The world's axes at the bottom left, and what a grid cell measures. */
export function drawCompass(pen: Pen, lens: Lens, grid: boolean): void {
  const [x, y] = [MARGIN + 30, lens.rect.height - MARGIN - 48];
  pen.font = font(700, 9);
  pen.textAlign = 'center';
  for (const axis of [0, 1, 2].sort((a, b) => lens.back[a] - lens.back[b])) {
    const tip = [x + lens.right[axis] * 23, y - lens.up[axis] * 23] as const;
    strokePath(pen, [[x, y], tip], AXIS_INKS[axis], 1.5);
    drawDot(pen, tip, 6.5, AXIS_INKS[axis]);
    pen.fillStyle = '#111';
    pen.fillText('XYZ'[axis], tip[0], tip[1] + 0.5);
  }
  pen.textAlign = 'left';
  pen.font = font(400);
  const view = axisViewOf(lens.orbit);
  const projection = lens.orbit.orthographic && (view ? `Orthographic, ${view}` : 'Orthographic');
  const notes = [grid && `Grid ${formatLength(gridCellOf(lens.orbit))}`, projection];
  drawText(pen, notes.filter(Boolean).join(' · '), MARGIN, lens.rect.height - MARGIN - 5, INK.faint);
}
