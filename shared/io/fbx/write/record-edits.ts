// Changes to a stored record tree. The tree itself stays as it was read, so that a writer can copy the rest.
import { append } from '../../../groups.js';
import { childOf, type FbxRecord } from '../record.js';

export type NewArray = Int32Array | Float32Array | Float64Array | BigInt64Array;

/** A number is a double and a bigint has 64 bits. The two forms spell an object's label differently. */
export type NewValue =
  | number
  | bigint
  | string
  | NewArray
  | { readonly int32: number }
  | { readonly label: string; readonly className: string };

export type NewRecord = readonly [name: string, values: readonly NewValue[], children?: readonly NewRecord[]];

export const intRecord = (name: string, int32: number): NewRecord => [name, [{ int32 }]];

export class RecordEdits {
  /** Null removes the record. */
  readonly replaced = new Map<FbxRecord, NewRecord | null>();
  /** By the sibling that they precede. */
  readonly inserted = new Map<FbxRecord, NewRecord[]>();
  /** By parent. */
  readonly appended = new Map<FbxRecord, NewRecord[]>();

  get isEmpty(): boolean {
    return this.replaced.size + this.inserted.size + this.appended.size === 0;
  }

  append(parent: FbxRecord, record: NewRecord): void {
    append(this.appended, parent, record);
  }

  /** Replaces the child of that name. Where there is none, it goes before the child named `before`, or last. */
  set(parent: FbxRecord, record: NewRecord, before = ''): void {
    const [stored, next] = [childOf(parent, record[0]), childOf(parent, before)];
    if (stored) this.replaced.set(stored, record);
    else if (next) append(this.inserted, next, record);
    else this.append(parent, record);
  }

  remove(record: FbxRecord | undefined): void {
    if (record) this.replaced.set(record, null);
  }
}
