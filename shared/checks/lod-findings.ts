// A level of detail with the wrong weights breaks many rules, and has one cause.
import type { RigAnalysis } from '../analysis/analysis.js';
import { lodMismatchesOf } from '../analysis/lod/mismatches.js';
import type { RuleId } from './catalogue.js';
import type { Draft } from './rule.js';
import { namesOf } from './wording.js';

/** What new weights for the whole mesh would mend, or change. */
const SYMPTOMS: readonly RuleId[] = [
  'missing-skin',
  'unweighted-vertex',
  'unweighted-joint',
  'left-behind',
  'stray-weight',
  'seam-split',
  'weight-asymmetry',
  'collapse',
  'stretch',
  'poke-through',
];

/** The drafts, less those about the weights of a mesh that `lod-mismatch` reports. `skip` is told of such meshes. */
export function withoutLodSymptoms(
  analysis: RigAnalysis,
  rule: RuleId,
  drafts: Draft[],
  skip: (reason: string) => void,
): Draft[] {
  if (!SYMPTOMS.includes(rule)) return drafts;
  const nodes = lodMismatchesOf(analysis).flatMap(({ meshNodes }) => meshNodes);
  if (nodes.length === 0) return drafts;
  skip(`The weights of ${namesOf(analysis, nodes)} cannot be judged until they agree with the first level of detail.`);
  const meshes = new Set(nodes.map((node) => analysis.rig.nodes.meshes[node]));
  return drafts.filter(({ mesh }) => !meshes.has(mesh ?? -1));
}
