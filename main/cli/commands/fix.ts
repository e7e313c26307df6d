import { type Command, Option } from 'commander';
import type { FixArguments } from '../fix/run-fix.js';
import { configOption, targetOption } from '../options.js';

export function register(program: Command): void {
  program
    .command('fix')
    .description('repair a model, and keep everything else in it')
    .argument('<file>', 'the model')
    .requiredOption('--out <file>', 'where to write: a .glb, .vrm or .gltf, which may be the model itself')
    .addOption(
      new Option(
        '--rule <id>',
        "apply this rule's repair, even if it guesses; can be repeated (default: all that do not guess)",
      ).argParser((id, earlier: readonly string[] = []) => [...earlier, id]),
    )
    .addOption(
      new Option('--mirror-from <side>', "for weight-asymmetry: the character's side to copy").choices([
        'left',
        'right',
      ]),
    )
    .addOption(targetOption())
    .addOption(configOption())
    .action(async (file: string, options: FixArguments) => {
      const { runFix } = await import('../fix/run-fix.js');
      await runFix(file, options);
    });
}
