// Correcting the humanoid map. The config takes only a whole map, so one that lacks a required bone waits here.
import { create } from 'zustand';
import type { Corrected } from '../../main/service/protocol.js';
import { CONFIG_NAME } from '../../shared/config/config.js';
import { messageOf } from '../../shared/errors.js';
import { entriesOf, type HumanBone, type HumanBones, missingBonesOf } from '../../shared/humanoid/human-bones.js';
import { foundHumanoidOf, humanoidOf } from '../../shared/humanoid/map/humanoid.js';
import { post, requestJson } from '../service.js';
import { showDocument } from './documents.js';
import { editsSent } from './edits.js';
import { notify } from './notices.js';
import { download } from './saving.js';
import { selectNodeKeepingTab } from './selection.js';
import { getState, subscribe } from './store.js';

interface HumanoidState {
  readonly bone: HumanBone | null;
  /** The map as the user has left it, while the character has another. */
  readonly draft: HumanBones | null;
  /** Why the last correction was not made. */
  readonly error: string | null;
}

const UNTOUCHED: HumanoidState = { bone: null, draft: null, error: null };
export const useHumanoid = create<HumanoidState>(() => UNTOUCHED);

function shownBones(): HumanBones {
  const { character } = getState();
  return useHumanoid.getState().draft ?? (character && humanoidOf(character.rig)?.bones) ?? {};
}

/** Selecting a joint chooses its bone. A draft numbers the nodes of one export, and goes with it. */
export function followHumanoid(): void {
  subscribe(({ character, node }, previous) => {
    const [now, before] = [character?.document, previous.character?.document];
    if (now?.id !== before?.id || now?.generation !== before?.generation) useHumanoid.setState(UNTOUCHED);
    if (node === previous.node) return;
    const bone = entriesOf(shownBones()).find((entry) => entry[1] === node)?.[0];
    if (bone) useHumanoid.setState({ bone });
  });
}

export function chooseBone(bone: HumanBone): void {
  const node = shownBones()[bone];
  if (node !== undefined) selectNodeKeepingTab(node);
  useHumanoid.setState({ bone });
}

/** The joint leaves any bone that it had. Undefined clears the bone. */
export function assignBone(bone: HumanBone, node: number | undefined): void {
  const others = entriesOf(shownBones()).filter((entry) => entry[0] !== bone && entry[1] !== node);
  const draft: HumanBones = Object.fromEntries(node === undefined ? others : [...others, [bone, node]]);
  useHumanoid.setState({ draft, error: null });
  chooseBone(bone);
  if (missingBonesOf(draft).length === 0) void save(draft);
}

export const discardDraft = (): void => useHumanoid.setState({ draft: null, error: null });

/** Back to the map that was found. */
export function resetHumanoid(): void {
  const { character } = getState();
  if (character) void save(foundHumanoidOf(character.rig)?.bones ?? null);
}

export const denyHumanoid = (): void => void save(null);

/** For a drop, whose config the service cannot write. */
export async function downloadCorrections(): Promise<void> {
  const { character } = getState();
  const text = character && (await save(humanoidOf(character.rig)?.bones ?? null))?.unwritten;
  if (text) download(new Blob([text], { type: 'application/json' }), CONFIG_NAME);
}

/** Null where it was refused. */
async function save(bones: HumanBones | null): Promise<Corrected | null> {
  const document = getState().character?.document;
  const { draft } = useHumanoid.getState();
  const isShown = (): boolean => getState().character?.document.id === document?.id;
  try {
    await editsSent();
    const path = `documents/${document?.id}/humanoid?generation=${document?.generation}`;
    const result = await requestJson<Corrected>(path, post({ bones }));
    if (result.unwritten === null) notify('done', `The humanoid map is kept in ${result.configPath}`, 'humanoid');
    if (isShown()) await showDocument(result.document);
    if (useHumanoid.getState().draft === draft) discardDraft();
    return result;
  } catch (error) {
    if (isShown()) useHumanoid.setState({ error: messageOf(error) });
    return null;
  }
}
