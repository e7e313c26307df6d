// Draws motion trails, gaps and a box over one pane.
import { vec3 } from 'gl-matrix';
import { groupBy, maxBy } from '../../../shared/groups.js';
import type { Bounds, Point } from '../../../shared/math/bounds.js';
import type { View } from '../../../shared/skin/view.js';
import { formatLength } from '../../../shared/text.js';
import { anchorPosition, type Gap } from '../annotations.js';
import { cornersOf, type PaneCamera } from '../camera.js';
import type { TrailPath } from '../trails.js';
import { COLOURS, type Context2D, drawDot, type Pixel, strokePath } from './canvas.js';

/** Text for a place on screen, to be set among the joints' names. */
export interface Tag {
  readonly text: string;
  readonly pixel: Pixel;
}

/** Breaks the line where a point is behind the camera or not finite. */
export function strokePoints(
  ctx: Context2D,
  camera: PaneCamera,
  points: readonly Point[],
  colour: string,
  width: number,
): void {
  const runs: Pixel[][] = [[]];
  for (const point of points) {
    const pixel = camera.project(point);
    if (pixel) runs[runs.length - 1].push(pixel);
    else runs.push([]);
  }
  for (const run of runs) if (run.length > 1) strokePath(ctx, run, colour, width);
}

/** A dot on each frame, so that their spacing shows the speed. The colour changes at the playhead, `time`. */
export function drawTrail(ctx: Context2D, camera: PaneCamera, { points, mark }: TrailPath, time: number): Tag[] {
  const now = points.findLastIndex((point) => point.time <= time);
  const positions = points.map(({ position }) => position);
  strokePoints(ctx, camera, positions.slice(0, now + 1), COLOURS.before, 1.5);
  strokePoints(ctx, camera, positions.slice(Math.max(0, now)), COLOURS.after, 1.5);
  for (const [at, { position, isFrame }] of points.entries()) {
    const pixel = isFrame && camera.project(position);
    if (pixel) drawDot(ctx, pixel, 2.25, at <= now ? COLOURS.before : COLOURS.after);
  }
  const marked = points.find((point) => point.time === mark?.time);
  const pixel = marked && camera.project(marked.position);
  if (!mark || !pixel) return [];
  drawDot(ctx, pixel, 5.5, COLOURS.alarm);
  return [{ text: mark.label, pixel }];
}

/** Pixels. Closer lines would fill the gap that they are to show. */
const LINE_SPACING = 14;

/** Lines across the gaps that are open in this pose, and the width of the widest. */
export function drawGaps(ctx: Context2D, camera: PaneCamera, view: View, gaps: readonly Gap[]): Tag[] {
  const open = gaps
    .map((gap) => gap.map((anchor) => anchorPosition(view, anchor)))
    .map((ends) => ({ ends, metres: vec3.distance(ends[0], ends[1]) }))
    .filter(({ metres }) => metres > camera.pixelSize() / 2 && metres < Infinity);
  if (open.length === 0) return [];
  const cellOf = ({ ends }: (typeof open)[number]): string =>
    `${camera
      .project(vec3.lerp([0, 0, 0], ends[0], ends[1], 0.5))
      ?.slice(0, 2)
      .map((pixels) => Math.round(pixels / LINE_SPACING))}`;
  for (const [{ ends }] of groupBy(open, cellOf).values()) strokePoints(ctx, camera, ends, COLOURS.alarm, 1);
  const { ends, metres } = maxBy(open, (gap) => gap.metres);
  strokePoints(ctx, camera, ends, COLOURS.alarm, 2.5);
  const pixels = ends.flatMap((end) => [camera.project(end)].filter((pixel) => pixel !== null));
  for (const pixel of pixels) drawDot(ctx, pixel, 3, COLOURS.alarm);
  const pixel = camera.project(vec3.lerp([0, 0, 0], ends[0], ends[1], 0.5));
  return pixel ? [{ text: formatLength(metres), pixel }] : [];
}

export function drawBox(ctx: Context2D, camera: PaneCamera, box: Bounds): void {
  const corners = cornersOf(box);
  for (const [at, corner] of corners.entries())
    for (const axis of [1, 2, 4])
      if (!(at & axis)) strokePoints(ctx, camera, [corner, corners[at | axis]], COLOURS.before, 1);
}
