import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  CAMERA_NAMES,
  OVERLAY_NAMES,
  type OverlayName,
  RAMPS_NAMES,
  type Size,
  VIEW_NAMES,
} from '../../../shared/picture.js';
import type { RenderArguments } from '../../headless/run-render.js';
import { parseCount, parseNumber } from '../options.js';
import { addPoseOptions } from '../pose-options.js';
import { rendererOption } from '../renderer-option.js';

function parseCamera(text: string): RenderArguments['camera'] {
  const name = CAMERA_NAMES.find((known) => known === text);
  if (name) return name;
  const [yaw, pitch = 0, ...surplus] = text.split(',').map((angle) => (angle.trim() ? Number(angle) : Number.NaN));
  if (Number.isFinite(yaw) && Math.abs(pitch) <= 90 && surplus.length === 0) return { yaw, pitch };
  throw new InvalidArgumentError(
    `Expected ${CAMERA_NAMES.join(', ')}, or YAW,PITCH in degrees with a pitch from -90 to 90, such as 45,20.`,
  );
}

function parseOverlays(text: string, earlier: readonly OverlayName[] = []): OverlayName[] {
  const names = text.split(',').flatMap((typed) => {
    const name = OVERLAY_NAMES.find((known) => known === typed.trim());
    if (name || typed === 'none') return name ?? [];
    throw new InvalidArgumentError(`Expected none, or some of ${OVERLAY_NAMES.join(', ')} with commas between.`);
  });
  return [...earlier, ...names];
}

function parseSize(text: string): Size {
  const [, width, height = width] = /^(\d+)(?:[x×](\d+))?$/i.exec(text) ?? [];
  if (Number(width) >= 16 && Number(height) >= 16) return { width: Number(width), height: Number(height) };
  throw new InvalidArgumentError('Expected WIDTHxHEIGHT in pixels, each 16 or more, such as 1280x720.');
}

const between = (least: number, most: number) => (text: string) => {
  const value = parseNumber(text);
  if (value < least || value > most) throw new InvalidArgumentError(`Expected a number from ${least} to ${most}.`);
  return value;
};

export function register(program: Command): void {
  addPoseOptions(program.command('render').description('draw a pose, or a contact sheet of a clip, as PNG'))
    .argument('<file>', 'the model')
    .requiredOption('--out <file.png>', 'where to write')
    .addOption(new Option('--bind', 'the bind pose').conflicts(['clip', 'time', 'frame', 'sheet']))
    .addOption(new Option('--view <view>', 'how to shade the skin').choices(VIEW_NAMES).default('shaded'))
    .option('--joint <name|index>', 'the joint to mark, and whose weights --view weights shows')
    .option('--overlay <names>', `none, or some of ${OVERLAY_NAMES.join(',')} (default: grid)`, parseOverlays)
    .addOption(new Option('--ramps <colours>', 'for weights and heat maps').choices(RAMPS_NAMES).default('spectrum'))
    .option('--camera <name|yaw,pitch>', `${CAMERA_NAMES.join(', ')}, or degrees`, parseCamera)
    .option('--focus <name|index>', 'frame what this joint moves, instead of the whole model')
    .option('--zoom <factor>', 'move closer (above 1) or back off (below 1)', between(0.01, 1000))
    .addOption(
      new Option('--projection <kind>', 'default: orthographic along an axis').choices(['perspective', 'orthographic']),
    )
    .option('--size <WxH>', 'in pixels (default: 1024x1024, or 280x320 for each cell of a sheet)', parseSize)
    .option('--scale <factor>', 'multiply the size, text and lines included', between(1, 4), 1)
    .addOption(
      new Option('--sheet', 'a contact sheet of the clip (default: the range of motion)').conflicts(['time', 'frame']),
    )
    .option('--cells <count>', 'pictures on the sheet (default: 12, or every step of the range of motion)', parseCount)
    .option('--columns <count>', 'cells in a row of the sheet', parseCount)
    .option('--follow', "move the sheet's camera over the ground with the body")
    .addOption(rendererOption())
    .action(async (file: string, options: RenderArguments) => {
      const { runRender } = await import('../../headless/run-render.js');
      await runRender(file, options);
    });
}
