import { InputError } from '../../shared/errors.js';
import { JobRunner, type JobTable, spawnWorker } from './job-runner.js';

/** A thread that has had no job for this long gives its memory back. */
const IDLE_MS = 10_000;

/** Threads for jobs that leave nothing behind. It has as many as its callers use at once. */
export class RunnerPool<Jobs extends JobTable> {
  /** Each with the timer that will end it, if it is idle. */
  readonly #runners = new Map<JobRunner<Jobs>, NodeJS.Timeout | undefined>();
  #closed = false;

  /** `worker` is as `spawnWorker` takes it. */
  constructor(private readonly worker: string) {}

  /** Calls `use` at once, with an idle thread or a new one. A thread that dies or is closed is not lent again. */
  async lend<T>(use: (runner: JobRunner<Jobs>) => Promise<T>): Promise<T> {
    if (this.#closed) throw new InputError('It was closed.');
    const idle = [...this.#runners].find(([runner, timer]) => timer && !runner.ended);
    clearTimeout(idle?.[1]);
    const runner = idle?.[0] ?? new JobRunner<Jobs>('The check', spawnWorker(this.worker));
    this.#runners.set(runner, undefined);
    try {
      return await use(runner);
    } finally {
      const end = (): void => {
        this.#runners.delete(runner);
        void runner.close();
      };
      this.#runners.set(runner, setTimeout(end, IDLE_MS).unref());
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#runners.keys()].map((runner) => runner.close()));
  }
}
