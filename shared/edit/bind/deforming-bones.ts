// Which joints should bend the skin. glTF does not mark controls, and a name is no proof: hooves may hang on "IK" joints.
import { vec3 } from 'gl-matrix';
import { cached, type RigAnalysis, skeletonOf } from '../../analysis/analysis.js';
import { bindSpaceMeshOf, visibleMetres } from '../../analysis/bind-space-mesh.js';
import { storedWeightsOf } from '../../analysis/weights/flaws.js';
import { isHelperName } from '../../analysis/weights/missing-joints.js';
import { weightedNodes } from '../../analysis/weights/weights.js';
import { groupBy, sumBy } from '../../groups.js';
import { isNeutralBone, readJointName } from '../../humanoid/joint-names.js';
import type { Point } from '../../math/bounds.js';
import { meanPoint, originAt } from '../../math/space.js';
import { parentsAmong } from '../../rig/skeleton.js';
import { type Bone, BoneSearch } from './bones.js';
import { isHeldBy } from './drift.js';
import { encloses, probeSkin, type SkinProbe } from './skin-probe.js';
import { withTails } from './tails.js';

export interface DeformingBones {
  readonly bones: readonly Bone[];
  readonly holders: readonly Holder[];
}

/** A joint that bends nothing, but may carry a loose piece whole: an eyeball, a weapon or a floating hand. */
export interface Holder extends Bone {
  readonly isEye: boolean;
}

interface Joint {
  readonly node: number;
  readonly head: Point;
  readonly isInside: boolean;
  /** The file's own weights use it. */
  readonly isWeighted: boolean;
  readonly parent: Joint | null;
  readonly children: Joint[];
}

/** With fewer of the joints inside it than this fraction, the skin is a lone garment, and lying outside it means nothing. */
const WHOLE_BODY = 1 / 3;
/** A branch has skin of its own where that is nearer to it than this fraction of the way to any other bone. */
const OWN_SKIN = 0.7;
/** How many of the nearest joints may be the one that holds a branch. */
const HOSTS = 3;

const END_WORDS = /\b(end|nub|tip)\b/;
const EYE_WORDS = /\beye(ball)?s?\b/;

/** The longest branch of the skeleton, and each other one that shows itself to be a part of the body. */
export const deformingBonesOf = cached((analysis): DeformingBones => {
  const probe = probeSkin(analysis);
  const joints = withoutRoots(analysis, probe, listJoints(analysis, probe));
  const branches = branchesOf(analysis, withoutMarkers(analysis, joints))
    .map((members) => ({ members, own: bonesOf(analysis, probe, members) }))
    .sort((a, b) => lengthOf(b.own) - lengthOf(a.own));
  const bones: Bone[] = [];
  for (const { members, own } of branches) {
    const deforms =
      bones.length === 0 ||
      members.some(({ isWeighted }) => isWeighted) ||
      (!isCopy(analysis, members, bones) && isAttached(analysis, members, joints) && hasOwnSkin(probe, own, bones));
    if (deforms) for (const bone of own) bones.push(bone);
  }
  const bending = new Set(bones.map(({ node }) => node));
  return {
    bones: withTails(analysis, probe, bones).map((bone) => ({
      ...bone,
      radii: [bone.head, meanPoint([bone.head, bone.tail]), bone.tail].map(probe.radiusAt),
    })),
    holders: joints
      .filter(({ node }) => !bending.has(node) && !END_WORDS.test(stemOf(analysis, node)))
      .map(({ node, head }) => ({ node, head, tail: head, isEye: EYE_WORDS.test(stemOf(analysis, node)) })),
  };
});

const lengthOf = (bones: readonly Bone[]): number => sumBy(bones, ({ head, tail }) => vec3.distance(head, tail));

const stemOf = ({ rig }: RigAnalysis, node: number): string => readJointName(rig.nodes.names[node]).stem;

/** Parents first. */
function listJoints(analysis: RigAnalysis, probe: SkinProbe): Joint[] {
  const { worlds, listed } = bindSpaceMeshOf(analysis);
  const { order, names, count } = analysis.rig.nodes;
  const weighted = new Set(weightedNodes(storedWeightsOf(analysis), count));
  const nodes = [...order].filter((node) => listed[node] && !isNeutralBone(names[node]));
  const joints: Joint[] = [];
  for (const [at, above] of parentsAmong(skeletonOf(analysis), nodes).entries()) {
    const [node, parent] = [nodes[at], joints[above] ?? null];
    const head = originAt(worlds, node);
    joints.push({ node, head, isInside: encloses(probe, head), isWeighted: weighted.has(node), parent, children: [] });
    parent?.children.push(joints[at]);
  }
  return joints;
}

/** Joints at the top that lie outside the body only place it. */
function withoutRoots(analysis: RigAnalysis, probe: SkinProbe, joints: readonly Joint[]): Joint[] {
  const isWhole = joints.filter(({ isInside }) => isInside).length >= WHOLE_BODY * joints.length;
  const roots = new Set<Joint>();
  for (const joint of joints) {
    const { head, isInside, isWeighted, parent, children } = joint;
    if (isInside || isWeighted || children.length === 0 || (parent && !roots.has(parent))) continue;
    if (children.some((child) => entersOpenEnd(probe, head, child.head))) continue;
    if (isWhole || Math.abs(head[1]) < visibleMetres(analysis)) roots.add(joint);
  }
  return joints.filter((joint) => !roots.has(joint));
}

/** As the first bone of a tentacle does, or the hips' at the hem of a shirt. */
function entersOpenEnd(probe: SkinProbe, head: Point, tail: Point): boolean {
  const middle = meanPoint([head, tail]);
  const way = vec3.sub([0, 0, 0], middle, head);
  const isClear = probe.reach(head, vec3.normalize([0, 0, 0], way) as Point) > vec3.length(way);
  return isClear && encloses(probe, middle) && encloses(probe, meanPoint([head, middle]));
}

/** The last joints of a limb may only mark its end, hold a prop or turn an eye. They move with the limb, so little is at stake. */
function withoutMarkers(analysis: RigAnalysis, joints: readonly Joint[]): Joint[] {
  const all = new Set(joints);
  const markers = new Set<Joint>();
  for (const joint of joints.toReversed()) {
    const { node, parent, children } = joint;
    const isNamedSo = isHelperName(analysis.rig.nodes.names[node]) || EYE_WORDS.test(stemOf(analysis, node));
    if (isNamedSo && parent && all.has(parent) && children.every((child) => markers.has(child))) markers.add(joint);
  }
  return joints.filter((joint) => !markers.has(joint));
}

/** Joints that hang together as the clips play. Parents first. */
function branchesOf(analysis: RigAnalysis, joints: readonly Joint[]): Joint[][] {
  const tops = new Map<Joint, Joint>();
  for (const joint of joints) {
    const { node, parent } = joint;
    // An only child that moves away stretches its limb.
    const isHeld = parent && (parent.children.length === 1 || isHeldBy(analysis, node, parent.node));
    tops.set(joint, (isHeld && tops.get(parent)) || joint);
  }
  return [...groupBy(joints, (joint) => tops.get(joint)).values()];
}

/** A last joint's has no length as yet, unless the file marks its end. */
function bonesOf(analysis: RigAnalysis, probe: SkinProbe, branch: readonly Joint[]): Bone[] {
  const { worlds } = bindSpaceMeshOf(analysis);
  const members = new Set(branch);
  return branch.flatMap(({ node, head, children }) => {
    const next = children.filter((child) => members.has(child)).map((child) => child.head);
    const ends = skeletonOf(analysis).children[node].filter((child) => END_WORDS.test(stemOf(analysis, child)));
    const tails =
      next.length === 0
        ? ends.map((end) => originAt(worlds, end))
        : next.filter((tail) => next.length === 1 || encloses(probe, meanPoint([head, tail])));
    return (tails.length > 0 ? tails : [head]).map((tail) => ({ node, head, tail }));
  });
}

/** Controls lie on the joints that they steer. A tail or a leg may start on one too. */
function isCopy(analysis: RigAnalysis, branch: readonly Joint[], bones: readonly Bone[]): boolean {
  const near = visibleMetres(analysis);
  const judged = branch.length > 1 ? branch.slice(1) : branch;
  const copies = judged.filter(({ head }) => bones.some((bone) => vec3.distance(head, bone.head) < near));
  return copies.length >= judged.length / 2;
}

/**
 * Two of three signs: it is a chain, it lies within the skin, and it stays with a joint nearby. An ankle on the
 * root has the last two, and a pole target under a skirt only one.
 */
function isAttached(analysis: RigAnalysis, branch: readonly Joint[], joints: readonly Joint[]): boolean {
  const [isChain, isInside] = [branch.length > 1, branch.some((joint) => joint.isInside)];
  if (isChain === isInside) return isChain;
  const members = new Set(branch);
  const [{ node, head }] = branch;
  return joints
    .filter((other) => other.isInside && !members.has(other))
    .sort((a, b) => vec3.distance(head, a.head) - vec3.distance(head, b.head))
    .slice(0, HOSTS)
    .some((host) => isHeldBy(analysis, node, host.node));
}

function hasOwnSkin({ samples }: SkinProbe, own: readonly Bone[], others: readonly Bone[]): boolean {
  const [near, far] = [own, others].map((bones) => new BoneSearch(bones));
  return samples.some(({ position }) => near.nearest(position).distance < OWN_SKIN * far.nearest(position).distance);
}
