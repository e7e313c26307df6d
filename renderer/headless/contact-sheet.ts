// Lays out a contact sheet: a heading with the legend, then a captioned cell for each time.
import type { DrawnPicture, SheetRequest } from '../../main/service/headless-protocol.js';
import { SHEET, sheetSize } from '../../shared/picture.js';
import { COLOURS, type Context2D, fillRect, fitText, font } from '../viewport/overlays/canvas.js';
import { drawLegend, drawPaneLabel } from '../viewport/overlays/captions.js';
import { createContext2D, encode, type PictureRenderer, sizeOf } from './pictures.js';

const GROUND = '#17181b';
/** Kept clear for the legend, at the right of the heading. */
const LEGEND_WIDTH = 340;

export async function drawSheet(pictures: PictureRenderer, request: SheetRequest): Promise<DrawnPicture> {
  const { cells, across, width, height } = request;
  const { gap, heading, caption } = SHEET;
  const size = sizeOf(request);
  const sheet = sheetSize(request, cells.length, across);
  const ctx = createContext2D({ ...size, ...sheet });
  fillRect(ctx, GROUND, 0, 0, sheet.width, sheet.height);
  await pictures.prepare(request);
  const viewState = pictures.stateFor(
    request,
    cells.map(({ time }) => time),
    request.follow,
  );

  for (const [at, cell] of cells.entries()) {
    const { ctx: scene, composition } = await pictures.captureScene({ ...viewState, time: cell.time }, size);
    const labelled = composition.panes.length > 1 ? composition.panes : [];
    for (const [pane, { camera }] of labelled.entries()) drawPaneLabel(scene, camera, viewState.columns[pane].label);
    const left = gap + (at % across) * (width + gap);
    const top = heading + Math.floor(at / across) * (height + caption + gap);
    ctx.drawImage(scene.canvas, left, top, width, height);
    const baseline = top + height + caption / 2;
    ctx.textAlign = 'right';
    const taken = write(ctx, cell.note, font(400, 12), COLOURS.faint, [left + width, baseline], width / 2);
    ctx.textAlign = 'left';
    write(ctx, cell.caption, font(600, 12), COLOURS.text, [left, baseline], width - taken - gap);
    if (at > 0) continue;

    const legend = sheet.width > LEGEND_WIDTH * 1.5 ? composition.legend : null;
    const room = sheet.width - 2 * gap - (legend ? LEGEND_WIDTH : 0);
    write(ctx, request.title, font(650, 22), COLOURS.text, [gap, heading / 2 - 11], room);
    write(ctx, request.subtitle, font(400, 13), COLOURS.faint, [gap, heading / 2 + 15], room);
    if (legend) drawLegend(ctx, legend, sheet.width + gap - 2, heading + 4);
  }
  return { url: encode(ctx.canvas, request), camera: viewState.orbit };
}

/** Returns the width that it took. */
function write(
  ctx: Context2D,
  text: string,
  face: string,
  colour: string,
  [x, y]: readonly number[],
  room: number,
): number {
  ctx.font = face;
  ctx.fillStyle = colour;
  const fitted = fitText(ctx, text, room);
  ctx.fillText(fitted, x, y);
  return ctx.measureText(fitted).width;
}
