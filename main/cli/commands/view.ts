import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('view')
    .description('open models in the window')
    .argument('[files...]', 'models, or folders of them')
    .option('--browser', 'use the browser even where the desktop app is installed')
    .option('--no-open', 'print the URL and keep serving')
    .action(async (files: string[]) => {
      const { startBrowserHost } = await import('../../browser/host.js');
      console.log((await startBrowserHost({ paths: files })).url);
    });
}
