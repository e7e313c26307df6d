// A folder at a glance: each file's verdict, and the faults that files share. The window and the report both show it.
import type { RuleId } from '../checks/catalogue.js';
import { reasonsIncomplete, SEVERITIES, type Severity } from '../checks/finding.js';
import { groupBy } from '../groups.js';
import { counted } from '../text.js';
import type { Verdict } from './page.js';
import { type FailOn, type FileReport, type Report, type ReportedFinding, summariseFiles } from './report.js';

/** Worst first. */
export const VERDICTS = {
  unreadable: { tone: 'error', label: 'Unreadable' },
  incomplete: { tone: 'error', label: 'Incomplete' },
  failed: { tone: 'fail', label: 'Failed' },
  warned: { tone: 'warning', label: 'Passed with warnings' },
  passed: { tone: 'pass', label: 'Passed' },
} as const satisfies Record<string, Verdict>;

export type VerdictId = keyof typeof VERDICTS;
export const VERDICT_IDS = Object.keys(VERDICTS) as VerdictId[];

export function verdictOf({ failed, incomplete, unreadable, warning }: Report['summary']): VerdictId {
  if (incomplete > 0) return 'incomplete';
  if (failed > 0) return 'failed';
  if (unreadable > 0) return 'unreadable';
  return warning > 0 ? 'warned' : 'passed';
}

/** An error or a warning, without its lists of nodes and vertices. */
export type Fault = Pick<ReportedFinding, 'rule' | 'severity' | 'subject' | 'message'>;

/** Small enough to hold for thousands of files. */
export interface FileSummary {
  readonly verdict: VerdictId;
  /** Why it is unreadable or incomplete. */
  readonly reasons: readonly string[];
  /** Errors first. */
  readonly faults: readonly Fault[];
  /** How many more the baseline holds. */
  readonly known: number;
}

export function summariseFile(report: FileReport, failOn: FailOn): FileSummary {
  return {
    verdict: verdictOf(summariseFiles([report], failOn)),
    reasons: report.error === undefined ? reasonsIncomplete(report.skipped) : [report.error],
    known: report.baseline?.known.length ?? 0,
    faults: report.findings.flatMap(({ rule, severity, subject, message }) =>
      severity === 'info' ? [] : { rule, severity, subject, message },
    ),
  };
}

export const unreadable = (reason: string): FileSummary => ({
  verdict: 'unreadable',
  reasons: [reason],
  faults: [],
  known: 0,
});

/** Such as "2 errors, 1 warning". It is the verdict where counts would not tell that. */
export function gistOf({ verdict, faults, known }: FileSummary): string {
  if (verdict === 'passed' && known > 0) return `${known} in the baseline`;
  if (verdict !== 'failed' && verdict !== 'warned') return VERDICTS[verdict].label;
  return Array.from(
    groupBy(faults, ({ severity }) => severity),
    ([severity, { length }]) => counted(length, severity),
  ).join(', ');
}

export function worstFirst(a: FileSummary, b: FileSummary): number {
  const errorsOf = ({ faults }: FileSummary): number => faults.filter(({ severity }) => severity === 'error').length;
  return (
    VERDICT_IDS.indexOf(a.verdict) - VERDICT_IDS.indexOf(b.verdict) ||
    errorsOf(b) - errorsOf(a) ||
    b.faults.length - a.faults.length
  );
}

export interface RuleTally {
  readonly rule: RuleId;
  /** Its worst in any file. */
  readonly severity: Severity;
  readonly files: number;
  /** The subjects that it finds in more than one file, which likely have one source. The most common first. */
  readonly shared: readonly { readonly subject: string; readonly files: number }[];
}

/** The rules that found a fault, those in the most files first. */
export function tallyRules(summaries: readonly FileSummary[]): RuleTally[] {
  const all = summaries.flatMap(({ faults }, file) => faults.map((fault) => ({ ...fault, file })));
  const filesOf = (faults: typeof all): number => new Set(faults.map(({ file }) => file)).size;
  return Array.from(
    groupBy(all, ({ rule }) => rule),
    ([rule, faults]): RuleTally => ({
      rule,
      severity: faults.some(({ severity }) => severity === 'error') ? 'error' : 'warning',
      files: filesOf(faults),
      shared: Array.from(
        groupBy(faults, ({ subject }) => subject),
        ([subject, same]) => ({ subject, files: filesOf(same) }),
      )
        .filter(({ subject, files }) => subject !== '' && files > 1)
        .sort((a, b) => b.files - a.files),
    }),
  ).sort(
    (a, b) =>
      b.files - a.files ||
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      (a.rule < b.rule ? -1 : 1),
  );
}
