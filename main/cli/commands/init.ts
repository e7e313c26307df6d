import { existsSync } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { version } from '../../../package.json';
import { CONFIG_NAME } from '../../../shared/config/config.js';
import { CONFIG_VERSION } from '../../../shared/config/schema.js';
import { InputError } from '../../../shared/errors.js';
import { AS_AUTHORED } from '../../../shared/skin/target.js';
import { ENGINES, findProfile } from '../../../shared/skin/targets/engines.js';
import { printable } from '../../../shared/text.js';
import { pathFrom } from '../../files/find-config.js';
import { foldersUpFrom, nearestConfigPath } from '../../files/nearest-config.js';
import { whyNotWritten } from '../../files/write-file.js';

export function register(program: Command): void {
  program
    .command('init')
    .description('write a starting config for a folder, and print the CI step')
    .argument('[folder]', 'the folder that holds the characters', '.')
    .option('--target <id>', `the game's engine: ${ENGINES.map(({ id }) => id).join(', ')}`, AS_AUTHORED.id)
    .action(runInit);
}

async function runInit(given: string, options: { readonly target: string }): Promise<void> {
  const target = (findProfile(options.target) ?? AS_AUTHORED).id;
  if (!(await stat(given).catch(() => null))?.isDirectory()) throw new InputError(`There is no folder "${given}".`);
  const folder = resolve(given);
  const path = join(folder, CONFIG_NAME);
  const shown = pathFrom('.', path);
  const existing = await nearestConfigPath(folder);
  if (existing === path) throw new InputError(`${shown} is there already, and is left as it is.`);
  if (existing !== null) {
    throw new InputError(
      `${pathFrom('.', existing)} already applies to that folder, and a new config would hide its settings and waivers. Give it "overrides" instead.`,
    );
  }
  const config = { version: CONFIG_VERSION, target, severities: {}, overrides: [], waivers: [] };
  await writeFile(path, `${JSON.stringify(config, null, 2)}\n`, { flag: 'wx' }).catch((error: unknown) => {
    throw new InputError(`${shown} could not be written. ${whyNotWritten(error)}`);
  });

  // A workflow's steps start at the top of the repository.
  const root = foldersUpFrom(folder).find((each) => existsSync(join(each, '.git'))) ?? '.';
  const [here, inCi] = ['.', root].map((from) => shellWord(pathFrom(from, folder) || '.'));
  const lines = [
    `Wrote ${shown}.`,
    '',
    'See what is there today. Then record it, so that only new or grown findings fail:',
    '',
    `  rigscope check ${here}`,
    `  rigscope check ${here} --update-baseline`,
    '',
    'Commit the config, the baseline and the tarball from "npm pack". In GitHub Actions, add these steps:',
    '',
    `      - run: npm install -g ./tools/rigscope-${version}.tgz`,
    '      - run: |',
    `          rigscope check ${inCi} --format github --summary "$GITHUB_STEP_SUMMARY"`,
  ];
  console.log(lines.map(printable).join('\n'));
}

/** A path as one argument in a POSIX shell. A workflow would expand "${{" even inside quotes. */
function shellWord(path: string): string {
  const word = path.replace(/^-/, './-');
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''").replaceAll('{{', "{''{")}'`;
}
