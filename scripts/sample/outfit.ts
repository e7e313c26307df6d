// Trims, the cape and the sword.
import { body, CUFF, leg } from './anatomy.js';
import type { MaterialName } from './materials.js';
import { bothSides, join, loft, type Shape } from './meshing.js';
import { ARM, SHOULDER } from './skeleton.js';
import { along, cross, exitDistance, type Field, mix, type Point, ramp, TAU, X, Y, Z } from './space.js';

/** Heights at which the body changes material. A trim covers each border. */
export const COLLAR_Y = 1.205;
export const BELT_Y = 0.8;
export const BOOT_Y = 0.265;

/** Squares off a cosine or sine, for a profile with round corners and flat sides. */
const boxy = (value: number): number => Math.sign(value) * Math.abs(value) ** 0.6;

/** A padded ring that hugs the field's surface, about an axis at right angles to Z. */
function band(field: Field, centre: Point, axis: Point, halfWidth: number, thickness: number, sides: number): Shape {
  return loft(sides, 6, false, (angle, s) => {
    const outward = along(along([0, 0, 0], Z, Math.cos(angle)), cross(axis, Z), Math.sin(angle));
    const radius = exitDistance(field, centre, outward) - 0.006 + (thickness + 0.006) * boxy(Math.sin(Math.PI * s));
    return along(along(centre, outward, radius), axis, -halfWidth * boxy(Math.cos(Math.PI * s)));
  });
}

/** A solid turned about the Y axis through `centre`. Its profile is pairs of radius and height, bottom up. */
function lathe(centre: Point, profile: readonly (readonly [number, number])[], depth = 1, sides = 16): Shape {
  return loft(sides, profile.length - 1, true, (angle, s) => {
    const [radius, height] = profile[Math.round(s * (profile.length - 1))];
    return along(centre, [radius * Math.sin(angle), height, radius * depth * Math.cos(angle)]);
  });
}

function bead(centre: Point, [width, height, depth]: Point): Shape {
  const angles = Array.from({ length: 9 }, (_, ring) => (Math.PI * ring) / 8);
  return lathe(
    centre,
    angles.map((a) => [width * Math.sin(a), -height * Math.cos(a)]),
    depth / width,
    12,
  );
}

const onFront = (y: number, lift: number): Point => [0, y, exitDistance(body, [0, y, 0], Z) + lift];

export function trims(): [MaterialName, Shape][] {
  const cuff = band(body, along(SHOULDER, ARM, CUFF), ARM, 0.024, 0.014, 20);
  const bootTop = band(leg, [0.11, BOOT_Y, 0.002], Y, 0.03, 0.013, 24);
  const sole = band(leg, [0.118, 0.016, 0.06], Y, 0.016, 0.006, 48);
  const buttons = [0.91, 0.985].map((y) => bead(onFront(y, 0.002), [0.013, 0.013, 0.008]));
  return [
    ['Linen', bothSides(join(cuff, bootTop))],
    ['Sole', join(bothSides(sole), band(body, [0, BELT_Y, 0], Y, 0.028, 0.011, 40))],
    ['Brass', join(bead(onFront(BELT_Y, 0.012), [0.042, 0.036, 0.014]), ...buttons)],
  ];
}

/** A rolled scarf with a bib in front, and the cape that hangs from it. */
export function cape(): Shape {
  const roll = (y: number, radius: number, thickness: number, droop: number): Shape =>
    loft(32, 10, false, (angle, s) => {
      // The tube's two edges end just apart, hidden against the neck.
      const round = TAU * mix(0.04, 0.96, s);
      const out = radius - thickness * Math.cos(round);
      return [
        1.08 * out * Math.sin(angle),
        y - thickness * Math.sin(round) - droop * Math.cos(angle),
        out * Math.cos(angle) - 0.005,
      ];
    });
  const bib = loft(16, 8, true, (angle, s) => {
    const y = mix(1.03, 1.15, s);
    const inside: Point = [0.088 * s ** 0.7 * Math.sin(angle), y, 0];
    return along(inside, Z, exitDistance(body, inside, Z) + 0.008 + 0.012 * Math.cos(angle));
  });
  const cloth = loft(56, 18, false, (angle, s) => {
    const drop = 1 - s;
    const across = Math.sin(angle);
    const width = 0.095 + 0.085 * Math.sqrt(drop) + 0.13 * drop;
    const back = 0.085 + 0.055 * ramp(drop, 0, 0.2) + 0.135 * drop;
    const folds = 0.02 * drop * Math.cos(across * 3 * Math.PI);
    const thickness = 0.007 * Math.cos(angle) * (s === 0 ? 0.2 : 1);
    return [
      width * across,
      mix(1.215, 0.53 + 0.07 * across ** 2, drop),
      -back + folds + (0.035 + 0.07 * drop) * across ** 2 + thickness,
    ];
  });
  return join(roll(1.188, 0.1, 0.037, 0.024), roll(1.23, 0.078, 0.026, 0.012), bib, cloth);
}

/** In the socket's space: the grip at the origin and the blade along +Y. */
export function sword(): [MaterialName, Shape][] {
  const origin: Point = [0, 0, 0];
  const blade = lathe(
    origin,
    [
      [0, 0.08],
      [0.03, 0.08],
      [0.031, 0.1],
      [0.038, 0.39],
      [0.036, 0.41],
      [0.02, 0.455],
      [0, 0.49],
    ],
    0.25,
    8,
  );
  const grip = lathe(origin, [
    [0, -0.08],
    [0.015, -0.08],
    [0.018, 0],
    [0.015, 0.08],
    [0, 0.08],
  ]);
  const ends = bothSides(bead(along([0, 0.09, 0], X, 0.072), [0.019, 0.019, 0.019]));
  return [
    ['Steel', blade],
    ['Leather', grip],
    ['Brass', join(bead([0, 0.085, 0], [0.078, 0.018, 0.023]), ends, bead([0, -0.088, 0], [0.026, 0.024, 0.026]))],
  ];
}
