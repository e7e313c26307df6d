// Pointing the camera.

import { vec3 } from 'gl-matrix';
import { worldPosition } from '../../shared/inspect/explain-joint.js';
import { vertexPosition } from '../../shared/inspect/explain-vertex.js';
import { motionPoints, nodeBounds, sampledBounds, sampledPoints } from '../../shared/inspect/extent.js';
import {
  type Bounds,
  centreOf,
  diagonalOf,
  emptyBounds,
  enclose,
  isEmpty,
  type Point,
} from '../../shared/math/bounds.js';
import { frontYawOf } from '../../shared/rig/rig.js';
import type { View } from '../../shared/skin/view.js';
import {
  AXIS_VIEWS,
  type AxisView,
  along,
  facing,
  framed,
  framedOn,
  halfHeightOf,
  type Orbit,
} from '../viewport/camera.js';
import { rootMotionOf, shifted } from '../viewport/poser.js';
import { stateForColumn } from '../viewport/viewport-state.js';
import { showClip } from './playback.js';
import { changeSettings } from './settings.js';
import type { State } from './store.js';
import { getState, setState, subscribe } from './store.js';
import { hiddenOf, inspectedOf, poser, posingOf, viewportStateOf } from './viewport-state.js';

/** The smallest box that is framed, as a fraction of the model's size. */
const MIN_FRAMED = 0.07;

const paneAspectOf = (state: State): number => state.aspect / Math.max(1, posingOf(state).columns.length);

/** From world space to the stored orbit, which is relative to the root motion while the camera follows it. */
function toStored(state: State, orbit: Orbit): Orbit {
  return state.settings.follow ? shifted(orbit, rootMotionOf(poser.pose(posingOf(state))[0]), -1) : orbit;
}

export const moveCamera = (orbit: Orbit): void => setState({ orbit, framingAll: false });

/** `orbit` is in world space, whether or not the camera follows the body. */
export const pointCamera = (orbit: Orbit): void => moveCamera(toStored(getState(), orbit));

/** What `framingAll` keeps in view. */
let reframe = frameAll;

export function frameAll(): void {
  reframe = frameAll;
  const state = getState();
  const viewState = viewportStateOf(state);
  const posed = poser.pose(viewState);
  if (posed.length === 0) return;
  const points = posed.flatMap(({ column, view }) => sampledPoints(view, stateForColumn(column, viewState).hidden));
  setState({ orbit: toStored(state, framedOn(state.orbit, points, paneAspectOf(state))), framingAll: true });
}

/** Every pose of the clip, as the camera sees it: in place while that follows the body. */
export function frameMotion(): void {
  reframe = frameMotion;
  const state = getState();
  const column = inspectedOf(state)?.column;
  if (!column?.clip) return;
  const travelOf = state.settings.follow ? (view: View): Point => rootMotionOf({ column, view }) : undefined;
  const points = motionPoints(column.character.rig, column.clip, hiddenOf(state), travelOf);
  setState({ orbit: framedOn(state.orbit, points, paneAspectOf(state)), framingAll: true });
}

/** As a fraction of the model's size: a view whose half height is less shows a part of the body. */
const CLOSE_UP = 0.25;

/** Shows a clip and frames its motion. A close-up stays, to watch one joint through many clips, unless the body has left it. */
export function chooseClip(index: number): void {
  if (!getState().character?.clips[index]) return;
  showClip(index);
  const state = getState();
  const posed = inspectedOf(state);
  if (!posed) return;
  const { size, bodyNode } = posed.column.character;
  const { target } = state.settings.follow ? shifted(state.orbit, rootMotionOf(posed)) : state.orbit;
  const near = bodyNode < 0 || vec3.distance(target, worldPosition(posed.view.pose, bodyNode)) < size;
  if (state.framingAll || !near || halfHeightOf(state.orbit) > CLOSE_UP * size) frameMotion();
}

/** Shows a box with some of what surrounds it. */
function frameBounds(bounds: Bounds): void {
  const state = getState();
  if (!state.character || isEmpty(bounds)) return;
  const pad = Math.max(0, state.character.size * MIN_FRAMED - diagonalOf(bounds)) / 2;
  const around = { min: along(bounds.min, [1, 1, 1], -pad), max: along(bounds.max, [1, 1, 1], pad) };
  pointCamera(framed(state.orbit, around, paneAspectOf(state), 1.5));
}

/** The vertices that were marked when a node was last chosen. */
let older: Pick<State, 'vertex' | 'highlights'> | null = null;

/** Has the selected node framed from now on, until other vertices are marked. */
export function aimAtNode(): void {
  const { vertex, highlights } = getState();
  older = { vertex, highlights };
}

const isNodeNewest = ({ node, vertex, highlights }: State): boolean =>
  node !== null && vertex === older?.vertex && highlights === older.highlights;

/** The highlighted or selected vertices, unless a node was chosen since; else what that moves; else everything. */
export function frameSelection(): void {
  const state = getState();
  const view = inspectedOf(state)?.view;
  if (!view) return;
  const refs = state.vertex
    ? [state.vertex]
    : state.highlights.flatMap(({ part, vertices }) => vertices.map((vertex) => ({ part, vertex })));
  const points = refs.flatMap((ref) => vertexPosition(view, ref));
  if (points.length > 0 && !isNodeNewest(state)) frameBounds(enclose(emptyBounds(), points));
  else if (state.node !== null) frameBounds(nodeBounds(view, state.node));
  else frameAll();
}

export function frameSelectedNode(): void {
  setState({ vertex: null, highlights: [] });
  frameSelection();
}

export function lookAlong(view: AxisView): void {
  const { orbit, character } = getState();
  const direction = facing(AXIS_VIEWS[view], character ? frontYawOf(character.rig) : 0);
  setState({ orbit: { ...orbit, ...direction, orthographic: true } });
  if (getState().framingAll) reframe();
}

export function toggleOrthographic(): void {
  const { orbit } = getState();
  setState({ orbit: { ...orbit, orthographic: !orbit.orthographic } });
}

/** Switching on centres the character. Switching off leaves the picture as it is. */
export function toggleFollow(): void {
  const before = getState();
  const posed = poser.pose(posingOf(before)).at(0);
  changeSettings({ follow: !before.settings.follow });
  if (!posed) return;
  if (before.settings.follow) moveCamera(shifted(before.orbit, rootMotionOf(posed)));
  else if (before.framingAll) frameAll();
  else pointCamera({ ...before.orbit, target: centreOf(sampledBounds(posed.view, hiddenOf(before))) });
}

subscribe((state, previous) => {
  if (state.framingAll && paneAspectOf(state) !== paneAspectOf(previous)) reframe();
});
