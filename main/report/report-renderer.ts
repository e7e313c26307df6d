// Renders a report's pictures.

import { type Finding, SEVERITIES } from '../../shared/checks/finding.js';
import { messageOf } from '../../shared/errors.js';
import type { ReportMeta } from '../../shared/report/page.js';
import { FINDING_PICTURE, hasPicture, PICTURE_QUALITY, PORTRAIT } from '../../shared/report/sections.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import { counted, printable } from '../../shared/text.js';
import type { LoadOptions } from '../files/load-rig.js';
import { packageVersion } from '../files/locations.js';
import { BatchViewport, type HeadlessViewport } from '../headless/headless-viewport.js';

/** Sharp on a dense screen and on paper, and small enough to mail. */
export const REPORT_ENCODING = { pixelRatio: 1.5, quality: PICTURE_QUALITY } as const;
export const FINDING_ENCODING = { ...FINDING_PICTURE, ...REPORT_ENCODING };
/** With about 25 kB to each, a report stays under what mail servers take. */
export const MAX_PICTURES = 400;

export function reportMetaOf(notices: readonly string[]): ReportMeta {
  return { version: packageVersion(), date: new Date(), notices };
}

/** One browser for a whole report. A picture that fails adds a notice, and never fails the report or changes its verdict. */
export class ReportRenderer {
  readonly notices: string[] = [];
  readonly #browser: BatchViewport;

  constructor(outsideImages = false) {
    this.#browser = new BatchViewport('webgl2', outsideImages);
  }

  /** Undefined when the pictures could not be drawn. */
  async render<T>(
    files: readonly string[],
    anims: readonly string[],
    take: (viewport: HeadlessViewport) => Promise<T>,
    loadOptions?: LoadOptions,
  ): Promise<T | undefined> {
    let failure = 'This report has no pictures.';
    try {
      await this.#browser.start();
      failure = `${files.join(' and ')} could not be drawn.`;
      return await this.#browser.show(files, anims, take, loadOptions);
    } catch (error) {
      this.note(`${failure} ${messageOf(error).split('\n')[0]}`);
      return undefined;
    }
  }

  /** Which findings get a picture: the more severe first, and each file's worst before any file's next. */
  choose(byFile: readonly (readonly Finding[])[]): ReadonlySet<Finding> {
    const ranked = byFile
      .flatMap((findings) => findings.filter(hasPicture).map((finding, rank) => ({ finding, rank })))
      .sort(
        (a, b) => SEVERITIES.indexOf(a.finding.severity) - SEVERITIES.indexOf(b.finding.severity) || a.rank - b.rank,
      );
    if (ranked.length > MAX_PICTURES) {
      const left = counted(ranked.length - MAX_PICTURES, 'lesser finding');
      this.note(`To keep this report small, it has no picture for ${left}. A report on fewer files has them all.`);
    }
    return new Set(ranked.slice(0, MAX_PICTURES).map(({ finding }) => finding));
  }

  note(notice: string): void {
    if (this.notices.includes(notice)) return;
    this.notices.push(notice);
    console.error(printable(`rigscope: ${notice}`));
  }

  close(): Promise<void> {
    return this.#browser.close();
  }
}

export async function drawPortrait(viewport: HeadlessViewport, model = 0): Promise<string> {
  const columns = [{ model, clip: null, method: 'file' } as const];
  const request = { ...PORTRAIT, ...REPORT_ENCODING, pixelRatio: 2, columns, bare: true };
  return (await viewport.call('drawPicture', request)).url;
}

/** By position in `findings`, with none for those that are not `chosen`. */
export async function drawFindings(
  viewport: HeadlessViewport,
  findings: readonly Finding[],
  chosen: ReadonlySet<Finding>,
  target: TargetProfile | null,
  model = 0,
): Promise<(string | undefined)[]> {
  const pictures: (string | undefined)[] = [];
  for (const finding of findings) {
    const drawn = chosen.has(finding)
      ? await viewport.call('drawFinding', finding, target, FINDING_ENCODING, model)
      : null;
    pictures.push(drawn?.url);
  }
  return pictures;
}
