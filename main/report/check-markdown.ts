// A summary for a pull request, in GitHub's Markdown: what fails comes first, and files that pass are only counted.
import { RULES } from '../../shared/checks/catalogue.js';
import { reasonsIncomplete } from '../../shared/checks/finding.js';
import {
  baselineNotes,
  describeEntry,
  describeStale,
  exitStatusOf,
  type FileReport,
  fails,
  notesOn,
  type Report,
  type ReportedFinding,
} from '../../shared/report/report.js';
import { counted, printable } from '../../shared/text.js';
import { summaryLine } from './check-text.js';

/** A comment holds 65,536 characters and a step's summary 1 MiB. The rest is room for a script's own words. */
const MAX_BYTES = 60_000;
/** So that one file with hundreds of findings leaves room for the others. */
const MAX_PER_FILE = 10;
/** Characters of one message or name, for the same reason. */
const MAX_TEXT = 1000;

const HEADINGS = ['✅ Rig check passed', '❌ Rig check failed', '❌ Rig check incomplete'];

/** Shows as it is written, anywhere but at the start of a line. */
function plain(text: string): string {
  return (
    printable(text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text)
      .replace(/[\\`*_~[\]<>&|#$]/g, '\\$&')
      // GitHub finds mentions, issues, links and emoji in the finished text, so only a word joiner stops those.
      .replace(/[@#](?=\S)|:(?=\/\/|[\w+\\-]+:)|www(?=\.)|\bGH(?=-\d)/gi, '$&&#8288;')
  );
}

export function markdownReport(report: Report): string {
  const { files, failOn } = report;
  const isFailing = ({ error, skipped, findings }: FileReport): boolean =>
    error !== undefined || reasonsIncomplete(skipped).length > 0 || findings.some((each) => fails(each, failOn));
  const blocks = [
    `## ${HEADINGS[exitStatusOf(report)]}\n\n${summaryLine(report)}\n`,
    ...files.filter(isFailing).flatMap((file) => section(`❌ ${plain(file.file)}`, itemsOf(file))),
    ...files.filter((file) => !isFailing(file)).flatMap((file) => section(`⚠️ ${plain(file.file)}`, itemsOf(file))),
    ...section(
      'Mended',
      files.flatMap(
        ({ file, baseline }) =>
          baseline?.mended.map((entry) => `**In** ${plain(file)}: ${plain(describeEntry(entry))}`) ?? [],
      ),
    ),
    ...section('Upkeep', [
      ...baselineNotes(report).map((note) => `**Baseline** ${plain(note)}`),
      ...report.staleWaivers.map(
        (waiver) => `**Stale waiver** in ${plain(waiver.config)}: ${plain(describeStale(waiver))}`,
      ),
    ]),
  ];
  let bytes = 0;
  const fitting = blocks.filter((block) => {
    bytes += Buffer.byteLength(block);
    return bytes <= MAX_BYTES;
  });
  const left = blocks.length - fitting.length;
  return (
    fitting.join('') +
    (left > 0 ? `\n${counted(left, 'more item')} did not fit. The other formats have them all.\n` : '')
  );
}

/** A block for each item. The heading goes with the first. */
const section = (heading: string, items: readonly string[]): string[] =>
  items.map((item, at) => `${at === 0 ? `\n### ${heading}\n\n` : ''}- ${item}\n`);

function itemsOf({ error, skipped, findings }: FileReport): string[] {
  const faults = findings.filter(({ severity }) => severity !== 'info');
  const more = faults.length - MAX_PER_FILE;
  return [
    ...(error === undefined ? [] : [`**Not checked.** ${plain(error)}`]),
    ...reasonsIncomplete(skipped).map((reason) => `**Incomplete.** ${plain(reason)}`),
    ...faults.slice(0, MAX_PER_FILE).map(itemOf),
    ...(more > 0 ? [`…and ${more} more.`] : []),
  ];
}

function itemOf(finding: ReportedFinding): string {
  const { rule, severity, message } = finding;
  const first = `**${RULES[rule].title}** (${severity}, \`${rule}\`): ${plain(message)}`;
  return [first, ...notesOn(finding).map(plain)].join('<br>');
}
