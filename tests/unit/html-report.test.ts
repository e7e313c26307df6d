import { DOMParser } from '@xmldom/xmldom';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkReportHtml } from '../../shared/report/check-report.js';
import { html } from '../../shared/report/markup.js';
import { createReport } from '../../shared/report/report.js';
import { printable } from '../../shared/text.js';

const IMPRINT = { version: '1.2.3', date: new Date('2026-03-04T05:06:07Z') };
const PICTURE = 'data:image/webp;base64,AAAA';
const parse = (page: string) => new DOMParser().parseFromString(page, 'text/html');
const elementsOf = (page: string) =>
  [...parse(page).getElementsByTagName('*')].map((element) =>
    [element.tagName, ...[...element.attributes].map(({ name }) => name)].join(' '),
  );

/** A report with `name` in every place where a user's text can stand. */
function reportNaming(name: string) {
  const waiver = { file: name, rule: 'pop', subject: name, upTo: 0.1, reason: name } as const;
  const finding = {
    ...{ rule: 'pop', severity: 'warning', view: 'shaded', pose: 'clip', clip: 0, frame: 37, time: 1.2333 },
    ...{ message: name, fix: name, subject: name, clipName: name, nodes: [0], magnitude: 0.3, waiver },
  };
  const lists = {
    findings: [finding],
    waived: [finding],
    skipped: [{ rule: 'stretch', reason: name }],
    off: ['collapse'],
  };
  const target = { id: name, label: name, description: name, assumptions: [name] };
  const files = [
    { file: name, config: name, target, ...lists },
    { file: name, error: name, findings: [], waived: [], skipped: [], off: [] },
  ];
  const hashes = [name, name].map((file) => ({ name: file, sha256: 'ab'.repeat(32) }));
  const evidence = {
    facts: { hashes, nodeNames: [name], contents: '1 joint' },
    portrait: PICTURE,
    pictures: [PICTURE],
  };
  const report = createReport(files, [{ ...waiver, config: name, gone: 'file' }], 'error');
  return checkReportHtml(report, [evidence], { ...IMPRINT, notices: [name] });
}

test('any text comes back unchanged, from an element and from an attribute', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'<>&"\'/=;# a기\n') }), (text) => {
      const [paragraph] = parse(html`<html><p title="${text}">${text}</p></html>`.source).getElementsByTagName('p');
      expect([paragraph.textContent, paragraph.getAttribute('title')]).toEqual([printable(text), printable(text)]);
    }),
  );
});

test('names add no element or attribute to a report', () => {
  const plain = elementsOf(reportNaming('knight'));
  for (const name of ['<b>Hand</b>', '" title="x', '</title></style><script>1</script>', '<!-- 기사 & co']) {
    expect(elementsOf(reportNaming(name))).toEqual(plain);
  }
  expect(plain.filter((element) => /^(script|link|iframe|form)/.test(element))).toEqual([]);
});

test('it gives the verdict, hash, target, moment, and what was waived or not checked', () => {
  const page = parse(reportNaming('knight'));
  const text = page.getElementsByTagName('body')[0].textContent;
  for (const expected of [
    'Unreadable',
    'Passed with warnings',
    'ab'.repeat(32),
    'Assumedknight',
    'Jointsknight',
    'knight, frame 37 (1.233 s)',
    'has lapsed',
    'Reason: knight',
    'Skin stretches. knight',
    'Skin collapses. Turned off',
    'folder has no file knight',
    'Rigscope 1.2.3 on 2026-03-04 at 05:06 UTC',
  ]) {
    expect(text).toContain(expected);
  }
  expect(page.getElementsByTagName('meta')[1].getAttribute('content')).toMatch(/^default-src 'none'; img-src data:;/);
});

test('a warning fails a file only when the report says that it does', () => {
  const findings = [{ rule: 'pop', severity: 'warning', nodes: [], message: '', fix: '', subject: '' }];
  const files = [{ file: 'cast/orc.glb', findings, waived: [], skipped: [], off: [] }];
  const titleOf = (failOn) => /<title>(.*) · /.exec(checkReportHtml(createReport(files, [], failOn), [], IMPRINT))[1];
  expect(['error', 'warning'].map(titleOf)).toEqual(['Passed with warnings: orc.glb', 'Failed: orc.glb']);
});

test('a file on which a rule broke has not passed', () => {
  const pageOf = (skip) => {
    const files = [{ file: 'orc.glb', findings: [], waived: [], skipped: [skip], off: [] }];
    return checkReportHtml(createReport(files, [], 'error'), [], IMPRINT);
  };
  const skip = { rule: 'pop', reason: 'A reason.' };
  expect(pageOf(skip)).toContain('<title>Passed: orc.glb');
  expect(pageOf({ ...skip, incomplete: true })).toContain('<title>Incomplete: orc.glb');
  expect(pageOf({ ...skip, incomplete: true })).not.toContain('Passed');
});
