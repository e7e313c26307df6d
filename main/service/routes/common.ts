import type { Context } from 'hono';
import * as z from 'zod/mini';
import { InputError } from '../../../shared/errors.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Drop } from '../../files/dropped-file.js';
import { type FoundConfig, findConfig, findDroppedConfig } from '../../files/find-config.js';
import type { JsonStore } from '../../files/json-store.js';
import { JobRunner } from '../../workers/job-runner.js';
import type { Document } from '../document.js';
import type { DocumentJobs } from '../document-worker.js';
import type { Documents } from '../documents.js';
import type { Events } from '../events.js';
import type { Projects } from '../projects.js';
import type { Session } from '../protocol.js';
import { type StartWorker, startDocumentWorker } from '../spare-workers.js';

/** What routes are built from. */
export interface ServiceParts {
  readonly host: Session['host'];
  readonly documents: Documents;
  readonly projects: Projects;
  readonly events: Events;
  readonly settings: JsonStore;
  readonly startWorker: StartWorker;
  readonly pageFolder: string;
  readonly samplesFolder: string;
}

/** For routes below /documents/:id, whose `context.var.document` is that open document. */
export type DocumentEnv = { Variables: { document: Document } };

export async function bodyOf<T>(context: Context, schema: z.ZodMiniType<T>): Promise<T> {
  const { data, error } = z.safeParse(schema, await context.req.json().catch(() => undefined));
  if (error) throw new InputError(`The request is malformed at ${error.issues[0].path.join('/') || 'its top'}.`);
  return data;
}

/** Answers with what shared/io/packet.ts packed. */
export function sendPacket(context: Context, packet: Uint8Array<ArrayBuffer>): Response {
  return context.body(packet, 200, {
    'Content-Type': 'application/octet-stream',
    'Content-Length': `${packet.length}`,
  });
}

/** Read again each time, so that a change to it counts at the next check. */
export function configOf({ source: { path }, configDrop: drop }: Document): Promise<FoundConfig> {
  return drop ? findDroppedConfig(path, drop) : findConfig(path);
}

const BROKEN_UPLOAD = 'The files did not arrive whole. Drop them again.';

/** Turns a multipart request into a Drop. Parsing a large one takes a second or more, so a worker does it. */
export async function receiveDrop(request: Request): Promise<Drop> {
  const refuseOver = (bytes: number): void => {
    if (bytes > LIMITS.fileBytes.max) {
      throw new InputError(
        `The drop is larger than ${LIMITS.fileBytes.max.toLocaleString('en-US')} bytes. Drop only the model and its side files.`,
      );
    }
  };
  refuseOver(Number(request.headers.get('Content-Length')));
  const runner = new JobRunner<DocumentJobs>('The drop', startDocumentWorker());
  try {
    // A Blob of Blobs is joined, and crosses threads, without a copy.
    const parts: Blob[] = [];
    let size = 0;
    for await (const chunk of request.body ?? []) {
      size += chunk.length;
      refuseOver(size);
      parts.push(new Blob([chunk]));
    }
    return await runner.run('splitUpload', { body: new Blob(parts), type: request.headers.get('Content-Type') ?? '' });
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(BROKEN_UPLOAD);
  } finally {
    void runner.close();
  }
}
