// Which models a project has, and which settings each is checked under.
import { basename, resolve, sep } from 'node:path';
import { fileKey, type Waiver } from '../../shared/config/waivers.js';
import { messageOf } from '../../shared/errors.js';
import { getOrInsert, groupBy } from '../../shared/groups.js';
import { MODEL_EXTENSIONS } from '../../shared/io/formats.js';
import { extensionOf } from '../../shared/text.js';
import { expandPaths } from '../batch/expand-paths.js';
import { BaselineFinder } from '../batch/find-baseline.js';
import { type FoundConfig, findConfig, waiverFileOf } from '../files/find-config.js';
import { sha256Of } from '../files/model-file.js';

export interface Listing {
  /** By model: what changes whenever its config or baseline does in a way that bears on it. */
  readonly settings: ReadonlyMap<string, string>;
  readonly errors: readonly string[];
}

/** The models that `rigscope check` would take for each of these absolute paths. */
export async function listModels(paths: readonly string[]): Promise<Listing> {
  const settings = new Map<string, string>();
  const errors: string[] = [];
  const configs = new Map<string, Promise<FoundConfig>>();
  const baselines = new BaselineFinder({});
  const settingsOf = async (model: string): Promise<string> => {
    const found = await findConfig(model, undefined, configs);
    return JSON.stringify([ownPartOf(found, model), (await baselines.find(model, found.path))?.entries ?? []]);
  };
  for (const path of paths) {
    const models = await expandPaths([path]).catch((error) => void errors.push(messageOf(error)));
    for (const model of models ?? []) {
      // A path that leads nowhere comes back as it is.
      if (resolve(model) === path && !MODEL_EXTENSIONS.includes(extensionOf(path))) {
        errors.push(`The folder ${basename(path)} is no longer there.`);
        continue;
      }
      settings.set(model, sha256Of(await settingsOf(model).catch(messageOf)));
    }
  }
  return { settings, errors };
}

const waiversByFile = new WeakMap<readonly Waiver[], Map<string | undefined, Waiver[]>>();

/** Accepting a finding in one file must not have a thousand checked again. */
function ownPartOf({ path, config }: FoundConfig, model: string): object {
  const byFile = getOrInsert(waiversByFile, config.waivers, () =>
    groupBy(config.waivers, ({ file }) => file && fileKey(file)),
  );
  const waivers = [byFile.get(undefined), byFile.get(fileKey(waiverFileOf(path, model)))];
  return { ...config, waivers };
}

/** The deepest folder that is, or holds, each of these paths. It has forward slashes, and ends with one unless empty. */
export function commonFolderOf(paths: readonly string[]): string {
  const [first, ...others] = paths.map((path) => path.replaceAll(sep, '/').replace(/\/$/, '').split('/'));
  const shared = first.findIndex((name, at) => others.some((names) => names[at] !== name));
  return first
    .slice(0, shared < 0 ? undefined : shared)
    .map((name) => `${name}/`)
    .join('');
}
