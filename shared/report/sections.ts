// The blocks that reports share: which file a report is about, and a card for each finding or change.

import { totalsOf } from '../analysis/totals.js';
import { RULES } from '../checks/catalogue.js';
import type { Finding, Severity, Skipped } from '../checks/finding.js';
import { groupBy } from '../groups.js';
import { nodeName, type Rig } from '../rig/rig.js';
import type { ReportedTarget } from '../skin/targets/profile.js';
import { counted } from '../text.js';
import { html, type Markup } from './markup.js';
import { badge, type Chapter, type Field, fields, image, type Verdict } from './page.js';
import { lapseOf, type ReportedFinding } from './report.js';

/** What a report shows of a model besides its findings. Every picture is a data: URL. */
export interface Evidence {
  readonly facts: ModelFacts;
  /** The whole model at rest. */
  readonly portrait?: string;
  /** By position in the file's `findings`. */
  readonly pictures?: readonly (string | undefined)[];
}

/** CSS pixels. WebP at `PICTURE_QUALITY` and a pixel ratio of 1.5 takes about 25 kB a finding. */
export const FINDING_PICTURE = { width: 480, height: 360 } as const;
export const PORTRAIT = { width: 132, height: 132 } as const;
export const PICTURE_QUALITY = 0.8;

/** One about the file as a whole, such as an importer's note, has nothing to point a camera at. */
export const hasPicture = ({ nodes, vertices, clip }: Finding): boolean =>
  nodes.length > 0 || vertices !== undefined || clip !== undefined;

export const SEVERITY_LABELS: Readonly<Record<Severity, string>> = { error: 'Error', warning: 'Warning', info: 'Info' };

function whereOf({ pose, clipName, frame, time }: ReportedFinding): string | undefined {
  const clip = pose === 'range-of-motion' ? 'Range of motion (generated)' : clipName;
  if (clip === undefined || frame === undefined || time === undefined) return clip;
  return `${clip}, frame ${frame} (${time.toFixed(3)} s)`;
}

export const jointNames = (nodes: readonly number[], evidence?: Evidence): string =>
  nodes.map((node) => evidence?.facts.nodeNames[node] ?? `Node ${node}`).join(', ');

/** A line for each reason, with the rules that it kept from running. */
export function skippedLines(skipped: readonly Skipped[]): Markup[] {
  return Array.from(
    groupBy(skipped, ({ reason }) => reason),
    ([reason, skips]) =>
      html`${skips.map(({ rule }) => RULES[rule].title).join('; ')}. <span class="faint">${reason}</span>`,
  );
}

/** `label` stands in for the severity's name. */
export function findingCards(findings: readonly ReportedFinding[], evidence?: Evidence, label?: string): Markup[] {
  return findings.map((finding, at) => {
    const { rule, severity, message, nodes, fix } = finding;
    const picture = evidence?.pictures?.[at];
    return html`<article class="${picture && 'beside'}">
      ${picture && image(picture, `${RULES[rule].title}: ${finding.subject}`)}
      <div class="stack">
        <div class="title">
          ${badge({ tone: severity, label: label ?? SEVERITY_LABELS[severity] })}<h3>${RULES[rule].title}</h3><small>${rule}</small>
        </div>
        <p>${message}</p>
        ${fields([
          ['Joints', jointNames(nodes, evidence)],
          ['Clip', whereOf(finding)],
          [finding.recorded ? 'Baseline' : 'Waiver', lapseOf(finding)],
          ['Fix', fix],
        ])}
      </div>
    </article>`;
  });
}

export interface ChangeCard {
  readonly title: string;
  readonly message: string;
  readonly joints: string;
  readonly picture?: string;
  /** For a picture of two views. */
  readonly wide?: boolean;
}

export function changeCard({ title, message, joints, picture, wide }: ChangeCard): Markup {
  return html`<article class="${picture && (wide ? 'beside wide' : 'beside')}">
    ${picture && image(picture, `${title}: where the change is greatest`)}
    <div class="stack">
      <div class="title">${badge({ tone: 'warning', label: 'Changed' })}<h3>${title}</h3></div>
      <p>${message}</p>
      ${fields([['Joints', joints]])}
    </div>
  </article>`;
}

export interface FileHash {
  readonly name: string;
  /** In lower-case hexadecimal. */
  readonly sha256: string;
}

/** What a report keeps of a model, so that one on a whole folder need not hold every Rig. */
export interface ModelFacts {
  /** The model's own file first, then its buffers, textures and clip files. */
  readonly hashes: readonly FileHash[];
  /** By node. */
  readonly nodeNames: readonly string[];
  /** Such as "65 joints · 12,000 vertices · 3 clips". */
  readonly contents: string;
}

export function factsOf(rig: Rig, hashes: readonly FileHash[]): ModelFacts {
  const { joints, vertices, triangles } = totalsOf(rig);
  return {
    hashes,
    nodeNames: rig.nodes.names.map((_, node) => nodeName(rig, node)),
    contents: [
      counted(joints, 'joint'),
      counted(vertices, 'vertex', 'vertices'),
      counted(triangles, 'triangle'),
      counted(rig.clips.length, 'clip'),
    ].join(' · '),
  };
}

export interface ModelHeading {
  readonly file: string;
  readonly verdict: Verdict;
  readonly facts?: ModelFacts;
  /** A data: URL. */
  readonly portrait?: string;
  readonly more: readonly Field[];
}

export function modelHeading({ file, verdict, facts, portrait, more }: ModelHeading): Markup {
  return html`<div class="model ${portrait && 'beside'}">
    ${portrait && image(portrait, `${file} in its rest pose`)}
    <div class="stack">
      <div class="title"><h2>${file}</h2>${badge(verdict)}</div>
      ${fields([['Contents', facts?.contents], ['SHA-256', facts && hashList(facts.hashes)], ...more])}
    </div>
  </div>`;
}

function hashList([own, ...others]: readonly FileHash[]): Markup | undefined {
  const rest = others.map(({ name, sha256 }) => html`<p><code>${sha256}</code> ${name}</p>`);
  const folded = html`<details><summary>and ${counted(others.length, 'file')} that it uses</summary>${rest}</details>`;
  return own && html`<code>${own.sha256}</code>${others.length > 0 && folded}`;
}

export function targetFields(target: ReportedTarget | undefined): Field[] {
  if (!target) return [['Target', 'None: skinned as authored']];
  return [
    ['Target', `${target.label}: ${target.description}`],
    ['Assumed', target.assumptions.join(' ')],
  ];
}

/** For a file that could not be read. */
export function errorChapter(file: string, verdict: Verdict, error: string): Chapter {
  return { file, verdict, gist: error, body: modelHeading({ file, verdict, more: [['Cause', error]] }) };
}

export const titleOf = (files: readonly { file: string }[]): string =>
  files.length === 1 ? files[0].file.replace(/.*\//, '') : counted(files.length, 'file');
