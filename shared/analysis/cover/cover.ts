// What is covered by what, in the bind pose.

import { groupBy, listAt, sumBy } from '../../groups.js';
import { distanceAt } from '../../math/space.js';
import type { Accept } from '../../math/triangle-bvh.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { deformationOf } from '../deformation/deformation.js';
import { weightDistance } from '../weights/weights.js';
import { isRigidPiece, layerTest } from './layer-test.js';
import { type Layers, layersOf } from './layers.js';
import { sightOf } from './sight.js';

// Lengths are fractions of the model's size.
/** A cover is at most this far off, as a wide skirt is. */
const REACH = 0.1;
/** Between a cover's lining and its outside. What is thicker is another limb, which merely lies near. */
const THICKEST = 0.015;
/** Two joints take a point at most this far apart, in any pose that keeps the body whole. */
const MAX_PARTING = 0.5;
/** A piece is stuck into another, and not worn under it, where this share of what is covered is at the line on which they meet. */
const WEDGED = 0.25;

/** Plain data, for one level of detail. */
export interface Cover extends Layers {
  /** By probe: the face that covers it, or -1. */
  readonly over: Int32Array;
  /** By probe: 1 if the surface enters its cover beside it, as a peg does its socket. */
  readonly entering: Uint8Array;
  /** The covered probes that can move against their cover. The others cannot be the first to come through. */
  readonly movable: Uint32Array;
}

/** By level. A level is left out if nothing in it can come through anything. */
export const coversOf = cached(
  (analysis): Map<number, Cover> =>
    new Map(
      [...layersOf(analysis)]
        .map(([level, layers]) => [level, findCover(analysis, layers)] as const)
        .filter(([, { movable }]) => movable.length > 0),
    ),
);

/** The faces of the probe's cover. Where that is of the probe's own piece, they are those on the far side of the gap. */
export function coverFaces({ over, pieces, probes, triangles, positions }: Cover, probe: number): Accept {
  const [inner, outer] = [probes[probe], triangles[over[probe] * 3]];
  if (pieces[inner] !== pieces[outer]) return (face) => pieces[triangles[face * 3]] === pieces[outer];
  const isBeyond = (vertex: number): boolean =>
    distanceAt(positions, vertex, positions, outer) < distanceAt(positions, vertex, positions, inner);
  return (face) =>
    pieces[triangles[face * 3]] === pieces[outer] && triangles.subarray(face * 3, face * 3 + 3).every(isBeyond);
}

function findCover(analysis: RigAnalysis, layers: Layers): Cover {
  const { probes, triangles, size, neighbours } = layers;
  const over = new Int32Array(probes.length).fill(-1);
  const cover = { ...layers, over, entering: new Uint8Array(probes.length), movable: new Uint32Array(0) };
  const sight = sightOf(cover);
  const gaps = new Float32Array(probes.length);
  for (let probe = 0; probe < probes.length; probe++) {
    const outside = sight.over(probe, REACH * size);
    if (!outside || sight.over(probe, outside.distance - THICKEST * size, -1)) continue;
    over[probe] = outside.triangle;
    gaps[probe] = outside.distance;
  }

  const areLayers = layerTest(analysis, layers, over);
  const covered = [...probes.keys()].filter(
    (probe) => over[probe] >= 0 && areLayers(probes[probe], triangles[over[probe] * 3]) && sight.isEnclosed(probe),
  );
  const found = over.slice();
  over.fill(-1);
  for (const probe of covered) {
    over[probe] = found[probe];
    const faces = coverFaces(cover, probe);
    cover.entering[probe] = Number(listAt(neighbours, probe).some((next) => sight.crosses(probe, next, faces)));
  }

  for (const probe of wedgedIn(analysis, cover, covered)) over[probe] = -1;

  const { weights } = deformationOf(analysis);
  const isMorphed = morphTest(analysis);
  cover.movable = Uint32Array.from(covered).filter((probe) => {
    const parts = (corner: number): boolean =>
      isMorphed(corner) || weightDistance(weights, probes[probe], corner) * MAX_PARTING * size > gaps[probe];
    if (over[probe] < 0 || cover.entering[probe]) return false;
    return isMorphed(probes[probe]) || cornersOver(cover, probe).some(parts);
  });
  return cover;
}

/** The covered probes of pieces that are stuck into a rigid one, as an arm is into its shield. */
function wedgedIn(analysis: RigAnalysis, cover: Cover, covered: readonly number[]): number[] {
  const { pieces, probes, areas, entering } = cover;
  const outerOf = (probe: number): number => cornersOver(cover, probe)[0];
  const underRigid = covered.filter((probe) => isRigidPiece(analysis, cover, outerOf(probe)));
  return [...groupBy(underRigid, (probe) => `${pieces[probes[probe]]} ${pieces[outerOf(probe)]}`).values()]
    .filter(
      (own) => sumBy(own, (probe) => entering[probe] * areas[probe]) > WEDGED * sumBy(own, (probe) => areas[probe]),
    )
    .flat();
}

function morphTest(analysis: RigAnalysis): (vertex: number) => boolean {
  const { partOf, starts } = bindSpaceMeshOf(analysis);
  return (vertex) => {
    const { morphs } = analysis.rig.parts[partOf[vertex]].geometry;
    const own = vertex - starts[partOf[vertex]];
    return morphs !== null && morphs.starts[own] < morphs.starts[own + 1];
  };
}

/** The three vertices of the face that covers a probe. */
export const cornersOver = ({ triangles, over }: Cover, probe: number): Uint32Array =>
  triangles.subarray(over[probe] * 3, over[probe] * 3 + 3);
