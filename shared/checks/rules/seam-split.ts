import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { findMorphSeams, type MorphSeam } from '../../analysis/morph-seams.js';
import { meshNameOf, nameOf } from '../../analysis/names.js';
import { skinSurfaceOf, surfaceOf, withCoincident } from '../../analysis/surface.js';
import type { Pair } from '../../analysis/sweep/displacement.js';
import { hiddenAmong } from '../../analysis/visibility.js';
import { leastGapOf, measureSeams, type SeamGap, type Unseen } from '../../analysis/weights/seam-gaps.js';
import { type Seam, seamsOf } from '../../analysis/weights/seams.js';
import { straysOf } from '../../analysis/weights/strays.js';
import { contestedJoints, jointsOf } from '../../analysis/weights/weights.js';
import { groupBy, listAt } from '../../groups.js';
import { morphNamesOf } from '../../rig/rig.js';
import { counted, formatLength } from '../../text.js';
import type { Draft, Rule } from '../rule.js';
import { agree, displacementFields, listed, mainPart, namesOf, upTo, vertexFields } from '../wording.js';

const WHY_UNSEEN: Record<Unseen, string> = {
  small: '',
  unreachable: ' No clip opens it so far, nor any pose that a body is known to take.',
  layers: ' Two layers only touch there.',
  hidden: ' Another surface hides it.',
};

export const seamSplit: Rule<'seam-split'> = {
  id: 'seam-split',
  needsSoundSkin: true,
  check(analysis, report) {
    const { weights } = straysOf(analysis);
    const disputed = (pairs: readonly Pair[]): number[] => contestedJoints(weights, pairs).sort((a, b) => a - b);
    const alike = groupBy(seamsOf(analysis).seams, ({ pairs, rigid }) =>
      rigid ? 'rigid' : `${mainPart(analysis, pairs.flat())} ${disputed(pairs)}`,
    );
    const places = [...alike.values()];
    for (const [at, gap] of measureSeams(analysis, places).entries()) report(ofWeights(analysis, places[at], gap));
    const morphSeams = findMorphSeams(analysis);
    const wide = morphSeams.filter((seam) => !isSmall(analysis, seam));
    const hidden = hiddenAmong(analysis, wide, (seam) => seam);
    for (const seam of morphSeams) report(ofMorphs(analysis, seam, hidden.has(seam)));
  },
};

const meshesOf = (analysis: RigAnalysis, pairs: readonly Pair[]): string[] =>
  [...new Set(pairs.flat().map((vertex) => meshNameOf(analysis, bindSpaceMeshOf(analysis).partOf[vertex])))].sort();

const where = (meshes: readonly string[]): string => `${meshes.length > 1 ? 'between' : 'in'} ${listed(meshes)}`;

function ofWeights(
  analysis: RigAnalysis,
  seams: readonly Seam[],
  { widest, shown, unseen }: SeamGap,
): Draft<'seam-split'> {
  const [{ rigid }] = seams;
  const pairs = seams.flatMap((seam) => seam.pairs);
  const odd = pairs.map(([vertex]) => vertex);
  const points = new Set(odd.map((vertex) => skinSurfaceOf(analysis).pointOf[vertex]));
  const meshes = meshesOf(analysis, pairs);
  const nodes = contestedJoints(straysOf(analysis).weights, pairs);
  return {
    kind: rigid ? 'rigid-pieces' : 'seam',
    subject: [...meshes, ...(rigid ? ['Rigid pieces'] : nodes.map((node) => nameOf(analysis, node)).sort())],
    // Sides that were weighted apart disagree wherever they meet, and one copy of the weights mends them all.
    ...(!rigid && { group: [...meshes, unseen ? 'Unseen seams' : 'Seams'] }),
    message: rigid
      ? `Rigid pieces ${where(meshes)} meet edge to edge, and part by ${upTo(analysis, widest)}.`
      : `A seam ${where(meshes)} opens by ${upTo(analysis, shown)}. At ${counted(points.size, 'point')}, its two sides disagree over ${namesOf(analysis, nodes)}.${unseen ? WHY_UNSEEN[unseen] : ''}`,
    fix: 'Give both sides the same weights. Maya: select the border vertices and use Skin > Copy Skin Weights, or merge them. Blender: Merge by Distance, or a Data Transfer modifier for vertex groups.',
    harmless: rigid || unseen !== null,
    magnitude: widest.metres,
    nodes,
    ...vertexFields(analysis, mainPart(analysis, odd), withCoincident(analysis, odd)),
    ...displacementFields(analysis, rigid ? widest : shown),
    view: 'weights',
  };
}

const pointsOf = (analysis: RigAnalysis, { pairs }: MorphSeam): number[] => [
  ...new Set(pairs.map(([vertex]) => surfaceOf(analysis).pointOf[vertex])),
];

const isSmall = (analysis: RigAnalysis, seam: MorphSeam): boolean =>
  seam.displacement.metres < leastGapOf(analysis, pointsOf(analysis, seam).length);

function ofMorphs(analysis: RigAnalysis, seam: MorphSeam, hidden: boolean): Draft<'seam-split'> {
  const { pairs, morphs, displacement } = seam;
  const { vertices } = surfaceOf(analysis);
  const moved = pairs.map(([vertex]) => vertex);
  const points = pointsOf(analysis, seam);
  const meshes = meshesOf(analysis, pairs);
  const part = mainPart(analysis, moved);
  // Where no clip plays the morph, it must be set for the gap to show.
  const morph = displacement.clipTime.clip
    ? -1
    : morphNamesOf(analysis.rig, analysis.rig.parts[part].node).indexOf(morphs[0]);
  const width = displacement.clipTime.clip
    ? upTo(analysis, displacement)
    : `up to ${formatLength(displacement.metres)}`;
  const cause =
    morphs.length > 0
      ? `the ${agree(morphs.length, 'morph', 'morphs')} ${listed(morphs)} ${agree(morphs.length, 'does', 'do')} not move both sides alike`
      : 'the morphs of its two sides are not played alike';
  return {
    kind: 'morph',
    subject: [...meshes, 'Morphs'],
    message: `A seam ${where(meshes)} opens by ${width}. At ${counted(points.length, 'point')}, ${cause}.${hidden ? WHY_UNSEEN.hidden : ''}`,
    fix: 'Give both sides the shape, and key them together, or keep it off the border. Maya: wrap the other mesh to the morphed one, and add that as a blend shape target. Blender: a Surface Deform modifier, then Save as Shape Key.',
    harmless: isSmall(analysis, seam) || hidden,
    magnitude: displacement.metres,
    nodes: jointsOf(straysOf(analysis).weights, moved).slice(0, 1),
    ...vertexFields(
      analysis,
      part,
      points.flatMap((point) => [...listAt(vertices, point)]),
    ),
    ...displacementFields(analysis, displacement),
    ...(morph >= 0 && { morph, morphWeight: 1 }),
    view: 'shaded',
  };
}
