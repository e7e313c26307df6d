// A figure that faces the viewer, with its hands enlarged, and a dot for each humanoid bone.
import type { ReactNode } from 'react';
import {
  DIGITS,
  HUMAN_BONES,
  type HumanBone,
  onSide,
  type PairedBone,
  SIDES,
} from '../../../shared/humanoid/human-bones.js';

export const BONE_STATES = {
  mapped: 'Mapped',
  corrected: 'Corrected',
  optional: 'Optional',
  missing: 'Missing',
} as const;
export type BoneState = keyof typeof BONE_STATES;

/** From the middle line towards the figure's left, and down from the top. */
type Place = readonly [x: number, y: number];

const [WIDTH, HEIGHT] = [280, 262];

const MIDDLE = { head: 11, jaw: 39, neck: 56, upperChest: 76, chest: 93, spine: 110, hips: 127 };
/** Thumb first, each from the wrist outwards. */
const DIGIT_PLACES: readonly (readonly Place[])[] = [
  [
    [74, 234],
    [60, 222],
    [51, 206],
  ],
  [
    [77, 197],
    [74, 178],
    [72, 160],
  ],
  [
    [94, 194],
    [94, 173],
    [94, 153],
  ],
  [
    [110, 197],
    [112, 178],
    [114, 160],
  ],
  [
    [124, 206],
    [128, 190],
    [131, 174],
  ],
];
const LEFT: Partial<Record<PairedBone, Place>> = {
  Eye: [10, 25],
  Shoulder: [16, 67],
  UpperArm: [34, 70],
  LowerArm: [71, 82],
  Hand: [105, 94],
  UpperLeg: [15, 141],
  LowerLeg: [18, 188],
  Foot: [19, 234],
  Toes: [30, 249],
  ...Object.fromEntries(DIGITS.flatMap((digit, i) => digit.map((bone, j) => [bone, DIGIT_PLACES[i][j]]))),
};
const PLACES: Partial<Record<HumanBone, Place>> = Object.fromEntries([
  ...Object.entries(MIDDLE).map(([bone, y]) => [bone, [0, y]]),
  ...SIDES.flatMap((side) =>
    Object.entries(LEFT).map(([bone, [x, y]]) => [
      onSide(side, [bone as PairedBone])[0],
      [side === 'left' ? x : -x, y],
    ]),
  ),
]);

/** "Left upper arm" for leftUpperArm. */
export const boneLabel = (bone: HumanBone): string =>
  bone[0].toUpperCase() + bone.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

const LEFT_HALF = (
  <>
    <path d="M0 44h5v15l27 4-9 30-4 20 4 24-23 10z" strokeWidth={5} />
    <ellipse cy={25} rx={19} ry={23} />
    <g fill="none">
      <path d="M32 70l39 12" strokeWidth={18} />
      <path d="M71 82l34 12 15 6" strokeWidth={14} />
      <path d="M14 138l4 50" strokeWidth={22} />
      <path d="M18 188l1 48 12 13" strokeWidth={17} />
      {DIGIT_PLACES.map((places) => (
        <polyline key={`${places}`} points={`${places.flat()}`} strokeWidth={15} />
      ))}
    </g>
    <path d="M77 200l17-3 16 3 13 8-5 28-7 16h-22l-14-18z" strokeWidth={14} />
  </>
);

interface FigureProps {
  readonly chosen: HumanBone | null;
  describe(bone: HumanBone): { state: BoneState; text: string };
  onChoose(bone: HumanBone): void;
}

/** The dots are radio buttons: one stop for Tab, and the arrow keys go from bone to bone. */
export function HumanoidFigure({ chosen, describe, onChoose }: FigureProps): ReactNode {
  return (
    <div className="figure" role="radiogroup" aria-label="Bones">
      <svg viewBox={`${-WIDTH / 2} 0 ${WIDTH} ${HEIGHT}`} aria-hidden>
        <g className="silhouette">
          {LEFT_HALF}
          <g transform="scale(-1 1)">{LEFT_HALF}</g>
        </g>
        <text x={-100} y={134}>
          Right
        </text>
        <text x={100} y={134}>
          Left
        </text>
      </svg>
      {HUMAN_BONES.map((bone) => {
        const [x, y] = PLACES[bone] as Place;
        const { state, text } = describe(bone);
        const label = `${boneLabel(bone)}: ${text}`;
        return (
          <input
            key={bone}
            type="radio"
            name="bone"
            className={`bone-dot ${state}`}
            style={{ left: `${50 + (100 * x) / WIDTH}%`, top: `${(100 * y) / HEIGHT}%` }}
            aria-label={label}
            title={label}
            checked={bone === chosen}
            readOnly
            onClick={() => onChoose(bone)}
          />
        );
      })}
    </div>
  );
}
