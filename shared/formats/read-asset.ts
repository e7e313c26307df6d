import { InputError, reading } from '../errors.js';
import { enforceLimit } from '../limits.js';
import type { Asset, ModelFile } from './asset.js';
import { readGltf } from './gltf/read.js';

/** Reads a character file of any supported format. Throws a ReadError only when it is unreadable. */
export function readAsset(file: ModelFile): Promise<Asset> {
  return reading(file.name, () => {
    enforceLimit('fileBytes', file.bytes.length);
    if (file.bytes.length === 0) throw new InputError('The file is empty. Copy or export it again.');
    if (new TextDecoder().decode(file.bytes.subarray(0, 64)).startsWith('version https://git-lfs')) {
      throw new InputError('This is a Git LFS pointer, not the model itself. Run "git lfs pull" to fetch it.');
    }
    return readGltf(file);
  });
}
