import { join } from 'node:path';
import { memoryFile } from '../fixtures/load.js';
import { writeFiles } from '../fixtures/service.js';
import { Dice } from './dice.js';
import {
  mutateBytes,
  mutateFbx,
  mutateGlbData,
  mutateGlbJson,
  mutateJson,
  mutateLines,
  mutateWords,
  mutateXml,
} from './mutations.js';
import { ANIM, BVH, COLLADA, fbx, GLB, GLTF, MUSCLES, PACKED, PRESETS, SIDE_FILES, VRMA } from './seeds.js';

const [ASCII, DEFLATED, PLAIN] = [
  fbx().ascii(),
  fbx().binary(),
  Object.assign(fbx(), { version: 7500 }).binary(Infinity),
];

/** Seldom the packed one, since each damaged Draco stream costs a new decoder. */
const glb = (dice: Dice) => (dice.below(8) === 0 ? PACKED : GLB);

const RECIPES: [extension: string, make: (dice: Dice) => Uint8Array | string][] = [
  ['glb', (dice) => mutateBytes(dice, glb(dice))],
  ['glb', (dice) => mutateGlbJson(dice, glb(dice))],
  ['glb', (dice) => mutateGlbData(dice, GLB)],
  ['gltf', (dice) => JSON.stringify(mutateJson(dice, GLTF.text))],
  ['fbx', (dice) => mutateBytes(dice, dice.pick([DEFLATED, PLAIN]))],
  ['fbx', (dice) => mutateFbx(dice, fbx()).binary(Infinity)],
  ['fbx', (dice) => dice.pick([mutateWords, mutateLines, () => mutateFbx(dice, fbx()).ascii()])(dice, ASCII)],
  ['dae', (dice) => mutateXml(dice, COLLADA)],
  ['dae', (dice) => (dice.below(3) ? mutateWords(dice, COLLADA) : mutateBytes(dice, Buffer.from(COLLADA)))],
  ['anim', (dice) => dice.pick([mutateWords, mutateLines])(dice, dice.pick([ANIM, ANIM, PRESETS]))],
  ['anim', (dice) => (dice.below(3) ? mutateWords(dice, ANIM) : mutateBytes(dice, Buffer.from(ANIM)))],
  ['bvh', (dice) => dice.pick([mutateWords, mutateLines])(dice, BVH)],
  ['bvh', (dice) => (dice.below(3) ? mutateWords(dice, BVH) : mutateBytes(dice, Buffer.from(BVH)))],
  ['anim', (dice) => mutateWords(dice, MUSCLES)],
  ['anim', (dice) => mutateLines(dice, MUSCLES)],
  ['vrma', (dice) => mutateGlbJson(dice, VRMA)],
  ['vrma', (dice) => mutateGlbData(dice, VRMA)],
];

export const SOUND_FILES = Object.entries({
  'sound.glb': GLB,
  'packed.glb': PACKED,
  'sound.gltf': GLTF.text,
  'ascii.fbx': ASCII,
  'deflated.fbx': DEFLATED,
  'plain.fbx': PLAIN,
  'sound.dae': COLLADA,
  'sound.anim': ANIM,
  'sound.bvh': BVH,
  'muscles.anim': MUSCLES,
  'sound.vrma': VRMA,
}).map(([name, content]) => memoryFile(name, content, SIDE_FILES));

/** The damaged file that a number stands for. */
export function inputFor(seed: number) {
  const [extension, make] = RECIPES[seed % RECIPES.length];
  return memoryFile(`${seed}.${extension}`, make(new Dice(seed)), SIDE_FILES);
}

/** Writes the damaged file beside its side files and the character that clips are attached to. Returns its path. */
export function saveInput(folder: string, seed: number) {
  const { name, bytes } = inputFor(seed);
  return join(writeFiles(folder, { ...SIDE_FILES, 'tube.glb': GLB, [name]: bytes }), name);
}
