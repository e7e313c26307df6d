import type { Thresholds } from '../analysis/thresholds.js';
import type { BoneCorrections } from '../asset/asset.js';
import type { RuleId } from '../checks/catalogue.js';
import type { Severity } from '../checks/finding.js';
import { InputError, refuseNewerVersion } from '../errors.js';
import type { Requirements } from '../rig/requirements.js';
import { AS_AUTHORED } from '../skin/target.js';
import { ENGINES, findProfile, USUAL_ENGINE } from '../skin/targets/engines.js';
import type { TargetProfile } from '../skin/targets/profile.js';
import { describeIssues, describeSyntaxError } from './errors.js';
import { parseJoiningRepeats } from './keys.js';
import { CONFIG_VERSION, type CustomTarget, configSchema, type StoredSettings } from './schema.js';
import type { Waiver } from './waivers.js';

export const CONFIG_NAME = 'rigscope.config.json';

/** What may differ from file to file. */
export interface Settings extends Pick<Requirements, 'budgets' | 'requiredClips' | 'requiredMorphs'> {
  /** These two are paths from the config's folder. */
  readonly skeleton: string | null;
  readonly clips: readonly string[];
  /** Null is as authored. */
  readonly target: TargetProfile | null;
  readonly severities: Readonly<Partial<Record<RuleId, Severity | 'off'>>>;
  readonly thresholds: Partial<Thresholds>;
  /** The top's, then those of the overrides. */
  readonly humanoid: readonly BoneCorrections[];
}

/** A parsed rigscope.config.json. Plain data. */
export interface Config extends Settings {
  /** The custom targets alone. */
  readonly targets: readonly TargetProfile[];
  readonly waivers: readonly Waiver[];
  /** Empty in the config for one file, whose settings include those that match it. */
  readonly overrides: readonly Override[];
}

export interface Override {
  /** Globs, from the config's folder. */
  readonly files: readonly string[];
  readonly settings: StoredSettings;
}

export const DEFAULT_CONFIG: Config = {
  target: null,
  targets: [],
  severities: {},
  thresholds: {},
  humanoid: [],
  skeleton: null,
  clips: [],
  requiredClips: [],
  requiredMorphs: [],
  budgets: {},
  waivers: [],
  overrides: [],
};

/** Throws an InputError with the cause alone; the caller names the file. */
export function parseConfig(text: string): Config {
  // Before anything else, since a later version's keys would be taken for typing mistakes.
  refuseNewerVersion(parseJson(text), CONFIG_VERSION);
  const { data, error } = configSchema.safeParse(parseJoiningRepeats(text), { reportInput: true });
  if (error) {
    const problem = describeIssues(error.issues);
    throw new InputError(problem.startsWith('version is') ? `It needs "version": ${CONFIG_VERSION}.` : problem);
  }
  const targets: TargetProfile[] = [];
  for (const [id, custom] of Object.entries(data.targets ?? {})) {
    if ([AS_AUTHORED, ...ENGINES, ...targets].some((taken) => taken.id.toLowerCase() === id.toLowerCase())) {
      throw new InputError(`There already is a target "${id}". Give yours another id, and use "extends".`);
    }
    targets.push(customProfile(id, custom));
  }
  const overrides = (data.overrides ?? []).map(({ files, ...settings }) => ({ files: [files].flat(), settings }));
  const config = withSettings({ ...DEFAULT_CONFIG, targets, waivers: data.waivers ?? [], overrides }, data);
  // So that a mistake shows whichever files are read.
  for (const { settings } of overrides) withSettings(config, settings);
  return config;
}

/** The config for one file, which `matches` some globs. */
export const withOverrides = (config: Config, matches: (globs: readonly string[]) => boolean): Config =>
  config.overrides
    .filter(({ files }) => matches(files))
    .reduce<Config>((below, { settings }) => withSettings(below, settings), { ...config, overrides: [] });

/** Objects are merged key by key, and other values replaced. */
function withSettings(below: Config, stored: StoredSettings): Config {
  // Only an override names the files that it is for.
  const corrections = { bones: stored.humanoid, strict: !('version' in stored) } as BoneCorrections;
  return {
    ...below,
    target: chooseTarget(below, stored.target),
    severities: { ...below.severities, ...stored.severities },
    humanoid: stored.humanoid === undefined ? below.humanoid : [...below.humanoid, corrections],
    thresholds: { ...below.thresholds, ...stored.thresholds },
    skeleton: stored.skeleton === undefined ? below.skeleton : stored.skeleton,
    clips: stored.clips ?? below.clips,
    requiredClips: stored.requiredClips ?? below.requiredClips,
    requiredMorphs: stored.requiredMorphs ?? below.requiredMorphs,
    budgets: { ...below.budgets, ...stored.budgets },
  };
}

/** The target that the user asked for by id, or else the config's. */
export function chooseTarget(config: Config, id?: string): TargetProfile | null {
  return id === undefined ? config.target : findProfile(id, config.targets);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(describeSyntaxError(text, error));
  }
}

function customProfile(id: string, { extends: baseId, ...own }: CustomTarget): TargetProfile {
  const base = baseId === undefined ? USUAL_ENGINE : findProfile(baseId);
  if (!base) throw new InputError(`targets.${id} cannot extend "${baseId}", which is not an engine.`);
  // What the user states holds for every format, so it outranks an importer's own value too.
  const formats = Object.entries(base.formats).map(([format, values]) => [
    format,
    Object.fromEntries(Object.entries(values).filter(([key]) => !(key in own))),
  ]);
  return { ...base, id, label: id, ...own, formats: Object.fromEntries(formats) };
}
