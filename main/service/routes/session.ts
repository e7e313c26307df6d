import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { getMimeType } from 'hono/utils/mime';
import { InputError } from '../../../shared/errors.js';
import { MODEL_EXTENSIONS } from '../../../shared/io/formats.js';
import { isJsonObject, type JsonObject } from '../../../shared/json-object.js';
import { extensionOf } from '../../../shared/text.js';
import { packageVersion } from '../../files/locations.js';
import type { OpenRequest } from '../documents.js';
import type { Session } from '../protocol.js';
import { startSpareWorkers } from '../spare-workers.js';
import type { ServiceParts } from './common.js';
import { receiveDrop } from './common.js';

async function listSamples(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => MODEL_EXTENSIONS.includes(extensionOf(name))).sort();
}

function requestOf({ req }: Context): OpenRequest {
  return {
    onto: req.query('onto'),
    as: (['clips', 'pieces', 'drop'] as const).find((kind) => kind === req.query('as')),
    signal: req.raw.signal,
  };
}

/** A setting that is an object, such as the panel layouts, changes entry by entry. Null removes an entry. */
function patched(stored: JsonObject, changes: JsonObject): JsonObject {
  const merged = (old: unknown, change: JsonObject): JsonObject =>
    Object.fromEntries(
      Object.entries({ ...(isJsonObject(old) && old), ...change }).filter(([, value]) => value !== null),
    );
  const values = Object.entries(changes).map(([key, value]) => [
    key,
    isJsonObject(value) ? merged(stored[key], value) : value,
  ]);
  return merged(stored, Object.fromEntries(values));
}

export function sessionRoutes({ host, documents, projects, events, settings, samplesFolder }: ServiceParts): Hono {
  return new Hono()
    .get('/session', async (context) => {
      // The window is up, and a file will follow.
      startSpareWorkers();
      const samples = await listSamples(samplesFolder);
      return context.json({
        host,
        version: packageVersion(),
        documents: documents.list(),
        project: projects.newest,
        samples,
      } satisfies Session);
    })
    .get('/events', (context) => context.body(events.listen(), 200, { 'Content-Type': 'application/x-ndjson' }))
    .post('/open', async (context) =>
      context.json(await documents.openDrop(receiveDrop(context.req.raw), requestOf(context))),
    )
    .post('/open-sample/:name', async (context) => {
      const name = context.req.param('name');
      if (!(await listSamples(samplesFolder)).includes(name)) {
        throw new HTTPException(404, { message: `${name}: There is no such sample.` });
      }
      // As a drop, a sample is neither watched nor a file that anything could save over.
      const drop = new Map([[name, new Blob([await readFile(join(samplesFolder, name))])]]);
      return context.json(await documents.openDrop(drop, requestOf(context)));
    })
    .delete('/documents/:id', async (context) => {
      await documents.close(context.req.param('id'));
      return context.json({});
    })
    .get('/settings', async (context) => context.json(await settings.read()))
    .patch('/settings', async (context) => {
      const values: unknown = await context.req.json().catch(() => null);
      if (!isJsonObject(values)) throw new InputError('Settings must be a JSON object.');
      await settings.update((stored) => patched(stored, values));
      return context.json({});
    });
}

/** Built files have plain names. No part starts with a dot, so a path cannot leave the folder. */
const BUILT_FILE = /^(\/[\w-][\w.-]*)+$/;

export function pageRoutes({ pageFolder }: ServiceParts): Hono {
  return new Hono().get('*', async (context) => {
    const path = context.req.path === '/' ? '/index.html' : context.req.path;
    const bytes = BUILT_FILE.test(path) ? await readFile(join(pageFolder, path)).catch(() => null) : null;
    if (!bytes) return context.notFound();
    return context.body(bytes, 200, { 'Content-Type': getMimeType(path) ?? 'application/octet-stream' });
  });
}
