// Edits at the level of objects and connections, which keep the file's counts of them right.
import { InputError } from '../../../errors.js';
import type { FbxDocument, FbxObject } from '../document.js';
import { isBinaryFbx } from '../parse-binary.js';
import { asText, childOf, childrenOf, type FbxRecord, textOf } from '../record.js';
import { intRecord, type NewRecord, RecordEdits } from './record-edits.js';
import { writeAscii } from './write-ascii.js';
import { writeBinary } from './write-binary.js';

/** `what` starts a sentence. */
export const cannotWrite = (what: string, why: string): InputError =>
  new InputError(`${what} cannot be written back to FBX, because ${why}. Save as GLB instead.`);

/** New ids count up from here. They are as long as Maya's, and a double, which three.js keeps them in, holds them. */
const FIRST_ID = 10n ** 12n;

/** The type of each kind of object that a writer adds, with the class in its label and its subtype. */
const KINDS = {
  skin: ['Deformer', 'Deformer', 'Skin'],
  cluster: ['Deformer', 'SubDeformer', 'Cluster'],
  bindPose: ['Pose', 'Pose', 'BindPose'],
  curveNode: ['AnimationCurveNode', 'AnimCurveNode', ''],
  curve: ['AnimationCurve', 'AnimCurve', ''],
} as const;

export function idOf({ id, name }: FbxObject): bigint {
  if (!/^-?\d{1,19}$/.test(id)) throw cannotWrite(name || 'An object', 'its id is not a whole number');
  return BigInt(id);
}

export class DocumentEditor extends RecordEdits {
  readonly isBinary: boolean;
  private readonly taken: Set<string>;
  private readonly removed = new Set<string>();
  /** By type of object. */
  private readonly gains = new Map<string, number>();
  private nextId = FIRST_ID;

  constructor(
    readonly document: FbxDocument,
    private readonly stored: Uint8Array,
  ) {
    super();
    this.isBinary = isBinaryFbx(stored);
    this.taken = new Set(document.objects.map(({ id }) => id));
  }

  /** Returns its id. */
  addObject(kind: keyof typeof KINDS, label: string, children: readonly NewRecord[]): bigint {
    const [type, className, subtype] = KINDS[kind];
    while (this.taken.has(String(this.nextId))) this.nextId++;
    this.append(this.section('Objects'), [type, [this.nextId, { label, className }, subtype], children]);
    this.count(type, 1);
    return this.nextId++;
  }

  /** With its connections. */
  removeObject({ id, type, record }: FbxObject): void {
    if (this.removed.has(id)) return;
    this.remove(record);
    this.removed.add(id);
    this.count(type, -1);
  }

  isRemoved({ id }: FbxObject): boolean {
    return this.removed.has(id);
  }

  connect(member: bigint, owner: bigint, property?: string): void {
    this.append(this.section('Connections'), ['C', property ? ['OP', member, owner, property] : ['OO', member, owner]]);
  }

  /** The file with the edits made. Call it once. */
  finish(): Uint8Array<ArrayBuffer> {
    for (const connection of this.removed.size > 0 ? this.section('Connections').children : []) {
      if (connection.values.slice(1, 3).some((id) => this.removed.has(asText(id)))) this.remove(connection);
    }
    this.recount();
    return (this.isBinary ? writeBinary : writeAscii)(this.stored, this.document.root, this);
  }

  private section(name: 'Objects' | 'Connections'): FbxRecord {
    return childOf(this.document.root, name) as FbxRecord;
  }

  private count(type: string, gain: number): void {
    this.gains.set(type, (this.gains.get(type) ?? 0) + gain);
  }

  private recount(): void {
    const definitions = childOf(this.document.root, 'Definitions');
    if (!definitions) return;
    const add = (record: FbxRecord, gain: number): void => {
      if (gain !== 0) this.set(record, intRecord('Count', (Number(textOf(record, 'Count')) || 0) + gain), 'ObjectType');
    };
    let total = 0;
    for (const [type, gain] of this.gains) {
      const entry = childrenOf(definitions, 'ObjectType').find(({ values }) => values[0] === type);
      if (entry) add(entry, gain);
      else if (gain > 0) this.append(definitions, ['ObjectType', [type], [intRecord('Count', gain)]]);
      total += gain;
    }
    add(definitions, total);
  }
}
