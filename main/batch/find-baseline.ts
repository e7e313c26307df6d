import { readFile, stat } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import type { BaselineEntry } from '../../shared/config/baseline.js';
import { BASELINE_NAME, type Baseline, parseBaseline } from '../../shared/config/baseline-file.js';
import { fileKey } from '../../shared/config/waivers.js';
import { InputError, ReadError } from '../../shared/errors.js';
import { getOrInsert } from '../../shared/groups.js';
import type { Drop } from '../files/dropped-file.js';
import { causeOf, pathFrom } from '../files/find-config.js';
import { foldersUpFrom } from '../files/nearest-config.js';

/** Some 400,000 findings. */
const MAX_BYTES = 64 << 20;

/** A model's part of a baseline. */
export interface FoundBaseline {
  readonly path: string;
  readonly entries: readonly BaselineEntry[];
}

/** Reads each baseline once, so make one for a run. A faulty baseline is a ReadError. */
export class BaselineFinder {
  readonly #read = new Map<string, Promise<Baseline | null>>();

  /** With `drop`, paths are those inside it. `given` is the baseline for every model, or false for none. */
  constructor(private readonly source: { readonly drop?: Drop; readonly given?: string | false } = {}) {}

  /**
   * The first that lists the model: the one beside its config, and then those from its own folder upwards. So a config
   * or a baseline that is added further down hides nothing. A model that none lists has the place where it would go.
   */
  async find(model: string, configPath: string | null): Promise<FoundBaseline | null> {
    const { drop, given } = this.source;
    if (given === false) return null;
    const above = foldersUpFrom(dirname(drop ? model : resolve(model)));
    const folders = configPath === null ? above : [dirname(configPath), ...above];
    const paths = given === undefined ? folders.map((folder) => join(folder, BASELINE_NAME)) : [resolve(given)];
    let unlisted: FoundBaseline | null = null;
    for (const [at, path] of paths.entries()) {
      const baseline = await getOrInsert(this.#read, path, () => readBaseline(path, drop));
      if (!baseline) continue;
      const entries = baseline.files.get(listedName(baseline, nameIn(path, model)));
      if (entries) return { path, entries };
      if (configPath === null || at === 0) unlisted ??= { path, entries: [] };
    }
    return unlisted;
  }
}

/** A model's path as the baseline at `path` gives it. Composed, since macOS may spell it either way. */
export const nameIn = (path: string, model: string): string => pathFrom(dirname(path), model).normalize();

const namesByKey = new WeakMap<Baseline, Map<string, string>>();

/** The name itself, unless the baseline has it only in another spelling, such as a waiver may use. */
export function listedName(baseline: Baseline, name: string): string {
  if (baseline.files.has(name)) return name;
  const names = getOrInsert(
    namesByKey,
    baseline,
    () => new Map([...baseline.files.keys()].map((each) => [fileKey(each), each])),
  );
  return names.get(fileKey(name)) ?? name;
}

/** The window asks anew for each file of a project. */
let lastRead: { readonly text: string; readonly baseline: Baseline } | undefined;

/** Null where there is none. */
export async function readBaseline(path: string, drop?: Drop): Promise<Baseline | null> {
  const dropped = drop?.get(path.replaceAll(sep, '/'));
  const file = drop ? dropped : await stat(path).catch(() => null);
  if (!file) return null;
  try {
    if (file.size > MAX_BYTES) throw new InputError('A baseline can be at most 64 MiB.');
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await (dropped?.arrayBuffer() ?? readFile(path)));
    if (lastRead?.text !== text) lastRead = { text, baseline: parseBaseline(text) };
    return lastRead.baseline;
  } catch (error) {
    throw new ReadError(pathFrom('.', path), causeOf(error));
  }
}
