import { type Command, Option } from 'commander';
import type { CheckArguments } from '../../check/run-check.js';
import { animOption, configOption, formatOption, parseCount, targetOption } from '../options.js';
import { shardOption } from '../shard.js';

export function register(program: Command): void {
  program
    .command('check')
    .description('find what will look wrong in the game')
    .argument('<paths...>', 'models, folders of them, or globs')
    .addOption(targetOption())
    .addOption(animOption())
    .addOption(configOption())
    .addOption(formatOption(['text', 'json', 'junit', 'html']))
    .option('--out <file>', 'write the report there instead of printing it')
    .addOption(
      new Option('--fail-on <severity>', 'the least severity that gives exit status 1')
        .choices(['error', 'warning'])
        .default('error'),
    )
    .addOption(shardOption())
    .option(
      '--jobs <count>',
      'threads in all; spare ones help within a file (default: one a core, up to 8)',
      parseCount,
    )
    .option('--verbose', 'in text, give info findings in full')
    .option('--waiver-text', "in text, add each finding's waiver, ready to paste into the config")
    .action(async (paths: string[], options: CheckArguments) => {
      const { runCheck } = await import('../../check/run-check.js');
      process.exitCode = await runCheck(paths, options);
    });
}
