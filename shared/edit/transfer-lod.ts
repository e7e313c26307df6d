// Weights for coarser levels of detail, from the first.
import type { RigAnalysis } from '../analysis/analysis.js';
import { correctedBindPoseOf } from '../analysis/bind/bind-pose.js';
import { bindSpaceMeshOf } from '../analysis/bind-space-mesh.js';
import { coarseLevelsOf } from '../analysis/lod/levels.js';
import { hasSoundWeights } from '../analysis/weights/flaws.js';
import { groupBy } from '../groups.js';
import { matrixAt } from '../math/transform.js';
import { inverseBindsFor, withEmptyWeights } from './bind/bind.js';
import type { JointRemap, NewSkin, RigPatch } from './patch.js';
import { transferWeights } from './transfer-weights.js';

/** For the meshes at these nodes. A skin keeps its list, and gains only joints that its level cannot do without. */
export function transferFromFirstLevel(analysis: RigAnalysis, nodes: readonly number[]): RigPatch {
  const { rig } = analysis;
  const { partOf, levels, worlds, listed } = bindSpaceMeshOf(analysis);
  const { meshWorlds } = correctedBindPoseOf(analysis);
  const nodeOf = (vertex: number): number => rig.parts[partOf[vertex]].node;
  const ties = coarseLevelsOf(analysis).flatMap((level) => level.ties);
  const bySkin = groupBy(nodes, (node) => (rig.nodes.skins[node] < 0 ? `node ${node}` : rig.nodes.skins[node]));
  const lists = [...bySkin.values()].map((own) => {
    const skin = rig.nodes.skins[own[0]];
    const had = [...(rig.skins[skin]?.joints ?? [])];
    const needed = new Set(ties.flatMap(({ vertex, needs }) => (own.includes(nodeOf(vertex)) ? needs : [])));
    const added = [...needed].filter((joint) => listed[joint] && !had.includes(joint));
    const matrices = inverseBindsFor(worlds, added, meshWorlds[skin] ?? matrixAt(worlds, own[0]));
    const inverseBinds = Float32Array.of(...(rig.skins[skin]?.inverseBinds ?? []), ...matrices);
    return { skin, grows: added.length > 0, joints: [...had, ...added], inverseBinds, nodes: own };
  });

  const parts = new Set([...rig.parts.keys()].filter((part) => nodes.includes(rig.parts[part].node)));
  const emptied = withEmptyWeights(analysis, parts, lists);
  const isSource = (vertex: number): boolean =>
    levels[vertex] === 0 && rig.nodes.inScene[nodeOf(vertex)] === 1 && hasSoundWeights(analysis, vertex);
  const vertices = [...partOf.keys()].filter((vertex) => parts.has(partOf[vertex]));
  return {
    newSkins: lists
      .filter(({ skin, grows }) => skin < 0 && grows)
      .map(({ joints, inverseBinds, nodes }): NewSkin => ({ joints, inverseBinds, nodes })),
    jointRemaps: new Map(
      lists.flatMap(({ skin, grows, joints, inverseBinds }): [number, JointRemap][] =>
        skin >= 0 && grows ? [[skin, { joints, inverseBinds, slots: null }]] : [],
      ),
    ),
    influences: new Map(
      [...groupBy(vertices, (vertex) => levels[vertex]).values()].flatMap((own) => [
        ...transferWeights(emptied, own, isSource).influences,
      ]),
    ),
  };
}
