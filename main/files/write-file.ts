import { randomUUID } from 'node:crypto';
import { mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../shared/errors.js';

/** Writes beside the destination and then renames, so that a failure never leaves half a file in its place. */
export async function writeAtomically(path: string, data: string | Uint8Array | Iterable<string>): Promise<void> {
  const existing = await stat(path).catch(() => null);
  try {
    // A pipe or a device, such as /dev/stdout, must be written to and not replaced.
    if (existing && !existing.isFile()) return await writeFile(path, data);
    const destination = existing ? await realpath(path) : path;
    const temporary = join(dirname(destination), `.rigscope-${randomUUID()}.tmp`);
    await mkdir(dirname(destination), { recursive: true });
    try {
      await writeFile(temporary, data, { mode: existing?.mode });
      await rename(temporary, destination);
    } finally {
      await rm(temporary, { force: true });
    }
  } catch (error) {
    throw new InputError(`${path} could not be written (${messageOf(error)}).`);
  }
}
