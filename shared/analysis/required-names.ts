// The clips and morphs that a config requires of a character, and that it lacks.

import type { Rig } from '../rig/rig.js';
import { nearestTo } from '../suggest.js';
import { isClipFile } from './master/master.js';

/** A file with a skin or a morph. Clip files and props are held to no list. */
export const isCharacter = (rig: Rig): boolean =>
  !isClipFile(rig) && rig.parts.some(({ skin, geometry }) => skin >= 0 || geometry.morphs);

const sided = (stems: string): string[] => stems.split(' ').flatMap((stem) => [`${stem}Left`, `${stem}Right`]);

/** Apple's 52 blend shapes for face tracking. */
const ARKIT = [
  ...sided('eyeBlink eyeLookDown eyeLookIn eyeLookOut eyeLookUp eyeSquint eyeWide jaw browDown browOuterUp'),
  ...sided('mouth mouthSmile mouthFrown mouthDimple mouthStretch mouthPress mouthLowerDown mouthUpperUp'),
  ...sided('cheekSquint noseSneer'),
  ...'jawForward jawOpen mouthClose mouthFunnel mouthPucker mouthRollLower mouthRollUpper'.split(' '),
  ...'mouthShrugLower mouthShrugUpper browInnerUp cheekPuff tongueOut'.split(' '),
];

/** The presets that VRM 0.x and 1.0 share, but for `neutral` and the gaze, which often move no morph. */
const VRM = 'happy angry sad relaxed aa ih ou ee oh blink blinkLeft blinkRight'.split(' ');

export const MORPH_SETS: ReadonlyMap<string, readonly string[]> = new Map([
  ['arkit', ARKIT],
  ['vrm', VRM],
]);

export interface MissingName {
  readonly name: string;
  /** The file's nearest spelling, where one is near. */
  readonly near?: string;
}

/** `all` is every name that is required: those are spelt as they should be, and so are no suggestion for another. */
export function missingNames(wanted: readonly string[], has: readonly string[], all: readonly string[]): MissingName[] {
  // Blender puts the armature before a clip's name, and Maya the deformer before a morph's.
  const formsOf = (name: string): string[] =>
    [name, name.replace(/^.*\||^[^.]*blendshape[^.]*\./is, '')].map((form) => form.normalize());
  const present = new Set(has.flatMap(formsOf));
  const required = new Set(all.map((name) => name.normalize()));
  const spare = [...new Set(has)].filter((name) => !formsOf(name).some((form) => required.has(form)));
  return [...new Set(wanted)]
    .filter((name) => !present.has(name.normalize()))
    .map((name) => ({ name, near: nearestTo(name, spare) }));
}
