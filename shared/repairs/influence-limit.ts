import { mendedSkinsOf } from '../checks/analysis/bindings.js';
import { groupBy, listAt } from '../checks/analysis/groups.js';
import { layoutOf } from '../checks/analysis/layout.js';
import { pointAt } from '../checks/analysis/space.js';
import { surfaceOf } from '../checks/analysis/surface.js';
import { storedWeightsOf, weightFlawsOf } from '../checks/analysis/weight-flaws.js';
import { type Blend, blendAt, weightDistance } from '../checks/analysis/weights.js';
import type { Context } from '../checks/rule.js';
import { InputError } from '../errors.js';
import { profileFor } from '../skin/targets/profile.js';
import { counted } from '../text.js';
import { rowsOf, slotOf, storedRow } from './edit/rows.js';
import { describeByMesh, within } from './places.js';
import { fitVertex } from './refit/fit-vertex.js';
import { type Poses, posesOf } from './refit/poses.js';
import type { Repair } from './repair.js';

/** Kept influences come first, so the result suits engines that read the first few and those that read the largest. */
export const influenceLimit: Repair<'influence-limit'> = (context, requests) => {
  const { rig, target } = context;
  if (!target) throw new InputError('Choose a target, to say how many influences a vertex may keep.');
  const most = profileFor(target, rig.source.format).influences;
  const { partOf } = layoutOf(context);
  const { pointOf, vertices } = surfaceOf(context);
  const weights = storedWeightsOf(context);
  const isNamed = within(context, requests);
  const isOver = (vertex: number): boolean =>
    (weightFlawsOf(context).get(vertex) ?? 'sum') === 'sum' &&
    storedRow(context, vertex).some(({ weight }, at) => at >= most && weight !== 0);
  const over = [...partOf.keys()].filter((vertex) => isNamed(vertex) && isOver(vertex));

  const blends = new Map<number, Blend>();
  for (const [skin, own] of groupBy(over, (vertex) => rig.parts[partOf[vertex]].skin)) {
    const poses = posesOf(context, skin);
    for (const vertex of own) {
      if (blends.has(vertex)) continue;
      // Vertices that move as one, in any mesh, get one answer, or their seam would open.
      const there = pointOf[vertex] < 0 ? [vertex] : [...listAt(vertices, pointOf[vertex])];
      const twins = there.filter((twin) => !blends.has(twin) && weightDistance(weights, vertex, twin) < 1e-4);
      const authored = blendAt(weights, vertex);
      const blend = authored.size > most ? refit(context, poses, vertex, most) : authored;
      for (const twin of authored.size > most ? twins : [vertex]) blends.set(twin, blend);
    }
  }
  const rows = rowsOf(context, blends);
  const limit = `${counted(most, 'influence')} for ${target.label}`;
  return { rows, changes: describeByMesh(context, rows.keys()).map((some) => `Refitted ${some} to ${limit}.`) };
};

function refit(context: Context, poses: Poses, vertex: number, most: number): Blend {
  const { starts, partOf } = layoutOf(context);
  const { skin, geometry } = context.rig.parts[partOf[vertex]];
  const row = [...blendAt(storedWeightsOf(context), vertex)].map(([node, weight]) => ({
    slot: slotOf(context, vertex, node) ?? 0,
    weight,
  }));
  const fitted = fitVertex(poses, pointAt(geometry.positions, vertex - starts[partOf[vertex]]), row, most);
  return new Map(fitted.map(({ slot, weight }) => [mendedSkinsOf(context)[skin].joints[slot], weight]));
}
