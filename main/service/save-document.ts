import { basename } from 'node:path';
import { InputError, messageOf } from '../../shared/errors.js';
import { extensionOf } from '../../shared/text.js';
import { writeAtomically } from '../files/write-file.js';
import type { Document } from './document.js';
import type { Failure, Saved, SaveRequest } from './protocol.js';

/** For a host that can ask the user for a path. `askPath` is given the name to offer, and gives null to cancel. */
export async function saveDocument(
  document: Document,
  request: SaveRequest,
  askPath: (name: string) => Promise<string | null>,
): Promise<Saved | Failure | null> {
  try {
    const { name, bytes, notes, edits } = await document.export(request);
    const path = await askPath(name);
    if (path === null) return null;
    // This also keeps a typo in the dialog from replacing a file of another kind.
    if (extensionOf(path) !== extensionOf(name))
      throw new InputError(`${basename(path)} must end in .${extensionOf(name)}.`);
    await writeAtomically(path, bytes);
    document.markSaved(edits);
    return { name: basename(path), notes };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
