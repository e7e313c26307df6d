import { chooseTarget } from '../../shared/config/config.js';
import { messageOf } from '../../shared/errors.js';
import { checkReportHtml } from '../../shared/report/check-report.js';
import type { Report } from '../../shared/report/report.js';
import { type Evidence, factsOf } from '../../shared/report/sections.js';
import type { CheckSettings, Model } from '../batch/check-models.js';
import { loadHashed } from '../files/load-rig.js';
import { drawFindings, drawPortrait, ReportRenderer, reportMetaOf } from './report-renderer.js';

/** `models` are those that the report was made from, in its order. */
export async function checkHtml(
  report: Report,
  models: readonly Model[],
  { anims, loadOptions, target, onProgress }: Pick<CheckSettings, 'anims' | 'loadOptions' | 'target' | 'onProgress'>,
  outsideImages = false,
): Promise<string> {
  const renderer = new ReportRenderer(outsideImages);
  const chosen = renderer.choose(report.files.map(({ findings }) => findings));
  const evidence: (Evidence | undefined)[] = [];
  try {
    for (const [at, { file, error, findings }] of report.files.entries()) {
      onProgress(at);
      if (error !== undefined) continue;
      const loaded = await loadHashed(file, anims, loadOptions).catch((cause: unknown) =>
        renderer.note(`${file} could not be read again for its hash and pictures: ${messageOf(cause)}`),
      );
      if (!loaded) continue;
      const drawn =
        loaded.rig.nodes.count > 0 &&
        (await renderer.render(
          [file],
          anims,
          async (viewport) => ({
            portrait: await drawPortrait(viewport),
            pictures: await drawFindings(viewport, findings, chosen, chooseTarget(models[at].config, target)),
          }),
          { requirements: true, ...loadOptions },
        ));
      evidence[at] = { facts: factsOf(loaded.rig, loaded.hashes), ...drawn };
    }
  } finally {
    onProgress(models.length);
    await renderer.close();
  }
  return checkReportHtml(report, evidence, reportMetaOf(renderer.notices));
}
