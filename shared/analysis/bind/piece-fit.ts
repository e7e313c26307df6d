// Where a piece's joints and bind pose disagree with those of the body that wears it.

import { type mat4, vec3 } from 'gl-matrix';
import { storedBindPose } from '../../animation/bind-pose.js';
import type { Piece } from '../../asset/asset.js';
import { maxBy } from '../../groups.js';
import { readJointName } from '../../humanoid/joint-names.js';
import { degreesBetween } from '../../math/euler.js';
import { distanceAt, inverseOrIdentity, originAt, pointAt, product, transformed } from '../../math/space.js';
import { IDENTITY_MATRIX, matrixAt, rotationOf } from '../../math/transform.js';
import { nearestAbove, withAncestors } from '../../rig/hierarchy.js';
import { pieceAt } from '../../rig/pieces.js';
import { isWithin } from '../../rig/skeleton.js';
import { cached, type RigAnalysis, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf, visibleMetres } from '../bind-space-mesh.js';
import { type Displacement, maxDisplacement, unmoved } from '../sweep/displacement.js';
import { storedBinding } from '../sweep/skinner.js';
import { skinDiagnosesOf } from './diagnosis.js';
import { flawOf } from './skin-fit.js';

/** How a joint of the piece lies on the joint above it, against how the body's does. */
export interface JointGap {
  readonly node: number;
  readonly metres: number;
  readonly degrees: number;
}

export interface PieceFit {
  readonly piece: Piece;
  /** The joints from which the disagreement starts, the worst first. */
  readonly gaps: readonly JointGap[];
  /** By vertex of the BindSpaceMesh, for those that move visibly: how far from where it was modelled. */
  readonly moved: ReadonlyMap<number, number>;
  /** The farthest that any moves. */
  readonly metres: number;
}

/** As a fraction of the model's size, and in degrees: smaller gaps are rounding in an export. */
const NO_GAP = { share: 2e-4, degrees: 0.25 };
/** Skin lies about this fraction of the model's size from its joint, which turns an angle into a distance. */
const LEVER = 0.1;

/** Of the pieces that disagree. A shuffled joint list is another fault, which would make every joint seem to. */
export const pieceFitsOf = cached((analysis): PieceFit[] => {
  const { source } = analysis.rig;
  if (!source.pieces?.length) return [];
  // A piece that shares a flaw of the body's inverse binds agrees with the body.
  const bindPoses = [bindSpaceMeshOf(analysis).worlds, storedBindPose(analysis.rig).worlds];
  const diagnoses = skinDiagnosesOf(analysis);
  return source.pieces
    .filter(({ skins }) =>
      skins.every(({ skin }) => diagnoses[skin].shuffled.size + diagnoses[skin].repeats.size === 0),
    )
    .map((piece) =>
      maxBy(
        bindPoses.map((worlds) => fitOf(analysis, piece, worlds)),
        ({ metres }) => -metres,
      ),
    )
    .filter(({ metres }) => metres > NO_GAP.share * bindSpaceMeshOf(analysis).size);
});

/** The skins of those pieces. Whatever else seems wrong with their bind pose has this cause. */
export const unfitSkinsOf = cached(
  (analysis) => new Set(pieceFitsOf(analysis).flatMap(({ piece }) => piece.skins.map(({ skin }) => skin))),
);

function fitOf(analysis: RigAnalysis, piece: Piece, worlds: Float64Array): PieceFit {
  const { rig } = analysis;
  const { starts } = bindSpaceMeshOf(analysis);
  /** By joint: its move in world space, from where the piece was bound to it to where the body was. */
  const moves = new Map<number, mat4>();
  const weighted = new Set<number>();
  const moved = new Map<number, number>();
  const visible = visibleMetres(analysis);
  let metres = 0;
  for (const { skin, meshWorld } of piece.skins) {
    const { joints, inverseBinds } = rig.skins[skin];
    const palette = Array.from(joints, (node, slot) => {
      if (flawOf(matrixAt(inverseBinds, slot))) return null;
      const matrix = product(matrixAt(worlds, node), matrixAt(inverseBinds, slot));
      if (!moves.has(node)) moves.set(node, product(matrix, inverseOrIdentity(meshWorld)));
      return matrix;
    });
    for (const [part, { skin: own, geometry }] of rig.parts.entries()) {
      const { perVertex, slots, weights } = geometry.influences;
      for (let vertex = 0; own === skin && vertex < geometry.vertexCount; vertex++) {
        const [point, sum] = [pointAt(geometry.positions, vertex), vec3.create()];
        const modelled = transformed(meshWorld, point);
        let total = 0;
        for (let i = vertex * perVertex; i < (vertex + 1) * perVertex; i++) {
          const matrix = weights[i] > 0 && palette[slots[i]];
          if (!matrix) continue;
          vec3.scaleAndAdd(sum, sum, vec3.subtract([], transformed(matrix, point), modelled), weights[i]);
          total += weights[i];
          weighted.add(joints[slots[i]]);
        }
        const distance = vec3.length(sum) / total;
        if (distance > metres) metres = distance;
        if (distance >= visible) moved.set(starts[part] + vertex, distance);
      }
    }
  }
  return { piece, gaps: gapsOf(analysis, moves, weighted, worlds), moved, metres };
}

/** A joint that merely goes along with the one above it is not at fault, nor is one that no skin of the piece hangs from. */
function gapsOf(
  analysis: RigAnalysis,
  moves: ReadonlyMap<number, mat4>,
  weighted: ReadonlySet<number>,
  worlds: Float64Array,
): JointGap[] {
  const { size } = bindSpaceMeshOf(analysis);
  const bearing = withAncestors(analysis.rig, weighted);
  const above = nearestAbove(analysis.rig, (node) => moves.has(node));
  const reach = ({ metres, degrees }: JointGap): number => metres + ((degrees * Math.PI) / 180) * LEVER * size;
  return [...moves]
    .filter(([node]) => bearing[node])
    .map(([node, move]) => {
      const own = product(move, inverseOrIdentity(moves.get(above[node]) ?? IDENTITY_MATRIX));
      const origin = originAt(worlds, node);
      const degrees = degreesBetween(rotationOf(own), [0, 0, 0, 1]);
      return { node, metres: vec3.distance(transformed(own, origin), origin), degrees };
    })
    .filter(({ metres, degrees }) => metres > NO_GAP.share * size || degrees > NO_GAP.degrees)
    .sort((a, b) => reach(b) - reach(a));
}

/** A piece's weighted joints that the body lacks. */
export interface OwnJoints {
  readonly piece: Piece;
  readonly nodes: readonly number[];
  /** From those that are a joint of the body under another name, to that joint. */
  readonly counterparts: ReadonlyMap<number, number>;
}

/** Two joints this close, as a fraction of the model's size, are one joint. A skirt's are not so near to a thigh's. */
const SAME_JOINT = 1e-3;

export function ownJointsOf(analysis: RigAnalysis, piece: Piece): OwnJoints {
  const { rig } = analysis;
  const { worlds, listed, size } = bindSpaceMeshOf(analysis);
  const used = piece.skins.map(({ skin }) => ({ ...rig.skins[skin], ...skinDiagnosesOf(analysis)[skin] }));
  const inPiece = new Set(used.flatMap(({ joints }) => [...joints]));
  const weighted = used.flatMap(({ joints, weightTotals }) => [...joints].filter((_, slot) => weightTotals[slot] > 0));
  const nodes = [...new Set(weighted)].filter((node) => pieceAt(rig, node));
  if (nodes.length === 0) return { piece, nodes, counterparts: new Map() };

  const carriers = nearestAbove(rig, (node) => !pieceAt(rig, node));
  const free = [...rig.nodes.order].filter((node) => listed[node] && !inPiece.has(node) && !pieceAt(rig, node));
  const names = rig.nodes.names.map(readJointName);
  const counterparts = new Map<number, number>();
  for (const node of nodes) {
    const apart = (other: number): number => distanceAt(originAt(worlds, node), 0, originAt(worlds, other), 0);
    const { role, side } = names[node];
    const isAlike = (other: number): boolean =>
      apart(other) < SAME_JOINT * size ||
      (role !== 'unknown' && names[other].role === role && names[other].side === side && apart(other) < LEVER * size);
    const alike = free.filter((other) => isWithin(skeletonOf(analysis), other, carriers[node]) && isAlike(other));
    if (alike.length > 0)
      counterparts.set(
        node,
        maxBy(alike, (other) => -apart(other)),
      );
  }
  return { piece, nodes, counterparts };
}

/** How far the piece's skin is from where it would be if those joints were their counterparts. */
export function lagOf(
  analysis: RigAnalysis,
  { piece, counterparts }: OwnJoints,
): Displacement & { vertices: number[] } {
  const { rig } = analysis;
  const { worlds, starts } = bindSpaceMeshOf(analysis);
  const own = new Set(piece.skins.map(({ skin }) => skin));
  const matched = rig.skins.map((skin, index) => {
    if (!own.has(index)) return skin;
    const joints = skin.joints.map((node) => counterparts.get(node) ?? node);
    const inverseBinds = skin.inverseBinds.slice();
    for (const [slot, node] of skin.joints.entries()) {
      const change = product(inverseOrIdentity(matrixAt(worlds, joints[slot])), matrixAt(worlds, node));
      if (joints[slot] !== node) inverseBinds.set(product(change, matrixAt(inverseBinds, slot)), slot * 16);
    }
    return { ...skin, joints, inverseBinds };
  });
  const found = new Set<number>();
  for (const [part, { skin, geometry }] of rig.parts.entries()) {
    const { perVertex, slots, weights } = geometry.influences;
    for (let i = 0; own.has(skin) && i < slots.length; i++)
      if (weights[i] > 0 && counterparts.has(rig.skins[skin].joints[slots[i]]))
        found.add(starts[part] + Math.floor(i / perVertex));
  }
  const vertices = [...found];
  const bindings = [storedBinding(analysis, rig.skins), storedBinding(analysis, matched)] as const;
  return {
    ...maxDisplacement(analysis, [unmoved(vertices)], bindings, { least: visibleMetres(analysis) })[0],
    vertices,
  };
}
