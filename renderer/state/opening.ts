// Opening files: by drop, by dialog or as a sample.
import { create } from 'zustand';
import type { OpenOptions, OpenResult } from '../../main/service/protocol.js';
import { messageOf } from '../../shared/errors.js';
import { desktop, requestJson } from '../service.js';
import { release, takeResult } from './documents.js';
import { notify } from './notices.js';
import { releaseProject } from './project.js';
import { getState, setState } from './store.js';

/** A dropped home folder must not be walked for ever. */
const MAX_DROPPED_FILES = 10_000;

type TakeResult = (result: OpenResult) => Promise<void>;

let running: AbortController | null = null;

/** Whether progress from the service belongs to a request of this page's that is still wanted. */
export const isOpening = (): boolean => running !== null;

/** Runs one request to open. A later one cancels it. `name` is null while the user is still choosing. */
export async function open(
  name: string | null,
  send: (signal: AbortSignal) => Promise<OpenResult>,
  take: TakeResult = takeResult,
): Promise<void> {
  running?.abort();
  const controller = new AbortController();
  running = controller;
  if (name !== null) setState({ loading: { name, stage: 'Reading', fraction: 0 } });
  try {
    const result = await send(controller.signal);
    // A request through Electron's bridge cannot be aborted, so what it opened is closed again.
    if (running !== controller)
      return void (await Promise.all([
        release(result.documents.filter(({ id }) => id !== getState().character?.document.id)),
        releaseProject(result.project),
      ]));
    running = null;
    await take(result);
  } catch (error) {
    if (running !== controller) return;
    running = null;
    setState({ loading: null });
    notify('error', messageOf(error), 'open');
  }
}

export function cancelOpening(): void {
  running?.abort();
  running = null;
  setState({ loading: null });
}

/** A file of curves alone has nothing for clips to move. */
function optionsFor(as?: OpenOptions['as']): OpenOptions {
  const { character } = getState();
  return { onto: character?.rig.nodes.count ? character.document.id : undefined, as };
}

function upload(files: ReadonlyMap<string, File>, options: OpenOptions, signal: AbortSignal): Promise<OpenResult> {
  const body = new FormData();
  for (const [path, file] of files) body.append(path, file);
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value !== undefined));
  return requestJson(`open?${query}`, { method: 'POST', body, signal });
}

/** Files by their path inside the drop. */
async function filesBelow(
  entries: readonly FileSystemEntry[],
  found = new Map<string, File>(),
): Promise<Map<string, File>> {
  for (const entry of entries) {
    if (entry.name.startsWith('.')) continue;
    if (entry.isFile)
      found.set(
        entry.fullPath,
        await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      );
    else {
      // A folder gives its entries in batches.
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      const next = (): Promise<FileSystemEntry[]> =>
        new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      for (let batch = await next(); batch.length > 0; batch = await next()) await filesBelow(batch, found);
    }
    if (found.size > MAX_DROPPED_FILES)
      throw new Error(
        `The drop holds over ${MAX_DROPPED_FILES.toLocaleString('en-US')} files. Drop only the model’s own folder.`,
      );
  }
  return found;
}

const byName = (files: readonly File[]): Map<string, File> =>
  new Map(files.map((file) => [file.webkitRelativePath || file.name, file]));

function openDrop(transfer: DataTransfer): void {
  // The transfer is emptied as soon as the event's handler returns.
  const files = [...transfer.files];
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (files.length === 0) return;
  const options = optionsFor('drop');
  void open(files[0].name, async (signal) => {
    const fromDisk = await desktop?.openDropped(files, options);
    return (
      fromDisk ??
      upload(entries.some((entry) => entry.isDirectory) ? await filesBelow(entries) : byName(files), options, signal)
    );
  });
}

/** With `as`, the chosen files give their clips or their meshes to the character shown, whatever else they have. */
export function chooseFiles(as?: OpenOptions['as']): void {
  const options = optionsFor(as);
  if (!as || options.onto) askForFiles(options, takeResult);
}

/** Shows an Open dialog, and hands what opens to `take`. */
export function askForFiles(options: OpenOptions, take: TakeResult, what: 'files' | 'folder' = 'files'): void {
  if (desktop) {
    const { openDialog } = desktop;
    void open(null, () => openDialog(options, what), take);
    return;
  }
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    multiple: true,
    webkitdirectory: what === 'folder',
  });
  input.addEventListener('change', () => {
    // A folder's hidden files include all of its version control.
    const files = [...(input.files ?? [])].filter((file) => !file.webkitRelativePath.includes('/.'));
    if (files.length > 0) void open(files[0].name, (signal) => upload(byName(files), options, signal), take);
  });
  input.click();
}

/** A browser hands over copies of the folder's files, and not its place on disk. */
export function chooseFolder(): void {
  askForFiles({}, takeResult, 'folder');
}

export const SAMPLES = { sound: 'figure.glb', flawed: 'figure-flawed.glb' } as const;

export function openSample(name: string): void {
  void open(name, (signal) => requestJson(`open-sample/${encodeURIComponent(name)}`, { method: 'POST', signal }));
}

export const useDragging = create(() => ({ over: false }));

/** Takes files dropped anywhere on the window, even before it is drawn. */
export function listenForDrops(): void {
  addEventListener('dragover', (event) => {
    // Left alone, the browser would navigate to whatever is dropped.
    event.preventDefault();
    useDragging.setState({ over: event.dataTransfer?.types.includes('Files') ?? false });
  });
  addEventListener('dragleave', (event) => event.relatedTarget || useDragging.setState({ over: false }));
  addEventListener('drop', (event) => {
    event.preventDefault();
    useDragging.setState({ over: false });
    if (event.dataTransfer) openDrop(event.dataTransfer);
  });
}
