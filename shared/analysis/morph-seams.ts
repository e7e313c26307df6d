// Seams that a morph opens, because it moves one side and not the other.

import { vec3 } from 'gl-matrix';
import { getOrInsert, groupBy } from '../groups.js';
import type { Point } from '../math/bounds.js';
import { distanceAt, originAt, pointAt, transformed } from '../math/space.js';
import { matrixAt } from '../math/transform.js';
import { morphNamesOf } from '../rig/rig.js';
import type { RigAnalysis } from './analysis.js';
import { correctedBindPoseOf } from './bind/bind-pose.js';
import { bindSpaceMeshOf } from './bind-space-mesh.js';
import { findOpenSides, piecesOf, weldAlike } from './open-edges.js';
import { surfaceOf } from './surface.js';
import { type Displacement, displacementIn, type Pair } from './sweep/displacement.js';
import { AT_REST, framesOf, sweptClipsOf } from './sweep/frames.js';
import { weightsBinding } from './sweep/skinner.js';
import { seamMetres } from './weights/seam-gaps.js';
import { SAME_BLEND, seamsOf } from './weights/seams.js';
import { weightDistance } from './weights/weights.js';

/** All that morphs open between two meshes, or within one. */
export interface MorphSeam {
  /** Each a vertex that a morph moves, and one in the same place that does not go with it. */
  readonly pairs: readonly Pair[];
  /** The morphs that one side lacks, the widest gap first. None where only a clip plays the two sides apart. */
  readonly morphs: readonly string[];
  /** At the rest pose where no clip shows it. */
  readonly displacement: Displacement;
}

/** By morph: how far it moves one vertex at full weight, in world space. */
type Offsets = ReadonlyMap<number, Point>;

const STILL: Point = [0, 0, 0];

export function findMorphSeams(analysis: RigAnalysis): MorphSeam[] {
  const { rig } = analysis;
  if (!rig.parts.some(({ geometry }) => geometry.morphs)) return [];
  const { partOf } = bindSpaceMeshOf(analysis);
  const nodeOf = (vertex: number): number => rig.parts[partOf[vertex]].node;
  const least = seamMetres(analysis);
  const known = new Map<number, Offsets>();
  const offsetsOf = (vertex: number): Offsets => getOrInsert(known, vertex, () => offsetsAt(analysis, vertex));
  const numbers = new Map<number, Map<string, number>>();
  /** By name: the first of the node's morphs that has it. */
  const numbersOf = (node: number): Map<string, number> =>
    getOrInsert(
      numbers,
      node,
      () =>
        new Map(
          morphNamesOf(rig, node)
            .map((name, at) => [name, at] as const)
            .reverse(),
        ),
    );

  /** The morphs that take the first vertex away from the second. */
  const gapsOf = ([a, b]: Pair): { name: string; metres: number }[] =>
    [...offsetsOf(a)].flatMap(([morph, offset]) => {
      const name = morphNamesOf(rig, nodeOf(a))[morph];
      const namesake = nodeOf(a) === nodeOf(b) ? morph : numbersOf(nodeOf(b)).get(name);
      const theirs = offsetsOf(b);
      const metres = vec3.distance(offset, theirs.get(namesake ?? -1) ?? STILL);
      if (!(metres >= least)) return [];
      // Another mesh may have the shape under another name or number, which the game then plays with this one.
      const matches = nodeOf(a) === nodeOf(b) ? [] : [...theirs.values()];
      return matches.some((other) => vec3.distance(offset, other) < least) ? [] : { name, metres };
    });

  const surface = surfaceOf(analysis);
  // Morphs of two meshes are played apart, so their vertices never count as one.
  const twins = weldAlike(surface, (a, b) =>
    nodeOf(a) === nodeOf(b)
      ? areStoredAlike(analysis, a, b) || gapsOf([a, b]).length + gapsOf([b, a]).length === 0
      : offsetsOf(a).size + offsetsOf(b).size === 0,
  );
  const { sidesByPoint, abutting } = findOpenSides(analysis, surface, twins);
  if (abutting.size === 0) return [];
  const pieces = piecesOf(surface, twins);
  const { weights } = seamsOf(analysis);
  const pairs = [...abutting].flatMap((point) => {
    const sides = sidesByPoint.get(point) ?? [];
    return (
      sides
        .flatMap((a) => sides.map((b): Pair => [a, b]))
        // A slit in one piece is meant to open, as lips and eyelids are.
        .filter(([a, b]) => offsetsOf(a).size > 0 && (nodeOf(a) !== nodeOf(b) || pieces.find(a) !== pieces.find(b)))
    );
  });

  const binding = weightsBinding(analysis, weights);
  const clips = sweptClipsOf(analysis).filter(({ tracks }) => tracks.some(({ property }) => property === 'weights'));
  const frames = [AT_REST, ...framesOf(clips)];
  // Where the skeleton parts the two sides as well, a clip's gap is not the morph's doing.
  const movesAsOne = ([a, b]: Pair): boolean => weightDistance(weights, a, b) < SAME_BLEND;
  const seams = [...groupBy(pairs, (pair) => `${pair.map(nodeOf).sort()}`).values()].map((own) => {
    const gaps = own.flatMap((pair) => gapsOf(pair).map((gap) => ({ ...gap, pair })));
    return { gaps, opened: gaps.length > 0 ? [...new Set(gaps.map(({ pair }) => pair))] : own };
  });
  const groups = seams.map(({ opened }) => opened.filter(movesAsOne));
  return displacementIn(analysis, groups, [binding, binding], frames, true).flatMap((played, at): MorphSeam[] => {
    const { gaps, opened } = seams[at];
    if (gaps.length === 0 && played.metres < least) return [];
    gaps.sort((a, b) => b.metres - a.metres);
    const full = { metres: gaps[0]?.metres, vertex: gaps[0]?.pair[0], clipTime: AT_REST };
    const morphs = [...new Set(gaps.map(({ name }) => name))];
    return [{ pairs: opened, morphs, displacement: played.metres >= least ? played : full }];
  });
}

/** True of nearly all copies of a vertex, and much quicker to tell than their gaps. */
function areStoredAlike(analysis: RigAnalysis, a: number, b: number): boolean {
  const { starts, partOf } = bindSpaceMeshOf(analysis);
  const { morphs } = analysis.rig.parts[partOf[a]].geometry;
  if (partOf[a] !== partOf[b]) return false;
  if (!morphs) return true;
  const first = starts[partOf[a]];
  let other = morphs.starts[b - first];
  if (morphs.starts[a - first + 1] - morphs.starts[a - first] !== morphs.starts[b - first + 1] - other) return false;
  for (let entry = morphs.starts[a - first]; entry < morphs.starts[a - first + 1]; entry++, other++) {
    if (morphs.morphs[entry] !== morphs.morphs[other]) return false;
    if (distanceAt(morphs.positions, entry, morphs.positions, other) !== 0) return false;
  }
  return true;
}

function offsetsAt(analysis: RigAnalysis, vertex: number): Offsets {
  const { starts, partOf } = bindSpaceMeshOf(analysis);
  const { node, skin, geometry } = analysis.rig.parts[partOf[vertex]];
  const offsets = new Map<number, Point>();
  if (!geometry.morphs) return offsets;
  const { worlds, meshWorlds } = correctedBindPoseOf(analysis);
  const frame = skin < 0 ? matrixAt(worlds, node) : meshWorlds[skin];
  const own = vertex - starts[partOf[vertex]];
  for (let entry = geometry.morphs.starts[own]; entry < geometry.morphs.starts[own + 1]; entry++) {
    const offset = transformed(frame, pointAt(geometry.morphs.positions, entry));
    vec3.sub(offset, offset, originAt(frame));
    if (vec3.length(offset) > 0) offsets.set(geometry.morphs.morphs[entry], offset);
  }
  return offsets;
}
