// Which of the character's meshes are switched on, and taking a piece off.
import { meshesOffIn, withoutMeshes } from '../../shared/rig/shown-meshes.js';
import { characterOf } from '../viewport/character.js';
import { carryOver } from './carry-over.js';
import { makeEdit } from './edits.js';
import { getState, setState } from './store.js';

/** A mesh that is off is neither drawn nor checked. That is no edit: it is still saved with the character. */
export function switchMeshes(nodes: readonly number[], on: boolean): void {
  const before = getState().character;
  if (!before) return;
  const others = meshesOffIn(before.rig).filter((node) => !nodes.includes(node));
  const rig = withoutMeshes(before.rig, on ? others : [...others, ...nodes]);
  if (rig !== before.rig)
    setState({ ...carryOver(getState(), before, characterOf({ ...before, rig })), comparison: null });
}

export function removePiece(name: string): void {
  void makeEdit('remove piece', { type: 'remove-piece', name });
}
