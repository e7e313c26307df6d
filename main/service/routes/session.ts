import { Hono } from 'hono';
import { packageVersion } from '../../files/locations.js';
import { startSpareWorkers } from '../job-runner.js';
import type { Session } from '../protocol.js';
import type { ServiceParts } from '../service.js';
import { listSamples } from './open.js';

export function sessionRoutes({ host, documents, events, samplesFolder }: ServiceParts): Hono {
  return new Hono()
    .get('/session', async (context) => {
      // The window is up, and a file will follow.
      startSpareWorkers();
      const samples = await listSamples(samplesFolder);
      return context.json({ host, version: packageVersion(), documents: documents.list(), samples } satisfies Session);
    })
    .get('/events', (context) => context.body(events.listen(), 200, { 'Content-Type': 'application/x-ndjson' }));
}
