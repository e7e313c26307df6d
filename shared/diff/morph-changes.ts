// Morphs are compared at full weight, whether or not a clip uses them.
import { mat3, vec3 } from 'gl-matrix';
import { meshNameOf } from '../analysis/names.js';
import { describeVertices } from '../checks/wording.js';
import { groupBy } from '../groups.js';
import { pointAt } from '../math/space.js';
import { invertMap } from '../rig/match-names.js';
import { morphNamesOf } from '../rig/rig.js';
import { vertexMatrix } from '../skin/skin.js';
import { poseView, updatePalettes, type View } from '../skin/view.js';
import { formatLength } from '../text.js';
import type { Comparison } from './comparison.js';
import { byPart, peakOf, plainChange, roundMetres, verticesOfPairs, worstPoseOf } from './describe.js';
import type { Measured } from './measure.js';
import { pairMorphs } from './pairing.js';
import type { Change } from './result.js';
import { partAt, type Side } from './side.js';

interface Reshaped {
  readonly state: 'new' | 'gone' | 'changed';
  readonly name: string;
  readonly pairs: number[];
  metres: number;
}

const matrix = new Float64Array(16);
const linear = new Float64Array(9);

/** How far each morph moves a vertex, in world space. */
export function morphDeltas({ rig, bindMesh }: Side, view: View, vertex: number): Map<number, vec3> {
  const part = bindMesh.partOf[vertex];
  const own = vertex - bindMesh.starts[part];
  const { morphs } = rig.parts[part].geometry;
  const deltas = new Map<number, vec3>();
  if (!morphs || morphs.starts[own] === morphs.starts[own + 1]) return deltas;
  vertexMatrix(view, part, own, matrix);
  mat3.fromMat4(linear, matrix);
  for (let entry = morphs.starts[own]; entry < morphs.starts[own + 1]; entry++) {
    deltas.set(morphs.morphs[entry], vec3.transformMat3([0, 0, 0], pointAt(morphs.positions, entry), linear));
  }
  return deltas;
}

export function morphChanges(comparison: Comparison, measured: Measured): Change[] {
  const { before, after, pairs, transfer, tolerance, causes } = comparison;
  poseView(after.view, null, 0);
  transfer.follow(after.view.pose);
  updatePalettes(transfer.view);
  const morphing = [...pairs.keys()].filter(
    (pair) =>
      morphNamesOf(before.rig, partAt(before, pairs[pair].old).node).length +
        morphNamesOf(after.rig, partAt(after, pairs[pair].now).node).length >
      0,
  );
  const changes: Change[] = [];
  // An exporter that splits a mesh leaves out of each piece the morphs that do not move it.
  const remaining = new Set(
    [...new Set(after.rig.parts.map(({ node }) => node))].flatMap((node) => morphNamesOf(after.rig, node)),
  );
  const emptyAndGone = new Set<string>();
  const reported = new Set<string>();
  for (const group of groupBy(
    morphing,
    (pair) => partAt(before, pairs[pair].old).node * after.rig.nodes.count + partAt(after, pairs[pair].now).node,
  ).values()) {
    const { old, now } = pairs[group[0]];
    const [node, part] = [partAt(after, now).node, after.bindMesh.partOf[now]];
    const [oldNames, names] = [morphNamesOf(before.rig, partAt(before, old).node), morphNamesOf(after.rig, node)];
    const map = pairMorphs(oldNames, names);
    const newMorphs = invertMap(map, oldNames.length);
    // Under its new number, or -1 - its old one where it has none.
    const found = new Map<number, Reshaped>();
    for (const pair of group) {
      const deltas = morphDeltas(after, after.view, pairs[pair].now);
      for (const [morph, delta] of morphDeltas(before, transfer.view, pairs[pair].old)) {
        const key = newMorphs[morph] < 0 ? -1 - morph : newMorphs[morph];
        deltas.set(key, vec3.sub(delta, deltas.get(key) ?? [0, 0, 0], delta));
      }
      // A changed bind or weight rotates a morph's offsets with the rest of the vertex, and is reported as that.
      const reskinned = causes[pair] !== 'none' && causes[pair] !== 'morph' && causes[pair] !== 'shape';
      for (const [key, delta] of deltas) {
        const metres = vec3.length(delta);
        const state = key < 0 ? 'gone' : map[key] < 0 ? 'new' : 'changed';
        if (!(metres > tolerance && metres < Infinity)) continue;
        if (state === 'changed' && reskinned && (measured.own.get(pair)?.metres ?? 0) > tolerance) continue;
        const entry = found.get(key) ?? { state, name: key < 0 ? oldNames[-1 - key] : names[key], pairs: [], metres };
        found.set(key, entry);
        entry.pairs.push(pair);
        entry.metres = Math.max(entry.metres, metres);
      }
    }
    for (const { state, name, pairs: chosen, metres } of found.values()) {
      reported.add(name);
      const vertices = verticesOfPairs(comparison, chosen);
      const what = state === 'changed' ? 'changed' : `is ${state}`;
      const message = `The morph ${name} ${what}: ${describeVertices(after, part, vertices.length, undefined)}, by up to ${formatLength(metres)} at full weight.`;
      const played = chosen.filter((pair) => causes[pair] === 'morph');
      const worst = worstPoseOf(comparison, peakOf(comparison, measured, played));
      const where = { vertices: byPart(comparison, vertices), metres: roundMetres(metres), worst };
      changes.push({ ...plainChange('morph', message, true, [node]), ...where });
    }
    for (const [morph, name] of oldNames.entries())
      if (newMorphs[morph] < 0 && !remaining.has(name)) emptyAndGone.add(name);
    for (const [morph, earlier] of map.entries()) {
      if (earlier < 0 || oldNames[earlier] === names[morph]) continue;
      const message = `The morph ${oldNames[earlier]} of ${meshNameOf(after, part)} is now named ${names[morph]}.`;
      changes.push(plainChange('morph', message, true, [node]));
    }
  }
  for (const name of emptyAndGone) {
    if (!reported.has(name)) changes.push(plainChange('morph', `The morph ${name} is gone. It moved nothing.`, true));
  }
  return changes;
}
