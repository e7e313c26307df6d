// Draws footprints over one pane.
import { vec3 } from 'gl-matrix';
import { maxBy } from '../../../shared/groups.js';
import type { Point } from '../../../shared/math/bounds.js';
import { meanPoint } from '../../../shared/math/space.js';
import { formatLength, formatSpeed } from '../../../shared/text.js';
import type { PaneCamera } from '../camera.js';
import { strokePoints, type Tag } from '../overlays/annotations.js';
import { COLOURS, type Context2D, drawDot, tracePath } from '../overlays/canvas.js';
import type { Footprint, Footprints } from './prints.js';

/** As fractions of a leg's length. Captured feet skate, and miss the floor, by less. */
const SHOWN = { slide: 0.06, height: 0.02 };
/** Opacity of a print's inside, and of a print whose foot is not on it. */
const FILL = 0.25;
const LIFTED = 0.55;

function drawOutline(ctx: Context2D, camera: PaneCamera, outline: readonly Point[], colour: string): void {
  const pixels = outline.map((point) => camera.project(point)).filter((pixel) => pixel !== null);
  if (pixels.length < outline.length) return;
  ctx.save();
  tracePath(ctx, pixels);
  ctx.globalAlpha *= FILL;
  ctx.fillStyle = colour;
  ctx.fill();
  ctx.restore();
  strokePoints(ctx, camera, [...outline, outline[0]], colour, 1.5);
}

const moved = (points: readonly Point[], by: vec3): Point[] =>
  points.map((point) => vec3.add([0, 0, 0], point, by) as Point);

/** Each print where its foot lands and, in the alarm colour, where it skates to and where it stands off the floor. */
export function drawFootprints(ctx: Context2D, camera: PaneCamera, { footing, prints, height }: Footprints): Tag[] {
  if (prints.length === 0) return [];
  const { kind, speed, contacts, legs } = footing;
  const skates = ({ contact }: Footprint): boolean => contact.slide > SHOWN.slide * legs.length;
  const isOff = Math.abs(height) > SHOWN.height * legs.length;
  const feet = [...new Set(contacts.map(({ foot }) => foot))];
  for (const print of prints) {
    const { contact, isPlanted, outline, skid } = print;
    ctx.globalAlpha = isPlanted ? 1 : LIFTED;
    drawOutline(ctx, camera, outline, feet.indexOf(contact.foot) % 2 ? COLOURS.after : COLOURS.before);
    if (isOff && isPlanted) {
      drawOutline(ctx, camera, moved(outline, [0, height, 0]), COLOURS.alarm);
      strokePoints(ctx, camera, [skid[0], ...moved([skid[0]], [0, height, 0])], COLOURS.alarm, 2.5);
    }
    if (!skates(print)) continue;
    const end = maxBy(skid, (point) => vec3.distance(point, skid[0]));
    drawOutline(ctx, camera, moved(outline, vec3.subtract([0, 0, 0], end, skid[0])), COLOURS.alarm);
    strokePoints(ctx, camera, skid, COLOURS.alarm, 2);
    const pixel = camera.project(end);
    if (pixel) drawDot(ctx, pixel, 3, COLOURS.alarm);
  }
  ctx.globalAlpha = 1;

  const planted = prints.filter(({ isPlanted }) => isPlanted);
  const tagAt = (point: Point, text: string): Tag[] => {
    const pixel = camera.project(point);
    return pixel ? [{ text, pixel }] : [];
  };
  const worst = planted.length > 0 ? maxBy(planted, ({ contact }) => contact.slide) : null;
  // It stays put while the prints go by.
  const beneath = meanPoint(contacts.flatMap(({ print }) => print)).with(1, footing.height - height) as Point;
  return [
    ...(worst && skates(worst) ? tagAt(meanPoint(worst.skid), `Skates ${formatLength(worst.contact.slide)}`) : []),
    ...(worst && isOff
      ? tagAt(worst.skid[0], `${formatLength(Math.abs(height))} ${height > 0 ? 'above' : 'below'} the floor`)
      : []),
    ...(kind === 'in-place' ? tagAt(beneath, `Ground speed ${formatSpeed(speed)}`) : []),
  ];
}
