// Lays out a contact sheet: a heading with the legend, then a captioned cell for each time.
import type { DrawnPicture, SheetRequest } from '../../main/service/headless-protocol.js';
import { SHEET, sheetSize } from '../../shared/picture.js';
import { drawLegend, drawPaneLabel } from '../viewport/overlays/captions.js';
import { fitText, font, INK, type Pen } from '../viewport/overlays/pen.js';
import { createPen, encode, type Pictures, sizeOf } from './pictures.js';

const GROUND = '#17181b';
/** Kept clear for the legend, at the right of the heading. */
const LEGEND_ROOM = 340;

export async function drawSheet(pictures: Pictures, request: SheetRequest): Promise<DrawnPicture> {
  const { cells, across, width, height } = request;
  const { gap, heading, caption } = SHEET;
  const size = sizeOf(request);
  const sheet = sheetSize(request, cells.length, across);
  const pen = createPen({ ...size, ...sheet });
  pen.fillStyle = GROUND;
  pen.fillRect(0, 0, sheet.width, sheet.height);
  const staging = pictures.stage(
    request,
    cells.map(({ time }) => time),
    request.follow,
  );

  for (const [at, cell] of cells.entries()) {
    const { pen: scene, composition } = await pictures.captureScene({ ...staging, time: cell.time }, size);
    const labelled = composition.panes.length > 1 ? composition.panes : [];
    for (const [pane, { lens }] of labelled.entries()) drawPaneLabel(scene, lens, staging.columns[pane].label);
    const left = gap + (at % across) * (width + gap);
    const top = heading + Math.floor(at / across) * (height + caption + gap);
    pen.drawImage(scene.canvas, left, top, width, height);
    const baseline = top + height + caption / 2;
    pen.textAlign = 'right';
    const taken = write(pen, cell.note, font(400, 12), INK.faint, [left + width, baseline], width / 2);
    pen.textAlign = 'left';
    write(pen, cell.caption, font(600, 12), INK.text, [left, baseline], width - taken - gap);
    if (at > 0) continue;

    const legend = sheet.width > LEGEND_ROOM * 1.5 ? composition.legend : null;
    const room = sheet.width - 2 * gap - (legend ? LEGEND_ROOM : 0);
    write(pen, request.title, font(650, 22), INK.text, [gap, heading / 2 - 11], room);
    write(pen, request.subtitle, font(400, 13), INK.faint, [gap, heading / 2 + 15], room);
    if (legend) drawLegend(pen, legend, sheet.width + gap - 2, heading + 4);
  }
  return { url: encode(pen.canvas, request), camera: staging.orbit };
}

/** Returns the width that it took. */
function write(pen: Pen, text: string, face: string, ink: string, [x, y]: readonly number[], room: number): number {
  pen.font = face;
  pen.fillStyle = ink;
  const fitted = fitText(pen, text, room);
  pen.fillText(fitted, x, y);
  return pen.measureText(fitted).width;
}
