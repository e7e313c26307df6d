import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import type { Project } from '../project.js';
import { bodyOf, type ServiceParts, sendPacket } from './common.js';

const ATTENTION = z.object({ first: z.array(z.int()), paused: z.boolean() });

export function projectRoutes({ projects, documents }: ServiceParts): Hono {
  const projectOf = ({ req }: Context): Project => projects.get(req.param('id') ?? '');
  const fileOf = ({ req }: Context): number => Number(req.param('file'));
  return new Hono()
    .get('/:id', async (context) =>
      context.json(await projectOf(context).changesSince(Number(context.req.query('since') ?? 0))),
    )
    .post('/:id/attention', async (context) => {
      projectOf(context).attend(await bodyOf(context, ATTENTION));
      return context.json({});
    })
    .get('/:id/files/:file/scene', async (context) =>
      sendPacket(context, await projectOf(context).sceneOf(fileOf(context))),
    )
    .post('/:id/files/:file/open', async (context) =>
      context.json(await documents.openSource(projectOf(context).sourceOf(fileOf(context)), context.req.raw.signal)),
    )
    .delete('/:id', (context) => projects.close(context.req.param('id')).then(() => context.json({})));
}
