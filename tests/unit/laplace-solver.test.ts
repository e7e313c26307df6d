import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LaplaceSolver } from '../../shared/math/laplace-solver.js';

function solve(edges, diagonal, b, least = 0, reserve = undefined) {
  const ends = Uint32Array.from(edges.flatMap((edge) => edge.slice(0, 2)));
  const weights = Float64Array.from(edges, ([, , weight]) => weight);
  const x = new Float64Array(diagonal.length);
  new LaplaceSolver({ ends, weights }, Float64Array.from(diagonal), reserve).solve(b, least, (vertex, value) => {
    x[vertex] = value;
  });
  return x;
}

const positive = fc.double({ min: 0.01, max: 10, noNaN: true });
const systems = fc.integer({ min: 1, max: 150 }).chain((count) => {
  const vertex = fc.nat(count - 1);
  return fc.record({
    edges: fc
      .array(fc.tuple(vertex, vertex, positive), { maxLength: 300, size: 'max' })
      .map((all) => all.filter(([a, b]) => a !== b)),
    diagonal: fc.array(positive, { minLength: count, maxLength: count }),
    b: fc.array(fc.tuple(vertex, positive), { maxLength: 4 }),
  });
});

test('solves any graph, with repeated edges and loose parts, and leaves out only what is below the least', () => {
  fc.assert(
    fc.property(systems, ({ edges, diagonal, b }) => {
      const x = solve(edges, diagonal, b);
      const residual = diagonal.map((value, vertex) => value * x[vertex]);
      for (const [from, to, weight] of edges) {
        residual[from] += weight * (x[from] - x[to]);
        residual[to] += weight * (x[to] - x[from]);
      }
      for (const [vertex, value] of b) residual[vertex] -= value;
      expect(Math.hypot(...residual)).toBeLessThan(1e-9);
      expect(solve(edges, diagonal, b, 0.01)).toEqual(x.map((value) => (value >= 0.01 ? value : 0)));
    }),
    { seed: 1, numRuns: 60 },
  );
});

const grid = (side) =>
  Array.from({ length: side ** 2 }, (_, at) => [
    ...(at % side > 0 ? [[at, at - 1, 1]] : []),
    ...(at >= side ? [[at, at - side, 1]] : []),
  ]).flat();
const fan = (count) =>
  Array.from({ length: count - 1 }, (_, at) => [
    [0, at + 1, 1],
    [at + 1, ((at + 1) % (count - 1)) + 1, 1],
  ]).flat();

test.each([
  ['a grid', grid(100), 30],
  ['a fan', fan(10_000), 5],
])('the factor of %s stays sparse', (_, edges, perVertex) => {
  let entries = 0;
  solve(edges, Array(10_000).fill(1), [], 0, (count) => {
    entries = count;
  });
  expect(entries).toBeGreaterThan(10_000);
  expect(entries).toBeLessThan(perVertex * 10_000);
});
