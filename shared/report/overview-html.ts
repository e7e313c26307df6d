import { RULES } from '../checks/catalogue.js';
import { counted } from '../text.js';
import { html, type Markup } from './markup.js';
import { type FileSummary, gistOf, tallyRules, VERDICTS } from './overview.js';
import { anchorOf, badge, image, table } from './page.js';
import { SEVERITY_LABELS } from './sections.js';

export interface OverviewFile {
  readonly file: string;
  readonly summary: FileSummary;
  /** A data: URL. */
  readonly portrait?: string;
}

/** More would bury the table. */
const SHARED_SUBJECTS = 3;

/** `files` are in the order of their chapters. */
export function overviewHtml(files: readonly OverviewFile[]): Markup {
  const tiles = files.map(({ file, summary, portrait }, at) => {
    const name = file.slice(file.lastIndexOf('/') + 1);
    return html`<a href="#${anchorOf(at)}" title="${file}">
      ${portrait ? image(portrait, '') : html`<span class="blank"></span>`}
      <b>${name}</b>
      <small>${file.slice(0, -name.length)}</small>
      ${badge({ tone: VERDICTS[summary.verdict].tone, label: gistOf(summary) })}
    </a>`;
  });
  const rows = tallyRules(files.map(({ summary }) => summary)).map(({ rule, severity, files, shared }) => [
    badge({ tone: severity, label: SEVERITY_LABELS[severity] }),
    html`${RULES[rule].title} <small>${rule}</small>`,
    files,
    [
      shared
        .slice(0, SHARED_SUBJECTS)
        .map((same) => html`<p>${same.subject} <small>in ${counted(same.files, 'file')}</small></p>`),
      shared.length > SHARED_SUBJECTS && html`<small>and ${shared.length - SHARED_SUBJECTS} more</small>`,
    ],
  ]);
  return html`<section class="overview">
    ${rows.length > 0 && html`<div>${table(['Worst', 'Fault', 'Files', 'The same in several'], rows)}</div>`}
    <nav class="gallery" aria-label="Files">${tiles}</nav>
  </section>`;
}
