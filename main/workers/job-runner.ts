// Runs named functions in a worker thread: `JobRunner` is the caller's end, and `serveJobs` the worker's.
import { join } from 'node:path';
import { type MessagePort, parentPort, Worker, type WorkerOptions } from 'node:worker_threads';
import { InputError, messageOf, ReadError } from '../../shared/errors.js';
import { WORKER_FOLDER } from '../files/locations.js';

/** `fraction` runs from 0 to 1. */
export type OnProgress = (stage: string, fraction: number) => void;

/** Takes a part of a job's result, ahead of the whole. */
export type OnPart<Part = never> = (part: Part) => void;

/** A job that returns a bare Uint8Array transfers its buffer, which so crosses threads without a copy. */
export type JobTable<Context = never> = Record<string, (context: Context, input: never) => unknown>;
export type JobInput<Jobs extends JobTable, Name extends keyof Jobs> = Parameters<Jobs[Name]>[1];
export type JobOutput<Jobs extends JobTable, Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

type JobReply = { readonly id: number } & (
  | { readonly type: 'progress'; readonly stage: string; readonly fraction: number }
  | { readonly type: 'part'; readonly part: unknown }
  | { readonly type: 'done'; readonly output: unknown }
  | { readonly type: 'failed'; readonly message: string; readonly isInputError: boolean }
);

/** A sweep reports every frame, which is far more than a progress bar can show. */
const MIN_PROGRESS_STEP = 0.01;

/** Starts the build of main/…/NAME-worker.ts. */
export const spawnWorker = (name: string, options?: WorkerOptions): Worker =>
  new Worker(join(WORKER_FOLDER, `${name}-worker.js`), options);

/** Runs jobs one at a time, in the order asked. `context` lasts between jobs, and gets each job's callbacks. */
export function serveJobs<Context extends { progress?: OnProgress; sendPart?: OnPart<unknown> }>(
  jobs: JobTable<Context>,
  context: Context,
): void {
  const port = parentPort as MessagePort;
  const reply = (message: JobReply, transfer: ArrayBuffer[] = []): void => port.postMessage(message, transfer);
  let queue = Promise.resolve();
  port.on('message', ({ id, name, input }: { id: number; name: string; input: never }) => {
    queue = queue.then(async () => {
      let last = { stage: '', fraction: 0 };
      context.progress = (stage, fraction) => {
        if (stage === last.stage && fraction - last.fraction < MIN_PROGRESS_STEP) return;
        last = { stage, fraction };
        reply({ id, type: 'progress', stage, fraction });
      };
      context.sendPart = (part) => reply({ id, type: 'part', part });
      try {
        const output = await jobs[name](context, input);
        reply({ id, type: 'done', output }, output instanceof Uint8Array ? [output.buffer as ArrayBuffer] : []);
      } catch (error) {
        reply({ id, type: 'failed', message: messageOf(error), isInputError: error instanceof InputError });
      }
    });
  });
}

interface PendingJob {
  resolve(output: unknown): void;
  reject(error: Error): void;
  readonly onProgress: OnProgress | undefined;
  readonly onPart: OnPart | undefined;
}

/** If the worker dies, every job rejects with a ReadError for `fileName`, whose `cause` is the worker's own error. */
export class JobRunner<Jobs extends JobTable> {
  readonly #pending = new Map<number, PendingJob>();
  #nextId = 0;
  #lastJob: Promise<unknown> = Promise.resolve();
  #ended: Error | null = null;

  constructor(
    private readonly fileName: string,
    private readonly worker: Worker,
  ) {
    worker.on('message', (reply: JobReply) => this.#receive(reply));
    worker.on('error', (error: NodeJS.ErrnoException) =>
      this.#end(
        error.code === 'ERR_WORKER_OUT_OF_MEMORY'
          ? 'Rigscope ran out of memory on this file.'
          : `Work on this file stopped unexpectedly (${messageOf(error)}). Open it again.`,
        error,
      ),
    );
    worker.on('exit', () => this.#end('Work on this file stopped unexpectedly. Open it again.'));
  }

  /** Whether the thread is gone, by a crash or by `close`. */
  get ended(): boolean {
    return this.#ended !== null;
  }

  run<Name extends keyof Jobs>(
    name: Name,
    input: JobInput<Jobs, Name>,
    onProgress?: OnProgress,
    onPart?: OnPart,
  ): Promise<JobOutput<Jobs, Name>> {
    if (this.#ended) return Promise.reject(this.#ended);
    const job = new Promise<JobOutput<Jobs, Name>>((resolve, reject) => {
      const id = this.#nextId++;
      this.worker.postMessage({ id, name, input });
      this.#pending.set(id, { resolve, reject, onProgress, onPart });
    });
    this.#lastJob = job.catch(() => {});
    return job;
  }

  /** Stops the thread, even in the middle of a job, and frees all that it holds. */
  async close(): Promise<void> {
    this.#end('The file was closed.');
    await this.worker.terminate();
  }

  /** Lets the jobs already asked for finish first. */
  closeWhenIdle(): Promise<void> {
    return this.#lastJob.then(() => this.close());
  }

  #receive(reply: JobReply): void {
    const job = this.#pending.get(reply.id);
    if (reply.type === 'progress') {
      job?.onProgress?.(reply.stage, reply.fraction);
      return;
    }
    if (reply.type === 'part') {
      job?.onPart?.(reply.part as never);
      return;
    }
    this.#pending.delete(reply.id);
    if (reply.type === 'done') job?.resolve(reply.output);
    else
      job?.reject(reply.isInputError ? new InputError(reply.message) : new Error(`${this.fileName}: ${reply.message}`));
  }

  #end(reason: string, cause?: Error): void {
    this.#ended ??= new ReadError(this.fileName, reason, { cause });
    for (const job of this.#pending.values()) job.reject(this.#ended);
    this.#pending.clear();
  }
}
