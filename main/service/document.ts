import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { BoneCorrections } from '../../shared/asset/asset.js';
import { InputError, messageOf, ReadError } from '../../shared/errors.js';
import type { Drop, FileSource } from '../files/dropped-file.js';
import { type FileRead, FileWatch, restat, stayUnchanged } from '../files/watch.js';
import { type JobInput, type JobOutput, JobRunner, type OnProgress } from '../workers/job-runner.js';
import type { DocumentJobs } from './document-worker.js';
import { EditLog, type FileEdit, type LoggedEdit } from './edit-log.js';
import type { Events } from './events.js';
import type { ReadResult } from './load-jobs.js';
import type { DocumentInfo, EditOutcome, Exported, SaveRequest } from './protocol.js';
import { faultOf, settleTimeFor, wasRewritten } from './re-export.js';
import type { StartWorker } from './spare-workers.js';

type Runner = JobRunner<DocumentJobs>;

/** A file of the document, and its last successful load. */
interface LoadedFile {
  readonly source: FileSource;
  readonly result: ReadResult;
}

/** The model is file 0, and each clip file or piece has the number of the edit that adds it. */
type LoadedFiles = ReadonlyMap<number, LoadedFile>;
const MODEL = 0;

interface Reread {
  readonly files: LoadedFiles;
  readonly log: EditLog;
  readonly fault: string | null;
  readonly settleMs: number;
}

/** One open file. Its Asset and Rig live in its worker, and are read again when its files change. */
export class Document {
  readonly id: string = randomUUID();
  readonly name: string;
  /** For a drop: its files, with the config as the window has left it. */
  configDrop: Drop | undefined;
  #revision = 1;
  #generation = 1;
  #runner: Runner;
  /** The worker that is reading a re-export. It replaces `#runner` only if all goes well. */
  #candidate: Runner | null = null;
  #files: LoadedFiles = new Map();
  /** The files as last read, where that did not replace `#files`. Only a change from these is news. */
  #lastRead: LoadedFiles = new Map();
  #changes: Promise<unknown> = Promise.resolve();
  readonly #lifetime = new AbortController();
  /** Aborts when the document is closed. */
  readonly closing: AbortSignal = this.#lifetime.signal;
  #log = new EditLog();
  #changedOnDisk: DocumentInfo['changedOnDisk'] = null;
  /** The last GLB exported. */
  #exportedGlb: Pick<Exported, 'sha256' | 'edits'> | null = null;
  /** The worker that is being started in place of one that died. */
  #restarting: Promise<void> | null = null;
  readonly #watch = new FileWatch(() => this.#enqueue(() => this.#reload(false)));

  constructor(
    readonly source: FileSource,
    private readonly events: Events,
    private readonly startWorker: StartWorker,
  ) {
    this.name = basename(source.path);
    this.configDrop = source.drop;
    this.#runner = new JobRunner(this.name, startWorker());
  }

  get info(): DocumentInfo {
    return {
      id: this.id,
      name: this.name,
      revision: this.#revision,
      generation: this.#generation,
      undos: this.#log.applied.length,
      redos: this.#log.undone.length,
      watched: !this.source.drop,
      unsaved: this.#log.unsaved,
      changedOnDisk: this.#changedOnDisk,
    };
  }

  /** A job fails if the worker dies under it. The next one starts a new worker, in the same state. */
  async run<Name extends keyof DocumentJobs>(
    name: Name,
    input: JobInput<DocumentJobs, Name>,
    onProgress?: OnProgress,
  ): Promise<JobOutput<DocumentJobs, Name>> {
    if (this.#runner.ended && !this.closing.aborted && this.#files.size > 0) {
      this.#restarting ??= this.#restartWorker().finally(() => (this.#restarting = null));
      await this.#restarting;
    }
    return this.#runner.run(name, input, onProgress);
  }

  /** Makes, undoes or redoes an edit: `next` is given the log as it is when the edit leaves the queue. */
  edit(generation: number, next: (log: EditLog) => EditLog): Promise<EditOutcome> {
    return this.#change(async (revision) => {
      // Edits name vertices and keys by number, so they fit only the files that they were made on.
      if (generation !== this.#generation)
        throw new ReadError(this.name, 'It has just been reloaded, so that edit was not made.');
      return this.#adopt(next(this.#log), revision);
    });
  }

  /** Gives the model these corrections to its humanoid map. It is no edit: the config holds them. */
  correct(corrections: readonly BoneCorrections[]): Promise<void> {
    return this.#change(async (revision) => {
      const log = this.#log.afterRetargeting();
      await this.run('correct', { corrections, edits: log.applied, revision });
      // The page then takes on the shorter log.
      if (log !== this.#log) this.#generation++;
      this.#log = log;
    });
  }

  /** The bytes to save, with every change that was asked for before. */
  export(request: SaveRequest): Promise<Exported> {
    return this.#enqueue(async () => {
      const exported = await this.run('save', request);
      if (request.format === 'glb') this.#exportedGlb = { sha256: exported.sha256, edits: exported.edits };
      return exported;
    });
  }

  /** Call once a file that holds these edits has been written. */
  markSaved(edits: readonly number[]): void {
    this.#log.markSaved(edits);
  }

  /** Clips that were opened along with the model are no work of the user's, and so nothing to ask about. */
  markOpened(): void {
    this.markSaved(this.#log.applied.map(({ number }) => number));
  }

  /** Reads the files again, discarding the edits that do not outlast that. */
  revert(): Promise<void> {
    return this.#enqueue(() => this.#reload(true));
  }

  /** Reads the files again if the config now names others than it did. */
  followProject(paths: readonly string[]): Promise<void> {
    return this.#enqueue(async () => {
      const { projectReads = [] } = (this.#lastRead.get(MODEL) ?? this.#files.get(MODEL))?.result ?? {};
      if (!this.source.drop && `${projectReads.map(({ model }) => model)}` !== `${paths}`) await this.#reload(false);
    });
  }

  async load(onProgress: OnProgress): Promise<{ clipsOnly: boolean }> {
    const result = await this.run('load', { source: this.source, revision: this.#revision }, onProgress);
    this.#keep(MODEL, this.source, result);
    this.#watch.follow(this.closing.aborted ? [] : readsOf(this.#files));
    return result;
  }

  /** Adds another file's clips or meshes, as an edit. */
  add(edit: FileEdit, onProgress: OnProgress): Promise<void> {
    return this.#change(async (revision) => {
      const log = this.#log.with(edit);
      const { number } = log.applied[log.applied.length - 1];
      this.#keep(number, edit.source, await this.run('readAdded', { ...edit, number }, onProgress));
      await this.#adopt(log, revision);
    });
  }

  async close(): Promise<void> {
    this.#lifetime.abort();
    this.#watch.follow([]);
    await Promise.all([this.#runner.close(), this.#candidate?.close()]);
  }

  /** Makes the next revision, after every change and reload that is already queued. */
  #change<T>(apply: (revision: number) => Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      const result = await apply(this.#revision + 1);
      this.#revision++;
      return result;
    });
  }

  #enqueue<T>(task: () => Promise<T>): Promise<T> {
    const done = this.#changes.then(task);
    this.#changes = done.catch(() => {});
    return done;
  }

  #keep(number: number, source: FileSource, result: ReadResult): void {
    if (result.error) throw new InputError(result.error);
    this.#files = new Map(this.#files).set(number, { source, result });
  }

  async #adopt(log: EditLog, revision: number): Promise<EditOutcome> {
    const outcome = await this.run('setEdits', { edits: log.applied, revision });
    const [before, now] = [this.#log, log].map(({ applied }) =>
      filesIn(new Map([...this.#files, ...this.#lastRead]), applied),
    );
    this.#log = log;
    this.#files = filesIn(this.#files, [...log.applied, ...log.undone]);
    if (now.size !== before.size && !this.closing.aborted) this.#watch.follow(readsOf(now));
    // What kept the files from being read again may be gone: the last curve edit, or a broken clip file.
    const unblocked = this.#changedOnDisk?.fault ? now.size < before.size : !log.blocksReload;
    if (this.#changedOnDisk && unblocked) void this.#enqueue(() => this.#reload(false));
    return outcome;
  }

  async #restartWorker(): Promise<void> {
    const runner = new JobRunner<DocumentJobs>(this.name, this.startWorker());
    try {
      const { files, fault } = await this.#readAgain(runner, () => this.#log);
      const isRewritten = ([number, { result }]: [number, LoadedFile]): boolean =>
        wasRewritten(result, files.get(number)?.result ?? result);
      if (fault || [...filesIn(this.#files, this.#log.applied)].some(isRewritten)) {
        throw new ReadError(
          this.name,
          'Work on this file stopped unexpectedly, and it has changed since. Open it again.',
        );
      }
      await runner.run('setEdits', { edits: this.#log.applied, revision: this.#revision });
      this.#runner = runner;
    } finally {
      if (this.#runner !== runner || this.closing.aborted) await runner.close();
    }
  }

  async #reload(discardingEdits: boolean): Promise<void> {
    if (this.closing.aborted) return;
    const runner = new JobRunner<DocumentJobs>(this.name, this.startWorker());
    this.#candidate = runner;
    // Saved over its source, the model holds the attached clips and pieces itself.
    const logFor = ({ hashes }: ReadResult): EditLog =>
      this.#log.afterReload(hashes.at(0)?.sha256 === this.#exportedGlb?.sha256 ? this.#exportedGlb?.edits : []);
    const { files, log, fault, settleMs } = await this.#readAgain(runner, logFor, true);
    const reads = readsOf(files);
    // If the files change meanwhile, the watch sees that and this load is silently dropped.
    const settled = await stayUnchanged(reads, fault ? 0 : settleMs);
    this.#candidate = null;
    if (this.closing.aborted) return;
    if (settled && !fault && (discardingEdits || !this.#log.blocksReload)) {
      this.#log = log;
      void this.#runner.closeWhenIdle();
      this.#runner = runner;
      this.#files = files;
      this.#lastRead = new Map();
      this.#revision++;
      this.#generation++;
      this.#changedOnDisk = null;
      this.#exportedGlb = null;
      this.events.send({ type: 'changed', document: this.info });
    } else {
      void runner.close();
      if (settled) this.#noteNotReloaded(files, fault);
    }
    this.#watch.follow(reads);
  }

  #noteNotReloaded(files: LoadedFiles, fault: string | null): void {
    const isSame = !fault && hashesOf(files) === hashesOf(filesIn(this.#files, this.#log.applied));
    if (isSame) this.#files = new Map([...this.#files, ...files]);
    this.#lastRead = files;
    this.#changedOnDisk = isSame ? null : { fault };
    const document = this.info;
    if (fault) this.events.send({ type: 'reload-failed', document, error: fault });
    else this.events.send({ type: isSame ? 'restored' : 'reload-held', document });
  }

  /** Reads the model, then the added files of the log that `logFor` gives for it. With `apply`, as the next revision. */
  async #readAgain(runner: Runner, logFor: (model: ReadResult) => EditLog, apply = false): Promise<Reread> {
    const files = new Map<number, LoadedFile>();
    const revision = this.#revision + 1;
    let settleMs = 0;
    try {
      const model = await runner.run('load', { source: { ...this.source, drop: this.configDrop }, revision });
      const log = logFor(model);
      const edits = [...log.applied, ...log.undone];
      for (const [number, { source, result: before }] of filesIn(this.#files, edits)) {
        const type = edits.find((edit) => edit.number === number)?.type === 'dress' ? 'dress' : 'attach';
        const result = number === MODEL ? model : await runner.run('readAdded', { type, source, number });
        files.set(number, { source, result });
        const fault = faultOf(before, result);
        if (fault && (number === MODEL || wasRewritten(before, result))) return { files, log, fault, settleMs };
        // A clip file or piece that is gone, or no longer fits the model, must not hold the model back.
        if (fault) await runner.run('leaveOut', { type, number, fault });
        settleMs = Math.max(settleMs, settleTimeFor(before, result));
      }
      if (apply) await runner.run('setEdits', { edits: log.applied, revision });
      return { files, log, fault: null, settleMs };
    } catch (error) {
      // The worker died. The same files would end the next one too, so they count as read.
      for (const [number, { source, result }] of filesIn(this.#files, this.#log.applied))
        files.set(number, {
          source,
          result: {
            ...result,
            reads: (await restat(result.reads)).now,
            projectReads: (await restat(result.projectReads ?? [])).now,
          },
        });
      return { files, log: this.#log, fault: messageOf(error), settleMs };
    }
  }
}

/** The model, and the files that these edits add. */
function filesIn(files: LoadedFiles, edits: readonly LoggedEdit[]): LoadedFiles {
  const numbers = new Set([MODEL, ...edits.map(({ number }) => number)]);
  return new Map([...files].filter(([number]) => numbers.has(number)));
}

const readsOf = (files: LoadedFiles): FileRead[] =>
  [...files.values()].flatMap(({ result }) => [...result.reads, ...(result.projectReads ?? [])]);

const hashesOf = (files: LoadedFiles): string =>
  [...files.values()]
    .flatMap(({ result }) => result.hashes.map(({ name, sha256 }) => `${name} ${sha256}`))
    .sort()
    .join();
