// The face: small raised patches laid on the skull. Morphs are the same patches drawn with other numbers.
import { skull } from './anatomy.js';
import type { MaterialName } from './materials.js';
import { bothSides, loft, type Shape } from './meshing.js';
import { along, exitDistance, mix, type Point, Z } from './space.js';

/** Each from 0 to 1. */
export interface Expression {
  readonly Blink: number;
  readonly Smile: number;
}

/** An oval seen from the front, its ends bent up by `bend`, and standing `lift` above the skin at its rim. */
function patch(x: number, y: number, width: number, height: number, bend: number, lift: number, dome: number): Shape {
  return loft(20, 4, true, (angle, s) => {
    // The first ring closes the back, inside the head.
    const radius = [0, 1, 0.88, 0.5, 0][s * 4];
    const [u, v] = [Math.cos(angle) * radius, Math.sin(angle) * radius];
    const inside: Point = [x + u * width, y + v * height + u * u * bend, 0.05];
    const rise = s === 0 ? -0.01 : lift + dome * Math.sqrt(1 - radius * radius);
    return along(inside, Z, exitDistance(skull, inside, Z) + rise);
  });
}

export function face({ Blink, Smile }: Expression): [MaterialName, Shape][] {
  const eyeY = 1.428 - 0.012 * Blink;
  const eye = patch(0.076, eyeY, mix(0.024, 0.028, Blink), mix(0.035, 0.005, Blink), 0.008 * Blink, 0.0005, 0.007);
  // A closed eye's glint sinks under the skin.
  const glint = patch(0.082, eyeY + 0.014 * (1 - Blink), 0.008, 0.009, 0, mix(0.0072, -0.006, Blink), 0.001);
  const brow = patch(0.078, 1.489 + 0.008 * Smile - 0.004 * Blink, 0.028, 0.0055, -0.007, 0.0005, 0.004);
  const mouthY = mix(1.338, 1.33, Smile);
  const mouth = patch(
    0,
    mouthY,
    mix(0.038, 0.046, Smile),
    mix(0.005, 0.019, Smile),
    mix(0.014, 0.024, Smile),
    0.001,
    0.002,
  );
  return [
    ['Eyes', bothSides(eye)],
    ['Glint', bothSides(glint)],
    ['Hair', bothSides(brow)],
    ['Mouth', mouth],
  ];
}
