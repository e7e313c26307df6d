import { Hono } from 'hono';
import type { ServiceParts } from '../service.js';

export function documentRoutes({ documents }: ServiceParts): Hono {
  return new Hono()
    .get('/documents/:id/model', async (context) => {
      const document = documents.get(context.req.param('id'));
      const packet = await document.run('model', document.info);
      return context.body(packet, 200, {
        'Content-Type': 'application/octet-stream',
        'Content-Length': `${packet.length}`,
      });
    })
    .delete('/documents/:id', async (context) => {
      await documents.close(context.req.param('id'));
      return context.json({});
    });
}
