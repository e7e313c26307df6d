// What `rigscope check` found, as every format prints it. json-schema.ts describes its JSON.

import type { RuleId } from '../checks/catalogue.js';
import { type Finding, isIncomplete, SEVERITIES, type Severity, type Skipped } from '../checks/finding.js';
import type { BaselineEntry, BaselineResult } from '../config/baseline.js';
import type { Waiver } from '../config/waivers.js';
import { sumBy } from '../groups.js';
import type { ReportedTarget } from '../skin/targets/profile.js';
import { counted } from '../text.js';

export const REPORT_VERSION = 1;

export interface ReportedFinding extends Finding {
  readonly clipName?: string;
  /** The waiver that covers it or, under `findings`, the one whose limit it exceeds. */
  readonly waiver?: Waiver;
  /** The baseline's entry, where it has grown past that. */
  readonly recorded?: BaselineEntry;
}

export interface FileReport {
  /** With forward slashes, as the user gave it or as it was found under what they gave. */
  readonly file: string;
  /** Why it could not be checked. Its lists are then empty. */
  readonly error?: string;
  /** The config that applied. */
  readonly config?: string;
  readonly target?: ReportedTarget;
  readonly findings: readonly ReportedFinding[];
  readonly waived: readonly ReportedFinding[];
  readonly skipped: readonly Skipped[];
  /** Rules that the config turns off. */
  readonly off: readonly RuleId[];
  /** Where one applies, the errors and warnings under `findings` are new or have grown. */
  readonly baseline?: {
    readonly file: string;
    readonly known: readonly ReportedFinding[];
    readonly mended: BaselineResult['mended'];
  };
}

/** A model that a baseline lists, by its path from there, and that is gone. */
export interface DeletedModel {
  readonly baseline: string;
  readonly file: string;
}

/** How many entries a baseline now has, and how many of them changed. */
export interface BaselineUpdate extends Readonly<Record<'entries' | 'added' | 'grown' | 'removed', number>> {
  readonly baseline: string;
}

export interface StaleWaiver extends Waiver {
  readonly config: string;
  /** The finding is no longer made, or the model is no longer there. */
  readonly gone: 'finding' | 'file';
}

export type FailOn = Exclude<Severity, 'info'>;

export interface Report {
  readonly version: typeof REPORT_VERSION;
  readonly failOn: FailOn;
  readonly summary: Readonly<
    Record<'files' | 'failed' | 'incomplete' | 'unreadable' | Severity | 'waived' | 'known' | 'mended', number>
  >;
  readonly files: readonly FileReport[];
  readonly staleWaivers: readonly StaleWaiver[];
  readonly deleted?: readonly DeletedModel[];
  readonly baselineUpdates?: readonly BaselineUpdate[];
}

export const fails = ({ severity }: Finding, failOn: FailOn): boolean =>
  SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn);

export function summariseFiles(files: readonly FileReport[], failOn: FailOn): Report['summary'] {
  const count = (severity: Severity): number =>
    sumBy(files, ({ findings }) => findings.filter((finding) => finding.severity === severity).length);
  return {
    files: files.length,
    failed: files.filter((file) => !isIncomplete(file) && file.findings.some((finding) => fails(finding, failOn)))
      .length,
    incomplete: files.filter(isIncomplete).length,
    unreadable: files.filter(({ error }) => error !== undefined).length,
    error: count('error'),
    warning: count('warning'),
    info: count('info'),
    waived: sumBy(files, ({ waived }) => waived.length),
    known: sumBy(files, ({ baseline }) => baseline?.known.length ?? 0),
    mended: sumBy(files, ({ baseline }) => baseline?.mended.length ?? 0),
  };
}

export function createReport(
  files: readonly FileReport[],
  staleWaivers: readonly StaleWaiver[],
  failOn: FailOn,
): Report {
  return { version: REPORT_VERSION, failOn, summary: summariseFiles(files, failOn), files, staleWaivers };
}

/** A file that is unreadable or incomplete outranks findings, since not all of its own are known. */
export function exitStatusOf({ summary }: Report): 0 | 1 | 2 {
  if (summary.unreadable + summary.incomplete > 0) return 2;
  return summary.failed > 0 ? 1 : 0;
}

/** Such as "1 failed, 2 passed". */
export function verdictCounts({ files, failed, incomplete, unreadable }: Report['summary']): string {
  const passed = files - failed - incomplete - unreadable;
  return Object.entries({ failed, incomplete, unreadable, passed })
    .flatMap(([verdict, count]) => (count > 0 ? `${count} ${verdict}` : []))
    .join(', ');
}

/** Such as "1 error, 3 in the baseline". Empty where nothing was found. */
export function tally({ error, warning, info, waived, known, mended }: Report['summary']): string {
  const counts = [
    error && counted(error, 'error'),
    warning && counted(warning, 'warning'),
    info && `${info} info`,
    waived && `${waived} waived`,
    known && `${known} in the baseline`,
    mended && `${mended} mended`,
  ];
  return counts.filter(Boolean).join(', ');
}

/** Indented, but with each list of numbers on one line: a finding can name thousands of vertices. */
export function reportJson(report: Report): string {
  // A line break inside a string is always escaped, so this meets only real lists.
  return `${JSON.stringify(report, null, 2).replace(/\[\n[\d\s,]+\]/g, (list) => list.replace(/\s/g, ''))}\n`;
}

/** Such as "Attack, frame 37 (1.233 s)". Null for a finding that is in no clip. */
export function clipTimeOf({ pose, clipName, frame, time }: ReportedFinding): string | null {
  const clip = pose === 'range-of-motion' ? 'the range-of-motion clip' : clipName;
  if (clip === undefined) return null;
  return frame === undefined || time === undefined ? clip : `${clip}, frame ${frame} (${time.toFixed(3)} s)`;
}

/** What a stale waiver was for, and what has become of that. */
export function describeStale({ rule, subject, file, gone }: StaleWaiver): string {
  const why = gone === 'file' ? `the config's folder has no file ${file}` : `${file} no longer has this`;
  return `${rule} "${subject}": ${why}.`;
}

export const describeEntry = ({ rule, subject }: BaselineEntry): string => `${rule} "${subject}"`;

/** What became of the baselines, or what they need. */
export function baselineNotes({ summary, deleted = [], baselineUpdates = [] }: Report): string[] {
  const notes = [
    ...baselineUpdates.map(
      ({ baseline, entries, added, grown, removed }) =>
        `${baseline} has ${counted(entries, 'entry', 'entries')}: ${added} added, ${grown} grown, ${removed} removed.`,
    ),
    ...deleted.map(({ baseline, file }) => `${baseline} lists ${file}, which is gone.`),
  ];
  const advice = 'Run check --update-baseline, so that what is mended or gone cannot come back unnoticed.';
  return summary.mended + deleted.length > 0 ? [...notes, advice] : notes;
}

/** Null unless the finding, which is not waived, exceeds a waiver or its entry in the baseline. */
export function lapseOf({ waiver, recorded, magnitude }: ReportedFinding): string | null {
  const limit = recorded ?? waiver;
  if (!limit) return null;
  const now = Number.isInteger(magnitude) ? magnitude : Number(magnitude.toPrecision(4));
  const sizes = `allows ${limit.upTo}, and this is now ${now}`;
  if ('reason' in limit) return `Its waiver ("${limit.reason}") has lapsed: it ${sizes}.`;
  return `It has grown: the baseline ${magnitude > limit.upTo ? sizes : 'has it as a warning'}.`;
}

/** What a plain report says below a finding's message. */
export function notesOn(finding: ReportedFinding): string[] {
  const clipTime = clipTimeOf(finding);
  return [clipTime && `See: ${clipTime}`, `Fix: ${finding.fix}`, lapseOf(finding)].flatMap((note) => note || []);
}
