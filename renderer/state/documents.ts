// Putting the service's documents on show.
import type { DocumentInfo, Model, OpenResult } from '../../main/service/protocol.js';
import { messageOf } from '../../shared/errors.js';
import { fetchModel, request } from '../service.js';
import { HOME_ORBIT } from '../viewport/camera.js';
import { type Character, characterOf } from '../viewport/character.js';
import { carryOver } from './carry-over.js';
import { frameAll } from './framing.js';
import { dismiss, notify, notifyAll } from './notices.js';
import { showClip } from './playback.js';
import { getState, NO_WORK, setState } from './store.js';

/** Counts fetches, so that a slow answer never replaces a newer one. */
let latest = 0;

/** Shows a document at its newest revision. False when it failed or was overtaken, and what was on show stays. */
export async function showDocument(document: DocumentInfo): Promise<boolean> {
  const ticket = ++latest;
  if (document.id !== getState().character?.document.id)
    setState({ loading: { name: document.name, stage: 'Preparing', share: 0.9 } });
  try {
    const model = await fetchModel(document.id);
    if (ticket === latest) showModel(model);
    return ticket === latest;
  } catch (error) {
    if (ticket === latest) notify('error', `${document.name}: ${messageOf(error)}`, 'open');
    return false;
  } finally {
    if (ticket === latest) setState({ loading: null });
  }
}

function showModel(model: Model): void {
  const before = getState().character;
  const same = before?.document.id === model.document.id;
  if (same && model.document.revision <= before.document.revision) return;
  const character = characterOf(model);
  if (same) setState({ ...carryOver(getState(), before, character), framingAll: false });
  else begin(character);
  const known = new Set(same ? before.rig.notices : []);
  notifyAll(
    'notice',
    model.rig.notices.filter((notice) => !known.has(notice)),
    'model',
  );
  document.title = `${model.document.name} – Rigscope`;
}

function begin(character: Character): void {
  const { clips } = character.rig;
  // An idle shows the character best. A generated range of motion plays only when asked for.
  const idles = clips.filter((clip) => /idle/i.test(clip.name)).sort((a, b) => a.name.length - b.name.length);
  const first = idles.at(0) ?? clips.find((clip) => clip.end > clip.start) ?? clips.at(0);
  dismiss((notice) => notice.topic === 'reload' || notice.topic === 'materials');
  setState({
    ...NO_WORK,
    character,
    orbit: HOME_ORBIT,
    inspectorTab: 'model',
    ...(first
      ? { clip: clips.indexOf(first), basis: 'clip', time: first.start, playing: first.end > first.start }
      : { clip: character.clips.length > 0 ? 0 : null }),
  });
  frameAll();
}

/** Takes the outcome of opening files: new documents replace the open ones, once one of them is on show. */
export async function takeResult({ documents, errors }: OpenResult): Promise<void> {
  notifyAll('error', errors, 'open');
  const { character: before, documents: open } = getState();
  if (documents.length === 0) return setState({ loading: null });
  if (!(await showDocument(documents[0]))) return;
  if (documents[0].id === before?.document.id && documents.length === 1) {
    // The files gave their clips to the character on show.
    if ((getState().character?.rig.clips.length ?? 0) > before.rig.clips.length) {
      showClip(before.rig.clips.length);
      setState({ playing: true });
    }
    return;
  }
  setState({ documents });
  await release(open.filter(({ id }) => !documents.some((kept) => kept.id === id)));
}

export async function closeDocuments(): Promise<void> {
  const { documents } = getState();
  latest++;
  setState({ ...NO_WORK, documents: [], loading: null, notices: [], orbit: HOME_ORBIT });
  document.title = 'Rigscope';
  await release(documents);
}

async function release(documents: readonly DocumentInfo[]): Promise<void> {
  await Promise.allSettled(documents.map(({ id }) => request(`documents/${id}`, { method: 'DELETE' })));
}
