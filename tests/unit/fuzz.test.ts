// A short run of the fuzzer. For a long one, see tests/fuzz/run.ts.
import { expect, onTestFinished, test } from 'vitest';
import { loadRig } from '../../main/files/load-rig.js';
import { openModelFile } from '../../main/files/model-file.js';
import { FORMATS } from '../../shared/io/formats.js';
import { openFile } from '../../shared/io/open.js';
import { extensionOf } from '../../shared/text.js';
import { scratchFolder } from '../fixtures/cli.js';
import { memoryFile } from '../fixtures/load.js';
import { EDITS, exercise } from '../fuzz/exercise.js';
import { depthFor, inputFor, SEEDS_IN_A_ROW, SOUND_FILES, saveInput } from '../fuzz/inputs.js';
import { COLLADA } from '../fuzz/seeds.js';

/** Each from another row, to meet many recipes. */
const seeds = (count) => Array.from({ length: count }, (_, at) => at * (SEEDS_IN_A_ROW + 1));

test.each(SOUND_FILES)('$name, which the fuzzer damages, is sound', async ({ file }) => {
  expect(await exercise(file)).toEqual(['opened']);
});

test('a sound FBX goes through every stage', async () => {
  const { file } = SOUND_FILES.find(({ name }) => name === 'ascii.fbx');
  expect(await exercise(file, { check: true, edits: EDITS })).toEqual(['opened', 'written', 'checked']);
});

test('every format has a sound file', () => {
  expect(SOUND_FILES.map(({ name }) => extensionOf(name))).toEqual(
    expect.arrayContaining(FORMATS.flatMap(({ extensions }) => extensions)),
  );
});

test('an error that no reader meant to throw is a find', async () => {
  const file = {
    ...SOUND_FILES.find(({ name }) => name === 'sound.gltf').file,
    readSideFile: () => Promise.reject(new RangeError('Planted')),
  };
  await expect(exercise(file)).rejects.toThrow('Planted');
});

test('a damaged file opens and poses, or is refused with its cause', async () => {
  let opened = 0;
  for (const seed of seeds(550)) {
    const stages = await exercise(inputFor(seed).file, depthFor(seed)).catch((cause) =>
      Promise.reject(new Error(`Seed ${seed}`, { cause })),
    );
    if (stages.includes('opened')) opened++;
  }
  // Damage that never got past the parsers, or that they never met, would prove little.
  expect(opened).toBeGreaterThan(140);
  expect(opened).toBeLessThan(410);
});

test('a saved input reads from disk as it did in the fuzzer, and a clip finds its character', async () => {
  const folder = scratchFolder(onTestFinished);
  const outcome = (file) =>
    openFile(file).then(
      ({ asset }) => [...asset.buffers, ...asset.images].map((bytes) => bytes?.length),
      () => 'refused',
    );
  for (const seed of seeds(55)) {
    expect(await outcome(await openModelFile(saveInput(`${folder}/${seed}`, seed)))).toEqual(
      await outcome(inputFor(seed).file),
    );
  }
  expect((await loadRig(`${folder}/0/tube.glb`)).rig.nodes.names).toContain('Joint0');
});

test('a texture named __proto__ is only missing', async () => {
  const file = memoryFile('arm.dae', COLLADA.replace('maps/skin.png', '__proto__'));
  expect((await openFile(file)).rig.notices).toEqual(['A texture is left out. __proto__ is missing.']);
});
