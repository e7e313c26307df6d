import { type Command, InvalidArgumentError, Option } from 'commander';
import type { BakeCommandOptions } from '../curve/bake.js';
import type { ChannelOptions } from '../curve/find-channel.js';
import { formatOption, parseNumber } from '../options.js';

const FILE_HELP = 'a .anim, a .curves or a model';

export function register(program: Command): void {
  const curve = program.command('curve').description('list, evaluate and bake animation curves');

  curve
    .command('list')
    .description('list the curves of a file by path and property')
    .argument('<file>', FILE_HELP)
    .option('--clip <name|index>', 'only this clip of a model')
    .addOption(formatOption(['text', 'json']))
    .action(async (file: string, options: { clip?: string; format: string }) => {
      await (await import('../curve/list.js')).listCurves(file, options);
    });

  withChannelOptions(curve.command('eval').description("print a curve's values, in the file's own space and units"))
    .requiredOption('--at <t1,t2,…>', 'the times, in seconds', parseTimes)
    .addOption(formatOption(['text', 'json']))
    .action(async (file: string, options: ChannelOptions & { at: number[]; format: string }) => {
      await (await import('../curve/evaluate.js')).printValues(file, options);
    });

  withChannelOptions(curve.command('bake').description('bake a curve to a one-row texture'))
    .requiredOption('--out <file>', '.png for 16-bit grey, .bin for 32-bit floats, or .json')
    .option('--error <amount>', "the largest error allowed (default: 0.1% of the curve's range)", parseNumber)
    .option('--width <texels>', 'use this width, whatever the error', parseNumber)
    .addOption(new Option('--unity', "bake as Unity's 128×1 TextureCurve does").conflicts(['error', 'width']))
    .addOption(
      new Option('--loop', 'as a looping TextureCurve; implies --unity')
        .implies({ unity: true })
        .conflicts(['error', 'width']),
    )
    .action(async (file: string, options: BakeCommandOptions) => {
      await (await import('../curve/bake.js')).bakeToFile(file, options);
    });
}

function withChannelOptions(command: Command): Command {
  return command
    .argument('<file>', FILE_HELP)
    .option('--path <path>', 'the animated object, as "curve list" prints it, or the end of that', '')
    .requiredOption('--property <name>', 'such as m_LocalPosition.x or rotation.w; for a preset, its index')
    .option('--clip <name|index>', 'which clip, when a model has several');
}

function parseTimes(text: string): number[] {
  try {
    return text.split(',').map(parseNumber);
  } catch {
    throw new InvalidArgumentError('Expected seconds with commas between them, such as 0,0.5,1.');
  }
}
