import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { flawedVertices } from '../../analysis/weights/flawed-vertices.js';
import { flawedWith, storedInfluences } from '../../analysis/weights/flaws.js';
import { maxBy } from '../../groups.js';
import { formatAt } from '../../rig/pieces.js';
import { createTarget } from '../../skin/targets/create-target.js';
import { USUAL_ENGINE } from '../../skin/targets/engines.js';
import { profileFor } from '../../skin/targets/profile.js';
import { counted } from '../../text.js';
import type { Rule } from '../rule.js';
import { describeVertices, flawFields, mainPart, rounded, upTo, vertexFields } from '../wording.js';

const AS_STORED = createTarget({ ...USUAL_ENGINE, id: 'stored', label: '', influences: Infinity, renormalise: 'none' });

const sumOf = (analysis: RigAnalysis, vertex: number): number =>
  storedInfluences(analysis, vertex).reduce((sum, { weight }) => sum + weight, 0);

const describeSum = (sum: number): string =>
  `sum to as ${sum < 1 ? 'little' : 'much'} as ${rounded(sum, Math.abs(sum - 1) < 0.01 ? 5 : 3)}`;

const FIX = 'Maya: Skin > Normalize Weights. Blender: in Weight Paint, Weights > Normalize All, after any Limit Total.';

/** Most engines renormalise. With none chosen, a miss must be this many times the visible one to be worth a new export. */
const ANY_ENGINE = 10;

/** At one model's length from the origin, the skin is off by the same fraction of the model as the sum is of 1. */
function leastVisibleMiss({ target, thresholds }: RigAnalysis): number {
  if (!target) return ANY_ENGINE * thresholds.visibleShare;
  return profileFor(target, 'gltf').renormalise === 'none' ? thresholds.visibleShare : Infinity;
}

export const weightSum: Rule<'weight-sum'> = {
  id: 'weight-sum',
  check(analysis, report) {
    const off = flawedWith(analysis, 'sum');
    if (off.length === 0) return;
    const { rig } = analysis;
    const { partOf } = bindSpaceMeshOf(analysis);
    const inGltf = rig.parts.map(({ node }) => formatAt(rig, node) === 'gltf');
    const [all, imported] = [true, false].map((isGltf) => off.filter((vertex) => inGltf[partOf[vertex]] === isGltf));
    const missOf = (vertex: number): number => Math.abs(sumOf(analysis, vertex) - 1);
    if (imported.length > 0) {
      const worst = maxBy(imported, missOf);
      report({
        subject: ['All meshes'],
        message: `The weights of ${counted(imported.length, 'vertex', 'vertices')} ${describeSum(sumOf(analysis, worst))}. The format allows that, and importers normalise them.`,
        fix: FIX,
        harmless: true,
        magnitude: missOf(worst),
        nodes: [],
        ...vertexFields(analysis, mainPart(analysis, imported), imported),
        view: 'weights',
        pose: 'rest',
      });
    }
    if (all.length === 0) return;
    const least = leastVisibleMiss(analysis);
    const isVisible = (vertex: number): boolean => missOf(vertex) >= least;
    const harmed = new Set(all.filter(isVisible).map((vertex) => partOf[vertex]));
    const named = all.filter((vertex) => isVisible(vertex) || !harmed.has(partOf[vertex]));
    for (const flawed of flawedVertices(analysis, named, AS_STORED)) {
      const { part, vertices, nodes, displacement } = flawed;
      const worst = maxBy(vertices, missOf);
      report({
        ...flawFields(analysis, flawed),
        message: `The weights of ${describeVertices(analysis, part, vertices.length, nodes[0])} ${describeSum(sumOf(analysis, worst))}. Where they are not renormalised, the skin is off by ${upTo(analysis, displacement)}, and by more the farther it is from the origin.`,
        fix: FIX,
        // An exporter that leaves weights as they were painted does so in every mesh.
        group: [harmed.has(part) ? 'All meshes' : 'Unseen sums'],
        harmless: !harmed.has(part),
        magnitude: missOf(worst),
        view: 'weights',
      });
    }
  },
};
