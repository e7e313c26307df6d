// Changes the config of a document, or makes one beside its model.
import { readFile } from 'node:fs/promises';
import { sep } from 'node:path';
import { type Config, parseConfig } from '../../shared/config/config.js';
import { EMPTY_CONFIG } from '../../shared/config/edit-text.js';
import { configPathFor, waiverFileOf } from '../files/find-config.js';
import { writeAtomically } from '../files/write-file.js';
import type { Document } from './document.js';
import type { Accepted } from './protocol.js';
import { configOf } from './routes/common.js';

/** Documents may share a config, and each edit must be made to the text that the one before left. */
let writing: Promise<unknown> = Promise.resolve();

/** `file` is the model as a waiver names it. */
type ConfigEdit = (old: string, file: string) => string | Promise<string>;

export function editConfig(document: Document, edit: ConfigEdit): Promise<Accepted> {
  const written = writing.then(() => writeConfig(document, edit));
  writing = written.catch(() => {});
  return written;
}

async function writeConfig(document: Document, edit: ConfigEdit): Promise<Accepted> {
  // This refuses a faulty config, which is left for the user to correct.
  const found = await configOf(document);
  const { source, configDrop: drop } = document;
  const path = configPathFor(found, source.path);
  const bytes = found.path && (await (drop?.get(found.path)?.arrayBuffer() ?? readFile(found.path)));
  const old = bytes ? new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes) : EMPTY_CONFIG;
  const text = await edit(old, waiverFileOf(path, source.path));
  parseText(text);
  if (drop) document.configDrop = new Map(drop).set(path.replaceAll(sep, '/'), new Blob([text]));
  else if (text !== old) await writeAtomically(path, text);
  return { unwritten: drop ? text : null };
}

/** The text keeps any byte order mark. */
export const parseText = (text: string): Config => parseConfig(text.replace(/^\ufeff/, ''));
