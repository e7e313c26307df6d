import { basename } from 'node:path';
import { HTTPException } from 'hono/http-exception';
import { messageOf } from '../../shared/errors.js';
import { extensionOf } from '../../shared/text.js';
import type { Drop, FileSource } from '../files/dropped-file.js';
import { type FoundModels, findDroppedModels, findModelsOnDisk } from '../files/find-models.js';
import type { OnProgress } from '../workers/job-runner.js';
import { Document } from './document.js';
import type { Events } from './events.js';
import type { Projects } from './projects.js';
import type { DocumentInfo, OpenOptions, OpenResult } from './protocol.js';
import type { StartWorker } from './spare-workers.js';

export interface OpenRequest extends OpenOptions {
  readonly signal?: AbortSignal;
  readonly choice?: FileSource['choice'];
}

/** The open documents. One request opens files at a time: a newer one cancels it, and it gives an empty result. */
export class Documents {
  readonly #open = new Map<string, Document>();
  #opening = new AbortController();

  constructor(
    private readonly events: Events,
    private readonly startWorker: StartWorker,
    private readonly projects: Projects,
  ) {}

  list(): DocumentInfo[] {
    return [...this.#open.values()].map((document) => document.info);
  }

  get(id: string): Document {
    const document = this.#open.get(id);
    if (!document) throw new HTTPException(404, { message: 'That file is no longer open.' });
    return document;
  }

  async close(id: string): Promise<void> {
    const document = this.#open.get(id);
    this.#open.delete(id);
    await document?.close();
  }

  async closeAll(): Promise<void> {
    this.#opening.abort();
    await Promise.all([...this.#open.keys()].map((id) => this.close(id)));
  }

  async openPaths(paths: readonly string[], request: OpenRequest = {}): Promise<OpenResult> {
    const signal = this.#supersede(request);
    return this.#openFound(await findModelsOnDisk(paths), undefined, { ...request, signal });
  }

  /** A drop that is still arriving already counts as the newest request. */
  async openDrop(arriving: Drop | Promise<Drop>, request: OpenRequest = {}): Promise<OpenResult> {
    const signal = this.#supersede(request);
    const drop = await arriving;
    return this.#openFound(findDroppedModels([...drop.keys()]), drop, { ...request, signal });
  }

  /** Opens one model of a project. */
  openSource({ path, drop }: FileSource, signal: AbortSignal): Promise<OpenResult> {
    return this.#openFound({ paths: [path], errors: [] }, drop, { signal: this.#supersede({ signal }) });
  }

  /** Cancels the request under way, and gives the signal that cancels this one. */
  #supersede({ signal }: OpenRequest): AbortSignal {
    this.#opening.abort();
    this.#opening = new AbortController();
    return AbortSignal.any([this.#opening.signal, ...(signal ? [signal] : [])]);
  }

  async #openFound(
    found: FoundModels,
    drop: Drop | undefined,
    { signal, ...request }: OpenRequest & { signal: AbortSignal },
  ): Promise<OpenResult> {
    const errors = [...found.errors];
    const onto = this.#open.get(request.onto ?? '');
    const adding = request.as === 'drop' ? undefined : request.as;
    if (adding && !onto) return { documents: [], errors: [`Open a character before adding ${adding}.`] };

    const project = adding ? undefined : found.project;
    const asProject = (paths: readonly string[]): OpenResult =>
      signal.aborted
        ? { documents: [], errors: [] }
        : { documents: [], project: this.projects.open(paths, drop), errors: [] };
    // A small folder may hold clips or garments for the current character, which only reading it can tell.
    if (project && (!onto || found.errors.length > 0)) return asProject(project);

    const sources = found.paths.map((path): FileSource => ({ path, drop, choice: request.choice }));
    const progressOf =
      (source: FileSource): OnProgress =>
      (stage, fraction) => {
        const overall = (sources.indexOf(source) + fraction) / sources.length;
        if (!signal.aborted)
          this.events.send({ type: 'progress', name: basename(source.path), stage, fraction: overall });
      };
    const attachAtOnce = adding || (onto && found.paths.every((path) => extensionOf(path) === 'anim'));

    const loaded: Document[] = [];
    const characters: Document[] = [];
    for (const source of attachAtOnce ? [] : sources) {
      if (signal.aborted) break;
      const document = new Document(source, this.events, this.startWorker);
      const cancel = (): void => void document.close();
      signal.addEventListener('abort', cancel);
      try {
        if (!(await document.load(progressOf(source))).clipsOnly) characters.push(document);
        loaded.push(document);
      } catch (error) {
        errors.push(messageOf(error));
        await document.close();
      }
      signal.removeEventListener('abort', cancel);
    }

    const pieces = new Set(adding === 'pieces' ? sources : []);
    if (onto && request.as === 'drop' && (await areAllPieces(characters, onto)))
      for (const { source } of characters) pieces.add(source);
    // Clips that arrive with a character of their own were not meant for the current one. Presets move none.
    const clipFiles = loaded.filter((each) => !characters.includes(each) && extensionOf(each.name) !== 'curves');
    const opensAnew = !onto || clipFiles.length + pieces.size < loaded.length;
    if (project && opensAnew) {
      await Promise.all(loaded.map((document) => document.close()));
      return asProject(project);
    }
    const given = opensAnew ? await giveClips(clipFiles, characters, errors, signal) : [];
    if (!signal.aborted && opensAnew) {
      const opened = [...new Set([...characters, ...loaded])].filter((document) => !given.includes(document));
      for (const document of opened) {
        document.markOpened();
        this.#open.set(document.id, document);
      }
      return { documents: opened.map((document) => document.info), errors };
    }
    await Promise.all(loaded.map((document) => document.close()));
    let attached = false;
    // Pieces first, since the clips may move their joints.
    for (const source of new Set([
      ...pieces,
      ...(attachAtOnce ? sources : loaded.map((document) => document.source)),
    ])) {
      if (signal.aborted) break;
      try {
        await onto?.add({ type: pieces.has(source) ? 'dress' : 'attach', source }, progressOf(source));
        attached = true;
      } catch (error) {
        errors.push(messageOf(error));
      }
    }
    const documents = onto && attached ? [onto.info] : [];
    if (!signal.aborted) return { documents, errors };
    // A clip file that was already being bound cannot be taken back, so the page hears of it.
    for (const document of documents) this.events.send({ type: 'changed', document });
    return { documents: [], errors: [] };
  }
}

/** Garments that arrive with a character of their own were not meant for the current one. */
async function areAllPieces(files: readonly Document[], character: Document): Promise<boolean> {
  for (const file of files) {
    const fits = file.run('packDocument', undefined).then((packet) => character.run('fitsAsPiece', packet));
    // Either may have been closed meanwhile.
    if (!(await fits.catch(() => false))) return false;
  }
  return true;
}

/** Adds each file's clips to the characters that they fit. Closes and returns those files, and says why others stay. */
async function giveClips(
  clipFiles: readonly Document[],
  characters: readonly Document[],
  errors: string[],
  signal: AbortSignal,
): Promise<Document[]> {
  const given: Document[] = [];
  for (const file of clipFiles) {
    if (signal.aborted) break;
    const outcomes = await Promise.allSettled(
      characters.map((character) => character.add({ type: 'attach', source: file.source }, () => {})),
    );
    const refusals = outcomes.filter((outcome) => outcome.status === 'rejected');
    if (refusals.length < outcomes.length) given.push(file);
    else if (refusals.length > 0)
      errors.push(`${messageOf(refusals[0].reason)} It is under Open files in the File menu.`);
  }
  await Promise.all(given.map((file) => file.close()));
  return given;
}
