import type { Rig } from './rig.js';

/** The numbers that Maya and Blender give these vertices, ascending and each once. Undefined unless they came from an FBX. */
export function controlPointsOf(
  { source }: Rig,
  {
    mesh,
    primitive,
    vertices,
  }: { readonly mesh?: number; readonly primitive?: number; readonly vertices?: readonly number[] },
): number[] | undefined {
  const points = source.controlPoints?.find((each) => each.mesh === mesh && each.primitive === primitive)?.points;
  return points && vertices && [...new Set(vertices.map((vertex) => points[vertex]))].sort((a, b) => a - b);
}
