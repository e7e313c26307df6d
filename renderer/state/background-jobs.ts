// Background jobs on the current document: checks, comparisons and worst-frame searches. One of each kind runs at a time.

import { create } from 'zustand';
import type { BackgroundJobName, Revisioned } from '../../main/service/background-protocol.js';
import { meshesOffIn } from '../../shared/rig/shown-meshes.js';
import { post } from '../service.js';
import { getState } from './store.js';

interface JobProgress {
  readonly stage: string;
  readonly fraction: number;
}

/** Apart from the main store, so that progress does not redraw the viewport. A job that is absent is not running. */
export const useJobs = create<Partial<Record<BackgroundJobName, JobProgress>>>(() => ({}));

/** A burst of edits starts one job, once it has paused for this long. */
export const DEBOUNCE_MS = 300;

const running = new Map<BackgroundJobName, AbortController>();

export function noteProgress({ job, stage, fraction }: JobProgress & { job: BackgroundJobName }): void {
  if (running.has(job)) useJobs.setState({ [job]: { stage, fraction } });
}

export function cancelJob(name: BackgroundJobName): void {
  running.get(name)?.abort();
  running.delete(name);
  useJobs.setState({ [name]: undefined });
}

/** Runs with the present target, on the meshes that are switched on. Null when it was cancelled, or the document has moved on meanwhile. */
export async function runJob<T extends Revisioned>(
  name: BackgroundJobName,
  fetchIt: (path: string, init: RequestInit) => Promise<T>,
  input: object = {},
): Promise<T | null> {
  cancelJob(name);
  const { character, target } = getState();
  if (!character) return null;
  const { id } = character.document;
  const controller = new AbortController();
  running.set(name, controller);
  noteProgress({ job: name, stage: 'Starting', fraction: 0 });
  const isWanted = (): boolean => !controller.signal.aborted && getState().character?.document.id === id;
  try {
    const result = await fetchIt(
      `documents/${id}/${name}`,
      post({ ...input, target: target?.id ?? 'authored', off: meshesOffIn(character.rig) }, controller.signal),
    );
    return isWanted() && result.revision === getState().character?.document.revision ? result : null;
  } catch (error) {
    if (isWanted()) throw error;
    return null;
  } finally {
    if (running.get(name) === controller) cancelJob(name);
  }
}
