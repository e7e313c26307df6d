// A few vertices that stand in for the whole skin, where only its outline matters.

import { groupBy } from '../../groups.js';
import { distanceAt } from '../../math/space.js';
import { cached } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { createSkinner, type Skinner, weightsBinding } from '../sweep/skinner.js';
import { soundWeightsOf } from '../weights/flaws.js';
import { heaviestAt } from '../weights/weights.js';

const DIRECTIONS = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [1, 1, 1],
  [1, 1, -1],
  [1, -1, 1],
  [-1, 1, 1],
].flatMap((direction) => [direction, direction.map((part) => -part)]);

const ORIGIN = new Float32Array(3);

/** The outermost of each joint, and the one that each morph moves most. */
export const proxyVerticesOf = cached((analysis): number[] => {
  const { parts } = analysis.rig;
  const { positions, partOf, starts } = bindSpaceMeshOf(analysis);
  const weights = soundWeightsOf(analysis);
  const chosen = new Set<number>();
  const carrierOf = (vertex: number): number =>
    heaviestAt(weights, vertex) < 0 ? parts[partOf[vertex]].node : heaviestAt(weights, vertex);
  for (const vertices of groupBy(partOf.keys(), carrierOf).values()) {
    for (const [x, y, z] of DIRECTIONS) {
      let best = vertices[0];
      let farthest = Number.NEGATIVE_INFINITY;
      for (const vertex of vertices) {
        const reach = x * positions[vertex * 3] + y * positions[vertex * 3 + 1] + z * positions[vertex * 3 + 2];
        if (!(reach > farthest)) continue;
        best = vertex;
        farthest = reach;
      }
      chosen.add(best);
    }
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
