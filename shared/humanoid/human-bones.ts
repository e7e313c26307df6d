// The bones of a humanoid, under VRM 1.0's names.

export const SIDES = ['left', 'right'] as const;
export type Side = (typeof SIDES)[number];

export const FINGERS = ['Index', 'Middle', 'Ring', 'Little'] as const;
export const PHALANGES = ['Proximal', 'Intermediate', 'Distal'] as const;
export const THUMB = ['ThumbMetacarpal', 'ThumbProximal', 'ThumbDistal'] as const;
export const TRUNK = ['hips', 'spine', 'chest', 'upperChest', 'neck', 'head'] as const;
const ARM = ['Shoulder', 'UpperArm', 'LowerArm', 'Hand'] as const;
const LEG = ['UpperLeg', 'LowerLeg', 'Foot', 'Toes'] as const;

type FingerBone = `${(typeof FINGERS)[number]}${(typeof PHALANGES)[number]}` | (typeof THUMB)[number];
/** A bone of which each side has one, less the side. */
export type PairedBone = (typeof ARM)[number] | (typeof LEG)[number] | FingerBone | 'Eye';
export type HumanBone = (typeof TRUNK)[number] | 'jaw' | `${Side}${PairedBone}`;

/** The node of each bone that a character has. */
export type HumanBones = Readonly<Partial<Record<HumanBone, number>>>;

/** Thumb first, each from the wrist outwards. */
export const DIGITS: readonly (readonly FingerBone[])[] = [
  THUMB,
  ...FINGERS.map((finger) => PHALANGES.map((phalanx) => `${finger}${phalanx}` as const)),
];

export const onSide = (side: Side, bones: readonly PairedBone[]): HumanBone[] =>
  bones.map((bone) => `${side}${bone}` as const);

/** Each chain's first bone is the parent of its second, and so on. */
const CHAINS: readonly (readonly HumanBone[])[] = [
  TRUNK,
  ['head', 'jaw'],
  ...SIDES.flatMap((side): HumanBone[][] => [
    ['head', `${side}Eye`],
    ['hips', ...onSide(side, LEG)],
    ['upperChest', ...onSide(side, ARM)],
    ...DIGITS.map((digit) => onSide(side, ['Hand', ...digit])),
  ]),
];

/** The bone above each but the hips, in a humanoid that has them all. */
const PARENTS: ReadonlyMap<HumanBone, HumanBone> = new Map(
  CHAINS.flatMap((chain) => chain.slice(1).map((bone, i) => [bone, chain[i]] as const)),
);

/** Parents first. */
export const HUMAN_BONES: readonly HumanBone[] = ['hips', ...PARENTS.keys()];

/** The fifteen that VRM 1.0 and Unity both demand. */
export const REQUIRED_BONES: readonly HumanBone[] = [
  'hips',
  'spine',
  'head',
  ...SIDES.flatMap((side) => onSide(side, ['UpperLeg', 'LowerLeg', 'Foot', 'UpperArm', 'LowerArm', 'Hand'])),
];

export const missingBonesOf = (bones: HumanBones): HumanBone[] =>
  REQUIRED_BONES.filter((bone) => bones[bone] === undefined);

export const isHumanBone = (name: string): name is HumanBone => name === 'hips' || PARENTS.has(name as HumanBone);

/** The nearest bone above that the character has. Its node need not be an ancestor: IK feet hang on the root. */
export function parentBoneIn(bones: HumanBones, bone: HumanBone): HumanBone | undefined {
  const parent = PARENTS.get(bone);
  return parent === undefined || bones[parent] !== undefined ? parent : parentBoneIn(bones, parent);
}

/** Parents first. */
export const entriesOf = (bones: HumanBones): [HumanBone, number][] =>
  HUMAN_BONES.flatMap((bone): [HumanBone, number][] => (bones[bone] === undefined ? [] : [[bone, bones[bone]]]));
