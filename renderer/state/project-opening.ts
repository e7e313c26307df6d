// From the project to one of its files, and back.
import type { ProjectFile } from '../../main/service/project-protocol.js';
import type { Fault } from '../../shared/report/overview.js';
import { requestJson } from '../service.js';
import { closeDocuments, takeResult } from './documents.js';
import { keyOf } from './finding-order.js';
import { currentFindingsOf, goToFinding, useFindings } from './findings.js';
import { open } from './opening.js';
import { adoptProject, selectFile, useProject } from './project.js';
import { getState } from './store.js';

/** Opens a file and, once that fault has been found, goes to it. */
export async function openProjectFile({ id, name }: ProjectFile, fault?: Fault): Promise<void> {
  const path = `projects/${useProject.getState().project?.id}/files/${id}/open`;
  selectFile(id);
  await open(
    name,
    (signal) => requestJson(path, { method: 'POST', signal }),
    async (result) => {
      await takeResult(result);
      if (fault && result.documents.length > 0) goToFaultWhenChecked(result.documents[0].id, fault);
    },
  );
}

function goToFaultWhenChecked(opened: string, fault: Fault): void {
  const stop = useFindings.subscribe((state) => {
    const isShown = getState().character?.document.id === opened;
    const finding = isShown && currentFindingsOf(state)?.find((each) => keyOf(each) === keyOf(fault));
    if (isShown && !finding && !state.fresh) return;
    stop();
    if (finding) goToFinding(finding);
  });
}

/** Closes the character or, with none, the project. */
export async function closeShown(): Promise<void> {
  if (!getState().character) await adoptProject(null);
  await closeDocuments();
}

export function backToProject(): void {
  if (useProject.getState().project) void closeDocuments('go back');
}
