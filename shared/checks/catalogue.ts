// What config files and the window need to know about the rules, without loading any of them.
import type { Severity } from './finding.js';

export interface RuleInfo {
  readonly title: string;
  readonly kind: 'Joint list' | 'Bind' | 'Weights' | 'Mesh' | 'Clips' | 'Deformation' | 'Target' | 'Project' | 'File';
  /** Of its findings, except those that it judges harmless, which are info, or severe, which are errors. */
  readonly severity: Severity;
  /** What a finding's `magnitude` counts. */
  readonly magnitude: string;
}

const rule = (kind: RuleInfo['kind'], severity: Severity, title: string, magnitude: string): RuleInfo => ({
  title,
  kind,
  severity,
  magnitude,
});

export const RULES = {
  'missing-skin': rule('Joint list', 'error', 'Mesh without its skin', 'vertices, or meshes'),
  'joint-index-out-of-range': rule('Joint list', 'error', 'Slot past the joint list', 'vertices'),
  'duplicate-joint': rule('Joint list', 'error', 'Joint listed twice', 'repeats'),
  'missing-joint': rule('Joint list', 'warning', 'Bending joint not in the list', 'degrees'),
  'unused-joint': rule('Joint list', 'info', 'Joints without weights', 'joints'),
  'duplicate-name': rule('Joint list', 'warning', 'Nodes share a name', 'nodes'),
  'joint-scale': rule('Joint list', 'warning', 'Scaled joint', 'ratio'),
  'inverse-bind-count': rule('Bind', 'error', 'Too few inverse binds', 'matrices'),
  'inverse-bind-invalid': rule('Bind', 'error', 'Broken inverse bind', 'matrices'),
  'joint-order': rule('Bind', 'error', 'Joint list out of order', 'slots'),
  'bind-pose-mismatch': rule('Bind', 'warning', 'Bind pose disagrees', 'metres'),
  'piece-mismatch': rule('Bind', 'warning', 'Piece does not fit the skeleton', 'metres'),
  'lod-mismatch': rule('Weights', 'warning', 'Level of detail moves differently', 'metres'),
  'unweighted-vertex': rule('Weights', 'error', 'Vertices without weights', 'vertices'),
  'weight-sum': rule('Weights', 'warning', 'Weights do not sum to 1', 'distance of the sum from 1'),
  'weight-invalid': rule('Weights', 'error', 'Negative or broken weights', 'vertices'),
  'unweighted-joint': rule('Weights', 'warning', 'Joint bends without its skin', 'joints'),
  'left-behind': rule('Weights', 'warning', 'Piece is left behind', 'metres'),
  'stray-weight': rule('Weights', 'warning', 'Weight on a distant joint', 'metres'),
  'seam-split': rule('Weights', 'warning', 'Seam opens', 'metres'),
  'weight-asymmetry': rule('Weights', 'warning', 'Left and right weights differ', 'vertices'),
  normals: rule('Mesh', 'warning', 'Faces or normals point the wrong way', 'faces'),
  'morph-range': rule('Mesh', 'warning', 'Morph out of range', 'metres'),
  'key-order': rule('Clips', 'error', 'Keys out of order', 'keys'),
  'key-invalid': rule('Clips', 'error', 'Broken keys', 'keys'),
  'clip-scale': rule('Clips', 'warning', 'Keys in another scale', 'ratio'),
  'clip-offset': rule('Clips', 'warning', 'Clip stands aside', 'metres'),
  'ground-contact': rule('Clips', 'warning', 'Feet miss the floor', 'metres'),
  'foot-slide': rule('Clips', 'warning', 'Planted foot slides', 'metres'),
  'static-clip': rule('Clips', 'warning', 'Clip moves no skin', 'clips'),
  'rotation-flip': rule('Clips', 'error', 'Rotation whips round', 'flips'),
  pop: rule('Clips', 'warning', 'Pop', 'metres'),
  overshoot: rule('Clips', 'warning', 'Curve overshoots', 'metres'),
  'loop-gap': rule('Clips', 'warning', 'Loop does not close', 'metres'),
  'late-start': rule('Clips', 'warning', 'Clip starts late', 'seconds'),
  'missing-tracks': rule('Clips', 'info', 'Clip lacks tracks that others have', 'metres'),
  'clip-bounds': rule('Clips', 'info', 'Clip leaves the rest bounds', 'metres'),
  collapse: rule('Deformation', 'warning', 'Skin collapses', 'fraction of girth lost'),
  stretch: rule('Deformation', 'warning', 'Skin stretches', 'metres'),
  'poke-through': rule('Deformation', 'warning', 'Surface shows through its cover', 'metres'),
  'influence-limit': rule('Target', 'warning', 'Too many influences for the target', 'metres'),
  'joint-limit': rule('Target', 'error', 'Too many joints for the target', 'joints'),
  'engine-difference': rule('Target', 'warning', 'Plays differently in the target', 'metres'),
  'skeleton-mismatch': rule('Project', 'warning', 'Skeleton differs from the master', 'metres'),
  'missing-clip': rule('Project', 'error', 'Required clip is missing', 'clips'),
  'missing-morph': rule('Project', 'error', 'Required morph is missing', 'morphs'),
  budget: rule('Project', 'error', 'Over budget', 'what is counted, or MiB'),
  'gltf-spec': rule('File', 'warning', 'Breaks the glTF specification', 'places'),
  humanoid: rule('File', 'warning', 'VRM humanoid is unsound', 'bones, or degrees'),
  'model-size': rule('File', 'warning', 'Implausible size', 'ratio'),
  'import-note': rule('File', 'info', 'Left out or approximated on reading', 'notes'),
} as const satisfies Record<string, RuleInfo>;

export type RuleId = keyof typeof RULES;

/** The kinds of finding of each rule that has several. Any other rule's one kind is its id. */
export const KINDS = {
  'missing-skin': ['no-skin', 'unbound', 'empty'],
  'duplicate-name': ['joints', 'other-nodes'],
  'joint-scale': ['zero', 'mirrored', 'uneven', 'uneven-tip', 'uniform', 'animated'],
  'bind-pose-mismatch': [
    'moved-joint',
    'other-skeleton',
    'scaled-binds',
    'posed-mesh',
    'displaced-mesh',
    'posed-rest',
    'shared-offset',
  ],
  'piece-mismatch': ['bind-pose', 'renamed-joints', 'own-joints'],
  'unweighted-vertex': ['vertices', 'whole-mesh'],
  'left-behind': ['skinned', 'rigid', 'orphan'],
  'seam-split': ['seam', 'rigid-pieces', 'morph'],
  normals: ['inside-out', 'turned', 'reversed', 'zero'],
  'morph-range': ['too-large', 'absolute', 'scrambled', 'default-weight', 'spike', 'empty'],
  'key-order': ['backwards', 'repeated'],
  'clip-scale': ['rig', 'proportions', 'root', 'travel', 'size'],
  'clip-offset': ['keyed', 'unexplained'],
  'ground-contact': ['floats', 'sinks'],
  'foot-slide': ['travel', 'foot'],
  'static-clip': ['controls', 'frozen', 'unbound'],
  'rotation-flip': ['flip', 'sign-change'],
  pop: ['spike', 'end', 'jump'],
  'loop-gap': ['open', 'short', 'cut', 'range'],
  collapse: ['twist', 'bend'],
  'poke-through': ['motion', 'morph'],
  'joint-limit': ['too-many', 'unused-joints', 'root-weights'],
  'engine-difference': ['dual-quaternions', 'shared-name', 'segment-scale', 'several-roots'],
  'skeleton-mismatch': ['other-skeleton', 'missing', 'renamed', 'parent', 'axes', 'proportions', 'rest-pose', 'scale'],
  'missing-clip': ['required', 'unbound'],
  'gltf-spec': ['validator', 'float-slots'],
  humanoid: ['missing-bone', 'shared-node', 'order', 'facing', 'swapped-sides', 'misplaced', 't-pose'],
} as const satisfies Partial<Record<RuleId, readonly string[]>>;

export type FindingKind<Id extends RuleId = RuleId> = Id extends keyof typeof KINDS ? (typeof KINDS)[Id][number] : Id;

export const RULE_IDS = Object.keys(RULES) as readonly RuleId[];
