// Nodes that a game relies on although no skin shows where they are. `diff` and pose data judge them alike.

import { scaleAt } from '../math/space.js';
import { withAncestors, withDescendants } from '../rig/hierarchy.js';
import { weightByNode } from '../rig/skeleton.js';
import { cached, type RigAnalysis, restWorldsOf, skeletonOf } from './analysis.js';

/** A socket is measured this fraction of the model's size from its origin, about as far as a grip reaches. */
export const SOCKET_REACH = 0.05;

const movedByClips = cached(
  ({ rig }) =>
    new Set(
      rig.clips.flatMap(({ tracks }) => tracks.flatMap(({ node, property }) => (property === 'weights' ? [] : node))),
    ),
);

/**
 * The bones with no weight on or below them, parents first. Exporters put sockets in the joint list too, so a listed
 * one counts. In a file without skins they are the empty nodes that hang from a mesh or an animated node.
 */
export const socketsOf = cached((analysis): number[] => {
  const { rig } = analysis;
  const { bones } = skeletonOf(analysis);
  if (rig.skins.length > 0) {
    const weights = weightByNode(rig);
    const bending = withAncestors(
      rig,
      bones.filter((node) => weights[node] > 0),
    );
    return bones.filter((node) => !bending[node]);
  }
  const holders = rig.parts.map(({ node }) => node);
  const [held, holding] = [withDescendants(rig, [...holders, ...movedByClips(analysis)]), withAncestors(rig, holders)];
  return bones.filter((node) => held[node] && !holding[node]);
});

/** The bones that clips, code and prefabs find by name: joints, sockets and animated nodes. */
export const namedBonesOf = cached((analysis): ReadonlySet<number> => {
  const { bones, roles } = skeletonOf(analysis);
  const joints = bones.filter((node) => roles[node] === 'joint' || movedByClips(analysis).has(node));
  return new Set([...joints, ...socketsOf(analysis)]);
});

/** A node's three axes at rest, in world space. Their unit is the scale of the bone above, so a file's units cancel. */
export function axesOf(analysis: RigAnalysis, node: number): number[] {
  const worlds = restWorldsOf(analysis);
  const above = skeletonOf(analysis).boneParents[node];
  const unit = scaleAt(worlds, above < 0 ? node : above);
  const axes = [0, 1, 2, 4, 5, 6, 8, 9, 10].map((at) => worlds[node * 16 + at] / unit);
  return axes.map((value) => (Number.isFinite(value) ? value : 0));
}

/** About half a degree, or 1% in scale: well above what 16-bit keys and rounded matrices give. */
const SAME_AXES = 0.01;

export function axesDiffer(a: readonly number[], b: readonly number[]): boolean {
  const slack = SAME_AXES * Math.max(1, ...a.map(Math.abs));
  return a.some((value, at) => Math.abs(value - b[at]) > slack);
}

const carryingMeshes = cached(({ rig }) =>
  withAncestors(
    rig,
    rig.parts.map(({ node }) => node),
  ),
);

/**
 * Whether what a game attaches would point another way or be of another size. `turned` tells whether a node's axes
 * differ from what they were. Exporters turn the axes of all joints, so a socket that may be only the end of a chain,
 * or whose own mesh shows the outcome, is excused where the bone above it turned too.
 */
export function isSocketTurned(analysis: RigAnalysis, node: number, turned: (node: number) => boolean): boolean {
  const { roles, boneParents } = skeletonOf(analysis);
  const isExcusable = roles[node] === 'joint' || carryingMeshes(analysis)[node] === 1;
  return turned(node) && !(isExcusable && (boneParents[node] < 0 || turned(boneParents[node])));
}
