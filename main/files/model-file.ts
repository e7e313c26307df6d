// The only way in which a model on disk, or anything it refers to, is read. docs/formats.md has the rules.
import { createHash } from 'node:crypto';
import { constants, open, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { ModelFile } from '../../shared/asset/asset.js';
import { InputError, messageOf, ReadError } from '../../shared/errors.js';
import { enforceLimit } from '../../shared/limits.js';
import { IMAGE_HEAD_BYTES, isImage } from './image-content.js';
import { afterReading } from './inputs.js';
import { SideFiles } from './side-files.js';
import { beforeReading } from './watch.js';

/** Opens a model on disk. */
export async function openModelFile(path: string): Promise<ModelFile> {
  const name = basename(path);
  let total = 0;
  const read = (label: string, file: string, imageOnly: boolean): Promise<Uint8Array> =>
    readRegularFile(file, imageOnly, (size) => {
      enforceLimit('fileBytes', size);
      enforceLimit('decodedBytes', total + size);
      total += size;
    }).catch((error: unknown) => Promise.reject(new InputError(label + reasonOf(error))));

  await beforeReading.getStore()?.({ model: path, side: null });
  const bytes = await read('', path, false).catch((error: Error) => Promise.reject(new ReadError(name, error.message)));
  afterReading.getStore()?.({ model: path, part: null, digest: sha256Of(bytes) });
  const sideFiles = new SideFiles(path);
  // However often a model names a file, it is read once.
  const reads = new Map<string, Promise<Uint8Array>>();
  const outside = new WeakSet<Uint8Array>();
  const readSide: ModelFile['readSideFile'] = async (reference, kind) => {
    const found = await sideFiles.find(reference, kind);
    const reading = reads.get(found.path) ?? read(`${reference}: `, found.path, found.outside);
    reads.set(found.path, reading);
    const sideBytes = await reading;
    if (found.outside && !(await sideFiles.isInProject(found.path))) outside.add(sideBytes);
    return sideBytes;
  };
  return {
    name,
    bytes,
    async readSideFile(reference, kind) {
      const part = { reference, kind };
      await beforeReading.getStore()?.({ model: path, side: part });
      try {
        const sideBytes = await readSide(reference, kind);
        afterReading.getStore()?.({ model: path, part, digest: `${sha256Of(sideBytes)} ${outside.has(sideBytes)}` });
        return sideBytes;
      } catch (error) {
        afterReading.getStore()?.({ model: path, part, digest: messageOf(error) });
        throw error;
      }
    },
    isOutside: (sideBytes) => outside.has(sideBytes),
  };
}

async function readRegularFile(path: string, imageOnly: boolean, reserve: (size: number) => void): Promise<Uint8Array> {
  // Merely opening a device can activate it, and a pipe would wait for a writer.
  const before = await stat(path);
  if (before.isDirectory()) throw new InputError('It is a folder, not a file.');
  if (!before.isFile()) throw new InputError('It is a pipe or a device, not a file.');
  const handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = await handle.stat();
    if (imageOnly) {
      const head = Buffer.alloc(Math.min(size, IMAGE_HEAD_BYTES));
      await handle.read(head, 0, head.length, 0);
      if (!isImage(path, head)) throw new InputError("It is outside the model's folder, and is not an image.");
    }
    reserve(size);
    // Endless pseudo-files, as in /proc, report a size of 0.
    const bytes = size > 0 ? await handle.readFile() : Buffer.alloc(0);
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  } finally {
    await handle.close();
  }
}

function reasonOf(error: unknown): string {
  if (error instanceof InputError) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return 'There is no such file.';
  if (code === 'EACCES' || code === 'EPERM') return 'You do not have permission to read it.';
  return `It could not be read (${messageOf(error)}).`;
}

export const sha256Of = (bytes: Uint8Array | string): string => createHash('sha256').update(bytes).digest('hex');
