// How far seams open, and whether anyone would see it.

import { groupBy } from '../../groups.js';
import type { RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { type Displacement, maxDisplacement, type Pair } from '../sweep/displacement.js';
import { weightsBinding } from '../sweep/skinner.js';
import { hiddenAmong } from '../visibility.js';
import type { Seam } from './seams.js';
import { straysOf } from './strays.js';

/** At this many points or fewer, a gap is a pinhole and not a crack. */
export const PINHOLE_POINTS = 2;
/** A pinhole must be this many times as wide as a crack to be seen. */
const PINHOLE_FACTOR = 5;

/** A crack that only the range of motion opens must be this many times as wide as one in a clip. */
const HAIRLINE = 2;

/** Why nobody would see a gap. */
export type Unseen = 'small' | 'unreachable' | 'layers' | 'hidden';

export interface SeamGap {
  /** In any pose that was tried. */
  readonly widest: Displacement;
  /** The widest that a player would see. Where there is none, it is `widest`, and `unseen` says why. */
  readonly shown: Displacement;
  readonly unseen: Unseen | null;
}

/** In metres: a crack that opens by less is harmless. */
export const seamMetres = (analysis: RigAnalysis): number =>
  analysis.thresholds.seamShare * bindSpaceMeshOf(analysis).size;

/** The same for a gap at this many points, which may be a pinhole. */
export const leastGapOf = (analysis: RigAnalysis, points: number): number =>
  seamMetres(analysis) * (points <= PINHOLE_POINTS ? PINHOLE_FACTOR : 1);

/** One for each group of seams. */
export function measureSeams(analysis: RigAnalysis, groups: readonly (readonly Seam[])[]): SeamGap[] {
  const binding = weightsBinding(analysis, straysOf(analysis).weights);
  const measure = (lists: readonly (readonly Pair[])[], least: number, reachable: boolean): Displacement[] =>
    maxDisplacement(analysis, lists, [binding, binding], { least, reachable });
  const widest = measure(
    groups.map((seams) => seams.flatMap(({ pairs }) => pairs)),
    seamMetres(analysis),
    false,
  );
  const gaps = new Map<Seam, Displacement>();
  const opening = groups.flatMap((seams, at) => (widest[at].metres >= seamMetres(analysis) ? seams : []));
  for (const [least, seams] of groupBy(opening, ({ points }) => leastGapOf(analysis, points))) {
    const lists = seams.map(({ pairs }) => pairs);
    for (const [at, gap] of measure(lists, least, true).entries()) gaps.set(seams[at], gap);
  }
  const judged = groups.map((seams, at) =>
    seams.map((seam) => {
      const displacement = gaps.get(seam) ?? widest[at];
      const whyUnseen = (): Unseen | null => {
        const least = leastGapOf(analysis, seam.points);
        if (displacement.metres < least) return widest[at].metres < least || seams.length > 1 ? 'small' : 'unreachable';
        // At an extreme that no clip reaches, a hairline is not worth going back for.
        if (displacement.clipTime.clip?.origin === 'generated' && displacement.metres < HAIRLINE * seamMetres(analysis))
          return 'small';
        return seam.layers && seam.points <= PINHOLE_POINTS ? 'layers' : null;
      };
      return { ...seam, displacement, unseen: whyUnseen() };
    }),
  );
  const open = judged.flat().filter(({ unseen, rigid }) => !unseen && !rigid);
  for (const seam of hiddenAmong(analysis, open, (seam) => seam)) seam.unseen = 'hidden';
  return judged.map((seams, at) => {
    const widestFirst = seams.toSorted((a, b) => b.displacement.metres - a.displacement.metres);
    const seen = widestFirst.find(({ unseen }) => !unseen);
    return { widest: widest[at], shown: seen?.displacement ?? widest[at], unseen: seen ? null : widestFirst[0].unseen };
  });
}
