// The records texture: what never changes about a part's vertices.
//
//   texel v          where vertex v's record starts, its influences, its morph entries, its dual quaternion share
//   a record         (slot, weight, slot, weight)… heaviest first, then for each morph entry
//                    (position delta, morph), (normal delta), (tangent delta)
import type { Influences, Primitive } from '../../../shared/rig/rig.js';
import { influenceCount } from '../../../shared/rig/summary.js';
import { allocateTexels } from './data-texture.js';

/** How many texels a morph entry takes: 1, 2 with normals, or 3 with tangents too. */
export const entryTexelsOf = ({ morphs }: Primitive): number => (morphs?.tangents ? 3 : morphs?.normals ? 2 : 1);

export function packRecords(geometry: Primitive, influences: Influences | null): Float32Array {
  const { vertexCount, morphs, dualShares } = geometry;
  const deltas = morphs ? [morphs.positions, morphs.normals, morphs.tangents] : [];
  const entryTexels = entryTexelsOf(geometry);
  const counts = new Uint16Array(vertexCount);
  let texels = vertexCount + (morphs?.morphs.length ?? 0) * entryTexels;
  for (let vertex = 0; influences && vertex < vertexCount; vertex++) {
    counts[vertex] = influenceCount(influences, vertex);
    texels += (counts[vertex] + 1) >> 1;
  }

  const data = allocateTexels(texels);
  let next = vertexCount;
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    const header = vertex * 4;
    data[header] = next;
    data[header + 1] = counts[vertex];
    data[header + 3] = dualShares?.[vertex] ?? 0;
    for (let i = 0; influences && i < counts[vertex]; i++) {
      data[next * 4 + i * 2] = influences.slots[vertex * influences.perVertex + i];
      data[next * 4 + i * 2 + 1] = influences.weights[vertex * influences.perVertex + i];
    }
    // The shader blends whole texels. A spare half repeats its neighbour's slot, since another's matrix may not be finite.
    if (counts[vertex] % 2) data[next * 4 + counts[vertex] * 2] = data[next * 4 + counts[vertex] * 2 - 2];
    next += (counts[vertex] + 1) >> 1;
    if (!morphs) continue;
    data[header + 2] = morphs.starts[vertex + 1] - morphs.starts[vertex];
    for (let entry = morphs.starts[vertex]; entry < morphs.starts[vertex + 1]; entry++) {
      data[next * 4 + 3] = morphs.morphs[entry];
      for (let kind = 0; kind < entryTexels; kind++, next++) {
        for (let axis = 0; axis < 3; axis++) data[next * 4 + axis] = deltas[kind]?.[entry * 3 + axis] ?? 0;
      }
    }
  }
  return data;
}
