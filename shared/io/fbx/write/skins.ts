// Weights, joint lists and bind matrices, as clusters. A cluster holds one joint's weights, by control point.
import { sameData } from '../../../edit/data-writer.js';
import { groupBy } from '../../../groups.js';
import { matrixAt } from '../../../math/transform.js';
import type { Influences, Skin } from '../../../rig/rig.js';
import { type FbxObject, linked } from '../document.js';
import type { FbxMesh } from '../read.js';
import { arrayOf, childOf } from '../record.js';
import { BindPoses, type JointBind } from './bind-poses.js';
import { cannotWrite, idOf } from './document-editor.js';
import { intRecord, type NewRecord } from './record-edits.js';
import type { Job } from './write-back.js';

/** A control point's weights, by slot of the skin on show. */
type Row = Map<number, number>;

export function writeSkins(job: Job): void {
  const poses = new BindPoses(job);
  for (const instances of groupBy(job.meshes, ({ geometry }) => geometry).values()) {
    // Instances have one skin between them. If they were edited to differ, reading back shows it.
    instances.some((mesh) => writeSkin(job, mesh, poses));
  }
  poses.finish();
}

/** Returns whether anything had changed. */
function writeSkin(job: Job, mesh: FbxMesh, poses: BindPoses): boolean {
  const { before, shown, editor } = job;
  const [old, skin] = [before, shown].map((rig): Skin | undefined => rig.skins[rig.nodes.skins[mesh.node]]);
  if (!skin) return false;
  const oldSlots = matchSlots(old, skin);
  const rows = changedRows(job, mesh, oldSlots);
  const isRebound = (slot: number): boolean =>
    !old || oldSlots[slot] < 0 || !isSameBind(old, oldSlots[slot], skin, slot);
  const dropped = mesh.clusters.filter((_, slot) => !oldSlots.includes(slot)).flat();
  const rebound = [...skin.joints.keys()].filter(isRebound);
  if (rows.size + rebound.length + dropped.length === 0) return false;

  const kept = oldSlots.flatMap((oldSlot, slot) => (isRebound(slot) ? [] : mesh.clusters[oldSlot]));
  const binds = poses.bind(mesh, skin, rebound, kept);
  const entries = Array.from(skin.joints, (): [point: number, weight: number][] => []);
  for (const [point, row] of rows) for (const [slot, weight] of row) entries[slot].push([point, weight]);
  const deformer = skinOf(job, mesh.geometry);
  for (const [slot, oldSlot] of oldSlots.entries()) {
    const bind = binds.get(slot);
    if (bind && oldSlot < 0) {
      const data = [...weightRecords(entries[slot]), ...matrixRecords(bind)];
      const cluster = editor.addObject('cluster', '', [intRecord('Version', 100), ['UserData', ['', '']], ...data]);
      editor.connect(cluster, deformer);
      editor.connect(idOf(bind.model), cluster);
    }
    for (const [at, cluster] of (mesh.clusters[oldSlot] ?? []).entries()) {
      rewriteWeights(job, cluster, rows, at === 0 ? entries[slot] : []);
      for (const record of bind ? matrixRecords(bind) : []) editor.set(cluster.record, record);
    }
  }
  for (const cluster of dropped) editor.removeObject(cluster);
  return true;
}

const isSameBind = (a: Skin, slotOfA: number, b: Skin, slotOfB: number): boolean =>
  sameData(matrixAt(a.inverseBinds, slotOfA), matrixAt(b.inverseBinds, slotOfB));

/** By slot on show: the stored slot of the same joint, or -1. Of several, the one with the same matrix. */
function matchSlots(old: Skin | undefined, skin: Skin): number[] {
  const matches = Array.from(skin.joints, () => -1);
  if (!old) return matches;
  const free = groupBy(old.joints.keys(), (slot) => old.joints[slot]);
  for (const exactly of [true, false]) {
    for (const [slot, node] of skin.joints.entries()) {
      const slots = matches[slot] < 0 ? (free.get(node) ?? []) : [];
      const at = slots.findIndex((oldSlot) => !exactly || isSameBind(old, oldSlot, skin, slot));
      if (at >= 0) [matches[slot]] = slots.splice(at, 1);
    }
  }
  return matches;
}

function rowAt({ perVertex, slots, weights }: Influences, vertex: number): Row {
  const row: Row = new Map();
  for (let at = vertex * perVertex; at < (vertex + 1) * perVertex; at++) {
    if (weights[at] !== 0) row.set(slots[at], (row.get(slots[at]) ?? 0) + weights[at]);
  }
  return row;
}

/** By control point. Its vertices share their weights in FBX, so the first that changed speaks for all. */
function changedRows(
  { before, shown }: Job,
  { node, model, controlPoints }: FbxMesh,
  oldSlots: readonly number[],
): Map<number, Row> {
  const mesh = before.nodes.meshes[node];
  const rows = new Map<number, Row>();
  for (const [primitive, points] of controlPoints.entries()) {
    const [then, now] = [before, shown].map((rig) => rig.meshes[mesh].primitives[primitive].influences);
    for (const [vertex, point] of points.entries()) {
      if (rows.has(point)) continue;
      const [old, row] = [rowAt(then, vertex), rowAt(now, vertex)];
      if (old.size === row.size && [...row].every(([slot, weight]) => Object.is(old.get(oldSlots[slot]), weight)))
        continue;
      if ([...row.keys()].some((slot) => slot >= oldSlots.length)) {
        throw cannotWrite(`The skin of ${model.name}`, 'it has weights for a joint that it does not list');
      }
      rows.set(point, row);
    }
  }
  return rows;
}

/** The id of the skin that reading takes, or of an empty one, or of a new one. */
function skinOf({ editor }: Job, geometry: FbxObject): bigint {
  const skins = linked(geometry.members, 'Deformer', 'Skin');
  const stored = skins.find(({ members }) => members.length > 0) ?? skins.at(0);
  if (stored) return idOf(stored);
  const id = editor.addObject('skin', '', [
    intRecord('Version', 101),
    ['Link_DeformAcuracy', [50]],
    ['SkinningType', ['Linear']],
  ]);
  editor.connect(id, idOf(geometry));
  return id;
}

type Entries = readonly (readonly [point: number, weight: number])[];

/** The weights of other control points stay as stored, in all their digits. */
function rewriteWeights({ editor }: Job, { record }: FbxObject, rows: ReadonlyMap<number, Row>, added: Entries): void {
  const weights = arrayOf(record, 'Weights');
  const stored = Array.from(arrayOf(record, 'Indexes'), (point, at) => [point, weights[at]] as const);
  const kept = stored.filter(([point]) => !rows.has(point));
  if (kept.length === stored.length && added.length === 0) return;
  const records = weightRecords([...kept, ...added]);
  for (const each of records) editor.set(record, each, 'Transform');
  if (records.length === 0) for (const name of ['Indexes', 'Weights']) editor.remove(childOf(record, name));
}

/** Maya leaves both arrays out of a cluster that has no weights. */
function weightRecords(entries: Entries): NewRecord[] {
  const sorted = entries.toSorted(([a], [b]) => a - b);
  if (sorted.length === 0) return [];
  return [
    ['Indexes', [Int32Array.from(sorted, ([point]) => point)]],
    ['Weights', [Float64Array.from(sorted, ([, weight]) => weight)]],
  ];
}

const matrixRecords = ({ inverseBind, world }: JointBind): NewRecord[] => [
  ['Transform', [inverseBind]],
  ['TransformLink', [world]],
];
