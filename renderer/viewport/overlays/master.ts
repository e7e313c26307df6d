// Draws the master skeleton over a character.
import type { MasterOverlay } from '../../../shared/inspect/master-overlay.js';
import type { PaneCamera } from '../camera.js';
import type { Legend } from '../render-request.js';
import { strokePoints, type Tag } from './annotations.js';
import { COLOURS, type Context2D, drawDot } from './canvas.js';

/** At rest, whatever the character does. Joints that the character lacks stand out. */
export function drawMaster(ctx: Context2D, camera: PaneCamera, { joints }: MasterOverlay): Tag[] {
  const colourOf = ({ missing }: MasterOverlay['joints'][number]): string => (missing ? COLOURS.alarm : COLOURS.before);
  for (const joint of joints)
    if (joint.parent >= 0) strokePoints(ctx, camera, [joints[joint.parent].place, joint.place], colourOf(joint), 1.5);
  const tags: Tag[] = [];
  for (const joint of joints) {
    const pixel = camera.project(joint.place);
    if (!pixel) continue;
    drawDot(ctx, pixel, joint.missing ? 3 : 2, colourOf(joint));
    if (joint.missing && !joints[joint.parent]?.missing) tags.push({ text: joint.name, pixel });
  }
  return tags.slice(0, MAX_TAGS);
}

/** More names would hide the skeleton. */
const MAX_TAGS = 6;

/** The legend, with a swatch that names the master. */
export function withMaster(legend: Legend | null, master: MasterOverlay | null): Legend | null {
  if (!master) return legend;
  const missing = master.joints.some(({ missing }) => missing) ? [{ label: 'Missing', colour: COLOURS.alarm }] : [];
  const swatches = [
    ...(legend?.swatches ?? []),
    { label: `Master: ${master.name}`, colour: COLOURS.before },
    ...missing,
  ];
  return { title: 'Master skeleton', ...legend, swatches };
}
