// VRMC_node_constraint: a node whose rotation another node drives.
import * as z from 'zod/mini';
import { clamp } from '../../math/clamp.js';
import type { GltfNode } from '../schema.js';
import { extensionOf, index, orElse } from './lenient.js';

export interface Constraint {
  /** `roll` takes the source's twist about the axis, `aim` points the axis at it, and `rotation` takes its whole turn. */
  readonly kind: 'roll' | 'aim' | 'rotation';
  readonly node: number;
  readonly source: number;
  /** A unit vector in the node's own space. Zero for `rotation`. */
  readonly axis: readonly [number, number, number];
  /** From 0, at rest, to 1. */
  readonly weight: number;
}

const anything = z.unknown();
const common = { source: index, weight: orElse(z.number(), 1) };
const extension = z.object({
  constraint: z.union([
    z.object({ roll: z.object({ ...common, rollAxis: z.enum(['X', 'Y', 'Z']) }) }),
    z.object({ aim: z.object({ ...common, aimAxis: z.string().check(z.regex(/^(Posi|Nega)tive[XYZ]$/)) }) }),
    z.object({ rotation: z.object(common) }),
  ]),
});

/** The constraint of one of the nodes. Null where it has none, and `malformed` where it cannot be understood. */
export function constraintOf(nodes: readonly GltfNode[], node: number): Constraint | 'malformed' | null {
  const stored = extensionOf(nodes[node], 'VRMC_node_constraint', anything);
  if (stored === undefined) return null;
  const found = z.safeParse(extension, stored).data?.constraint;
  if (!found) return 'malformed';
  const [kind, { source, weight }, axisName] =
    'roll' in found
      ? (['roll', found.roll, found.roll.rollAxis] as const)
      : 'aim' in found
        ? (['aim', found.aim, found.aim.aimAxis] as const)
        : (['rotation', found.rotation, ''] as const);
  if (source >= nodes.length) return 'malformed';
  const along = (name: string): number => (axisName.endsWith(name) ? (axisName.startsWith('Negative') ? -1 : 1) : 0);
  return { kind, node, source, axis: [along('X'), along('Y'), along('Z')], weight: clamp(weight, 0, 1) };
}
