// A few vertices that stand in for the whole skin, where only its outline matters.

import { groupBy } from '../../groups.js';
import { distanceAt } from '../../math/space.js';
import { cached } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { createSkinner, type Skinner, weightsBinding } from '../sweep/skinner.js';
import { soundWeightsOf } from '../weights/flaws.js';
import { heaviestAt } from '../weights/weights.js';

const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [1, 1, 1],
  [1, 1, -1],
  [1, -1, 1],
  [-1, 1, 1],
];

const ORIGIN = new Float32Array(3);

/** The vertices that lie farthest along the axis, and farthest against it. */
function endsAlong([x, y, z]: readonly number[], positions: ArrayLike<number>, vertices: readonly number[]): number[] {
  const ends = [vertices[0], vertices[0]];
  let most = -Infinity;
  let least = Infinity;
  for (let i = 0; i < vertices.length; i++) {
    const at = vertices[i] * 3;
    const reach = x * positions[at] + y * positions[at + 1] + z * positions[at + 2];
    if (reach > most) {
      most = reach;
      ends[0] = vertices[i];
    }
    if (reach < least) {
      least = reach;
      ends[1] = vertices[i];
    }
  }
  return ends;
}

/** The outermost of each joint, and the one that each morph moves most. */
export const proxyVerticesOf = cached((analysis): number[] => {
  const { parts } = analysis.rig;
  const { positions, partOf, starts } = bindSpaceMeshOf(analysis);
  const weights = soundWeightsOf(analysis);
  const chosen = new Set<number>();
  const carrierOf = (vertex: number): number =>
    heaviestAt(weights, vertex) < 0 ? parts[partOf[vertex]].node : heaviestAt(weights, vertex);
  for (const vertices of groupBy(partOf.keys(), carrierOf).values()) {
    for (const axis of AXES) for (const vertex of endsAlong(axis, positions, vertices)) chosen.add(vertex);
  }
  for (const [part, { geometry }] of parts.entries()) {
    const { morphs } = geometry;
    const most = new Map<number, { vertex: number; length: number }>();
    for (let vertex = 0; morphs && vertex < geometry.vertexCount; vertex++) {
      for (let entry = morphs.starts[vertex]; entry < morphs.starts[vertex + 1]; entry++) {
        const length = distanceAt(morphs.positions, entry, ORIGIN, 0);
        if (length > (most.get(morphs.morphs[entry])?.length ?? 0)) most.set(morphs.morphs[entry], { vertex, length });
      }
    }
    for (const { vertex } of most.values()) chosen.add(starts[part] + vertex);
  }
  return [...chosen];
});

export const proxySkinnerOf = cached((analysis): Skinner => {
  const binding = weightsBinding(analysis, soundWeightsOf(analysis));
  return createSkinner(analysis, [{ binding, vertices: proxyVerticesOf(analysis), withMorphs: true }]);
});
