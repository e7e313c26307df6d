// FBX says three times where a joint was bound: in a cluster's Transform, in its TransformLink, and in a bind pose.
// Rigscope reads the first, and other programs the others, so all three are kept in step. Matrices are in the file's
// units and axes.
import { createPose } from '../../../animation/pose.js';
import { getOrInsert } from '../../../groups.js';
import { inverse, inverseOrIdentity, product, worldAt } from '../../../math/space.js';
import { matrixAt } from '../../../math/transform.js';
import { withAncestors } from '../../../rig/hierarchy.js';
import type { Skin } from '../../../rig/rig.js';
import { type FbxObject, linked } from '../document.js';
import type { FbxMesh } from '../read.js';
import { arrayOf, childrenOf, type FbxRecord, textOf } from '../record.js';
import { cannotWrite, idOf } from './document-editor.js';
import { intRecord, type NewRecord } from './record-edits.js';
import type { Job } from './write-back.js';

export interface JointBind {
  readonly model: FbxObject;
  /** From the mesh's space to the joint's. */
  readonly inverseBind: Float64Array;
  readonly world: Float64Array;
}

function matrixOf(record: FbxRecord | undefined, name: string): Float64Array | undefined {
  const numbers = arrayOf(record, name);
  return numbers.length === 16 ? Float64Array.from(numbers) : undefined;
}

const poseNode = ([model, world]: [FbxObject, Float64Array]): NewRecord => [
  'PoseNode',
  [],
  [
    ['Node', [idOf(model)]],
    ['Matrix', [world]],
  ],
];

export class BindPoses {
  /** By node. */
  private readonly models: readonly FbxObject[];
  private readonly restWorlds: Float64Array;
  private readonly bound = new Set<FbxObject>();
  /** `entries` are by the id of their model. */
  private readonly stored: readonly {
    readonly record: FbxRecord;
    readonly entries: ReadonlyMap<string, FbxRecord>;
    readonly added: Map<FbxObject, Float64Array>;
  }[];

  constructor(private readonly job: Job) {
    this.models = [...job.hierarchy.nodes.keys()];
    this.restWorlds = createPose(job.before).worlds;
    this.stored = job.document.objects
      .filter(({ type, subtype }) => type === 'Pose' && subtype === 'BindPose')
      .map(({ record }) => ({
        record,
        entries: new Map(childrenOf(record, 'PoseNode').map((entry) => [textOf(entry, 'Node'), entry])),
        added: new Map(),
      }));
  }

  /** Binds these slots anew, and returns their matrices. `kept` are the mesh's clusters whose matrices stay. */
  bind(mesh: FbxMesh, skin: Skin, slots: readonly number[], kept: readonly FbxObject[]): Map<number, JointBind> {
    if (slots.length === 0) return new Map();
    const joints = slots.map((slot) => {
      const model = this.models[skin.joints[slot]];
      if (!model) throw cannotWrite(`The skin of ${mesh.model.name}`, 'it lists a node that the file does not have');
      return { slot, model, inverseBind: this.inFileUnits(matrixAt(skin.inverseBinds, slot)) };
    });
    // Where the mesh stood: as its other clusters say or, for a new skin, as other meshes' clusters on its joints do.
    const witnesses = [
      ...kept.map(({ record }) => ({ record, inverseBind: matrixOf(record, 'Transform') })),
      ...(mesh.clusters.length > 0 ? [] : joints).flatMap(({ model, inverseBind }) =>
        linked(model.owners, 'Deformer', 'Cluster').map(({ record }) => ({ record, inverseBind })),
      ),
    ].flatMap(({ record, inverseBind }) => {
      const link = matrixOf(record, 'TransformLink');
      return link && inverseBind
        ? { world: product(link, inverseBind), weighs: arrayOf(record, 'Weights').length > 0 }
        : [];
    });
    const meshWorld = (witnesses.find(({ weighs }) => weighs) ?? witnesses.at(0))?.world ?? this.worldOf(mesh.node);
    const binds = new Map<number, JointBind>();
    for (const { slot, model, inverseBind } of joints) {
      const inMesh = inverse(inverseBind);
      if (!inMesh) throw cannotWrite(`The bind matrix of ${model.name}`, 'it has no inverse');
      this.bound.add(model);
      binds.set(slot, { model, inverseBind, world: product(meshWorld, inMesh) });
    }
    this.record(mesh, meshWorld, [...binds.values()]);
    return binds;
  }

  /** Call it once all clusters are added and removed. */
  finish(): void {
    const { editor } = this.job;
    // three.js moves a joint that has no cluster to its place in the bind pose, even if its parent rests elsewhere.
    const released = this.models.filter((model) => {
      const clusters = linked(model.owners, 'Deformer', 'Cluster');
      return clusters.length > 0 && !this.bound.has(model) && clusters.every((cluster) => editor.isRemoved(cluster));
    });
    for (const { record, entries, added } of this.stored) {
      const removed = released.flatMap(({ id }) => entries.get(id) ?? []);
      if (added.size + removed.length === 0) continue;
      const count = childrenOf(record, 'PoseNode').length + added.size - removed.length;
      editor.set(record, intRecord('NbPoseNodes', count), 'PoseNode');
      for (const entry of removed) editor.remove(entry);
      for (const entry of added) editor.append(record, poseNode(entry));
    }
  }

  private record(mesh: FbxMesh, meshWorld: Float64Array, binds: readonly JointBind[]): void {
    const { editor, before, hierarchy } = this.job;
    const worlds = new Map([[mesh.model, meshWorld], ...binds.map(({ model, world }) => [model, world] as const)]);
    const poses = this.stored.filter(({ entries }) => entries.has(mesh.model.id));
    for (const { entries, added } of poses) {
      for (const [model, world] of worlds) {
        const entry = entries.get(model.id);
        if (entry) editor.set(entry, ['Matrix', [world]]);
        else added.set(model, world);
      }
    }
    if (poses.length > 0 || mesh.clusters.length > 0) return;
    // Autodesk's reader takes a bind pose only if it has every ancestor of its nodes.
    const needed = withAncestors(
      before,
      [...worlds.keys()].map((model) => hierarchy.nodeOf(model)),
    );
    for (const [node, model] of this.models.entries())
      if (needed[node]) getOrInsert(worlds, model, () => this.worldOf(node));
    const header: NewRecord[] = [
      ['Type', ['BindPose']],
      intRecord('Version', 100),
      intRecord('NbPoseNodes', worlds.size),
    ];
    editor.addObject('bindPose', '', [...header, ...[...worlds].map(poseNode)]);
  }

  /** In a stored bind pose, or else at rest. */
  private worldOf(node: number): Float64Array {
    const { id } = this.models[node];
    const stored = matrixOf(this.stored.find(({ entries }) => entries.has(id))?.entries.get(id), 'Matrix');
    const toFileAxes = inverseOrIdentity(Float64Array.from(this.job.axes));
    return stored ?? this.inFileUnits(product(toFileAxes, worldAt(this.restWorlds, node)));
  }

  private inFileUnits(matrix: ArrayLike<number>): Float64Array {
    return Float64Array.from(matrix, (x, at) => (at >= 12 && at < 15 ? x / this.job.metresPerUnit : x));
  }
}
