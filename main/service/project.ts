import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HTTPException } from 'hono/http-exception';
import { clamp } from '../../shared/math/clamp.js';
import { unreadable } from '../../shared/report/overview.js';
import { crashed, MAX_THREADS } from '../batch/check-file.js';
import type { Drop, FileSource } from '../files/dropped-file.js';
import { type FileRead, QUIET_MS, restat, sameStamps } from '../files/watch.js';
import type { JobRunner } from '../workers/job-runner.js';
import { RunnerPool } from '../workers/runner-pool.js';
import type { Events } from './events.js';
import { commonFolderOf, listModels } from './project-listing.js';
import type { Attention, ProjectChanges, ProjectFile, ProjectInfo } from './project-protocol.js';
import type { ProjectJobs } from './project-worker.js';

/** Half of the cores are left to the open character and the window. */
const CHECK_THREADS = Math.floor(clamp(availableParallelism(), 2, MAX_THREADS) / 2);
/** The page hears of changes no more often than this. */
const BATCH_MS = 200;
/** Between looks at the disk, the project rests this many times as long as the last look took. */
const REST_FACTOR = 10;
const [MIN_REST_MS, MAX_REST_MS] = [500, 10_000];

interface Entry {
  readonly path: string;
  file: ProjectFile;
  /** The project's revision when `file` last changed. */
  revision: number;
  /** As `listModels` gives them. */
  settings: string;
  /** The model itself comes first. */
  reads: readonly FileRead[];
  /** It changed between the last two looks, so an export may still be under way. */
  settling: boolean;
  /** The thread that is checking it. */
  runner?: JobRunner<ProjectJobs>;
}

/**
 * Many models, each checked as `rigscope check` would, and again when it or its config changes. Only a summary of each is
 * kept. One loop polls them all, so that a project of any size holds no watcher.
 */
export class Project {
  readonly info: ProjectInfo;
  readonly #root: string;
  readonly #entries = new Map<number, Entry>();
  readonly #lifetime = new AbortController();
  readonly #pool = new RunnerPool<ProjectJobs>('project');
  #errors: readonly string[] = [];
  #attention: Attention = { first: [], paused: false };
  #revision = 0;
  #nextId = 0;
  #checking = 0;
  #started: Promise<void> | undefined;
  #batch: NodeJS.Timeout | undefined;
  #lastScene: Promise<unknown> = Promise.resolve();

  /** `paths` are absolute files and folders or, with `drop`, the models inside it. */
  constructor(
    readonly paths: readonly string[],
    private readonly drop: Drop | undefined,
    private readonly events: Events,
    private readonly cacheFolder?: string,
  ) {
    this.#root = commonFolderOf(paths);
    this.info = { id: randomUUID(), name: posix.basename(this.#root) || 'Files' };
  }

  async changesSince(revision: number): Promise<ProjectChanges> {
    this.#started ??= this.#start();
    await this.#started;
    return {
      revision: this.#revision,
      ids: [...this.#entries.keys()],
      changed: [...this.#entries.values()].flatMap((entry) => (entry.revision > revision ? entry.file : [])),
      errors: this.#errors,
    };
  }

  attend(attention: Attention): void {
    this.#attention = attention;
    this.#checkNext();
  }

  sourceOf(id: number): FileSource {
    const entry = this.#entries.get(id);
    if (!entry) throw new HTTPException(404, { message: 'That file is no longer in the folder.' });
    return { path: entry.path, drop: this.drop };
  }

  /** One at a time, beside the checks, which take far longer. */
  sceneOf(id: number): Promise<Uint8Array<ArrayBuffer>> {
    const scene = this.#lastScene.then(() => this.#pool.lend((runner) => runner.run('scene', this.sourceOf(id))));
    this.#lastScene = scene.then(
      () => {},
      () => {},
    );
    return scene;
  }

  async close(): Promise<void> {
    this.#lifetime.abort();
    clearTimeout(this.#batch);
    await this.#pool.close();
  }

  async #start(): Promise<void> {
    if (this.drop) for (const path of this.paths) this.#add(path, '', [], 0);
    else {
      await this.#look();
      void this.#keepLooking();
    }
    this.#checkNext();
  }

  async #keepLooking(): Promise<void> {
    let rest = MIN_REST_MS;
    while (await sleep(rest, true, { ref: false, signal: this.#lifetime.signal }).catch(() => false)) {
      const start = performance.now();
      await this.#look();
      this.#checkNext();
      const isSettling = [...this.#entries.values()].some(({ settling }) => settling);
      rest = isSettling ? QUIET_MS : clamp((performance.now() - start) * REST_FACTOR, MIN_REST_MS, MAX_REST_MS);
    }
  }

  async #look(): Promise<void> {
    const { settings, errors } = await listModels(this.paths);
    const isFirst = this.#revision === 0;
    if (isFirst || errors.join() !== this.#errors.join()) this.#announce();
    this.#errors = errors;
    const known = new Map([...this.#entries.values()].map((entry) => [entry.path, entry]));
    for (const [path, entry] of known) {
      if (settings.has(path)) continue;
      this.#dropCheck(entry);
      this.#entries.delete(entry.file.id);
      this.#announce();
    }
    for (const [path, own] of settings) {
      const entry = known.get(path);
      const reads = entry?.reads ?? [{ model: path, side: null, stamp: '' }];
      const { now } = await restat(reads);
      const rewritten = !sameStamps(reads, now);
      const modified = !entry || rewritten ? ((await stat(path).catch(() => null))?.mtimeMs ?? 0) : entry.file.modified;
      if (!entry) {
        this.#add(path, own, now, modified).settling = !isFirst;
        continue;
      }
      entry.settling = rewritten;
      if (!rewritten && own === entry.settings) continue;
      this.#dropCheck(entry);
      Object.assign(entry, { settings: own, reads: now });
      this.#update(entry, { summary: null, modified, generation: entry.file.generation + Number(rewritten) });
    }
  }

  #add(path: string, settings: string, reads: readonly FileRead[], modified: number): Entry {
    const file = { id: this.#nextId++, name: path.slice(this.#root.length), generation: 0, modified, summary: null };
    const entry = { path, file, revision: this.#announce(), settings, reads, settling: false };
    this.#entries.set(file.id, entry);
    return entry;
  }

  #update(entry: Entry, changes: Partial<ProjectFile>): void {
    entry.file = { ...entry.file, ...changes };
    entry.revision = this.#announce();
  }

  /** Gives the next revision, of which the page will soon hear. */
  #announce(): number {
    this.#batch ??= setTimeout(() => {
      this.#batch = undefined;
      this.events.send({ type: 'project', id: this.info.id });
    }, BATCH_MS).unref();
    return ++this.#revision;
  }

  #checkNext(): void {
    const { first, paused } = this.#attention;
    while (!paused && this.#checking < CHECK_THREADS && !this.#lifetime.signal.aborted) {
      const entry = [...first.flatMap((id) => this.#entries.get(id) ?? []), ...this.#entries.values()].find(
        ({ file, settling, runner }) => !file.summary && !settling && !runner,
      );
      if (!entry) return;
      this.#checking++;
      void this.#pool
        .lend((runner) => this.#check(entry, runner))
        .finally(() => {
          this.#checking--;
          this.#checkNext();
        });
    }
  }

  async #check(entry: Entry, runner: JobRunner<ProjectJobs>): Promise<void> {
    entry.runner = runner;
    const { summary, reads } = await runner
      .run('check', { path: entry.path, drop: this.drop, cacheFolder: this.cacheFolder })
      .catch((error) => ({ summary: unreadable(crashed(error.cause ?? error).error), reads: [] }));
    if (entry.runner !== runner) return;
    entry.runner = undefined;
    entry.reads = [...entry.reads.slice(0, 1), ...reads.filter(({ model, side }) => side || model !== entry.path)];
    this.#update(entry, { summary });
  }

  /** Stops a check whose verdict would be out of date. */
  #dropCheck(entry: Entry): void {
    void entry.runner?.close();
    entry.runner = undefined;
  }
}
