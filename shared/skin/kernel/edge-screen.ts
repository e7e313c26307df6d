import { instantiate } from '../../wasm.js';
import { EDGES_BASE64 } from './binary.js';

/** Group g has the edges from starts[g] up to starts[g + 1]. Each has two vertices, and a length at rest. */
export interface Edges {
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
  readonly lengths: Float64Array;
}

/** Of four bytes each, in a block of four edges: see edges.as. */
const BLOCK_WORDS = 12;
/** Well above float32 rounding, so that the screen misses no edge that doubles would find. */
const MARGIN = 0.9999;

/** Tells quickly which groups of edges are worth measuring. In most frames, hardly any are. */
export class EdgeScreen {
  /** For the caller to fill with the posed xyz. */
  readonly positions: Float32Array;
  /** By group: the word at which its blocks start. One more entry marks the end. */
  private readonly firsts: Uint32Array;
  private readonly anyLonger: (from: number, to: number, squaredLimit: number) => number;

  constructor({ starts, ends, lengths }: Edges, vertexCount: number) {
    const firsts = new Uint32Array(starts.length);
    // The last vertex is read as four numbers.
    firsts[0] = vertexCount * 3 + 1;
    for (let group = 1; group < starts.length; group++) {
      firsts[group] = firsts[group - 1] + Math.ceil((starts[group] - starts[group - 1]) / 4) * BLOCK_WORDS;
    }
    const bytes = firsts[firsts.length - 1] * 4;
    const { exports, buffer } = instantiate<{ anyLonger: EdgeScreen['anyLonger'] }>(EDGES_BASE64, bytes);
    const [words, floats] = [new Uint32Array(buffer), new Float32Array(buffer)];
    // The rest of a group's last block stays zero: edges from vertex 0 to itself.
    for (let group = 0; group + 1 < starts.length; group++) {
      for (let edge = starts[group], i = 0; edge < starts[group + 1]; edge++, i++) {
        const block = firsts[group] + (i >> 2) * BLOCK_WORDS;
        words[block + (i & 3) * 2] = ends[edge * 2] * 12;
        words[block + (i & 3) * 2 + 1] = ends[edge * 2 + 1] * 12;
        floats[block + 8 + (i & 3)] = lengths[edge] * lengths[edge];
      }
    }
    this.positions = floats.subarray(0, vertexCount * 3);
    this.firsts = firsts;
    this.anyLonger = exports.anyLonger;
  }

  /** False only where no edge of the group is over `limit` times its length. */
  mayExceed(group: number, limit: number): boolean {
    return this.anyLonger(this.firsts[group] * 4, this.firsts[group + 1] * 4, limit * limit * MARGIN) !== 0;
  }
}
