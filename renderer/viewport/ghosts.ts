// The see-through layers of a pane: ghosts of other frames, and skin that is faded.
import { vec3 } from 'gl-matrix';
import { worldPosition } from '../../shared/inspect/explain-joint.js';
import type { Point } from '../../shared/math/bounds.js';
import { TRANSFORM_SIZE } from '../../shared/math/transform.js';
import type { Clip } from '../../shared/rig/clip.js';
import { translateView, updateView, type View } from '../../shared/skin/view.js';
import type { Ghost } from './annotations.js';
import { COLOURS } from './overlays/canvas.js';
import { type PosedColumn, Poser } from './poser.js';
import type { Legend, Pane } from './render-request.js';
import type { Posing, ViewportState } from './viewport-state.js';

/** Frames. Nearer ghosts would lie inside the body in all but the fastest motion. */
const GHOST_STEP = 3;

/**
 * How far a ghost is moved away from the eye, as a fraction of the model's size. Skin that has barely moved is then
 * behind the solid pose, and does not mottle it. Less is enough where the rest of the body has not moved at all.
 */
const SETBACK = { moving: 0.015, still: 0.002 };

const OPACITY = { ghost: 0.8, faded: 0.3 };

function ghostsAround({ start, end, frameRate }: Clip, time: number): Ghost[] {
  const step = GHOST_STEP / frameRate;
  // Key times are float32, so a frame can miss a clip's end by a little.
  const slack = 0.01 / frameRate;
  return [
    { label: `${GHOST_STEP} frames before`, colour: COLOURS.before, time: time - step },
    { label: `${GHOST_STEP} frames after`, colour: COLOURS.after, time: time + step },
  ].filter((ghost) => ghost.time >= start - slack && ghost.time <= end + slack);
}

/** A finding's own ghosts stand in for the overlay's. */
export function ghostsOf({ annotations, overlays, columns, basis, time }: ViewportState): readonly Ghost[] {
  const clip = basis === 'clip' ? columns.at(-1)?.clip : null;
  return annotations.ghosts.length === 0 && overlays.ghosts && clip ? ghostsAround(clip, time) : annotations.ghosts;
}

/** The shading's legend, with a swatch for each ghost. */
export function withGhosts(legend: Legend | null, ghosts: readonly Ghost[]): Legend | null {
  return ghosts.length === 0
    ? legend
    : { title: 'Ghosts', ...legend, swatches: [...(legend?.swatches ?? []), ...ghosts] };
}

/** From where the body is in one view to where it is in another. */
export function travelBetween(bodyNode: number, from: View, to: View): Point {
  if (bodyNode < 0) return [0, 0, 0];
  const travel = vec3.subtract([0, 0, 0], worldPosition(to.pose, bodyNode), worldPosition(from.pose, bodyNode));
  return Array.from(travel, (metres) => metres || 0) as Point;
}

/** Gives `view` the pose of `from` in all but these nodes. */
function poseLike(view: View, from: View, except: readonly number[]): void {
  const { count, morphStarts } = view.rig.nodes;
  for (let node = 0; node < count; node++) {
    if (except.includes(node)) continue;
    const at = node * TRANSFORM_SIZE;
    view.pose.locals.set(from.pose.locals.subarray(at, at + TRANSFORM_SIZE), at);
    view.pose.morphs.set(from.pose.morphs.subarray(morphStarts[node], morphStarts[node + 1]), morphStarts[node]);
  }
  updateView(view);
}

/** A `poser` serves only ghosts with the same `nodes` and `inPlace`, since those change its view. */
export function poseGhost(poser: Poser, ghost: Ghost, solid: PosedColumn, { hand }: Posing): PosedColumn {
  const { character } = solid.column;
  const { time, nodes, inPlace, clip = solid.column.clip, skins = character.rig.skins } = ghost;
  const columns = [{ ...solid.column, clip, character: { ...character, rig: { ...character.rig, skins } } }];
  const [posed] = poser.pose({ columns, basis: time === null ? 'rest' : 'clip', time: time ?? 0, hand });
  if (nodes) poseLike(posed.view, solid.view, nodes);
  if (inPlace) translateView(posed.view, travelBetween(character.bodyNode, posed.view, solid.view));
  // Stamps only grow, so the sum changes with either.
  return { ...posed, poseStamp: posed.poseStamp + solid.poseStamp };
}

/** Makes one pane's layers, and keeps the ghosts' views from frame to frame. */
export class PaneLayers {
  private readonly posers: { readonly key: string; readonly poser: Poser }[] = [];

  get(solid: PosedColumn, viewState: ViewportState): Pane[] {
    const { materials, size } = solid.column.character;
    const { hidden, annotations } = viewState;
    const layers = ghostsOf(viewState).map((ghost, at): Pane => {
      const key = `${ghost.nodes} ${ghost.inPlace}`;
      if (this.posers.at(at)?.key !== key) this.posers[at] = { key, poser: new Poser() };
      const { view, poseStamp } = poseGhost(this.posers[at].poser, ghost, solid, viewState);
      const setback = size * (ghost.nodes ? SETBACK.still : SETBACK.moving);
      const surface = { kind: 'ghost', colour: ghost.colour, opacity: OPACITY.ghost, setback } as const;
      return { view, poseStamp, materials, hidden, surface };
    });
    if (annotations.fades.size === 0) return layers;
    const surface = { kind: 'ghost', colour: COLOURS.bone, opacity: OPACITY.faded, setback: 0 } as const;
    const { view, poseStamp } = solid;
    return [...layers, { view, poseStamp, materials, hidden, surface, fades: annotations.fades }];
  }
}
