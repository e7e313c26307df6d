import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { NODE_FOLDER } from '../files/locations.js';
import { type CheckJob, type CheckOutcome, checkFile, crashed } from './check-file.js';

/**
 * Outcomes in the jobs' order, however they finish. Each file has one thread, which is the caller's own if there is
 * only one, and a share of the threads that are left over.
 */
export async function runJobs(
  jobs: readonly CheckJob[],
  threads: number,
  onProgress: (finished: number) => void,
): Promise<CheckOutcome[]> {
  const lanes = Math.min(threads, jobs.length);
  const outcomes: CheckOutcome[] = [];
  let next = 0;
  let finished = 0;
  const runLane = async (): Promise<void> => {
    const thread = lanes > 1 ? new CheckThread() : null;
    while (next < jobs.length) {
      const at = next++;
      const job = { ...jobs[at], threads: Math.floor(threads / lanes) };
      outcomes[at] = await (thread ? thread.check(job) : checkFile(job));
      onProgress(++finished);
    }
    await thread?.stop();
  };
  await Promise.all(Array.from({ length: lanes }, runLane));
  return outcomes;
}

/** A worker that is replaced when it dies, as it does on running out of memory, so that it costs one file. */
class CheckThread {
  #worker: Worker | null = null;

  async check(job: CheckJob): Promise<CheckOutcome> {
    this.#worker ??= new Worker(join(NODE_FOLDER, 'check-worker.js'));
    this.#worker.postMessage(job);
    try {
      return (await once(this.#worker, 'message'))[0];
    } catch (error) {
      await this.stop();
      return crashed(error);
    }
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
    this.#worker = null;
  }
}
