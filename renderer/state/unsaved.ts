// Nothing discards unsaved edits without asking.
import type { DocumentInfo } from '../../main/service/protocol.js';
import { messageOf } from '../../shared/errors.js';
import { post, request } from '../service.js';
import { notify } from './notices.js';
import { ask } from './question.js';
import { getState } from './store.js';

/** `purpose` completes "Discard them and …". */
export async function mayDiscard(documents: readonly DocumentInfo[], purpose: string): Promise<boolean> {
  const names = documents.filter(({ unsaved }) => unsaved).map(({ name }) => name);
  if (names.length === 0) return true;
  const detail = `Discard them and ${purpose}? To keep them, cancel and save from the File menu.`;
  return (await ask(`Unsaved edits in ${names.join(', ')}`, detail, ['Cancel', 'Discard edits'])) === 'Discard edits';
}

/** Reads the files again. Pieces, added clips, their names and typed frame rates stay. */
export async function reload({ id, name, unsaved }: DocumentInfo): Promise<void> {
  const detail = 'Reloading it discards the repairs and curve edits that you have not saved.';
  if (unsaved && (await ask(`${name} has changed on disk`, detail, ['Keep my edits', 'Reload'])) !== 'Reload') return;
  await request(`documents/${id}/revert`, post()).catch((error) => notify('error', messageOf(error), 'reload'));
}

export function guardUnsaved(): void {
  addEventListener('beforeunload', (event) => {
    if (getState().documents.some(({ unsaved }) => unsaved)) event.preventDefault();
  });
}
