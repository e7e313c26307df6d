import { vec3 } from 'gl-matrix';
import { applyHandPose } from '../../shared/animation/hand-pose.js';
import { type Pose, samplePose } from '../../shared/animation/pose.js';
import { worldPosition } from '../../shared/inspect/explain-joint.js';
import type { Point } from '../../shared/math/bounds.js';
import type { Rig } from '../../shared/rig/rig.js';
import { isWithin } from '../../shared/rig/skeleton.js';
import { createTargetView } from '../../shared/skin/targets/create-target.js';
import { placeView, updateBoundView, updateView, type View } from '../../shared/skin/view.js';
import type { Orbit } from './camera.js';
import type { Character } from './character.js';
import { type Column, drawsNode, handFor, type Posing } from './viewport-state.js';

export interface PosedColumn {
  readonly column: Column;
  /** The same object from frame to frame, posed in place. */
  readonly view: View;
  /** Changes whenever the pose does. */
  readonly poseStamp: number;
}

/** Sets the local transforms and morphs that lie under any manual posing. */
export function sampleBasis({ character, clip, shift = 0 }: Column, { basis, time }: Posing, pose: Pose): void {
  samplePose(character.rig, basis === 'clip' ? clip : null, time + shift, pose);
  if (basis !== 'bind') return;
  pose.locals.set(character.bindPose.locals);
  // The one pose in which to inspect a mesh that the file hides.
  pose.hidden.fill(0);
}

const rigToDraw = ({ rig, parts }: Character): Rig => (parts === rig.parts ? rig : { ...rig, parts, otherParts: [] });

let stamps = 0;

/** Keeps a View for each column, and poses it only when something has changed. */
export class Poser {
  private posed: readonly PosedColumn[] = [];
  private posing: Posing | null = null;

  pose(posing: Posing): readonly PosedColumn[] {
    const last = this.posing;
    const still = last?.basis === posing.basis && last.time === posing.time && last.hand === posing.hand;
    this.posing = posing;
    this.posed = posing.columns.map((column, index) => {
      const before = this.posed.at(index);
      // An edit to a clip gives a new Rig with the same parts, which need not go to the GPU again.
      const fits =
        before?.view.rig.parts === column.character.parts &&
        before.view.rig.skins === column.character.rig.skins &&
        before.column.method === column.method &&
        before.column.target === column.target;
      const isSame = (key: 'clip' | 'shift' | 'lod'): boolean => before?.column[key] === column[key];
      if (fits && still && isSame('clip') && isSame('shift') && isSame('lod')) return { ...before, column };
      const view = fits ? before.view : createTargetView(rigToDraw(column.character), column.target, column.method);
      sampleBasis(column, posing, view.pose);
      const clip = posing.basis === 'clip' ? column.clip : null;
      if (posing.basis !== 'bind')
        view.target.replay?.(column.character.rig, clip, posing.time + (column.shift ?? 0), view.pose);
      applyHandPose(column.character.rig, handFor(column, posing.hand), view.pose);
      if (posing.basis === 'bind' && posing.hand.nodes.size === 0) updateBoundView(view);
      else updateView(view);
      for (const { node } of view.rig.parts) if (!drawsNode(column, node)) view.pose.hidden[node] = 1;
      if (column.placement) placeView(view, column.placement);
      return { column, view, poseStamp: ++stamps };
    });
    return this.posed;
  }
}

/** As a fraction of the model's size: the bounce of a run, which would shake a camera that followed it. */
const BOUNCE = 0.06;

/** Root motion since the rest pose, in metres. It rises and falls only where hips and feet both do, as in a climb. */
export function rootMotionOf({ column: { character }, view }: Pick<PosedColumn, 'column' | 'view'>): Point {
  const { bodyNode, restPose, size } = character;
  if (bodyNode < 0) return [0, 0, 0];
  const [now, rest] = [view.pose, restPose].map((pose) => worldPosition(pose, bodyNode));
  const [hips, feet] = [now[1] - rest[1], lowestOf(character, view.pose) - lowestOf(character, restPose)];
  const slack = BOUNCE * size;
  const climb = Math.max(0, Math.min(hips, feet) - slack) + Math.min(0, Math.max(hips, feet) + slack);
  return [now[0] - rest[0] || 0, climb || 0, now[2] - rest[2] || 0];
}

/** The height of the body's lowest joint. */
function lowestOf({ bodyNode, skeleton, controls }: Character, pose: Pose): number {
  let lowest = worldPosition(pose, bodyNode)[1];
  for (const bone of skeleton.bones) {
    if (!controls[bone] && isWithin(skeleton, bone, bodyNode)) lowest = Math.min(lowest, pose.worlds[bone * 16 + 13]);
  }
  return lowest;
}

export function shifted(orbit: Orbit, by: Point, times = 1): Orbit {
  return { ...orbit, target: vec3.scaleAndAdd([0, 0, 0], orbit.target, by, times) as Point };
}
