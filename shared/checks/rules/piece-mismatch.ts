import type { RigAnalysis } from '../../analysis/analysis.js';
import {
  type JointGap,
  lagOf,
  type OwnJoints,
  ownJointsOf,
  type PieceFit,
  pieceFitsOf,
} from '../../analysis/bind/piece-fit.js';
import { bindSpaceMeshOf, visibleMetres } from '../../analysis/bind-space-mesh.js';
import { nameOf } from '../../analysis/names.js';
import { maxOf } from '../../groups.js';
import { counted, formatLength } from '../../text.js';
import type { Draft, Rule } from '../rule.js';
import { agree, displacementFields, listed, mainPart, namesOf, skinIsOff, vertexFields } from '../wording.js';

/** A joint this far off, as a fraction of the model's size, belongs to another body. */
const OTHER_BODY = 0.15;

/** All of a piece may move, so only what moves this fraction of the farthest is marked. */
const MARKED = 0.85;

export const pieceMismatch: Rule<'piece-mismatch'> = {
  id: 'piece-mismatch',
  check(analysis, report) {
    for (const fit of pieceFitsOf(analysis)) report(bindPose(analysis, fit));
    for (const piece of analysis.rig.source.pieces ?? []) {
      const own = ownJointsOf(analysis, piece);
      if (own.counterparts.size > 0) report(renamedJoints(analysis, own));
      const nodes = own.nodes.filter((node) => !own.counterparts.has(node));
      if (nodes.length === 0) continue;
      report({
        kind: 'own-joints',
        piece: piece.name,
        subject: [piece.name, 'Own joints'],
        message: `${piece.name} has ${counted(nodes.length, 'weighted joint')} that the body lacks: ${namesOf(analysis, nodes)}. The body's clips only carry ${agree(nodes.length, 'it', 'them')} along.`,
        fix: "None is needed for joints that the game simulates or constrains. Otherwise give them the names of the body's joints, or move their weights to those.",
        harmless: true,
        magnitude: 0,
        nodes,
        view: 'joints',
        pose: 'rest',
      });
    }
  },
};

const placeFields = (analysis: RigAnalysis, vertices: readonly number[]): ReturnType<typeof vertexFields> =>
  vertices.length > 0 ? vertexFields(analysis, mainPart(analysis, vertices), vertices) : {};

function bindPose(analysis: RigAnalysis, { piece, gaps, moved, metres }: PieceFit): Draft<'piece-mismatch'> {
  const describe = (gap: JointGap): string => {
    const by = [gap.metres >= 1e-3 && formatLength(gap.metres), gap.degrees >= 1 && `${Math.round(gap.degrees)}°`];
    return `${nameOf(analysis, gap.node)} by ${by.filter(Boolean).join(' and ') || formatLength(gap.metres)}`;
  };
  const which = gaps.length > 0 ? `: ${listed(gaps.map(describe))}` : ', in scale';
  const worst = [...moved].flatMap(([vertex, distance]) => (distance > MARKED * metres ? vertex : []));
  return {
    kind: 'bind-pose',
    piece: piece.name,
    subject: [piece.name, 'Bind pose'],
    message: `${piece.name} was bound to joints that differ from the body's${which}. On the body its skin moves by up to ${formatLength(metres)}.`,
    fix: "It was made for another body, pose or version of the rig. Fit it to this body in its bind pose, and bind it to this skeleton. Maya: Skin > Bind Skin, then Copy Skin Weights from the body. Blender: give it this armature's modifier, and export both from one file.",
    harmless: metres < visibleMetres(analysis),
    severe:
      Math.min(
        metres,
        maxOf(gaps, (gap) => gap.metres),
      ) >
      OTHER_BODY * bindSpaceMeshOf(analysis).size,
    magnitude: metres,
    metres,
    nodes: gaps.map(({ node }) => node),
    ...placeFields(analysis, worst),
    view: 'shaded',
    pose: 'bind',
  };
}

function renamedJoints(analysis: RigAnalysis, own: OwnJoints): Draft<'piece-mismatch'> {
  const { piece, counterparts } = own;
  const lag = lagOf(analysis, own);
  const pairs = [...counterparts].map(([node, other]) => `${nameOf(analysis, node)} for ${nameOf(analysis, other)}`);
  return {
    kind: 'renamed-joints',
    piece: piece.name,
    subject: [piece.name, 'Joint names'],
    message: `${piece.name} has other names for the body's joints, and so does not bend with them: ${listed(pairs)}.${skinIsOff(analysis, lag)}`,
    fix: "Give them the body's names, and export the piece again. Maya: Modify > Search and Replace Names. Blender: rename the bones, which renames their vertex groups too.",
    harmless: lag.metres < visibleMetres(analysis),
    magnitude: lag.metres,
    nodes: [...counterparts.keys()],
    ...placeFields(analysis, lag.vertices),
    ...displacementFields(analysis, lag),
    view: 'shaded',
  };
}
