// The body and the hair as distance fields.
import { ANKLE, ARM, ELBOW, HIP, KNEE, onHand, SHOULDER, WRIST } from './skeleton.js';
import { along, blend, ellipsoid, type Field, folded, limb, type Point, paired, smoothMin, X } from './space.js';

const HEAD_CENTRE: Point = [0, 1.45, 0.01];

export const skull: Field = blend(
  0.06,
  ellipsoid(HEAD_CENTRE, [0.19, 0.19, 0.185]),
  ellipsoid([0, 1.37, 0.035], [0.178, 0.12, 0.152]),
);
const head = blend(
  0.016,
  skull,
  ellipsoid([0, 1.388, 0.198], [0.022, 0.017, 0.022]),
  paired(ellipsoid([0.203, 1.405, 0.005], [0.034, 0.044, 0.024])),
);

const torso = blend(
  0.08,
  ellipsoid([0, 1.04, 0.002], [0.152, 0.15, 0.115]),
  ellipsoid([0, 0.88, 0.008], [0.13, 0.14, 0.105]),
  ellipsoid([0, 0.745, -0.004], [0.145, 0.105, 0.11]),
);
const trunk: Field = blend(0.03, torso, limb([0, 1.15, -0.01], 0.058, [0, 1.3, 0], 0.056), head);

const palm = [-0.024, 0.024].map((front) => limb(onHand(0.04, 0, front * 0.7), 0.028, onHand(0.09, 0, front), 0.027));
const fingers = [-0.028, 0, 0.028].map((front) =>
  limb(onHand(0.09, 0, front), 0.023, onHand(0.158 - Math.abs(front) * 0.4, -0.014, front), 0.02),
);
export const mitten: Field = blend(0.012, ...palm, ...fingers);
export const thumb: Field = limb(onHand(0.04, -0.006, 0.03), 0.024, onHand(0.08, -0.024, 0.092), 0.019);

/** Where the sleeve ends, from the shoulder along the arm. */
export const CUFF = 0.335;

/** The left arm. */
export const arm: Field = blend(
  0.015,
  limb(along(SHOULDER, X, -0.01), 0.064, ELBOW, 0.05),
  limb(ELBOW, 0.049, along(SHOULDER, ARM, CUFF - 0.03), 0.048),
  limb(ELBOW, 0.04, WRIST, 0.033),
  mitten,
  thumb,
);

const boot = blend(
  0.04,
  limb([0.111, 0.22, 0], 0.062, ANKLE, 0.056),
  ellipsoid([0.116, 0.04, -0.005], [0.062, 0.07, 0.075]),
  ellipsoid([0.12, 0.035, 0.1], [0.072, 0.068, 0.1]),
);
const wholeLeg = blend(0.015, limb(HIP, 0.084, KNEE, 0.064), limb(KNEE, 0.063, [0.11, 0.28, 0.002], 0.062), boot);
/** The left leg, cut flat at the ground. */
export const leg: Field = (p) => -smoothMin(-wholeLeg(p), p[1], 0.02);

export const withoutArms: Field = blend(0.04, trunk, paired(leg, 0.012));
export const body: Field = blend(0.035, withoutArms, (p) => arm(folded(p)));

/** A lock of hair that curves through three points and tapers to the last. */
const lock = (root: Point, bend: Point, tip: Point, radius: number): Field =>
  blend(0.01, limb(root, radius, bend, radius * 0.85), limb(bend, radius * 0.85, tip, 0.016));

const crown = ellipsoid([0, 1.475, -0.018], [0.212, 0.198, 0.208]);
// The hairline slopes from the brow down to the nape.
const cap: Field = (p) => -smoothMin(-crown(p), (p[1] - 1.46) * 0.72 - (p[2] + 0.005) * 0.69, 0.03);

export const hair: Field = blend(
  0.018,
  cap,
  lock([0, 1.625, 0.08], [0, 1.585, 0.165], [0, 1.505, 0.203], 0.05),
  paired(lock([0.04, 1.62, 0.07], [0.088, 1.578, 0.145], [0.108, 1.52, 0.17], 0.048)),
  paired(lock([0.1, 1.595, 0.04], [0.165, 1.53, 0.085], [0.188, 1.425, 0.078], 0.046)),
  paired(lock([0.1, 1.52, -0.09], [0.14, 1.42, -0.095], [0.135, 1.345, -0.08], 0.06)),
  paired(lock([0.04, 1.5, -0.14], [0.062, 1.4, -0.15], [0.055, 1.325, -0.135], 0.06)),
  lock([0, 1.63, -0.01], [0, 1.675, -0.045], [0, 1.7, -0.115], 0.036),
);
