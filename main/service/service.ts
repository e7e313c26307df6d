// The one request handler that the window talks to. protocol.ts lists its routes.
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { InputError } from '../../shared/errors.js';
import { JsonStore } from '../files/json-store.js';
import { configFolder, PAGE_FOLDER, SAMPLES_FOLDER } from '../files/locations.js';
import { Documents, type OpenRequest } from './documents.js';
import { Events } from './events.js';
import { Projects } from './projects.js';
import type { Failure, OpenResult, Session } from './protocol.js';
import { backgroundRoutes } from './routes/background.js';
import type { DocumentEnv, ServiceParts } from './routes/common.js';
import { documentRoutes } from './routes/documents.js';
import { projectRoutes } from './routes/projects.js';
import { pageRoutes, sessionRoutes } from './routes/session.js';
import { startDocumentWorker } from './spare-workers.js';

export interface ServiceOptions extends Partial<Pick<ServiceParts, 'pageFolder' | 'samplesFolder' | 'startWorker'>> {
  readonly host: Session['host'];
  /** The user's config folder unless given. Null keeps settings in memory. */
  readonly settingsFolder?: string | null;
  /** Where the project view keeps verdicts. Without it, none is kept. */
  readonly cacheFolder?: string;
}

export interface Service extends Pick<ServiceParts, 'documents' | 'projects' | 'events'> {
  /** Trusts its caller: a host lets through only requests from its own page. */
  fetch(request: Request): Promise<Response>;
  /** Opens files and folders on disk and tells the page, by an `opened` event. */
  showPaths(paths: readonly string[], options?: OpenRequest): Promise<OpenResult>;
  close(): Promise<void>;
}

export function createService(options: ServiceOptions): Service {
  const { host, settingsFolder = configFolder(), pageFolder = PAGE_FOLDER, samplesFolder = SAMPLES_FOLDER } = options;
  const events = new Events();
  const startWorker = options.startWorker ?? startDocumentWorker;
  const projects = new Projects(events, options.cacheFolder);
  const documents = new Documents(events, startWorker, projects);
  const settings = new JsonStore(settingsFolder, 'settings');
  const parts: ServiceParts = { host, documents, projects, events, settings, startWorker, pageFolder, samplesFolder };

  const app = new Hono<DocumentEnv>().use(async (context, next) => {
    await next();
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) context.res.headers.set(name, value);
  });
  app.route('/api', sessionRoutes(parts));
  app.use('/api/documents/:id/*', (context, next) => {
    context.set('document', documents.get(context.req.param('id')));
    return next();
  });
  app.route('/api/documents/:id', documentRoutes).route('/api/documents/:id', backgroundRoutes(parts));
  app.route('/api/projects', projectRoutes(parts));
  app.route('/', pageRoutes(parts));
  app.notFound((context) => context.json({ error: 'There is nothing at this address.' } satisfies Failure, 404));
  app.onError((error, context) => {
    const status = error instanceof HTTPException ? error.status : error instanceof InputError ? 422 : 500;
    if (status === 500) console.error(error);
    return context.json({ error: error.message } satisfies Failure, status);
  });

  return {
    documents,
    projects,
    events,
    fetch: async (request) => app.fetch(request),
    async showPaths(paths, request) {
      const result = await documents.openPaths(paths, request);
      events.send({ type: 'opened', ...result });
      return result;
    },
    async close() {
      events.disconnect();
      // Reading waits for the writes under way.
      await Promise.all([documents.closeAll(), projects.closeAll(), settings.read()]);
    },
  };
}

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' blob:",
  // UI primitives and Babylon add style elements and attributes. No style can reach the network past the other rules.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' blob: data:",
  "font-src 'self'",
  "connect-src 'self' blob: data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const SECURITY_HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY,
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  // The loopback host's token is part of the page's URL.
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};
