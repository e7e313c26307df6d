// Puts a Rig's edits into the FBX that it was read from. They are found by comparing it with that file, read afresh.
import type { ModelFile } from '../../../asset/asset.js';
import { InputError } from '../../../errors.js';
import { compileRig } from '../../../rig/compile.js';
import type { Rig } from '../../../rig/rig.js';
import type { WrittenFile } from '../../files.js';
import { type ImportedFbx, importFbx } from '../read.js';
import { differenceBetween } from './compare.js';
import { cannotWrite, DocumentEditor } from './document-editor.js';
import { writeGeometries } from './geometries.js';
import { writeSkins } from './skins.js';
import { writeTakes } from './takes.js';

/** What each part of the writer works from. */
export interface Job extends ImportedFbx {
  /** The file as it is stored. */
  readonly before: Rig;
  readonly shown: Rig;
  readonly editor: DocumentEditor;
}

/** Refuses with an InputError where the result would lack anything of `shown`, or move otherwise. */
export async function writeBack(source: ModelFile, shown: Rig): Promise<WrittenFile> {
  refuseAdditions(shown);
  const read = async (bytes: Uint8Array): Promise<[ImportedFbx, Rig]> => {
    const imported = await importFbx({ name: source.name, bytes, readSideFile: withoutTextures });
    return [imported, await compileRig(imported.asset)];
  };
  const [imported, before] = await read(source.bytes);
  const job: Job = { ...imported, before, shown, editor: new DocumentEditor(imported.document, source.bytes) };
  writeSkins(job);
  writeGeometries(job);
  const notes = writeTakes(job);

  const { isEmpty } = job.editor;
  const bytes = isEmpty ? new Uint8Array(source.bytes) : job.editor.finish();
  const difference = differenceBetween(shown, isEmpty ? before : (await read(bytes))[1]);
  if (difference) throw cannotWrite(shown.name, `${difference} when it is read back`);
  return { bytes, notes };
}

const withoutTextures = (): Promise<never> => Promise.reject(new InputError('It is not needed.'));

function refuseAdditions({ source, clips }: Rig): void {
  for (const { name } of source.pieces ?? []) throw cannotWrite(`The piece ${name}`, 'it comes from another file');
  for (const { name, origin, rateEdited } of clips) {
    if (origin !== 'file') throw cannotWrite(`The clip ${name}`, 'it comes from another file');
    if (rateEdited) throw cannotWrite(`The frame rate of ${name}`, 'all takes share one');
  }
}
