// Where the files are that a config names: the master skeleton, and the clips that every character is checked in.

import { stat } from 'node:fs/promises';
import { basename, dirname, posix } from 'node:path';
import type { Config } from '../../shared/config/config.js';
import { ReadError } from '../../shared/errors.js';
import { MODEL_EXTENSIONS } from '../../shared/io/formats.js';
import { nearestTo } from '../../shared/suggest.js';
import type { Drop } from './dropped-file.js';
import { type FoundConfig, pathFrom } from './find-config.js';
import { beforeReading } from './watch.js';

const namedIn = ({ skeleton, clips }: Config): string[] => [...(skeleton === null ? [] : [skeleton]), ...clips];

export const pathIn = ({ path }: FoundConfig, named: string): string =>
  posix.join(dirname(path ?? '').replaceAll('\\', '/'), named.replaceAll('\\', '/'));

export const projectPathsOf = (found: FoundConfig): string[] =>
  namedIn(found.config).map((each) => pathIn(found, each));

/** Throws a ReadError for the first of them that is not there. */
export async function requireProjectFiles(found: FoundConfig, drop?: Drop): Promise<void> {
  for (const named of namedIn(found.config)) {
    const path = pathIn(found, named);
    // Also where it is missing, since its arrival changes the verdict.
    await beforeReading.getStore()?.({ model: path, side: null });
    if (drop ? drop.has(path) : await stat(path).catch(() => null)) continue;
    const what = `${named === found.config.skeleton ? 'The master skeleton' : 'The clip file'} "${named}"`;
    const config = found.path as string;
    if (drop) throw new ReadError(config, `${what} was not dropped with the model. Drop the project's folder.`);
    const { glob } = await import('tinyglobby');
    const pattern = `**/*.{${[...MODEL_EXTENSIONS, 'anim']}}`;
    const models = await glob(pattern, { cwd: dirname(config), caseSensitiveMatch: false, ignore: '**/node_modules' });
    const name = nearestTo(
      basename(path),
      models.map((model) => basename(model)),
    );
    const namesakes = models.filter((model) => basename(model) === name).sort();
    const near = nearestTo(named, namesakes) ?? namesakes.at(0);
    const hint = near ? `Did you mean "${near}"?` : "Its path starts from the config's folder.";
    throw new ReadError(pathFrom('.', config), `${what} is not there. ${hint}`);
  }
}
