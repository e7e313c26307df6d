// The jobs of a project's threads. They keep no model from one job to the next, other than those that a config names.

import { InputError } from '../../shared/errors.js';
import { type ThumbnailScene, thumbnailSceneOf } from '../../shared/inspect/thumbnail-scene.js';
import { openFile } from '../../shared/io/open.js';
import { pack } from '../../shared/io/packet.js';
import { type FileSummary, summariseFile, unreadable } from '../../shared/report/overview.js';
import type { FailOn, FileReport } from '../../shared/report/report.js';
import { CheckCache } from '../batch/check-cache.js';
import { checkOpened, reasonFor } from '../batch/check-file.js';
import { checkModels, reportOn } from '../batch/check-models.js';
import { BaselineFinder } from '../batch/find-baseline.js';
import { type Drop, type FileSource, openDroppedFile } from '../files/dropped-file.js';
import { findConfig, findDroppedConfig, ruleOptionsOf } from '../files/find-config.js';
import { openModelFile } from '../files/model-file.js';
import { withRequirements } from '../files/project-files.js';
import { SideFiles } from '../files/side-files.js';
import { beforeReading, type FileRead, stampOf } from '../files/watch.js';
import { serveJobs } from '../workers/job-runner.js';

/** The command's default. */
const FAIL_ON: FailOn = 'error';

async function checkOnDisk(file: string, cacheFolder?: string): Promise<FileReport> {
  const cache = cacheFolder === undefined ? undefined : new CheckCache(cacheFolder);
  const settings = { anims: [], failOn: FAIL_ON, threads: 1, cache, onProgress: () => {} };
  return (await checkModels([{ file, ...(await findConfig(file)) }], settings)).files[0];
}

/** The command reads only the disk. */
async function checkDropped(file: string, drop: Drop): Promise<FileReport> {
  const found = await findDroppedConfig(file, drop);
  const own = await openFile({ ...(await openDroppedFile(file, drop)), corrections: found.config.humanoid });
  const { opened } = await withRequirements(own, found, { path: file, drop });
  const baseline = await new BaselineFinder({ drop }).find(file, found.path);
  return reportOn({ file, ...found }, await checkOpened(opened, ruleOptionsOf(found.config)), baseline).report;
}

const jobs = {
  /** `reads` are all that the verdict rests on, besides the config and the baseline. */
  async check(
    _context: unknown,
    { path, drop, cacheFolder }: FileSource & { readonly cacheFolder?: string },
  ): Promise<{ summary: FileSummary; reads: FileRead[] }> {
    const reads: FileRead[] = [];
    const noted = new Set<string>();
    const note = async ({ model, side }: Omit<FileRead, 'stamp'>): Promise<void> => {
      const key = JSON.stringify([model, side]);
      if (noted.has(key)) return;
      noted.add(key);
      reads.push({ model, side, stamp: await stampOf({ model, side }, new SideFiles(model)) });
    };
    try {
      const report = await (drop ? checkDropped(path, drop) : beforeReading.run(note, checkOnDisk, path, cacheFolder));
      return { summary: summariseFile(report, FAIL_ON), reads };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { summary: unreadable(reasonFor(path, error)), reads };
    }
  },
  /** It is empty for a file that cannot be read. The check says why. */
  async scene(_context: unknown, { path, drop }: FileSource): Promise<Uint8Array<ArrayBuffer>> {
    try {
      return pack(thumbnailSceneOf(await openFile(await (drop ? openDroppedFile(path, drop) : openModelFile(path)))));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return pack({ surfaces: [], images: [] } satisfies ThumbnailScene);
    }
  },
};
export type ProjectJobs = typeof jobs;

serveJobs(jobs, {});
