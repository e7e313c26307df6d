import { readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { RULE_IDS } from '../../shared/checks/catalogue.js';
import { applyWaivers, fileKey } from '../../shared/config/waivers.js';
import {
  createReport,
  type FailOn,
  type FileReport,
  type Report,
  type ReportedFinding,
  type StaleWaiver,
} from '../../shared/report/report.js';
import { type FoundConfig, pathFrom, ruleOptionsOf, waiverFileOf } from '../files/find-config.js';
import type { LoadOptions } from '../files/load-rig.js';
import { JobRunner, spawnWorker } from '../workers/job-runner.js';
import { type CheckJob, type CheckOutcome, checkFile, crashed } from './check-file.js';
import type { CheckJobs } from './check-worker.js';

export interface Model extends FoundConfig {
  readonly file: string;
}

export interface CheckSettings {
  /** An id, which overrides each config's own target. */
  readonly target?: string;
  readonly anims: readonly string[];
  readonly loadOptions?: LoadOptions;
  readonly failOn: FailOn;
  readonly threads: number;
  readonly onProgress: (finished: number) => void;
}

export async function checkModels(models: readonly Model[], settings: CheckSettings): Promise<Report> {
  const jobs = models.map(({ file, config }) => ({
    path: file,
    anims: settings.anims,
    loadOptions: settings.loadOptions,
    ...ruleOptionsOf(config, settings.target),
  }));
  const outcomes = await runJobs(jobs, settings);
  const reported = models.map((model, at) => reportOn(model, outcomes[at]));
  const stale = [...reported.flatMap(({ stale }) => stale), ...(await waiversWithoutFiles(models))];
  const files = reported.map(({ report }) => report);
  return createReport(files, stale, settings.failOn);
}

export function reportOn(
  { file, path, config }: Model,
  outcome: CheckOutcome,
): { report: FileReport; stale: StaleWaiver[] } {
  const shown = path === null ? undefined : pathFrom('.', path);
  if ('error' in outcome) {
    const { error } = outcome;
    return { report: { file, error, config: shown, findings: [], waived: [], skipped: [], off: [] }, stale: [] };
  }
  const off = RULE_IDS.filter((rule) => config.severities[rule] === 'off');
  const waiverFile = waiverFileOf(path, file);
  const { findings, waived, skipped, stale } = applyWaivers(outcome.result, config.waivers, waiverFile, off);
  const named = (finding: ReportedFinding): ReportedFinding =>
    finding.clip === undefined ? finding : { ...finding, clipName: outcome.clipNames[finding.clip] };
  const { target } = outcome;
  return {
    report: { file, config: shown, target, findings: findings.map(named), waived: waived.map(named), skipped, off },
    stale: stale.map((waiver) => ({ ...waiver, config: shown ?? '', gone: 'finding' })),
  };
}

/** A model that was renamed or deleted is never checked, so only the disk can tell that its waivers are stale. */
async function waiversWithoutFiles(models: readonly Model[]): Promise<StaleWaiver[]> {
  const listings = new Map<string, Map<string, string>>();
  // Name by name, to be as lenient about case and Unicode form as waivers are.
  const exists = async (path: string, [name, ...rest]: readonly string[]): Promise<boolean> => {
    // A waiver that names a folder covers nothing.
    if (name === undefined) return (await stat(path).catch(() => null))?.isFile() ?? false;
    const listing =
      listings.get(path) ??
      new Map(['..', ...(await readdir(path).catch(() => []))].map((entry) => [fileKey(entry), entry]));
    listings.set(path, listing);
    const entry = listing.get(name);
    return entry !== undefined && exists(join(path, entry), rest);
  };
  const stale: StaleWaiver[] = [];
  for (const [path, { waivers }] of new Map(models.map(({ path, config }) => [path, config]))) {
    for (const waiver of waivers) {
      if (path === null || waiver.file === undefined) continue;
      if (await exists(dirname(path), fileKey(waiver.file).split('/'))) continue;
      stale.push({ ...waiver, config: pathFrom('.', path), gone: 'file' });
    }
  }
  return stale;
}

/**
 * Outcomes in the jobs' order, however they finish. Each file has one thread, which is the caller's own if there is
 * only one, and an equal part of the threads that are left over.
 */
async function runJobs(jobs: readonly CheckJob[], { threads, onProgress }: CheckSettings): Promise<CheckOutcome[]> {
  const poolSize = Math.min(threads, jobs.length);
  const outcomes: CheckOutcome[] = [];
  let next = 0;
  let finished = 0;
  const drainQueue = async (): Promise<void> => {
    let runner: JobRunner<CheckJobs> | undefined;
    while (next < jobs.length) {
      const at = next++;
      const job = { ...jobs[at], threads: Math.floor(threads / poolSize) };
      // A worker that dies, as it does on running out of memory, costs one file and is replaced.
      if (poolSize > 1 && (!runner || runner.ended)) runner = new JobRunner('The check', spawnWorker('check'));
      outcomes[at] = await (runner?.run('check', job).catch((error) => crashed(error.cause ?? error)) ??
        checkFile(job));
      onProgress(++finished);
    }
    await runner?.close();
  };
  await Promise.all(Array.from({ length: poolSize }, drainQueue));
  return outcomes;
}
