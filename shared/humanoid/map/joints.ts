// A skeleton as the humanoid map sees it: places and lengths alone, never local axes.

import { vec3 } from 'gl-matrix';
import { maxBy, maxOf, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { originAt } from '../../math/space.js';
import { minus } from '../../math/turns.js';
import { jointNodesOf, nearestAbove } from '../../rig/hierarchy.js';
import type { Rig } from '../../rig/rig.js';
import { weightByNode } from '../../rig/skeleton.js';
import { weightedCentres } from '../bones.js';
import { type JointName, readJointName } from '../joint-names.js';

/** Points are in world space. */
export interface Joint {
  readonly node: number;
  readonly name: JointName;
  readonly head: Point;
  /** Where the bone ends, for one with no joint below it. */
  tail: Point;
  /** How many vertices follow it, by weight or as a rigid mesh. */
  readonly vertices: number;
  parent: Joint | null;
  children: Joint[];
  /** The longest way down to the end of a bone, in metres. */
  reach: number;
}

export const lengthOf = (from: Joint, to: Joint): number => vec3.distance(from.head, to.head);
export const offsetOf = (from: Joint, to: Joint): vec3 => minus(to.head, from.head);

/** From the top down to the joint itself. */
export function pathTo(joint: Joint): Joint[] {
  const path: Joint[] = [];
  for (let at: Joint | null = joint; at; at = at.parent) path.push(at);
  return path.reverse();
}

export const isAbove = (top: Joint, joint: Joint): boolean => top !== joint && pathTo(joint).includes(top);

/** The joint and all below it, parents first. */
export function subtreeOf(top: Joint, levels = Infinity): Joint[] {
  const found = [top];
  for (let start = 0, level = 0; start < found.length && level < levels; level++) {
    const end = found.length;
    for (; start < end; start++) for (const child of found[start].children) found.push(child);
  }
  return found;
}

/** Under this, the mesh is a clip file's placeholder or a prop, and tells nothing of which joints matter. */
const MIN_WEIGHTED_JOINTS = 4;

/** Parents first. Where there are meshes, it leaves out controls and end markers, which move none of them. */
export function findJoints(rig: Rig, worlds: Float64Array): Joint[] {
  const { order, parents, names, meshes, inScene } = rig.nodes;
  const vertices = weightByNode(rig);
  const [listed, inserted, branches] = [jointNodesOf(rig), new Set(rig.source.insertedNodes), new Set(parents)];
  const isProp = (node: number): boolean => meshes[node] >= 0 && listed.size > 0 && !branches.has(node);
  const isJoint = (node: number): boolean =>
    listed.has(node) || (!!inScene[node] && !inserted.has(node) && !isProp(node));
  const above = nearestAbove(rig, isJoint);
  for (const { node, skin, geometry } of rig.parts) {
    const carrier = isJoint(node) ? node : above[node];
    if (skin < 0 && carrier >= 0) vertices[carrier] += geometry.vertexCount;
  }
  if (vertices.filter((count) => count >= 1).length < MIN_WEIGHTED_JOINTS) vertices.fill(0);
  const centres = weightedCentres(rig, worlds);
  const byNode = new Map<number, Joint>();
  for (const node of order.filter(isJoint)) {
    const head = originAt(worlds, node);
    const parent = byNode.get(above[node]) ?? null;
    // A bone's vertices centre on its middle.
    const tail = vec3.lerp([0, 0, 0], head, centres.get(node) ?? head, 2) as Point;
    const name = readJointName(names[node]);
    const joint = { node, name, head, tail, vertices: vertices[node], parent, children: [], reach: 0 };
    parent?.children.push(joint);
    byNode.set(node, joint);
  }
  const joints = withoutIdle([...byNode.values()]);
  attachLooseEnds(joints);
  const ordered = joints.filter((joint) => !joint.parent).flatMap((root) => subtreeOf(root));
  for (const joint of ordered.toReversed()) {
    const own = joint.children.length > 0 ? 0 : vec3.distance(joint.head, joint.tail);
    joint.reach = maxOf(joint.children, (child) => lengthOf(joint, child) + child.reach, own);
  }
  return ordered;
}

/**
 * A joint that moves nothing is a control if it hangs on none that does, and an end marker if it is a leaf, unless its
 * name gives it a role. The rest stay, such as the fingers of a mitten.
 */
function withoutIdle(joints: readonly Joint[]): Joint[] {
  const skinned = joints.some(({ vertices }) => vertices > 0);
  const inBody = new Set<Joint>();
  for (const joint of joints)
    if (!skinned || joint.vertices > 0 || (joint.parent && inBody.has(joint.parent))) inBody.add(joint);
  const kept = new Set<Joint>();
  for (const joint of joints.toReversed()) {
    const { name, children, vertices } = joint;
    joint.children = children.filter((child) => kept.has(child));
    if (children.length === 1 && joint.children.length === 0) joint.tail = children[0].head;
    const marksEnd =
      /\b(end|nub|top)\b/.test(name.stem) || (skinned && children.length === 0 && name.role === 'unknown');
    if (vertices > 0 || joint.children.length > 0 || ((inBody.has(joint) || name.role !== 'unknown') && !marksEnd))
      kept.add(joint);
  }
  return joints.filter((joint) => kept.has(joint));
}

/** A joint this near a bone's end, as a share of the way from that bone's start, carries it on. */
const NEAR_END = 0.6;
/** A foot or a hand is no larger than this, in the bones that lead to it. A trunk or a whole leg is. */
const MAX_END_SIZE = 1.5;
/** Pairing is quadratic, and a flat list of more joints than this is no control rig. */
const MAX_LOOSE_ENDS = 64;

/** Control rigs hang feet and hands on the root, as IK targets. This hangs each on the limb that ends where it is. */
function attachLooseEnds(joints: readonly Joint[]): void {
  const loose = joints.filter((joint) => joint.vertices > 0 && joint.parent && isOnRoot(joint.parent));
  for (const joint of loose.slice(0, MAX_LOOSE_ENDS)) {
    const { parent } = joint;
    const size = maxOf(subtreeOf(joint), (below) => lengthOf(joint, below));
    const gapTo = (leaf: Joint): number => vec3.distance(leaf.tail, joint.head);
    const ends = joints.filter(
      (leaf) =>
        leaf.children.length === 0 &&
        gapTo(leaf) < NEAR_END * lengthOf(leaf, joint) &&
        size < MAX_END_SIZE * lengthOf(leaf, joint) &&
        !loose.includes(leaf) &&
        !isAbove(joint, leaf),
    );
    if (ends.length === 0 || !parent) continue;
    parent.children = parent.children.filter((child) => child !== joint);
    joint.parent = maxBy(ends, (leaf) => -gapTo(leaf));
    joint.parent.children.push(joint);
  }
}

/** A root moves no vertex, but for stray weights. */
const isOnRoot = (joint: Joint): boolean => pathTo(joint).every(({ vertices }) => vertices < 1);

/** How many vertices follow it or a joint below it. */
export const verticesBelow = (top: Joint): number => sumBy(subtreeOf(top), ({ vertices }) => vertices);
