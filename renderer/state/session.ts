// The page's event stream connection to the service.
import type { ServiceEvent, Session } from '../../main/service/protocol.js';
import { request, requestJson } from '../service.js';
import { noteProgress } from './background-jobs.js';
import { commandOf, runCommand } from './commands.js';
import { noteDocument, showDocument, takeResult } from './documents.js';
import { noteFindings } from './findings.js';
import { dismiss, notify } from './notices.js';
import { isOpening } from './opening.js';
import { adoptProject, refreshProject } from './project.js';
import { getState, setState } from './store.js';
import { undoesText } from './typing.js';
import { reload } from './unsaved.js';

const RECONNECT_MS = 2000;

const isShown = (id: string): boolean => id === getState().character?.document.id;

function handle(event: ServiceEvent): void {
  switch (event.type) {
    case 'progress':
      // Progress travels apart from the answer that ends it, so a late one must not bring the bar back.
      if (isOpening() || getState().documents.length === 0) setState({ loading: event });
      break;
    case 'opened':
      void takeResult(event);
      break;
    case 'changed':
      noteDocument(event.document);
      if (!isShown(event.document.id)) break;
      void showDocument(event.document).then(
        (shown) => shown && notify('done', `Reloaded ${event.document.name}`, 'reload'),
      );
      break;
    case 'reload-failed':
    case 'restored':
      noteDocument(event.document);
      break;
    case 'reload-held':
      noteDocument(event.document);
      if (isShown(event.document.id)) void reload(event.document);
      break;
    case 'job-progress':
      if (isShown(event.id)) noteProgress(event);
      break;
    case 'rule-findings':
      noteFindings(event);
      break;
    case 'project':
      void refreshProject(event.id);
      break;
    case 'command':
      // A native menu takes Undo and Redo even while the user is typing.
      if (/^(undo|redo)$/.test(event.command) && undoesText()) document.execCommand(event.command);
      else runCommand(commandOf(event.command));
  }
}

async function listen(): Promise<void> {
  const { body } = await request('events');
  dismiss((notice) => notice.topic === 'connection');
  const reader = (body as ReadableStream<BufferSource>).pipeThrough(new TextDecoderStream()).getReader();
  let pending = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (pending + chunk.value).split('\n');
    pending = lines.pop() ?? '';
    for (const line of lines) if (line) handle(JSON.parse(line));
  }
}

/** Shows what the service already has open, then follows its events for as long as the page lives. */
export async function startSession(): Promise<never> {
  const session = await requestJson<Session>('session');
  setState({ session });
  if (session.project) void adoptProject(session.project);
  if (session.documents.length > 0) void takeResult({ documents: session.documents, errors: [] });
  for (;;) {
    await listen().catch(() => undefined);
    // A page that is being closed also loses the stream, and is gone before this wait ends.
    await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
    notify(
      'error',
      'Rigscope has stopped running behind this page, so files cannot be opened or reloaded.',
      'connection',
    );
  }
}
