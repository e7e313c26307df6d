import type { ClipEdit } from '../../shared/edit/clip-edit.js';
import type { RigPatch } from '../../shared/edit/patch.js';
import { InputError } from '../../shared/errors.js';
import type { RepairOptions } from '../../shared/repairs/guard.js';
import type { RepairRequest } from '../../shared/repairs/offers.js';
import type { FileSource } from '../files/dropped-file.js';
import type { ClipListEdit, RemovePiece } from './protocol.js';

/** Adds another file's clips, or its meshes. */
export interface FileEdit {
  readonly type: 'attach' | 'dress';
  readonly source: FileSource;
}

/** An edit with all that it depends on, so that making it again gives the same result whatever the config says by then. */
export type ReplayableEdit =
  | ClipListEdit
  | RemovePiece
  | FileEdit
  | { readonly type: 'clip'; readonly edit: ClipEdit }
  | { readonly type: 'bind' }
  | { readonly type: 'patch'; readonly patch: RigPatch }
  | {
      readonly type: 'repair';
      readonly request: RepairRequest;
      readonly options: RepairOptions;
    };

export type LoggedEdit = ReplayableEdit & { readonly number: number };

/** These name no vertex or key by number, and so fit the next export too. */
const outlastsReload = ({ type }: LoggedEdit): boolean =>
  type === 'attach' ||
  type === 'dress' ||
  type === 'remove-piece' ||
  type === 'rename-clip' ||
  type === 'remove-clip' ||
  type === 'frame-rate';

let lastNumber = 0;

/** A document's undo log. Each step gives a new log, which the document adopts only once its worker has applied it. */
export class EditLog {
  constructor(
    readonly applied: readonly LoggedEdit[] = [],
    readonly undone: readonly LoggedEdit[] = [],
    /** Shared by all steps of one log. */
    private readonly saved = new Set<number>(),
  ) {}

  /** Also after undoing a saved edit, since the saved file then has one that the user no longer wants. */
  get unsaved(): boolean {
    const { applied, saved } = this;
    return applied.length !== saved.size || applied.some(({ number }) => !saved.has(number));
  }

  /** Whether reading the files again would lose work that is in no file. */
  get blocksReload(): boolean {
    return this.unsaved && !this.applied.every(outlastsReload);
  }

  /** The log for the files as read again. `inModel` are the edits that the model's file now holds itself. */
  afterReload(inModel: readonly number[] = []): EditLog {
    const kept = this.applied.filter((edit) => outlastsReload(edit) && !inModel.includes(edit.number));
    return new EditLog(kept, [], new Set(kept.map(({ number }) => number).filter((number) => this.saved.has(number))));
  }

  /** The log for added clips that are retargeted again. Later edits may name their keys, which then change. */
  afterRetargeting(): EditLog {
    const fits = (edits: readonly LoggedEdit[]): boolean => {
      const first = edits.findIndex(({ type }) => type === 'attach');
      return first < 0 || edits.slice(first).every(outlastsReload);
    };
    if (!fits(this.applied))
      throw new InputError(
        'Retargeting again would lose the edits made since clips were added. Undo those first, or save and open the saved file.',
      );
    return fits([...this.applied, ...this.undone.toReversed()]) ? this : new EditLog(this.applied, [], this.saved);
  }

  markSaved(numbers: readonly number[]): void {
    const applied = new Set(this.applied.map(({ number }) => number));
    for (const number of this.saved) if (!applied.has(number)) this.saved.delete(number);
    for (const number of numbers) this.saved.add(number);
  }

  with(edit: ReplayableEdit): EditLog {
    return new EditLog([...this.applied, { ...edit, number: ++lastNumber }], [], this.saved);
  }

  undo(): EditLog {
    if (this.applied.length === 0) throw new InputError('There is no edit to undo.');
    return new EditLog(this.applied.slice(0, -1), [...this.undone, ...this.applied.slice(-1)], this.saved);
  }

  redo(): EditLog {
    if (this.undone.length === 0) throw new InputError('There is no edit to redo.');
    return new EditLog([...this.applied, ...this.undone.slice(-1)], this.undone.slice(0, -1), this.saved);
  }
}
