// The mouse in the viewport, and the keys that stand in for it: navigating, selecting, and dragging gizmos.

import { vec3 } from 'gl-matrix';
import { NO_OFFSET, withOffset } from '../../../shared/animation/hand-pose.js';
import { clamp } from '../../../shared/math/clamp.js';
import { moveCamera } from '../../state/framing.js';
import { cancelPose, commitPose, previewPose } from '../../state/posing.js';
import { clearSelection, pickNode, selectVertex } from '../../state/selection.js';
import type { Settings } from '../../state/settings-schema.js';
import { getState } from '../../state/store.js';
import { posingOf } from '../../state/viewport-state.js';
import { orbited, panned, zoomed } from '../../viewport/camera.js';
import type { Composition, Hover } from '../../viewport/composition.js';
import type { Pixel } from '../../viewport/overlays/canvas.js';
import type { Viewport } from '../../viewport/viewport.js';

/** A press that moves less than this many pixels is a click. */
const DRAG_THRESHOLD = 4;

interface Drag {
  move(to: Pixel): void;
  end(): void;
  cancel?(): void;
}

function gizmoDrag(composition: Composition, { pane, handle }: Hover, from: Pixel): Drag | null {
  const { node, hand, tool } = getState();
  const { gizmo } = composition.panes[pane];
  if (!gizmo || handle === null || node === null) return null;
  const offsetAt = gizmo.grab(handle, from, hand.nodes.get(node) ?? NO_OFFSET);
  return {
    move: (to) => previewPose(withOffset(hand, node, offsetAt(to))),
    end: () => commitPose(tool),
    cancel: cancelPose,
  };
}

function navigate({ camera }: Composition, gesture: Gesture, dx: number, dy: number): void {
  const { orbit } = getState();
  if (gesture === 'orbit') moveCamera(orbited(orbit, dx, dy));
  else moveCamera(gesture === 'pan' ? panned(camera, orbit, dx, dy) : zoomed(orbit, Math.exp((dy - dx) * 0.005)));
}

function cameraDrag(composition: Composition, event: PointerEvent, from: Pixel, click: () => void): Drag {
  const gesture = gestureOf(event, getState().settings.navigation);
  let last: Pixel | null = null;
  return {
    move(to) {
      if (!last && Math.hypot(to[0] - from[0], to[1] - from[1]) < DRAG_THRESHOLD) return;
      const [dx, dy] = [to[0] - (last ?? from)[0], to[1] - (last ?? from)[1]];
      last = to;
      navigate(composition, gesture, dx, dy);
    },
    end() {
      if (!last && event.button === 0 && !event.altKey) click();
    },
  };
}

function select(viewport: Viewport, { pane, node }: Hover, at: Pixel): void {
  // A retargeted clip's source is only there to be watched.
  if (posingOf(getState()).columns[pane]?.placement) return;
  const vertex = node === null && viewport.vertexAt(pane, at);
  if (node !== null) pickNode(node, pane);
  else if (vertex) selectVertex(vertex, pane);
  else clearSelection();
}

/** Listens until `signal` aborts. `onHover` is told whenever what is under the pointer changes. */
export function listenToPointer(
  host: HTMLElement,
  viewport: Viewport,
  onHover: (hover: Hover | null) => void,
  signal: AbortSignal,
): void {
  let drag: Drag | null = null;
  let hovering = '';
  const pixelOf = (event: MouseEvent): Pixel => {
    const { left, top } = host.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const hoverOver = (hover: Hover | null): void => {
    if (JSON.stringify(hover) === hovering) return;
    hovering = JSON.stringify(hover);
    host.style.cursor = (hover?.handle ?? null) !== null ? 'grab' : (hover?.node ?? null) !== null ? 'pointer' : '';
    onHover(hover);
  };
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    handle: (event: HTMLElementEventMap[Type]) => void,
  ): void => host.addEventListener(type, handle, { signal, passive: false });

  on('pointerdown', (event) => {
    const { composition } = viewport;
    const at = pixelOf(event);
    const hover = composition?.hoverAt(at);
    if (!composition || !hover || drag) return;
    host.setPointerCapture(event.pointerId);
    const onGizmo = event.button === 0 && !event.altKey ? gizmoDrag(composition, hover, at) : null;
    drag = onGizmo ?? cameraDrag(composition, event, at, () => select(viewport, hover, at));
  });
  on('pointermove', (event) =>
    drag ? drag.move(pixelOf(event)) : hoverOver(viewport.composition?.hoverAt(pixelOf(event)) ?? null),
  );
  on('pointerup', () => {
    drag?.end();
    drag = null;
  });
  const cancel = (): void => {
    drag?.cancel?.();
    drag = null;
  };
  on('pointercancel', cancel);
  on('pointerleave', () => hoverOver(null));
  on('contextmenu', (event) => event.preventDefault());
  // The middle button would start the browser's own scrolling.
  on('mousedown', (event) => event.button === 1 && event.preventDefault());
  on('keydown', (event) => {
    const gesture = keyGestureOf(event);
    if (event.key === 'Escape' && drag) cancel();
    else if (gesture && viewport.composition) navigate(viewport.composition, ...gesture);
    else return;
    event.preventDefault();
  });
  on('wheel', (event) => {
    event.preventDefault();
    const at = pixelOf(event);
    const camera = viewport.composition?.panes[viewport.composition.hoverAt(at)?.pane ?? -1]?.camera;
    if (!camera) return;
    const { orbit } = getState();
    // Towards the pointer. The camera is from the last frame drawn, so its offset is scaled to the present distance.
    const offset = vec3.subtract([0, 0, 0], camera.unproject(at[0], at[1]), camera.orbit.target);
    // A pinch arrives as a wheel with Ctrl held, in much smaller steps.
    const factor = Math.exp(clamp(event.deltaY * (event.ctrlKey ? 0.01 : 0.0014), -0.5, 0.5));
    moveCamera(zoomed(orbit, factor, vec3.scale(offset, offset, orbit.distance / camera.orbit.distance)));
  });
}

type Gesture = 'orbit' | 'pan' | 'zoom';

const [LEFT, MIDDLE] = [0, 1];

/** What a drag does to the camera. A plain one orbits in both presets, for trackpads. */
function gestureOf(
  event: Pick<PointerEvent, 'button' | 'altKey' | 'shiftKey' | 'ctrlKey'>,
  navigation: Settings['navigation'],
): Gesture {
  const { button, altKey, shiftKey, ctrlKey } = event;
  if (button === LEFT || (button === MIDDLE && navigation === 'blender'))
    return shiftKey ? 'pan' : ctrlKey ? 'zoom' : 'orbit';
  return button !== MIDDLE && altKey && navigation === 'maya' ? 'zoom' : 'pan';
}

export const GESTURE_HELP: Readonly<Record<Settings['navigation'], readonly (readonly [string, readonly string[]])[]>> =
  {
    maya: [
      ['Orbit', ['Alt+LMB', 'LMB']],
      ['Pan', ['Alt+MMB', 'Shift+LMB']],
      ['Zoom', ['Alt+RMB', 'Wheel']],
      ['Select a bone or vertex', ['Click']],
    ],
    blender: [
      ['Orbit', ['MMB', 'LMB']],
      ['Pan', ['Shift+MMB', 'Shift+LMB']],
      ['Zoom', ['Ctrl+MMB', 'Wheel']],
      ['Select a bone or vertex', ['Click']],
    ],
  };

/** Pixels of drag that one press of a key stands for: 15° of orbit. */
const KEY_STEP = 37.5;
const ARROWS: Readonly<Record<string, readonly [dx: number, dy: number]>> = {
  ArrowLeft: [KEY_STEP, 0],
  ArrowRight: [-KEY_STEP, 0],
  ArrowUp: [0, KEY_STEP],
  ArrowDown: [0, -KEY_STEP],
};

/** The drag that a key stands for while the viewport has the focus, if any. */
function keyGestureOf(event: KeyboardEvent): readonly [Gesture, dx: number, dy: number] | null {
  const { key, shiftKey } = event;
  if (event.ctrlKey || event.metaKey) return key in ARROWS ? [shiftKey ? 'pan' : 'orbit', ...ARROWS[key]] : null;
  if (key === '+' || key === '=') return ['zoom', KEY_STEP, 0];
  return key === '-' ? ['zoom', -KEY_STEP, 0] : null;
}

/** Keys as the commands write them. */
export const KEY_GESTURE_HELP: readonly (readonly [string, readonly string[]])[] = [
  ['Orbit', ['Mod+Arrows']],
  ['Pan', ['Mod+Shift+Arrows']],
  ['Zoom', ['Shift+Equal', 'Minus']],
];
