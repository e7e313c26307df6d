// Poses the old file from the new one, so that a change of skin can be told from a change of motion.
import { mat4, quat } from 'gl-matrix';
import { restWorldsOf } from '../analysis/analysis.js';
import type { Pose } from '../animation/pose.js';
import { noise } from '../math/noise.js';
import { inverse, originAt, product, scaleAt } from '../math/space.js';
import { composeMatrix, IDENTITY_MATRIX, matrixAt, multiplyAffine, TRANSFORM_SIZE } from '../math/transform.js';
import { invertMap } from '../rig/match-names.js';
import { morphNamesOf } from '../rig/rig.js';
import { createTargetView } from '../skin/targets/create-target.js';
import { updatePalettes, type View } from '../skin/view.js';
import { pairMorphs } from './pairing.js';
import { type Side, skinDrawn } from './side.js';

/** How far apart two matrices can put a point that the first puts within `reach` metres of its origin. */
export function matrixGap(a: Float64Array, i: number, b: Float64Array, j: number, reach: number): number {
  let [linear, offset, shortest] = [0, 0, Infinity];
  for (let column = 0; column < 16; column += 4) {
    let [apart, length] = [0, 0];
    for (let k = column; k < column + 3; k++) {
      apart += (a[i * 16 + k] - b[j * 16 + k]) ** 2;
      length += a[i * 16 + k] ** 2;
    }
    if (column === 12) offset = apart;
    else [linear, shortest] = [linear + apart, Math.min(shortest, length)];
  }
  return Math.sqrt(offset) + (linear === 0 ? 0 : Math.sqrt(linear / shortest) * reach);
}

export class PoseTransfer {
  /** Of the old file. */
  readonly view: View;
  /** For each old node, its new one or -1. */
  readonly newNodes: Int32Array;
  /** For each old morph weight of the pose, its new one or -1. */
  private readonly newMorphs: Int32Array;
  /** By old node: its frame within its new node's. Exporters rotate and scale joint axes without moving any skin. */
  private readonly offsets: Float64Array;

  constructor(
    private readonly before: Side,
    private readonly after: Side,
    nodeMap: Int32Array,
    tolerance: number,
  ) {
    const { nodes } = before.rig;
    this.view = createTargetView(before.rig, before.target);
    this.newNodes = invertMap(nodeMap, nodes.count);
    this.newMorphs = new Int32Array(nodes.restMorphs.length).fill(-1);
    this.offsets = new Float64Array(nodes.count * 16);
    for (const [node, match] of this.newNodes.entries()) {
      if (match < 0) continue;
      const boundAlike =
        before.bindMesh.listed[node] &&
        matrixGap(before.bindMesh.worlds, node, after.bindMesh.worlds, match, before.bindMesh.size) <= tolerance / 4;
      this.offsets.set(boundAlike ? IDENTITY_MATRIX : this.restOffset(node), node * 16);
      const morphs = pairMorphs(morphNamesOf(before.rig, node), morphNamesOf(after.rig, match));
      for (const [morph, old] of morphs.entries()) {
        if (old >= 0) this.newMorphs[nodes.morphStarts[node] + old] = after.rig.nodes.morphStarts[match] + morph;
      }
    }
  }

  /** Puts each old node where its new one is. One that has none rests on its parent. Palettes are not updated. */
  follow(source: Pose): void {
    const { order, parents, restLocals, restMorphs } = this.before.rig.nodes;
    const { worlds, morphs } = this.view.pose;
    for (const node of order) {
      const at = node * 16;
      if (this.newNodes[node] >= 0) {
        multiplyAffine(source.worlds, this.newNodes[node] * 16, this.offsets, at, worlds, at);
        continue;
      }
      composeMatrix(restLocals, node * TRANSFORM_SIZE, worlds, at);
      if (parents[node] >= 0) multiplyAffine(worlds, parents[node] * 16, worlds, at, worlds, at);
    }
    for (let morph = 0; morph < morphs.length; morph++) {
      morphs[morph] = this.newMorphs[morph] < 0 ? restMorphs[morph] : source.morphs[this.newMorphs[morph]];
    }
  }

  /** Rotates each old node from rest, about its own pivot and in its own hierarchy, as far as its new one is rotated. */
  copyRotations(source: Pose, pose: Pose): void {
    const { order, parents, restLocals, restMorphs } = this.before.rig.nodes;
    const [rest, now] = [new Float64Array(16), new Float64Array(16)];
    pose.morphs.set(restMorphs);
    for (const node of order) {
      const [world, match] = [matrixAt(pose.worlds, node), this.newNodes[node]];
      composeMatrix(restLocals, node * TRANSFORM_SIZE, world, 0);
      if (match >= 0) {
        composeMatrix(this.after.rig.nodes.restLocals, match * TRANSFORM_SIZE, rest, 0);
        composeMatrix(source.locals, match * TRANSFORM_SIZE, now, 0);
        const axes = mat4.exactEquals(rest, now) ? null : this.restOffset(node).fill(0, 12, 15);
        const [undoRest, undoAxes] = axes ? [inverse(rest), inverse(axes)] : [];
        if (axes && undoRest && undoAxes) world.set([world, undoAxes, undoRest, now, axes].reduce(product));
      }
      if (parents[node] >= 0) multiplyAffine(pose.worlds, parents[node] * 16, world, 0, world, 0);
    }
  }

  private restOffset(node: number): Float64Array {
    const own = matrixAt(restWorldsOf(this.before), node);
    const undo = inverse(matrixAt(restWorldsOf(this.after), this.newNodes[node]));
    return undo && scaleAt(own) > 0 ? product(undo, own) : IDENTITY_MATRIX.slice();
  }
}

/** World xyz by vertex. */
export interface ProbePositions {
  readonly unmorphed: Float64Array;
  readonly morphed: Float64Array;
}

/**
 * Skins both files in a pseudo-random pose. Two vertices that coincide in it have the same position, weights, binds
 * and morphs, and so coincide in any pose that the files share. Returns the old file's vertices, then the new file's,
 * and leaves both views in that pose, without morphs.
 */
export function randomProbePose(before: Side, after: Side, transfer: PoseTransfer): [ProbePositions, ProbePositions] {
  const { pose } = after.view;
  for (let node = 0; node < after.rig.nodes.count; node++) {
    const [x, y, z, ...shift] = [0, 1, 2, 3, 4, 5].map((k) => noise(node, k));
    const move = mat4.fromRotationTranslation(
      new Float64Array(16),
      quat.normalize([0, 0, 0, 1], [x, y, z, 1.5]),
      shift.map((fraction) => (fraction * before.bindMesh.size) / 2),
    );
    const bound = matrixAt(after.bindMesh.worlds, node);
    // A prop that is hidden by a scale of zero has a shape all the same.
    const invertible = scaleAt(bound) > 0 ? bound : mat4.fromTranslation(new Float64Array(16), originAt(bound));
    pose.worlds.set(product(move, invertible), node * 16);
  }
  for (const morph of pose.morphs.keys()) pose.morphs[morph] = 1 + noise(morph, 6) / 2;
  transfer.follow(pose);
  const views = [transfer.view, after.view];
  views.forEach(updatePalettes);
  const morphed = [before, after].map((side, at) => skinDrawn(side, views[at]));
  const [old, now] = [before, after].map((side, at): ProbePositions => {
    const { morphs } = views[at].pose;
    return { morphed: morphed[at], unmorphed: morphs.fill(0).length > 0 ? skinDrawn(side, views[at]) : morphed[at] };
  });
  return [old, now];
}
