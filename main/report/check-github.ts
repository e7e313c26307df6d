// Workflow commands, which GitHub Actions reads from a step's output and shows as annotations on a pull request.
import { RULES } from '../../shared/checks/catalogue.js';
import { reasonsIncomplete } from '../../shared/checks/finding.js';
import {
  baselineNotes,
  describeEntry,
  describeStale,
  type FailOn,
  type FileReport,
  fails,
  notesOn,
  type Report,
} from '../../shared/report/report.js';
import { printable } from '../../shared/text.js';
import { pathFrom } from '../files/find-config.js';
import { summaryLine } from './check-text.js';

interface Annotation {
  readonly level: 'error' | 'warning' | 'notice';
  readonly file?: string;
  readonly title: string;
  readonly lines: readonly string[];
}

/** `root` is the top of the repository, from which GitHub takes paths, wherever the step runs. */
export function githubReport(report: Report, root: string): string {
  const annotations: Annotation[] = [
    ...report.files.flatMap((file) => annotationsOf(file, report.failOn)),
    ...noticeOf(
      'Mended',
      report.files.flatMap(
        ({ file, baseline }) => baseline?.mended.map((entry) => `${file}: ${describeEntry(entry)}`) ?? [],
      ),
    ),
    ...noticeOf('Baseline', baselineNotes(report)),
    ...noticeOf(
      'Stale waivers',
      report.staleWaivers.map((waiver) => `${waiver.config}: ${describeStale(waiver)}`),
    ),
  ];
  return `${[...annotations.map((annotation) => commandOf(annotation, root)), summaryLine(report)].join('\n')}\n`;
}

const noticeOf = (title: string, lines: readonly string[]): Annotation[] =>
  lines.length > 0 ? [{ level: 'notice', title, lines }] : [];

/** Each starts with its file, since the log shows only the message. */
function annotationsOf({ file, error, skipped, findings }: FileReport, failOn: FailOn): Annotation[] {
  if (error !== undefined) return [{ level: 'error', file, title: 'Not checked', lines: [`${file}: ${error}`] }];
  return [
    ...reasonsIncomplete(skipped).map(
      (reason): Annotation => ({ level: 'error', file, title: 'Incomplete', lines: [`${file}: ${reason}`] }),
    ),
    ...findings
      .filter(({ severity }) => severity !== 'info')
      .map(
        (finding): Annotation => ({
          level: fails(finding, failOn) ? 'error' : 'warning',
          file,
          title: `${RULES[finding.rule].title} (${finding.rule})`,
          lines: [`${file}: ${finding.message}`, ...notesOn(finding)],
        }),
      ),
  ];
}

function commandOf({ level, file, title, lines }: Annotation, root: string): string {
  const property = (text: string): string => printable(text).replace(/[%:,]/g, encodeURIComponent);
  const place = file === undefined ? '' : `file=${property(pathFrom(root, file))},`;
  const message = lines.map(printable).join('\n').replace(/[%\n]/g, encodeURIComponent);
  return `::${level} ${place}title=${property(title)}::${message}`;
}
