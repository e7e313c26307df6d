// Loading the service's documents into the window.

import type { ProjectInfo } from '../../main/service/project-protocol.js';
import type { DocumentInfo, Model, OpenResult } from '../../main/service/protocol.js';
import { messageOf } from '../../shared/errors.js';
import { frontYawOf } from '../../shared/rig/rig.js';
import { fetchModel, request } from '../service.js';
import { facing, HOME_ORBIT } from '../viewport/camera.js';
import { type Character, characterOf, openingClipOf } from '../viewport/character.js';
import { carryOver, lostClipOf, withSameMeshesOff } from './carry-over.js';
import { chooseClip, frameAll, frameMotion } from './framing.js';
import { dismiss, notify, notifyAll } from './notices.js';
import { adoptProject, releaseProject, useProject } from './project.js';
import { clipOf, getState, NO_DOCUMENT, type State, setState } from './store.js';
import { mayDiscard } from './unsaved.js';

/** Counts fetches, so that a slow answer never replaces a newer one. */
let latest = 0;

/**
 * Shows a document at its newest revision; with `anew`, even if the page has that one already. False when it failed or
 * was overtaken, and what was shown stays.
 */
export async function showDocument(document: DocumentInfo, anew = false): Promise<boolean> {
  const ticket = ++latest;
  const shown = getState().character;
  const known = shown?.document.id === document.id ? shown.materialsKey : undefined;
  if (known === undefined) setState({ loading: { name: document.name, stage: 'Preparing', fraction: 0.9 } });
  try {
    const model = await fetchModel(document.id, known);
    if (ticket === latest) showModel(model, anew);
    return ticket === latest;
  } catch (error) {
    if (ticket === latest) notify('error', `${document.name}: ${messageOf(error)}`, 'open');
    return false;
  } finally {
    if (ticket === latest) setState({ loading: null });
  }
}

function showModel(model: Model, anew: boolean): void {
  const before = getState().character;
  const same = before?.document.id === model.document.id;
  if (same && !anew && model.document.revision <= before.document.revision) return;
  const sameFiles = same && model.document.generation === before.document.generation;
  // The service then left them out, and the textures on the GPU stay.
  const sameMaterials = same && model.materialsKey === before.materialsKey;
  const character = characterOf({
    ...model,
    ...(same && { rig: withSameMeshesOff(before.rig, model.rig) }),
    ...(sameMaterials && { materials: before.materials }),
  });
  noteDocument(model.document);
  if (same) {
    const lost = sameFiles ? null : lostClipOf(getState(), before, character);
    setState({ ...carryOver(getState(), before, character), comparison: null, framingAll: false });
    if (!sameFiles) noteLostClip(lost);
  } else begin(character);

  const known = new Set(same ? before.rig.notices : []);
  const fresh = model.rig.notices.filter((notice) => !known.has(notice));
  notifyAll('notice', fresh, 'model');
  document.title = `${model.document.name} – Rigscope`;
}

function noteLostClip(name: string | null): void {
  const shown = clipOf(getState());
  const instead = shown ? ` ${shown.name} is on show instead.` : '';
  notifyAll('notice', name === null ? [] : [`The new export has no clip ${name}.${instead}`], 'clip');
}

/** Notices on any other topic are about the file shown. Those on opening are replaced each time that files open. */
const WINDOW_TOPICS = ['open', 'connection', 'settings', 'renderer'];

/** Leaves nothing of one file for the next. */
const withoutDocument = (): Partial<State> => ({
  ...NO_DOCUMENT,
  ...getState().picked,
  customTargets: [],
  orbit: HOME_ORBIT,
});

function begin(character: Character): void {
  const { clips } = character.rig;
  // A generated range of motion plays only when asked for.
  const first = openingClipOf(clips);
  dismiss(({ topic }) => !WINDOW_TOPICS.includes(topic));
  setState({
    ...withoutDocument(),
    character,
    orbit: facing(HOME_ORBIT, frontYawOf(character.rig)),
    inspectorTab: 'findings',
    ...(first
      ? { clip: clips.indexOf(first), basis: 'clip', time: first.start, playing: first.end > first.start }
      : { clip: character.clips.length > 0 ? 0 : null }),
  });
  if (character.rig.nodes.count === 0 && clips.length > 0)
    setState({ settings: { ...getState().settings, curves: true } });
  if (first) frameMotion();
  else frameAll();
}

/** Records what the service now says of an open document. */
export function noteDocument(info: DocumentInfo): void {
  setState({ documents: getState().documents.map((document) => (document.id === info.id ? info : document)) });
}

const others = (list: readonly DocumentInfo[], kept: readonly DocumentInfo[]): DocumentInfo[] =>
  list.filter(({ id }) => !kept.some((document) => document.id === id));

/** The first documents of results that are still being loaded. */
const arriving = new Set<string>();

/** Takes the outcome of opening files: new documents replace the open ones, once one of them is shown. */
export async function takeResult({ documents, project, errors }: OpenResult): Promise<void> {
  notifyAll('error', errors, 'open');
  if (project) return takeProject(project);
  if (documents.length === 0) return setState({ loading: null });
  // A file given as an argument can be both in the session and in an event.
  const [{ id }] = documents;
  if (arriving.has(id)) return;
  arriving.add(id);
  await takeDocuments(documents).finally(() => arriving.delete(id));
}

/** Shows a project in place of all that is open. */
async function takeProject(project: ProjectInfo): Promise<void> {
  if (project.id === useProject.getState().project?.id) return;
  setState({ loading: null });
  if (getState().character && !(await closeDocuments(`open ${project.name}`))) return releaseProject(project);
  await adoptProject(project);
}

async function takeDocuments(documents: readonly DocumentInfo[]): Promise<void> {
  const { character: before, documents: open } = getState();
  const attaching = documents[0].id === before?.document.id;
  if (!attaching && others(open, documents).some(({ unsaved }) => unsaved)) {
    setState({ loading: null });
    if (!(await mayDiscard(others(open, documents), `open ${documents[0].name}`)))
      return release(others(documents, open));
  }
  if (!(await showDocument(documents[0]))) return release(others(documents, open));
  if (attaching && documents.length === 1) {
    // The files gave their clips or their meshes to the character shown.
    if (getState().character?.materialsKey !== before.materialsKey) setState({ outlinerTab: 'outfit' });
    if ((getState().character?.rig.clips.length ?? 0) > before.rig.clips.length) {
      chooseClip(before.rig.clips.length);
      setState({ playing: true });
    }
    return;
  }
  setState({ documents });
  await release(others(open, documents));
}

/** False if the user would rather keep their edits. `purpose` is as `mayDiscard` takes it. */
export async function closeDocuments(purpose = 'close'): Promise<boolean> {
  const { documents } = getState();
  if (!(await mayDiscard(documents, purpose))) return false;
  latest++;
  setState({ ...withoutDocument(), documents: [], loading: null, notices: [] });
  document.title = 'Rigscope';
  await release(documents);
  return true;
}

export async function release(documents: readonly Pick<DocumentInfo, 'id'>[]): Promise<void> {
  await Promise.allSettled(documents.map(({ id }) => request(`documents/${id}`, { method: 'DELETE' })));
}
