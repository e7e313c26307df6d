import { type Command, InvalidArgumentError } from 'commander';
import type { DiffArguments } from '../diff/run-diff.js';
import { animOption, configOption, formatOption, parseNumber, targetOption } from '../options.js';

function parseShare(text: string): number {
  const share = parseNumber(text);
  // Below this, float32 rounding alone would be a difference.
  if (share < 1e-6 || share > 1) throw new InvalidArgumentError('Expected a share from 0.000001 to 1, such as 0.001.');
  return share;
}

export function register(program: Command): void {
  program
    .command('diff')
    .description('show what changed between two versions of a character, and how far the skin moves')
    .argument('<old>', 'the earlier model')
    .argument('<new>', 'the later model')
    .addOption(targetOption())
    .addOption(animOption())
    .addOption(configOption())
    .addOption(formatOption(['text', 'json', 'html']))
    .option('--out <file>', 'write the report there instead of printing it')
    .option(
      '--tolerance <share>',
      "how far skin may move, as a share of the model's size (default: 0.0002)",
      parseShare,
    )
    .action(async (oldPath: string, newPath: string, options: DiffArguments) => {
      const { runDiff } = await import('../diff/run-diff.js');
      process.exitCode = await runDiff(oldPath, newPath, options);
    });
}
