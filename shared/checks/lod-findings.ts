// What levels of detail mean for other rules' findings.
import type { RigAnalysis } from '../analysis/analysis.js';
import { coarseLevelsOf } from '../analysis/lod/levels.js';
import { lodMismatchesOf } from '../analysis/lod/mismatches.js';
import { lodOf } from '../rig/levels.js';
import type { RuleId } from './catalogue.js';
import type { Draft } from './rule.js';
import { namesOf } from './wording.js';

/** A level with the wrong weights breaks all these rules, and has one cause. */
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

/** Decimation itself causes these, as it merges vertices that follow different joints. */
const OF_DECIMATION: readonly RuleId[] = ['stray-weight', 'stretch'];

/** The drafts, with those made harmless that are too small to see from where their level is shown. */
export function seenFromAfar(analysis: RigAnalysis, rule: RuleId, drafts: Draft[]): Draft[] {
  if (!OF_DECIMATION.includes(rule)) return drafts;
  const { rig } = analysis;
  return drafts.map((draft) => {
    const holders = rig.parts.filter(({ mesh }) => mesh === draft.mesh);
    const isUnseen = (node: number): boolean =>
      coarseLevelsOf(analysis).some(
        ({ lod, tolerance }) => lod === lodOf(rig, node) && (draft.metres ?? Infinity) < tolerance,
      );
    return holders.length > 0 && holders.every(({ node }) => isUnseen(node)) ? { ...draft, harmless: true } : draft;
  });
}
