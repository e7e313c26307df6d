import type { Command } from 'commander';
import { summarise } from '../../../shared/inspect/summary.js';
import { loadRig } from '../../files/load-rig.js';
import { infoText } from '../../report/info-text.js';
import { formatOption, loadOptionsOf, type ModelArguments, withOption } from '../options.js';

export function register(program: Command): void {
  program
    .command('info')
    .description("print a model's size, meshes, clips and each skin's slot-to-node table")
    .argument('<file>', 'the model')
    .addOption(withOption())
    .addOption(formatOption(['text', 'json']))
    .action(async (file: string, options: ModelArguments & { format: string }) => {
      const summary = summarise((await loadRig(file, [], loadOptionsOf(options))).rig);
      console.log(options.format === 'json' ? JSON.stringify({ version: 1, ...summary }, null, 2) : infoText(summary));
    });
}
