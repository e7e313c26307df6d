import type { Expression } from '../asset/vrm/expressions.js';
import { clamp } from '../math/clamp.js';
import type { Rig } from '../rig/rig.js';

/** Adds to `morphs`, laid out as `Pose.morphs`, what the rig's expressions give at these values, which are by name. */
export function addExpressions(rig: Rig, values: ReadonlyMap<string, number>, morphs: Float64Array): void {
  for (const expression of rig.expressions) {
    const value = outputOf(expression, values);
    if (value === 0) continue;
    let left = 1;
    for (const other of expression.isPreset ? rig.expressions : []) {
      const { block, blend } = other.overrides;
      if (block.includes(expression.name)) left -= Math.ceil(outputOf(other, values));
      if (blend.includes(expression.name)) left -= outputOf(other, values);
    }
    // One that is only on or off gives way to any override.
    const shown = value * Math.max(0, expression.isBinary ? Math.floor(left) : left);
    for (const { node, morph, weight } of expression.binds)
      morphs[rig.nodes.morphStarts[node] + morph] += shown * weight;
  }
}

function outputOf({ name, isBinary }: Expression, values: ReadonlyMap<string, number>): number {
  const value = clamp(values.get(name) ?? 0, 0, 1);
  return isBinary ? Number(value > 0.5) : value;
}
