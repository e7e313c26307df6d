// The sign-off report: what `check` and the window found, as one offline page.

import { html } from './markup.js';
import { summariseFile, VERDICTS, verdictOf, worstFirst } from './overview.js';
import { overviewHtml } from './overview-html.js';
import {
  type Chapter,
  chapterSections,
  type Field,
  INCOMPLETE,
  type Page,
  pageHtml,
  type ReportMeta,
  titledList,
} from './page.js';
import {
  baselineNotes,
  describeEntry,
  describeStale,
  type FailOn,
  type FileReport,
  type Report,
  summariseFiles,
  tally,
  verdictCounts,
} from './report.js';
import {
  type Evidence,
  errorChapter,
  findingCards,
  modelHeading,
  skippedLines,
  targetFields,
  titleOf,
} from './sections.js';

/**
 * `evidence` goes by position in `report.files`. A file without any is reported without hash or pictures. A `comparison`
 * follows the findings, and leaves their verdict alone.
 */
export function checkReportHtml(
  report: Report,
  evidence: readonly (Evidence | undefined)[],
  meta: ReportMeta,
  comparison?: Page,
): string {
  const { summary, files, failOn } = report;
  const stale = report.staleWaivers.map((waiver) => `${waiver.config}: ${describeStale(waiver)}`);
  const notes = baselineNotes(report);
  const any = files.some(({ baseline }) => baseline) ? 'Any new or grown' : 'Any';
  const bar = `${any} ${failOn === 'error' ? 'error' : 'error or warning'} fails a file.`;
  const lines = [
    files.length > 1 && verdictCounts(summary),
    tally(summary),
    bar,
    comparison && `Since the older export: ${comparison.summary}`,
  ];
  const sorted = files
    .map((each, at) => ({
      at,
      file: each.file,
      summary: summariseFile(each, failOn),
      portrait: evidence[at]?.portrait,
    }))
    .sort((a, b) => worstFirst(a.summary, b.summary));
  return pageHtml(
    {
      kind: 'Rig check',
      title: titleOf(files),
      verdict: summary.failed === 0 && summary.unreadable > 0 ? INCOMPLETE : VERDICTS[verdictOf(summary)],
      summary: lines.filter(Boolean).join(' · '),
      body: [
        files.length > 1 && overviewHtml(sorted),
        chapterSections(sorted.map(({ at }) => chapterOf(files[at], failOn, evidence[at]))),
        stale.length > 0 && html`<section>${titledList('Stale waivers', stale)}</section>`,
        notes.length > 0 && html`<section>${titledList('Baseline', notes)}</section>`,
        comparison?.body,
      ],
    },
    meta,
  );
}

function chapterOf(report: FileReport, failOn: FailOn, evidence: Evidence | undefined): Chapter {
  const { file, error, findings, waived, skipped, off, baseline } = report;
  const summary = summariseFiles([report], failOn);
  const verdict = VERDICTS[verdictOf(summary)];
  if (error !== undefined) return errorChapter(file, verdict, error);
  const gist = tally(summary) || 'Nothing';
  const turnedOff = off.map((rule) => ({ rule, reason: 'Turned off in the config.' }));
  const more: Field[] = [
    ...targetFields(report.target),
    ['Config', report.config],
    ['Baseline', baseline?.file],
    ['Found', gist],
  ];
  return {
    file,
    verdict,
    gist,
    body: [
      modelHeading({ ...evidence, file, verdict, more }),
      findingCards(findings, evidence),
      titledList(
        'Waived',
        waived.map(({ message, waiver }) => html`${message} <span class="faint">Reason: ${waiver?.reason}</span>`),
      ),
      titledList('In the baseline', baseline?.known.map(({ message }) => message) ?? []),
      titledList('Mended', baseline?.mended.map(describeEntry) ?? []),
      titledList('Skipped', skippedLines([...skipped, ...turnedOff])),
    ],
  };
}
