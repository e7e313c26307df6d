import { stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { CONFIG_NAME } from '../../shared/config/config.js';

/** Looks from an absolute folder upwards. The folder that holds the config is the model's project. */
export async function nearestConfigPath(folder: string): Promise<string | null> {
  const path = join(folder, CONFIG_NAME);
  if (await stat(path).catch(() => null)) return path;
  return dirname(folder) === folder ? null : nearestConfigPath(dirname(folder));
}

/** A folder and all above it, nearest first. */
export const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];

export interface ConfigChoice {
  /** The path of the config to use for every file, in place of each one's nearest. */
  readonly config?: string;
  /** The path of a newer export of the model, whose corrections it takes as far as it has their joints. */
  readonly versionOf?: string;
  /** False leaves out what the config adds for the checks: its clips, master skeleton, budgets and required names. */
  readonly requirements?: boolean;
}
