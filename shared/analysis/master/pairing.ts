// Which node of a file is which joint of the master, and where the master stands in the file's world.

import { vec3 } from 'gl-matrix';
import { groupBy, maxBy, maxOf, median, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { chained, minus, NO_TURN, plus, turned, undone } from '../../math/turns.js';
import { nearestAbove } from '../../rig/hierarchy.js';
import { invertMap, matchNodes } from '../../rig/match-names.js';
import type { Master, MasterJoint, Placed } from '../../rig/requirements.js';
import { type RigAnalysis, skeletonOf } from '../analysis.js';
import { isPivotHelper, placedAt, WRAPPER } from './master.js';

export interface MasterPairing {
  /** The master's, standing where the file's skeleton does and at its size. */
  readonly joints: readonly MasterJoint[];
  /** By joint: its node, or -1. By node: its joint, or -1. */
  readonly nodes: Int32Array;
  readonly jointOf: Int32Array;
  /** By joint: the nearest one above it that the file has, or -1. */
  readonly anchors: Int32Array;
  /** By node: its parent, passing over what importers and converters insert. */
  readonly parents: Int32Array;
  /** By node. */
  readonly placed: readonly Placed[];
  /** Joints that the file has under a name by which no engine would find them. */
  readonly renamed: readonly number[];
  /** The file's size over the master's, about `origin`. 1 where only some bones differ. */
  readonly ratio: number;
  readonly origin: vec3;
}

/** A node of another name is a joint if it lies this near that joint's place, as a fraction of the master's reach. */
const SAME_PLACE = 0.005;
/** A skeleton is scaled as a whole if this fraction of its bones have one ratio, to within `SAME_RATIO`. */
const MOST_BONES = 0.75;
export const SAME_RATIO = 0.01;
/** Beyond this factor it is of another size, whatever its proportions. */
const OTHER_SIZE = 1.5;

/** Without the leading words that most of them share, as in "Hero_Hips" or "Bip02 Pelvis". */
function withoutSharedPrefix(names: readonly string[], bones: readonly number[]): readonly string[] {
  const prefixOf = (name: string): string => /^[^\s_.:|-]+[\s_.:|-]+(?=.)/.exec(name)?.[0] ?? '';
  const groups = [...groupBy(bones, (node) => prefixOf(names[node]))];
  const [prefix, sharing] = groups.length > 0 ? maxBy(groups, ([, nodes]) => nodes.length) : ['', []];
  if (prefix === '' || sharing.length < 2 || sharing.length <= bones.length / 2) return names;
  return withoutSharedPrefix(
    names.map((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : name)),
    bones,
  );
}

/** Exporters change prefixes and punctuation, and never the case of a letter. */
function isSameName(a: string, b: string): boolean {
  const [x, y] = [a, b].map((name) => name.normalize().replace(/^.*[:|]|[\s._-]/gs, ''));
  return x.endsWith(y) || y.endsWith(x);
}

export function pairWithMaster(analysis: RigAnalysis, master: Master): MasterPairing {
  const { rig } = analysis;
  const { joints } = master;
  const inserted = new Set(rig.source.insertedNodes);
  const isOwn = (node: number): boolean => !inserted.has(node) && !isPivotHelper(rig.nodes.names[node]);
  const parents = nearestAbove(rig, isOwn);
  const { bones, roles } = skeletonOf(analysis);
  // A mesh is often named for the joint that it lies on.
  const canPair = (node: number): boolean => isOwn(node) && (roles[node] !== 'mesh' || rig.skins.length === 0);
  const placed = rig.nodes.names.map((_, node) => placedAt(analysis, node));

  const nodes = new Int32Array(joints.length).fill(-1);
  const renamed: number[] = [];
  const theirNames = joints.map(({ name }) => name);
  for (const [theirs, ours] of [
    [theirNames, rig.nodes.names],
    [withoutSharedPrefix(theirNames, [...joints.keys()]), withoutSharedPrefix(rig.nodes.names, bones)],
  ]) {
    const taken = new Set(nodes);
    const matches = matchNodes(
      { names: theirs.map((name, joint) => (nodes[joint] < 0 ? name : '')), parents: joints.map((j) => j.parent) },
      { names: ours.map((name, node) => (canPair(node) && !taken.has(node) ? name : '')), parents },
    );
    for (const [joint, node] of matches.entries()) {
      if (node < 0) continue;
      nodes[joint] = node;
      if (!isSameName(theirs[joint], ours[node])) renamed.push(joint);
    }
  }

  const ratio = sizeRatioOf(joints, nodes, placed);
  const near = SAME_PLACE * ratio * maxOf(joints, ({ place }) => vec3.distance(place, joints[0].place));
  const taken = new Set(nodes);
  const all = [...rig.nodes.order].filter(canPair);
  const children = groupBy(all, (node) => parents[node]);
  const jointChildren = groupBy(joints.keys(), (joint) => joints[joint].parent);
  const anchors = new Int32Array(joints.length);
  for (const [joint, { name, parent, place }] of joints.entries()) {
    anchors[joint] = parent < 0 || nodes[parent] >= 0 ? parent : anchors[parent];
    if (nodes[joint] >= 0) continue;
    const anchor = anchors[joint];
    const [theirs, ours] = anchor < 0 ? [WORLD, WORLD] : [joints[anchor], placed[nodes[anchor]]];
    const offset = vec3.scale([0, 0, 0], minus(place, theirs.place), ratio);
    // The joint above may be posed, or have other axes.
    const places = [offset, turned(chained(ours.rotation, undone(theirs.rotation)), offset)];
    const gapOf = (node: number): number =>
      Math.min(...places.map((each) => vec3.distance(plus(ours.place, each), placed[node].place)));
    const holders = new Set(jointChildren.get(joint)?.map((child) => parents[nodes[child]]));
    const candidates = (anchor < 0 ? all : (children.get(nodes[anchor]) ?? [])).filter(
      (node) =>
        !taken.has(node) &&
        (anchor >= 0 || name === rig.nodes.names[node] || !WRAPPER.test(rig.nodes.names[node])) &&
        (holders.has(node) || gapOf(node) <= near),
    );
    if (candidates.length === 0) continue;
    const score = (node: number): number => Number(holders.has(node)) + Number(rig.nodes.names[node] === name);
    nodes[joint] = maxBy(candidates, (node) => score(node) - gapOf(node) / (gapOf(node) + 1));
    taken.add(nodes[joint]);
    if (rig.nodes.names[nodes[joint]] !== name) renamed.push(joint);
  }

  const top = joints.findIndex(({ role }) => role === 'joint');
  const stands = [stand(joints, WORLD, WORLD, ratio)];
  // A wrapper may hold an up axis or a place in the scene, which no clip replaces.
  if (nodes[top] >= 0) stands.push(stand(joints, master.above, placedAt(analysis, parents[nodes[top]]), ratio));
  const paired = [...joints.keys()].filter((joint) => nodes[joint] >= 0);
  const best = maxBy(
    stands,
    (each) => -sumBy(paired, (joint) => vec3.distance(each.joints[joint].place, placed[nodes[joint]].place) || 0),
  );
  return { ...best, nodes, jointOf: invertMap(nodes, rig.nodes.count), anchors, parents, placed, renamed, ratio };
}

const WORLD: Placed = { place: [0, 0, 0], rotation: [...NO_TURN], scale: 1 };

/** The joints, scaled, and carried along as `from` is taken to `to`. */
function stand(
  joints: readonly MasterJoint[],
  from: Placed,
  to: Placed,
  ratio: number,
): Pick<MasterPairing, 'joints' | 'origin'> {
  const turn = chained(to.rotation, undone(from.rotation));
  return {
    origin: to.place,
    joints: joints.map((joint) => ({
      ...joint,
      place: plus(to.place, turned(turn, minus(joint.place, from.place)), ratio) as Point,
      rotation: [...chained(turn, joint.rotation)],
    })),
  };
}

/** The scale of a joint below the top one is a difference of its own, and is left out. */
function sizeRatioOf(joints: readonly MasterJoint[], nodes: Int32Array, placed: readonly Placed[]): number {
  const paired = [...joints.keys()].filter((joint) => nodes[joint] >= 0 && joints[joint].role === 'joint');
  const scaleOf = (joint: number): number => placed[nodes[joint]].scale / joints[joint].scale;
  const ratios = paired
    .filter((joint) => nodes[joints[joint].parent] >= 0 && joints[joints[joint].parent].role === 'joint')
    .map((joint) => {
      const anchor = joints[joint].parent;
      const length = vec3.distance(placed[nodes[joint]].place, placed[nodes[anchor]].place);
      return (
        ((length / vec3.distance(joints[joint].place, joints[anchor].place)) * scaleOf(paired[0])) / scaleOf(anchor)
      );
    })
    .filter((ratio) => ratio > 0 && ratio < Infinity);
  const ratio = median(ratios) || 1;
  const agreeing = ratios.filter((each) => Math.abs(each / ratio - 1) < SAME_RATIO);
  return agreeing.length >= MOST_BONES * ratios.length || Math.max(ratio, 1 / ratio) > OTHER_SIZE ? ratio : 1;
}
