import type { Context } from 'hono';
import * as z from 'zod/mini';
import { InputError } from '../../../shared/errors.js';

export async function bodyOf<T>(context: Context, schema: z.ZodMiniType<T>): Promise<T> {
  const { data, error } = z.safeParse(schema, await context.req.json().catch(() => undefined));
  if (error) throw new InputError(`The request is malformed at ${error.issues[0].path.join('/') || 'its top'}.`);
  return data;
}

/** Answers with what shared/packet.ts packed. */
export function sendPacket(context: Context, packet: Uint8Array<ArrayBuffer>): Response {
  return context.body(packet, 200, {
    'Content-Type': 'application/octet-stream',
    'Content-Length': `${packet.length}`,
  });
}
