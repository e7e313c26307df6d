import { dirname, resolve } from 'node:path';
import { RULE_IDS } from '../../shared/checks/catalogue.js';
import { applyBaseline } from '../../shared/config/baseline.js';
import { applyWaivers } from '../../shared/config/waivers.js';
import { groupBy } from '../../shared/groups.js';
import {
  type BaselineUpdate,
  createReport,
  type DeletedModel,
  type FailOn,
  type FileReport,
  type Report,
  type ReportedFinding,
  type StaleWaiver,
} from '../../shared/report/report.js';
import { type FoundConfig, pathFrom, ruleOptionsOf, waiverFileOf } from '../files/find-config.js';
import type { LoadOptions } from '../files/load-rig.js';
import { requireProjectFiles } from '../files/project-paths.js';
import { requireWritable } from '../files/write-file.js';
import type { CheckOutcome } from './check-file.js';
import { BaselineFinder, type FoundBaseline, readBaseline } from './find-baseline.js';
import { deletedModels, LenientPaths } from './listed-files.js';
import { type RunSettings, runJobs } from './run-jobs.js';
import { newBaselinePath, updateBaseline } from './update-baseline.js';

export interface Model extends FoundConfig {
  readonly file: string;
}

export interface CheckSettings extends RunSettings {
  /** An id, which overrides each config's own target. */
  readonly target?: string;
  readonly anims: readonly string[];
  readonly loadOptions?: LoadOptions;
  readonly failOn: FailOn;
  /** The baseline for every model, in place of each one's own, or false for none. */
  readonly baseline?: string | false;
  readonly updateBaseline?: boolean;
  /** The folders in which the models were looked for. Without them, nothing is said of deleted models. */
  readonly searched?: readonly string[];
}

export async function checkModels(models: readonly Model[], settings: CheckSettings): Promise<Report> {
  for (const model of models) await requireProjectFiles(model);
  const jobs = models.map(({ file, config }) => ({
    path: file,
    anims: settings.anims,
    loadOptions: settings.loadOptions,
    ...ruleOptionsOf(config, settings.target),
  }));
  const { baseline: given, searched } = settings;
  const findBaselines = (): Promise<(FoundBaseline | null)[]> => {
    const finder = new BaselineFinder({ given });
    return Promise.all(models.map(({ file, path }) => finder.find(file, path)));
  };
  // First, so that a faulty or read-only baseline is not found after an hour.
  let baselines = await findBaselines();
  const toUpdate = groupBy(settings.updateBaseline ? models.keys() : [], (at) =>
    resolve(given || (baselines[at]?.path ?? newBaselinePath(models[at].file, models[at].path, searched ?? []))),
  );
  for (const path of toUpdate.keys()) await requireWritable(path);

  const outcomes = await runJobs(jobs, models, settings);
  const baselineUpdates: BaselineUpdate[] = [];
  for (const [path, own] of toUpdate) {
    const reports = own.map((at) => reportOn(models[at], outcomes[at], null).report);
    baselineUpdates.push(await updateBaseline(path, reports, searched ?? []));
  }
  if (settings.updateBaseline) baselines = await findBaselines();

  const reported = models.map((model, at) => reportOn(model, outcomes[at], baselines[at]));
  const stale = [...reported.flatMap(({ stale }) => stale), ...(await waiversWithoutFiles(models))];
  const files = reported.map(({ report }) => report);
  const deleted = searched ? await entriesWithoutFiles(baselines, searched) : [];
  return {
    ...createReport(files, stale, settings.failOn),
    ...(deleted.length > 0 && { deleted }),
    ...(settings.updateBaseline && { baselineUpdates }),
  };
}

/** One file's verdict, in the command and in the window. `baseline` is what a BaselineFinder gives for it. */
export function reportOn(
  { file, path, config }: Model,
  outcome: CheckOutcome,
  baseline: FoundBaseline | null,
): { report: FileReport; stale: StaleWaiver[] } {
  const shown = path === null ? undefined : pathFrom('.', path);
  if ('error' in outcome) {
    const { error } = outcome;
    return { report: { file, error, config: shown, findings: [], waived: [], skipped: [], off: [] }, stale: [] };
  }
  const off = RULE_IDS.filter((rule) => config.severities[rule] === 'off');
  const waiverFile = waiverFileOf(path, file);
  const { findings, waived, skipped, stale } = applyWaivers(outcome.result, config.waivers, waiverFile, off);
  const compared = baseline && applyBaseline({ findings, waived, skipped, off }, baseline.entries);
  const named = (finding: ReportedFinding): ReportedFinding =>
    finding.clip === undefined ? finding : { ...finding, clipName: outcome.clipNames[finding.clip] };
  const { target } = outcome;
  return {
    report: {
      file,
      config: shown,
      target,
      findings: (compared?.findings ?? findings).map(named),
      waived: waived.map(named),
      skipped,
      off,
      ...(compared && {
        baseline: { file: pathFrom('.', baseline.path), known: compared.known.map(named), mended: compared.mended },
      }),
    },
    stale: stale.map((waiver) => ({ ...waiver, config: shown ?? '', gone: 'finding' })),
  };
}

async function entriesWithoutFiles(
  baselines: readonly (FoundBaseline | null)[],
  searched: readonly string[],
): Promise<DeletedModel[]> {
  const deleted: DeletedModel[] = [];
  for (const path of new Set(baselines.flatMap((found) => found?.path ?? []))) {
    const baseline = await readBaseline(path);
    const files = baseline ? await deletedModels(path, baseline, searched) : [];
    for (const file of files) deleted.push({ file, baseline: pathFrom('.', path) });
  }
  return deleted;
}

async function waiversWithoutFiles(models: readonly Model[]): Promise<StaleWaiver[]> {
  const disk = new LenientPaths();
  const stale: StaleWaiver[] = [];
  for (const [path, { waivers }] of new Map(models.map(({ path, config }) => [path, config]))) {
    for (const waiver of waivers) {
      if (path === null || waiver.file === undefined) continue;
      // A waiver that names a folder covers nothing.
      if ((await disk.stat(dirname(path), waiver.file))?.isFile()) continue;
      stale.push({ ...waiver, config: pathFrom('.', path), gone: 'file' });
    }
  }
  return stale;
}
