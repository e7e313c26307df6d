import { expect, test } from 'vitest';
import { findDroppedConfig } from '../../main/files/find-config.js';
import { matchesGlobs } from '../../main/files/globs.js';
import { parseConfig } from '../../shared/config/config.js';

const textOf = (config) => JSON.stringify({ version: 1, ...config });

test("a file gets the top's settings, then each matching override's", async () => {
  const text = textOf({
    target: 'unity',
    severities: { pop: 'error', stretch: 'off' },
    overrides: [
      { files: 'crowd', target: 'godot', severities: { pop: 'info' }, thresholds: { popDegrees: 45 } },
      { files: ['**/*.vrm'], target: 'authored' },
    ],
  });
  const drop = new Map([['game/rigscope.config.json', new Blob([text])]]);
  const configFor = async (model) => (await findDroppedConfig(`game/${model}`, drop)).config;
  expect(await configFor('hero.glb')).toMatchObject({ target: { id: 'unity' }, severities: { pop: 'error' } });
  expect((await configFor('crowd/a.glb')).target.id).toBe('godot');
  expect(await configFor('crowd/a.vrm')).toMatchObject({
    target: null,
    severities: { pop: 'info', stretch: 'off' },
    thresholds: { popDegrees: 45 },
  });
});

test.each([
  ['a/b.glb', ['*.glb'], false],
  ['a/b.glb', ['**/*.{glb,fbx}'], true],
  ['Heroes/기사.GLB'.normalize('NFD'), ['.\\heroes\\기사.glb'], true],
  ['a/b/c.glb', ['a/'], true],
  ['a/b/c.glb', ['.'], true],
  ['ab/c.glb', ['a'], false],
  ['knight (2).glb', ['knight (2).*'], true],
  ['knight 2.glb', ['knight (2).glb'], false],
  ['a/old/c.glb', ['a', '!a/old'], false],
  ['b/c.glb', ['a', '!a/old'], false],
  ['b/c.glb', ['!a'], true],
  ['../art/c.glb', ['../art/*.glb'], true],
])('%s against %j is %s', (path, globs, matches) => {
  expect(matchesGlobs(path, globs)).toBe(matches);
});

test.each([
  [{ target: 'unity' }, 'overrides[0].files is missing.'],
  [{ files: 3 }, 'overrides[0].files must be a string, not 3.'],
  [{ files: ['a', 3] }, 'overrides[0].files[1] must be a string, not 3.'],
  [{ files: 'C:/art/*' }, "overrides[0].files must start from the config's folder."],
  [{ file: 'a' }, 'Did you mean "files"?'],
  [{ files: 'a', target: 'untiy' }, 'Did you mean "unity"?'],
  [
    { files: 'a', severities: { pops: 'off' } },
    'In overrides[0].severities, there is no rule "pops". Did you mean "pop"?',
  ],
])('the override %j is refused', (override, message) => {
  expect(() => parseConfig(textOf({ overrides: [override] }))).toThrow(message);
});
