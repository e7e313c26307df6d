// The whole model in its bind pose, in world space. Analyses number the vertices of all parts in one run.
import { listAt, startsOf } from '../groups.js';
import { centreOf, diagonalOf, emptyBounds, enclose, type Point, sizeOf } from '../math/bounds.js';
import { distanceAt, distanceToSegment, originAt, pointAt, transformAll } from '../math/space.js';
import { matrixAt } from '../math/transform.js';
import { withDescendants } from '../rig/hierarchy.js';
import type { Part } from '../rig/rig.js';
import { cached, type RigAnalysis, skeletonOf } from './analysis.js';
import { correctedBindPoseOf } from './bind/bind-pose.js';

export interface BindSpaceMesh {
  /** Part p has the vertices from starts[p] up to starts[p + 1]. */
  readonly starts: Uint32Array;
  readonly partOf: Uint32Array;
  /** By vertex: its node's level. Vertices of different levels are never seen together, so are no neighbours or layers. */
  readonly levels: Uint32Array;
  readonly positions: Float64Array;
  /** By node: its world matrix in the bind pose. */
  readonly worlds: Float64Array;
  /** By node: 1 if a skin, once corrected, lists it. */
  readonly listed: Uint8Array;
  /** By node: 1 if it is listed or hangs below one that is. A rigid mesh on any other node is scenery. */
  readonly carried: Uint8Array;
  /** Width, height and depth of the character: its skinned meshes and what its joints carry. */
  readonly extent: Point;
  /** The greatest distance across it, in metres, whichever way it faces. Never zero. */
  readonly size: number;
}

export function numberVertices(parts: readonly Part[]): Pick<BindSpaceMesh, 'starts' | 'partOf'> {
  const starts = startsOf(parts.map(({ geometry }) => geometry.vertexCount));
  const partOf = new Uint32Array(starts[parts.length]);
  for (const part of parts.keys()) partOf.fill(part, starts[part], starts[part + 1]);
  return { starts, partOf };
}

export const bindSpaceMeshOf = cached((analysis): BindSpaceMesh => {
  const { parts, nodes } = analysis.rig;
  const { worlds, listed, meshWorlds } = correctedBindPoseOf(analysis);
  const { starts, partOf } = numberVertices(parts);
  const positions = new Float64Array(partOf.length * 3);
  const carried = withDescendants(
    analysis.rig,
    nodes.order.filter((node) => listed[node]),
  );

  const character: Float64Array[] = [];
  const scenery: Float64Array[] = [];
  const elsewhere: Float64Array[] = [];
  for (const [part, { node, skin, geometry }] of parts.entries()) {
    const frame = skin < 0 ? matrixAt(worlds, node) : meshWorlds[skin];
    const own = positions.subarray(starts[part] * 3, starts[part + 1] * 3);
    transformAll(frame, geometry.positions, own);
    (!nodes.inScene[node] ? elsewhere : skin >= 0 || carried[node] === 1 ? character : scenery).push(own);
  }
  const bones = [Float64Array.from([...nodes.order].flatMap((node) => originAt(worlds, node)))];
  const measured =
    [character, scenery, elsewhere].find((runs) => diagonalOf(runs.reduce(enclose, emptyBounds())) > 0) ?? bones;
  const bounds = measured.reduce(enclose, emptyBounds());
  return {
    starts,
    partOf,
    levels: partOf.map((part) => nodes.levels[parts[part].node]),
    positions,
    worlds,
    listed,
    carried,
    extent: sizeOf(bounds),
    size: widthOf(measured, centreOf(bounds)) || 1,
  };
});

/** Hops to the farthest point a few times, which settles on the widest pair or on one nearly as wide. */
function widthOf(runs: readonly Float64Array[], start: Point): number {
  let [from, width] = [start, 0];
  for (let hop = 0; hop < 4; hop++) {
    const here = Float64Array.from(from);
    let to = from;
    width = 0;
    for (const run of runs) {
      let farthest = -1;
      for (let at = 0; at < run.length / 3; at++) {
        const distance = distanceAt(run, at, here, 0);
        if (!(distance > width && distance < Infinity)) continue;
        width = distance;
        farthest = at;
      }
      if (farthest >= 0) to = pointAt(run, farthest);
    }
    from = to;
  }
  return width;
}

/** In metres: skin that is off by less is harmless. */
export const visibleMetres = (analysis: RigAnalysis): number =>
  analysis.thresholds.visibleShare * bindSpaceMeshOf(analysis).size;

/** At this many times `visibleMetres`, skin that lags behind its bone catches the eye in play. */
export const NOTICEABLE = 4;

/** A hub with more children than this is judged by the first of them. */
const MAX_BONES = 16;

/** From a point to the bones that run from a joint to its children, in the bind pose. */
export function distanceToBone(analysis: RigAnalysis, node: number, point: Point): number {
  const { worlds } = bindSpaceMeshOf(analysis);
  const head = originAt(worlds, node);
  return listAt(skeletonOf(analysis).allChildren, node)
    .subarray(0, MAX_BONES)
    .reduce(
      (least, child) => Math.min(least, distanceToSegment(point, head, originAt(worlds, child))),
      distanceToSegment(point, head, head),
    );
}
