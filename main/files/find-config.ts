import { readFile, stat } from 'node:fs/promises';
import { dirname, join, posix, relative, resolve, sep, win32 } from 'node:path';
import type { BoneCorrections } from '../../shared/asset/asset.js';
import {
  CONFIG_NAME,
  type Config,
  chooseTarget,
  DEFAULT_CONFIG,
  parseConfig,
  withOverrides,
} from '../../shared/config/config.js';
import type { Waiver } from '../../shared/config/waivers.js';
import { InputError, messageOf, ReadError } from '../../shared/errors.js';
import type { Drop } from './dropped-file.js';
import { matchesGlobs } from './globs.js';
import { afterReading } from './inputs.js';
import { type ConfigChoice, nearestConfigPath } from './nearest-config.js';

export interface FoundConfig {
  /** Absolute. Null where there is none, and `config` holds the defaults. */
  readonly path: string | null;
  readonly config: Config;
}

export type RuleOptions = Pick<Config, 'target' | 'severities' | 'thresholds'>;

/** What the rules need of a config. `targetId` overrides its target. */
export function ruleOptionsOf(config: Config, targetId?: string): RuleOptions {
  return { target: chooseTarget(config, targetId), severities: config.severities, thresholds: config.thresholds };
}

const MAX_BYTES = 16 << 20;

/**
 * The config nearest a model, looking from its folder upwards, or the one `given`, with the model's overrides applied.
 * A faulty one is a ReadError. Pass one `cache` for a run over many models; without it the disk is read again.
 */
export async function findConfig(
  model: string,
  given?: string,
  cache: Map<string, Promise<FoundConfig>> = new Map(),
): Promise<FoundConfig> {
  const once = (path: string, load: () => Promise<FoundConfig>): Promise<FoundConfig> => {
    const found = cache.get(path) ?? load();
    cache.set(path, found);
    return found;
  };
  const nearest = async (folder: string): Promise<FoundConfig> => {
    const path = await nearestConfigPath(folder);
    return path === null ? { path, config: DEFAULT_CONFIG } : once(path, () => readConfig(path));
  };
  const folder = dirname(resolve(model));
  const found =
    given === undefined ? once(folder, () => nearest(folder)) : once(given, () => readConfig(resolve(given)));
  const own = forModel(await found, model);
  // Waivers bear on no load. They apply to its findings.
  afterReading.getStore()?.({ model, part: 'config', digest: JSON.stringify({ ...own.config, waivers: [] }) });
  return own;
}

function forModel({ path, config }: FoundConfig, model: string): FoundConfig {
  return { path, config: withOverrides(config, (globs) => matchesGlobs(waiverFileOf(path, model), globs)) };
}

/** What its config lays over a file's humanoid map. */
export async function findCorrections(
  model: string,
  { config, versionOf = model }: ConfigChoice,
): Promise<readonly BoneCorrections[]> {
  const { humanoid } = (await findConfig(versionOf, config)).config;
  return resolve(versionOf) === resolve(model) ? humanoid : humanoid.map((layer) => ({ ...layer, strict: false }));
}

/** A model's path as a waiver in the config at `configPath` must give it. */
export const waiverFileOf = (configPath: string | null, model: string): string =>
  configPath === null ? model : pathFrom(dirname(configPath), model);

/** The config that was found, or else the place for one: beside the model. */
export const configPathFor = ({ path }: FoundConfig, model: string): string =>
  path ?? join(dirname(model), CONFIG_NAME);

/** With forward slashes on every system. */
export const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, '/');

/** The config nearest a model among files that were uploaded with it, by their paths inside the drop. */
export async function findDroppedConfig(model: string, drop: Drop): Promise<FoundConfig> {
  for (let folder = posix.dirname(model); ; folder = posix.dirname(folder)) {
    const path = posix.join(folder, CONFIG_NAME);
    const blob = drop.get(path);
    if (blob) return forModel(await readConfig(path, blob), model);
    if (posix.dirname(folder) === folder) return { path: null, config: DEFAULT_CONFIG };
  }
}

/** Every file that is loaded asks for its config, and a project's may hold thousands of waivers. */
let lastRead: (FoundConfig & { readonly text: string }) | undefined;

async function readConfig(path: string, dropped?: Blob): Promise<FoundConfig> {
  try {
    if ((dropped ?? (await stat(path))).size > MAX_BYTES) throw new InputError('A config can be at most 16 MiB.');
    const bytes = await (dropped?.arrayBuffer() ?? readFile(path));
    // Decoding strictly keeps a name saved in a local code page from silently matching nothing.
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    if (lastRead?.path !== path || lastRead.text !== text) {
      const config = parseConfig(text);
      lastRead = {
        path,
        text,
        config: { ...config, waivers: config.waivers.map((waiver) => withDirectPath(waiver, path)) },
      };
    }
    return { path, config: lastRead.config };
  } catch (error) {
    throw new ReadError(pathFrom('.', path) || '.', causeOf(error));
  }
}

/** Waivers are matched as text, and "a//b", "a/../b" and a way out of the folder and back in each name a file. */
function withDirectPath(waiver: Waiver, configPath: string): Waiver {
  if (waiver.file === undefined || win32.isAbsolute(waiver.file)) return waiver;
  const model = join(dirname(configPath), waiver.file.replaceAll('\\', '/'));
  return { ...waiver, file: waiverFileOf(configPath, model) || '.' };
}

export function causeOf(error: unknown): string {
  if (error instanceof InputError) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'There is no such file.';
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'It is not UTF-8 text. Save it as UTF-8.';
  return `It could not be read (${messageOf(error)}).`;
}
