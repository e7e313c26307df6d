import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { CONFIG_NAME } from '../../shared/checks/config.js';
import { InputError } from '../../shared/errors.js';
import { CLIP_EXTENSIONS, extensionOf, MODEL_EXTENSIONS } from '../../shared/formats/file-types.js';

/** Refuses an `--out` whose report would replace an input, under any of its names, or what could be one. */
export async function guardReportFile(out: string, inputs: readonly string[]): Promise<void> {
  const refusal = (why: string): InputError =>
    new InputError(`--out cannot be ${out}, because ${why}. Give the report another name.`);
  if ([...MODEL_EXTENSIONS, ...CLIP_EXTENSIONS].includes(extensionOf(out))) throw refusal('that names a model or clip');
  if (basename(out).toLowerCase() === CONFIG_NAME) throw refusal('that names a config');
  const existing = await stat(out, { bigint: true }).catch(() => null);
  if (existing?.isDirectory()) throw refusal('it is a folder');
  if (!existing?.isFile()) return;
  for (const input of inputs) {
    const stats = await stat(input, { bigint: true }).catch(() => null);
    if (stats?.dev === existing.dev && stats.ino === existing.ino) throw refusal('it is one of the inputs');
  }
  // A model's buffers and textures are inputs too, and can have any name. No report is binary.
  const bytes = await readFile(out).catch(() => null);
  if (!bytes || bytes.includes(0) || !isUtf8(bytes)) throw refusal('it exists and is not an earlier report');
}
