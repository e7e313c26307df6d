import { type OpenedFile, openFile } from '../../shared/formats/open.js';
import { openModelFile } from './model-file.js';

/** Reads and compiles a model on disk. */
export async function loadRig(path: string): Promise<OpenedFile> {
  return openFile(await openModelFile(path));
}
