// Projects: folders whose models are checked in the background. Each route follows /api/projects/ID.
//
//   GET    ?since=REVISION     → ProjectChanges. The first request starts the checks; a `project` event calls for the next
//   POST   /attention          an Attention
//   GET    /files/FILE/scene   → a packet of a ThumbnailScene
//   POST   /files/FILE/open    → OpenResult
//   DELETE                     closes it
import type { FileSummary } from '../../shared/report/overview.js';

export interface ProjectInfo {
  readonly id: string;
  readonly name: string;
}

export interface ProjectFile {
  readonly id: number;
  /** Its place in the project, with forward slashes. It is only to be shown. */
  readonly name: string;
  /** Rises when it, or a file that it uses, changes. */
  readonly generation: number;
  /** Milliseconds since 1970. It is 0 for an upload. */
  readonly modified: number;
  /** Null until it has been checked as it now is. */
  readonly summary: FileSummary | null;
}

export interface ProjectChanges {
  readonly revision: number;
  /** Of every file. */
  readonly ids: readonly number[];
  readonly changed: readonly ProjectFile[];
  /** Why folders give no files. */
  readonly errors: readonly string[];
}

export interface Attention {
  /** The files to check before the others. */
  readonly first: readonly number[];
  /** While the open character is being read or checked, no other check starts. */
  readonly paused: boolean;
}
