import type { FoundConfig } from '../files/find-config.js';
import { JobRunner, spawnWorker } from '../workers/job-runner.js';
import type { CheckCache } from './check-cache.js';
import { type CheckedFile, type CheckJob, type CheckOutcome, checkFile, crashed } from './check-file.js';
import type { CheckJobs } from './check-worker.js';

export interface RunSettings {
  readonly threads: number;
  readonly cache?: CheckCache;
  readonly onProgress: (finished: number) => void;
}

/** Enough to hash one file while the next are read. Each holds its files in memory. */
const LOOKUPS_AT_ONCE = 3;

/**
 * Outcomes in the jobs' order, however they finish. Each file that the cache does not have gets one thread, which is
 * the caller's own if there is only one, and an equal part of the threads that are left over.
 */
export async function runJobs(
  jobs: readonly CheckJob[],
  configs: readonly FoundConfig[],
  { threads, cache, onProgress }: RunSettings,
): Promise<CheckOutcome[]> {
  const outcomes: CheckOutcome[] = [];
  let finished = 0;
  const finish = (at: number, outcome: CheckOutcome): void => {
    outcomes[at] = outcome;
    onProgress(++finished);
  };

  if (cache) {
    await drain(jobs.keys(), Math.min(threads, LOOKUPS_AT_ONCE), async (queue) => {
      for (const at of queue) {
        const outcome = await cache.find(jobs[at], configs[at]);
        if (outcome) finish(at, outcome);
      }
    });
  }

  const left = [...jobs.keys()].filter((at) => !outcomes[at]);
  const poolSize = Math.min(threads, left.length);
  await drain(left.values(), poolSize, async (queue) => {
    let runner: JobRunner<CheckJobs> | undefined;
    for (const at of queue) {
      const job = { ...jobs[at], threads: Math.floor(threads / poolSize), recordInputs: cache !== undefined };
      // A worker that dies, as it does on running out of memory, costs one file and is replaced.
      if (poolSize > 1 && (!runner || runner.ended)) runner = new JobRunner('The check', spawnWorker('check'));
      const checked: CheckedFile = await (runner
        ?.run('check', job)
        .catch((error) => ({ outcome: crashed(error.cause ?? error) })) ?? checkFile(job));
      await cache?.keep(jobs[at], configs[at], checked);
      finish(at, checked.outcome);
    }
    await runner?.close();
  });
  return outcomes;
}

/** Has `count` consumers take from one queue. */
async function drain<T>(
  queue: IterableIterator<T>,
  count: number,
  consume: (queue: Iterable<T>) => Promise<void>,
): Promise<void> {
  await Promise.all(Array.from({ length: count }, () => consume(queue)));
}
