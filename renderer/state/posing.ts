import {
  type HandPose,
  holdsMorphs,
  isPosed,
  NO_HAND_POSE,
  type NodeOffset,
  offsetTo,
  withOffset,
} from '../../shared/animation/hand-pose.js';
import { createPose } from '../../shared/animation/pose.js';
import { sampleBasis } from '../viewport/poser.js';
import { record } from './history.js';
import { getState, setState } from './store.js';
import { posingOf } from './viewport-state.js';

/** The pose from before the drag in progress. */
let dragStart: HandPose | null = null;

/** Shows a pose during a drag. All of a drag is one step to undo, made by `commitPose`. */
export function previewPose(hand: HandPose): void {
  dragStart ??= getState().hand;
  setState({ hand });
}

export function commitPose(label: string): void {
  const [before, after] = [dragStart, getState().hand];
  dragStart = null;
  if (before && before !== after)
    record({ label, undo: () => setState({ hand: before }), redo: () => setState({ hand: after }) });
}

export function cancelPose(): void {
  if (dragStart) setState({ hand: dragStart });
  dragStart = null;
}

function changePose(label: string, hand: HandPose): void {
  previewPose(hand);
  commitPose(label);
}

/** Poses a node so that, on this frame, the property has that local value. */
export function setLocal(node: number, property: keyof NodeOffset, value: readonly number[]): void {
  const posing = posingOf(getState());
  const base = createPose(posing.columns[0].character.rig);
  sampleBasis(posing.columns[0], posing, base);
  changePose(`typed ${property}`, withOffset(posing.hand, node, offsetTo(base, node, property, value)));
}

export function resetNode(): void {
  const { hand, node } = getState();
  if (node !== null && hand.nodes.has(node)) changePose('reset joint', withOffset(hand, node, null));
}

export function resetMorphs(): void {
  const { hand } = getState();
  if (holdsMorphs(hand)) changePose('reset morphs', { ...NO_HAND_POSE, nodes: hand.nodes });
}

export function resetPose(): void {
  if (isPosed(getState().hand)) changePose('reset pose', NO_HAND_POSE);
}
