import type { ModelFile } from '../../shared/asset/asset.js';
import type { FileHash } from '../../shared/report/sections.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { Requirements } from '../../shared/rig/requirements.js';
import type { OpenedFile } from '../../shared/rig/rig.js';
import type { ProjectFiles } from '../files/project-files.js';
import type { OnPart, OnProgress } from '../workers/job-runner.js';
import type { LoggedEdit } from './edit-log.js';
import type { EditOutcome } from './protocol.js';

/** What stays in the worker between jobs. */
export interface JobContext {
  /** The file as it was read. `load`, a document's first job, sets it. */
  loaded: Revision;
  file: ModelFile;
  project: Project;
  /** The model's own hash, then those of its side files. */
  hashes: readonly FileHash[];
  /** By the number of the edit that attaches it. */
  clipFiles: Map<number, ClipFile>;
  /** By the number of the edit that puts it on. */
  pieceFiles: Map<number, PieceFile>;
  /** The edits made to `loaded`, each with its outcome. The page shows the last. */
  steps: readonly EditStep[];
  /** The revision that the above amount to. A result should carry this one, as a change may be queued behind it. */
  revision: number;
  progress: OnProgress;
  sendPart: OnPart<unknown>;
}

/** What the files that the config names add to the model. */
export interface Project extends Omit<ProjectFiles, 'hashes'>, Pick<Requirements, 'unboundClips'> {
  /** The file as it was read, without the config's clips. */
  readonly own: Revision;
  /** Why one of the files could not be read. */
  readonly fault?: string;
}

/** Another file's clips, bound to the model. */
export interface ClipFile {
  /** Null where it can no longer be read, and so has no clips. */
  readonly file: ModelFile | null;
  readonly clips: readonly Clip[];
  /** The file as a model of its own, where any of its clips was retargeted. */
  readonly source?: OpenedFile;
  readonly notices: readonly string[];
  readonly hashes: readonly FileHash[];
}

/** Another file, whose meshes the model can wear. */
export interface PieceFile {
  /** Null where it can no longer be read or worn. The notices then say why. */
  readonly opened: OpenedFile | null;
  readonly notices: readonly string[];
  readonly hashes: readonly FileHash[];
}

export interface ClipSource {
  /** Stays the same when the clip is renamed in the window, or a re-export renumbers it. */
  readonly key: string;
  readonly file: ModelFile;
  /** The number of the edit that attached the clip, 0 for the model's own, and less for the config's. */
  readonly attachedBy: number;
  /** As they came from the file. The clip has others once its keys are edited. */
  readonly tracks: Clip['tracks'];
}

export interface Revision {
  /** It shares with the revision before it all that the edit left alone. */
  readonly opened: OpenedFile;
  /** By clip of its Rig. */
  readonly clipSources: readonly ClipSource[];
}

export interface EditStep extends Revision, EditOutcome {
  readonly edit: LoggedEdit;
  /** On an edit to one clip alone. */
  readonly clipKey?: string;
}

export function clipSourcesOf(attachedBy: number, file: ModelFile, clips: readonly Clip[]): ClipSource[] {
  const namesakes = new Map<string, number>();
  return clips.map(({ name, tracks }) => {
    namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
    return { key: `${attachedBy} ${namesakes.get(name)} ${name}`, file, attachedBy, tracks };
  });
}

/** The file after these edits: by default, what the page shows. */
export const revisionOf = (context: JobContext, steps = context.steps): Revision => steps.at(-1) ?? context.loaded;
