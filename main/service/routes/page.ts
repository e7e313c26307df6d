import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import type { ServiceParts } from '../service.js';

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
