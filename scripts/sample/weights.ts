// Weights as smooth functions of position, so that both sides of a seam, and a belt and the waist under it, agree.
import { vec3 } from 'gl-matrix';
import { arm, mitten, thumb, withoutArms } from './anatomy.js';
import { ANKLE, ARM, BALL, HIP, KNEE, SHOULDER, toRight } from './skeleton.js';
import { folded, minus, type Point, ramp } from './space.js';

/** By joint name, summing to 1. */
export type Weights = Readonly<Record<string, number>>;

/** Distributes `amount` down a chain: each joint keeps what its gate does not pass on to the next. */
function chain(amount: number, joints: readonly string[], gates: readonly number[]): [string, number][] {
  let passed = amount;
  return joints.map((joint, at) => {
    const kept = passed * (1 - (gates[at] ?? 0));
    passed -= kept;
    return [joint, kept];
  });
}

/** Lowering all by the fifth largest lets an influence fade out, where dropping it would leave a ridge. */
export function strongestFour(weights: readonly [string, number][]): Weights {
  const sorted = weights.toSorted((a, b) => b[1] - a[1]);
  const floor = Math.max(sorted[4]?.[1] ?? 0, 0.002);
  const kept = sorted.filter(([, weight]) => weight > floor);
  const total = kept.reduce((sum, [, weight]) => sum + weight - floor, 0);
  return Object.fromEntries(kept.map(([joint, weight]) => [joint, (weight - floor) / total]));
}

function legWeights([, y, z]: Point, amount: number): [string, number][] {
  return chain(
    amount,
    ['UpperLeg.L', 'LowerLeg.L', 'Foot.L', 'Toes.L'],
    [
      ramp(y, KNEE[1] + 0.085, KNEE[1] - 0.085),
      ramp(y - 0.35 * Math.max(0, z), ANKLE[1] + 0.06, ANKLE[1] - 0.06),
      ramp(z, BALL[2] - 0.055, BALL[2] + 0.045),
    ],
  );
}

export function bodyWeights(point: Point): Weights {
  const p = folded(point);
  const [x, y, z] = p;
  const out = vec3.dot(minus(p, SHOULDER), ARM);
  const ofArm = ramp(withoutArms(p) - arm(p), -0.11, 0.14) * ramp(y + x, 1.03, 1.19) * ramp(y, 1.27, 1.21);
  const ofThumb = ramp(mitten(p) - thumb(p), -0.015, 0.035) * ramp(out, 0.33, 0.41);
  // The crease of the hip rises towards the side of the body.
  const ofLegs = (1 - ofArm) * ramp(y - 0.6 * (x - HIP[0]), HIP[1] + 0.07, HIP[1] - 0.12);
  // The chin hangs below the top of the neck.
  const rise = y + 0.25 * Math.max(0, z);
  const trunk = Object.fromEntries(
    chain(
      1 - ofArm - ofLegs,
      ['Hips', 'Spine', 'Chest', 'Neck', 'Head'],
      [ramp(y, 0.77, 0.93), ramp(y, 0.89, 1.06), ramp(y, 1.16, 1.23), ramp(rise, 1.215, 1.285)],
    ),
  );
  const ofClavicle = ramp(x, 0.03, 0.16) * ramp(y, 0.98, 1.13);
  const left: [string, number][] = [
    ...Object.entries({ ...trunk, Chest: trunk.Chest * (1 - ofClavicle), 'Shoulder.L': trunk.Chest * ofClavicle }),
    ...chain(
      ofArm * (1 - ofThumb),
      ['UpperArm.L', 'LowerArm.L', 'Hand.L', 'Fingers1.L', 'Fingers2.L'],
      [ramp(out, 0.145, 0.285), ramp(out, 0.36, 0.45), ramp(out, 0.465, 0.53), ramp(out, 0.515, 0.575)],
    ),
    ['Thumb.L', ofArm * ofThumb],
  ];
  // Below the crotch each leg is its own; above it they share the middle.
  const ofNearLeg = Math.max(ramp(x, -0.05, 0.05), ramp(y, 0.62, 0.54));
  const weights: [string, number][] = [
    ...left,
    ...legWeights(p, ofLegs * ofNearLeg),
    ['UpperLeg.R', ofLegs * (1 - ofNearLeg)],
  ];
  const swapped = (joint: string): string => (joint.endsWith('.R') ? joint.replace('.R', '.L') : toRight(joint));
  return strongestFour(point[0] < 0 ? weights.map(([joint, weight]) => [swapped(joint), weight]) : weights);
}

export function capeWeights([, y, z]: Point): Weights {
  // The bib in front stays with the chest.
  const ofCloth = z < 0 ? ramp(y, 1.13, 1.02) : 0;
  return strongestFour(
    chain(
      1,
      ['Neck', 'Chest', 'Cape1', 'Cape2', 'Cape3'],
      [1 - 0.5 * ramp(y, 1.19, 1.28), ofCloth, ramp(y, 1.03, 0.85), ramp(y, 0.85, 0.65)],
    ),
  );
}
