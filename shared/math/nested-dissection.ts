// An order of elimination that keeps the Cholesky factor of a mesh sparse (George and Liu's automatic nested dissection).
import type { Lists } from '../groups.js';

/** Fewer vertices fill in so little that any order will do. */
const LEAF_SIZE = 12;
/** A vertex with more neighbours, such as the hub of a fan, would join them all to each other, so it goes last. */
const MAX_DEGREE = 64;

/** The vertices of a graph, with each separator after the two sides that it parts. */
export function nestedDissection({ starts, items }: Lists): Uint32Array {
  const count = starts.length - 1;
  const isHub = (vertex: number): boolean => starts[vertex + 1] - starts[vertex] > MAX_DEGREE;
  const all = Array.from({ length: count }, (_, vertex) => vertex);
  const plain = all.filter((vertex) => !isHub(vertex));
  const order = Uint32Array.from(plain.concat(all.filter(isHub)));
  /** By vertex: its steps from the start of the search, or -1 while the search may still reach it. */
  const depths = new Int32Array(count);
  const queue = new Uint32Array(count);

  /** Breadth first, into `queue` from `head` on. Returns where that ends. */
  const search = (start: number, head: number): number => {
    let end = head;
    queue[end++] = start;
    depths[start] = 0;
    for (let at = head; at < end; at++) {
      const vertex = queue[at];
      for (let edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
        if (depths[items[edge]] >= 0) continue;
        depths[items[edge]] = depths[vertex] + 1;
        queue[end++] = items[edge];
      }
    }
    return end;
  };

  /** Reorders the connected vertices in this range of `queue`, and returns where each of the two sides ends. */
  const split = (from: number, to: number): [number, number] => {
    // The last that was reached is an extremity, and the rings round one are short.
    for (let at = from; at < to; at++) depths[queue[at]] = -1;
    search(queue[to - 1], from);
    let [first, last] = [(from + to) >> 1, (from + to) >> 1];
    const middle = depths[queue[first]];
    while (depths[queue[first - 1]] === middle) first--;
    while (last < to && depths[queue[last]] === middle) last++;
    const separator = queue.slice(first, last);
    queue.copyWithin(first, last, to).set(separator, to - separator.length);
    return [first, to - separator.length];
  };

  const ranges = [[0, plain.length]];
  for (const [from, to] of ranges) {
    for (let at = from; at < to; at++) depths[order[at]] = -1;
    for (let at = from, head = from; at < to; at++) {
      if (depths[order[at]] >= 0) continue;
      const end = search(order[at], head);
      if (end - head > LEAF_SIZE) {
        const [near, far] = split(head, end);
        ranges.push([head, near], [near, far]);
      }
      head = end;
    }
    order.set(queue.subarray(from, to), from);
  }
  return order;
}
