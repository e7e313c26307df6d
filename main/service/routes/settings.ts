import { Hono } from 'hono';
import { InputError } from '../../../shared/errors.js';
import { isJsonObject } from '../../../shared/json-object.js';
import type { ServiceParts } from '../service.js';

export function settingsRoutes({ settings }: ServiceParts): Hono {
  return new Hono()
    .get('/settings', async (context) => context.json(await settings.read()))
    .put('/settings', async (context) => {
      const values: unknown = await context.req.json().catch(() => null);
      if (!isJsonObject(values)) throw new InputError('Settings must be a JSON object.');
      await settings.write(values);
      return context.json({});
    });
}
