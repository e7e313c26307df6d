// One short sentence for each finding: what is wrong, and where. It is made from the finding's fields, never its message.
import { withAllParts } from '../rig/levels.js';
import { nodeName, type Rig } from '../rig/rig.js';
import type { FindingKind, RuleId } from './catalogue.js';
import type { Finding } from './finding.js';

/** Names to put in a sentence. Each has a plain word for a finding that lacks it. */
interface Names {
  /** The first of its nodes, and the second. */
  readonly node: string;
  readonly other: string;
  readonly mesh: string;
  readonly clip: string;
}

type Sentence = (names: Names, finding: Finding) => string;

/** One for the rule, or one for each of its kinds. */
const HEADLINES: { readonly [Id in RuleId]: Sentence | Readonly<Record<FindingKind<Id>, Sentence>> } = {
  'missing-skin': {
    'no-skin': ({ node }) => `${node} has weights but no skin.`,
    unbound: () => 'No mesh follows the skeleton.',
    empty: () => 'The file has no mesh and no clip.',
  },
  'joint-index-out-of-range': ({ mesh }) => `Part of ${mesh} follows a joint that is not listed.`,
  'duplicate-joint': ({ node }) => `${node} fills more than one slot.`,
  'missing-joint': ({ node }) => `${node} bends, but no skin lists it.`,
  'unused-joint': () => 'Some listed joints move no skin.',
  'duplicate-name': ({ node }) => `More than one node is named ${node}.`,
  'joint-scale': ({ node }, { kind }) =>
    `${node} is ${kind === 'mirrored' ? 'mirrored' : kind === 'zero' ? 'scaled to nothing' : 'scaled'}.`,
  'inverse-bind-count': () => 'Some joints have no inverse bind matrix.',
  'inverse-bind-invalid': ({ node }) => `The skin flattens or vanishes at ${node}.`,
  'joint-order': ({ node }) => `${node} has the matrix of another joint.`,
  'bind-pose-mismatch': {
    'moved-joint': ({ node }) => `${node} is not where the skin was bound to it.`,
    'other-skeleton': () => 'The skin was bound to another skeleton.',
    'scaled-binds': ({ node }) => `The skin is the wrong size round ${node}.`,
    'posed-mesh': () => 'The mesh is in another pose than its skeleton.',
    'displaced-mesh': () => 'The mesh lies off its skeleton.',
    'posed-rest': () => 'The rest pose is not the bind pose.',
    'shared-offset': () => 'The mesh is stored in a space of its own.',
  },
  'piece-mismatch': {
    'bind-pose': ({ node }, { piece }) => `${piece} and the body disagree over ${node}.`,
    'renamed-joints': ({ node }, { piece }) => `${piece} hangs from ${node}, which the body lacks.`,
    'own-joints': (_, { piece }) => `${piece} has joints of its own.`,
  },
  'unweighted-vertex': ({ mesh }, { kind }) => `${kind === 'whole-mesh' ? 'All' : 'Part'} of ${mesh} stays behind.`,
  'weight-sum': ({ mesh }) => `Weights of ${mesh} need normalising.`,
  'weight-invalid': ({ mesh }) => `Part of ${mesh} has impossible weights.`,
  'unweighted-joint': ({ node }) => `No skin follows ${node}.`,
  'left-behind': ({ mesh, node }) => `A piece of ${mesh} comes away from ${node}.`,
  'stray-weight': ({ mesh, node }) => `${node} pulls on a distant part of ${mesh}.`,
  'seam-split': {
    seam: ({ node }) => `The skin opens near ${node}.`,
    'rigid-pieces': ({ node }) => `Rigid pieces part near ${node}.`,
    morph: ({ mesh }) => `A morph opens a seam of ${mesh}.`,
  },
  'weight-asymmetry': ({ node }) => `The two sides follow ${node} differently.`,
  normals: ({ mesh }, { kind }) =>
    kind === 'inside-out' ? `Faces of ${mesh} are inside out.` : `Part of ${mesh} is lit wrongly.`,
  'morph-range': {
    'too-large': ({ mesh }) => `A morph moves ${mesh} far too much.`,
    absolute: ({ mesh }) => `The morphs of ${mesh} are stored as positions.`,
    scrambled: ({ mesh }) => `A morph of ${mesh} moves the wrong vertices.`,
    'default-weight': ({ mesh }) => `A morph of ${mesh} is overdriven at rest.`,
    spike: ({ mesh }) => `A morph pulls a spike out of ${mesh}.`,
    empty: () => 'Some morphs move nothing.',
  },
  'key-order': {
    backwards: ({ clip }) => `Time runs backwards in ${clip}.`,
    repeated: ({ clip }) => `Keys share a time in ${clip}.`,
  },
  'key-invalid': ({ node, clip }) => `${node} has a broken key in ${clip}.`,
  'clip-scale': ({ clip }) => `The keys of ${clip} do not fit this skeleton.`,
  'clip-offset': ({ clip }) => `${clip} plays away from where the character stands.`,
  'ground-contact': ({ clip }, { kind }) => `${clip} ${kind === 'floats' ? 'floats above' : 'sinks into'} the floor.`,
  'foot-slide': {
    travel: ({ clip }) => `The travel of ${clip} does not fit its stride.`,
    foot: ({ node, clip }) => `${node} slides in ${clip}.`,
  },
  'static-clip': ({ clip }, { kind }) =>
    `${clip} ${kind === 'unbound' ? 'misses most of' : 'does not move'} the character.`,
  'rotation-flip': {
    flip: ({ node, clip }) => `${node} turns the long way in ${clip}.`,
    'sign-change': () => 'Some quaternions change sign, and play correctly.',
  },
  pop: ({ node, clip }) => `${node} jumps in ${clip}.`,
  overshoot: ({ node, clip }) => `${node} swings past its keys in ${clip}.`,
  'loop-gap': ({ node, clip }, { kind }) =>
    kind === 'short' ? `${clip} stops a frame short.` : `${node} jumps each time ${clip} loops.`,
  'late-start': ({ clip }) => `The first key of ${clip} is after frame 0.`,
  'missing-tracks': ({ node, clip }) => `${clip} does not key ${node}.`,
  'clip-bounds': ({ clip }) => `An engine may cull the mesh in ${clip}.`,
  collapse: ({ node }) => `The skin pinches at ${node}.`,
  stretch: ({ node, other }) => `The skin stretches between ${other} and ${node}.`,
  'lod-mismatch': ({ mesh }) => `${mesh} does not move as the first level of detail does.`,
  'poke-through': ({ mesh, node }) => `${mesh} shows through its cover near ${node}.`,
  'influence-limit': ({ mesh }) => `The target drops weights of ${mesh}.`,
  'joint-limit': (_, { kind }) =>
    kind === 'root-weights'
      ? 'The target allows no weight on the root.'
      : 'A skin lists more joints than the target takes.',
  'engine-difference': {
    'dual-quaternions': () => 'The target has no dual quaternion skinning.',
    'shared-name': ({ node }) => `The target gives the keys of ${node} to a namesake.`,
    'segment-scale': ({ node }) => `The target passes the scale of ${node} down the chain.`,
    'several-roots': () => 'The target takes only one root joint.',
  },
  'skeleton-mismatch': {
    'other-skeleton': () => 'The skeleton is not the master.',
    missing: () => 'Part of the master skeleton is missing.',
    renamed: ({ node }) => `${node} has another name in the master.`,
    parent: ({ node }) => `${node} has another parent in the master.`,
    axes: ({ node }) => `${node} has other axes in the master.`,
    proportions: ({ node }) => `${node} lies elsewhere in the master.`,
    'rest-pose': () => "The rest pose is not the master's.",
    scale: () => "The scale is not the master's.",
  },
  'missing-clip': {
    required: (_, { subject }) => `The clip ${subject} is missing.`,
    unbound: () => "One of the project's clip files does not play.",
  },
  'missing-morph': (_, { subject, magnitude }) =>
    magnitude > 1 ? `${magnitude} morphs of the ${subject} set are missing.` : 'A required morph is missing.',
  budget: (_, { subject }) => `Over budget: ${subject.toLowerCase()}.`,
  'gltf-spec': (_, { kind, subject }) =>
    kind === 'validator' ? `The validator reports ${subject}.` : 'Slots are stored as floats.',
  humanoid: {
    'missing-bone': () => 'The VRM lacks a required bone.',
    'shared-node': ({ node }) => `${node} stands for more than one bone.`,
    order: ({ node }) => `${node} is out of order among the VRM's bones.`,
    facing: () => 'The VRM faces the wrong way.',
    'swapped-sides': () => 'The VRM has left and right swapped.',
    misplaced: ({ node, other }) => `The VRM takes ${node} for ${other}.`,
    't-pose': () => 'The VRM does not rest in a T-pose.',
  },
  'model-size': () => 'The model may be in the wrong unit.',
  // A note is a sentence already, and there is nothing else to tell one from the next.
  'import-note': (_, { message }) => message,
};

/** `rig` is the one that was checked. */
export function headlineOf(finding: Finding, rig: Rig | undefined): string {
  const { rule, kind, nodes, mesh, clip } = finding;
  const nameAt = (at: number): string => (rig && at < nodes.length ? nodeName(rig, nodes[at]) : 'a joint');
  const holder = rig && withAllParts(rig).parts.find((part) => part.mesh === mesh);
  const names = {
    node: nameAt(0),
    other: nameAt(1),
    mesh: rig?.nodes.names[holder?.node ?? -1] || rig?.meshes[mesh ?? -1]?.name || 'a mesh',
    clip: rig?.clips[clip ?? -1]?.name ?? 'a clip',
  };
  const entry: Sentence | Readonly<Record<string, Sentence>> = HEADLINES[rule];
  return (typeof entry === 'function' ? entry : entry[kind])(names, finding);
}
