// A short run of the fuzzer. For a long one, see tests/fuzz/run.ts.
import { expect, test } from 'vitest';
import { openFile } from '../../shared/formats/open.js';
import { memoryFile } from '../fixtures/load.js';
import { exercise } from '../fuzz/exercise.js';
import { inputFor, SOUND_FILES } from '../fuzz/inputs.js';
import { COLLADA } from '../fuzz/seeds.js';

test.each(SOUND_FILES)('$name, which the fuzzer damages, is sound', async (file) => {
  expect(await exercise(file, true)).toBe(true);
});

test('an error that no reader meant to throw is a find', async () => {
  const file = {
    ...SOUND_FILES.find(({ name }) => name === 'sound.gltf'),
    readSideFile: () => Promise.reject(new RangeError('Planted')),
  };
  await expect(exercise(file, false)).rejects.toThrow('Planted');
});

test('a damaged file opens and poses, or is refused with its cause', async () => {
  let opened = 0;
  for (let seed = 0; seed < 550; seed++) {
    const file = inputFor(seed);
    if (await exercise(file, seed % 20 === 0).catch((cause) => Promise.reject(new Error(file.name, { cause }))))
      opened++;
  }
  // Damage that never got past the parsers, or that they never met, would prove little.
  expect(opened).toBeGreaterThan(140);
  expect(opened).toBeLessThan(410);
});

test('a texture named __proto__ is only missing', async () => {
  const file = memoryFile('arm.dae', COLLADA.replace('maps/skin.png', '__proto__'));
  expect((await openFile(file)).rig.notices).toEqual(['A texture is left out. __proto__ is missing.']);
});
