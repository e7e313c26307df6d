import type { Command } from 'commander';
import { humanoidOf } from '../../../shared/humanoid/map/humanoid.js';
import { loadRig } from '../../files/load-rig.js';
import { humanoidText } from '../../report/humanoid-text.js';
import { configOption, formatOption } from '../options.js';

export function register(program: Command): void {
  program
    .command('humanoid')
    .description('print which joint is which bone of a humanoid')
    .argument('<file>', 'the model, or a file of clips')
    .addOption(formatOption(['text', 'json']))
    .addOption(configOption())
    .action(async (file: string, options: { format: string; config?: string }) => {
      const { rig } = await loadRig(file, [], { config: options.config, requirements: false });
      const humanoid = humanoidOf(rig);
      const json = { version: 1, basis: humanoid?.basis ?? null, bones: humanoid?.bones ?? {} };
      console.log(options.format === 'json' ? JSON.stringify(json, null, 2) : humanoidText(rig, humanoid));
    });
}
