import { readFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { InputError, ReadError } from '../../shared/errors.js';
import type { ModelFile } from '../../shared/formats/asset.js';

/** Opens a model on disk. */
export async function openModelFile(path: string): Promise<ModelFile> {
  const name = basename(path);
  const bytes = await readFile(path).catch(() => Promise.reject(new ReadError(name, 'There is no such file.')));
  return {
    name,
    bytes,
    readSideFile: (reference) => {
      const missing = new InputError(`${reference} is not beside the model.`);
      if (reference.includes('..') || /^\/|:/.test(reference)) return Promise.reject(missing);
      return readFile(resolve(dirname(path), reference)).catch(() => Promise.reject(missing));
    },
  };
}
