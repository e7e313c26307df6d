// A skeleton as the humanoid map sees it: places and lengths alone, never local axes.

import { vec3 } from 'gl-matrix';
import { maxBy, maxOf } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { originAt } from '../../math/space.js';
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
export const offsetOf = (from: Joint, to: Joint): Point => vec3.sub([0, 0, 0], to.head, from.head) as Point;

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
  const all = [...byNode.values()];
  const joints = all.filter((joint) => joint.vertices > 0).length < MIN_WEIGHTED_JOINTS ? all : withoutIdle(all);
  attachLooseEnds(joints);
  const ordered = joints.filter((joint) => !joint.parent).flatMap((root) => subtreeOf(root));
  for (const joint of ordered.toReversed()) {
    const own = joint.children.length > 0 ? 0 : vec3.distance(joint.head, joint.tail);
    joint.reach = maxOf(joint.children, (child) => lengthOf(joint, child) + child.reach, own);
  }
  return ordered;
}

/** Under this, the mesh is a clip file's placeholder, a prop or one garment, and tells nothing of which joints matter. */
const MIN_WEIGHTED_JOINTS = 8;

/** A joint that moves nothing stays only as the hand or foot of one that does, as on a shirt's own skeleton. */
function withoutIdle(joints: readonly Joint[]): Joint[] {
  const used = new Set<Joint>();
  for (const joint of joints.toReversed()) {
    if (joint.vertices > 0 || joint.children.some((child) => used.has(child))) used.add(joint);
  }
  for (const joint of used) {
    const kept = joint.children.filter((child) => used.has(child));
    if (kept.length === 0 && joint.children.length === 1 && vec3.equals(joint.tail, joint.head))
      joint.tail = joint.children[0].head;
    joint.children = kept;
  }
  return joints.filter((joint) => used.has(joint));
}

/** A joint this near a bone's end, as a share of that bone, carries it on. An end guessed from vertices is rough. */
const NEAR_END = 0.75;
/** Pairing is quadratic, and a flat list of more joints than this is no control rig. */
const MAX_LOOSE_ENDS = 64;

/** Control rigs hang feet and hands on the root, as IK targets. This hangs each on the limb that ends where it is. */
function attachLooseEnds(joints: readonly Joint[]): void {
  const leaves = joints.filter(({ children }) => children.length === 0);
  const loose = joints.filter(
    (joint) => joint.vertices > 0 && joint.parent && subtreeOf(joint, 6).length < 32 && isOnRoot(joint),
  );
  for (const joint of loose.slice(0, MAX_LOOSE_ENDS)) {
    const gapTo = (leaf: Joint): number => vec3.distance(leaf.tail, joint.head) / vec3.distance(leaf.tail, leaf.head);
    const near = leaves.filter((leaf) => leaf.children.length === 0 && gapTo(leaf) < NEAR_END && !isOnRoot(leaf));
    const ends = near.filter(
      (leaf) => !pathTo(leaf).includes(joint) && lengthOf(leaf, joint) > gapTo(leaf) * leaf.reach,
    );
    if (ends.length === 0 || !joint.parent) continue;
    joint.parent.children = joint.parent.children.filter((child) => child !== joint);
    joint.parent = maxBy(ends, (leaf) => -gapTo(leaf));
    joint.parent.children.push(joint);
  }
}

/** A root moves few vertices or none, and then only by stray weights. */
const isOnRoot = (joint: Joint): boolean =>
  pathTo(joint)
    .slice(0, -1)
    .every(({ vertices }) => vertices < 1);
