// The joints that bend a mesh, each with its place in the body and its direction at rest.

import { vec3 } from 'gl-matrix';
import { maxOf } from '../groups.js';
import type { Point } from '../math/bounds.js';
import { meanPoint, originAt, transformed } from '../math/space.js';
import { matrixAt } from '../math/transform.js';
import { jointNodesOf, nearestAbove, placesInOrder, withDescendants } from '../rig/hierarchy.js';
import type { Rig } from '../rig/rig.js';
import { slotWeightsOf } from '../rig/slot-weights.js';
import { isNeutralBone, type JointName, type Role, readJointName } from './joint-names.js';

/** Points and directions are in world space, at rest. */
export interface Bone {
  readonly node: number;
  readonly name: JointName;
  /** The nearest bones above and below; nodes that are no bones are skipped. */
  readonly parent: Bone | null;
  readonly children: Bone[];
  /** The node and all below it fill these places of `rig.nodes.order`, the last excluded. */
  readonly first: number;
  readonly last: number;
  readonly head: Point;
  role: Role;
  /** Of unit length, towards the next joint or else into the bone's own vertices. */
  direction: vec3;
}

/** Parents first. Leaves out roots, which carry a whole skin rigidly, and joints that move no vertex. */
export function findBones(rig: Rig, worlds: Float64Array): Bone[] {
  const { order, parents, names, count } = rig.nodes;
  const centroids = weightedCentres(rig, worlds);
  const places = placesInOrder(rig);

  // For each subtree: its size, and the first and last place of any joint that shares a skin's vertices with it.
  const sizes = new Uint32Array(count).fill(1);
  const lowest = new Float64Array(count).fill(Infinity);
  const highest = new Float64Array(count).fill(-Infinity);
  const listed = jointNodesOf(rig);
  const carried = withDescendants(rig, listed);
  // Rigid meshes on joints, such as a robot's limbs, count as one more skin.
  const rigid = rig.parts.filter(({ node, skin }) => skin < 0 && carried[node]).map((part) => part.node);
  for (const weighted of [rigid, ...rig.skins.map(({ joints }) => [...joints].filter((node) => centroids.has(node)))]) {
    const low = weighted.reduce((least, node) => Math.min(least, places[node]), Infinity);
    const high = maxOf(weighted, (node) => places[node], -Infinity);
    for (const node of weighted) {
      lowest[node] = Math.min(lowest[node], low);
      highest[node] = Math.max(highest[node], high);
    }
  }
  for (const node of order.toReversed()) {
    const parent = parents[node];
    if (parent < 0) continue;
    sizes[parent] += sizes[node];
    lowest[parent] = Math.min(lowest[parent], lowest[node]);
    highest[parent] = Math.max(highest[parent], highest[node]);
  }

  const bones: Bone[] = [];
  const nearest = new Array<Bone | null>(count).fill(null);
  const weightedAbove = nearestAbove(rig, (node) => centroids.has(node));
  for (const [first, node] of order.entries()) {
    const parent = nearest[parents[node]] ?? null;
    const last = first + sizes[node];
    nearest[node] = parent;
    const bends = weightedAbove[node] >= 0 || lowest[node] < first || highest[node] >= last;
    if (!listed.has(node) || lowest[node] === Infinity || !bends || isNeutralBone(names[node])) continue;
    const name = readJointName(names[node]);
    const head = originAt(worlds, node);
    const bone: Bone = { node, name, parent, children: [], first, last, head, role: 'unknown', direction: [0, 1, 0] };
    parent?.children.push(bone);
    nearest[node] = bone;
    bones.push(bone);
  }
  for (const bone of bones) bone.role = resolveRole(bone);

  // A bone with no bone below it points into its vertices, or else at any node that marks its end.
  const tips = new Map<number, vec3>();
  for (const node of order) if (rig.nodes.meshes[node] < 0) tips.set(parents[node], originAt(worlds, node));
  for (const bone of bones) {
    const tails = [nextJoint(bone), centroids.get(bone.node), tips.get(bone.node)];
    const offset = tails.map((tail) => vec3.sub([0, 0, 0], tail ?? bone.head, bone.head)).find(isDirection);
    bone.direction = offset ? vec3.normalize(offset, offset) : (bone.parent?.direction ?? bone.direction);
  }
  return bones;
}

export const isDirection = (vector: vec3): boolean => vec3.length(vector) > 1e-6 && vec3.length(vector) < Infinity;

/** By node, for the joints that have any weight: the centre of the vertices that follow it. */
export function weightedCentres(rig: Rig, worlds: Float64Array): Map<number, vec3> {
  const sums = slotWeightsOf(rig);
  const centres = new Map<number, vec3>();
  const heaviest = new Float64Array(rig.nodes.count);
  for (const [index, { joints, inverseBinds }] of rig.skins.entries()) {
    for (const [slot, node] of joints.entries()) {
      const [x, y, z, weight] = sums[index].subarray(slot * 4, slot * 4 + 4);
      if (weight <= heaviest[node]) continue;
      heaviest[node] = weight;
      const centre = transformed(matrixAt(inverseBinds, slot), [x / weight, y / weight, z / weight]);
      centres.set(node, transformed(matrixAt(worlds, node), centre));
    }
  }
  return centres;
}

/** The joint that follows each along a limb or the trunk. */
const NEXT: Partial<Record<Role, Role>> = {
  spine: 'neck',
  neck: 'head',
  clavicle: 'shoulder',
  shoulder: 'elbow',
  elbow: 'wrist',
  wrist: 'finger',
  hip: 'knee',
  knee: 'ankle',
  ankle: 'toe',
};

/** The nearest bone above that is more than a twist segment. */
export function mainParent(bone: Bone): Bone | null {
  let { parent } = bone;
  for (let passed = 0; parent?.role === 'twist' && passed < 8; passed++) parent = parent.parent;
  return parent;
}

function resolveRole(bone: Bone): Role {
  const { role } = bone.name;
  const above = mainParent(bone)?.role ?? 'unknown';
  const leadsTo = (next: JointName['role']): boolean => bone.children.some((child) => child.name.role === next);
  switch (role) {
    case 'pelvis':
      // The topmost carries the body and stays still. Any other is a joint like the rest.
      if (!bone.parent && bone.name.side === 0) return 'pelvis';
      return leadsTo('spine') ? 'spine' : leadsTo('hip') && bone.name.side !== 0 ? 'clavicle' : 'unknown';
    case 'shoulder?':
      return leadsTo('elbow') ? 'shoulder' : 'clavicle';
    case 'hip?':
      return leadsTo('hip') || leadsTo('leg?') ? 'clavicle' : 'hip';
    case 'ankle':
      // An animal's first "ankle" can be the middle joint of its leg.
      return above === 'hip' && leadsTo('ankle') ? 'knee' : 'ankle';
    case 'arm?':
      if (above === 'shoulder' || above === 'elbow') return NEXT[above] ?? 'unknown';
      return above === 'wrist' ? 'unknown' : leadsTo('shoulder') ? 'clavicle' : 'shoulder';
    case 'leg?':
      if (above === 'hip' || above === 'knee' || above === 'ankle') return NEXT[above] ?? 'unknown';
      return above === 'toe' ? 'toe' : leadsTo('hip') ? 'clavicle' : 'hip';
    case 'shoulder':
    case 'elbow':
    case 'hip':
    case 'knee':
      // Rigify splits a limb's bone in two of one name.
      return above === role ? 'twist' : role;
    case 'finger':
      return ['wrist', 'palm', 'finger', 'elbow'].includes(above) ? 'finger' : 'unknown';
    default:
      return role;
  }
}

/** Where the bone ends: the middle of the children that carry its line on. A head's children are only its face. */
function nextJoint({ children, role }: Bone): vec3 | undefined {
  const following = children.filter((child) => child.role === role || child.role === NEXT[role]);
  const ends = following.length > 0 ? following : role === 'head' ? [] : children;
  return ends.length > 0 ? meanPoint(ends.map(({ head }) => head)) : undefined;
}
