// What changed from one file to another, as one offline page.
import type { ReportedFinding, ReportedTarget } from '../checks/report.js';
import type { Change, ChangeKind, DiffResult } from '../diff/result.js';
import { counted, formatLength } from '../text.js';
import { type Evidence, findingCards, jointNames, skippedLines } from './findings.js';
import { html, type Markup } from './markup.js';
import { modelHeading, targetFields } from './model.js';
import { badge, fields, figure, type Imprint, image, pageHtml, titledList } from './page.js';

export interface DiffPage {
  readonly result: DiffResult;
  readonly target?: ReportedTarget;
  readonly before: Evidence & { readonly file: string };
  /** Its `pictures` are those of the new errors. */
  readonly after: Evidence & { readonly file: string; readonly clipNames: readonly string[] };
  /** Old beside new, as data: URLs: the whole model at the worst frame, and by position in the changes. */
  readonly worstPicture?: string;
  readonly changePictures?: readonly (string | undefined)[];
}

const TITLES: Readonly<Record<ChangeKind, string>> = {
  joint: 'Joints',
  slots: 'Joint list',
  weights: 'Weights',
  bind: 'Bind pose',
  mesh: 'Mesh',
  morph: 'Morphs',
  clip: 'Clips',
};

export function diffReportHtml(page: DiffPage, imprint: Imprint): string {
  const { result, before, after, worstPicture } = page;
  const { differs, changes, worst, compared } = result;
  const newErrors = result.newErrors.map(
    (finding): ReportedFinding => ({ ...finding, clipName: after.clipNames[finding.clip ?? -1] }),
  );
  const differences = changes.filter(({ counts }) => counts).length;
  const movement = worst
    ? `The skin moves up to ${formatLength(worst.metres)} ${worst.when}.`
    : `The skin stays within ${formatLength(result.toleranceMetres)} in every pose compared.`;
  const tally = [
    differences > 0 && counted(differences, 'difference'),
    newErrors.length > 0 && counted(newErrors.length, 'new error'),
  ];
  const extent = [
    counted(compared.vertices, 'vertex', 'vertices'),
    counted(compared.clips, 'clip'),
    counted(compared.poses, 'pose'),
  ];
  const names = new Set([before, after].map(({ file }) => file.replace(/.*[\\/]/, '')));
  const harmless = changes.filter(({ counts }) => !counts).map(({ message }) => message);
  const details = [
    worstPicture && html`<div>${figure(worstPicture, movement)}</div>`,
    findingCards(newErrors, after, 'New error'),
    changes.map((change, at) => change.counts && changeCard(change, after, page.changePictures?.[at])),
    titledList('Changed, without moving the skin', harmless),
    titledList('Skipped', skippedLines(result.skipped)),
  ];
  const setting = fields([
    ...targetFields(page.target),
    ['Compared', `${extent.join(' · ')} · to ${formatLength(result.toleranceMetres)}`],
  ]);
  return pageHtml(
    {
      kind: 'Comparison',
      title: [...names].join(' → '),
      verdict: differs ? { tone: 'fail', label: 'Different' } : { tone: 'pass', label: 'No difference' },
      summary: [tally.filter(Boolean).join(', '), movement].filter(Boolean).join(' · '),
      body: html`<section>
        ${modelHeading({ ...before, verdict: { tone: 'info', label: 'Old' }, more: [] })}
        ${modelHeading({ ...after, verdict: { tone: 'info', label: 'New' }, more: [] })}
        <div>${setting}</div>
        ${details}
      </section>`,
    },
    imprint,
  );
}

function changeCard({ kind, message, nodes, worst }: Change, evidence: Evidence, picture: string | undefined): Markup {
  return html`<article class="${picture && 'beside wide'}">
    ${picture && image(picture, `Old beside new ${worst?.when}`)}
    <div class="stack">
      <div class="title">${badge({ tone: 'warning', label: 'Changed' })}<h3>${TITLES[kind]}</h3></div>
      <p>${message}</p>
      ${fields([['Joints', jointNames(nodes, evidence)]])}
    </div>
  </article>`;
}
