// Which surfaces that lie one under the other are meant to stay so, and which are meant to move in and out of view.

import { getOrInsert } from '../../groups.js';
import { jointMotionSteps } from '../../humanoid/joint-motion.js';
import { readJointName } from '../../humanoid/joint-names.js';
import { humanoidOf } from '../../humanoid/map/humanoid.js';
import type { Clip, Track } from '../../rig/clip.js';
import { withAncestors, withDescendants } from '../../rig/hierarchy.js';
import { isWithin } from '../../rig/skeleton.js';
import { cached, type RigAnalysis, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { deformationOf } from '../deformation/deformation.js';
import { leavesRest } from '../motion/static-clips.js';
import { tracksByNode } from '../motion/track-keys.js';
import { flawedWith } from '../weights/flaws.js';
import { type LoosePiece, loosePiecesOf } from '../weights/loose-pieces.js';
import { findOrphans } from '../weights/orphans.js';
import { heaviestAt } from '../weights/weights.js';
import type { Layers } from './layers.js';

/** Two pieces are no layers where each lies under the other, and the lesser area is this share of the greater. */
const MUTUAL = 0.3;

/** The joint that a vertex follows most, or the node of a rigid one. */
export function carrierOf(analysis: RigAnalysis, vertex: number): number {
  const joint = heaviestAt(deformationOf(analysis).weights, vertex);
  return joint >= 0 ? joint : analysis.rig.parts[bindSpaceMeshOf(analysis).partOf[vertex]].node;
}

/** By node: 1 for the joints of the trunk and limbs, and all above them. */
const bodyOf = cached(({ rig }) =>
  withAncestors(
    rig,
    jointMotionSteps(rig).flatMap(({ nodes, reachable }) => (reachable ? nodes : [])),
  ),
);

/** A joint of no known purpose that moves no limb, such as that of a wing or a skirt. */
const isAppendage = (analysis: RigAnalysis, joint: number): boolean =>
  readJointName(analysis.rig.nodes.names[joint]).role === 'unknown' && !bodyOf(analysis)[joint];

/** By the `pieces` of a level, then by piece. */
const pieceJointsOf = cached(() => new Map<Uint32Array, Map<number, Set<number>>>());

/** The joints that the vertex's whole piece has any weight on. */
export function jointsOfPiece(analysis: RigAnalysis, { probes, pieces }: Layers, vertex: number): ReadonlySet<number> {
  const byPiece = getOrInsert(pieceJointsOf(analysis), pieces, () => {
    const { starts, nodes } = deformationOf(analysis).weights;
    const found = new Map<number, Set<number>>();
    for (const each of probes) {
      const joints = getOrInsert(found, pieces[each], () => new Set());
      for (let at = starts[each]; at < starts[each + 1]; at++) joints.add(nodes[at]);
    }
    return found;
  });
  return byPiece.get(pieces[vertex]) ?? new Set();
}

export const isRigidPiece = (analysis: RigAnalysis, layers: Layers, vertex: number): boolean =>
  jointsOfPiece(analysis, layers, vertex).size <= 1;

/** By node: 1 for a humanoid's bones and all above them. Null for any other rig. */
const humanJointsOf = cached(({ rig }): Uint8Array | null => {
  const humanoid = humanoidOf(rig);
  return humanoid && withAncestors(rig, Object.values(humanoid.bones));
});

/** Whether the game may swing the joint by physics: it is a VRM's spring, or is no limb and these clips leave it still. */
export function maySwing(analysis: RigAnalysis, joint: number, clips: readonly Clip[]): boolean {
  const human = humanJointsOf(analysis);
  const isExtra = human ? !human[joint] : isAppendage(analysis, joint);
  const isKeyed = clips.some(
    ({ origin, tracks }) => origin !== 'generated' && tracks.some(({ node }) => node === joint),
  );
  return analysis.rig.springBones.includes(joint) || (isExtra && !isKeyed);
}

/** The vertices that leave the body altogether or have no weights. What they uncover has that for its cause. */
const adriftOf = cached((analysis) => {
  // One on a joint of its own, such as a skirt, is meant to hang free.
  const isLost = ({ vertices }: LoosePiece): boolean => !isAppendage(analysis, carrierOf(analysis, vertices[0]));
  const pieces = [...findOrphans(analysis), ...loosePiecesOf(analysis).pieces.filter(isLost)];
  return new Set([...pieces.flatMap(({ vertices }) => vertices), ...flawedWith(analysis, 'unweighted')]);
});

/** The result takes a vertex and one that lies over it. `over` has the face over each probe, or -1. */
export function layerTest(
  analysis: RigAnalysis,
  layers: Layers,
  over: Int32Array,
): (inner: number, outer: number) => boolean {
  const { rig } = analysis;
  const { probes, pieces, triangles, areas } = layers;
  const { weights } = deformationOf(analysis);
  const skeleton = skeletonOf(analysis);
  const keyOf = (inner: number, outer: number): number => pieces[inner] * probes.length + pieces[outer];
  const under = new Map<number, number>();
  for (const [probe, vertex] of probes.entries()) {
    if (over[probe] < 0) continue;
    const key = keyOf(vertex, triangles[over[probe] * 3]);
    under.set(key, (under.get(key) ?? 0) + areas[probe]);
  }
  const heads = [...rig.nodes.order].filter((node) => readJointName(rig.nodes.names[node]).role === 'head');
  const inHead = withDescendants(rig, heads);
  const adrift = adriftOf(analysis);
  // A prop, which clips carry off on a joint of its own, may be put down.
  const props = new Map<number, boolean>();
  const isShift = (track: Track): boolean => track.property === 'translation' && leavesRest(analysis, track);
  const isProp = (joint: number): boolean =>
    getOrInsert(
      props,
      joint,
      () => isAppendage(analysis, joint) && (tracksByNode(analysis).get(joint) ?? []).some(isShift),
    );
  return (inner, outer) => {
    if (adrift.has(inner) || adrift.has(outer)) return false;
    const [own, other] = [carrierOf(analysis, inner), carrierOf(analysis, outer)];
    // A prop may be drawn from its sheath, and eyes, teeth and tongue are meant to come into view.
    if (heaviestAt(weights, inner) < 0 || inHead[own]) return false;
    // The rigid pieces of a robot or a puppet are meant to slide in each other.
    if (own !== other && [inner, outer].every((vertex) => isRigidPiece(analysis, layers, vertex))) return false;
    // Folded wings and feathers merely lie on each other.
    const isApart = !isWithin(skeleton, own, other) && !isWithin(skeleton, other, own);
    if (isApart && !jointsOfPiece(analysis, layers, outer).has(own) && isAppendage(analysis, own)) return false;
    if (isApart && isRigidPiece(analysis, layers, outer) && isProp(other)) return false;
    // Alternatives that are stacked in one place weave in and out of each other.
    const [area, reverse] = [keyOf(inner, outer), keyOf(outer, inner)].map((key) => under.get(key) ?? 0);
    return pieces[inner] === pieces[outer] || reverse < MUTUAL * area;
  };
}
