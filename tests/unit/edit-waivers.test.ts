import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../shared/config/config.js';
import { EMPTY_CONFIG } from '../../shared/config/edit-text.js';
import { addWaiver, removeWaiver } from '../../shared/config/edit-waivers.js';
import { waiverText } from '../../shared/config/waivers.js';

const line = (subject, magnitude = 1, reason = 'Meant') =>
  waiverText({ rule: 'pop', subject, magnitude }, 'a.glb', reason);
const [A, B] = [line('A'), line('B')];

test.each([
  [EMPTY_CONFIG, `{\n  "version": 1,\n  "waivers": [\n    ${B}\n  ]\n}\n`],
  ['{"version":1.0}', `{"version":1.0, "waivers": [${B}]}`],
  [
    '\ufeff{\r\n\t"waivers": [ ],\r\n\t"version": 1\r\n}',
    `\ufeff{\r\n\t"waivers": [\r\n\t\t${B}\r\n\t],\r\n\t"version": 1\r\n}`,
  ],
  [`{"version":1,"waivers":[\n\n   ${A}\n]}`, `{"version":1,"waivers":[\n\n   ${A},\n   ${B}\n]}`],
  [`{"waivers":[${A}],"version":1,"waivers":[]}`, `{"waivers":[${A}, ${B}],"version":1,"waivers":[]}`],
  ['{"$schema":"waivers","version":1}', `{"$schema":"waivers","version":1, "waivers": [${B}]}`],
  [`{"version":1,"waivers":[${line('B', 0, 'Old')} ,${A}]}`, `{"version":1,"waivers":[${B} ,${A}]}`],
])('a waiver is added in the style of %j', (config, expected) => {
  expect(addWaiver(config, B)).toBe(expected);
});

test('any names and reasons are added to a config of 0.1.0 and removed, and nothing else changes', () => {
  const stored = readFileSync(new URL('../fixtures/stored-v1/rigscope.config.json', import.meta.url), 'utf8');
  const text = fc.string({ unit: fc.constantFrom(...'"\\[]{},:$& é\n') });
  const property = fc.property(fc.uniqueArray(text, { maxLength: 4 }), text, (subjects, reason) => {
    const lines = subjects.map((subject) => line(subject, 2, `Meant${reason}`));
    const config = lines.reduce(addWaiver, stored);
    const before = parseConfig(stored);
    expect(parseConfig(config)).toEqual({
      ...before,
      waivers: [...before.waivers, ...lines.map((each) => JSON.parse(each))],
    });
    expect(lines.reduce((rest, each) => rest.replace(`,\n    ${each}`, ''), config)).toBe(stored);
    expect(lines.map((each) => JSON.parse(each)).reduce(removeWaiver, config)).toBe(stored);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each([
  [`[\n  ${B}\n]`, '[]'],
  [`[\n  ${B},\n  ${A}\n]`, `[\n  ${A}\n]`],
  [`[${B}, ${A} , ${line('B', 9)} ]`, `[${A} ]`],
  [`[${B.replace('a.glb', 'b.glb')}]`, `[${B.replace('a.glb', 'b.glb')}]`],
])('a waiver is removed from %j', (before, after) => {
  const config = (list) => `{"waivers":${list},"version":1}`;
  expect(removeWaiver(config(before), JSON.parse(B))).toBe(config(after));
});
