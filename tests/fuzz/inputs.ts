// What each seed stands for: a format, the damage done to a sound file of it, and how far the result is taken.
import { join } from 'node:path';
import { memoryFile } from '../fixtures/load.js';
import { writeFiles } from '../fixtures/service.js';
import { Dice } from './dice.js';
import { type Depth, EDITS } from './exercise.js';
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
import {
  ANIM,
  BITMAPS,
  BVH,
  COLLADA,
  fbx,
  GLB,
  GLTF,
  KTX2,
  META,
  MUSCLES,
  PACKED,
  PRESETS,
  SIDE_FILES,
  VRMA,
  VRMS,
} from './seeds.js';
import { STORED } from './stored.js';

type Content = Uint8Array | string;
type Mutation<T extends Content> = (dice: Dice, sound: T) => Content;

interface Recipe {
  readonly format: string;
  /** Of the seeds, against the other recipes' shares. What is large and varied gets more, and what is slow less. */
  readonly share: number;
  readonly name: string;
  readonly sound: Content;
  readonly mutate: (dice: Dice) => Content;
  /** The sound model that is opened, where the damaged file lies beside one. */
  readonly model?: [name: string, content: Content];
}

function recipe<T extends Content>(
  format: string,
  share: number,
  name: string,
  sound: T,
  mutations: Mutation<T>[],
  model?: Recipe['model'],
): Recipe {
  return { format, share, name, sound, mutate: (dice) => dice.pick(mutations)(dice, sound), model };
}

const ofText: Mutation<string>[] = [
  mutateWords,
  mutateWords,
  mutateLines,
  (dice, text) => mutateBytes(dice, Buffer.from(text)),
];
const ofJson: Mutation<string> = (dice, text) => JSON.stringify(mutateJson(dice, text));
const ofGlb = [mutateBytes, mutateGlbJson, mutateGlbJson, mutateGlbData];
const ofRecords = (dice: Dice) => mutateFbx(dice, fbx());

const ASCII = fbx().ascii();
const wearing = (image: string): Recipe['model'] => ['arm.dae', COLLADA.replace('maps/skin.png', image)];
const WEARING_KTX2: Recipe['model'] = [
  'tube.gltf',
  JSON.stringify({ ...JSON.parse(GLTF.text), images: [{ uri: 'skin.ktx2' }] }),
];

const RECIPES: readonly Recipe[] = [
  recipe('GLB', 340, 'sound.glb', GLB, ofGlb),
  recipe('glTF', 130, 'sound.gltf', GLTF.text, [ofJson, ofJson, ...ofText]),
  // Each damaged Draco stream costs a new decoder, and each KTX2 image does.
  recipe('Draco and meshopt', 16, 'packed.glb', PACKED, [mutateBytes, mutateGlbJson]),
  ...KTX2.map((sound) => recipe('KTX2', 1, 'skin.ktx2', sound, [mutateBytes], WEARING_KTX2)),
  ...VRMS.map((sound, version) => recipe(`VRM ${version}`, 32, `vrm${version}.vrm`, sound, [mutateGlbJson, ...ofGlb])),
  recipe('VRMA', 10, 'sound.vrma', VRMA, ofGlb),
  recipe('binary FBX', 70, 'deflated.fbx', fbx().binary(), [mutateBytes]),
  recipe('binary FBX', 70, 'wide.fbx', Object.assign(fbx(), { version: 7500 }).binary(Infinity), [mutateBytes]),
  recipe('binary FBX', 50, 'plain.fbx', fbx().binary(Infinity), [(dice) => ofRecords(dice).binary(Infinity)]),
  recipe('ASCII FBX', 130, 'ascii.fbx', ASCII, [...ofText, (dice) => ofRecords(dice).ascii()]),
  recipe('COLLADA', 110, 'sound.dae', COLLADA, [mutateXml, mutateXml, ...ofText]),
  ...Object.entries(BITMAPS).map(([name, sound]) =>
    recipe('other images', 3, name, sound, [mutateBytes], wearing(name)),
  ),
  recipe('BVH', 260, 'sound.bvh', BVH, ofText),
  recipe('Unity clip', 170, 'sound.anim', ANIM, ofText),
  recipe('Unity humanoid clip', 20, 'muscles.anim', MUSCLES, ofText),
  recipe('Unity presets', 110, 'sound.curves', PRESETS, ofText),
  recipe('Unity .meta', 20, 'arm.fbx.meta', META, ofText, ['arm.fbx', ASCII]),
  ...Object.entries(STORED).map(([name, { sound }]) => recipe(name, 100, name, sound, [ofJson, ofJson, ...ofText])),
];
const BY_SHARE = RECIPES.flatMap((each) => Array<Recipe>(each.share).fill(each));

function inputOf({ name, model }: Recipe, damaged: Content) {
  const sideFiles = { ...SIDE_FILES, ...(model && { [name]: Buffer.from(damaged) }) };
  const [modelName, content] = model ?? [name, damaged];
  return { file: memoryFile(modelName, content, sideFiles), sideFiles, damaged };
}

export const SOUND_FILES = RECIPES.map((each) => ({ name: each.name, file: inputOf(each, each.sound).file }));

/** So many seeds in a row share a recipe. The Wasm decoders force full collections, which would else slow all inputs. */
export const SEEDS_IN_A_ROW = 100;

export const recipeFor = (seed: number): Recipe => new Dice(Math.floor(seed / SEEDS_IN_A_ROW)).pick(BY_SHARE);

export function inputFor(seed: number) {
  const chosen = recipeFor(seed);
  return inputOf(chosen, chosen.mutate(new Dice(seed)));
}

/** A check takes as long as some forty readings, and writing an FBX as three. */
export const CHECK_EVERY = 100;
const WRITE_EVERY = 3;

export function depthFor(seed: number, checkEvery = CHECK_EVERY): Depth {
  if (seed % checkEvery === 0) return { check: true, edits: EDITS };
  const dice = new Dice(~seed);
  return { edits: dice.below(WRITE_EVERY) === 0 ? [dice.pick(EDITS)] : [] };
}

/** Writes the input, its side files and the character that clips are attached to. Returns the path to open. */
export function saveInput(folder: string, seed: number) {
  const { file, sideFiles } = inputFor(seed);
  return join(writeFiles(folder, { ...sideFiles, 'tube.glb': GLB, [file.name]: file.bytes }), file.name);
}
