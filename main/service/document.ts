import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { Events } from './events.js';
import { JobRunner, type OnProgress, type StartWorker } from './job-runner.js';
import type { JobInput, JobName, JobOutput } from './jobs.js';
import type { FileSource } from './load-jobs.js';
import type { DocumentInfo } from './protocol.js';

/** One open file. Its Asset and Rig live in its worker. */
export class Document {
  readonly id: string = randomUUID();
  readonly name: string;
  #revision = 1;
  #runner: JobRunner;

  constructor(
    readonly source: FileSource,
    readonly events: Events,
    startWorker: StartWorker,
  ) {
    this.name = basename(source.path);
    this.#runner = new JobRunner(this.name, startWorker());
  }

  get info(): DocumentInfo {
    return { id: this.id, name: this.name, revision: this.#revision, watched: !this.source.drop };
  }

  run<Name extends JobName>(name: Name, input: JobInput<Name>, onProgress?: OnProgress): Promise<JobOutput<Name>> {
    return this.#runner.run(name, input, onProgress);
  }

  load(onProgress: OnProgress): Promise<{ clipsOnly: boolean }> {
    return this.run('load', this.source, onProgress);
  }

  async attach(source: FileSource, onProgress: OnProgress): Promise<void> {
    await this.run('attach', source, onProgress);
    this.#revision++;
  }

  model(): Promise<Uint8Array<ArrayBuffer>> {
    return this.run('model', this.info);
  }

  close(): Promise<void> {
    return this.#runner.close();
  }
}
