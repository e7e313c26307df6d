// Options and output that several commands share.

import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Rig } from '../../shared/rig/rig.js';
import { ENGINES } from '../../shared/skin/targets/engines.js';
import { printable } from '../../shared/text.js';
import type { LoadOptions } from '../files/load-rig.js';

export function parseNumber(text: string): number {
  const value = Number(text);
  if (text.trim() === '' || !Number.isFinite(value)) throw new InvalidArgumentError('Expected a number, such as 1.5.');
  return value;
}

export function parseCount(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number, 1 or more.');
  return Number(text);
}

/** Its value is an id for `chooseTarget`, which needs the model's config. */
export function targetOption(): Option {
  const ids = ENGINES.map(({ id }) => id).join(', ');
  return new Option('--target <id>', `skin as this engine does: ${ids}, one from the config, or authored`);
}

export function configOption(): Option {
  return new Option('--config <file>', 'the config to use (default: the nearest rigscope.config.json above the model)');
}

/** Parses an option that can be repeated. */
export const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function animOption(): Option {
  return new Option('--anim <file>', 'attach the clips of another file; can be repeated').argParser(collect);
}

export function withOption(): Option {
  return new Option('--with <file>', "put another file's meshes on the skeleton; can be repeated").argParser(collect);
}

export function hideOption(): Option {
  const help = 'leave out a piece, a mesh or a group of meshes, as NAME or FILE/NAME; can be repeated';
  return new Option('--hide <name>', help).argParser(collect);
}

/** Only `check` wants the config's clips and master. */
export const loadOptionsOf = ({ with: pieces, hide, config }: ModelArguments): LoadOptions => ({
  pieces,
  hide,
  config,
  requirements: false,
});

/** The files besides the model that a command reads, which its output must not replace. */
export const addedFilesOf = ({ anim = [], with: pieces = [] }: ModelArguments): string[] => [...anim, ...pieces];

export function outsideImagesOption(): Option {
  return new Option('--outside-images', "let images from outside the model's folder and project into what is written");
}

/** The first format is the default. */
export function formatOption(formats: readonly string[]): Option {
  return new Option('--format <format>', 'how to print the result').choices(formats).default(formats[0]);
}

export interface ModelArguments {
  readonly target?: string;
  readonly anim?: readonly string[];
  readonly with?: readonly string[];
  readonly hide?: readonly string[];
  readonly config?: string;
  readonly outsideImages?: boolean;
}

export type ReportArguments = ModelArguments & { readonly out?: string };

export function addReportOptions(command: Command, formats: readonly string[]): Command {
  for (const option of [targetOption(), animOption(), configOption(), formatOption(formats)]) command.addOption(option);
  return command
    .option('--out <file>', 'write the report there instead of printing it')
    .addOption(outsideImagesOption());
}

export function printNotices(rig: Rig): void {
  for (const notice of rig.notices) console.error(printable(`${rig.name}: ${notice}`));
}

export function rendererOption(): Option {
  return new Option('--renderer <renderer>', 'the back end').choices(['webgl2', 'webgpu']).default('webgl2');
}

export const printError = (message: string): void => console.error(printable(`rigscope: ${message}`));
