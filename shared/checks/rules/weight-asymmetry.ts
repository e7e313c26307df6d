import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf, NOTICEABLE, visibleMetres } from '../../analysis/bind-space-mesh.js';
import { nameOf } from '../../analysis/names.js';
import { skinSurfaceOf, withCoincident } from '../../analysis/surface.js';
import { type Displacement, maxDisplacement, type Pair, unmoved } from '../../analysis/sweep/displacement.js';
import { weightsBinding } from '../../analysis/sweep/skinner.js';
import { hiddenAmong } from '../../analysis/visibility.js';
import { type Asymmetry, asymmetriesOf, GROSS_DIFFERENCE } from '../../analysis/weights/asymmetries.js';
import { seamsOf } from '../../analysis/weights/seams.js';
import type { Mirror } from '../../analysis/weights/symmetry.js';
import { blendAt, withBlends } from '../../analysis/weights/weights.js';
import { groupBy, groupByOverlap, listAt, maxBy } from '../../groups.js';
import type { Draft, Rule } from '../rule.js';
import {
  agree,
  describeVertices,
  displacementFields,
  mainPart,
  partSubject,
  percent,
  upTo,
  vertexFields,
} from '../wording.js';

const pairsOf = (asymmetries: readonly Asymmetry[]): Pair[] => unmoved(asymmetries.map(({ point }) => point));

export const weightAsymmetry: Rule<'weight-asymmetry'> = {
  id: 'weight-asymmetry',
  needsSoundSkin: true,
  check(analysis, report) {
    const found = asymmetriesOf(analysis);
    if (!found?.asymmetries.length) return;
    const { mirror, asymmetries } = found;
    const { weights } = seamsOf(analysis);
    const { neighbours } = skinSurfaceOf(analysis);
    const { partOf } = bindSpaceMeshOf(analysis);
    const mirrored = withBlends(weights, new Map(asymmetries.map(({ point, mirrored }) => [point, mirrored])));
    const bindings = [weightsBinding(analysis, weights), weightsBinding(analysis, mirrored)] as const;

    // A patch is judged by its own gross differences, so that it borrows no distance from slight ones elsewhere.
    const patches = groupByOverlap(asymmetries, ({ point }) => [
      point,
      mirror.images[point],
      ...listAt(neighbours, point),
    ]);
    const gross = patches.map((patch) => pairsOf(patch.filter(({ amount }) => amount >= GROSS_DIFFERENCE)));
    const moves = maxDisplacement(analysis, gross, bindings, { reachable: true });
    const noticeable = [...patches.keys()].filter(
      (at) => gross[at].length > 0 && moves[at].metres >= NOTICEABLE * visibleMetres(analysis),
    );
    const hidden = hiddenAmong(analysis, noticeable, (at) => ({ pairs: gross[at], displacement: moves[at] }));
    const shown = new Set(noticeable.flatMap((at) => (hidden.has(at) ? [] : patches[at])));

    // A point and its image are one finding's, even where they are in two meshes.
    const byPart = groupBy(asymmetries, ({ point }) => partOf[Math.min(point, mirror.images[point])]);
    const places = [...byPart].map(([part, own]) => {
      const harmless = !own.some((asymmetry) => shown.has(asymmetry));
      return { part, harmless, own: own.filter((asymmetry) => harmless || shown.has(asymmetry)) };
    });
    const lists = places.map(({ own }) => pairsOf(own));
    const displacements = maxDisplacement(analysis, lists, bindings);
    const all = withCoincident(analysis, pairsOf(asymmetries).flat());
    const partOfAll = { subject: partSubject(analysis, mainPart(analysis, all)), magnitude: all.length };
    for (const [at, { part, own, harmless }] of places.entries()) {
      report({ ...describe(analysis, mirror, part, own, displacements[at]), harmless, aliases: [partOfAll] });
    }
  },
};

/** The joint and the percentage are those of the point that would move farthest. */
function describe(
  analysis: RigAnalysis,
  mirror: Mirror,
  part: number,
  asymmetries: readonly Asymmetry[],
  displacement: Displacement,
): Draft<'weight-asymmetry'> {
  const { point, mirrored, amount } =
    asymmetries.find(({ point }) => point === displacement.vertex) ?? maxBy(asymmetries, ({ amount }) => amount);
  const own = blendAt(seamsOf(analysis).weights, point);
  const node = maxBy([...own.keys(), ...mirrored.keys()], (joint) => {
    const hasSides = mirror.joints.get(joint) !== joint;
    return Math.abs((own.get(joint) ?? 0) - (mirrored.get(joint) ?? 0)) * (hasSides ? 1.01 : 1);
  });
  const fields = vertexFields(analysis, part, withCoincident(analysis, pairsOf(asymmetries).flat()));
  const count = fields.vertices?.length ?? 0;
  return {
    subject: partSubject(analysis, part),
    message: `${describeVertices(analysis, part, count, undefined)} ${agree(count, 'is', 'are')} weighted unlike ${agree(count, 'its mirror image', 'their mirror images')}. Mirroring would move the skin by ${upTo(analysis, displacement)}, where the sides differ by ${percent(amount)}, most on ${nameOf(analysis, node)}.`,
    fix: 'Maya: Skin > Mirror Skin Weights. Blender: in Weight Paint, Weights > Mirror, and paint with X Mirror on.',
    magnitude: count,
    nodes: [node, mirror.joints.get(node) ?? node],
    ...fields,
    ...displacementFields(analysis, displacement),
    view: 'weights',
  };
}
