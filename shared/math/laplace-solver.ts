// Solves (L + D) x = b, for a graph's Laplacian L and a diagonal D, by sparse Cholesky factorisation.
// A solve passes over the part of the graph that b does not reach. docs/performance.md compares it with a library.
import { buildLists, type Lists } from '../groups.js';
import { nestedDissection } from './nested-dissection.js';

/** An edge may come several times, and its weights then add up. */
export interface WeightedEdges {
  /** Two vertices an edge. */
  readonly ends: Uint32Array;
  /** Positive. */
  readonly weights: Float64Array;
}

export class LaplaceSolver {
  /** The vertex at each place in the order of elimination, and the reverse. All other arrays are by place. */
  private readonly order: Uint32Array;
  private readonly places: Uint32Array;
  /** The elimination tree. A root has the number of vertices. */
  private readonly parents: Uint32Array;
  /** The unit lower triangular factor, by column and without its diagonal. */
  private readonly columns: Lists;
  private readonly values: Float64Array;
  private readonly pivots: Float64Array;
  private readonly solution: Float64Array;
  private readonly isReached: Uint8Array;

  /** `diagonal` is positive somewhere in each connected part. `reserve` is told the factor's entries, and may throw. */
  constructor({ ends, weights }: WeightedEdges, diagonal: Float64Array, reserve?: (entries: number) => void) {
    const count = diagonal.length;
    this.order = nestedDissection(
      buildLists(count, (add) => {
        for (let at = 0; at < ends.length; at++) add(ends[at], ends[at ^ 1]);
      }),
    );
    this.places = new Uint32Array(count);
    for (let place = 0; place < count; place++) this.places[this.order[place]] = place;
    const placed = ends.map((vertex) => this.places[vertex]);
    // By row: where in `placed` the earlier end of each of its edges is.
    const rows = buildLists(count, (add) => {
      for (let at = 0; at < placed.length; at++) if (placed[at] < placed[at ^ 1]) add(placed[at ^ 1], at);
    });
    this.pivots = Float64Array.from(this.order, (vertex) => diagonal[vertex]);
    for (let at = 0; at < placed.length; at++) this.pivots[placed[at]] += weights[at >> 1];
    this.parents = new Uint32Array(count).fill(count);
    const starts = this.countColumns(rows, placed, reserve);
    this.columns = { starts, items: new Uint32Array(starts[count]) };
    this.values = new Float64Array(starts[count]);
    this.solution = new Float64Array(count);
    this.isReached = new Uint8Array(count + 1).fill(1);
    this.factorise(rows, placed, weights);
  }

  /** `b` lists the entries that are not zero, all positive. Visits each vertex where x is at least `least`. */
  solve(
    b: Iterable<readonly [vertex: number, value: number]>,
    least: number,
    visit: (vertex: number, x: number) => void,
  ): void {
    const { order, parents, values, pivots, solution, isReached } = this;
    const { starts, items } = this.columns;
    solution.fill(0);
    for (const [vertex, value] of b) solution[this.places[vertex]] += value;
    for (let column = 0; column < order.length; column++) {
      const known = solution[column];
      if (known === 0) continue;
      for (let at = starts[column]; at < starts[column + 1]; at++) solution[items[at]] -= values[at] * known;
    }
    for (let column = order.length - 1; column >= 0; column--) {
      isReached[column] = isReached[parents[column]];
      if (!isReached[column]) continue;
      const source = solution[column];
      let x = source / pivots[column];
      let rim = 0;
      for (let at = starts[column]; at < starts[column + 1]; at++) {
        const other = solution[items[at]];
        x -= values[at] * other;
        if (other > rim) rim = other;
      }
      solution[column] = x;
      // A column's rows are the rim of its subtree. With no source inside, nothing there exceeds the rim.
      if (source === 0 && rim < least) isReached[column] = 0;
      if (x >= least) visit(order[column], x);
    }
  }

  /** Builds the elimination tree, and returns where each column of the factor starts. */
  private countColumns(rows: Lists, placed: Uint32Array, reserve?: (entries: number) => void): Uint32Array {
    const { parents } = this;
    const count = parents.length;
    const starts = new Uint32Array(count + 1);
    const lastRows = new Uint32Array(count);
    for (let row = 0, entries = 0; row < count; row++) {
      lastRows[row] = row;
      for (let at = rows.starts[row]; at < rows.starts[row + 1]; at++) {
        for (let column = placed[rows.items[at]]; lastRows[column] !== row; column = parents[column]) {
          if (parents[column] === count) parents[column] = row;
          lastRows[column] = row;
          starts[column + 1]++;
          entries++;
        }
      }
      reserve?.(entries);
    }
    for (let column = 0; column < count; column++) starts[column + 1] += starts[column];
    return starts;
  }

  /** Row by row: each is a triangular solve over the columns that its edges lead to, up the elimination tree. */
  private factorise(rows: Lists, placed: Uint32Array, weights: Float64Array): void {
    const { parents, values, pivots, solution: dense } = this;
    const { starts, items } = this.columns;
    const count = parents.length;
    const filled = starts.slice();
    const lastRows = new Uint32Array(count);
    const stack = new Uint32Array(count);
    for (let row = 0; row < count; row++) {
      lastRows[row] = row;
      let top = count;
      for (let at = rows.starts[row]; at < rows.starts[row + 1]; at++) {
        let column = placed[rows.items[at]];
        dense[column] -= weights[rows.items[at] >> 1];
        let length = 0;
        for (; lastRows[column] !== row; column = parents[column]) {
          lastRows[column] = row;
          stack[length++] = column;
        }
        while (length > 0) stack[--top] = stack[--length];
      }
      for (; top < count; top++) {
        const column = stack[top];
        const known = dense[column];
        const end = filled[column]++;
        dense[column] = 0;
        for (let at = starts[column]; at < end; at++) dense[items[at]] -= values[at] * known;
        items[end] = row;
        values[end] = known / pivots[column];
        pivots[row] -= values[end] * known;
      }
    }
  }
}
