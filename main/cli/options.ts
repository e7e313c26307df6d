// Options and output that several commands share.
import { InvalidArgumentError, Option } from 'commander';
import type { Rig } from '../../shared/rig/rig.js';
import { printable } from '../../shared/text.js';

export function parseNumber(text: string): number {
  const value = Number(text);
  if (text.trim() === '' || !Number.isFinite(value)) throw new InvalidArgumentError('Expected a number, such as 1.5.');
  return value;
}

/** The first format is the default. */
export function formatOption(formats: readonly string[]): Option {
  return new Option('--format <format>', 'how to print the result').choices(formats).default(formats[0]);
}

export function printNotices(rig: Rig): void {
  for (const notice of rig.notices) console.error(printable(`${rig.name}: ${notice}`));
}
