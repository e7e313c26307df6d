import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../../shared/errors.js';
import type { Clip } from '../../../shared/rig/clip.js';
import type { Rig } from '../../../shared/rig/rig.js';
import { loadRig } from '../../files/load-rig.js';
import { findClip, timeIn } from '../../library/pose.js';
import { curveList } from '../../report/curve-text.js';
import { type BakeOptions, bakeToFile, guardBake } from '../curve-bake.js';
import { type FoundCurves, findCurves, findRamp } from '../find-curves.js';
import { formatOption, parseNumber, printNotices } from '../options.js';

const FILE_HELP = 'a .anim, a .curves or a model';
const PROPERTY_HELP =
  'as in the file or the window, such as m_LocalPosition.x or "Position X"; a preset by index or name';

export function register(program: Command): void {
  const curve = program.command('curve').description('list, evaluate and bake animation curves');

  curve
    .command('list')
    .description('list the curves of a file by path and property')
    .argument('<file>', FILE_HELP)
    .option('--clip <name|index>', 'only this clip of a model')
    .addOption(formatOption(['text', 'json']))
    .action(async (file: string, options: { clip?: string; format: string }) => {
      const rig = await loadCurves(file);
      console.log(
        curveList(rig, options.clip === undefined ? rig.clips : [findClip(rig, options.clip)], options.format),
      );
    });

  withChannelOptions(curve.command('eval').description("print a curve's values, in the file's own space and units"))
    .argument('<file>', FILE_HELP)
    .requiredOption('--property <name>', PROPERTY_HELP)
    .requiredOption('--at <t1,t2,…>', 'the times, in seconds', parseTimes)
    .addOption(formatOption(['text', 'json']))
    .action(printValues);

  withChannelOptions(curve.command('bake').description('bake a curve, a colour or a ramp to a one-row texture'))
    .argument('[file]', FILE_HELP)
    .option('--property <name>', `${PROPERTY_HELP}; or a colour, such as m_Color`)
    .addOption(
      new Option(
        '--ramp <name>',
        "instead of a file, one of the window's colour ramps: weight, heat or stretch",
      ).conflicts(['path', 'property', 'clip']),
    )
    .requiredOption('--out <file>', '.png for 16-bit grey or 8-bit colour, .bin for 32-bit floats, or .json')
    .option('--error <amount>', "the largest error allowed (default: 0.1% of the curve's range)", parseNumber)
    .option('--width <texels>', 'use this width, whatever the error (default for a colour: 128)', parseNumber)
    .addOption(new Option('--unity', "bake as Unity's 128×1 TextureCurve does").conflicts(['error', 'width']))
    .addOption(
      new Option('--loop', 'as a looping TextureCurve; implies --unity')
        .implies({ unity: true })
        .conflicts(['error', 'width']),
    )
    .action(bake);
}

async function bake(
  file: string | undefined,
  { ramp, property, ...options }: Omit<ChannelOptions, 'property'> & BakeOptions & { ramp?: string; property?: string },
): Promise<void> {
  await guardBake(file, options.out);
  if (ramp !== undefined && file === undefined) await bakeToFile(await findRamp(ramp), options);
  else if (file !== undefined && property !== undefined)
    await bakeToFile((await loadChannel(file, { ...options, property })).found, options);
  else throw new InputError('Give a file and --property, or else --ramp.');
}

function withChannelOptions(command: Command): Command {
  return command
    .option('--path <path>', 'the animated object, as "curve list" prints it, or the end of that', '')
    .option('--clip <name|index>', 'which clip, when a model has several');
}

function parseTimes(text: string): number[] {
  try {
    return text.split(',').map(parseNumber);
  } catch {
    throw new InvalidArgumentError('Expected seconds with commas between them, such as 0,0.5,1.');
  }
}

async function printValues(file: string, options: ChannelOptions & { at: number[]; format: string }): Promise<void> {
  const { clip, found } = await loadChannel(file, options);
  if (found.curves.length > 1) throw new InputError(`${found.property} is a colour. Add .r, .g, .b or .a to its name.`);
  const times = options.at;
  const exact = times.map((time) => found.valueAt(timeIn(clip, { time })));
  const values = exact.map((value) => Number(value.toPrecision(7)));
  if (options.format === 'json') console.log(JSON.stringify({ times, values }));
  else console.log(times.map((time, at) => `${time}\t${values[at]}`).join('\n'));
}

interface ChannelOptions {
  readonly path: string;
  readonly property: string;
  readonly clip?: string;
}

async function loadCurves(file: string): Promise<Rig> {
  const { rig } = await loadRig(file, [], { requirements: false });
  // A Unity file's first notice says why no character moves, and none was expected to.
  printNotices({ ...rig, notices: rig.notices.slice(rig.clips[0]?.namedCurves ? 1 : 0) });
  return rig;
}

async function loadChannel(file: string, options: ChannelOptions): Promise<{ clip: Clip; found: FoundCurves }> {
  const rig = await loadCurves(file);
  if (options.clip === undefined && rig.clips.length > 1) {
    throw new InputError(
      `${rig.name} has ${rig.clips.length} clips. Choose one with --clip; "rigscope info" lists them.`,
    );
  }
  if (rig.clips.length === 0) throw new InputError(`${rig.name} has no clips.`);
  const clip = findClip(rig, options.clip ?? '0');
  return { clip, found: findCurves(rig, clip, options.path, options.property) };
}
