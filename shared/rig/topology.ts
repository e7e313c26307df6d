import type { Primitive } from './rig.js';

/** Turns a glTF primitive mode's vertex sequence into a plain list of points, lines or triangles. */
export function unroll(mode: number, sequence: Uint32Array): Pick<Primitive, 'topology' | 'indices'> {
  const { length } = sequence;
  const build = (elements: number, size: number, corner: (element: number, k: number) => number): Uint32Array =>
    Uint32Array.from(
      { length: Math.max(0, elements) * size },
      (_, i) => sequence[corner(Math.floor(i / size), i % size)],
    );
  switch (mode) {
    case 0:
      return { topology: 'points', indices: sequence };
    case 1:
      return { topology: 'lines', indices: sequence.subarray(0, length - (length % 2)) };
    case 2:
      return { topology: 'lines', indices: build(length, 2, (line, k) => (line + k) % length) };
    case 3:
      return { topology: 'lines', indices: build(length - 1, 2, (line, k) => line + k) };
    case 5:
      // Every other triangle of a strip is turned round, so that all face one way.
      return { topology: 'triangles', indices: build(length - 2, 3, (t, k) => t + (t % 2 && k > 0 ? 3 - k : k)) };
    case 6:
      return { topology: 'triangles', indices: build(length - 2, 3, (t, k) => (k === 2 ? 0 : t + k + 1)) };
    default:
      return { topology: 'triangles', indices: sequence.subarray(0, length - (length % 3)) };
  }
}
