import { Hono } from 'hono';
import type { ServiceParts } from '../service.js';
import { sendPacket } from './bodies.js';

export function documentRoutes({ documents }: ServiceParts): Hono {
  return new Hono()
    .get('/documents/:id/model', async (context) => {
      const document = documents.get(context.req.param('id'));
      return sendPacket(context, await document.run('model', document.info));
    })
    .delete('/documents/:id', async (context) => {
      await documents.close(context.req.param('id'));
      return context.json({});
    });
}
