import type { Command } from 'commander';
import type { SnapshotArguments } from '../../snapshot/run-snapshot.js';
import { animOption, configOption, formatOption, targetOption } from '../options.js';
import { rendererOption } from '../renderer-option.js';
import { shardOption } from '../shard.js';

export function register(program: Command): void {
  program
    .command('snapshot')
    .description('compare models with their approved pictures and poses')
    .argument('<paths...>', 'models, folders of them, or globs')
    .option('--dir <folder>', 'where approvals are kept', 'rigscope-snapshots')
    .option('--update', 'approve the models as they are now')
    .option('--reframe', 'with --update, choose the poses and cameras afresh')
    .addOption(targetOption())
    .addOption(animOption())
    .addOption(configOption())
    .addOption(formatOption(['text', 'json', 'junit', 'html']))
    .option('--out <file>', 'write the report there instead of printing it')
    .addOption(shardOption())
    .addOption(rendererOption())
    .action(async (paths: string[], options: SnapshotArguments) => {
      const { runSnapshot } = await import('../../snapshot/run-snapshot.js');
      process.exitCode = await runSnapshot(paths, options);
    });
}
