import { type RigAnalysis, skeletonOf } from '../../analysis/analysis.js';
import { bindSpaceMeshOf, NOTICEABLE } from '../../analysis/bind-space-mesh.js';
import { isClipFile } from '../../analysis/master/master.js';
import { findMismatches, judgedSizeOf, type Mismatch, TEST_DEGREES } from '../../analysis/master/mismatch.js';
import { type MasterPairing, pairWithMaster } from '../../analysis/master/pairing.js';
import { nameOf } from '../../analysis/names.js';
import type { Master } from '../../rig/requirements.js';
import { formatLength } from '../../text.js';
import type { Draft, Rule } from '../rule.js';
import { agree, listed, rounded } from '../wording.js';

/** Of the smaller skeleton's joints, this fraction must pair for the two to be versions of one. */
const SAME_SKELETON = 0.5;

/** A file that leaves out this fraction of the master's joints is a garment or a piece, and needs no socket. */
const LEFT_OUT = 0.25;
/** Metres. Less is not worth a sentence. */
const LEAST_TOLD = 1e-4;

export const skeletonMismatch: Rule<'skeleton-mismatch'> = {
  id: 'skeleton-mismatch',
  check(analysis, report) {
    const { rig } = analysis;
    const { master } = analysis.requirements;
    if (!master || rig.nodes.count === 0) return;
    const pairing = pairWithMaster(analysis, master);
    const { bones, roles } = skeletonOf(analysis);
    const own = rig.skins.length > 0 ? bones.filter((node) => roles[node] === 'joint') : bones;
    const shared = pairing.nodes.filter((node) => node >= 0).length;
    const isOther = shared < SAME_SKELETON * Math.min(own.length, master.joints.length) || shared === 0;
    const isRigid = rig.skins.length === 0 && (rig.parts.length > 0 || rig.clips.length === 0);
    // A prop has no skeleton to compare, though one of its few nodes may have a joint's name.
    if (isRigid && shared < SAME_SKELETON * master.joints.length) return;
    if (!isOther) {
      for (const mismatch of findMismatches(analysis, master, pairing))
        report(draft(analysis, master, pairing, mismatch));
      return;
    }
    // A clip for morphs alone has none either.
    const movesNodes = rig.clips.some(({ tracks }) => tracks.some(({ property }) => property !== 'weights'));
    if (rig.parts.length === 0 && !movesNodes) return;
    report({
      kind: 'other-skeleton',
      subject: ['Skeleton'],
      message: `This is another skeleton than that of ${master.name}: it has ${shared} of the master's ${master.joints.length} joints and sockets.`,
      fix: 'Rig it to the master skeleton. If it is meant to have its own, give it another "skeleton", or null, under "overrides" in the config.',
      severe: true,
      magnitude: bindSpaceMeshOf(analysis).size,
      nodes: own.slice(0, 1),
      view: 'shaded',
      pose: 'rest',
    });
  },
};

const FIXES: Readonly<Record<Mismatch['kind'], string>> = {
  missing:
    "Add what is missing from the master's rig, and export all of the skeleton. Maya: select the root's whole hierarchy. Blender: turn off Only Deform Bones.",
  renamed:
    "Give them the master's names. Maya: Modify > Search and Replace Names. Blender: rename the bones, which renames their vertex groups too.",
  parent: "Parent them as in the master. Maya: Edit > Parent. Blender: set the bone's Parent in Edit Mode.",
  axes: "Give them the master's axes, and bind again. Maya: copy its Joint Orient. Blender: copy its Roll, and export with the master's Primary and Secondary Bone Axis.",
  proportions:
    "Move them to the master's places, and bind again. A body that is meant to differ needs its own master, or clips that the engine retargets.",
  'rest-pose':
    "Export it in the master's pose. Maya: Skin > Go to Bind Pose. Blender: pose it as the master, apply the Armature modifier, then Pose > Apply > Apply Pose as Rest Pose.",
  scale:
    "Export it at the master's size and unit. Maya: Modify > Freeze Transformations. Blender: Object > Apply > Scale.",
};

function draft(
  analysis: RigAnalysis,
  master: Master,
  pairing: MasterPairing,
  { kind, joints: all, metres: measured }: Mismatch,
): Draft<'skeleton-mismatch'> {
  const { rig } = analysis;
  const { joints, nodes, anchors, parents, ratio } = pairing;
  // A clip shows on a character of the master's size.
  const unit = isClipFile(rig) && kind !== 'scale' ? ratio : 1;
  const metres = measured / unit;
  const at = new Set(all.map(({ joint }) => joint));
  const tops = [...at].filter((joint) => !at.has(joints[joint].parent));
  const theirs = (joint: number): string => joints[joint]?.name || 'the scene';
  const ours = (joint: number): string => nameOf(analysis, nodes[joint]);
  const each = (describe: (joint: number, by: number) => string): string =>
    listed(all.map(({ joint, by }) => describe(joint, by)));
  const turns = (): string => each((joint, by) => `${ours(joint)} by ${Math.round(by)}°`);
  const sentences: Record<Mismatch['kind'], () => string> = {
    missing: () =>
      `It lacks ${listed(tops.map(theirs))}${at.size > tops.length ? `, and ${at.size - tops.length} below,` : ''} of ${master.name}.`,
    renamed: () =>
      `Names differ from those in ${master.name}: ${each((joint) => `${ours(joint)} for ${theirs(joint)}`)}.`,
    parent: () =>
      `The hierarchy differs from that of ${master.name}: ${each((joint) => `${ours(joint)} is under ${nameOf(analysis, parents[nodes[joint]])} instead of ${theirs(joints[joint].parent)}`)}.`,
    axes: () => `Joint axes are turned from those of ${master.name}: ${turns()}.`,
    proportions: () =>
      `${agree(at.size, 'A joint lies', 'Joints lie')} elsewhere than in ${master.name}: ${each((joint, by) => `${ours(joint)} by ${formatLength(by / unit)}`)}.`,
    'rest-pose': () => `It rests in another pose than ${master.name}: ${turns()}.`,
    scale: () =>
      `Its scale differs from that of ${master.name}: ${each((joint, by) => `${by === ratio ? 'the skeleton' : ours(joint)} × ${rounded(by)}`)}.`,
  };

  const isUnfound = kind === 'missing' || kind === 'renamed';
  const isSocket = (joint: number): boolean => joints[joint].role === 'socket';
  // Code and prefabs find a socket by its name, so no distance makes the loss of one harmless.
  const isPartial = kind === 'missing' && [...at].filter((joint) => !isSocket(joint)).length > LEFT_OUT * joints.length;
  const lost = isUnfound && !isPartial ? tops.filter(isSocket).map(theirs) : [];
  const skin = [...at].some(isSocket) ? 'the skin, or what is attached,' : 'the skin';
  const clip = isUnfound
    ? `A shared clip that turns ${agree(at.size, 'it', 'them')} by ${TEST_DEGREES}°`
    : 'A shared clip';
  const message = [
    sentences[kind](),
    lost.length > 0 && `A game will not find ${listed(lost)} to attach to.`,
    metres >= LEAST_TOLD &&
      `${kind === 'scale' ? 'That puts' : `${clip} would put`} ${isClipFile(rig) ? "a character's skin" : skin} up to ${formatLength(metres)} out of place.`,
  ];
  const visible = (analysis.thresholds.visibleShare * judgedSizeOf(analysis, pairing)) / unit;
  return {
    kind,
    // With the joints' names, a waiver for one does not cover the next that goes.
    subject: isUnfound || kind === 'parent' ? [kind, ...tops.map(theirs).sort()] : [kind],
    message: message.filter(Boolean).join(' '),
    fix: FIXES[kind],
    harmless: metres < visible && lost.length === 0,
    // A clip that keys every joint replaces the rest pose.
    severe: lost.length > 0 || (kind !== 'rest-pose' && metres > NOTICEABLE * visible),
    magnitude: metres,
    metres,
    nodes: [...at].map((joint) => nodes[nodes[joint] >= 0 ? joint : anchors[joint]] ?? nodes.find((node) => node >= 0)),
    view: 'shaded',
    pose: 'rest',
  };
}
