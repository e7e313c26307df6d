import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import type { AnalysisWorkers } from '../../shared/analysis/analysis.js';
import type { SharedSweep } from '../../shared/analysis/sweep/sweep.js';
import type { Validation, ValidatorInput } from '../../shared/analysis/validator/run.js';
import { spawnWorker } from './job-runner.js';
import { type SharedClip, shareClip } from './shared-clips.js';

export type SweepTask =
  { readonly sweep: SharedSweep; readonly clips: readonly SharedClip[] } | { readonly input: ValidatorInput };

/** Shared memory is slower to copy out of, so only an array too large to give each thread its own goes there. */
const MAX_COPIED_BYTES = 4e6;

/** Each worker holds its own posed copy of the skin, some 100 MB a million vertices, so a huge one has fewer. */
const MAX_HELD_VERTICES = 2e6;

/** The worker threads of one check. Each starts when first needed. */
export class SweepWorkers implements AnalysisWorkers {
  readonly #workers: Worker[] = [];

  constructor(private readonly count: number) {}

  async validate(input: ValidatorInput): Promise<Validation> {
    const worker = this.#worker(0);
    const buffers = [...new Set(input.resources.values())].map((bytes) => bytes.buffer);
    worker.postMessage({ input } satisfies SweepTask, buffers);
    return (await once(worker, 'message'))[0];
  }

  share(sweep: SharedSweep): void {
    const { rig } = sweep.plan;
    const parts = rig.parts.map((part) => ({
      ...part,
      geometry: { ...withShared(part.geometry), influences: withShared(part.geometry.influences) },
    }));
    const plan = { ...sweep.plan, rig: { ...rig, parts } };
    const frames = sweep.frames.map(({ clip, time }) => ({ clip: clip && shareClip(clip).clip, time }));
    const clips = [...new Set(sweep.frames.map(({ clip }) => clip))].flatMap((clip) => (clip ? shareClip(clip) : []));
    const task: SweepTask = { sweep: { ...sweep, plan, frames, input: withShared(sweep.input) }, clips };
    const vertices = plan.sizes.reduce((sum, size) => sum + size, 0);
    const count = Math.min(this.count, Math.ceil(MAX_HELD_VERTICES / vertices));
    for (let at = 0; at < count; at++) this.#worker(at).postMessage(task);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }

  #worker(at: number): Worker {
    // The caller does what a dead worker leaves of a sweep, and `validate` listens for the error itself.
    this.#workers[at] ??= spawnWorker('sweep', { execArgv: [] }).on('error', () => {});
    return this.#workers[at];
  }
}

/** A copy of the object, with its large typed arrays in shared memory. */
function withShared<T extends object>(data: T): T {
  const entries = Object.entries(data).map(([key, value]) => {
    if (!ArrayBuffer.isView(value) || value.byteLength <= MAX_COPIED_BYTES) return [key, value];
    const shared = new SharedArrayBuffer(value.byteLength);
    new Uint8Array(shared).set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    return [key, Reflect.construct(value.constructor, [shared])];
  });
  return Object.fromEntries(entries);
}
