// The jobs that read files.
import { InputError } from '../../shared/errors.js';
import type { ModelFile } from '../../shared/formats/asset.js';
import { openFile } from '../../shared/formats/open.js';
import { type Drop, openDroppedFile } from '../files/dropped-file.js';
import { openModelFile } from '../files/model-file.js';
import type { JobContext } from './jobs.js';

/** A path on disk or, with `drop`, a path inside that drop. */
export interface FileSource {
  readonly path: string;
  readonly drop?: Drop;
}

const open = ({ path, drop }: FileSource): Promise<ModelFile> =>
  drop ? openDroppedFile(path, drop) : openModelFile(path);

export async function load(context: JobContext, source: FileSource): Promise<{ clipsOnly: boolean }> {
  context.progress('Reading', 0.1);
  const file = await open(source);
  context.progress('Decoding', 0.3);
  context.opened = await openFile(file);
  const { rig } = context.opened;
  return { clipsOnly: rig.parts.length === 0 && rig.clips.length > 0 };
}

export async function attach(_context: JobContext, source: FileSource): Promise<void> {
  throw new InputError(`${(await open(source)).name}: Clips from another file cannot be bound.`);
}
