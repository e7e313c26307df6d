import type { Diff } from '../../shared/diff/result.js';
import { type ChangePicture, drawChanges } from '../../shared/report/diff-pictures.js';
import { diffReportHtml } from '../../shared/report/diff-report.js';
import { factsOf } from '../../shared/report/sections.js';
import { reportedTarget, type TargetProfile } from '../../shared/skin/targets/profile.js';
import { loadHashed } from '../files/load-rig.js';
import type { ConfigChoice } from '../files/nearest-config.js';
import { drawFindings, drawPortrait, REPORT_ENCODING, ReportRenderer, reportMetaOf } from './report-renderer.js';

export interface DiffFiles {
  readonly oldPath: string;
  readonly newPath: string;
  /** What `diffFiles` was given. */
  readonly target?: TargetProfile | null;
  /** Clip files that were attached to both. */
  readonly anims?: readonly string[];
  readonly choice?: ConfigChoice;
  readonly outsideImages?: boolean;
}

/** The page for `rigscope diff --format html`. Without a browser it has no pictures, and says so. */
export async function diffHtml(
  diff: Diff,
  { oldPath, newPath, target = null, anims = [], choice, outsideImages }: DiffFiles,
): Promise<string> {
  const { result } = diff;
  const [old, now] = [await loadHashed(oldPath, anims, choice), await loadHashed(newPath, anims, choice)];
  const renderer = new ReportRenderer(outsideImages);
  const drawn = await renderer
    .render(
      [oldPath, newPath],
      anims,
      async (viewport) => {
        const portraits = [await drawPortrait(viewport, 0), await drawPortrait(viewport, 1)];
        const chosen = renderer.choose([result.newErrors]);
        const pictures = await drawFindings(viewport, result.newErrors, chosen, target, 1);
        const draw = async (request: ChangePicture): Promise<string> =>
          (await viewport.call('drawPicture', { ...request, ...REPORT_ENCODING })).url;
        return { portraits, pictures, ...(await drawChanges(diff, [old.rig, now.rig], target, draw)) };
      },
      choice,
    )
    .finally(() => renderer.close());
  return diffReportHtml(
    {
      ...drawn,
      result,
      target: reportedTarget(target, now.rig),
      before: { file: oldPath, facts: factsOf(old.rig, old.hashes), portrait: drawn?.portraits[0] },
      after: {
        file: newPath,
        facts: factsOf(now.rig, now.hashes),
        portrait: drawn?.portraits[1],
        pictures: drawn?.pictures,
        clipNames: now.rig.clips.map(({ name }) => name),
      },
    },
    reportMetaOf(renderer.notices),
  );
}
