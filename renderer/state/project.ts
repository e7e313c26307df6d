// The open folder: its files and their verdicts. It is on show whenever no character is.
import { create } from 'zustand';
import type { Attention, ProjectChanges, ProjectFile, ProjectInfo } from '../../main/service/project-protocol.js';
import { messageOf } from '../../shared/errors.js';
import { post, request, requestJson } from '../service.js';
import { useJobs } from './background-jobs.js';
import { notify } from './notices.js';
import { EVERY_FILE, type FileFilter, type SortId } from './project-filter.js';
import { getState, subscribe } from './store.js';

interface ProjectState {
  readonly project: ProjectInfo | null;
  /** Null until the folder has been listed. */
  readonly files: readonly ProjectFile[] | null;
  readonly revision: number;
  readonly errors: readonly string[];
  readonly filter: FileFilter;
  readonly sort: SortId;
  /** The id of the selected file. */
  readonly current: number | null;
  /** The ids of the files whose tiles are on screen, or nearly. */
  readonly inView: readonly number[];
}

const NO_PROJECT: ProjectState = {
  project: null,
  files: null,
  revision: 0,
  errors: [],
  filter: EVERY_FILE,
  sort: 'name',
  current: null,
  inView: [],
};

export const useProject = create<ProjectState>(() => NO_PROJECT);

export const filterFiles = (change: Partial<FileFilter>): void =>
  useProject.setState(({ filter }) => ({ filter: { ...filter, ...change } }));
export const sortFiles = (sort: SortId): void => useProject.setState({ sort });
export const selectFile = (current: number): void => useProject.setState({ current });
export const noteInView = (inView: readonly number[]): void => useProject.setState({ inView });

export async function releaseProject(project: ProjectInfo | null | undefined): Promise<void> {
  if (project) await request(`projects/${project.id}`, { method: 'DELETE' }).catch(() => {});
}

/** Replaces the open project. */
export async function adoptProject(project: ProjectInfo | null): Promise<void> {
  const before = useProject.getState().project;
  useProject.setState({ ...NO_PROJECT, project });
  await Promise.all([releaseProject(before), project && refreshProject(project.id)]);
}

/** Fetches what has changed. Of answers that overtake each other, the newest stays. */
export async function refreshProject(id: string): Promise<void> {
  const isOpen = (): boolean => useProject.getState().project?.id === id;
  if (!isOpen()) return;
  try {
    const { revision, ids, changed, errors } = await requestJson<ProjectChanges>(
      `projects/${id}?since=${useProject.getState().revision}`,
    );
    const before = useProject.getState();
    if (!isOpen() || (before.files && revision <= before.revision)) return;
    const byId = new Map([...(before.files ?? []), ...changed].map((file) => [file.id, file]));
    useProject.setState({ revision, errors, files: ids.flatMap((each) => byId.get(each) ?? []) });
  } catch (error) {
    if (isOpen()) notify('error', messageOf(error), 'open');
  }
}

/** Scrolling tells the service what is in view no more often than this. */
const ATTENTION_MS = 100;

/** Has the files in view checked first, and none while the open character needs the cores. */
export function keepProjectAttended(): void {
  let sent = '';
  let timer = 0;
  const send = (): void => {
    timer = 0;
    const { project, inView, current } = useProject.getState();
    const attention: Attention = {
      first: current === null ? inView : [current, ...inView],
      paused: getState().loading !== null || Object.values(useJobs.getState()).some(Boolean),
    };
    const now = JSON.stringify([project, attention]);
    // Only the order of the checks depends on it.
    if (project && now !== sent) request(`projects/${project.id}/attention`, post(attention)).catch(() => {});
    sent = now;
  };
  for (const listen of [subscribe, useJobs.subscribe, useProject.subscribe]) {
    listen(() => {
      if (useProject.getState().project && timer === 0) timer = window.setTimeout(send, ATTENTION_MS);
    });
  }
}
