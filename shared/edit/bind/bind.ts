// Weights for the meshes that have none.
import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { meshNameOf } from '../../analysis/names.js';
import { hasSoundWeights } from '../../analysis/weights/flaws.js';
import { InputError } from '../../errors.js';
import { groupBy } from '../../groups.js';
import { inverseOrIdentity, product } from '../../math/space.js';
import { matrixAt } from '../../math/transform.js';
import type { Part, Rig } from '../../rig/rig.js';
import { counted } from '../../text.js';
import type { NewSkin, RigPatch, VertexInfluences } from '../patch.js';
import { transferWeights } from '../transfer-weights.js';
import { MAX_INFLUENCES } from './diffuse.js';
import { findUnboundMeshes, type UnboundMesh } from './unbound-meshes.js';

export interface BindPatch extends RigPatch {
  /** Empty where there was nothing to bind. */
  readonly changes: readonly string[];
  /** A sentence for each reason why others without weights are not. */
  readonly left: readonly string[];
}

const MAX_NAMED = 6;

const WHY_LEFT: Record<NonNullable<UnboundMesh['left']>, string> = {
  prop: 'Left rigid on a joint',
  animated: 'Left to move by its own keys',
  instanced: 'Left, since one set of weights cannot fit each place where it is drawn',
  scenery: 'Left as scenery, away from the skeleton or under it',
};

/** `nodes` limits it to the meshes of those. Refuses with an InputError without a skeleton, or where none of those fits it. */
export function bindMeshes(analysis: RigAnalysis, nodes?: readonly number[]): BindPatch {
  const { rig } = analysis;
  const meshes = findUnboundMeshes(analysis).filter(({ node }) => nodes?.includes(node) ?? true);
  const chosen = meshes.filter(({ left }) => !left);
  const away = meshes.filter(({ left }) => left === 'scenery');
  if (nodes && chosen.length === 0 && away.length > 0) {
    throw new InputError(
      `${meshNameOf(analysis, away[0].parts[0])} does not lie on the skeleton of ${rig.name}. Export it where it is worn in the bind pose, in the same units.`,
    );
  }
  const newSkins = skinsFor(analysis, chosen);
  const parts = new Set(chosen.flatMap((mesh) => mesh.parts));
  const skinned = withEmptyWeights(analysis, parts, newSkins);
  const { partOf, levels } = bindSpaceMeshOf(skinned);
  const isBody = (vertex: number): boolean => rig.parts[partOf[vertex]].skin >= 0 && hasSoundWeights(skinned, vertex);
  const bodyLevels = new Set(levels.filter((_, vertex) => isBody(vertex)));
  const vertices = [...partOf.keys()].filter((vertex) => parts.has(partOf[vertex]));
  const influences = new Map<number, VertexInfluences>();
  for (const [level, own] of groupBy(vertices, (vertex) => levels[vertex])) {
    // A level of detail with no weights at all takes those of the full model.
    const from = bodyLevels.has(level) ? level : 0;
    const patch = transferWeights(skinned, own, (vertex) => levels[vertex] === from && isBody(vertex));
    for (const [vertex, row] of patch.influences) influences.set(vertex, row);
  }
  const namesOf = (some: readonly UnboundMesh[]): string => {
    const names = some.slice(0, MAX_NAMED).map((mesh) => meshNameOf(analysis, mesh.parts[0]));
    return names.join(', ') + (some.length > MAX_NAMED ? ` and ${some.length - MAX_NAMED} more` : '');
  };
  const failed = vertices.find((vertex) => !influences.has(vertex));
  if (failed !== undefined) {
    throw new InputError(
      `${meshNameOf(analysis, partOf[failed])} cannot be bound: its skin has no joints, or it has no size.`,
    );
  }
  const source = bodyLevels.size > 0 ? 'the weighted meshes and the skeleton' : 'the skeleton';
  return {
    newSkins,
    influences,
    changes:
      chosen.length > 0
        ? [`Weighted ${counted(vertices.length, 'vertex', 'vertices')} of ${namesOf(chosen)} from ${source}.`]
        : [],
    left: [...groupBy(meshes, ({ left }) => left)].flatMap(([why, alike]) =>
      why ? `${WHY_LEFT[why]}: ${namesOf(alike)}.` : [],
    ),
  };
}

/** For a mesh that stands at `meshWorld` while the nodes stand at `worlds`. */
export function inverseBindsFor(
  worlds: Float64Array,
  joints: readonly number[],
  meshWorld: Float64Array,
): Float32Array {
  const matrices = joints.flatMap((joint) => [...product(inverseOrIdentity(matrixAt(worlds, joint)), meshWorld)]);
  // The last row is exact in glTF, whatever the rounding of an inverse.
  return Float32Array.from(matrices, (value, at) => (at % 4 < 3 ? value : Number(at % 16 === 15)));
}

/** A skin's matrices start from mesh space, so meshes share one only if they stand alike. */
function skinsFor(analysis: RigAnalysis, meshes: readonly UnboundMesh[]): NewSkin[] {
  const { worlds } = bindSpaceMeshOf(analysis);
  const skinless = meshes.filter(({ node }) => analysis.rig.nodes.skins[node] < 0);
  return [...groupBy(skinless, ({ node, joints }) => `${joints[0]} ${matrixAt(worlds, node)}`).values()].map(
    (alike) => {
      const [{ node, joints }] = alike;
      const inverseBinds = inverseBindsFor(worlds, joints, matrixAt(worlds, node));
      return { joints, inverseBinds, nodes: alike.map((mesh) => mesh.node) };
    },
  );
}

/** The rig with these parts skinned and unweighted, so that analyses place them in their skins' bind spaces. */
export function withEmptyWeights(
  analysis: RigAnalysis,
  parts: ReadonlySet<number>,
  newSkins: readonly NewSkin[],
): RigAnalysis {
  const { rig } = analysis;
  const nodeSkins = rig.nodes.skins.slice();
  for (const [at, { nodes }] of newSkins.entries()) for (const node of nodes) nodeSkins[node] = rig.skins.length + at;
  const emptied = (part: Part): Part => {
    const length = part.geometry.vertexCount * MAX_INFLUENCES;
    const influences = { perVertex: MAX_INFLUENCES, slots: new Uint16Array(length), weights: new Float32Array(length) };
    return { ...part, skin: nodeSkins[part.node], geometry: { ...part.geometry, influences } };
  };
  const added = newSkins.map(({ joints, inverseBinds }) => ({
    name: '',
    joints: Uint32Array.from(joints),
    inverseBinds,
    storedInverseBinds: joints.length,
  }));
  const skinned: Rig = {
    ...rig,
    nodes: { ...rig.nodes, skins: nodeSkins },
    skins: [...rig.skins, ...added],
    parts: rig.parts.map((part, at) => (parts.has(at) ? emptied(part) : part)),
  };
  return { ...analysis, rig: skinned };
}
