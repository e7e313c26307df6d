// JUnit XML, in the dialect that Jenkins, GitLab and GitHub's test reporters all read.

import { RULE_IDS, type RuleId } from '../../shared/checks/catalogue.js';
import { reasonsIncomplete } from '../../shared/checks/finding.js';
import { describeEntry, type FileReport, fails, notesOn, type Report } from '../../shared/report/report.js';
import { printable } from '../../shared/text.js';

export interface TestCase {
  readonly name: string;
  /** Left out when it passed. `error` means that it could not be carried out. */
  readonly outcome?: { readonly kind: 'failure' | 'error' | 'skipped'; readonly message: string };
  /** Lines of detail: the body of a failure or error, and otherwise the case's output. */
  readonly details?: readonly string[];
}

export interface TestSuite {
  /** The file tested. */
  readonly name: string;
  readonly cases: readonly TestCase[];
}

/** XML cannot hold control characters, lone surrogates or U+FFFE and U+FFFF, even as references. */
const escaped = (text: string): string =>
  printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function counts(cases: readonly TestCase[]): string {
  const count = (kind: string): number => cases.filter(({ outcome }) => outcome?.kind === kind).length;
  return `tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}"`;
}

function caseXml(file: string, { name, outcome, details = [] }: TestCase): string {
  const text = details.map(escaped).join('\n');
  const broken = outcome && outcome.kind !== 'skipped';
  const children = [
    outcome && `<${outcome.kind} message="${escaped(outcome.message)}">${broken ? text : ''}</${outcome.kind}>`,
    !broken && text && `<system-out>${text}</system-out>`,
  ].filter(Boolean);
  const start = `    <testcase name="${escaped(name)}" classname="${escaped(file)}" file="${escaped(file)}"`;
  return children.length > 0 ? `${start}>\n      ${children.join('\n      ')}\n    </testcase>` : `${start}/>`;
}

export function junitXml(name: string, suites: readonly TestSuite[]): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escaped(name)}" ${counts(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.flatMap((suite) => [
      `  <testsuite name="${escaped(suite.name)}" ${counts(suite.cases)}>`,
      ...suite.cases.map((testCase) => caseXml(suite.name, testCase)),
      '  </testsuite>',
    ]),
    '</testsuites>\n',
  ].join('\n');
}

/** A suite for each file and a case for each rule, so that a case keeps its name, and its history, between runs. */
export function junitReport(report: Report): string {
  const suites = report.files.map((file) => ({
    name: file.file,
    cases:
      file.error === undefined
        ? RULE_IDS.filter((rule) => !file.off.includes(rule)).map((rule) => caseOf(report, file, rule))
        : [{ name: 'readable', outcome: { kind: 'error', message: file.error }, details: [file.error] } as const],
  }));
  return junitXml('rigscope check', suites);
}

function caseOf({ failOn }: Report, file: FileReport, rule: RuleId): TestCase {
  const ofRule = <T extends { rule: string }>(list: readonly T[]): T[] => list.filter((entry) => entry.rule === rule);
  const findings = ofRule(file.findings);
  const waived = ofRule(file.waived);
  const reasons = ofRule(file.skipped).map(({ reason }) => reason);
  const details = [
    ...findings.flatMap((finding) => [
      `${finding.severity}: ${finding.message}`,
      ...notesOn(finding).map((note) => `  ${note}`),
    ]),
    ...waived.map(({ message, waiver }) => `waived: ${message} (${waiver?.reason})`),
    ...ofRule(file.baseline?.known ?? []).map(({ message }) => `in the baseline: ${message}`),
    ...ofRule(file.baseline?.mended ?? []).map((entry) => `mended: ${describeEntry(entry)}`),
    ...reasons.map((reason) => `skipped: ${reason}`),
    ...(findings.some(({ view }) => view === 'target') ? (file.target?.assumptions ?? []) : []).map(
      (assumption) => `assumed: ${assumption}`,
    ),
  ];
  const [omission] = reasonsIncomplete(ofRule(file.skipped));
  if (omission) return { name: rule, outcome: { kind: 'error', message: `Incomplete: ${omission}` }, details };
  const [failing, ...more] = findings.filter((finding) => fails(finding, failOn));
  if (failing) {
    const message = more.length > 0 ? `${failing.message} (and ${more.length} more)` : failing.message;
    return { name: rule, outcome: { kind: 'failure', message }, details };
  }
  return { name: rule, details, outcome: reasons.length > 0 ? { kind: 'skipped', message: reasons[0] } : undefined };
}
