import type { Morphs } from './rig.js';

/** One morph's dense xyz deltas: positions, normals and tangents, each null where the file has none. */
export type MorphDeltas = readonly [Float32Array | null, Float32Array | null, Float32Array | null];

export function compileMorphs(deltas: readonly MorphDeltas[], vertexCount: number): Morphs | null {
  const forEachEntry = (visit: (morph: number, vertex: number) => void): void => {
    for (const [morph, [positions, normals, tangents]] of deltas.entries()) {
      for (let vertex = 0; vertex < vertexCount; vertex++) {
        if (moves(positions, vertex) || moves(normals, vertex) || moves(tangents, vertex)) visit(morph, vertex);
      }
    }
  };
  if (deltas.length === 0) return null;
  const starts = new Uint32Array(vertexCount + 1);
  forEachEntry((_, vertex) => starts[vertex + 1]++);
  for (let vertex = 0; vertex < vertexCount; vertex++) starts[vertex + 1] += starts[vertex];

  const entries = starts[vertexCount];
  const morphs = new Uint32Array(entries);
  const positions = new Float32Array(entries * 3);
  const [normals, tangents] = [1, 2].map((kind) =>
    deltas.some((d) => d[kind]) ? new Float32Array(entries * 3) : null,
  );
  const outputs = [positions, normals, tangents];
  const next = starts.slice();
  forEachEntry((morph, vertex) => {
    const entry = next[vertex]++;
    morphs[entry] = morph;
    for (let kind = 0; kind < 3; kind++) {
      const from = deltas[morph][kind];
      const to = outputs[kind];
      if (from && to) for (let axis = 0; axis < 3; axis++) to[entry * 3 + axis] = from[vertex * 3 + axis];
    }
  });
  return { starts, morphs, positions, normals, tangents };
}

function moves(deltas: Float32Array | null, vertex: number): boolean {
  return deltas !== null && (deltas[vertex * 3] !== 0 || deltas[vertex * 3 + 1] !== 0 || deltas[vertex * 3 + 2] !== 0);
}
