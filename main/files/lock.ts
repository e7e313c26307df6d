import { mkdir, rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError } from '../../shared/errors.js';
import { whyNotWritten } from './write-file.js';

/** No small file takes so long to write, so a lock of this age was left by a process that was killed. */
const ABANDONED_MS = 10_000;
const RETRY_MS = 10;

/** Runs `use` while no other process does for that path. The lock is a folder, which only one of them can make. */
export async function withLock<T>(path: string, use: () => Promise<T>): Promise<T> {
  const lock = `${path}.lock`;
  try {
    await mkdir(dirname(path), { recursive: true });
    while (!(await take(lock))) await setTimeout(RETRY_MS);
  } catch (error) {
    throw new InputError(`${path} could not be written. ${whyNotWritten(error)}`);
  }
  try {
    return await use();
  } finally {
    await rmdir(lock).catch(() => {});
  }
}

/** Whether the call succeeded. Only that error code counts as a plain no. */
const succeeds = (call: Promise<unknown>, code: string): Promise<boolean> =>
  call.then(
    () => true,
    (error: NodeJS.ErrnoException) => (error.code === code ? false : Promise.reject(error)),
  );

async function take(lock: string): Promise<boolean> {
  if (await succeeds(mkdir(lock), 'EEXIST')) return true;
  const held = await stat(lock).catch(() => null);
  // In either direction, since the clock may have been set back.
  if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MS) await succeeds(rmdir(lock), 'ENOENT');
  return false;
}
