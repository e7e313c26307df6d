// The report for people: the worst first, a cause a paragraph, and one line for a file that is fine.

import { dirname, isAbsolute } from 'node:path';
import { RULES } from '../../shared/checks/catalogue.js';
import { CONFIG_NAME } from '../../shared/config/config.js';
import { waiverText } from '../../shared/config/waivers.js';
import {
  baselineNotes,
  clipTimeOf,
  describeEntry,
  describeStale,
  type FileReport,
  lapseOf,
  type Report,
  type ReportedFinding,
  summariseFiles,
  tally,
  verdictCounts,
} from '../../shared/report/report.js';
import { counted, printable } from '../../shared/text.js';
import { pathFrom, waiverFileOf } from '../files/find-config.js';
import { type Style, styled } from './terminal.js';

export interface TextOptions {
  readonly colour: boolean;
  /** Columns to wrap at. */
  readonly width: number;
  /** Gives info findings in full, and lists those in the baseline. */
  readonly verbose?: boolean;
  /** Adds each finding's waiver, ready to paste. */
  readonly waiverText?: boolean;
}

const SEVERITY_STYLES = {
  error: { mark: '●', style: 'red' },
  warning: { mark: '▲', style: 'yellow' },
  info: { mark: '○', style: 'cyan' },
} as const;

/** Lines of output. All text goes in through `paint` or `wrap`, which escape control characters. */
class TextWriter {
  readonly lines: string[] = [];

  constructor(readonly options: TextOptions) {}

  paint(style: Style, text: string): string {
    return styled(this.options.colour, style, text);
  }

  /** `lead` starts the first line, and the others hang under its end. */
  wrap(lead: string, leadStyle: Style, text: string, style?: Style): void {
    const room = Math.max(30, this.options.width - lead.length);
    const rows: string[] = [];
    for (const word of printable(text).split(' ')) {
      const last = rows.length - 1;
      if (last >= 0 && rows[last].length + word.length < room) rows[last] += ` ${word}`;
      else rows.push(word);
    }
    for (const [at, words] of rows.entries()) {
      // GitHub Actions takes a line that starts with two colons for a command.
      const row = words.replace(/^\s*::/, '\\u003a:');
      const start = at === 0 ? this.paint(leadStyle, lead) : ' '.repeat(lead.length);
      this.lines.push(start + (style ? this.paint(style, row) : row));
    }
  }

  /** One blank line, however often it is asked for. */
  gap(): void {
    if (this.lines.at(-1)) this.lines.push('');
  }
}

export function textReport(report: Report, options: TextOptions): string {
  const writer = new TextWriter(options);
  const common = commonSkips(report);
  for (const file of report.files) writeFile(writer, report, file, common);
  writeSkips(writer, '', common);
  writeTargets(writer, report);
  writeStaleWaivers(writer, report);
  writer.gap();
  for (const note of baselineNotes(report)) writer.wrap('', 'dim', note);
  writer.gap();
  writer.lines.push(writer.paint('bold', summaryLine(report)));
  return `${writer.lines.join('\n')}\n`;
}

export function summaryLine({ summary }: Report): string {
  const { files } = summary;
  if (files === 0) return 'This shard has no files.';
  const found = tally(summary);
  return `${counted(files, 'file')}: ${verdictCounts(summary)}${found ? ` · ${found}` : ''}`;
}

type Skips = FileReport['skipped'];
const hasSkip = (skips: Skips, { rule, reason }: Skips[number]): boolean =>
  skips.some((skip) => skip.rule === rule && skip.reason === reason);

/** What every file skipped, such as the target rules when there is no target, is said once. */
function commonSkips({ files }: Report): Skips {
  const checked = files.filter(({ error }) => error === undefined);
  return (
    checked[0]?.skipped.filter((skip) => !skip.incomplete && checked.every(({ skipped }) => hasSkip(skipped, skip))) ??
    []
  );
}

function writeSkips(writer: TextWriter, indent: string, skips: Skips): void {
  if (indent === '' && skips.length > 0) writer.gap();
  for (const reason of new Set(skips.map((skip) => skip.reason))) {
    const rules = skips.filter((skip) => skip.reason === reason).map(({ rule }) => rule);
    writer.wrap(`${indent}– `, 'dim', `Skipped ${rules.join(', ')}: ${reason}`, 'dim');
  }
}

function writeFile(writer: TextWriter, { failOn }: Report, file: FileReport, common: Skips): void {
  const summary = summariseFiles([file], failOn);
  const skips = file.skipped.filter((skip) => !hasSkip(common, skip));
  const known = (writer.options.verbose && file.baseline?.known) || [];
  const mended = file.baseline?.mended ?? [];
  const brief =
    file.error === undefined && [file.findings, file.waived, known, mended, skips].every(({ length }) => length === 0);
  const mark =
    summary.failed + summary.incomplete + summary.unreadable > 0
      ? writer.paint('red', '✖')
      : writer.paint('green', '✔');
  const found = [summary.incomplete > 0 && 'Incomplete', tally(summary)].filter(Boolean).join(', ');
  const verdict = file.error === undefined ? found || 'nothing found' : 'could not be checked';
  if (!brief) writer.gap();
  writer.lines.push(`${mark} ${writer.paint('bold', file.file)}  ${writer.paint('dim', verdict)}`);
  if (file.error !== undefined) writer.wrap('  ', 'dim', file.error);

  const inFull = ({ severity }: ReportedFinding): boolean => severity !== 'info' || writer.options.verbose === true;
  for (const finding of file.findings.filter(inFull)) writeFinding(writer, file, finding);
  for (const finding of file.findings.filter((finding) => !inFull(finding))) {
    writer.wrap(`  ${SEVERITY_STYLES.info.mark} `, SEVERITY_STYLES.info.style, `${finding.message} (${finding.rule})`);
  }
  for (const { message, rule, waiver } of file.waived) {
    writer.wrap('  ≈ ', 'dim', `Waived: ${message} (${rule}) Reason: ${waiver?.reason}`, 'dim');
  }
  for (const { message, rule } of known) writer.wrap('  ≈ ', 'dim', `In the baseline: ${message} (${rule})`, 'dim');
  for (const entry of mended) writer.wrap('  ✔ ', 'green', `Mended: ${describeEntry(entry)}`);
  writeSkips(writer, '  ', skips);
  if (!brief) writer.gap();
}

function writeFinding(writer: TextWriter, file: FileReport, finding: ReportedFinding): void {
  const { mark, style } = SEVERITY_STYLES[finding.severity];
  const title = writer.paint(style, `${mark} ${RULES[finding.rule].title}`);
  const clipTime = clipTimeOf(finding);
  const lapse = lapseOf(finding);
  writer.gap();
  writer.lines.push(`  ${title}  ${writer.paint('dim', `${finding.severity} · ${finding.rule}`)}`);
  writer.wrap('    ', 'dim', finding.message);
  if (lapse) writer.wrap('    ', 'dim', lapse, 'yellow');
  if (clipTime) writer.wrap('    See  ', 'dim', clipTime);
  writer.wrap('    Fix  ', 'dim', finding.fix);
  if (writer.options.waiverText) {
    const config = file.config ?? newConfigFor(file.file);
    writer.lines.push(writer.paint('dim', `    To waive it, give a reason and add this to "waivers" in ${config}:`));
    // Unwrapped, so that it can be copied. The escapes of `printable` are JSON's too.
    writer.lines.push(`    ${printable(waiverText(finding, waiverFileOf(config, file.file)))}`);
  }
  writer.gap();
}

/** Where a first config would be found from this model: here, if the model is here or below, or else beside it. */
function newConfigFor(model: string): string {
  const path = pathFrom('.', model);
  return path.startsWith('../') || isAbsolute(path) ? `${dirname(model)}/${CONFIG_NAME}` : CONFIG_NAME;
}

function writeTargets(writer: TextWriter, { files }: Report): void {
  const targets = new Map(files.flatMap(({ target }) => (target ? [[JSON.stringify(target), target] as const] : [])));
  for (const { label, description, assumptions } of targets.values()) {
    writer.gap();
    writer.wrap('', 'dim', `Target ${label}: ${description}.`);
    for (const assumption of assumptions) writer.wrap('  Assumed: ', 'dim', assumption, 'dim');
  }
}

function writeStaleWaivers(writer: TextWriter, { staleWaivers }: Report): void {
  for (const config of new Set(staleWaivers.map((waiver) => waiver.config))) {
    const waivers = staleWaivers.filter((waiver) => waiver.config === config);
    writer.gap();
    writer.lines.push(writer.paint('yellow', `${config} has ${counted(waivers.length, 'stale waiver')}:`));
    for (const waiver of waivers) writer.wrap('  – ', 'dim', describeStale(waiver));
  }
}
