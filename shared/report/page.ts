// The frame that every HTML report shares, and the small pieces that they are made of.
import { type Content, html, Markup } from './markup.js';
import { STYLE } from './style.js';

/** What made a report, and when. */
export interface ReportMeta {
  /** Rigscope's version. */
  readonly version: string;
  readonly date: Date;
  /** What the reader must know about the report itself, such as why it has no pictures. */
  readonly notices?: readonly string[];
}

export interface Verdict {
  readonly tone: 'pass' | 'fail' | 'error' | 'warning' | 'info';
  readonly label: string;
}

export interface Page {
  /** Such as "Rig check". */
  readonly kind: string;
  readonly title: string;
  readonly verdict: Verdict;
  readonly summary: string;
  readonly body: Content;
}

/** Even if a name did get through as markup, it could run nothing and fetch nothing. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

export function pageHtml(
  { kind, title, verdict, summary, body }: Page,
  { version, date, notices }: ReportMeta,
): string {
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${verdict.label}: ${title} · ${kind}</title>
      <style>${new Markup(STYLE)}</style>
    </head>
    <body><main>
      <header>
        <div><p class="brand">Rigscope · ${kind}</p><h1>${title}</h1><p class="faint">${summary}</p></div>
        ${badge(verdict)}
      </header>
      ${notices?.map((notice) => html`<p class="notice warning">${notice}</p>`)}
      ${body}
      <footer>Made by Rigscope ${version} on ${date.toISOString().slice(0, 16).replace('T', ' at ')} UTC.</footer>
    </main></body>
    </html>
  `.source;
}

export const badge = ({ tone, label }: Verdict): Markup => html`<span class="badge ${tone}">${label}</span>`;

/** `url` is a data: URL, since the page's policy loads nothing else. */
export const image = (url: string, description: string): Markup => html`<img src="${url}" alt="${description}">`;

export const figure = (url: string, caption: string): Markup =>
  html`<figure>${image(url, caption)}<figcaption>${caption}</figcaption></figure>`;

export type Field = readonly [term: string, value: Content];

/** A field with no value is left out. */
export function fields(list: readonly Field[]): Markup {
  return html`<dl>${list.map(([term, value]) => (value ? html`<dt>${term}</dt><dd>${value}</dd>` : null))}</dl>`;
}

/** Nothing when there are no items. */
export function titledList(title: string, items: readonly Content[]): Content {
  const list = items.map((item) => html`<li>${item}</li>`);
  return items.length > 0 && html`<div class="stack"><h4>${title}</h4><ul>${list}</ul></div>`;
}

export function table(header: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  return html`<table>
    <thead><tr>${header.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table>`;
}

/** One file of a report. */
export interface Chapter {
  readonly file: string;
  readonly verdict: Verdict;
  /** A few words for the table of contents. */
  readonly gist: string;
  readonly body: Content;
}

/** For a whole report, when some of its files could not be read. */
export const INCOMPLETE: Verdict = { tone: 'error', label: 'Incomplete' };

const WORST_FIRST: readonly Verdict['tone'][] = ['error', 'fail', 'warning', 'info', 'pass'];

/** The id of the chapter at this position. */
export const anchorOf = (at: number): string => `file-${at + 1}`;

export const chapterSections = (all: readonly Pick<Chapter, 'body'>[]): Content =>
  all.map(({ body }, at) => html`<section id="${anchorOf(at)}">${body}</section>`);

/** The worst first, after a table of contents if there are several. */
export function chapters(all: readonly Chapter[]): Content {
  const sorted = all.toSorted((a, b) => WORST_FIRST.indexOf(a.verdict.tone) - WORST_FIRST.indexOf(b.verdict.tone));
  const rows = sorted.map(({ file, verdict, gist }, at) => [
    badge(verdict),
    html`<a href="#${anchorOf(at)}">${file}</a>`,
    gist,
  ]);
  return [
    all.length > 1 &&
      html`<section><nav aria-label="Files">${table(['Verdict', 'File', 'Found'], rows)}</nav></section>`,
    chapterSections(sorted),
  ];
}
