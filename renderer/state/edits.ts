// Edits to the document. The service keeps the undo log; the window's own steps call on it.

import type { Edit, EditResult } from '../../main/service/protocol.js';
import { applyClipEdit, type ClipEdit } from '../../shared/edit/clip-edit.js';
import { InputError, messageOf } from '../../shared/errors.js';
import { post, requestJson } from '../service.js';
import { noteDocument, showDocument } from './documents.js';
import { chooseClip } from './framing.js';
import { forget, record } from './history.js';
import { notify } from './notices.js';
import type { UndoStep } from './store.js';
import { getState, setState, shownDocumentOf, subscribe } from './store.js';

let queue: Promise<unknown> = Promise.resolve();
let waiting = 0;
/** Whether the page may differ from the service in a way that only fetching the model puts right. */
let diverged = false;

/** Resolves once the service has every edit made so far. */
export const editsSent = (): Promise<unknown> => queue;

interface EditOptions {
  /** The page has already made it, so no model need be fetched. */
  readonly shown?: boolean;
  /** Takes the service's reason, in place of a notice. */
  onRefused?(reason: string): void;
}

/** Sends one step, after those before it. Null, after a notice, when it was not made. */
function send(
  action: 'edits' | 'undo' | 'redo',
  edit: Edit | undefined,
  { shown = false, onRefused }: EditOptions = {},
): Promise<EditResult | null> {
  const document = getState().character?.document;
  if (!document) return Promise.resolve(null);
  waiting++;
  // From now on, closing must ask first.
  if (edit) noteDocument({ ...(shownDocumentOf(getState()) ?? document), unsaved: true });
  const sent = queue.then(async () => {
    const path = `documents/${document.id}/${action}?generation=${document.generation}`;
    const result = await requestJson<EditResult>(path, post(edit)).catch((error) => {
      if (onRefused && error instanceof InputError) onRefused(error.message);
      else notify('error', messageOf(error), 'edit');
      return null;
    });
    diverged ||= !shown || !result;
    const { character } = getState();
    // Only the last of a burst is shown, or it would take back edits that are still pending.
    if (--waiting > 0) return result;
    if (result) noteDocument(result.document);
    if (character?.document.id !== document.id) return result;
    if (diverged) await showDocument(document, true);
    else if (result) setState({ character: { ...character, document: result.document } });
    // What was edited during that fetch is not in the model that it brought.
    diverged &&= waiting > 0;
    return result;
  });
  queue = sent;
  return sent;
}

/** Nothing is undone out of sight: the window goes to the clip, and says so. */
async function retrace(action: 'undo' | 'redo', label: string): Promise<void> {
  const result = await send(action, undefined);
  const { character, clip } = getState();
  if (!result || character?.document.id !== result.document.id) return;
  const edited = result.clip ?? character.clipKeys.indexOf(result.clipKey ?? '');
  if (edited < 0 || edited === clip) return;
  chooseClip(edited);
  notify('done', `${action === 'undo' ? 'Undid' : 'Redid'} “${label}” in ${character.clips[edited]?.name}`, 'undo');
}

const stepFor = (label: string): UndoStep => ({
  label,
  inDocument: true,
  undo: () => void retrace('undo', label),
  redo: () => void retrace('redo', label),
});

/** Takes on the service's undo log when another document is shown, after a reload, and when it has added clips or pieces. */
export function followUndoLog(): void {
  const steps = (own: readonly UndoStep[], count: number): UndoStep[] => [
    ...Array.from({ length: count }, () => stepFor('edit')),
    ...own.filter((step) => !step.inDocument),
  ];
  subscribe(({ character, undos, redos }, previous) => {
    const [now, before] = [character?.document, previous.character?.document];
    if (!now || now === before) return;
    if (now.id !== before?.id || now.generation !== before.generation)
      setState({ undos: steps(undos, now.undos), redos: steps(redos, now.redos) });
    else if (waiting === 0) {
      for (let known = undos.filter((step) => step.inDocument).length; known < now.undos; known++)
        record(stepFor(character?.materialsKey === previous.character?.materialsKey ? 'add clips' : 'add outfit'));
    }
  });
}

/** Makes an edit as one step of Undo. */
export async function makeEdit(label: string, edit: Edit, options?: EditOptions): Promise<EditResult | null> {
  const step = stepFor(label);
  record(step);
  const result = await send('edits', edit, options);
  if (!result) forget(step);
  return result;
}

/** The character follows at once, without waiting for the service. */
export function editClip(label: string, edit: ClipEdit): void {
  const { character } = getState();
  if (!character) return;
  try {
    const rig = applyClipEdit(character.rig, edit);
    setState({
      character: { ...character, rig, clips: character.clips.with(edit.clip, rig.clips[edit.clip]) },
      previewClip: null,
    });
    void makeEdit(label, { type: 'clip', edit }, { shown: true });
  } catch (error) {
    setState({ previewClip: null });
    notify('error', messageOf(error), 'edit');
  }
}
