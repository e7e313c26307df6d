// Keeps a typo in `--out` from replacing a user's own file.

import { isUtf8 } from 'node:buffer';
import { lstat, readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { BASELINE_NAME } from '../../shared/config/baseline-file.js';
import { CONFIG_NAME } from '../../shared/config/config.js';
import { InputError } from '../../shared/errors.js';
import { CLIP_EXTENSIONS, MODEL_EXTENSIONS } from '../../shared/io/formats.js';
import { extensionOf } from '../../shared/text.js';
import { requireWritable } from '../files/write-file.js';

export const outRefusal = (out: string, why: string, option = '--out'): InputError =>
  new InputError(`${option} cannot be ${out}, because ${why}. Choose another name.`);

/** Refuses an `--out` that is one of the inputs, under any of its names, or that would be taken for a config or a baseline. */
export async function guardInputs(
  out: string,
  inputs: readonly (string | null | undefined)[],
  option = '--out',
): Promise<void> {
  // As from a shell variable that is not set.
  if (out === '') throw new InputError(`${option} cannot be empty.`);
  if (basename(out).toLowerCase() === CONFIG_NAME) throw outRefusal(out, 'that names a config', option);
  if (basename(out).toLowerCase() === BASELINE_NAME && option !== '--baseline')
    throw outRefusal(out, 'that names a baseline', option);
  const existing = await stat(out, { bigint: true }).catch(() => null);
  if (existing?.isDirectory()) throw outRefusal(out, 'it is a folder', option);
  for (const input of existing?.isFile() ? new Set(inputs) : []) {
    const stats = input ? await stat(input, { bigint: true }).catch(() => null) : null;
    if (stats?.dev === existing?.dev && stats?.ino === existing?.ino)
      throw outRefusal(out, 'it is one of the inputs', option);
  }
  // Before the work, which may be long.
  await requireWritable(out);
}

/** As `guardInputs`, for a command that may replace its model. A link to the model is not taken as asking for that. */
export async function guardModelFile(out: string, model: string, others: readonly string[] = []): Promise<void> {
  const isLink = (await lstat(out).catch(() => null))?.isSymbolicLink();
  await guardInputs(out, isLink && resolve(out) !== resolve(model) ? [model, ...others] : others);
}

/** For a report or an OBJ: also refuses whatever else could be an input. */
export async function guardTextFile(
  out: string,
  inputs: readonly (string | null | undefined)[],
  option = '--out',
): Promise<void> {
  if ([...MODEL_EXTENSIONS, ...CLIP_EXTENSIONS].includes(extensionOf(out)))
    throw outRefusal(out, 'that names a model or clip', option);
  await guardInputs(out, inputs, option);
  if (!(await stat(out).catch(() => null))?.isFile()) return;
  // A model's buffers and textures are inputs too, and can have any name.
  const bytes = await readFile(out).catch(() => null);
  if (!bytes || bytes.includes(0) || !isUtf8(bytes)) throw outRefusal(out, 'it exists and is not text', option);
}
