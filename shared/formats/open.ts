import { compileRig } from '../rig/compile.js';
import type { Rig } from '../rig/rig.js';
import type { Asset, ModelFile } from './asset.js';
import { readAsset } from './read-asset.js';

export interface OpenedFile {
  readonly asset: Asset;
  readonly rig: Rig;
}

/** Reads and compiles any file that Rigscope opens. Throws a ReadError only when it is unreadable. */
export async function openFile(file: ModelFile): Promise<OpenedFile> {
  const asset = await readAsset(file);
  return { asset, rig: await compileRig(asset) };
}
