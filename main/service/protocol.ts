// All that the page knows of main/. The page never names a path: files reach the service by argument, dialog or
// drop, and the page gets an id.
//
//   GET    /api/session                 → Session
//   GET    /api/events                  → one ServiceEvent a line, for as long as the page listens
//   POST   /api/open?onto=ID            multipart: one field a file, named by its path inside the drop → OpenResult
//   POST   /api/open-sample/NAME        → OpenResult
//   GET    /api/documents/ID/model      → a packet (shared/io/packet.ts) of the Model at its newest revision.
//                                       With ?materials=KEY, they are empty if that is still their `materialsKey`.
//                                       With ?for=file, they lack the images from outside its folder and project
//   GET    /api/documents/ID/clip-source?clip=KEY   → the same of the file that a retargeted clip came from
//   DELETE /api/documents/ID            closes it
//   …      /api/documents/ID/…          checks and comparisons: background-protocol.ts; edits and saving: below
//   …      /api/projects/ID/…           folders of models: project-protocol.ts
//   GET    /api/settings                → the JSON object last stored, or {}
//   PATCH  /api/settings                a JSON object of the settings to change, and of an object only the entries to
//                                       change, or with null to remove. The rest stays as any window last stored it
//
// `onto` is the current character. A file with clips and no meshes gives them to the characters that arrive with it, or
// else to that one, instead of opening; with `&as=clips` any file does. With `&as=pieces` that one wears their meshes, and with
// `&as=drop` it does if they are garments for it.
// A failed request answers with a status of 400 or more and a Failure.
// A newer request to open cancels the one under way, which then answers with an empty OpenResult.
//
// Edits and saving. Each route follows /api/documents/ID/, and takes JSON.
//
//   POST edits         an Edit → EditResult
//   POST undo, redo    → EditResult
//                      All three take DocumentInfo's ?generation=N, and are refused if the files have been read since
//   POST revert        reads the files again and discards the repairs and curve edits; the outcome arrives as an event
//   POST waivers       a WaiverRequest → Accepted
//   POST withdraw      a waiver's file, rule and subject → Accepted
//   POST humanoid      { bones }: the whole humanoid map by node, or null for none → Corrected. It takes ?generation=N
//   POST export        a SaveRequest → a packet of an Exported. Nothing is written
//   POST saved         an Exported's `edits`, once its bytes are safe in a file → DocumentInfo

import type { WorstDifference } from '../../shared/analysis/target-difference.js';
import type { Finding } from '../../shared/checks/finding.js';
import type { ClipEdit } from '../../shared/edit/clip-edit.js';
import type { MasterOverlay } from '../../shared/inspect/master-overlay.js';
import type { RepairRequest } from '../../shared/repairs/offers.js';
import type { Rig } from '../../shared/rig/rig.js';
import type { BackgroundJobName, RuleFindings } from './background-protocol.js';
import type { ProjectInfo } from './project-protocol.js';

export interface DocumentInfo {
  readonly id: string;
  /** The file's name, without its folder. */
  readonly name: string;
  /** Rises with every reload, edit and attached clip file. */
  readonly revision: number;
  /** Whether it came from disk, and so reloads when it or a side file changes. */
  readonly watched: boolean;
  /** Rises each time that its files are read again, which may renumber everything and drops the edits that go by number. */
  readonly generation: number;
  /** How many edits can be undone, and redone. */
  readonly undos: number;
  readonly redos: number;
  /** Whether it has edits that have not been saved to any file. */
  readonly unsaved: boolean;
  /** Set while its files are not what is shown. `fault` says why they cannot be read, if they cannot. */
  readonly changedOnDisk: { readonly fault: string | null } | null;
}

export interface Model {
  readonly document: DocumentInfo;
  readonly rig: Rig;
  /** By clip of the Rig: what it is known by from one revision to the next. */
  readonly clipKeys: readonly string[];
  /** A GLB with only the materials and their images: see shared/asset/materials.ts. */
  readonly materials: Uint8Array<ArrayBuffer>;
  /** The same for as long as the materials are. */
  readonly materialsKey: string;
  /** The paths of those images that are from outside the model's folder and project. */
  readonly outsideImages: readonly string[];
  /** Where its config names a master skeleton. */
  readonly master?: MasterOverlay;
}

export interface Failure {
  /** A whole sentence or two, starting with the file's name where there is one. */
  readonly error: string;
}

export interface OpenResult {
  /** A document for each model that opened, or the `onto` document at its new revision. */
  readonly documents: readonly DocumentInfo[];
  /** In place of documents, for a folder of models. */
  readonly project?: ProjectInfo;
  /** A message for each file that did not open. */
  readonly errors: readonly string[];
}

export interface Session {
  readonly host: 'electron' | 'browser';
  readonly version: string;
  /** Every open document, oldest first. Files given as arguments that are still loading arrive as `opened`. */
  readonly documents: readonly DocumentInfo[];
  readonly project?: ProjectInfo;
  /** Files in samples/ that /api/open-sample accepts. */
  readonly samples: readonly string[];
}

/** In Electron the first gives a request an id, and the second, on another request, aborts the one with that id. */
export type AbortHeader = 'X-Request-Id' | 'X-Abort-Request';

/** What a native menu can ask of the page. */
export type MenuCommand =
  | 'add-clips'
  | 'add-outfit'
  | 'bind'
  | 'close'
  | 'save-picture'
  | 'undo'
  | 'redo'
  | 'frame-all'
  | 'shortcuts'
  | 'open-sample'
  | 'save'
  | 'save-glb'
  | 'save-anim'
  | 'save-report'
  | 'compare';

export type ServiceEvent =
  /** `fraction` runs from 0 to 1. */
  | { readonly type: 'progress'; readonly name: string; readonly stage: string; readonly fraction: number }
  /** The host opened files by itself: arguments, its menu, or a second instance. Held until a page listens. */
  | ({ readonly type: 'opened' } & OpenResult)
  /** The document has a new revision because its files changed. */
  | { readonly type: 'changed'; readonly document: DocumentInfo }
  /** The files changed but cannot be read, so the last good revision stays. */
  | { readonly type: 'reload-failed'; readonly document: DocumentInfo; readonly error: string }
  /** The files changed, but reloading would lose unsaved edits, so it waits to be asked for. */
  | { readonly type: 'reload-held'; readonly document: DocumentInfo }
  /** The files that had changed are again what is shown. */
  | { readonly type: 'restored'; readonly document: DocumentInfo }
  /** Progress of a background job. `fraction` runs from 0 to 1. */
  | {
      readonly type: 'job-progress';
      readonly id: string;
      readonly job: BackgroundJobName;
      readonly stage: string;
      readonly fraction: number;
    }
  | ({ readonly type: 'rule-findings' } & RuleFindings)
  /** The project has a new revision. */
  | { readonly type: 'project'; readonly id: string }
  | { readonly type: 'command'; readonly command: MenuCommand };

/** The whole character as a GLB or back into its FBX, or one clip in Unity's form. */
export type SaveRequest =
  | { readonly format: 'glb'; readonly outsideImages?: boolean }
  | { readonly format: 'fbx' }
  | { readonly format: 'unity'; readonly clip: number };

export interface Saved {
  /** The name that the file has, or is offered. */
  readonly name: string;
  /** What could not be stored as it is, a sentence each. */
  readonly notes: readonly string[];
}

export interface OpenOptions {
  readonly onto?: string;
  readonly as?: 'clips' | 'pieces' | 'drop';
}

/** `window.desktop`, which only Electron's preload defines. `DroppedFile` is the DOM's File. */
export interface DesktopBridge<DroppedFile> {
  /** Opens dropped files and folders from their place on disk. Null when one has none, and must be uploaded. */
  openDropped(files: readonly DroppedFile[], options: OpenOptions): Promise<OpenResult | null>;
  /** Shows the system's Open dialog. Cancelling gives an empty result. */
  openDialog(options: OpenOptions, what?: 'files' | 'folder'): Promise<OpenResult>;
  /** Shows the system's Save dialog and writes the file. Null when the user cancels. */
  saveDialog(id: string, request: SaveRequest): Promise<Saved | Failure | null>;
}

/** `clipKey` is one of the Model's `clipKeys`. */
export type ClipListEdit = { readonly clipKey: string } & (
  | { readonly type: 'rename-clip'; readonly name: string }
  | { readonly type: 'remove-clip' }
  | { readonly type: 'frame-rate'; readonly frameRate: number }
);

/** `name` is one of the Rig's `source.pieces`. */
export interface RemovePiece {
  readonly type: 'remove-piece';
  readonly name: string;
}

/** A patch over the unchanged source. A repair's `target` and `off` are those of the check that made its finding. */
export type Edit =
  | ClipListEdit
  | RemovePiece
  | { readonly type: 'clip'; readonly edit: ClipEdit }
  | { readonly type: 'bind' }
  | {
      readonly type: 'repair';
      readonly request: RepairRequest;
      readonly target: string;
      readonly off?: readonly number[];
    };

/** What the last applied edit did. It is empty except for a repair and for Bind. */
export interface EditOutcome {
  readonly changes: readonly string[];
  /** The farthest that the skin moved, as authored. `clip` counts the Rig's clips, then the range of motion; null is rest. */
  readonly moved: { readonly metres: number; readonly clip: number | null; readonly time: number } | null;
  /** The same as the repair's target skins it. Null with no target, or where it gets the same weights as before. */
  readonly movedInTarget: WorstDifference | null;
}

export interface EditResult extends EditOutcome {
  readonly document: DocumentInfo;
  /** Of a curve edit that was made, undone or redone: the clip that it is in. */
  readonly clip?: number;
  /** The same for an edit to the clip list. */
  readonly clipKey?: string;
}

export interface Exported extends Saved {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly sha256: string;
  /** The edits that these bytes hold, by their number in the log. */
  readonly edits: readonly number[];
}

export interface WaiverRequest extends Pick<Finding, 'rule' | 'subject' | 'magnitude'> {
  readonly reason: string;
}

export interface Accepted {
  /** The whole config, where the file is a drop and so there is no place on disk to write it. Otherwise null. */
  readonly unwritten: string | null;
}

export interface Corrected extends Accepted {
  readonly document: DocumentInfo;
  readonly configPath: string;
}
