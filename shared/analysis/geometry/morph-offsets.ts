// One morph at a time, as offsets by vertex in world space. A face has hundreds, so one set of arrays serves them all.
import { type Lists, listsByKey } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { pointAt } from '../../math/space.js';
import { matrixAt } from '../../math/transform.js';
import type { Morphs } from '../../rig/rig.js';
import type { RigAnalysis } from '../analysis.js';
import { correctedBindPoseOf } from '../bind/bind-pose.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';

/** A part's morph entries, which the Rig keeps by vertex, listed by morph. */
export interface MorphSource {
  readonly morphs: Morphs;
  readonly entries: Lists;
  /** By entry, numbered as in the BindSpaceMesh. */
  readonly vertices: Uint32Array;
  /** From mesh space to world space. */
  readonly frame: Float64Array;
}

/** None for a part without morphs. */
export function morphSourceOf(analysis: RigAnalysis, part: number): MorphSource | [] {
  const { node, mesh, skin, geometry } = analysis.rig.parts[part];
  const { morphs } = geometry;
  if (!morphs) return [];
  const { starts, worlds } = bindSpaceMeshOf(analysis);
  const vertices = new Uint32Array(morphs.morphs.length);
  for (let vertex = 0, entry = 0; vertex < geometry.vertexCount; vertex++) {
    while (entry < morphs.starts[vertex + 1]) vertices[entry++] = starts[part] + vertex;
  }
  return {
    morphs,
    entries: listsByKey(analysis.rig.meshes[mesh].morphNames.length, morphs.morphs),
    vertices,
    frame: skin < 0 ? matrixAt(worlds, node) : correctedBindPoseOf(analysis).meshWorlds[skin],
  };
}

/** Vertices are numbered as in the BindSpaceMesh. */
export class MorphOffsets {
  /** Those that the morph has a finite offset for, in rising order. */
  moved: number[] = [];
  /** By vertex: xyz, and their length. Zero for the others. */
  readonly offsets: Float64Array;
  readonly lengths: Float64Array;

  constructor(vertexCount: number) {
    this.offsets = new Float64Array(vertexCount * 3);
    this.lengths = new Float64Array(vertexCount);
  }

  at(vertex: number): Point {
    return pointAt(this.offsets, vertex);
  }

  /** Replaces what it held. */
  read(sources: readonly MorphSource[], morph: number, weight: number): this {
    const { offsets, lengths } = this;
    for (const vertex of this.moved) {
      offsets[vertex * 3] = offsets[vertex * 3 + 1] = offsets[vertex * 3 + 2] = lengths[vertex] = 0;
    }
    this.moved = [];
    for (const { morphs, entries, vertices, frame } of sources) {
      for (let at = entries.starts[morph]; at < entries.starts[morph + 1]; at++) {
        const entry = entries.items[at];
        const u = morphs.positions[entry * 3];
        const v = morphs.positions[entry * 3 + 1];
        const w = morphs.positions[entry * 3 + 2];
        const x = (u * frame[0] + v * frame[4] + w * frame[8]) * weight;
        const y = (u * frame[1] + v * frame[5] + w * frame[9]) * weight;
        const z = (u * frame[2] + v * frame[6] + w * frame[10]) * weight;
        if (!Number.isFinite(x + y + z)) continue;
        const vertex = vertices[entry];
        offsets[vertex * 3] = x;
        offsets[vertex * 3 + 1] = y;
        offsets[vertex * 3 + 2] = z;
        lengths[vertex] = Math.sqrt(x * x + y * y + z * z);
        this.moved.push(vertex);
      }
    }
    return this;
  }
}
