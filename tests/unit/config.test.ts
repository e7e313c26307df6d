import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SCHEMAS } from '../../scripts/write-schemas.js';
import { chooseTarget, parseConfig } from '../../shared/config/config.js';
import { parseJoiningRepeats } from '../../shared/config/keys.js';
import { applyWaivers, waiverText } from '../../shared/config/waivers.js';
import { InputError } from '../../shared/errors.js';
import { profileFor } from '../../shared/skin/targets/profile.js';
import { jsonExamples, readDoc, schemaErrors } from '../fixtures/schemas.js';

const parse = (config) => parseConfig(JSON.stringify({ version: 1, ...config }));
const waiver = { file: 'heroes/기사.glb', rule: 'pop', subject: 'Walk / 손', upTo: 0.2, reason: 'A flinch.' };

describe('a mistake in a config', () => {
  test.each([
    [{ waviers: [] }, 'In the config, there is no key "waviers". Did you mean "waivers"?'],
    [{ severities: { 'seam-spilt': 'off' } }, 'there is no rule "seam-spilt". Did you mean "seam-split"?'],
    [{ severities: { strayWeights: 'off' } }, 'Did you mean "stray-weight"?'],
    [{ severities: { pop: 'warn' } }, 'severities.pop cannot be "warn". Did you mean "warning"?'],
    [{ thresholds: { popDegree: 5 } }, 'there is no threshold "popDegree". Did you mean "popDegrees"?'],
    [{ thresholds: { popDegrees: 500 } }, 'thresholds.popDegrees must be at most 180, not 500.'],
    [{ thresholds: { popDegrees: '30' } }, 'must be a number, not "30".'],
    [{ target: 'phnoe', targets: { phone: {} } }, 'There is no target "phnoe". Did you mean "phone"?'],
    [
      { targets: { a: { renormalize: 'sum' } } },
      'In targets.a, there is no key "renormalize". Did you mean "renormalise"?',
    ],
    [{ targets: { a: { jointLimit: { mots: 3 } } } }, 'Did you mean "most"?'],
    [{ targets: { a: { weightBits: '8' } } }, 'cannot be "8". The choices are: 8, 16, 32, "file".'],
    [{ targets: { a: { extends: 'gdoot' } } }, 'Did you mean "godot"?'],
    [{ targets: { Unity: {} } }, 'There already is a target "Unity".'],
    [{ waivers: [waiver, { ...waiver, rule: 'pops' }] }, 'waivers[1].rule cannot be "pops". Did you mean "pop"?'],
    [{ waivers: [{ ...waiver, reason: ' ' }] }, 'waivers[0].reason must not be empty.'],
    [{ waivers: [{ ...waiver, upTo: undefined, upto: 1 }] }, 'Did you mean "upTo"?'],
    [{ waivers: [{ ...waiver, upTo: undefined }] }, 'waivers[0].upTo is missing.'],
    [{ version: undefined }, 'It needs "version": 1.'],
    [{ version: 2, budgets: {} }, 'It is version 2, and this Rigscope reads up to 1.'],
  ])('%j is named', (config, message) => {
    expect(() => parse(config)).toThrow(message);
  });

  test('in its JSON is given a line', () => {
    expect(() => parseConfig('{\r\n  "version": 1,\r\n}')).toThrow('not valid JSON at line 3');
  });

  test('that is a Windows path is told as one', () => {
    expect(() => parseConfig('{ "file": "heroes\\knight.glb" }')).toThrow('Write paths with forward slashes');
    expect(() => parseConfig('{ "file": "heroes\\\\knight.glb", }')).toThrow('no comma after a last entry');
  });

  test('is always an InputError', () => {
    const keys = fc.constantFrom('target', 'targets', 'severities', 'thresholds', 'waivers', '__proto__', 'pop', 'a');
    const value = fc.letrec((tie) => ({
      any: fc.oneof(
        { maxDepth: 3 },
        fc.jsonValue({ maxDepth: 1 }),
        fc.dictionary(keys, tie('any')),
        fc.array(tie('any')),
      ),
    })).any;
    fc.assert(
      fc.property(
        fc.oneof(
          value,
          fc.dictionary(keys, value).map((config) => ({ ...config, version: 1 })),
        ),
        (json) => {
          try {
            expect(parseConfig(JSON.stringify(json)).waivers).toEqual([]);
          } catch (error) {
            expect(error).toBeInstanceOf(InputError);
          }
        },
      ),
      { numRuns: 100 },
    );
  });
});

describe('a key that is given twice', () => {
  const twice = (first, second) =>
    `${JSON.stringify({ version: 1, ...first }).slice(0, -1)},${JSON.stringify(second).slice(1)}`;

  test('loses nothing', () => {
    const other = { ...waiver, rule: 'stretch' };
    const text = twice(
      { waivers: [waiver], severities: { pop: 'error' }, target: 'unity' },
      { waivers: [other], severities: { stretch: 'off' }, target: 'unity' },
    );
    const clean = { waivers: [waiver, other], severities: { pop: 'error', stretch: 'off' }, target: 'unity' };
    expect(parseConfig(text)).toEqual(parse(clean));
  });

  test('with different values is named', () => {
    expect(() => parseConfig(twice({ severities: { pop: 'error' } }, { severities: { pop: 'off' } }))).toThrow(
      'severities.pop is given more than once, with different values.',
    );
  });

  test('is not seen in text that only looks like keys', () => {
    const text = fc.string({ unit: fc.constantFrom(...'"\\: 1a{},\n기') });
    fc.assert(
      fc.property(fc.dictionary(text, fc.array(fc.dictionary(text, text))), fc.nat(2), (value, indent) => {
        const json = JSON.stringify(value, null, indent);
        expect(parseJoiningRepeats(json)).toEqual(JSON.parse(json));
      }),
    );
  });

  test('is not looked for without end', () => {
    const nested = `${'['.repeat(1e5)}${']'.repeat(1e5)}`;
    expect(() => parseConfig(`{ "version": 1, "target": ${nested} }`)).toThrow('target must be a string, not a list.');
  });
});

test('a custom target’s own values hold for every format, and the rest are its base’s', () => {
  const config = parse({ target: 'three', targets: { phone: { extends: 'godot', influences: 2 } } });
  const phone = chooseTarget(config, 'phone');
  expect(profileFor(phone, 'collada')).toMatchObject({
    label: 'phone',
    influences: 2,
    keep: 'largest',
    weightBits: 16,
  });
  expect(profileFor(phone, 'gltf').keep).toBe('first');
  expect([chooseTarget(config).id, chooseTarget(config, 'authored')]).toEqual(['three', null]);
});

describe('a waiver', () => {
  const finding = { rule: 'pop', severity: 'warning', subject: waiver.subject, magnitude: 0.2 };
  const apply = (findings, waivers = [waiver], file = waiver.file, skipped = [], off = []) =>
    applyWaivers({ findings, skipped }, waivers, file, off);

  test('covers its own finding alone, until that grows', () => {
    const others = [
      { ...finding, subject: 'Run / 손' },
      { ...finding, rule: 'overshoot' },
    ];
    expect(apply([finding, ...others])).toMatchObject({ findings: others, waived: [{ waiver }], stale: [] });
    expect(apply([{ ...finding, magnitude: 0.21 }])).toMatchObject({ findings: [{ waiver }], waived: [], stale: [] });
    expect(apply([finding], [waiver], 'orcs/기사.glb')).toMatchObject({ findings: [finding], stale: [] });
    expect(apply([finding], [{ ...waiver, file: undefined }], 'orc.glb').waived).toHaveLength(1);
  });

  test('means the same file on every system', () => {
    const typed = { ...waiver, file: '.\\Heroes\\기사.GLB', subject: waiver.subject.normalize('NFD') };
    expect(apply([finding], [typed], waiver.file.normalize('NFD')).waived).toHaveLength(1);
  });

  test('is stale only when its rule ran on its file and found nothing', () => {
    expect(apply([]).stale).toEqual([waiver]);
    expect(apply([], [waiver], waiver.file, [{ rule: 'pop', reason: 'No clips.' }]).stale).toEqual([]);
    expect(apply([], [waiver], waiver.file, [], ['pop']).stale).toEqual([]);
    expect(apply([], [{ ...waiver, file: undefined }]).stale).toEqual([]);
  });

  test('as printed covers the finding, and not one that is 5% worse', () => {
    const magnitudes = fc.oneof(fc.integer({ min: 1, max: 1e6 }), fc.double({ min: 1e-9, max: 1e6, noNaN: true }));
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), magnitudes, (subject, magnitude) => {
        const found = { ...finding, subject, magnitude };
        const { waivers } = parseConfig(`{"version":1,"waivers":[${waiverText(found, waiver.file, 'Meant.')}]}`);
        expect(apply([found, { ...found, magnitude: magnitude * 1.05 }], waivers).waived).toMatchObject([found]);
      }),
    );
  });
});

describe('the published schemas', () => {
  test.each(Object.keys(SCHEMAS))('%s is current; if not, run npx tsx scripts/write-schemas.ts', (path) => {
    expect(JSON.parse(readDoc(path.replace('docs/', '')))).toEqual(JSON.parse(JSON.stringify(SCHEMAS[path])));
  });

  test('accept the docs’ examples, as the parser does, and refuse a mistyped key', () => {
    const configs = ['ci.md', 'targets.md'].flatMap(jsonExamples);
    expect(configs.map((text) => parseConfig(text).target.id)).toEqual(['unity', 'unity', 'phone']);
    expect(configs.flatMap((text) => schemaErrors('config', JSON.parse(text)))).toEqual([]);
    expect(jsonExamples('command-line.md').map((text) => schemaErrors('report', JSON.parse(text)))).toEqual([[]]);
    expect(schemaErrors('config', { version: 1, severities: { pops: 'off' } })).toHaveLength(1);
  });
});
