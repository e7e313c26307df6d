import { carrierOf } from '../../analysis/cover/layer-test.js';
import { verticesOf } from '../../analysis/cover/poke-finder.js';
import { findPokeThroughs, isWorthFixing, swingingJointOf } from '../../analysis/cover/poke-throughs.js';
import { meshNameOf, nameOf } from '../../analysis/names.js';
import { morphNamesOf } from '../../rig/rig.js';
import { formatLength } from '../../text.js';
import type { Rule } from '../rule.js';
import { displacementFields, mainPart, namesOf, otherClips, rounded, vertexFields, when } from '../wording.js';

const FIXES = {
  motion:
    'Give the cover the weights of the surface beneath it. Maya: Skin > Copy Skin Weights, by closest point. Blender: Weights > Transfer Weights, by nearest face interpolated. Or delete the faces that should never be seen.',
  morph:
    'Give the cover a morph of the same name that makes room. Maya: wrap it to the body and duplicate the result as a target. Blender: bind it with Surface Deform, and use Save as Shape Key.',
};

const formatArea = (area: number): string => (area < 0.1 ? `${rounded(area * 1e4, 2)} cm²` : `${rounded(area, 2)} m²`);

export const pokeThrough: Rule<'poke-through'> = {
  id: 'poke-through',
  needsSoundSkin: true,
  check(analysis, report) {
    const { parts } = analysis.rig;
    for (const { worst, together, clips, joints } of findPokeThroughs(analysis)) {
      const { cover, probes, clipTime, morph, depth, area } = worst;
      const [inner, outer] = [worst.inner, worst.outer].map((part) => meshNameOf(analysis, part));
      const near = carrierOf(analysis, cover.probes[probes[0]]);
      const kind = morph === undefined ? 'motion' : 'morph';
      const through = parts[worst.inner].node === parts[worst.outer].node ? 'its own outer layer' : outer;
      const cause =
        morph === undefined
          ? when(analysis, clipTime)
          : `with its morph ${morphNamesOf(analysis.rig, parts[worst.inner].node)[morph]}`;
      const others = [...joints].filter((joint) => joint !== near);
      const elsewhere = others.length > 0 ? ` It also shows near ${namesOf(analysis, others)}.` : '';
      const swinging = swingingJointOf(analysis, worst);
      const excuse =
        swinging < 0 ? '' : ` The cover hangs on ${nameOf(analysis, swinging)}, which the game may move aside.`;
      report({
        kind,
        subject: [inner, outer, ...(kind === 'morph' ? ['Morphs'] : [])],
        group: [outer],
        message: `${inner} shows through ${through} near ${nameOf(analysis, near)} ${cause}, over ${formatArea(area)} and by up to ${formatLength(depth)}.${excuse}${elsewhere}${otherClips(clips, clipTime)}`,
        fix: FIXES[kind],
        harmless: !isWorthFixing(analysis, worst),
        magnitude: Math.cbrt(worst.volume),
        nodes: [near, parts[worst.outer].node],
        ...vertexFields(analysis, mainPart(analysis, verticesOf(cover, [worst])), verticesOf(cover, together)),
        ...displacementFields(analysis, { metres: depth, clipTime }),
        ...(morph !== undefined && { morph, morphWeight: 1 }),
        view: 'shaded',
      });
    }
  },
};
