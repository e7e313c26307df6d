import { readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { extensionOf, MODEL_EXTENSIONS } from '../../../shared/formats/file-types.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Drop } from '../../files/dropped-file.js';
import type { OpenRequest } from '../documents.js';
import type { ServiceParts } from '../service.js';

export async function listSamples(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => MODEL_EXTENSIONS.includes(extensionOf(name))).sort();
}

function requestOf({ req }: Context): OpenRequest {
  return { onto: req.query('onto'), as: req.query('as') === 'clips' ? 'clips' : undefined, signal: req.raw.signal };
}

async function dropOf({ req }: Context): Promise<Drop> {
  if (Number(req.header('Content-Length')) > LIMITS.fileBytes.most) {
    throw new HTTPException(413, { message: 'The drop is larger than 1 GiB. Drop only the model and its side files.' });
  }
  const form = await req.raw.formData().catch(() => {
    throw new HTTPException(400, { message: 'The files did not arrive whole. Drop them again.' });
  });
  const drop = new Map<string, Blob>();
  for (const [path, file] of form) {
    // A slice is a plain Blob, which can be sent to a worker as a File cannot.
    if (typeof file !== 'string') drop.set(posix.join('/', path).slice(1), file.slice());
  }
  return drop;
}

export function openRoutes({ documents, samplesFolder }: ServiceParts): Hono {
  return new Hono()
    .post('/open', async (context) => context.json(await documents.openDrop(await dropOf(context), requestOf(context))))
    .post('/open-sample/:name', async (context) => {
      const name = context.req.param('name');
      if (!(await listSamples(samplesFolder)).includes(name)) {
        throw new HTTPException(404, { message: `${name}: There is no such sample.` });
      }
      // As a drop, a sample is neither watched nor a file that anything could save over.
      const drop = new Map([[name, new Blob([await readFile(join(samplesFolder, name))])]]);
      return context.json(await documents.openDrop(drop, requestOf(context)));
    });
}
