import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { ReadError } from '../../../shared/errors.js';
import { printable } from '../../../shared/text.js';
import { startBrowserHost } from '../../browser/host.js';
import { openLink } from '../../browser/open-link.js';
import { findElectron } from '../../electron/find-electron.js';
import { whyNotStarted } from '../../electron/why-not-started.js';
import { cacheFolder, PACKAGE_FOLDER } from '../../files/locations.js';
import { printError } from '../options.js';

export function register(program: Command): void {
  program
    .command('view')
    .description('open models in the desktop app, or in the browser where Electron is not installed')
    .argument('[files...]', 'models, or folders of them')
    .option('--browser', 'use the browser even where Electron is installed')
    .option('--no-open', 'print the URL and keep serving')
    .action(async (files: string[], options: { browser?: boolean; open: boolean }) => {
      const paths = files.map((file) => resolve(file));
      const missing = paths.find((path) => !existsSync(path));
      if (missing) throw new ReadError(basename(missing), 'There is no such file.');
      if (options.open && !options.browser) {
        const obstacle = await runDesktopApp(paths);
        if (!obstacle) return;
        console.error(obstacle);
      }
      await serve(paths, options.open);
    });
}

/** Runs until the app quits. Gives what to tell the user when it cannot run. */
async function runDesktopApp(paths: readonly string[]): Promise<string | null> {
  const electron = findElectron();
  if (!electron) return "Electron's binary is not installed, so Rigscope opens in the browser.";
  // Editors built on Electron leave this set in their terminals, and it would turn the app into plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const app = spawn(electron, [PACKAGE_FOLDER, ...paths], { stdio: 'inherit', env });
  const [status, signal] = await once(app, 'exit').catch(() => [1, null]);
  if (status === 0 || signal === 'SIGINT' || signal === 'SIGTERM') return null;
  return `Electron could not run here, so Rigscope opens in the browser.\n${whyNotStarted(electron) ?? ''}`.trim();
}

async function serve(paths: readonly string[], open: boolean): Promise<void> {
  const { url, oneTimeUrl, service } = await startBrowserHost({ cacheFolder: cacheFolder() });
  console.log(url);
  process.once('SIGINT', () => {
    const unsaved = service.documents.list().find((document) => document.unsaved);
    if (unsaved) console.error(printable(`${unsaved.name} has unsaved edits. Press Ctrl+C again to discard them.`));
    else process.kill(process.pid, 'SIGINT');
  });
  if (open) {
    console.error('Press Ctrl+C to stop.');
    // Other accounts can list the browser's arguments for as long as it runs.
    void openLink(oneTimeUrl).then(
      (opened) => opened || console.error('No browser started. Open the link above in one.'),
    );
  }
  if (paths.length === 0) return;
  for (const error of (await service.showPaths(paths)).errors) printError(error);
}
