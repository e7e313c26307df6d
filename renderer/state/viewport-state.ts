import { shallow } from 'zustand/vanilla/shallow';
import { shiftBetween } from '../../shared/diff/pairing.js';
import { rangeOfMotionSteps } from '../../shared/humanoid/range-of-motion.js';
import type { Clip } from '../../shared/rig/clip.js';
import { withDescendants } from '../../shared/rig/hierarchy.js';
import { besideLods } from '../../shared/rig/levels.js';
import type { Rig } from '../../shared/rig/rig.js';
import { keptByIsolating } from '../../shared/rig/skeleton.js';
import type { Method } from '../../shared/skin/view.js';
import { type PosedColumn, Poser } from '../viewport/poser.js';
import type { Viewport, ViewportSize } from '../viewport/viewport.js';
import type { Column, Posing, Shading, ViewportState } from '../viewport/viewport-state.js';
import { besideTarget } from '../viewport/viewport-state.js';
import { sourceColumnOf } from './clip-source.js';
import { explainedOf } from './explanation.js';
import { dismiss, notify } from './notices.js';
import { rampsOf } from './ramps.js';
import { clipOf, getState, type State, setState, useStore } from './store.js';

/** Shared by the viewport and the panels, so that both read one posing. */
export const poser = new Poser();

export const METHOD_LABELS: Readonly<Record<Method, string>> = {
  file: 'As in the file',
  linear: 'Linear',
  'dual-quaternion': 'Dual quaternion',
};

function columnsOf(state: State): Column[] {
  const { character, method, target, comparison, lods } = state;
  if (!character) return [];
  const lod = lods.at(-1);
  const column = { character, clip: clipOf(state), target: null, lod };
  if (comparison) {
    const { kind, before, clipMap, nodeMap, counterparts } = comparison;
    const alike = { target, lod, method: method === 'both' ? 'linear' : method } as const;
    const [left, right] =
      kind === 'repair' ? ['Before', 'After'] : [`Old: ${before.document.name}`, `New: ${character.document.name}`];
    const as = target ? `, in ${target.label}` : '';
    const old = {
      ...alike,
      character: before,
      clip: before.clips[clipMap[state.clip ?? -1]] ?? null,
      label: left + as,
      nodeMap,
    };
    const now = { ...column, ...alike, label: right + as, counterparts };
    if (state.basis !== 'clip') return [old, now];
    return kind === 'repair' ? [{ ...old, shift: delayOf(old.clip, now.clip) }, now] : oldBesideNew(old, now);
  }
  if (lods.length > 1 && method !== 'both')
    return besideLods({ ...column, method, target, label: target?.label ?? '' }, lods);
  const authored: Column[] =
    method === 'both'
      ? (['linear', 'dual-quaternion'] as const).map((each) => ({
          ...column,
          method: each,
          label: METHOD_LABELS[each],
        }))
      : [{ ...column, method, label: '' }];
  const engine = state.explanation?.engine ?? target;
  if (engine) return besideTarget(authored, engine);
  const source = authored.length === 1 ? sourceColumnOf(state) : null;
  return source ? [{ ...authored[0], label: 'Retargeted' }, source] : authored;
}

/** Whether two views of one skin are side by side, so that their difference means something. */
export const comparesSkins = (state: State): boolean =>
  columnsOf(state).filter(({ placement, lod }, _, [first]) => !placement && lod === first.lod).length > 1;

/** Seconds by which a clip was later before a repair moved all of it. */
function delayOf(before: Clip | null, after: Clip | null): number {
  return before && after && before.end !== after.end ? before.start - after.start : 0;
}

export function posingOf(state: State): Posing {
  return { columns: columnsOf(state), basis: state.basis, time: state.time, hand: state.hand };
}

export const setAspect = (aspect: number): void => setState({ aspect });
export const setRunningBackend = (backend: State['backend']): void => setState({ backend });

/** Two methods side by side take the place of several levels of detail. */
export const setMethod = (method: State['method']): void =>
  setState({ method, ...(method === 'both' && { lods: getState().lods.slice(-1) }) });

/** A custom target belongs to its config, so the next file does not get it. */
export function setTarget(target: State['target']): void {
  const { picked, customTargets } = getState();
  const isCustom = customTargets.some(({ id }) => id === target?.id);
  setState({ target, picked: { ...picked, target: isCustom ? null : target } });
}

/** Nor does it get a heat map, which belongs to the two views that it compares. */
export function setShading(shading: Shading): void {
  setState({ shading, picked: { ...getState().picked, ...(shading !== 'difference' && { shading }) } });
}

/** Changes the view, or says why it cannot. */
export function showShading(shading: Shading): void {
  if (shading === 'difference' && !comparesSkins(getState()))
    notify(
      'notice',
      'Difference needs two views side by side. Choose a Target, or compare with an older export.',
      'shading',
    );
  else {
    dismiss(({ topic }) => topic === 'shading');
    setShading(shading);
  }
}

let lastHidden: { key: readonly [Rig, ReadonlySet<number>, number | null]; marks: Uint8Array } | null = null;

/** 1 for each hidden node. It stays the same array while nothing changes. */
export function hiddenOf({ character, hiddenNodes, isolated }: State): Uint8Array | null {
  if (!character || (hiddenNodes.size === 0 && isolated === null)) return null;
  const key = [character.rig, hiddenNodes, isolated] as const;
  if (!lastHidden || !shallow(key, lastHidden.key)) {
    const kept = isolated === null ? null : keptByIsolating(character.rig, isolated);
    const marks = withDescendants(character.rig, hiddenNodes).map((hidden, node) => (kept && !kept[node] ? 1 : hidden));
    lastHidden = { key, marks };
  }
  return lastHidden.marks;
}

export function viewportStateOf(state: State): ViewportState {
  const { shading, differenceRange, node, vertex, highlights, tool, covers, settings } = state;
  const posing = posingOf(state);
  // With no mesh, the skeleton is all that there is to see.
  const bare = state.character?.rig.parts.length === 0;
  return {
    ...posing,
    ...{ differenceRange, node, vertex, highlights, tool, covers },
    ...explainedOf(state),
    shading: shading === 'difference' && !comparesSkins(state) ? 'shaded' : shading,
    follow: settings.follow,
    ramps: rampsOf(state),
    overlays: bare || state.explanation?.skeleton ? { ...settings, skeleton: true } : settings,
    hidden: hiddenOf(state),
  };
}

/** The view that the inspector describes, posed as the state says. */
export function inspectedOf(state: State): PosedColumn | null {
  const posed = poser.pose(posingOf(state));
  // The selection is numbered in the character, so another file's view cannot be the one.
  const own = posed.filter(({ column }) => !column.nodeMap);
  return own.find((each) => each === posed[state.pane]) ?? own.at(0) ?? null;
}

/** Renders again whenever that view's pose changes. */
export function useInspected(): PosedColumn | null {
  useStore((state) => inspectedOf(state)?.poseStamp);
  return inspectedOf(useStore.getState());
}

const stepsOf = ({ character }: Column): string =>
  rangeOfMotionSteps(character.rig)
    .map(({ label, peak }) => `${peak} ${label}`)
    .join();

/**
 * An old export beside the new one, at the same moment of their clips. The new one stands alone where the old has no
 * such motion, since a heat map would then show two different poses and not the change.
 */
function oldBesideNew(old: Column, now: Column): Column[] {
  if (!now.clip) return [old, now];
  if (!old.clip || (now.clip.origin === 'generated' && stepsOf(old) !== stepsOf(now))) {
    return [{ ...now, label: `${now.label}, which alone has this clip`, counterparts: undefined }];
  }
  const bothGltf = [old, now].every(({ character }) => character.rig.source.format === 'gltf');
  return [{ ...old, shift: shiftBetween(old.clip, now.clip, bothGltf) }, now];
}

/** The viewport that is in the window, set by its panel. */
export const mounted: { current: { readonly viewport: Viewport; size(): ViewportSize } | null } = { current: null };
