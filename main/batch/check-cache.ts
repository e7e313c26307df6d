// Keeps the outcomes of checks, by the content of all that each one read. docs/ci.md says what users may rely on.
//
// Only a load can tell which side files a model has, so an outcome takes two entries. The first, found by the job and
// the model's bytes, lists what the load read. Reading that again gives the key of the second, which is the outcome.
// That key covers the list too, so a list that is out of date can only cause a miss.

import { basename, join, resolve } from 'node:path';
import type { ModelFile } from '../../shared/asset/asset.js';
import { InputError } from '../../shared/errors.js';
import { getOrInsert } from '../../shared/groups.js';
import { buildId } from '../files/build-id.js';
import { CacheStore } from '../files/cache-store.js';
import { type FoundConfig, findConfig } from '../files/find-config.js';
import { type Input, withInputs } from '../files/inputs.js';
import { openModelFile, sha256Of } from '../files/model-file.js';
import { projectPathsOf } from '../files/project-paths.js';
import type { CheckedFile, CheckJob, CheckOutcome } from './check-file.js';

const CACHE_VERSION = 1;

/** `file` counts a job's files. No path is stored, so that an entry serves a checkout in any folder. */
type Read = readonly [file: number, part: Input['part']];

interface JobIdentity {
  /** The paths that the job may read, the model's first. */
  readonly files: readonly string[];
  /** All that bears on the outcome and is not read from them. */
  readonly key: string;
}

function identify({ path, anims, loadOptions = {}, ...rules }: CheckJob, found: FoundConfig): JobIdentity {
  const { pieces = [], config, requirements = true, ...options } = loadOptions;
  const roles = [[path], pieces, anims, projectPathsOf(found)];
  // Findings quote the names of files, and a model that is one of its config's clip files is not added to itself.
  const names = roles.map((paths) => paths.map((each) => [basename(each), resolve(each) === resolve(path)]));
  return { files: roles.flat(), key: JSON.stringify([buildId(), names, requirements, options, rules]) };
}

const keyOf = (...parts: unknown[]): string => sha256Of(JSON.stringify(parts));

/** Reads each file once, so make one for a run. */
export class CheckCache {
  readonly #store: CacheStore;
  readonly #configs = new Map<string, Promise<FoundConfig>>();
  readonly #digests = new Map<string, Promise<string | undefined>>();
  #warned = false;

  /** `warn` hears of the first outcome that could not be kept. */
  constructor(
    folder: string,
    private readonly warn: (message: string) => void = () => {},
  ) {
    this.#store = new CacheStore(join(folder, `check-v${CACHE_VERSION}`));
  }

  /** It reads files as the load did, so `beforeReading` hears of all that the outcome rests on. */
  async find(job: CheckJob, found: FoundConfig): Promise<CheckOutcome | undefined> {
    const { files, key } = identify(job, found);
    const opened = new Map<string, Promise<ModelFile>>();
    const readAgain = async (path: string, part: Input['part']): Promise<unknown> => {
      if (part === 'config') return findConfig(path, job.loadOptions?.config, this.#configs);
      const file = await getOrInsert(opened, path, () => openModelFile(path));
      return part && file.readSideFile(part.reference, part.kind);
    };
    const digestOf = ([file, part]: Read): Promise<string | undefined> =>
      getOrInsert(this.#digests, JSON.stringify([files[file], part]), async () => {
        // A failure is either part of the digest or leaves none, and the check will then report it.
        const { inputs } = await withInputs(() => readAgain(files[file], part).catch(() => {}));
        return inputs.find((input) => JSON.stringify(input.part) === JSON.stringify(part))?.digest;
      });

    const reads = await this.#store.get<Read[]>(keyOf(key, await digestOf([0, null])));
    if (!reads) return undefined;
    const digests: (string | undefined)[] = [];
    for (const read of reads) digests.push(await digestOf(read));
    return this.#store.get(keyOf(key, reads, digests));
  }

  /** `inputs` are what the check itself read, which need not be what is on disk by now. */
  async keep(job: CheckJob, found: FoundConfig, { outcome, inputs }: CheckedFile): Promise<void> {
    // What stopped a check, or part of one, may be the machine's fault, such as a lack of memory.
    if (!inputs || 'error' in outcome || outcome.result.incomplete) return;
    const { files, key } = identify(job, found);
    // The config changed during the run, and named another file.
    if (inputs.some(({ model }) => !files.includes(model))) return;
    const own = files.flatMap((path, file) =>
      inputs.flatMap(({ model, part, digest }) => (model === path ? { read: [file, part] as Read, digest } : [])),
    );
    // What changed between two readings stays listed with both digests, which no later state can match.
    const distinct = [...new Map(own.map((input) => [JSON.stringify(input), input])).values()];
    const [reads, digests] = [distinct.map(({ read }) => read), distinct.map(({ digest }) => digest)];
    try {
      await this.#store.set(keyOf(key, reads, digests), outcome);
      await this.#store.set(keyOf(key, own.find(({ read }) => read[1] === null)?.digest), reads);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!this.#warned) this.warn(`The cache is not being kept. ${error.message}`);
      this.#warned = true;
    }
  }
}
