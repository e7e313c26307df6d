// Unity's muscles: the three angles of each human bone. Axes are those of a T-pose that faces +Z, with its left at +X.
import type { vec3 } from 'gl-matrix';
import type { TwistShares } from '../../asset/asset.js';
import { FINGERS, type HumanBone, PHALANGES, SIDES, type Side, THUMB } from '../human-bones.js';

export interface Muscle {
  /** Its curve's name. */
  readonly name: string;
  /** The angles in degrees at the values -1 and 1. */
  readonly range: readonly [min: number, max: number];
  /** A positive value turns the bone about this. */
  readonly axis: vec3;
}

export interface BoneMuscles {
  /** The first of these bones that the character has, a direction, or else as its parent. */
  readonly pointsAt?: readonly HumanBone[] | { readonly direction: vec3 };
  /** Twist, side and hinge, which is the order of x, y and z in a .meta's limits. */
  readonly muscles: readonly [Muscle | null, Muscle | null, Muscle];
  /** Its rotation where all three are 0, as a quaternion's x, y and z for a w of 1. */
  readonly zero?: vec3;
  /** Where the character lacks the bone, the first of these that it has takes its angles. */
  readonly passesTo?: readonly HumanBone[];
  readonly twistShare?: keyof TwistShares;
}

const AXES = { '+X': [1, 0, 0], '-X': [-1, 0, 0], '+Y': [0, 1, 0], '-Y': [0, -1, 0], '+Z': [0, 0, 1] } as const;

const muscle = (name: string, axis: keyof typeof AXES, max: number, min = -max): Muscle => ({
  name,
  range: [min, max],
  axis: [...AXES[axis]],
});

const spine = (name: string, limit: number): BoneMuscles['muscles'] => [
  muscle(`${name} Twist Left-Right`, '-Y', limit),
  muscle(`${name} Left-Right`, '+Z', limit),
  muscle(`${name} Front-Back`, '-X', limit),
];
const neck = (name: string): BoneMuscles['muscles'] => [
  muscle(`${name} Turn Left-Right`, '-Y', 40),
  muscle(`${name} Tilt Left-Right`, '+Z', 40),
  muscle(`${name} Nod Down-Up`, '-X', 40),
];

type Row = readonly [HumanBone, BoneMuscles];

const TRUNK_ROWS: readonly Row[] = [
  ['spine', { pointsAt: ['chest', 'upperChest', 'neck', 'head'], muscles: spine('Spine', 40) }],
  ['chest', { pointsAt: ['upperChest', 'neck', 'head'], muscles: spine('Chest', 40), passesTo: ['spine'] }],
  ['upperChest', { pointsAt: ['neck', 'head'], muscles: spine('UpperChest', 20), passesTo: ['chest', 'spine'] }],
  ['neck', { pointsAt: ['head'], muscles: neck('Neck'), passesTo: ['head'] }],
  ['head', { pointsAt: { direction: [0, 1, 0] }, muscles: neck('Head') }],
];

/** By finger: the range and axis of its spread, and the y of its zero. */
const SPREADS = [
  [20, '-Y', -0.08],
  [7.5, '-Y', -0.04],
  [7.5, '+Y', 0.04],
  [20, '+Y', 0.08],
] as const;

/** With the left side's axes. */
function rowsOf(side: Side): Row[] {
  const title = side === 'left' ? 'Left' : 'Right';
  const of: typeof muscle = (name, ...rest) => muscle(`${title} ${name}`, ...rest);
  const digit: typeof muscle = (name, ...rest) => muscle(`${title}Hand.${name}`, ...rest);
  const forward = { direction: [0, 0, 1] };
  return [
    [
      `${side}UpperLeg`,
      {
        pointsAt: [`${side}LowerLeg`],
        muscles: [
          of('Upper Leg Twist In-Out', '+Y', 60),
          of('Upper Leg In-Out', '+Z', 60),
          of('Upper Leg Front-Back', '+X', 50, -90),
        ],
        zero: [-0.268, 0, 0],
        twistShare: 'upperLegTwist',
      },
    ],
    [
      `${side}LowerLeg`,
      {
        pointsAt: [`${side}Foot`],
        muscles: [of('Lower Leg Twist In-Out', '+Y', 90), null, of('Lower Leg Stretch', '-X', 80)],
        zero: [0.839, 0, 0],
        twistShare: 'legTwist',
      },
    ],
    [
      `${side}Foot`,
      {
        pointsAt: { direction: [0, -1, 0] },
        muscles: [null, of('Foot Twist In-Out', '+Z', 30), of('Foot Up-Down', '+X', 50)],
      },
    ],
    [`${side}Toes`, { pointsAt: forward, muscles: [null, null, of('Toes Up-Down', '+X', 50)] }],
    [
      `${side}Shoulder`,
      {
        pointsAt: [`${side}UpperArm`],
        muscles: [null, of('Shoulder Front-Back', '+Y', 15), of('Shoulder Down-Up', '+Z', 30, -15)],
        passesTo: [`${side}UpperArm`],
      },
    ],
    [
      `${side}UpperArm`,
      {
        pointsAt: [`${side}LowerArm`],
        muscles: [of('Arm Twist In-Out', '-X', 90), of('Arm Front-Back', '+Y', 100), of('Arm Down-Up', '+Z', 100, -60)],
        zero: [0, -0.268, -0.364],
        twistShare: 'armTwist',
      },
    ],
    [
      `${side}LowerArm`,
      {
        pointsAt: [`${side}Hand`],
        muscles: [of('Forearm Twist In-Out', '-X', 90), null, of('Forearm Stretch', '+Y', 80)],
        zero: [0, -0.839, 0],
        twistShare: 'foreArmTwist',
      },
    ],
    [`${side}Hand`, { muscles: [null, of('Hand In-Out', '+Y', 40), of('Hand Down-Up', '+Z', 80)] }],
    [
      `${side}Eye`,
      { pointsAt: forward, muscles: [null, of('Eye In-Out', '+Y', 20), of('Eye Down-Up', '-X', 15, -10)] },
    ],
    ...THUMB.map(
      (bone, i): Row => [
        `${side}${bone}`,
        {
          pointsAt: THUMB.slice(i + 1).map((next) => `${side}${next}` as const),
          ...(i === 0
            ? {
                muscles: [null, digit('Thumb.Spread', '+Z', 25), digit('Thumb.1 Stretched', '-Y', 20)],
                zero: [0, -0.125, -0.125],
              }
            : { muscles: [null, null, digit(`Thumb.${i + 1} Stretched`, '-Y', 35, -40)], zero: [0, 0.2, 0] }),
        },
      ],
    ),
    ...FINGERS.flatMap((finger, at) => {
      const [spread, axis, splay] = SPREADS[at];
      return PHALANGES.map(
        (phalanx, i): Row => [
          `${side}${finger}${phalanx}`,
          {
            pointsAt: PHALANGES.slice(i + 1).map((next) => `${side}${finger}${next}` as const),
            ...(i === 0
              ? {
                  muscles: [null, digit(`${finger}.Spread`, axis, spread), digit(`${finger}.1 Stretched`, '+Z', 50)],
                  zero: [0, splay, -0.3],
                }
              : { muscles: [null, null, digit(`${finger}.${i + 1} Stretched`, '+Z', 45)], zero: [0, 0, -0.33] }),
          },
        ],
      );
    }),
  ];
}

/** The mirror image of an axis of rotation. */
const mirrored = ([x, y, z]: vec3): vec3 => [x, -y, -z];
const onRight = (own: Muscle): Muscle => ({ ...own, axis: mirrored(own.axis) });

function mirroredRow([bone, row]: Row): Row {
  const [twist, side, hinge] = row.muscles;
  const muscles = [twist && onRight(twist), side && onRight(side), onRight(hinge)] as const;
  return [bone, { ...row, muscles, zero: row.zero && mirrored(row.zero) }];
}

/** The hips have none, and the jaw's axes are not known. */
export const MUSCLES: ReadonlyMap<HumanBone, BoneMuscles> = new Map([
  ...TRUNK_ROWS,
  ...rowsOf('left'),
  ...rowsOf('right').map(mirroredRow),
]);

/** In kilograms, as Unity weighs a body to find its centre. */
export const MASSES: ReadonlyMap<HumanBone, number> = new Map([
  ...(Object.entries({ hips: 12, spine: 2.5, chest: 12, upperChest: 12, neck: 1, head: 4 }) as [HumanBone, number][]),
  ...SIDES.flatMap((side) =>
    Object.entries({
      UpperLeg: 10,
      LowerLeg: 4,
      Foot: 0.8,
      Toes: 0.2,
      Shoulder: 0.5,
      UpperArm: 2,
      LowerArm: 1.5,
      Hand: 0.5,
    }).map(([bone, mass]) => [`${side}${bone}` as HumanBone, mass] as const),
  ),
]);

const MUSCLE = /(Front-Back|Left-Right|Down-Up|Up-Down|In-Out|Stretch|Stretched|Spread|Close)$/;
/** The body's place, its root motion, the IK goals of hands and feet, and the sliding of joints. */
const PLACE = /^(Root|Motion|(Left|Right)(Foot|Hand))[TQ]\.[xyzw]$|TDOF\.[xyz]$/;

export const isMuscle = (property: string): boolean => MUSCLE.test(property);
/** Whether a curve on a clip's root is one of those that every humanoid clip has. */
export const isHumanoidCurve = (property: string): boolean => isMuscle(property) || PLACE.test(property);
