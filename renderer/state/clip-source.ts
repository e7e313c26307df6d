// The file that a retargeted clip came from, which can stand beside the character and play the original.
import { messageOf } from '../../shared/errors.js';
import { fetchClipSource } from '../service.js';
import { characterOf } from '../viewport/character.js';
import type { Column } from '../viewport/viewport-state.js';
import { notify } from './notices.js';
import { clipOf, getState, type State, setState, subscribe } from './store.js';

export const isRetargeted = (state: State): boolean =>
  state.basis === 'clip' && clipOf(state)?.retargeted !== undefined;

export const toggleSource = (): void => setState({ showingSource: !getState().showingSource });

/** Null while it is not wanted, or has not arrived. */
export function sourceColumnOf(state: State): Column | null {
  const { character, clipSource, showingSource } = state;
  if (!showingSource || !character || !clipSource || !isRetargeted(state)) return null;
  const { id, generation } = clipSource.document;
  const index = clipSource.clipKeys.indexOf(character.clipKeys[state.clip ?? -1]);
  if (id !== character.document.id || generation !== character.document.generation || index < 0) return null;
  return {
    label: `Source: ${clipSource.rig.name}`,
    character: clipSource,
    clip: clipSource.clips[index],
    method: 'file',
    target: null,
    nodeMap: NO_NODES,
    placement: clipOf(state)?.retargeted?.placement,
  };
}

const NO_NODES = new Int32Array();

/** Fetches the source whenever the clip on show needs another. */
export function keepSourceLoaded(): void {
  let asked = '';
  subscribe((state) => {
    const { character, clip, showingSource } = state;
    if (!showingSource || !character || !isRetargeted(state) || sourceColumnOf(state)) {
      asked = '';
      return;
    }
    const { id, generation } = character.document;
    const clipKey = character.clipKeys[clip ?? -1];
    const wanted = `${id} ${generation} ${clipKey}`;
    if (asked === wanted) return;
    asked = wanted;
    fetchClipSource(id, clipKey).then(
      (model) => asked === wanted && setState({ clipSource: characterOf(model) }),
      (error) => asked === wanted && notify('error', messageOf(error), 'source'),
    );
  });
}
