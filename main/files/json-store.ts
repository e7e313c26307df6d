import { readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../shared/errors.js';
import { isJsonObject, type JsonObject } from '../../shared/json-object.js';
import { withLock } from './lock.js';
import { writeAtomically } from './write-file.js';

const VERSION = 1;

/** One JSON object, kept as `{ "version": 1, "values": {…} }` in FOLDER/NAME.json. */
export class JsonStore {
  #unsaved: JsonObject = {};
  #writing: Promise<unknown> = Promise.resolve();

  /** With no folder, the values last only as long as the process. */
  constructor(
    private readonly folder: string | null,
    private readonly name: string,
    private readonly warn: (message: string) => void = console.error,
  ) {}

  async read(): Promise<JsonObject> {
    await this.#writing;
    if (this.folder === null) return this.#unsaved;
    return (await this.#load(this.folder).catch(() => null))?.values ?? {};
  }

  /** Changes the values as they are in the file by then, since another process may share it. Calls land in order. */
  update(change: (stored: JsonObject) => JsonObject): Promise<void> {
    const written = this.#writing.then(async () => {
      const { folder } = this;
      if (folder === null) this.#unsaved = change(this.#unsaved);
      else await withLock(join(folder, `${this.name}.json`), () => this.#rewrite(folder, change));
    });
    this.#writing = written.catch(() => {});
    return written;
  }

  async #rewrite(folder: string, change: (stored: JsonObject) => JsonObject): Promise<void> {
    const { path, damaged, values: stored = {} } = await this.#load(folder);
    const values = change(stored);
    if (damaged) {
      const kept = `${path}.damaged-${Date.now()}`;
      await rename(path, kept);
      this.warn(`${path} was damaged, and is kept as ${kept}.`);
    }
    await writeAtomically(path, `${JSON.stringify({ version: VERSION, values }, null, 2)}\n`);
  }

  /** A file from a later release stays as it is, for that release; this one then keeps NAME.v1.json beside it. */
  async #load(folder: string): Promise<StoredFile> {
    const standard = await loadFile(join(folder, `${this.name}.json`));
    return standard.newer ? loadFile(join(folder, `${this.name}.v${VERSION}.json`)) : standard;
  }
}

interface StoredFile {
  readonly path: string;
  readonly values?: JsonObject;
  readonly newer?: boolean;
  readonly damaged?: boolean;
}

async function loadFile(path: string): Promise<StoredFile> {
  try {
    const stored: unknown = JSON.parse(new TextDecoder().decode(await readFile(path)));
    const { version, values } = isJsonObject(stored) ? stored : ({} as JsonObject);
    if (version === VERSION && isJsonObject(values)) return { path, values };
    return { path, damaged: true, newer: typeof version === 'number' && version > VERSION };
  } catch (error) {
    if (error instanceof SyntaxError) return { path, damaged: true };
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { path };
    throw new InputError(`${path} could not be read (${messageOf(error)}).`);
  }
}
