// Accepting a finding: its waiver goes into the model's config, and can be withdrawn from it.
import { readFile } from 'node:fs/promises';
import { sep } from 'node:path';
import { parseConfig } from '../../shared/config/config.js';
import { addWaiver, EMPTY_CONFIG, removeWaiver, type WaiverName } from '../../shared/config/edit-waivers.js';
import { waiverText } from '../../shared/config/waivers.js';
import { InputError } from '../../shared/errors.js';
import { configPathFor, waiverFileOf } from '../files/find-config.js';
import { writeAtomically } from '../files/write-file.js';
import type { Document } from './document.js';
import type { Accepted, WaiverRequest } from './protocol.js';
import { configOf } from './routes/common.js';

/** Documents may share a config, and each edit must be made to the text that the one before left. */
let writing: Promise<unknown> = Promise.resolve();

export async function accept(document: Document, request: WaiverRequest): Promise<Accepted> {
  const reason = request.reason.trim();
  if (reason === '') throw new InputError('A waiver needs a reason.');
  return editConfig(document, (old, file) => addWaiver(old, waiverText(request, file, reason)));
}

export const withdraw = (document: Document, name: WaiverName): Promise<Accepted> =>
  editConfig(document, (old) => {
    const text = removeWaiver(old, name);
    if (text === old) throw new InputError('The config no longer has that waiver.');
    return text;
  });

/** `file` is the model as a waiver names it. */
type ConfigEdit = (old: string, file: string) => string;

function editConfig(document: Document, edit: ConfigEdit): Promise<Accepted> {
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
  const text = edit(old, waiverFileOf(path, source.path));
  parseConfig(text.replace(/^\ufeff/, ''));
  if (drop) document.configDrop = new Map(drop).set(path.replaceAll(sep, '/'), new Blob([text]));
  else await writeAtomically(path, text);
  return { unwritten: drop ? text : null };
}
